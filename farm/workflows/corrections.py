"""The changes that a person makes to the database: adding, merging and splitting findings."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.records import DEFAULT_KIND
from broker.text import one_line
from farm.store.findings.database import Database, timestamp
from farm.store.findings.lookup import learn_shared_seeds
from farm.store.findings.merging import absorb
from farm.store.findings.programs import anchors, program_of
from farm.store.findings.rows import AliasRow, Check, FindingRow, ReductionExtent, Reproducer
from farm.store.findings.snapshot import FindingsSnapshot, TrackedFinding
from worker.planning.recording import ReplayResult
from worker.targets import TARGETS, planner_of


def add(
    database: Database,
    file: Path,
    done: ReplayResult,
    note: str = "added from a file",
    extent: ReductionExtent = "none",
) -> str:
    """Track a program that has just failed, and return its finding's id, which may be an old one."""
    assert done.finding
    recording = dataclasses.replace(done.recording, note=note)
    program, signatures = program_of(recording, done.finding, None), tuple(recording.signatures())
    known = database.select(Reproducer)
    reproducer = next((reproducer for reproducer in known if reproducer.id == program.id), None)
    if reproducer is None:
        rules = planner_of(DEFAULT_KIND).identity
        same_bug = rules.closest(anchors(database, None), signatures)
        own_id = rules.id_of(signatures[0])
        reproducer = Reproducer(
            id=program.id,
            finding=same_bug.finding if same_bug else program.id if database.select(FindingRow, id=own_id) else own_id,
            is_anchor=True,
            suite=None,
            kind=done.finding,
            title=f"{done.recording.title()} ({one_line(file.name)})",
            signatures=signatures,
            size=len(program.source.encode()),
            added=timestamp(),
            reduction=extent,
            triage=recording.triage(),
        )
        if not same_bug:
            database.insert(FindingRow(id=reproducer.finding))
        database.insert(reproducer)
        database.insert(program)
        database.insert(AliasRow(id=own_id, reproducer=reproducer.id))
    check = Check(
        reproducer=reproducer.id,
        compiler=database.compiler_id(done.compiler),
        at=timestamp(),
        outcome="fails",
        is_confirmation=True,
        is_nightly=False,
        cells=recording.cells(),
    )
    database.insert(check)
    return reproducer.finding


def merge(database: Database, kept: TrackedFinding, others: Sequence[TrackedFinding]) -> None:
    """Move the other findings' reproducers and marks to `kept`, and delete those findings."""
    absorbed = {other.row.id: other for other in others if other.row.id != kept.row.id}
    if not absorbed:
        raise FarmError("those are one finding already", "`farm findings list` shows their ids")
    theirs = {tracked.best_reproducer.target for tracked in (kept, *others)}
    if len(labels := [planner_of(target).label for target in TARGETS if target in theirs]) > 1:
        raise FarmError(f"{labels[0]} finding and {labels[1]} one cannot be merged", "name findings of one kind")
    learn_shared_seeds(database, [kept, *absorbed.values()])
    for name in absorbed:
        absorb(database, kept.row.id, name)


def split(database: Database, snapshot: FindingsSnapshot, tracked: TrackedFinding, names: Sequence[str]) -> str:
    """Move the named reproducers to a new finding, and return its id. It keeps the owner, note and overrulings."""
    own = [reproducer.id for reproducer in tracked.reproducers]
    if len(own) == 1:
        raise FarmError(f"{tracked.row.id} has only one reproducer", "there is nothing to split off")
    names = [_whole_id(name, tracked) for name in names]
    if not names or not set(names) < set(own):
        raise FarmError(
            f"name some, but not all, of its reproducers: {', '.join(own)}",
            f"`farm findings show {tracked.row.id}` lists them",
        )
    new = next((name for name in names if name not in snapshot.findings), f"{names[0]}-{len(snapshot.findings)}")
    database.insert(replace(tracked.row, id=new, ignored=None, upstream=None))
    for name in own:
        # All become anchors, so that a later program goes to the side that it is more like.
        database.update(Reproducer, name, is_anchor=True, finding=new if name in names else tracked.row.id)
    return new


def _whole_id(name: str, tracked: TrackedFinding) -> str:
    """Return the id of the reproducer that is meant: by its id, by one that it was found under, or by their start."""
    ids = {each.bucket: each.reproducer for each in reversed(tracked.sightings)}
    ids |= {each.id: each.id for each in tracked.reproducers}
    fitting = {reproducer for each, reproducer in ids.items() if name and each.startswith(name)}
    return fitting.pop() if len(fitting) == 1 else name
