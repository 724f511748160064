"""Find the user's `moon`, and see which targets this machine can run with it."""

import hashlib
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from broker.errors import FarmError
from broker.observations import Compiler
from broker.settings import TARGETS
from worker.toolchains.readiness import Availability, find_node, probe, system_version

_GET_MOON = "install MoonBit from https://www.moonbitlang.com/download, or name your build with --moon PATH"
# A line of `moon version --all` is a tool, its version, perhaps a date in brackets, and its path.
_VERSION_LINE = re.compile(r"^(moon|moonc|moonrun) (\S+(?: \([^)]*\))?) ?(.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Installation:
    moon: str
    compiler: Compiler
    versions: dict[str, str | None]
    executors: dict[str, tuple[str, ...]]
    """For each target that can run here, what goes before the artifact on the command line."""
    missing: tuple[FarmError, ...]

    @property
    def configurations(self) -> tuple[str, ...]:
        targets = [target for target in TARGETS if target in self.executors]
        return tuple(f"{target}-{mode}" for target in targets for mode in ("debug", "release"))


def moon_availability(moon_path: Path | None) -> Availability:
    try:
        found = find_installation(moon_path)
    except FarmError as error:
        return Availability((), None, {"moon": None, "system": system_version()}, (error,))
    return Availability(found.configurations, found.compiler, found.versions, found.missing)


def find_installation(moon_path: Path | None) -> Installation:
    moon, report = _find_moon(moon_path)
    lines = _VERSION_LINE.findall(report)
    versions: dict[str, str | None] = {tool: version for tool, version, _ in lines}
    paths = {tool: os.path.expanduser(path.strip()) for tool, _, path in lines}  # noqa: PTH111 (Path's may raise)

    def locate(tool: str) -> str | None:
        return shutil.which(paths.get(tool, "")) or shutil.which(str(Path(moon).with_name(tool)))

    executors: dict[str, tuple[str, ...]] = {}
    missing = []

    c_compilers = [os.environ["MOON_CC"]] if os.environ.get("MOON_CC") else ["cc", "gcc", "clang", "cl"]
    cc = next(filter(None, map(shutil.which, c_compilers)), None)
    versions["cc"] = (probe(cc, "--version") or "").partition("\n")[0] or None if cc else None
    if cc:
        executors["native"] = ()
    else:
        missing.append(FarmError("there is no C compiler, so native cannot build", "install Clang or GCC"))

    moonrun = locate("moonrun") or shutil.which("moonrun")
    moonrun_version = probe(moonrun, "--version") if moonrun else None
    versions["moonrun"] = moonrun_version and moonrun_version.removeprefix("moonrun ")
    if moonrun:
        executors["wasm-gc"] = executors["wasm"] = (moonrun,)
    else:
        missing.append(FarmError("there is no `moonrun`, so wasm and wasm-gc cannot run", _GET_MOON))

    try:
        node = find_node()
        versions["node"], executors["js"] = node.version, (node.path,)
    except FarmError as no_node:
        versions["node"] = None
        missing.append(FarmError(f"{no_node.cause}, so js cannot run", no_node.cure))

    versions["system"] = system_version()
    compiler = Compiler("moon", versions.get("moonc"), _sha256(Path(locate("moonc") or moon)))
    return Installation(moon, compiler, versions, executors, tuple(missing))


def _find_moon(moon_path: Path | None) -> tuple[str, str]:
    """The first `moon` that is MoonBit's, and its report of versions. moonrepo's has the same name."""
    places = [moon_path] if moon_path else [Path(folder, "moon") for folder in os.get_exec_path()]
    candidates = list(dict.fromkeys(filter(None, (shutil.which(str(place.absolute())) for place in places))))
    for moon in candidates:
        report = probe(moon, "version", "--all") or ""
        if re.search(r"^moonc ", report, re.MULTILINE):
            return moon, report
    if candidates:
        raise FarmError(
            f"{candidates[0]} is not a working MoonBit `moon`: `moon version --all` names no moonc "
            "(moonrepo's build tool has the same name)",
            _GET_MOON,
        )
    raise FarmError(f"{moon_path} is not an executable" if moon_path else "`moon` is not on PATH", _GET_MOON)


def _sha256(binary: Path) -> str:
    try:
        with binary.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise FarmError(f"cannot read {binary}: {error.strerror}", "make it readable") from error
