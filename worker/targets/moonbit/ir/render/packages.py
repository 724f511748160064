"""Which package each definition goes in: the one that it is marked for, or that of what the language ties it to."""

from collections.abc import Sequence

from msgspec.structs import replace

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.definitions import Definitions, name_of
from worker.targets.moonbit.ir.traversal import mentions

PACKAGES = ("", "lib", "base")
"""Their folders, by their numbers. Each imports the next."""


def split(definitions: Sequence[ast.Definition]) -> list[list[ast.Definition]]:
    """Return each package's definitions, marked with its number. The last package is not empty, unless it is `main`."""
    known, homes = Definitions(definitions), [0] * len(definitions)
    for package in range(1, len(PACKAGES)):
        for at in _needed_in(package, definitions, known):
            homes[at] = package
    packages = [
        [each for each, home in zip(definitions, homes, strict=True) if home == package]
        for package in range(max(homes, default=0) + 1)
    ]
    return [[_placed(each, number, packages) for each in own] for number, own in enumerate(packages)]


def _needed_in(package: int, definitions: Sequence[ast.Definition], known: Definitions) -> set[int]:
    """Return the places of the definitions that must be in this package, or in one that it imports."""
    moved = set[int]()
    needed = {name_of(each) for each in definitions if isinstance(each, ast.Named) and each.package >= package}
    while more := [at for at, each in enumerate(definitions) if at not in moved and _must_move(each, needed, known)]:
        moved.update(more)
        needed.update(name for at in more for name in mentions(definitions[at]))
    return moved


def _must_move(definition: ast.Definition, needed: set[str], known: Definitions) -> bool:
    """Return whether it must go with the needed names.

    An impl, a method or a constructor stays with its type or, if that is built in, with its trait.
    """
    if isinstance(definition, ast.Implementation):
        return (definition.owner.name if known.is_own(definition.owner) else definition.trait) in needed
    if isinstance(definition, ast.Function) and definition.owner and definition.owner.name in needed:
        return True
    return name_of(definition) in needed


def _placed(definition: ast.Definition, package: int, packages: Sequence[Sequence[ast.Definition]]) -> ast.Definition:
    if isinstance(definition, ast.Implementation):
        return definition
    if not isinstance(definition, ast.TypeDefinition) or definition.form != "extenum":
        return replace(definition, package=package)

    def home(variant: ast.Variant) -> int:
        """An extension goes as near to `main` as its uses allow."""
        others = ((at, each) for at, own in enumerate(packages) for each in own if each is not definition)
        using = (at for at, each in others if variant.name in mentions(each))
        return max(using, default=0) if variant.is_extension else package

    variants = tuple(replace(variant, package=home(variant)) for variant in definition.variants)
    return replace(definition, package=package, variants=variants)
