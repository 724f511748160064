"""An AOT/JIT row in words."""

import json
from collections.abc import Callable, Iterable, Iterator
from os.path import commonprefix

from broker.model.pairs import SIDES, Diff, Row, Side
from broker.text import clipped, one_line

_MOST_DIFFS_SHOWN = 5
_SHOWN_BEFORE = 100


def difference_line(diff: Diff) -> str:
    """Word a diff as `farm compare` does, whose format takes AOT for the expected side."""
    return _line(diff, "expected {aot} (AOT), actual {jit} (JIT)")


def sides_line(diff: Diff) -> str:
    """Word a diff for a campaign, in which either side may be the wrong one."""
    return _line(diff, "{aot} on AOT, {jit} on JIT")


def _line(diff: Diff, wording: str) -> str:
    place = " ".join(filter(None, (diff.field, diff.path or "", f"line {diff.aot_line}" if diff.aot_line else "")))
    if diff.kind == "exit":
        expected = _exit(diff.expected, diff.expected_hex or None, diff.expected_signal or None)
        actual = _exit(diff.actual, diff.actual_hex or None, diff.actual_signal or None)
    elif diff.kind in ("text", "content"):
        if diff.expected == diff.actual:
            what = "far into this line" if diff.expected else "in a final newline (see `normalize.trailingNewline`)"
            return one_line(f"{place}: AOT and JIT differ {what}")
        shared = commonprefix([str(diff.expected), str(diff.actual)])  # noqa: RUF071 (these are no paths)
        skipped = max(len(shared) - _SHOWN_BEFORE, 0)
        lines = ("..." * bool(skipped) + str(line)[skipped:] for line in (diff.expected, diff.actual))
        expected, actual = (json.dumps(clipped(line, 200), ensure_ascii=False) for line in lines)
    else:
        expected, actual = (str(value or "started") for value in (diff.expected, diff.actual))
    return one_line(f"{place}: {wording.format(aot=expected, jit=actual)}")


def row_lines(row: Row, line_of: Callable[[Diff], str] = sides_line) -> Iterator[str]:
    yield one_line(f"[{row.index}] {row.case}: {'match' if row.match else f'MISMATCH in {row.first_mismatch}'}")
    if row.wrong:
        yield f"    wrong, by the right output: {' and '.join(side.upper() for side in row.wrong)}"
    yield from (f"    {line_of(diff)}" for diff in row.diffs[:_MOST_DIFFS_SHOWN])
    if (more := len(row.diffs) - _MOST_DIFFS_SHOWN) > 0:
        yield f"    and {more} more"


def _exit(code: object, in_hex: str | None, signal: str | None) -> str:
    return signal or (f"{in_hex}" if isinstance(code, int) and code > 0xFFFF else f"{code}")


def sides_of(row: Row | None) -> Iterable[tuple[str, Side]]:
    return zip(SIDES, (row.aot, row.jit), strict=True) if row else ()
