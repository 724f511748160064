"""`report.md`: the findings first, each ready to paste into the compiler's tracker."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from urllib.parse import quote

import tomli_w
from msgspec.structs import replace

from broker.model.records import UNFINISHED_SAMPLE
from broker.model.task import BacklogItem
from broker.model.triage import SEVERITIES, Triage
from broker.text import clipped, clock, command_line, one_line, plural, printable, share
from farm.report.filing import command_to_shrink
from farm.report.first_cases import first_case_lines
from farm.report.ranking import component_words, severity_counts
from farm.store.findings.programs import open_description
from farm.store.sources import SourceCounts
from farm.store.summary import FAILURE_WORDS, Finding, Summary
from worker.planning.recording import Description

_MAX_BLOCK_CHARACTERS = 20_000
_MAX_OUTPUT_BEFORE_TROUBLE = 400
_MAX_SEEDS_SHOWN = 10
_LINES_BEFORE_TROUBLE = 8
_MOST_LINES_PRINTED = 80
_FEWEST_SAMPLES_OF_A_MODULE = 5
_BACKLOG_WORDS = {
    "new": "new",
    "duplicate": "known already",
    "unconfirmed": "unconfirmed",
    "not reduced": "not reduced",
    "waiting": "still waiting",
}
HOW_TO_ACCEPT = "If you meant a change, list it in the campaign file, or give the list to --set gate.accepted=[...]:"
UNVALIDATED_WARNING = (
    "This program was cut from a longer one with no `validate`, so its language may not define what it does."
    " The sides differ on the original too."
)


def escaped(text: str) -> str:
    """Return the text on one line, with every character escaped that could be markup or a mention."""
    return re.sub(r"[\\`*_\[\]<>|#&~!@]", r"\\\g<0>", one_line(text))


def block(text: str, language: str = "text", *, is_whole: bool = False) -> str:
    """Return a code block whose fence is longer than any run of backticks inside."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    body = printable(text if is_whole else clipped(text, _MAX_BLOCK_CHARACTERS)).removesuffix("\n")
    return f"{fence}{language}\n{body}\n{fence}"


def table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (heading, ["---"] * len(heading), *rows)
    return "\n".join(f"| {' | '.join(escaped(str(cell)) for cell in line)} |" for line in lines)


def campaign_report(root: Path, summary: Summary) -> str:
    return "\n\n".join(_campaign_parts(root, summary)) + "\n"


def findings_table(summary: Summary) -> str:
    triaged = ((each, each.shown_triage) for each in summary.findings)
    rows = (
        (n, f.id, triage.severity, component_words(triage), f.kind, f.title, len(f.seeds), f.state_and_blame)
        for n, (f, triage) in enumerate(triaged, 1)
    )
    return table(("No.", "Id", "Severity", "Component", "Kind", "Title", "Samples", "State"), rows)


def severity_rows(summary: Summary) -> list[tuple[int, str, str]]:
    """Return how many findings have each severity, with its name and its meaning."""
    counts = severity_counts(finding.shown_triage.severity for finding in summary.findings)
    return [(count, severity, SEVERITIES[severity]) for severity, count in counts.items()]


def triage_sentences(triage: Triage, *, is_overruled: bool = False) -> tuple[str, str]:
    meaning = "set by a person" if is_overruled else SEVERITIES[triage.severity]
    guess = " (a guess)" * (triage.is_guess and triage.component != "unknown")
    return f"Severity: {triage.severity} ({meaning}).", f"Component: {triage.component}{guess}. {triage.why}".strip()


def without_repeated_reason(triage: Triage, description: Description) -> Triage:
    """Drop the triage's reason if the description gives it already."""
    return replace(triage, why="") if description.ownership and description.ownership.why == triage.why else triage


def _outcome(item: BacklogItem) -> str:
    return _BACKLOG_WORDS[item.outcome] + f": {item.detail}" * bool(item.detail)


