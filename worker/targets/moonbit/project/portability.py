"""Find code that is written for one target. Where it runs, targets may rightly differ."""

from collections.abc import Callable

from broker.model.programs import Package, Program
from broker.model.settings import Configuration
from worker.targets.moonbit.project.packages import is_in_library
from worker.targets.moonbit.project.tests import tests_in
from worker.targets.moonbit.syntax.declarations import Declaration, declarations
from worker.targets.moonbit.syntax.reach import reached

_COMMANDS = ("pre-build", "native-stub")


def is_portable(program: Program, test: str | None) -> bool:
    """Return whether that test, or else `main`, runs the same code in every configuration.

    The library counts as portable, since it must behave alike everywhere.
    """
    if program.known.is_deterministic:
        return True
    every: list[Declaration] = []
    unportable, roots = set[int](), []
    for package in program.packages:
        for name, text in program.files_of(package).items():
            own = declarations(text)
            path = f"{package.folder}/{name}".lstrip("/")
            chosen = [each.declaration for each in tests_in(path, text) if each.name == test]
            for at, each in enumerate(own, len(every)):
                if each in chosen if test else each.is_main:
                    roots.append(at)
                if _is_for_some_targets(each, name, package) and not is_in_library(program.name_of(package)):
                    unportable.add(at)
            every += own
    return not unportable or unportable.isdisjoint(reached(every, roots))


def _is_for_some_targets(declaration: Declaration, file_name: str, package: Package) -> bool:
    is_conditional = declaration.is_conditional or file_name in package.only_in
    is_conditional |= any(f"@{each.alias}" in declaration.mentions for each in package.conditional_imports)
    return is_conditional or declaration.is_foreign or (declaration.is_main and package.targets is not None)


def differs_by_mode(program: Program) -> bool:
    """Return whether one of its files is for a debug build alone, or for a release build alone."""
    conditions = (only for package in program.packages for only in package.only_in.values())
    return any(len(only) < 2 * len({Configuration.named(name).target for name in only}) for only in conditions)


def foreign_part(program: Program, is_trusted: Callable[[Declaration], bool] = lambda _: False) -> str | None:
    """Describe the first thing that is not MoonBit and that a build or a run would execute, if there is any."""
    for package in program.packages:
        native = package.options.get("link")
        names_c_flags = isinstance(native, dict) and "native" in native
        if key := next((key for key in _COMMANDS if package.options.get(key)), "link" if names_c_flags else None):
            return f"`{key}` in the manifest of {program.name_of(package)}"
    for path, text in program.files.items():
        code = declarations(text) if path.endswith(".mbt") else ()
        if found := next((each for each in code if each.is_foreign and not is_trusted(each)), None):
            return f"the foreign function `{found.name}` in {path}"
    return None
