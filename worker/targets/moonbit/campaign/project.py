"""Read a person's workspace, module, package or file into a program. Nothing is written there."""

import json
import posixpath
from collections.abc import Collection
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.programs import Module, Package, Program
from broker.text_files import read_text
from worker.targets.moonbit.campaign.discovery import (
    MODULE_FILES,
    PACKAGE_FILES,
    WORKSPACE_FILE,
    FoundPackage,
    dependencies_of,
    manifest_in,
    members_of,
    module_at,
    packages_in,
    packages_of_members,
    root_of,
    workspace_of,
)
from worker.targets.moonbit.campaign.lone_files import read_lone_file
from worker.targets.moonbit.campaign.missing import MissingModule, first_missing, imports_for
from worker.targets.moonbit.project.doc_tests import MARKDOWN, as_written, with_doc_tests_apart
from worker.targets.moonbit.project.packages import (
    IMPORTS_BY_ROLE,
    LIBRARY,
    Role,
    imported_by,
    role_of,
    without_imports_of,
    without_test_imports,
)
from worker.targets.moonbit.project.tests import tests_in
from worker.targets.moonbit.syntax.rewriting import blanked, replaced

MAX_PROJECT_BYTES = 12 * 1024 * 1024
_WORKSPACE_MODULE = "moonfarm/workspace"
"""It stands at the root of a workspace that has no module there."""


@dataclass(frozen=True)
class _Choice:
    """What a path names."""

    module: str
    packages: list[str]
    known: dict[str, FoundPackage]
    """Those packages, and all that they might import."""
    document: str | None = None
    """The one `.mbt.md` file whose tests are wanted, if not all tests are."""


def is_project(folder: Path) -> bool:
    """Return whether it is a workspace, a package, a module or a folder in one."""
    return bool(manifest_in(folder, (*PACKAGE_FILES, WORKSPACE_FILE)) or root_of(folder))


def read_program(path: Path) -> Program:
    choice = _choice_at(path)
    return _read(path.resolve() if path.is_dir() else path, choice) if choice else read_lone_file(path)


def real_paths(path: Path, files: Collection[str]) -> dict[str, Path]:
    """Return where on this machine each of these files of the program at that path was read from."""
    if (choice := _choice_at(path)) is None:
        return dict.fromkeys(files, path)
    homes = {each.package.folder: each.path for each in choice.known.values()}
    placed = ((file, *posixpath.split(as_written(file))) for file in files)
    return {file: homes[folder] / name for file, folder, name in placed if folder in homes}


def _choice_at(path: Path) -> _Choice | None:
    """Return what the path names in a project, or None if it is a lone file."""
    if path.is_dir():
        start = path.resolve()
        return _in_workspace(start) if (start / WORKSPACE_FILE).is_file() else _in_module(start)
    folder = path.parent.resolve()
    if path.name.endswith(MARKDOWN) and path.is_file() and manifest_in(folder, PACKAGE_FILES) and root_of(folder):
        whole = _in_module(folder)
        own = [name for name in whole.packages if whole.known[name].path == folder]
        return _Choice(whole.module, own, whole.known, path.name)
    return None


def _in_workspace(start: Path) -> _Choice:
    has_module = manifest_in(start, MODULE_FILES) is not None
    roots = [*[start] * has_module, *members_of(start)]
    if lost := next((each for each in roots if not manifest_in(each, MODULE_FILES)), None):
        raise FarmError(
            f"{start / WORKSPACE_FILE} lists {lost}, which has no moon.mod", "add that module, or take it off the list"
        )
    own = packages_of_members(start, roots)
    name = module_at(start).name if has_module else _WORKSPACE_MODULE
    return _Choice(name, list(own), dependencies_of(roots, start) | own)


def _in_module(start: Path) -> _Choice:
    if (root := root_of(start)) is None:
        raise FarmError(
            f"{start} is in no MoonBit module: no moon.mod or moon.mod.json is in it or above it",
            "name a workspace, a module, a package in one, a .mbt, .mbtx or .mbt.md file, or a saved case",
        )
    module, own = module_at(root), dict(packages_in(root, ""))
    chosen = [name for name, each in own.items() if start in (root, root / (module.source or ""), each.path)]
    chosen = chosen or [name for name, each in own.items() if each.path.is_relative_to(start)]
    return _Choice(module.name, chosen, dependencies_of([root], workspace_of(root)) | own)


def _read(start: Path, choice: _Choice) -> Program:
    if not choice.packages:
        raise FarmError(f"{start} holds no package", "a package is a folder with a moon.pkg or a moon.pkg.json")
    reader, entered = _Reader(start, choice.document), dict[str, Package]()
    missing = {name: _missing_by_role(name, choice.known) for name in choice.packages}
    if all("source" in each for each in missing.values()):
        name = choice.packages[0]
        raise FarmError(f"{name} {missing[name]['source'].cause}", missing[name]["source"].cure)
    for name, lacking in missing.items():
        package = reader.read_entered(name, choice.known[name], lacking)
        if choice.module == LIBRARY and f"{LIBRARY}/prelude" in choice.known:
            package = replace(package, test_imports={"prelude": f"{LIBRARY}/prelude"} | package.test_imports)
        if "source" not in lacking:
            entered[name] = package
    packages = _with_imports(entered, choice.known)
    for name in packages:
        if name not in entered:
            reader.read_imported(choice.known[name])
    modules = dict.fromkeys(choice.known[name].module for name in packages)
    return Program(
        files=reader.files,
        module=choice.module,
        packages=tuple(packages.values()),
        modules=tuple(each for each in modules if each != Module(choice.module)),
        unrun=reader.unrun,
    )


