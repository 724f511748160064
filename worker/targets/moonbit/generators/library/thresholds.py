"""Read the constants in the library's own source. Code changes course at them, so arguments go just past each."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from worker.dice import Dice
from worker.targets.moonbit.generators.library.functions import LibraryFunction, owner_of, package_of
from worker.targets.moonbit.generators.library.packages import LibraryDeclaration
from worker.targets.moonbit.generators.library.signatures import read_signatures
from worker.targets.moonbit.semantics.models.shapes import bare

# A buffer that doubles passes these, though no constant names them.
_DOUBLINGS = (8, 16, 32, 64, 128, 256, 1024)
_LARGEST_SIZE = 2**20
_LONGEST_LIST_OF_CONSTANTS = 40
_WHOLE = re.compile(r"(0x[\da-f]+|0b[01]+|0o[0-7]+|\d+)(?:ul|u|l|n)?")
_ESCAPED_CHARACTER = re.compile(r"'\\u\{?([\da-f]+)\}?'")


@dataclass(frozen=True)
class Thresholds:
    integers: tuple[int, ...] = ()
    floats: tuple[float, ...] = ()
    sizes: tuple[int, ...] = _DOUBLINGS
    """The integers that could be lengths, and the capacities of the trees that they could describe."""

    def size_up_to(self, most: int, dice: Dice) -> int:
        """Draw a size beside one of those that are at most `most`. Half are beside the largest three."""
        fitting = [each for each in self.sizes if each <= most] or [most]
        size = dice.pick(dice.pick((fitting, fitting[-3:])))
        # A tree may keep its last leaf apart, and then gains a level one leaf later.
        leaf = dice.pick([each for each in self.sizes if each * each <= size] or [0]) * dice.pick((0, 0, 1, 2))
        return size + leaf + dice.between(-1, 1)


def area_of(function: LibraryFunction) -> str:
    """Name the part of the library whose constants matter to the function.

    That is its package. In the prelude it is its type. In `@math` and of `Char`, each function has its own.
    """
    name = function.names[0]
    package = package_of(name) or ("bigint" if owner_of(name) == "BigInt" else "")
    return name if package == "math" or owner_of(name) == "Char" else f"@{package}" if package else owner_of(name)


@lru_cache(maxsize=512)
def thresholds_of(library: Path, area: str) -> Thresholds:
    declarations = _declarations_in(library, area)
    integers: set[int] = set()
    floats: set[float] = set()
    sizes = set(_DOUBLINGS)
    for entry in declarations:
        numbers = [each for each in map(_number, entry.code_tokens) if each is not None]
        is_named = entry.declaration.kind in ("let", "const")
        if not is_named or len(numbers) <= _LONGEST_LIST_OF_CONSTANTS:
            integers.update(each for each in numbers if isinstance(each, int))
            floats.update(each for each in numbers if isinstance(each, float))
        if is_named and len(numbers) == 1 and numbers[0] in range(3, 7):
            # It may be the bits that one level of a tree takes.
            sizes.update(2 ** (int(numbers[0]) * levels) for levels in (1, 2, 3))
    sizes.update(each for each in integers if 4 <= each <= _LARGEST_SIZE)
    return Thresholds(tuple(sorted(integers)), tuple(sorted(floats)), tuple(sorted(sizes)))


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


def _number(token: str) -> int | float | None:
    """Return the value of a number, or the code of a character that is written as an escape."""
    text = token.replace("_", "").lower()
    if character := _ESCAPED_CHARACTER.fullmatch(text):
        return int(character[1], 16)
    if not token[:1].isdigit():
        return None
    if whole := _WHOLE.fullmatch(text):
        return int(whole[1], 10 if whole[1].isdigit() else 0)
    with suppress(ValueError, OverflowError):
        return float.fromhex(text) if text.startswith("0x") else float(text.removesuffix("f"))
    return None
