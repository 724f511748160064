"""Open a task folder's records. What an earlier release wrote is converted here, and nowhere else."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from broker import folder
from broker.errors import FarmError
from broker.model.records import Signature
from broker.model.reductions import Reduction
from broker.model.task import Task
from farm.store.gate import GateResult
from farm.store.summary import Summary
from worker.pipeline.unfinished import is_reduced
from worker.planning.recording import AnyAttempt, Recording
from worker.targets import planner_of_record


def open_task(root: Path) -> Task:
    if not (root / "task.json").is_file():
        raise FarmError(f"{root} has no task.json", "name a task folder, such as runs/task-20260131-020000-1a2b3c")
    return folder.load(root / "task.json", Task)


def recording_at(attempt: Path, source: str, expected: str | None, note: str = "") -> Recording[AnyAttempt]:
    planner = planner_of_record(attempt / "attempt.json")
    return planner.recording(folder.load(attempt / "attempt.json", planner.attempt), source, expected, note)


def open_reduction(path: Path) -> Reduction:
    """Read a reduction. An earlier release knew a bug by other rules, so its own gains today's signatures."""
    reduction, case = folder.load(path, Reduction), path.parents[2]
    if not reduction.is_from_an_earlier_release:
        return reduction
    expected = folder.text_of(case / reduction.expected) if reduction.expected else None
    recording = recording_at(
        (case / reduction.reproducer).parent, folder.text_of(case / reduction.reproducer), expected
    )
    return replace(reduction, aliases=with_todays(recording, (reduction.signature, *reduction.aliases))[1:])


def with_todays(recording: Recording[AnyAttempt], stored: Sequence[Signature]) -> tuple[Signature, ...]:
    """Return the stored signatures, and then those that today's rules give the same program."""
    todays = recording.signatures(stored[0]) if is_reduced(stored[0]) else ()
    return tuple(dict.fromkeys((*stored, *todays)))


def open_summary(root: Path) -> Summary:
    """Read a finished campaign's summary. A gate of an earlier release saved no answer, so its findings give one."""
    summary = folder.load(root / "summary.json", Summary)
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
