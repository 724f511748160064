"""Build the standard library, once for each target.

A target's folder holds `index.json`, which lists its interface and core files with dependencies first.
"""

import gzip
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import msgspec

from broker.errors import FarmError
from worker.host import ServiceEnded
from worker.toolchains.npm.helper import BuildPackage, Helper
from worker.toolchains.npm.releases import DEFAULT_NPM, PINS
from worker.toolchains.readiness import Node, Progress

_BACKENDS = {"wasm-gc": "WasmGC", "wasm": "Wasm", "js": "Js"}
_SOURCE_PREFIX = "moonbit-core:/lib/core/"
_PACKAGE_TIMEOUT_MS = 600_000


class _Condition(msgspec.Struct):
    backend: list[str]
    optlevel: list[str]


class _Import(msgspec.Struct):
    path: str
    alias: str


class _Package(msgspec.Struct, rename="kebab"):
    root: str
    rel: str
    files: dict[str, _Condition]
    deps: list[_Import]
    test_files: dict[str, _Condition] = {}
    wbtest_files: dict[str, _Condition] = {}
    test_deps: list[_Import] = []
    wbtest_deps: list[_Import] = []


class _Module(msgspec.Struct):
    packages: list[_Package]


def build_library(version: str, release: Path, source: Path, node: Node, progress: Progress) -> None:
    targets, pin = list(_BACKENDS), PINS.get(version)
    if pin and pin.has_one_wasm_library:
        targets.remove("wasm")
    if pin and not pin.builds_js_library:
        targets.remove("js")
        _adopt_bundle(source / "_build/js/release/bundle", release / "js")
    lock = threading.Lock()
    abandoned = threading.Event()
    done = 0

    def advance() -> bool:
        nonlocal done
        with lock:
            done += 1
            progress("Building the standard library", done, len(targets) * len(packages))
        return not abandoned.is_set()

    try:
        module = msgspec.json.decode((source / "_build/packages.json").read_bytes(), type=_Module)
        packages = {f"{package.root}/{package.rel}": package for package in module.packages}
        with ThreadPoolExecutor(len(targets)) as pool:
            try:
                list(pool.map(lambda t: _build_target(t, packages, release, source, node, advance), targets))
            finally:
                abandoned.set()
    except (ServiceEnded, ValueError, msgspec.DecodeError) as error:
        raise FarmError(
            f"cannot build the standard library of npm@{version}: {error}",
            f"check that 2 GB of memory is free and try again; `{DEFAULT_NPM}` is known to build",
        ) from error
    if "wasm" not in targets:
        shutil.copytree(release / "wasm-gc", release / "wasm")


def keep_as_module(source: Path, module: Path) -> None:
    """The release has the library's source and tests, but no manifests. With them, `farm replay` can run it."""
    packages = msgspec.json.decode((source / "_build/packages.json").read_bytes(), type=_Module).packages
    backends = {backend: target for target, backend in (_BACKENDS | {"native": "Native", "llvm": "LLVM"}).items()}
    for package in packages:
        (folder := module / package.rel).mkdir(parents=True, exist_ok=True)
        targets = {}
        for file, condition in (package.files | package.test_files | package.wbtest_files).items():
            path = source / file.removeprefix(_SOURCE_PREFIX)
            shutil.copyfile(path, folder / path.name)
            if len(condition.backend) < len(backends) or len(condition.optlevel) < 2:
                modes = [level.lower() for level in condition.optlevel]
                targets[path.name] = ["and", [backends[each] for each in condition.backend], modes]
        imports = {"import": package.deps, "test-import": package.test_deps, "wbtest-import": package.wbtest_deps}
        (folder / "moon.pkg.json").write_bytes(msgspec.json.encode(imports | {"targets": targets}))
    (module / "moon.mod.json").write_bytes(msgspec.json.encode({"name": packages[0].root}))


def _build_target(
    target: str,
    packages: dict[str, _Package],
    release: Path,
    source: Path,
    node: Node,
    advance: Callable[[], bool],
) -> None:
    folder = release / target
    folder.mkdir()
    closures = _closures(packages)
    stems = {name: package.rel.replace("/", ".") for name, package in packages.items()}
    with closing(Helper(node, release)) as helper:
        for name, closure in closures.items():
            package = packages[name]
            aliases = {dependency.path: dependency.alias for dependency in package.deps}
            request = BuildPackage(
                target=target,
                name=name,
                origin=_SOURCE_PREFIX + package.rel,
                files=[
                    str(source / file.removeprefix(_SOURCE_PREFIX))
                    for file, condition in package.files.items()
                    if _BACKENDS[target] in condition.backend and "Release" in condition.optlevel
                ],
                imports=[(f"{d}:{aliases.get(d, d)}", str(folder / f"{stems[d]}.mi")) for d in closure],
                output=str(folder / stems[name]),
            )
            reply = helper.ask(request, _PACKAGE_TIMEOUT_MS)
            if reply.outcome != "built":
                raise ValueError(f"{name} for {target}: {reply.message}")
            if not advance():
                return
    interfaces = {packages[name].rel: f"{stems[name]}.mi" for name in closures}
    _write_index(folder, interfaces, [f"{stems[name]}.core" for name in closures])


def _closures(packages: dict[str, _Package]) -> dict[str, list[str]]:
    """Each package's transitive dependencies. A package comes after all of them."""
    closures: dict[str, list[str]] = {}

    def visit(name: str) -> list[str]:
        if name not in closures:
            reached = [each for direct in packages[name].deps for each in (direct.path, *visit(direct.path))]
            closures[name] = list(dict.fromkeys(reached))
        return closures[name]

    for name in packages:
        visit(name)
    return closures


def _adopt_bundle(bundle: Path, folder: Path) -> None:
    folder.mkdir()
    interfaces = {}
    for interface in sorted(bundle.rglob("*.mi")):
        package = interface.parent.relative_to(bundle).as_posix()
        interfaces[package] = package.replace("/", ".") + ".mi"
        shutil.copyfile(interface, folder / interfaces[package])
    (folder / "bundle.core").write_bytes(gzip.decompress((bundle / "core.core.gz").read_bytes()))
    _write_index(folder, interfaces, ["bundle.core"])


def _write_index(folder: Path, interfaces: dict[str, str], cores: list[str]) -> None:
    (folder / "index.json").write_bytes(msgspec.json.encode({"interfaces": interfaces, "cores": cores}))
