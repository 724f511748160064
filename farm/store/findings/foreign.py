"""Read another person's database. It may hold anything, so it is checked whole before any of it is used."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.records import DEFAULT_KIND, Attempt
from broker.model.settings import Access
from broker.text import WEB_ADDRESS, clipped, one_line
from farm.store.findings.database import Database, copy_in_memory
from farm.store.findings.programs import stored_description
from farm.store.findings.rows import AliasRow, Check, ProgramRow, Reproducer, SightingRow
from farm.store.findings.snapshot import FindingsSnapshot

# An id becomes a folder's name in an export, and a word in the commands that the farm prints.
_ID = re.compile(r"\w[\w-]{0,63}", re.ASCII)
_FOLDER_NAME = re.compile(r"(?!\.\.?\Z)[^/\\:\x00-\x1f]{1,255}")
_RELEASE = re.compile(r"(moon|npm)(@\w[\w.+-]*)?", re.ASCII)
_THE_RIGHT_FILE = "name the other person's findings.db"


@dataclass(frozen=True)
class ForeignDatabase:
    snapshot: FindingsSnapshot
    reproducers: dict[str, Reproducer]
    programs: dict[str, ProgramRow]
    """Those two are safe to store: they name no path, and grant nothing."""
    sightings: list[SightingRow]
    checks: list[Check]
    aliases: list[AliasRow]


def read_foreign(path: Path) -> ForeignDatabase:
    if not path.is_file():
        raise FarmError(f"there is no findings database at {path}", _THE_RIGHT_FILE)
    try:
        with copy_in_memory(path, _THE_RIGHT_FILE) as database:
            return _read(database)
    except (LookupError, ValueError, TypeError, AssertionError, RecursionError) as error:
        raise FarmError(
            f"{path} is damaged, so nothing was imported: {clipped(one_line(str(error)), 200)}",
            "ask for another copy, made while no campaign is writing to it",
        ) from None


def _read(database: Database) -> ForeignDatabase:
    snapshot, reproducers = FindingsSnapshot(database), database.select(Reproducer)
    other = ForeignDatabase(
        snapshot=snapshot,
        reproducers={
            each.id: replace(each, evidence=None, is_untrusted=each.target != DEFAULT_KIND) for each in reproducers
        },
        programs={each.id: _without_grants(database.select(ProgramRow, id=each.id)[0], each) for each in reproducers},
        sightings=database.select(SightingRow),
        checks=database.select(Check),
        aliases=database.select(AliasRow),
    )
    _check(other)
    for reproducer in reproducers:
        stored_description(database, reproducer)  # One that cannot be shown would break every later page.
    return other


def _check(other: ForeignDatabase) -> None:
    """Raise ValueError for the first value that the farm would not have written."""
    snapshot, campaigns = other.snapshot, other.snapshot.campaigns.values()
    for name in snapshot.by_id:
        _require(_ID.fullmatch(name), f"`{name}` is no id")
    for name, tracked in snapshot.findings.items():
        _require(tracked.reproducers and tracked.checks, f"{name} has no program that was run")
        _require(len({each.target for each in tracked.reproducers}) == 1, f"{name} has programs of two kinds")
        _require(not tracked.row.upstream or WEB_ADDRESS.fullmatch(tracked.row.upstream), f"{name} has a bad link")
    for campaign in campaigns:
        _require(_FOLDER_NAME.fullmatch(campaign.task), f"`{campaign.task}` is no task folder's name")
        _require(min(campaign.samples, campaign.busy_ms) >= 0, f"{campaign.task} has a negative count")
    for compiler in (*(each.compiler for each in other.checks), *(each.compiler for each in campaigns)):
        _require(compiler is None or compiler in snapshot.compilers, f"compiler {compiler} is missing")
    for sighting in other.sightings:
        _require(sighting.campaign in snapshot.campaigns, f"campaign {sighting.campaign} is missing")
        _require(sighting.samples >= 0, f"{sighting.bucket} has a negative count")
    added = (each.added for each in other.reproducers.values())
    for time in (*added, *(each.at for each in other.checks), *(each.started for each in campaigns)):
        _require(datetime.fromisoformat(time).tzinfo, f"`{time}` has no time zone")


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def _without_grants(program: ProgramRow, reproducer: Reproducer) -> ProgramRow:
    """Drop what a MoonBit program was allowed, and a compiler's path, which an export would run."""
    if reproducer.target != DEFAULT_KIND:
        return program
    attempt = msgspec.json.decode(program.attempt, type=Attempt)
    toolchain = attempt.compiler.toolchain if _RELEASE.fullmatch(attempt.compiler.toolchain) else "moon"
    attempt = replace(
        attempt,
        compiler=replace(attempt.compiler, toolchain=toolchain),
        execution=replace(attempt.execution, toolchain=toolchain, allow=Access()),
        versions={tool: version for tool, version in attempt.versions.items() if tool != "toolchain"},
    )
    return replace(program, attempt=msgspec.json.encode(attempt).decode())
