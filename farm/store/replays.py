"""The folder of a replay of whole modules. Each file appears whole, so a killed run loses no finished package."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from broker import folder
from broker.model.judgements import Judgement
from broker.model.observations import Compiler
from broker.model.programs import Program
from broker.model.records import Record
from broker.model.settings import Plan

RUN_FILE = "replay.json"
SUMMARY_FILE = "summary.json"
REPORT_FILE = "report.md"

PackageId = tuple[int, int]
"""The number of a module, and of a package in it."""


class ListedPackage(Struct, frozen=True):
    name: str
    path: str


class ListedModule(Struct, frozen=True, kw_only=True):
    path: str
    """As the user gave it."""
    packages: tuple[ListedPackage, ...] = ()
    unrun: dict[str, str] = {}
    """The tests that were left out as it was read, each with the reason."""
    problem: str | None = None
    """Why it could not be read."""


class ReplayRun(Record, frozen=True, kw_only=True):
    """`replay.json`: all that was asked for, with nothing left to choose."""

    plan: Plan
    compiler: Compiler
    baseline: str | None
    baseline_compiler: Compiler | None
    test: str | None
    modules: tuple[ListedModule, ...]
    flags: tuple[str, ...]
    """What `farm reduce` must be given to meet the same failures."""
    junit: str | None

    def packages(self) -> Iterator[tuple[PackageId, ListedPackage]]:
        for number, module in enumerate(self.modules):
            yield from (((number, at), package) for at, package in enumerate(module.packages))


class ModuleSource(Record, frozen=True, kw_only=True):
    """`modules/<number>.json`: a module as it was read, so that a resumed run tests the same code."""

    program: Program


class PackageRecord(Record, frozen=True, kw_only=True):
    """`packages/<module>-<package>.json`."""

    worker: str | None
    judgements: tuple[Judgement, ...]
    skipped: tuple[str, ...] = ()


def is_replay_folder(root: Path) -> bool:
    return (root / RUN_FILE).is_file()


def source_path(root: Path, module: int) -> Path:
    return root / "modules" / f"{module}.json"


def record_path(root: Path, package: PackageId) -> Path:
    return root / "packages" / f"{package[0]}-{package[1]}.json"


def saved_record(root: Path, package: PackageId) -> PackageRecord | None:
    path = record_path(root, package)
    return folder.load(path, PackageRecord) if path.exists() else None
