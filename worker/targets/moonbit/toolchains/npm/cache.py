"""Prepared releases on disk.

A release's folder appears at once, with a manifest of its files. A pinned release ships its js library, so its folder
appears before the wasm libraries are built. They are added later, with a second manifest that lists everything.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock
import msgspec

from broker.errors import FarmError
from worker.settings import cache_folder
from worker.targets.moonbit.toolchains.npm import releases
from worker.targets.moonbit.toolchains.npm.compiler_process import COMPILER_SCRIPT
from worker.targets.moonbit.toolchains.npm.library import LIBRARY_SOURCE, adopt_js_library, build_library
from worker.targets.moonbit.toolchains.npm.unpacking import unpack
from worker.targets.moonbit.toolchains.readiness import NodeJs, Progress, with_library

_LAYOUT = "npm-2"
_MANIFEST = "manifest.json"
_JS_MANIFEST = "js-manifest.json"
# The library as the package holds it. It is kept only until every target is built.
_SHIPPED = "shipped"
# A person's own package is known by all of it, since its compiler may be a release's and only its library differ.
_OWN_PACKAGE = "package.sha256"
_STATED_VERSION = "compiler-version"
_UNBUILT = "unbuilt.json"
_LATEST = "latest"


@dataclass(frozen=True)
class PreparedRelease:
    folder: Path
    compiler_sha256: str
    script_sha256: str | None
    """The hash of the script alone, if `compiler_sha256` covers the library too."""


def cache_root() -> Path:
    return cache_folder() / _LAYOUT


def cached_versions() -> list[str]:
    try:
        folders = [folder.name for folder in cache_root().iterdir() if folder.is_dir()]
    except OSError:
        return []
    return sorted(name for name in folders if not name.startswith("."))


def compiler_version(version: str) -> str | None:
    """Return the version of the compiler in a cached release, if that is known."""
    if version in releases.PINS:
        return releases.PINS[version].compiler_version
    stated = cache_root() / version / _STATED_VERSION
    return stated.read_text() if stated.exists() else None


def unbuilt_packages(release: Path) -> dict[str, str]:
    """Return the library's packages that the release was installed without, each with the compiler's complaint."""
    listed = release / _UNBUILT
    return msgspec.json.decode(listed.read_bytes(), type=dict[str, str]) if listed.exists() else {}


def latest_installed() -> str:
    """Return the version that `npm@latest` stands for. It moves only when it is installed again."""
    try:
        return (cache_root() / _LATEST).read_text()
    except OSError:
        raise FarmError("npm@latest is not installed", "run `farm toolchains install npm@latest`") from None


def install_latest(node: NodeJs, progress: Progress) -> None:
    cache_root().mkdir(parents=True, exist_ok=True)
    version = releases.newest_version(cache_root())
    prepare(version, node, progress)
    (cache_root() / _LATEST).write_text(version)


def damage(version: str) -> FarmError | None:
    """Return what is wrong with a cached release, if anything. It reads every file."""
    try:
        _verify(cache_root() / version)
    except FarmError as error:
        return error
    return None


def prepare(version: str, node: NodeJs, progress: Progress, tarball: Path | None = None) -> PreparedRelease:
    """Return the whole release, which is fetched and built unless that was done before. `tarball` is a person's own."""
    fetch(version, node, progress, tarball)
    finish(version, node, progress)
    return _verify(cache_root() / version)


def as_it_is(version: str, node: NodeJs, progress: Progress) -> PreparedRelease:
    """Return the release without waiting for its wasm libraries. One that is not cached at all is prepared whole."""
    return _verify(cache_root() / version) if lacks_wasm(version) else prepare(version, node, progress)


def is_whole(version: str) -> bool:
    return os.path.isfile(cache_root() / version / _MANIFEST)  # noqa: PTH113 (Path's may raise)


def lacks_wasm(version: str) -> bool:
    """Return whether the release is in the cache, but so far serves only js."""
    serves_js = os.path.isfile(cache_root() / version / _JS_MANIFEST)  # noqa: PTH113 (Path's may raise)
    return serves_js and not is_whole(version)


def fetch(version: str, node: NodeJs, progress: Progress, tarball: Path | None = None) -> None:
    """Put the release in the cache, unless it is there. A pinned one then serves js, and any other is whole."""
    releases.check_version(version)
    folder = cache_root() / version
    if tarball and (version in releases.PINS or folder.exists()):
        raise FarmError(f"the name npm@{version} is taken", f"use a new one, such as npm@{version}+mine")
    with _writing_the_cache():
        if not folder.exists():
            with _staging(version, progress) as staging:
                if not folder.exists():
                    _install(version, staging, node, progress, tarball)
                    staging.rename(folder)


def finish(version: str, node: NodeJs, progress: Progress, cores: int | None = None) -> None:
    """Build the wasm libraries of a release that lacks them, or wait for the process that is building them."""
    if lacks_wasm(version):
        with _writing_the_cache(), _staging(version, progress) as staging:
            if lacks_wasm(version):
                _add_wasm(cache_root() / version, staging, node, progress, cores)


