"""The table of operators and library calls. One row gives an operation's syntax, its type and its meaning."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

from worker.moonbit.types import Type, unify
from worker.moonbit.values import Value


@dataclass(frozen=True, eq=False)
class Overload:
    operation: str
    parameters: tuple[Type, ...]
    result: Type
    compute: Callable[..., Value]
    feature: str
    bound: str | None
    """The trait that its `T` must have."""
    mutates: bool
    takes_positions: bool
    """Its Int parameters are positions or counts, so only small ones make sense."""


OVERLOADS: dict[str, list[Overload]] = {}


def define(
    feature: str,
    operation: str,
    parameters: Iterable[Type],
    result: Type,
    compute: Callable[..., Value],
    *,
    bound: str | None = None,
    mutates: bool = False,
    takes_positions: bool = False,
) -> None:
    overload = Overload(operation, tuple(parameters), result, compute, feature, bound, mutates, takes_positions)
    OVERLOADS.setdefault(operation, []).append(overload)


@lru_cache(maxsize=8192)
def resolve(operation: str, arguments: tuple[Type, ...], result: Type) -> tuple[Overload, dict[Type, Type]] | None:
    for overload in OVERLOADS.get(operation, ()):
        found: dict[Type, Type] = {}
        if unify(Type("Fn", (*overload.parameters, overload.result)), Type("Fn", (*arguments, result)), found):
            return overload, found
    return None
