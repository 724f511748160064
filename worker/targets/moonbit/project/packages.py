"""How a program's packages and files relate to each other."""

from collections.abc import Collection, Iterable
from typing import Literal

from msgspec.structs import replace

from broker.model.programs import ImportKind, Package, Program
from broker.model.settings import Configuration
from worker.targets.moonbit.project.doc_tests import MARKDOWN, holds_doc_tests
from worker.targets.moonbit.syntax.declarations import declares_main

LIBRARY = "moonbitlang/core"

Role = Literal["source", "wbtest", "test"]
IMPORTS_BY_ROLE: dict[Role, ImportKind] = {"source": "imports", "wbtest": "wbtest_imports", "test": "test_imports"}


def role_of(file_name: str) -> Role:
    """Return whether a file holds source, white-box tests or black-box tests."""
    if file_name.endswith(MARKDOWN) or holds_doc_tests(file_name):
        return "test"
    stem = file_name.rpartition("/")[2].partition(".")[0]
    return "wbtest" if stem.endswith("_wbtest") else "test" if stem.endswith("_test") else "source"


def is_in_library(name: str) -> bool:
    return name.startswith(f"{LIBRARY}/")


def folders_spelled_as(alias: str, folders: Collection[str]) -> list[str]:
    """Return the package folders that an alias may stand for, by its spelling alone.

    An alias is usually the end of a folder's path, or all of it with `_` for `/`. Only if there is no such folder may
    it be the last words of a longer name, as `list` is of `lazy_list`.
    """
    usual = [each for each in folders if f"/{each}".endswith(f"/{alias}") or each.replace("/", "_") == alias]
    ending = f"/{alias}".replace("/", "_")
    return usual or [each for each in folders if f"/{each}".replace("/", "_").endswith(ending)]


def has_main(program: Program, package: Package) -> bool:
    sources = (text for name, text in program.files_of(package).items() if role_of(name) == "source")
    return package.is_main and any(map(declares_main, sources))


def without_imports_of(roles: Collection[Role], package: Package) -> Package:
    kinds = [IMPORTS_BY_ROLE[role] for role in roles]
    kept = tuple(each for each in package.conditional_imports if each.kind not in kinds)
    return replace(package, conditional_imports=kept, **{kind: {} for kind in kinds})


def without_test_imports(package: Package) -> Package:
    return without_imports_of(("test", "wbtest"), package)


def for_target(program: Program, target: str) -> Program:
    """Make the target's conditional imports plain ones, and drop the packages that only other targets import."""
    if not any(package.conditional_imports for package in program.packages):
        return program

    def resolved(package: Package) -> Package:
        for each in (each for each in package.conditional_imports if target in each.targets):
            package = replace(package, **{each.kind: getattr(package, each.kind) | {each.alias: each.name}})
        return replace(package, conditional_imports=())

    program = replace(program, packages=tuple(map(resolved, program.packages)))
    roots = [each for each in program.packages if each.is_entered]
    named = [name for each in roots for name in (program.name_of(each), *imported_by(each))]
    kept = needed_by(program, named)
    dropped = {each.folder for each in program.packages if each not in kept}
    files = {path: text for path, text in program.files.items() if path.rpartition("/")[0] not in dropped}
    return replace(program, packages=tuple(kept), files=files)


def imported_by(package: Package) -> list[str]:
    """Return the full names of all that a package imports, for its tests too and for any target."""
    plain = (package.imports, package.test_imports, package.wbtest_imports)
    return [name for each in plain for name in each.values()] + [each.name for each in package.conditional_imports]


def needed_by(program: Program, names: Iterable[str]) -> list[Package]:
    """Return the program's packages of those names and all that they import, each after its imports."""
    wanted, found = set(names), []
    for package in reversed(program.packages):
        if program.name_of(package) in wanted:
            wanted.update(package.imports.values())
            found.append(package)
    return found[::-1]


def supports(program: Program, package: Package, configuration: str) -> bool:
    """Return whether the package, and all that it imports, can be built in the configuration."""
    target = Configuration.named(configuration).target
    return all(
        each.targets is None or target in each.targets for each in needed_by(program, [program.name_of(package)])
    )


def entered(program: Program, configuration: str) -> list[Package]:
    """Return the packages whose `main` and tests are run in the configuration."""
    return [each for each in program.packages if each.is_entered and supports(program, each, configuration)]


def left_out(program: Program, configuration: str) -> list[str]:
    """Return a sentence for each package that would be run, but does not support the configuration."""
    target = Configuration.named(configuration).target
    return [
        f"{program.name_of(package)} was not built, since it does not support {target}"
        for package in program.packages
        if package.is_entered and not supports(program, package, configuration)
    ]
