"""What a command prints when it has finished."""

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from broker.model.records import REFERENCE
from broker.model.row_text import difference_line
from broker.text import clipped, command_line, one_line, plural, printable
from farm.report.columns import aligned_lines
from farm.report.markdown import HOW_TO_ACCEPT, UNVALIDATED_WARNING, lines_to_accept, totals
from farm.store.findings.programs import open_description
from farm.store.summary import FAILURE_WORDS, Finding, Summary
from worker.pipeline.excerpts import excerpts
from worker.planning.recording import Behaviour, ReplayResult

_MAX_SOURCE_SHOWN = 1500


def campaign_summary(root: Path, summary: Summary) -> Iterator[str]:
    yield f"{one_line(summary.name)}: {summary.headline}"
    yield from aligned_lines([(f"  {name}", value) for name, value in totals(summary)])
    if summary.first_mismatch_case:
        yield one_line(f"The first mismatch is {summary.first_mismatch_case}, in {summary.first_mismatch_field}.")
    yield from (f"  {difference_line(diff)}" for diff in summary.first_mismatch_diffs or ())
    for notice in summary.notices:
        is_blocking = summary.gate and notice.regression in summary.gate.regressions
        label = "regression" if is_blocking else "accepted" if notice.regression else "notice"
        yield f"{label}: {one_line(notice.words)}"
    for error in summary.errors:
        yield f"error: {one_line(error)}"
    old = [finding for finding in summary.findings if finding.baseline == "fails"]
    for finding in (each for each in (*summary.findings, *summary.injected) if each not in old):
        state = "injected" if finding in summary.injected else finding.state_and_blame
        note = open_description(root, finding).reduction_note
        yield f"\n{finding.id}  {one_line(finding.title)}"
        yield f"  {state}; {plural(len(finding.seeds), 'sample')}; {note}"
    if old:
        yield f"\nThe baseline has {plural(len(old), 'finding')} too. The report lists them."
    yield f"\nReport: {one_line(str(root / 'report.html'))} (and report.md)"
    yield from _example_finding(root, summary)
    if lines := list(lines_to_accept(summary)):
        yield f"\n{HOW_TO_ACCEPT}\n"
        yield from (f"    {one_line(line)}" for line in lines)
    if summary.gate_verdict:
        yield f"\n{one_line(summary.gate_verdict)}"


def _example_finding(root: Path, summary: Summary) -> Iterator[str]:
    """Show the campaign's smallest bug, or else say how to see one that the database has."""
    own = [finding for finding in (*summary.findings, *summary.injected) if finding.reduction or not finding.tracked]
    shown = [
        finding for finding in own if finding.is_bug and (not summary.gate or finding.id in summary.gate.regressions)
    ]
    if shown:
        yield from _finding_in_full(
            root, min(shown, key=lambda f: (not f.confirmed, (root / f.reproducer).stat().st_size))
        )
    elif known := next((finding.tracked for finding in summary.findings if finding.tracked), None):
        yield f"To see a bug that was known already: farm findings show {known.id}"


def _finding_in_full(root: Path, finding: Finding) -> Iterator[str]:
    description = open_description(root, finding)
    yield f"\nThe smallest, {finding.id}: {one_line(finding.title)}\n"
    yield textwrap.indent(printable(clipped(description.source, _MAX_SOURCE_SHOWN)), "    ")
    rows = _behaviour_rows(description.behaviours, description.expected, "expected")
    yield from aligned_lines([(f"  {where}", words) for where, words in rows])
    if description.original is not None:
        yield f"\n{UNVALIDATED_WARNING} The report has it."
    yield f"\nReplay it: {one_line(command_line('farm', 'replay', root / finding.evidence))}"


def replay_summary(done: ReplayResult) -> Iterator[str]:
    yield from aligned_lines(_behaviour_rows(done.behaviours, done.recording.expected, REFERENCE))
    yield from done.details
    pair = done.comparison.pair
    verdict: str = done.comparison.verdict
    verdict = FAILURE_WORDS.get(done.finding, verdict) if verdict == "incomplete" else verdict
    yield f"verdict: {verdict}" + (f" ({' against '.join(pair)})" if pair else "")
    if done.finding:
        yield f"finding: {done.finding}"


def _behaviour_rows(behaviours: Sequence[Behaviour], expected: str | None, its_name: str) -> list[tuple[str, str]]:
    """Say what each configuration did. Long outputs are quoted at the first line in which they differ."""
    right = [] if expected is None else [expected]
    outputs = right + [seen.output for seen in behaviours if not (seen.trouble or seen.unrun)]
    quoted = dict(zip(outputs, excerpts(outputs), strict=True))
    rows = [(", ".join(seen.where), _described(seen, quoted.get(seen.output, ""))) for seen in behaviours]
    return [(its_name, quoted[each]) for each in right] + rows


def _described(seen: Behaviour, quoted_output: str) -> str:
    if seen.trouble:
        main = clipped(seen.trouble, 300)
    elif seen.tally and not seen.output:
        main = ""
    else:
        main = f"{seen.unrun}; not run" if seen.unrun else quoted_output
    return "; ".join(filter(None, (main, seen.tally))) + " (injected)" * seen.injected
