"""Quote outputs so that a reader sees where they differ."""

from collections.abc import Sequence
from itertools import combinations, zip_longest

from broker.text import clipped

_SHORT = 60
_WIDTH = 200
_BEFORE_THE_DIFFERENCE = 30
_MOST_LINES = 3


def excerpts(outputs: Sequence[str]) -> list[str]:
    """Quote each output. Of long ones that differ, quote the first line in which they do, with its number."""
    distinct = list(dict.fromkeys(outputs))
    if len(distinct) < 2 or max(map(len, distinct)) <= _SHORT:
        return [f'"{clipped(output, _WIDTH)}"' for output in outputs]
    places = sorted({_first_difference(*pair) for pair in combinations(distinct, 2)})[:_MOST_LINES]
    return ["; ".join(dict.fromkeys(_line_at(output, *place) for place in places)) for output in outputs]


def _lines(output: str) -> list[str]:
    *whole, rest = output.split("\n")
    return [f"{line}\n" for line in whole] + [rest] * bool(rest)


def _first_difference(one: str, other: str) -> tuple[int, int]:
    """Return the line and the column, both from 0, at which two different outputs part."""
    at = next(at for at, (own, theirs) in enumerate(zip_longest(one, other)) if own != theirs)
    return one.count("\n", 0, at), at - one.rfind("\n", 0, at) - 1


def _line_at(output: str, number: int, column: int) -> str:
    lines = _lines(output)
    if number >= len(lines):
        return f"no line {number + 1}"
    line = lines[number].removesuffix("\n")
    start = column - _BEFORE_THE_DIFFERENCE if column > _SHORT else 0
    shown = clipped(f"...{line[start:]}" if start else line, _WIDTH)
    return f'line {number + 1}: "{shown}"' + ("" if lines[number].endswith("\n") else " (with no line end)")
