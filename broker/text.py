"""Make any text safe to show, and put numbers into words."""

import re
import shlex
import subprocess
import sys
from collections.abc import Sequence

WEB_ADDRESS = re.compile(r"https?://[!-~]+")
# Control characters but tab and line feed, and those that reorder or break a line unseen.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MOST_NAMED = 3


def printable(text: str) -> str:
    """Spell out control characters as escapes, such as `\\x1b`, but keep tabs and line feeds."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """Make the text printable, and spell out its tabs and line feeds too."""
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."


def command_line(*words: object) -> str:
    """Join the words into a command that this system's shell would read back."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join([str(word) for word in words])


def clock(seconds: float) -> str:
    """Return a duration such as `4.2s`, `3m05s` or `1h30m`."""
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}h{minutes:02}m"
    return f"{minutes}m{rest:02}s" if minutes else f"{seconds:.1f}s"


def share(count: int, planned: int) -> str:
    """Return a count with its percentage, such as `3 (25.0%)`."""
    return f"{count} ({count / planned:.1%})" if planned else str(count)


def known_as(version: str | None) -> str:
    """Return a compiler's version as users say it, such as `moonc v0.10.13+cbb11c36f`."""
    return f"moonc {version}" if re.match(r"v\d", version or "") else version or "version unknown"


def compiler_words(toolchain: str, version: str | None) -> str:
    """Return a toolchain with its compiler's version, such as `npm (moonc v0.10.13+cbb11c36f)`."""
    return f"{toolchain} ({known_as(version)})"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listed(words: Sequence[str]) -> str:
    """Join the words as in `a, b and c`."""
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def first_few(names: Sequence[str], separator: str = ", ") -> str:
    """Join the first names and count the rest, as in `a, b, c and 2 more`."""
    others = len(names) - _MOST_NAMED
    return separator.join(names[:_MOST_NAMED]) + (f" and {others:,} more" if others > 0 else "")
