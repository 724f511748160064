"""An operation is one thing that a sequence can do: write a literal, build a value, call a function, check a law."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from worker.targets.moonbit.generators.interfaces.functions import LibraryParameter
from worker.targets.moonbit.ir.types import Type

_PLACE = re.compile(r"\$(\d+)")
_OPTION = re.compile(r"(, )?(\w+)\?=\$(\d+)")


class Role(Enum):
    LITERAL = auto()
    BUILDER = auto()
    """It puts a value together, or takes one apart, and runs none of the module's code."""
    LOOK = auto()
    """It shows a value again, after a call that may have changed it."""
    CALL = auto()
    LAW = auto()


@dataclass(frozen=True)
class Law:
    name: str
    """What must hold, such as "equal values hash alike"."""
    about: str
    """The type or the function that claims it."""
    setup: tuple[str, ...] = ()
    """Statements that come first. If one raises an error, the law says nothing."""
    exhibit: str = ""
    """The code for a String that helps to understand a failure, such as the text that was not read back."""
    is_inferred: bool = False
    """Only the functions' names claim it, so it counts only if the module mostly keeps it."""


@dataclass(frozen=True, eq=False)
class Operation:
    role: Role
    code: str
    """An expression, with `$0` for the first argument, and `label?=$1` for an optional one. A law's must be true."""
    parameters: tuple[LibraryParameter, ...]
    result: Type
    raises: bool = False
    premise: str = ""
    """What must be true of the arguments. If it is not, the sequence ends."""
    functions: tuple[str, ...] = ()
    """The module's functions that it calls. A call has one, or none if the compiler has derived it."""
    is_typed: bool = False
    """Whether its code has its type without an annotation."""
    only_reads: bool = False
    """Whether it only shows its argument. What is wrong in its result has then mostly gone wrong earlier."""
    declarations: str = ""
    """What its code needs at the top level."""
    law: Law | None = None

    @property
    def required(self) -> list[Type]:
        return [each.type for each in self.parameters if not each.is_optional]


def positional(*types: Type) -> tuple[LibraryParameter, ...]:
    return tuple(LibraryParameter("", each) for each in types)


def argument(parameter: LibraryParameter, code: str) -> str:
    """Write one argument of a call."""
    return f"{parameter.name}{'?' * parameter.is_optional}={code}" if parameter.is_labelled else code


def filled(code: str, arguments: Sequence[str]) -> str:
    """Put the arguments in their places. An optional parameter's is an Option."""
    return _PLACE.sub(lambda place: arguments[int(place[1])], code)


def filled_plainly(code: str, arguments: Sequence[str | None]) -> str:
    """Put the arguments in their places as a person would, who leaves out an optional one that is None."""

    def optional(found: re.Match[str]) -> str:
        return "" if arguments[int(found[3])] is None else f"{found[1] or ''}{found[2]}=${found[3]}"

    return filled(_OPTION.sub(optional, code).replace("(, ", "("), [each or "" for each in arguments])
