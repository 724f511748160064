"""Choose the part of the library's source whose constants matter to a function."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from worker.targets.moonbit.generators.interfaces.constants import Thresholds, thresholds_in
from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction, owner_of, package_of
from worker.targets.moonbit.generators.interfaces.packages import LibraryDeclaration
from worker.targets.moonbit.generators.library.signatures import read_signatures
from worker.targets.moonbit.semantics.models.shapes import bare


def area_of(function: LibraryFunction) -> str:
    """Name the part of the library whose constants matter to the function.

    That is its package. In the prelude it is its type. In `@math` and of `Char`, each function has its own.
    """
    name = function.names[0]
    package = package_of(name) or ("bigint" if owner_of(name) == "BigInt" else "")
    return name if package == "math" or owner_of(name) == "Char" else f"@{package}" if package else owner_of(name)


@lru_cache(maxsize=512)
def thresholds_of(library: Path, area: str) -> Thresholds:
    return thresholds_in(_declarations_in(library, area))


def _declarations_in(library: Path, area: str) -> Iterable[LibraryDeclaration]:
    signatures = read_signatures(library)
    packages = signatures.packages
    if area in signatures.sources:
        return _with_helpers(library, signatures.sources[area])
    if area[1:] in packages.entries:
        return [entry for name in (area[1:], *packages.internals_of(area[1:])) for entry in packages.entries[name]]
    kinds = {bare(area), bare(area) + "View", bare(area).removesuffix("View")}
    every = (entry for entries in packages.entries.values() for entry in entries)
    return _with_helpers(library, [each for each in every if kinds & set(each.declaration.owners[-1:])])


def _with_helpers(library: Path, entries: Iterable[LibraryDeclaration]) -> set[LibraryDeclaration]:
    """Return the declarations, and the private ones of their packages that they use, directly or not."""
    found, pending = set(entries), list(entries)
    while pending:
        entry = pending.pop()
        private = _private_declarations(library, entry.package)
        helpers = {each for name in entry.mentions for each in private.get(name, ())} - found
        found |= helpers
        pending += helpers
    return found


@cache
def _private_declarations(library: Path, package: str) -> dict[str, list[LibraryDeclaration]]:
    by_name = defaultdict(list)
    for entry in read_signatures(library).packages.entries[package]:
        if entry.declaration.name and not entry.is_public:
            by_name[entry.declaration.name].append(entry)
    return dict(by_name)
