"""Read issues and pull requests as `gh issue list --json` and `gh pr list --json` write them."""

import json
import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct

from broker.errors import FarmError
from broker.text import WEB_ADDRESS
from worker.planning.issues import IssueText

_EVERY_ENTRY = "list --repo OWNER/NAME --state all --limit 1000"
GH_ISSUES = f"gh issue {_EVERY_ENTRY} --json number,title,body,state,stateReason,url,comments"
GH_PULL_REQUESTS = f"gh pr {_EVERY_ENTRY} --json number,title,body,state,url,comments"
STANDARD_INPUT = Path("-")
_LARGEST_FILE_MB = 64
_ON_GITHUB = re.compile(r"https?://[^/]+/([\w.-]+/[\w.-]+)/(issues|pull)/(\d+)")
_WITHOUT = {
    "url": "no link can be made",
    "state": "nothing says which are closed",
    "stateReason": "an issue that was closed as not planned counts as fixed",
    "comments": "programs in comments are missed",
    "title": "an issue is shown by its number alone",
}


class _Comment(Struct, frozen=True):
    body: str | None = None


class Issue(Struct, frozen=True, rename="camel"):
    """An issue or a pull request."""

    number: int | None = None
    title: str | None = None
    body: str | None = None
    state: str | None = None
    state_reason: str | None = None
    url: str | None = None
    comments: tuple[_Comment, ...] | None = None

    @property
    def link(self) -> str | None:
        """Return its URL, if a finding can hold that."""
        return self.url if self.url and WEB_ADDRESS.fullmatch(self.url) else None

    @property
    def name(self) -> str:
        """Return a name such as `moonbitlang/core#12`."""
        if found := _ON_GITHUB.fullmatch(self.link or ""):
            return f"{found[1]}#{found[3]}"
        return f"#{self.number}" if self.number is not None else self.link or "an issue with no number"

    @property
    def is_pull_request(self) -> bool:
        found = _ON_GITHUB.fullmatch(self.link or "")
        return found is not None and found[2] == "pull"

    @property
    def is_open(self) -> bool:
        return (self.state or "open").lower() == "open"

    @property
    def was_fixed(self) -> bool:
        """Return whether it was closed as done. A pull request is done only once it is merged."""
        state, reason = (self.state or "").lower(), (self.state_reason or "completed").lower()
        return state == "merged" or (state == "closed" and reason == "completed" and not self.is_pull_request)

    @property
    def text(self) -> IssueText:
        comments = tuple(_with_line_feeds(each.body) for each in self.comments or ())
        return IssueText(self.title or "", _with_line_feeds(self.body), comments)


@dataclass(frozen=True)
class Tracker:
    issues: list[Issue]
    notes: list[str]
    """What the files lack."""


def read_tracker(paths: Sequence[Path]) -> Tracker:
    """Read the files. An issue that is in two of them counts once."""
    issues: dict[object, Issue] = {}
    notes = []
    for path in dict.fromkeys(paths):
        name = "standard input" if path == STANDARD_INPUT else str(path)
        entries = _entries(_read(path, name), name)
        try:
            own = msgspec.convert(entries, list[Issue])
        except msgspec.ValidationError as error:
            raise _not_from_gh(f"{name} is not a list of issues: {error}") from None
        present = {field for entry in msgspec.convert(entries, list[dict[str, object]]) for field in entry}
        notes += _missing_fields(name, present, own) if own else []
        issues |= {each.link or (path, at): each for at, each in enumerate(own)}
    return Tracker(list(issues.values()), notes)


def _read(path: Path, name: str) -> bytes:
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
            content = file.read((_LARGEST_FILE_MB << 20) + 1)
    except OSError as error:
        raise FarmError(f"cannot read {name}: {error.strerror}", "check the path and its permissions") from None
    if len(content) > _LARGEST_FILE_MB << 20:
        raise FarmError(f"{name} is over the limit of {_LARGEST_FILE_MB} MiB", "give `gh` a smaller --limit")
    return content


def _entries(content: bytes, name: str) -> object:
    """Decode JSON in any encoding of Unicode, since PowerShell's `>` writes UTF-16."""
    try:
        decoded = json.loads(content)
        # JSON can spell half a surrogate pair, which no file or message can hold.
        decoded = json.loads(json.dumps(decoded, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise _not_from_gh(f"{name} is not JSON: {error}" if content.strip() else f"{name} is empty") from None
    return [decoded] if isinstance(decoded, dict) else decoded


def _missing_fields(name: str, present: set[str], issues: Sequence[Issue]) -> list[str]:
    command = GH_PULL_REQUESTS if all(each.is_pull_request for each in issues) else GH_ISSUES
    if "body" not in present:
        raise FarmError(f"{name} lacks the field `body`, which holds the programs", f"write it with: {command}")
    wanted = (field for field in _WITHOUT if field in command)
    missing = [f"`{field}`, so {_WITHOUT[field]}" for field in wanted if field not in present]
    return [f"{name} lacks {'; and '.join(missing)}. Write it with: {command}"] if missing else []


def _not_from_gh(cause: str) -> FarmError:
    return FarmError(cause, f"write it with: {GH_ISSUES}")


def _with_line_feeds(text: str | None) -> str:
    return (text or "").removeprefix("\N{BYTE ORDER MARK}").replace("\r\n", "\n")