def bug_report(description: Description, path: str | None = None) -> Iterator[str]:
    """Yield what the compiler's maintainers need. A long program that has a `path` is linked to, and not printed."""
    if path and (lines := description.source.count("\n")) > _MOST_LINES_PRINTED:
        yield f"The program has {lines} lines: [{escaped(path)}]({quote(path)})"
        yield from _first_differences(description)
    else:
        yield block(description.source, description.language)
        yield from (*expectation(description), *outcomes(description))
    if description.versions:
        yield escaped(f"Seen with {', '.join(f'{tool} {version}' for tool, version in description.versions.items())}.")
    yield from map(escaped, (*description.differences, *description.notes))
    yield block("\n".join(description.recipe), "sh")
    if description.invalidity:
        yield escaped(description.invalidity)
    if description.original is not None:
        yield UNVALIDATED_WARNING
        yield block(description.original, description.language)


def expectation(description: Description) -> Iterator[str]:
    if description.expected is not None:
        yield (
            f"Expected output:\n\n{block(description.expected)}"
            if description.expected
            else "Expected: it compiles, runs to its end and prints nothing."
        )


def outcomes(description: Description) -> Iterator[str]:
    for seen in description.behaviours:
        where = escaped(", ".join(seen.where))
        if seen.trouble:
            yield f"On {where}:\n\n{block(_first_lines(seen.output) + seen.trouble)}"
        elif seen.unrun:
            yield f"It {seen.unrun} on {where} ({seen.tally or 'it was not run'})."
        elif seen.output == description.expected:
            yield f"Right on {where}."
        else:
            yield (
                f"Output on {where}:\n\n{block(seen.output)}"
                if seen.output
                else f"It ends, and prints nothing, on {where}."
            )


def _first_differences(description: Description) -> Iterator[str]:
    right = description.behaviours[0].output if description.expected is None else description.expected
    for seen in description.behaviours:
        pairs = enumerate(zip_longest(right.split("\n"), seen.output.split("\n"), fillvalue=""), 1)
        differences = (
            f"line {at} is {line[:200]!r}, not {other[:200]!r}" for at, (other, line) in pairs if line != other
        )
        if text := seen.trouble or next(differences, None):
            yield f"On {escaped(', '.join(seen.where))}:\n\n{block(text)}"


def _campaign_parts(root: Path, summary: Summary) -> Iterator[str]:
    yield f"# {escaped(summary.name)}: {summary.headline}"
    if summary.gate_verdict:
        yield escaped(summary.gate_verdict)
    if lines := list(lines_to_accept(summary)):
        yield f"{HOW_TO_ACCEPT}\n\n" + block("\n".join(lines), "toml")
    if summary.findings:
        yield "\n".join(f"- {count} {severity}: {meaning}" for count, severity, meaning in severity_rows(summary))
        yield findings_table(summary)
        yield "The worst come first. A component with `?` is a guess."
    if summary.backlog:
        yield "## Failures that earlier campaigns left unreduced"
        yield table(("Id", "Title", "Outcome"), ((each.id, each.title, _outcome(each)) for each in summary.backlog))
    if summary.notices:
        yield "## Notices"
    for notice in summary.notices:
        yield escaped(notice.words)
        yield block(clipped(notice.evidence, _MAX_OUTPUT_BEFORE_TROUBLE * 2))
    for number, finding in enumerate(summary.findings, 1):
        yield f"## {number}. {escaped(finding.title)}"
        yield from finding_parts(root, finding)
    for finding in summary.injected:
        yield f"## Injected, and no bug: {escaped(finding.title)}"
        yield from finding_parts(root, finding)
    if summary.functions:
        yield "## Public functions"
        yield escaped(f"In {summary.functions.module}, the hunt {summary.functions.words}.")
        for heading, names in summary.functions.lists.items():
            yield f"### {escaped(heading)} ({len(names)})"
            yield "\n".join(f"- {escaped(name)}" for name in names)
    yield "## Totals"
    yield table(("", ""), totals(summary))
    if lines := list(first_case_lines(root, summary)):
        yield block("\n".join(lines))
    if summary.errors:
        yield "## Operation errors"
        yield block("\n".join(summary.errors))


