"""Make two findings one, so that no id stops working and nothing that a person wrote is lost."""

from farm.store.findings.database import Database
from farm.store.findings.importing import delete_reproducer
from farm.store.findings.rows import AliasRow, FindingRow, Reproducer, SightingRow

OVERRULINGS = ("severity", "component")
MARKS = ("ignored", "upstream", "owner", "note", *OVERRULINGS)
"""The fields of a finding that a person sets."""


def absorb(database: Database, kept: str, other: str) -> None:
    """Move the other finding's reproducers and marks to the kept one, and delete it."""
    carry_marks(database, database.select(FindingRow, id=other)[0], kept)
    moved = database.select(Reproducer, finding=other)
    database.repoint(Reproducer, "finding", other, kept)
    database.delete(FindingRow, other)
    keep_id(database, other, moved[0].id)


def carry_marks(database: Database, source: FindingRow, kept: str, *, is_its_successor: bool = False) -> None:
    """Give a finding the marks that it lacks. Those that it cannot take are written into its note.

    It never becomes ignored in this way, since that would hide a bug which nobody chose to hide. A severity or a
    component was a judgement of the source alone, so only the finding that the source has become takes those.
    """
    withheld = ("ignored",) if is_its_successor else ("ignored", *OVERRULINGS)
    (row,) = database.select(FindingRow, id=kept)
    theirs = {mark: value for mark in MARKS if (value := getattr(source, mark)) not in (None, getattr(row, mark))}
    taken = {mark: value for mark, value in theirs.items() if getattr(row, mark) is None and mark not in withheld}
    if left := "; ".join(f"{mark}: {value}" for mark, value in theirs.items() if mark not in taken and mark != "note"):
        left = f"{source.id} had {left}"
    notes = dict.fromkeys(filter(None, (row.note, source.note, left)))
    database.update(FindingRow, kept, **(taken | {"note": "\n".join(notes) or None}))


def keep_id(database: Database, name: str, reproducer: str) -> None:
    """Make an id lead to this reproducer's finding, unless it leads somewhere already."""
    is_in_use = any(database.select(table, id=name) for table in (FindingRow, Reproducer, AliasRow))
    if not (is_in_use or database.select(SightingRow, bucket=name)):
        database.insert(AliasRow(id=name, reproducer=reproducer))


def supersede(database: Database, unreduced: str, reduced: str) -> None:
    """Replace an unreduced program by its reduced one. Its checks go, so that the new one's first failure is news."""
    database.repoint(SightingRow, "reproducer", unreduced, reduced)
    database.repoint(AliasRow, "reproducer", unreduced, reduced)
    delete_reproducer(database, database.select(Reproducer, id=unreduced)[0])
