"""An output as HTML, with the lines marked in which it differs from another."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from markupsafe import Markup, escape

from broker.text import clipped, plural, printable

_LINES_BEFORE = 2
_MOST_LINES = 200
_CHARACTERS_BEFORE = 40
_LONGEST_WHOLE_LINE = 120


def marked(text: str, other: str | None, room: int, *, ends_badly: bool = False) -> Markup:
    """Return the text as HTML, marked where it differs from `other`. A long one starts at its first difference.

    If the program ended badly before anything differed, its last lines are shown.
    """
    own, theirs = text.split("\n"), (text if other is None else other).split("\n")
    if own == theirs and not ends_badly:
        return escape(printable(clipped(text, room)))
    first = min(_equal_start(own, theirs), len(own) - 1, len(theirs) - 1)
    skipped = first - _LINES_BEFORE if first > _LINES_BEFORE + 1 else 0
    parts = [escape(f"({plural(skipped, 'equal line')})")] if skipped else []
    parts += [escape(printable(clipped(line, _LONGEST_WHOLE_LINE))) for line in own[skipped:first]]

    rest, their_rest = own[first:][:_MOST_LINES], theirs[first:][:_MOST_LINES]
    blocks = SequenceMatcher(None, rest, their_rest, autojunk=False).get_matching_blocks()
    equal = {block.a + at for block in blocks for at in range(block.size)}
    if (column := _equal_start(rest[0], their_rest[0])) > min(_LONGEST_WHOLE_LINE, room // 2):
        rest[0] = f"...{rest[0][column - _CHARACTERS_BEFORE :]}"
    more = ["..."] * (len(own) - first > _MOST_LINES)
    lines = clipped("\n".join(rest + more), room).split("\n")
    for at, line in enumerate(lines):
        is_plain = at in equal or at >= len(rest) or (at == len(lines) - 1 and not line)
        parts.append(escape(printable(line)) if is_plain else Markup("<mark>{}</mark>").format(printable(line)))
    return Markup("\n").join(parts)


def _equal_start(one: Sequence[str], other: Sequence[str]) -> int:
    """Count the lines, or the characters, before the first that differs."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (own, theirs) in pairs if own != theirs), min(len(one), len(other)))
