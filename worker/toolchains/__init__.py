"""The MoonBit toolchains: `moon` as the user installed it, and `npm`, the vendor's compiler for Node."""

import os
from pathlib import Path
from typing import Literal

from broker.errors import FarmError
from worker.toolchains.moon.installation import moon_availability
from worker.toolchains.moon.toolchain import MoonToolchain
from worker.toolchains.npm.cache import damage
from worker.toolchains.npm.releases import DEFAULT_NPM
from worker.toolchains.npm.toolchain import NPM_CONFIGURATIONS, NpmToolchain, npm_availability
from worker.toolchains.protocol import Toolchain
from worker.toolchains.readiness import Availability, Progress

__all__ = [
    "DEFAULT_NPM",
    "NPM_CONFIGURATIONS",
    "Availability",
    "Progress",
    "availability",
    "damaged_releases",
    "open_toolchain",
]


def availability(name: Literal["moon", "npm"], moon_path: Path | None = None) -> Availability:
    """What this machine could run. Quick, fetches nothing, and never raises."""
    if os.name == "nt":
        problem = FarmError("MoonBit campaigns do not run on Windows", "use a Linux or macOS worker for them")
        return Availability((), None, {}, (problem,))
    return moon_availability(moon_path) if name == "moon" else npm_availability()


def damaged_releases(cached: tuple[str, ...]) -> dict[str, FarmError]:
    """Which of these `npm` releases cannot be opened, and why. Too slow to be part of `availability`."""
    return {name: problem for name in cached if (problem := damage(name.removeprefix("npm@")))}


def open_toolchain(name: str, moon_path: Path | None = None, progress: Progress | None = None) -> Toolchain:
    """Open `moon` or `npm@VERSION`, fetching and preparing it on first use. Raises FarmError."""
    if name == "moon":
        return MoonToolchain(moon_path)
    if name.startswith("npm@"):
        return NpmToolchain(name.removeprefix("npm@"), progress)
    raise FarmError(f"unknown toolchain `{name}`", f"use `moon`, or a release such as `{DEFAULT_NPM}`")
