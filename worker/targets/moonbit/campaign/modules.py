"""What a replay of whole modules asks of MoonBit: to read one, to cut out a package, and to settle the plan."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.campaign import ExecutionSettings
from broker.model.programs import Program
from broker.model.routing import Offer
from broker.model.settings import MEMORY_UNDER_MOON_MB, Plan
from worker.targets.moonbit.campaign.discovery import (
    WORKSPACE_FILE,
    members_of,
    packages_in,
    packages_of_members,
    root_of,
)
from worker.targets.moonbit.campaign.plan import override_execution, settle, settle_gate
from worker.targets.moonbit.campaign.saved import open_program
from worker.targets.moonbit.project.pieces import packages_to_run, with_only

_SAVED = ("case.json", "attempt.json", "group.json")


class MoonBitModules:
    def settings(self, overrides: Sequence[str], *, has_baseline: bool) -> ExecutionSettings:
        # Against a baseline, even one configuration has something to be compared with.
        least = 1 if has_baseline else 2
        usual = ExecutionSettings(configurations="all", memory_limit_mb=MEMORY_UNDER_MOON_MB)
        return override_execution(usual, overrides, ("execution", "output"), least)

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
        folders = _package_folders(path) if path.is_dir() else {}
        names = map(program.name_of, packages_to_run(program, test))
        return {name: folders.get(name, path) for name in names}

    def piece(self, program: Program, package: str) -> Program:
        # The tests that were left out as the module was read are reported once, and not with each package.
        return replace(with_only(program, [package]), unrun={})


def _package_folders(path: Path) -> dict[str, Path]:
    """Return the folder of each package at or below a path, spelled as that path is."""
    start = path.resolve()
    if (start / WORKSPACE_FILE).is_file():
        found = packages_of_members(start, [*members_of(start), *[start] * (root_of(start) == start)])
    else:
        found = dict(packages_in(root_of(start) or start, ""))
    return {
        name: path / each.path.relative_to(start) if each.path.is_relative_to(start) else each.path
        for name, each in found.items()
    }
