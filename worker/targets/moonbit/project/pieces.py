"""Take a part of a project that can be built by itself: some of its packages, or some of its tests."""

from collections.abc import Collection

from msgspec.structs import replace

from broker.model.programs import Package, Program
from broker.model.settings import CONFIGURATIONS
from worker.targets.moonbit.project.packages import imported_by, role_of, without_test_imports
from worker.targets.moonbit.project.tests import tests_of


def with_only(program: Program, names: Collection[str]) -> Program:
    """Return the program that runs only the packages of those names. It keeps what they import."""
    by_name = {program.name_of(each): each for each in program.packages}
    kept: dict[str, Package] = {}
    pending = list(names)
    for name in pending:
        if name in by_name and name not in kept:
            package = by_name[name]
            kept[name] = package if name in names else replace(without_test_imports(package), is_entered=False)
            pending += imported_by(kept[name])
    packages = tuple(kept[name] for name in by_name if name in kept)
    dropped = {each.folder for name, each in by_name.items() if name not in kept}
    imported = {each.folder for each in packages if not each.is_entered}
    files = {
        path: text
        for path, text in program.files.items()
        if _folder_of(path) not in dropped and not (_folder_of(path) in imported and _is_test_file(path))
    }
    return replace(program, packages=packages, files=files)


def without_test_files(program: Program) -> Program:
    """Return the program without its files of tests, and without what only they import."""
    files = {path: text for path, text in program.files.items() if not _is_test_file(path)}
    bare = replace(program, files=files, packages=tuple(map(without_test_imports, program.packages)))
    return with_only(bare, [bare.name_of(each) for each in bare.packages if each.is_entered])


def tests_named(program: Program, text: str) -> frozenset[str]:
    """Return the names of the tests that have this text in theirs, whether or not they can be run."""
    read = (name for each in program.packages if each.is_entered for name in _test_names(program, each))
    return frozenset(name for name in (*read, *program.unrun) if text in name)


def packages_to_run(program: Program, test: str | None) -> list[Package]:
    """Return the packages that are run, or those of them that have a test with this text in its name."""
    entered = [each for each in program.packages if each.is_entered]
    return [each for each in entered if test is None or any(test in name for name in _test_names(program, each))]


def _test_names(program: Program, package: Package) -> set[str]:
    return {test.name for configuration in CONFIGURATIONS for test in tests_of(program, package, configuration)}


def _folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def _is_test_file(path: str) -> bool:
    return path.endswith(".mbt") and role_of(path) != "source"
