"""Build the standard library, once for each target.

A target's folder holds `index.json`, which lists its interface and core files with dependencies first.
"""

import gzip
import shutil
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from broker.errors import FarmError
from broker.model.settings import Configuration
from worker.sandbox import ProcessEnded
from worker.targets.moonbit.project.packages import LIBRARY, role_of
from worker.targets.moonbit.toolchains.npm.compiler_process import BuildPackage, CompilerProcess
from worker.targets.moonbit.toolchains.npm.graph import (
    EVERY_BUILD,
    JS_BUNDLE,
    LISTING,
    SOURCE_PREFIX,
    LibraryPackage,
    dependencies_of,
    listed_packages,
)
from worker.targets.moonbit.toolchains.npm.inference import inferred_packages
from worker.targets.moonbit.toolchains.npm.releases import DEFAULT_NPM, PINS
from worker.targets.moonbit.toolchains.readiness import NodeJs, Progress

LIBRARY_SOURCE = "core"
_PRELUDE = f"{LIBRARY}/prelude"
_ABORT = "abort/abort.core"
_PACKAGE_TIMEOUT_MS = 600_000
_IMPORT_KEYS = {"source": "import", "test": "test-import", "wbtest": "wbtest-import"}


@dataclass(frozen=True)
class _Library:
    source: Path
    packages: dict[str, LibraryPackage]
    needs: dict[str, list[str]]
    """Each package's transitive dependencies. A package comes after all of them."""

    @classmethod
    def at(cls, source: Path) -> "_Library":
        found = listed_packages(source) if (source / LISTING).exists() else inferred_packages(source)
        packages = {each.name: each for each in found}
        return cls(source, packages, dependencies_of(packages))

    def stem_of(self, name: str) -> str:
        return self.packages[name].folder.replace("/", ".")

    @property
    def essential(self) -> set[str]:
        """Return the packages without which no program builds."""
        return {_PRELUDE, *self.needs.get(_PRELUDE, ())}


def adopt_js_library(version: str, release: Path, source: Path, node: NodeJs) -> None:
    """Give a pinned release the js library that it ships, and the library's source without its manifests."""
    if not PINS[version].ships_abort:
        with _explaining_failure(version):
            _add_abort_to_bundle(release, source, node)
    _adopt_bundle(source / JS_BUNDLE, release / "js")
    for file in (*source.rglob("*.mbt"), *source.rglob("*.mbt.md")):
        copy = release / LIBRARY_SOURCE / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def build_library(
    version: str, release: Path, source: Path, node: NodeJs, progress: Progress, cores: int | None = None
) -> dict[str, str]:
    """Build it and keep its source. Return the packages that would not build and were left out, with the reasons.

    A pinned release needs only wasm's. Each target gets a core, unless there are fewer `cores`.
    """
    pin = PINS.get(version)
    targets = ["wasm-gc", "wasm"] if pin else ["wasm-gc", "wasm", "js"]
    if pin and pin.has_one_wasm_library:
        targets.remove("wasm")
    lock = threading.Lock()
    abandoned = threading.Event()
    done = 0

    def advance() -> bool:
        nonlocal done
        with lock:
            done += 1
            progress("Building the standard library", done, len(targets) * len(library.packages))
        return not abandoned.is_set()

    with _explaining_failure(version):
        library = _Library.at(source)
        with ThreadPoolExecutor(cores or len(targets)) as pool:
            try:
                failures = list(pool.map(lambda each: _build_target(each, library, release, node, advance), targets))
            finally:
                abandoned.set()
    # A package that only some targets had would look like a difference between backends.
    unbuilt = {name: why for failed in failures for name, why in failed.items()}
    built = [name for name in library.needs if name not in unbuilt]
    for target in targets:
        interfaces = {library.packages[name].folder: f"{library.stem_of(name)}.mi" for name in built}
        _write_index(release / target, interfaces, [f"{library.stem_of(name)}.core" for name in built])
    if "wasm" not in targets:
        shutil.copytree(release / "wasm-gc", release / "wasm")
    _keep_as_module((library.packages[name] for name in built), source, release / LIBRARY_SOURCE)
    return unbuilt