def _missing_by_role(name: str, known: dict[str, FoundPackage]) -> dict[Role, MissingModule]:
    """Return, for the package's source and for each kind of its tests, a missing module that it needs."""
    found = {role: first_missing(name, kind, known) for role, kind in IMPORTS_BY_ROLE.items()}
    return {role: lacking for role, own in found.items() if (lacking := found["source"] or own)}


@dataclass
class _Reader:
    start: Path
    document: str | None
    files: dict[str, str] = field(default_factory=dict)
    unrun: dict[str, str] = field(default_factory=dict)
    _size: int = 0

    def read_imported(self, found: FoundPackage) -> None:
        for name in _file_names(found):
            if role_of(name) == "source":
                self.files[posixpath.join(found.package.folder, name)] = self._text(found.path / name)

    def read_entered(self, name: str, found: FoundPackage, missing: dict[Role, MissingModule]) -> Package:
        """Read a package whose tests are wanted. Return it without the imports of the tests that are left out."""
        package, listed = found.package, len(self.unrun)
        for origin in _file_names(found):
            for file, text in self._split(found.path / origin).items():
                path = posixpath.join(package.folder, file)
                if lacking := missing.get(role_of(file)):
                    tests = (test.name for test in tests_in(path, text) if not test.is_benchmark)
                    self.unrun |= dict.fromkeys(tests, f"it {lacking.cause}: {lacking.cure}")
                    continue
                self.files[path] = text
                if origin in package.only_in:
                    package = replace(package, only_in=package.only_in | {file: package.only_in[origin]})
        if (lacking := missing.get("source")) and len(self.unrun) == listed:
            self.unrun[f"{name}: its build"] = f"it {lacking.cause}: {lacking.cure}"
        if self.document:
            self._keep_only_document(package.folder)
        return without_imports_of(missing, replace(package, is_main=package.is_main and not self.document))

    def _split(self, path: Path) -> dict[str, str]:
        text = self._text(path)
        has_doc_tests = path.name.endswith((".mbt", MARKDOWN)) and role_of(path.name) != "wbtest"
        return with_doc_tests_apart(path.name, text) if has_doc_tests else {path.name: text}

    def _keep_only_document(self, folder: str) -> None:
        """Take out the tests of every other file. Their other code stays, since the document may use it."""
        wanted = posixpath.join(folder, self.document or "")
        self.unrun = {name: why for name, why in self.unrun.items() if name.startswith(f"{wanted}:")}
        if not (self.unrun or any(as_written(path) == wanted for path in self.files)):
            raise FarmError(f"{self.start} has no code to run", "start each block of tests with ```mbt check")
        for path, text in self.files.items():
            if path.endswith(".mbt") and as_written(path) != wanted:
                blanks = (test.replaced_by(blanked(test.declaration.text)) for test in tests_in(path, text))
                self.files[path] = replaced(text, blanks)

    def _text(self, path: Path) -> str:
        text = read_text(path, MAX_PROJECT_BYTES)
        self._size += len(text.encode())
        if self._size > MAX_PROJECT_BYTES:
            raise FarmError(
                f"{self.start} and what it imports are over the limit of {MAX_PROJECT_BYTES >> 20} MiB of source",
                "name one package of it",
            )
        return text


def _with_imports(entered: dict[str, Package], known: dict[str, FoundPackage]) -> dict[str, Package]:
    """Add what the packages import, without its tests, and order them so that each comes after its imports."""
    taken, pending = dict(entered), list(entered.values())
    for package in pending:
        for name in imported_by(package):
            if name in known and name not in taken:
                taken[name] = replace(without_test_imports(known[name].package), is_entered=False)
                pending.append(taken[name])
    graph = {name: [other for other in imports_for(each, "imports") if other in taken] for name, each in taken.items()}
    try:
        return {name: taken[name] for name in TopologicalSorter(graph).static_order()}
    except CycleError as cycle:
        raise FarmError(f"packages import each other: {', '.join(cycle.args[1])}", "break that cycle") from None


def _file_names(found: FoundPackage) -> list[str]:
    """List a package's code and documents, and the other files that its manifest names."""
    package = found.package
    endings = (".mbt", MARKDOWN, *((".c", ".h") if "native-stub" in package.options else ()))
    endings += (".mbti",) if "virtual" in package.options else ()
    mentioned = json.dumps(package.options.get("pre-build"))
    return sorted(
        path.name
        for path in found.path.iterdir()
        if not path.name.startswith(".") and path.is_file()
        if path.name.endswith(endings) or json.dumps(path.name) in mentioned
    )
