"""Install a pinned `npm` release in two stages, so that a hunt can begin on js while the wasm libraries are built."""

from pathlib import Path

from broker.model.settings import backend_of
from worker.settings.capacity import usable_cores
from worker.targets.moonbit.toolchains import open_toolchain
from worker.targets.moonbit.toolchains.npm import cache
from worker.targets.moonbit.toolchains.npm.releases import PINS
from worker.targets.moonbit.toolchains.npm.toolchain import NPM_CONFIGURATIONS, NpmToolchain
from worker.targets.moonbit.toolchains.protocol import Toolchain
from worker.targets.moonbit.toolchains.readiness import Progress, find_node

FIRST_CONFIGURATIONS = tuple(name for name in NPM_CONFIGURATIONS if backend_of(name) == "js")
"""Those that the first stage serves."""


def has_stages_left(toolchain: str) -> bool:
    version = _pinned_version(toolchain)
    return version is not None and not cache.is_whole(version)


def install_first_stage(toolchain: str, progress: Progress) -> None:
    if version := _pinned_version(toolchain):
        cache.fetch(version, find_node(), progress)


def install_last_stage(toolchain: str, progress: Progress) -> None:
    """Build what the toolchain still lacks, and leave one core to the hunt."""
    if (version := _pinned_version(toolchain)) and cache.lacks_wasm(version):
        cache.finish(version, find_node(), progress, cores=max(usable_cores() - 1, 1))


def open_at_any_stage(toolchain: str, moon_path: Path | None) -> Toolchain:
    version = _pinned_version(toolchain)
    return NpmToolchain(version, as_it_is=True) if version else open_toolchain(toolchain, moon_path)


def _pinned_version(toolchain: str) -> str | None:
    family, _, version = toolchain.partition("@")
    return version if family == "npm" and version in PINS else None
