"""Open a task folder's records. What an earlier release wrote is converted here, and nowhere else."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from broker import folder
from broker.errors import FarmError
from broker.model.programs import MAIN_FILE
from broker.model.records import Group, Signature
from broker.model.reductions import Reduction
from broker.model.task import Task
from broker.text import command_line
from farm.store.gate import GateResult
from farm.store.summary import Finding, Summary
from worker.pipeline.unfinished import is_reduced
from worker.planning.recording import AnyAttempt, Recording
from worker.targets import planner_of_record

NOT_REDUCED = " (not reduced)"


def open_task(root: Path) -> Task:
    if not (root / "task.json").is_file():
        raise FarmError(f"{root} has no task.json", "name a task folder, such as runs/task-20260131-020000-1a2b3c")
    return folder.load(root / "task.json", Task)


def how_to_finish_a_campaign_in(directory: Path) -> str | None:
    """Return the advice for an output directory's latest unfinished campaign, if it has one."""
    begun = (path.parent for path in directory.glob("task-*/task.json"))
    if latest := max((root for root in begun if not (root / "summary.json").exists()), default=None):
        command = command_line("farm", "resume", latest)
        return f"a campaign is unfinished, so its findings are not stored yet; if it has stopped, run: {command}"
    return None


def recording_at(attempt: Path, source: str, expected: str | None, note: str = "") -> Recording[AnyAttempt]:
    planner = planner_of_record(attempt / "attempt.json")
    return planner.recording(folder.load(attempt / "attempt.json", planner.attempt), source, expected, note)


def recording_of(root: Path, finding: Finding, note: str = "") -> Recording[AnyAttempt]:
    source = folder.text_of(root / finding.reproducer)
    expected = folder.text_of(root / finding.expected) if finding.expected else None
    return recording_at(_attempt_that_ran(root / finding.evidence, source), source, expected, note)


def _attempt_that_ran(evidence: Path, source: str) -> Path:
    """Return the attempt's folder. Of a group, that is the member which has this source."""
    if not (evidence / "group.json").exists():
        return evidence
    members = (evidence.parents[1] / path for path in folder.load(evidence / "group.json", Group).members.values())
    return next(path for path in members if folder.text_of(path / MAIN_FILE) == source)


def triaged(root: Path, finding: Finding) -> Finding:
    """Give a finding that has no triage one, and today's title. One whose case is gone stays as it is."""
    if finding.triage:
        return finding
    try:
        recording = recording_of(root, finding)
    except FarmError:
        return finding
    title = recording.title(finding.signature)
    triage = recording.triage(finding.signature)
    # A module's own fault is shrunk as it is found.
    is_unreduced = finding.reduction is None and not (triage and triage.component == "module")
    # A bug that the database knew has its title from there.
    if title and not (finding.tracked and not finding.reduction):
        finding = replace(finding, title=title + NOT_REDUCED * is_unreduced)
    return replace(finding, triage=triage)


def open_reduction(path: Path) -> Reduction:
    """Read a reduction. One of an earlier release gains today's title, triage and signatures."""
    reduction, case = folder.load(path, Reduction), path.parents[2]
    if reduction.triage:
        return reduction
    expected = folder.text_of(case / reduction.expected) if reduction.expected else None
    recording = recording_at(
        (case / reduction.reproducer).parent, folder.text_of(case / reduction.reproducer), expected
    )
    title = recording.title(reduction.signature) or reduction.title
    reduction = replace(reduction, title=title, triage=recording.triage(reduction.signature))
    if not reduction.is_from_an_earlier_release:
        return reduction
    return replace(reduction, aliases=with_todays(recording, (reduction.signature, *reduction.aliases))[1:])


def with_todays(recording: Recording[AnyAttempt], stored: Sequence[Signature]) -> tuple[Signature, ...]:
    """Return the stored signatures, and then those that today's rules give the same program."""
    todays = recording.signatures(stored[0]) if is_reduced(stored[0]) else ()
    return tuple(dict.fromkeys((*stored, *todays)))


def open_summary(root: Path) -> Summary:
    """Read a finished campaign's summary. A gate of an earlier release saved no answer, so its findings give one."""
    summary = folder.load(root / "summary.json", Summary)
    summary = replace(summary, findings=tuple(triaged(root, finding) for finding in summary.findings))
    if summary.gate or not summary.baseline_compiler:
        return summary
    new, unknown = (tuple(f.id for f in summary.findings if f.baseline == each) for each in ("passes", "unknown"))
    gate = GateResult(
        verdict="regression" if new else "inconclusive" if unknown or summary.errors else "pass",
        compared=summary.attempted - summary.unfinished_samples,
        floor=0,
        regressions=new,
        undecided=unknown,
    )
    return replace(summary, gate=gate)
