"""A finding's program, from a task folder or from the database's own copy."""

from pathlib import Path

import msgspec

from broker import folder
from broker.model.records import sha256, to_json
from broker.model.reductions import Reduction
from broker.text import clock, plural
from farm.store.findings.database import Database
from farm.store.findings.rows import ProgramRow, ReductionExtent, Reproducer
from farm.store.opening import recording_of
from farm.store.summary import Finding
from worker.planning.recording import AnyAttempt, Description, Recording
from worker.targets import planner_of


def open_recording(root: Path, finding: Finding) -> Recording[AnyAttempt]:
    note = reduction_note(folder.load(root / finding.reduction, Reduction) if finding.reduction else None)
    return recording_of(root, finding, note)


def open_description(root: Path, finding: Finding) -> Description:
    return open_recording(root, finding).description_of(finding.kind, finding.configurations)


def stored_recording(database: Database, reproducer: Reproducer) -> Recording[AnyAttempt]:
    (program,), planner = database.select(ProgramRow, id=reproducer.id), planner_of(reproducer.target)
    attempt = msgspec.json.decode(program.attempt, type=planner.attempt)
    return planner.recording(attempt, program.source, program.expected, program.note)


def anchors(database: Database, suite: str | None) -> list[Reproducer]:
    """List the reproducers that a later program is compared with, to decide whether it is the same bug."""
    return [each for each in database.select(Reproducer, is_anchor=True) if each.suite == suite]


def stored_description(database: Database, reproducer: Reproducer) -> Description:
    return stored_recording(database, reproducer).description_of(
        reproducer.kind, reproducer.signatures[0].configurations
    )


def program_of(recording: Recording[AnyAttempt], kind: str, suite: str | None) -> ProgramRow:
    return ProgramRow(
        id=sha256(to_json((kind, suite, recording.fingerprint())))[:10],
        source=recording.source,
        expected=recording.expected,
        attempt=msgspec.json.encode(recording.attempt).decode(),
        note=recording.note,
    )


def extent_of(reduction: Reduction | None) -> ReductionExtent:
    return "none" if reduction is None else "minimal" if reduction.is_minimal else "partial"


def reduction_note(reduction: Reduction | None) -> str:
    """Say in a few words how much a reduction removed, and in how long."""
    if reduction is None:
        return "not reduced"
    if reduction.is_minimal and not reduction.trials:
        return "nothing could be removed"
    before, after = reduction.cost_before[0], reduction.cost_after[0]
    is_at_limit = reduction.stop_reason == "candidate-limit"
    limit = "; it stopped at reduction.candidate_limit, so raise that to go further" if is_at_limit else ""
    return (
        f"{100 * (before - after) // max(before, 1)}% of {reduction.cost_model[0]} removed ({before} to {after})"
        f" in {clock(reduction.elapsed_ms / 1000)}, {plural(len(reduction.trials), 'candidate')}{limit}"
    )
