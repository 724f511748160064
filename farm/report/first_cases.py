"""The first cases of a pair's campaign that differ, or that give nothing to compare."""

from collections.abc import Iterator
from pathlib import Path

from broker import folder
from broker.model.layout import sample_path
from broker.model.pairs import Row
from broker.model.records import Sample
from broker.model.row_text import sides_line
from broker.text import one_line, printable
from farm.store.summary import Summary

_MOST_DIFFS = 5


def first_case_lines(root: Path, summary: Summary) -> Iterator[str]:
    """Say what became of the first of each kind. The summary's first mismatch may be any one of the three."""
    if not summary.first_mismatch_case:
        return
    if summary.differences and (first := next(_rows(root, summary, "difference"), None)):
        yield one_line(f"The first difference is in {first.case}.")
        yield from (f"  {sides_line(diff)}" for diff in first.diffs[:_MOST_DIFFS])
    if summary.incomplete and (first := next(_rows(root, summary, "incomplete"), None)):
        yield one_line(f"Nothing could be compared in {first.case}: {_why_incomplete(first)}.")
    if summary.first_build_failure and "\n" in summary.first_build_failure:  # The totals have its first line.
        yield from printable(f"The first failed build is {summary.first_build_failure}").split("\n")


def _rows(root: Path, summary: Summary, outcome: str) -> Iterator[Row]:
    paths = (root / sample_path(index) for index in range(summary.sample_count))
    samples = (folder.load(path, Sample) for path in paths if path.exists())
    return (sample.row for sample in samples if sample.row and sample.outcome == outcome and not sample.doubt)


def _why_incomplete(row: Row) -> str:
    if row.error:
        return "a side could not start"
    if row.aot.timed_out and row.jit.timed_out:
        return f"both sides timed out after {row.aot.timeout_ms} ms"
    if row.aot.timed_out or row.jit.timed_out:
        return f"the {'AOT' if row.aot.timed_out else 'JIT'} side timed out after {row.aot.timeout_ms} ms"
    return "a side printed more than `maxOutputBytes`"
