"""Find the modules and the packages of a person's project on disk."""

import json
import os
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.programs import Module, Package
from broker.text_files import read_text
from worker.targets.moonbit.project.modules import DEPENDENCIES
from worker.targets.moonbit.project.notation import read_notation
from worker.targets.moonbit.project.reading import package_of, supported_targets

MODULE_FILES = ("moon.mod", "moon.mod.json")
PACKAGE_FILES = ("moon.pkg", "moon.pkg.json")
WORKSPACE_FILE = "moon.work"
_UNSEARCHED = ("_build", "target", "node_modules")


class ModuleManifest(msgspec.Struct, rename="kebab"):
    name: str
    source: str | None = None
    deps: dict[str, Any] = {}
    imports: list[dict[str, Any]] = msgspec.field(default_factory=list, name="import")
    supported_targets: str | list[str] | None = None

    @property
    def versions(self) -> dict[str, str]:
        """Return the version that it wants of each dependency, or "" if it names none."""
        imported = (str(each.get("path")).partition("@") for each in self.imports)
        older = {name: wanted if isinstance(wanted, str) else "" for name, wanted in self.deps.items()}
        return older | {name: version for name, _, version in imported}


class _Workspace(msgspec.Struct):
    members: list[str]


@dataclass(frozen=True)
class FoundPackage:
    path: Path
    package: Package
    module: Module
    manifest: ModuleManifest
    """Its module's."""


def manifest_in(folder: Path, names: tuple[str, ...]) -> Path | None:
    return next((folder / name for name in names if (folder / name).is_file()), None)


def root_of(start: Path) -> Path | None:
    """Return the folder of the module that holds this one."""
    return next((folder for folder in (start, *start.parents) if manifest_in(folder, MODULE_FILES)), None)


def module_at(root: Path) -> ModuleManifest:
    path = manifest_in(root, MODULE_FILES) or root / MODULE_FILES[0]
    try:
        return msgspec.convert(_read_manifest(path), ModuleManifest)
    except (ValueError, RecursionError) as error:
        raise _unreadable(path, error) from None


def members_of(workspace: Path) -> list[Path]:
    """Return the folders that its `moon.work` lists, whether or not each holds a module."""
    try:
        members = msgspec.convert(_read_manifest(workspace / WORKSPACE_FILE), _Workspace).members
    except (ValueError, RecursionError) as error:
        raise _unreadable(workspace / WORKSPACE_FILE, error) from None
    return [(workspace / each).resolve() for each in members]


def packages_in(root: Path, home: str) -> Iterator[tuple[str, FoundPackage]]:
    """Find a module's packages, with their full names. `home` is the module's folder in the program."""
    manifest = module_at(root)
    source = root / (manifest.source or "")
    inside = posixpath.normpath(manifest.source or ".")
    module = Module(manifest.name, home, "" if inside.split("/")[0] in ("", ".", "..") else inside)
    for place, folders, files in os.walk(source):
        path = Path(place)
        searched = (name for name in folders if not (name.startswith(".") or (name in _UNSEARCHED and path == root)))
        folders[:] = sorted(name for name in searched if not manifest_in(path / name, MODULE_FILES))
        if own := manifest_in(path, PACKAGE_FILES):
            inner = path.relative_to(source).parts
            name = "/".join((manifest.name, *inner))
            try:
                package = package_of("/".join((home, *inner)).strip("/"), _read_manifest(own), files)
            except (ValueError, RecursionError) as error:
                raise _unreadable(own, error) from None
            targets = supported_targets(manifest.supported_targets) if package.targets is None else package.targets
            yield (
                name,
                FoundPackage(path, replace(package, name=name if home else None, targets=targets), module, manifest),
            )


def packages_of_members(workspace: Path, members: list[Path]) -> dict[str, FoundPackage]:
    """Find the packages of a workspace's members. Each keeps its folder, unless that is outside or is taken."""
    found: dict[str, FoundPackage] = {}
    for member in sorted(set(members), key=lambda each: (len(each.parts), each)):
        home = "/".join(member.relative_to(workspace).parts) if member.is_relative_to(workspace) else None
        if home is None or any(f"{each.package.folder}/".startswith(f"{home}/") for each in found.values() if home):
            home = f"{DEPENDENCIES}/{module_at(member).name}"
        found |= packages_in(member, home)
    return found


def dependencies_of(roots: list[Path], workspace: Path | None) -> dict[str, FoundPackage]:
    """Find the packages that these modules may import.

    As under `moon`, a member of the workspace or a dependency by path comes before a fetched module of the same name.
    """
    members = [each for each in members_of(workspace) if manifest_in(each, MODULE_FILES)] if workspace else []
    homes = dict.fromkeys([*roots, *filter(None, [workspace])])
    downloads = (path for home in homes for path in sorted((home / DEPENDENCIES).glob("*/*")))
    fetched = [path for path in downloads if manifest_in(path, MODULE_FILES)]
    local = [*members, *(path for root in roots for path in _by_path(root))]
    seen, found = {module_at(root).name for root in roots}, dict[str, FoundPackage]()
    while pending := local or fetched:
        if (name := module_at(folder := pending.pop(0)).name) not in seen:
            seen.add(name)
            found |= packages_in(folder, f"{DEPENDENCIES}/{name}")
            local += _by_path(folder)
    return found


def workspace_of(root: Path) -> Path | None:
    """Return the folder of the nearest `moon.work`, if that lists this module."""
    nearest = next((folder for folder in (root, *root.parents) if (folder / WORKSPACE_FILE).is_file()), None)
    return nearest if nearest and root in members_of(nearest) else None


def _by_path(root: Path) -> list[Path]:
    wanted = module_at(root).deps.values()
    paths = (root / str(each["path"]) for each in wanted if isinstance(each, dict) and "path" in each)
    return [path for path in paths if manifest_in(path, MODULE_FILES)]


def _read_manifest(path: Path) -> dict[str, Any]:
    text = read_text(path)
    return msgspec.convert(json.loads(text), dict[str, Any]) if path.suffix == ".json" else read_notation(text)


def _unreadable(path: Path, error: Exception) -> FarmError:
    return FarmError(f"cannot read {path}: {error}", "mend it, so that `moon check` accepts it")