@contextmanager
def _explaining_failure(version: str) -> Iterator[None]:
    try:
        yield
    except (ProcessEnded, ValueError, msgspec.DecodeError) as error:
        raise FarmError(
            f"cannot build the standard library of npm@{version}: {error}",
            f"check that 2 GB of memory is free and try again; `{DEFAULT_NPM}` is known to build",
        ) from error


def _add_abort_to_bundle(release: Path, source: Path, node: NodeJs) -> None:
    request = _request(f"{LIBRARY}/abort", "js", _Library.at(source), source)
    with closing(CompilerProcess(node, release, tuning="one build")) as compiler:
        reply = compiler.ask(request, _PACKAGE_TIMEOUT_MS)
    if reply.outcome != "built":
        raise ValueError(f"{request.name} for js: {reply.message}")
    Path(f"{request.output}.core").rename(source / JS_BUNDLE / _ABORT)


def _build_target(
    target: str, library: _Library, release: Path, node: NodeJs, advance: Callable[[], bool]
) -> dict[str, str]:
    (release / target).mkdir()
    unbuilt: dict[str, str] = {}
    with closing(CompilerProcess(node, release)) as compiler:
        for name, needed in library.needs.items():
            if lacking := next((each for each in needed if each in unbuilt), None):
                unbuilt[name] = f"it needs {lacking}"
            else:
                reply = compiler.ask(_request(name, target, library, release / target), _PACKAGE_TIMEOUT_MS)
                if reply.outcome != "built":
                    if reply.outcome == "fault" or name in library.essential:
                        raise ValueError(f"{name} for {target}: {reply.message}")
                    unbuilt[name] = f"on {target}, {reply.message}"
            if not advance():
                break
    return unbuilt


def _request(name: str, target: str, library: _Library, output: Path) -> BuildPackage:
    package = library.packages[name]
    aliases = {imported: alias for alias, imported in package.imports["source"].items()}
    return BuildPackage(
        target=target,
        name=name,
        origin=SOURCE_PREFIX + package.folder,
        files=[
            str(library.source / package.folder / file)
            for file, builds in package.files.items()
            if role_of(file) == "source" and Configuration(target, "release") in builds
        ],
        imports=[
            (f"{each}:{aliases.get(each, each)}", str(output / f"{library.stem_of(each)}.mi"))
            for each in library.needs[name]
        ],
        output=str(output / library.stem_of(name)),
    )


def _keep_as_module(packages: Iterable[LibraryPackage], source: Path, module: Path) -> None:
    """Save the library's source and tests with manifests, so that `farm replay` can run it."""
    for package in packages:
        (folder := module / package.folder).mkdir(parents=True, exist_ok=True)
        for file in package.files:
            shutil.copyfile(source / package.folder / file, folder / file)
        imports = {
            _IMPORT_KEYS[role]: [{"path": name, "alias": alias} for alias, name in imported.items()]
            for role, imported in package.imports.items()
        }
        targets = {file: _condition(builds) for file, builds in package.files.items() if builds != EVERY_BUILD}
        (folder / "moon.pkg.json").write_bytes(msgspec.json.encode(imports | {"targets": targets}))
    (module / "moon.mod.json").write_bytes(msgspec.json.encode({"name": LIBRARY}))


def _condition(builds: Collection[Configuration]) -> list[object]:
    return ["and", sorted({each.target for each in builds}), sorted({each.mode for each in builds})]


def _adopt_bundle(bundle: Path, folder: Path) -> None:
    """Use the js library that the release ships ready-built."""
    folder.mkdir()
    interfaces = {}
    for interface in sorted(bundle.rglob("*.mi")):
        package = interface.parent.relative_to(bundle).as_posix()
        interfaces[package] = package.replace("/", ".") + ".mi"
        shutil.copyfile(interface, folder / interfaces[package])
    (folder / "bundle.core").write_bytes(gzip.decompress((bundle / "core.core.gz").read_bytes()))
    cores = ["bundle.core"]
    # `abort` is a virtual package, so a release may keep its default implementation out of the bundle.
    if (bundle / _ABORT).exists():
        cores.insert(0, shutil.copyfile(bundle / _ABORT, folder / "abort.core").name)
    _write_index(folder, interfaces, cores)


def _write_index(folder: Path, interfaces: dict[str, str], cores: list[str]) -> None:
    (folder / "index.json").write_bytes(msgspec.json.encode({"interfaces": interfaces, "cores": cores}))
