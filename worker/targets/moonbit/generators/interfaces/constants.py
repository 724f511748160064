"""Read the constants in some source. Code changes course at them, so arguments go just past each."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from worker.dice import Dice
from worker.targets.moonbit.generators.interfaces.packages import LibraryDeclaration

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


def thresholds_in(declarations: Iterable[LibraryDeclaration]) -> Thresholds:
    integers: set[int] = set()
    floats: set[float] = set()
    sizes = set(_DOUBLINGS)
    for entry in declarations:
        numbers = [each for each in map(number_of, entry.code_tokens) if each is not None]
        is_named = entry.declaration.kind in ("let", "const")
        if not is_named or len(numbers) <= _LONGEST_LIST_OF_CONSTANTS:
            integers.update(each for each in numbers if isinstance(each, int))
            floats.update(each for each in numbers if isinstance(each, float))
        if is_named and len(numbers) == 1 and numbers[0] in range(3, 7):
            # It may be the bits that one level of a tree takes.
            sizes.update(2 ** (int(numbers[0]) * levels) for levels in (1, 2, 3))
    sizes.update(each for each in integers if 4 <= each <= _LARGEST_SIZE)
    return Thresholds(tuple(sorted(integers)), tuple(sorted(floats)), tuple(sorted(sizes)))


def number_of(token: str) -> int | float | None:
    """Return the value of a number, or the code of a character that is written as an escape."""
    text = token.replace("_", "").lower()
    if character := _ESCAPED_CHARACTER.fullmatch(text):
        return int(character[1], 16)
    if not token[:1].isdigit():
        return None
    with suppress(ValueError, OverflowError):
        if whole := _WHOLE.fullmatch(text):
            return int(whole[1], 10 if whole[1].isdigit() else 0)
        return float.fromhex(text) if text.startswith("0x") else float(text.removesuffix("f"))
    return None
