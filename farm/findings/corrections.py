"""What a person may tell the database."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from broker.errors import FarmError
from broker.records import Attempt
from broker.signatures import finding_id, names_its_bug
from farm.findings.database import Database, timestamp
from farm.findings.intake import closest
from farm.findings.programs import cells_of, failures_of, program_of
from farm.findings.register import Register, Tracked
from farm.findings.rows import Check, FindingRow, Reproducer
from farm.replay.run import Rerun
from farm.report.dossier import Exhibit
from farm.report.text import one_line
from worker.differential.titles import title


def add(database: Database, file: Path, source: str, done: Rerun) -> str:
    """Tracks a program that has just failed. Returns its finding's id, which may be an old one."""
    attempt = done.attempt
    assert isinstance(attempt, Attempt) and done.finding
    exhibit = Exhibit(attempt, source, done.expected, "added from a file")
    program = program_of(exhibit, done.finding, None, known_valid=False)
    # Text has no constructs, so only a message that names its bug can tie it to another.
    signatures = tuple(
        s if names_its_bug(s) else replace(s, essence=(program.id,)) for s in failures_of(attempt, program)
    )
    known = database.select(Reproducer)
    reproducer = next((reproducer for reproducer in known if reproducer.id == program.id), None)
    if reproducer is None:
        kin = closest([reproducer for reproducer in known if reproducer.is_anchor], None, signatures)
        reproducer = Reproducer(
            id=program.id,
            finding=kin.finding if kin else finding_id(signatures[0]),
            is_anchor=True,
            suite=None,
            kind=done.finding,
            title=f"{title(failures_of(attempt, program), attempt.results)} ({one_line(file.name)})",
            signatures=signatures,
            size=len(source.encode()),
            added=timestamp(),
        )
        for row in (*(() if kin else (FindingRow(id=reproducer.finding),)), reproducer, program):
            database.insert(row)
    check = Check(
        reproducer=reproducer.id,
        compiler=database.compiler_id(done.compiler),
        at=timestamp(),
        outcome="fails",
        is_confirmation=True,
        is_nightly=False,
        cells=cells_of(attempt, program),
    )
    database.insert(check)
    return reproducer.finding


def merge(database: Database, kept: Tracked, others: Sequence[Tracked]) -> None:
    absorbed = {other.row.id: other for other in others if other is not kept}
    if not absorbed:
        raise FarmError("those are one finding already", "`farm findings list` shows their ids")
    if len({tracked.lead.suite is None for tracked in (kept, *others)}) > 1:
        raise FarmError("a MoonBit finding and an AOT/JIT one cannot be merged", "name findings of one kind")
    upstream = next((tracked.row.upstream for tracked in (kept, *others) if tracked.row.upstream), None)
    database.update(FindingRow, kept.row.id, upstream=upstream)
    for other in absorbed.values():
        for reproducer in other.reproducers:
            database.update(Reproducer, reproducer.id, finding=kept.row.id)
        database.delete(FindingRow, other.row.id)


def split(database: Database, register: Register, tracked: Tracked, names: Sequence[str]) -> str:
    """Returns the new finding's id."""
    own = [reproducer.id for reproducer in tracked.reproducers]
    if len(own) == 1:
        raise FarmError(f"{tracked.row.id} has only one reproducer", "there is nothing to split off")
    if not names or not set(names) < set(own):
        raise FarmError(
            f"name some, but not all, of its reproducers: {', '.join(own)}",
            f"`farm findings show {tracked.row.id}` lists them",
        )
    new = next((name for name in names if name not in register.findings), f"{names[0]}-{len(register.findings)}")
    database.insert(FindingRow(id=new))
    for name in own:
        # All become anchors, so that a later program goes to the side that it is more like.
        database.update(Reproducer, name, is_anchor=True, finding=new if name in names else tracked.row.id)
    return new