@contextmanager
def _writing_the_cache() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FarmError(
            f"cannot write the compiler cache {cache_root()}: {error.strerror or error}",
            "make that folder writable, or set FARM_CACHE_DIR to one that is",
        ) from error


@contextmanager
def _staging(version: str, progress: Progress) -> Iterator[Path]:
    """Take the release's lock, and yield an empty folder to work in."""
    cache_root().mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(cache_root() / f".{version}.lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        progress(f"Waiting for another process to prepare npm@{version}", 0, 1)
        lock.acquire()
    staging = cache_root() / f".{version}.partial"
    try:
        shutil.rmtree(staging, ignore_errors=True)  # A killed process may have left it.
        staging.mkdir()
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        lock.release()


def _install(version: str, staging: Path, node: NodeJs, progress: Progress, tarball: Path | None) -> None:
    scratch, source = staging / "scratch", staging / _SHIPPED
    scratch.mkdir()
    step = f"Unpacking {tarball}" if tarball else f"Fetching {releases.PACKAGE}@{version}"
    progress(step, 0, 1)
    stated = unpack(tarball or releases.download(version, scratch), staging / COMPILER_SCRIPT, source, node)
    shutil.rmtree(scratch)
    progress(step, 1, 1)
    if stated:
        (staging / _STATED_VERSION).write_text(stated)
    if version in releases.PINS:
        adopt_js_library(version, staging, source, node)
        (staging / _JS_MANIFEST).write_bytes(msgspec.json.encode(_hashes_of(staging)))
        return
    _build(version, staging, source, node, progress)
    shutil.rmtree(source)
    if tarball:
        (staging / _OWN_PACKAGE).write_text(_sha256(tarball))
    (staging / _MANIFEST).write_bytes(msgspec.json.encode(_hashes_of(staging)))


def _add_wasm(folder: Path, staging: Path, node: NodeJs, progress: Progress, cores: int | None) -> None:
    """Build in the staging folder, and move the results in. The manifest goes last, and makes them count."""
    earlier = _checked_hashes(folder, _JS_MANIFEST, with_shipped=True)
    shutil.copyfile(folder / COMPILER_SCRIPT, staging / COMPILER_SCRIPT)
    _build(folder.name, staging, folder / _SHIPPED, node, progress, cores)
    added = {name: digest for name, digest in _hashes_of(staging).items() if name not in earlier}
    for target in ("wasm-gc", "wasm"):
        shutil.rmtree(folder / target, ignore_errors=True)  # A killed process may have left it.
        (staging / target).rename(folder / target)
    for name in (each for each in added if (staging / each).exists()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).replace(folder / name)
    (staging / _MANIFEST).write_bytes(msgspec.json.encode(_without_shipped(earlier) | added))
    (staging / _MANIFEST).replace(folder / _MANIFEST)
    shutil.rmtree(folder / _SHIPPED, ignore_errors=True)


def _build(
    version: str, staging: Path, source: Path, node: NodeJs, progress: Progress, cores: int | None = None
) -> None:
    if unbuilt := build_library(version, staging, source, node, progress, cores):
        (staging / _UNBUILT).write_bytes(msgspec.json.encode(unbuilt))


def _hashes_of(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): _sha256(path) for path in files}


def _without_shipped(hashes: dict[str, str]) -> dict[str, str]:
    return {name: digest for name, digest in hashes.items() if not name.startswith(f"{_SHIPPED}/")}


def _verify(folder: Path) -> PreparedRelease:
    manifest = _JS_MANIFEST if lacks_wasm(folder.name) else _MANIFEST
    hashes = _checked_hashes(folder, manifest)
    if COMPILER_SCRIPT not in hashes:
        raise _damaged(folder, f"{manifest} cannot be read")
    identity, script = _identity(folder.name, hashes), hashes[COMPILER_SCRIPT]
    return PreparedRelease(folder, identity, None if identity in (script, hashes.get(_OWN_PACKAGE)) else script)


def _checked_hashes(folder: Path, manifest: str, *, with_shipped: bool = False) -> dict[str, str]:
    """Check the files that a manifest lists. Only the lock's holder may read the shipped ones, which it removes."""
    name = manifest
    try:
        listed = msgspec.json.decode((folder / name).read_bytes(), type=dict[str, str])
        hashes = listed if with_shipped else _without_shipped(listed)
        for name, expected in hashes.items():
            if _sha256(folder / name) != expected:
                raise _damaged(folder, f"{name} has changed")
    except (OSError, msgspec.DecodeError):
        raise _damaged(folder, f"{name} cannot be read") from None
    return hashes


def _identity(version: str, hashes: dict[str, str]) -> str:
    """Return the hash that names a compiler: that of its script and its library together.

    A pinned release is known by its script alone, since its pin fixes its library.
    """
    library = {name: digest for name, digest in hashes.items() if name.startswith(f"{LIBRARY_SOURCE}/")}
    return hashes.get(_OWN_PACKAGE) or with_library(
        hashes[COMPILER_SCRIPT], {} if version in releases.PINS else library
    )


def _damaged(folder: Path, how: str) -> FarmError:
    return FarmError(
        f"the cached compiler npm@{folder.name} is damaged: {how}",
        f"delete {folder}, and it will be fetched again",
    )


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
