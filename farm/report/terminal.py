"""What a command prints when it has finished."""

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from broker.model.records import REFERENCE
from broker.text import clipped, command_line, one_line, plural, printable
from farm.report.columns import aligned_lines, entry_lines, wrapped
from farm.report.first_cases import first_case_lines
from farm.report.markdown import HOW_TO_ACCEPT, UNVALIDATED_WARNING, lines_to_accept, severity_rows, totals
from farm.report.ranking import triage_words
from farm.store.findings.programs import open_description
from farm.store.summary import FAILURE_WORDS, Finding, Summary
from worker.pipeline.excerpts import excerpts
from worker.planning.recording import Behaviour, ReplayResult

_MAX_SOURCE_SHOWN = 1500
_MOST_LISTED = 10


def campaign_summary(root: Path, summary: Summary) -> Iterator[str]:
    """Yield the end of a campaign. The summary's findings are in the order in which to show them."""
    yield f"{one_line(summary.name)}: {summary.headline}"
    yield from aligned_lines([(f"  {name}", value) for name, value in totals(summary)])
    yield from first_case_lines(root, summary)
    for notice in summary.notices:
        is_blocking = summary.gate and notice.regression in summary.gate.regressions
        label = "regression" if is_blocking else "accepted" if notice.regression else "notice"
        yield f"{label}: {one_line(notice.words)}"
    for error in summary.errors:
        yield f"error: {one_line(error)}"
    old = [finding for finding in summary.findings if finding.baseline == "fails"]
    yield from _worst_findings(root, replace(summary, findings=tuple(f for f in summary.findings if f not in old)))
    for finding in summary.injected:
        yield from _entry(root, finding, "injected")
    if earlier := [item for item in summary.backlog if item.outcome == "new"]:
        yield "\nNew among the failures that earlier campaigns left unreduced:"
        yield from (wrapped(item.title, f"{item.id}  ") for item in earlier[:_MOST_LISTED])
    if old:
        yield f"\nThe baseline has {plural(len(old), 'finding')} too. The report lists them."
    yield f"\nReport: {one_line(str(root / 'report.html'))} (and report.md)"
    yield from _example_finding(root, summary)
    if lines := list(lines_to_accept(summary)):
        yield f"\n{HOW_TO_ACCEPT}\n"
        yield from (f"    {one_line(line)}" for line in lines)
    if summary.gate_verdict:
        yield f"\n{one_line(summary.gate_verdict)}"


def _worst_findings(root: Path, summary: Summary) -> Iterator[str]:
    """Count the findings by severity, and list the first few. Whatever fails a gate is always listed."""
    if len(summary.findings) > 1:
        yield ""
        yield from aligned_lines(
            [(f"{count:>4} {severity}", words) for count, severity, words in severity_rows(summary)]
        )
    blocking = (*summary.gate.regressions, *summary.gate.undecided) if summary.gate else ()
    first = sorted(summary.findings, key=lambda finding: finding.state in ("unconfirmed", "ignored"))[:_MOST_LISTED]
    listed = [finding for finding in summary.findings if finding in first or finding.id in blocking]
    for finding in listed:
        triage = finding.shown_triage
        is_said_by_blame = finding.ownership and triage.component == finding.ownership.owner
        words = triage.severity if is_said_by_blame else triage_words(triage)
        yield from _entry(root, finding, f"{words}; {finding.state_and_blame}")
    if rest := len(summary.findings) - len(listed):
        yield f"\nThe report and `farm findings list` have the other {rest}."


def _entry(root: Path, finding: Finding, state: str) -> Iterator[str]:
    yield ""
    note = open_description(root, finding).reduction_note
    is_only_counted = finding.tracked and not finding.reduction
    facts = f"{state}; {plural(len(finding.seeds), 'sample')}" + ("" if is_only_counted else f"; {note}")
    yield from entry_lines(finding.id, finding.title, facts)


def _example_finding(root: Path, summary: Summary) -> Iterator[str]:
    """Show the campaign's worst confirmed bug, or else say how to see one that the database has."""
    own = [finding for finding in (*summary.findings, *summary.injected) if finding.reduction or not finding.tracked]
    shown = [
        finding for finding in own if finding.is_bug and (not summary.gate or finding.id in summary.gate.regressions)
    ]
    if shown:
        yield from _finding_in_full(root, min(shown, key=lambda finding: not finding.confirmed))
    elif known := next((finding.tracked for finding in summary.findings if finding.tracked), None):
        yield f"To see a bug that was known already: farm findings show {known.id}"


def _finding_in_full(root: Path, finding: Finding) -> Iterator[str]:
    description = open_description(root, finding)
    yield f"\n{wrapped(f'Start with {finding.id}: {finding.title}')}\n"
    yield textwrap.indent(printable(clipped(description.source, _MAX_SOURCE_SHOWN)), "    ")
    rows = _behaviour_rows(description.behaviours, description.expected, "expected")
    yield from aligned_lines([(f"  {where}", words) for where, words in rows])
    if description.invalidity:
        yield f"\n{description.invalidity}"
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
