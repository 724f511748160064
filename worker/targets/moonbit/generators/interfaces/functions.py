"""A function of the library, as a program calls it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from worker.targets.moonbit.ir.types import Type

OVER_A_SUBJECT = "(s : StringView) => "
"""How a lambda starts that is only written to be applied to a text."""


class LibraryParameter(NamedTuple):
    name: str
    type: Type
    is_labelled: bool = False
    is_optional: bool = False
    is_generic: bool = False
    """Its type was a type variable."""
    is_new: bool = False
    """It is an option that the function's model was not written for."""


@dataclass(frozen=True)
class LibraryFunction:
    name: str
    """As a program calls it: `Int::abs`, `@deque.Deque::new` or `@math.sin`."""
    parameters: tuple[LibraryParameter, ...]
    result: Type
    raises: bool = False
    bounds: Mapping[Type, tuple[str, ...]] = field(default_factory=dict, compare=False)
    wraps: frozenset[str] = frozenset()
    """Its own name and, if it is short, every name that it mentions."""
    template: str | None = None
    """How a call is written, for an operator or a law."""
    declared_as: tuple[str, ...] = ()
    """The name in its declaration, and then those that `#alias` and `#as_free_fn` add."""
    is_forwarded: bool = False
    """It only gives another name to code that is tested under its own."""
    model_name: str | None = None
    """The name under which its model was checked against this signature."""
    aliased: tuple[int, LibraryParameter] | None = None
    """A parameter that is passed the receiver itself, as in `a.append(a)`, and its place. `parameters` lacks it."""
    aspect: str = ""
    """What a law's faults are blamed on, if it shares that with the same law of other types."""
    breach: str = ""
    """For a law that asks more than the library promises: what it does that is not provided for."""

    def unaliased(self) -> "LibraryFunction":
        if self.aliased is None:
            return self
        at, parameter = self.aliased
        return replace(self, parameters=(*self.parameters[:at], parameter, *self.parameters[at:]), aliased=None)

    @property
    def names(self) -> tuple[str, ...]:
        return self.declared_as or (self.name,)

    @property
    def owner(self) -> str:
        return owner_of(self.name)

    @property
    def bare_name(self) -> str:
        return bare_name_of(self.name)

    @property
    def package(self) -> str:
        return package_of(self.name)


def owner_of(name: str) -> str:
    return name.rpartition("::")[0]


def bare_name_of(name: str) -> str:
    return re.split(r"::|\.", name)[-1]


def package_of(name: str) -> str:
    return name[1:].partition(".")[0] if name.startswith("@") else ""
