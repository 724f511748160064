"""A construct is one thing that a program is made of, whatever its names, its literals and its types' widths.

A reduced program needs all that is left in it, but much of that is only scaffolding: a function to carry an effect, a
tuple to hold a value. So constructs are ranked, and the most telling ones name the bug.
"""

import re
from collections.abc import Collection, Iterable
from enum import Enum
from typing import NamedTuple

from worker.targets.moonbit.identity.catalogue import RANKS, Rank

_CONVERSION = re.compile(r"(to|from|as|equal|compare)_(?:u?int\d*|byte)$")
# These calls mostly build a value, or take it apart to print it.
_PLUMBING = (
    "length",
    "unwrap",
    "iter",
    "to_array",
    "from_array",
    "to_string",
    "new",
    "make",
    "push",
    "get",
    "clamp",
    "write_object",
)
_OWNING_TYPES = ("bigint", "float", "text", "bytes")


class Category(Enum):
    """What a construct's name stands for. The value is how its stored code starts."""

    PACKAGE = "@"
    CALL = "call:"
    """A call of something that the program does not define."""
    RESERVED_NAME = "name:"
    """A name that the program defines, and that a backend uses too."""
    FUNCTION = "function:"
    """A library function that the program puts to the test."""
    SAME_CODE = "same-code:"
    """A library function with the same code as the one under test. It is never a key construct."""
    FORM = ""
    """A form of the language, such as `range-down`."""


class Construct(NamedTuple):
    category: Category
    name: str

    @classmethod
    def from_code(cls, code: str) -> "Construct":
        category = next(each for each in Category if code.startswith(each.value))
        return cls(category, code.removeprefix(category.value))

    @property
    def code(self) -> str:
        """Return it as signatures and campaign files store it, such as `call:round`."""
        return self.category.value + self.name

    @property
    def rank(self) -> Rank:
        match self.category:
            case Category.FORM:
                return RANKS.get(self.name, Rank.SCAFFOLDING)
            case Category.CALL:
                return Rank.COMMON if self.name in _PLUMBING else Rank.RARE
            case Category.RESERVED_NAME | Category.FUNCTION:
                return Rank.EXOTIC
            case Category.PACKAGE | Category.SAME_CODE:
                return Rank.SCAFFOLDING

    @property
    def is_scaffolding(self) -> bool:
        return self.category is Category.FORM and RANKS.get(self.name) == Rank.SCAFFOLDING


def form(name: str) -> Construct:
    return Construct(Category.FORM, name)


def call(name: str) -> Construct:
    """Return the construct for a call. Conversions to or from integers of any width are one construct."""
    return Construct(Category.CALL, _CONVERSION.sub(r"\1_int", name))


def is_construct_code(code: str) -> bool:
    """Return whether some program could have a construct with this code."""
    construct = Construct.from_code(code)
    return construct.name in RANKS if construct.category is Category.FORM else bool(construct.name)


def codes_of(constructs: Iterable[Construct]) -> tuple[str, ...]:
    return tuple(sorted(each.code for each in constructs))


def of_category(category: Category, constructs: Iterable[Construct]) -> set[Construct]:
    return {each for each in constructs if each.category is category}


def most_telling(constructs: Collection[Construct]) -> set[Construct]:
    """Return those of the highest rank."""
    highest = max((each.rank for each in constructs), default=None)
    return {each for each in constructs if each.rank == highest}


def owners(constructs: Collection[Construct]) -> set[Construct]:
    """Return those that tell which type or package an operation belongs to."""
    return of_category(Category.PACKAGE, constructs) | set(map(form, _OWNING_TYPES)).intersection(constructs)
