"""What a replay of whole modules asks of MoonBit: to read one, to cut out a package, and to settle the plan."""

import os
from collections.abc import Sequence
from pathlib import Path

from broker.errors import FarmError
from broker.model.campaign import ExecutionSettings
from broker.model.programs import Package, Program
from broker.model.routing import Offer
from broker.model.settings import Plan
from broker.text_files import read_text
from worker.targets.moonbit.campaign.plan import override_execution, settle, settle_gate
from worker.targets.moonbit.campaign.project import MAX_PROJECT_BYTES
from worker.targets.moonbit.campaign.saved import open_program
from worker.targets.moonbit.project.pieces import packages_to_run, with_only

_SAVED = ("case.json", "attempt.json", "group.json")


class MoonBitModules:
    def settings(self, overrides: Sequence[str], *, has_baseline: bool) -> ExecutionSettings:
        # Against a baseline, even one configuration has something to be compared with.
        least = 1 if has_baseline else 2
        return override_execution(ExecutionSettings(configurations="all"), overrides, ("execution", "output"), least)

    def settle(
        self, settings: ExecutionSettings, baseline: str | None, offers: Sequence[Offer]
    ) -> tuple[Plan, str | None]:
        return settle_gate(settings, baseline, offers) if baseline else (settle(settings, offers), None)

    def read(self, path: Path, *, should_pass: bool) -> Program:
        if not path.exists():
            raise FarmError(f"{path} does not exist", "name a module's folder, a package in one, or a .mbt file")
        if path.is_dir() and any((path / name).exists() for name in _SAVED):
            raise FarmError(
                f"{path} is a saved case, and no module", "replay it by itself; `farm bisect` tries it on each release"
            )
        return open_program(path, None, should_pass).programs[0]

    def packages(self, path: Path, program: Program, test: str | None) -> dict[str, Path]:
        folders = _package_folders(path)
        chosen = packages_to_run(program, test)
        return {program.name_of(each): _folder_of(program, each, folders) or path for each in chosen}

    def piece(self, program: Program, package: str) -> Program:
        return with_only(program, [package])


def _package_folders(path: Path) -> dict[Path, set[str]]:
    """Find the packages at or below a path, each with the names of its files."""
    found = {}
    for place, folders, files in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "_build")
        if {"moon.pkg", "moon.pkg.json"} & set(files):
            found[Path(place)] = set(files)
    return found


def _folder_of(program: Program, package: Package, folders: dict[Path, set[str]]) -> Path | None:
    """Return the folder that a package was read from. It is known by its files, since its name need not be its path."""
    files = program.files_of(package)
    same = [
        folder
        for folder, names in folders.items()
        if files and files.keys() <= names
        if all(read_text(folder / name, MAX_PROJECT_BYTES) == text for name, text in files.items())
    ]
    return max(same, key=lambda folder: folder.resolve().as_posix().endswith(package.folder), default=None)
