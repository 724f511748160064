"""Post a digest. The URL is a secret, so no message holds any part of it."""

import html
import json
import os
import time
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from http.client import HTTPException
from urllib.parse import urlsplit

from broker.errors import FarmError
from farm.text import clipped

_VARIABLE = "FARM_WEBHOOK_URL"
_PAUSES_SECONDS = (0, 1, 4)
_TIMEOUT_SECONDS = 20
_MOST_CHARACTERS = 15_000
_CURE = "the news will go out with the next digest"


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirected POST would arrive without its body, and count as delivered."""

    def redirect_request(self, *_arguments: object) -> None:
        return None


@dataclass(frozen=True)
class Webhook:
    url: str = field(repr=False)

    @classmethod
    def take_from_environment(cls) -> "Webhook | None":
        """No process that we start needs it."""
        url = os.environ.pop(_VARIABLE, "").strip()
        try:
            parts = urlsplit(url)
            is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_sound = False
        if url and not (is_sound and url.isascii()):
            raise FarmError(f"{_VARIABLE} is not a URL", "set it to an http:// or https:// URL, or unset it")
        return cls(url) if url else None

    def post(self, text: str) -> None:
        body = json.dumps({"text": f"```\n{clipped(_inert(text), _MOST_CHARACTERS)}\n```"}).encode()
        request = urllib.request.Request(self.url, body, {"Content-Type": "application/json"})
        for pause in _PAUSES_SECONDS:
            time.sleep(pause)
            try:
                urllib.request.build_opener(_NoRedirects).open(request, timeout=_TIMEOUT_SECONDS).close()
                return
            except urllib.error.HTTPError as error:
                problem, may_retry = f"answered {error.code}", error.code >= 500 or error.code == 429
            except urllib.error.URLError as error:
                problem, may_retry = f"cannot be reached ({type(error.reason).__name__})", True
            except (OSError, HTTPException):
                # It may have taken the digest, and must not get it twice in a night.
                problem, may_retry = "gave no answer", False
            if not may_retry:
                break
        raise FarmError(f"the webhook {problem}", _CURE)


def fits(text: str) -> bool:
    return len(_inert(text)) <= _MOST_CHARACTERS


def _inert(text: str) -> str:
    """Chat services read this field as markup. In a code block, with these few escaped, nothing links or pings."""
    return html.escape(text, quote=False).replace("`", "\N{MODIFIER LETTER GRAVE ACCENT}")