def finding_parts(root: Path, finding: Finding) -> Iterator[str]:
    description = open_description(root, finding)
    triage = without_repeated_reason(finding.shown_triage, description)
    yield escaped(f"Severity: {triage.severity}. {triage_sentences(triage)[1]}")
    if finding.tracked and not finding.reduction:
        yield f"The database has its reproducer: `farm findings show {finding.tracked.id}`."
    yield from bug_report(description, finding.reproducer)
    if description.vendors_fault:
        yield "Do not file this yet: it needs your whole module. To cut that down, run this in the task folder:"
        yield block(command_to_shrink(description, finding.id, Path(finding.evidence)), "sh")
    elif finding.ownership and not description.ownership:
        yield escaped(f"It is {finding.ownership.words}. {finding.ownership.why}")
    seeds = ", ".join(map(str, finding.seeds[:_MAX_SEEDS_SHOWN])) + ", ..." * (len(finding.seeds) > _MAX_SEEDS_SHOWN)
    alike = len(finding.matched_seeds) if finding.reduction else 0
    guessed = f" ({alike} of them failed alike, and were not reduced)" if alike else ""
    yield (
        f"Finding `{finding.id}`, {finding.state_and_blame}; {description.reduction_note}."
        f" {'Seeds' if len(finding.seeds) > 1 else 'Seed'}: {seeds}{guessed}."
        " Replay it from the task folder, here or on its worker:"
    )
    yield block("\n".join(replay_commands(finding.evidence, finding.worker)), "sh")


def lines_to_accept(summary: Summary) -> Iterator[str]:
    """Yield the table for the campaign file that would let this gate pass."""
    if summary.gate and (blocking := (*summary.gate.regressions, *summary.gate.undecided)):
        yield from tomli_w.dumps({"gate": {"accepted": [*summary.gate.accepted, *blocking]}}).splitlines()


def replay_commands(evidence: object, worker: str | None) -> Iterator[str]:
    """Yield the commands that replay the evidence here, and on the worker that found it."""
    yield one_line(command_line("farm", "replay", evidence))
    if worker:
        yield one_line(command_line("farm", "replay", evidence, "--on", worker))


def totals(summary: Summary) -> Iterator[tuple[str, str]]:
    """Yield the label and the text of each row in a campaign's table of totals."""
    yield from _verdict_totals(summary)
    yield from _caveats(summary)
    yield from _work_totals(summary)


def _verdict_totals(summary: Summary) -> Iterator[tuple[str, str]]:
    planned = summary.sample_count
    yield "Samples", f"{summary.attempted} of {planned}, from seed {summary.seed_start}"
    yield "Consistent", share(summary.consistent, planned)
    several = "; one sample can show several findings" * (len(summary.findings) > summary.differences > 0)
    yield "Differences", share(summary.differences, planned) + " of the samples" * bool(summary.differences) + several
    if stopped := summary.stopped_by:
        reasons = (
            FAILURE_WORDS.get(
                kind, "a memory fault" if kind == "memory-fault" else "a call outside its contract failed"
            )
            + f" ({count})" * (len(stopped) > 1)
            for kind, count in stopped.items()
        )
        yield "Stopped by a bug", f"{share(sum(stopped.values()), planned)}: {', '.join(reasons)}"
    if (unexplained := summary.incomplete - sum(summary.stopped_by.values())) or not summary.stopped_by:
        is_said_below = bool(summary.first_mismatch_case)
        why = ": an output is missing" if unexplained > summary.unfinished_samples and not is_said_below else ""
        yield "Incomplete", share(unexplained, planned) + why
    yield "Operation errors", share(summary.operation_errors, planned)


