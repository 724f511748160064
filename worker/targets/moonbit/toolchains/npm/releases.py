"""Fetch a release with the user's own npm, so that their registry, proxy and credentials apply."""

import base64
import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from broker.errors import FarmError
from worker.sandbox import observe
from worker.targets.moonbit.toolchains.readiness import find_npm

PACKAGE = "@moonbit/moonpad-monaco"
DEFAULT_NPM = "npm@0.2.0"


@dataclass(frozen=True)
class Pin:
    """A release that is known to work. The farm uses the js library that it ships."""

    integrity: str
    compiler_version: str
    """The version by which its users know the compiler. The package does not say."""
    ships_abort: bool = True
    """If not, its js library calls `abort` without defining it, and the farm builds that one package."""
    has_one_wasm_library: bool = False
    """It builds its library to the same bytes for wasm and for wasm-gc, as a test shows."""


PINS = {
    "0.2.0": Pin(
        "sha512-CuON+NjBG7YyZBODpvUZ2ubylKjHG0xJvQw661IYKkz7Jqd9ehlGxvuh/vgF7DPRVbOvAba0X8hjrK4iyXuiDw==",
        "v0.10.13+cbb11c36f",
    ),
    "0.1.202602255": Pin(
        "sha512-RxSLivsbRy5DQCRaGMKydLZrXDl2Nk83sYHFs1ZPsZG9cyW6sTNpa4+5Sqzn8636scZDuUtwM6eWdh76fWm6BA==",
        "0.1.202605123+bbe2b338f",
        ships_abort=False,
        has_one_wasm_library=True,
    ),
    "0.1.202602253": Pin(
        "sha512-R6w/Ssk5PnR+R3X79FEgJEQ9Mqwbu91oddO1d2QOzEj2MYYD3gBy7miEbSMPPHmPrn9qTAjfkm4Xltnr5A9C3A==",
        "0.1.202602253",
        ships_abort=False,
        has_one_wasm_library=True,
    ),
}

USE_DEFAULT = f"use a release that is known to work, such as `{DEFAULT_NPM}`"
# By default npm keeps trying a dead registry for minutes.
_IMPATIENT = ("--fetch-retries=1", "--fetch-retry-mintimeout=500", "--fetch-retry-maxtimeout=500")
_FLAGS = (*_IMPATIENT, "--fetch-timeout=30000", "--no-update-notifier", "--loglevel=error", "--json=false")


def check_version(version: str) -> None:
    """Refuse all but an exact version. Only that names one compiler, and is safe as a folder's name."""
    if not re.fullmatch(r"\d+\.\d+\.\d+([-+][0-9A-Za-z.+-]+)?", version):
        raise FarmError(f"`npm@{version}` does not name an exact version", USE_DEFAULT)


def newest_version(folder: Path) -> str:
    """Ask the registry which release it calls the latest."""
    version = _npm("view", "latest", folder, "version", "--prefer-online")
    check_version(version)
    return version


def download(version: str, folder: Path) -> Path:
    """Fetch the release's tarball, and check it against our pin or else the registry's hash."""
    pin = PINS.get(version)
    expected = pin.integrity if pin else _npm("view", version, folder, "dist.integrity")
    if not expected:
        raise _unknown(version)
    _npm("pack", version, folder, "--ignore-scripts", f"--pack-destination={folder}")
    tarball = next(folder.glob("*.tgz"), None)
    if tarball is None:
        raise FarmError("`npm pack` left no tarball", "check that your npm settings do not ask for a dry run")
    actual = "sha512-" + base64.b64encode(hashlib.sha512(tarball.read_bytes()).digest()).decode()
    if actual not in expected.split():
        raise FarmError(
            f"{PACKAGE}@{version} has the wrong hash: expected {expected}, got {actual}",
            "nothing was installed; check the registry that `npm config get registry` names, and try again",
        )
    return tarball


def _npm(verb: str, version: str, folder: Path, *arguments: str) -> str:
    command = (find_npm(), verb, f"{PACKAGE}@{version}", *arguments, *_FLAGS)
    seen = observe(command, timeout_ms=600_000, output_limit=1 << 20, cwd=folder)
    if seen.succeeded:
        return seen.stdout.strip()
    if re.search(r"code (ETARGET|E404)", seen.stderr):
        raise _unknown(version)
    complaint = "; ".join(re.findall(r"^npm (?:error|ERR!) (.+)", seen.stderr, re.MULTILINE)[:3])
    raise FarmError(
        f"npm could not fetch {PACKAGE}@{version}: {complaint or seen.stderr.strip() or seen.status}",
        "check the network, and that the registry which `npm config get registry` names can be reached",
    )


def _unknown(version: str) -> FarmError:
    return FarmError(f"the registry has no version {version} of {PACKAGE}", USE_DEFAULT)
