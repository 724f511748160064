"""What a command prints when it has finished."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

from broker.messages import Replayed
from broker.records import REFERENCE, Result
from farm.collector.summary import Finding, Summary
from farm.report.dossier import open_dossier, trouble
from farm.report.markdown import totals
from farm.report.text import clipped, command_line, one_line, plural, printable

_MAX_SOURCE_SHOWN = 1500


def campaign_summary(root: Path, summary: Summary) -> Iterator[str]:
    yield f"{one_line(summary.name)}: {plural(len(summary.findings), 'finding')}"
    yield from _columns([(f"  {name}", value) for name, value in totals(summary)])
    for error in summary.errors:
        yield f"error: {one_line(error)}"
    for finding in (*summary.findings, *summary.injected):
        state = "injected" if finding in summary.injected else "confirmed" if finding.confirmed else "unconfirmed"
        note = open_dossier(root, finding).reduction_note()
        yield f"\n{finding.id}  {one_line(finding.title)}"
        yield f"  {state}; {plural(len(finding.seeds), 'sample')}; {note}"
    yield f"\nReport: {one_line(str(root / 'report.md'))}"
    if shown := [*summary.findings, *summary.injected]:
        yield from _showcase(root, min(shown, key=lambda f: (not f.confirmed, (root / f.reproducer).stat().st_size)))


def _showcase(root: Path, finding: Finding) -> Iterator[str]:
    dossier = open_dossier(root, finding)
    yield f"\nThe smallest, {finding.id}: {one_line(finding.title)}\n"
    yield textwrap.indent(printable(clipped(dossier.source, _MAX_SOURCE_SHOWN)), "    ")
    rows = [(f"  {', '.join(names)}", _behaviour(result)) for names, result in dossier.behaviours()]
    yield from _columns(([] if dossier.expected is None else [("  expected", _quoted(dossier.expected))]) + rows)
    yield f"\nReplay it: {one_line(command_line('farm', 'replay', root / finding.evidence))}"


def replay_summary(replayed: Replayed, results: list[Result], expected: str | None) -> Iterator[str]:
    reference = [] if expected is None else [(REFERENCE, _quoted(expected))]
    yield from _columns(reference + [(result.name, _behaviour(result)) for result in results])
    comparison = replayed.comparison
    yield f"verdict: {comparison.verdict}" + (f" ({' against '.join(comparison.pair)})" if comparison.pair else "")
    if replayed.finding:
        yield f"finding: {replayed.finding}"


def _behaviour(result: Result) -> str:
    problem = trouble(result)
    return (clipped(problem, 300) if problem else _quoted(result.stdout or "")) + " (injected)" * result.injected


def _quoted(output: str) -> str:
    return f'"{clipped(output, 200)}"'


def _columns(rows: list[tuple[str, str]]) -> Iterator[str]:
    width = min(max(len(name) for name, _ in rows), 40)
    return (f"{name:<{width}}  {one_line(value)}" for name, value in rows)