def _caveats(summary: Summary) -> Iterator[tuple[str, str]]:
    planned = summary.sample_count
    for doubt, count in sorted(summary.doubts.items()):
        if doubt != UNFINISHED_SAMPLE:
            yield "Not counted", f"{plural(count, 'sample')}: {doubt}"
    if summary.unfinished:
        yield "Unfinished", f"{summary.unfinished}, when the time was up; `farm resume` takes up the work"
    if summary.functions:
        yield from _module_caveats(summary)
    elif count := sum(finding.state == "unconfirmed" and finding.is_bug for finding in summary.findings):
        yield "Unconfirmed", f"{count} of the findings; do not file one before it is confirmed"
    if summary.first_build_failure:
        first_line = summary.first_build_failure.splitlines()[0]
        yield "Failed builds", f"{summary.failed_builds}; the first is {first_line}"
    if summary.unanswered:
        yield "Warning", summary.unanswered
    if summary.reduction_errors:
        yield "Failed reductions", f"{summary.reduction_errors}; no verdict changes, but the exit status is 1"
    if summary.rejected_features:
        yield "Features left out", f"{', '.join(summary.rejected_features)} (a compiler rejects them)"
    if summary.baseline_configuration:
        yield "Compiled", f"{share(summary.baseline_accepted, planned)}, counted on {summary.baseline_configuration}"
    if summary.unreduced_seeds:
        why = "not counted as findings, since each may be a known bug; see `farm findings list --state unreduced`"
        yield "Awaiting reduction", f"{share(len(summary.unreduced_seeds), planned)}: {why}"
    if summary.backlog:
        counts = Counter[str](each.outcome for each in summary.backlog)
        outcomes = ", ".join(f"{counts[name]} {words}" for name, words in _BACKLOG_WORDS.items() if counts[name])
        yield "Left from earlier", f"{plural(len(summary.backlog), 'unreduced failure')}: {outcomes}"
    for name, reason in summary.declined.items():
        yield "Took no part", f"{name} {reason}"


def _module_caveats(summary: Summary) -> Iterator[tuple[str, str]]:
    if summary.attempted < _FEWEST_SAMPLES_OF_A_MODULE:
        yield "Short hunt", f"only {plural(summary.attempted, 'sample')}, so it may have missed faults; hunt for longer"
    if count := sum(finding.state == "unconfirmed" for finding in summary.findings):
        yield "Unconfirmed", f"{plural(count, 'finding')}, seen only once; run each one's test in your module"


def _work_totals(summary: Summary) -> Iterator[tuple[str, str]]:
    seconds = summary.elapsed_ms / 1000
    rate = summary.attempted / seconds
    speed = f"{rate:.1f} samples a second" if rate >= 1 else f"{60 * rate:.1f} samples a minute"
    yield "Time", f"{clock(seconds)}, {speed}"
    if summary.focus and any(source.search_ms for source in summary.sources.values()):
        yield "Focus", f"{', '.join(summary.focus)}: {_focus_totals(summary.sources.values())}"
    if summary.functions:
        yield "Public functions", summary.functions.words
    for name, source in summary.sources.items():
        if len(summary.sources) > 1 or source.tried > source.samples:
            yield "Generator", f"{name}: {_generator_totals(source)}"
    for name, counts in summary.workers.items():
        yield (
            "Worker",
            f"{name}: {plural(counts.samples, 'sample')}, {plural(counts.reductions, 'reduction')}",
        )


def _first_lines(output: str) -> str:
    """Return the start of an output. A program that never ends may have printed thousands of lines."""
    lines = clipped(output, _MAX_OUTPUT_BEFORE_TROUBLE).splitlines()
    shown = lines if len(lines) <= _LINES_BEFORE_TROUBLE else [*lines[:_LINES_BEFORE_TROUBLE], "..."]
    return "".join(f"{line}\n" for line in shown)


def _focus_totals(sources: Collection[SourceCounts]) -> str:
    share = sum(each.focus_ms for each in sources) / sum(each.search_ms for each in sources)
    findings, off_focus = sum(each.findings for each in sources), sum(each.findings_off_focus for each in sources)
    related = f", and {findings - off_focus} of {plural(findings, 'reduced finding')}" if findings else ""
    return f"{share:.0%} of the samples' time{related}"


def _generator_totals(source: SourceCounts) -> str:
    text = f"{plural(source.findings, 'finding')} in {clock(source.busy_ms / 1000)} of work"
    text += f", from {plural(source.samples, 'sample')}"
    if source.public_functions:
        called = f"{source.functions_called:,} of {source.public_functions:,} public functions"
        text += f"; {source.tried:,} calls, of {called} ({source.functions_called / source.public_functions:.0%})"
        return f"{text}; a model or a law judged {source.judged / source.tried:.0%}" if source.judged else text
    if source.functions_called:
        return f"{text}; {source.tried:,} calls, and {source.judged:,} checks of a law"
    return f"{text}; {source.tried:,} programs" if source.tried > source.samples else text
