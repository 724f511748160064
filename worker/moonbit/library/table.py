"""The table of operators and library calls. One row gives an operation's syntax, its type and its meaning."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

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
    construct: str | None
    """What a report calls it, if not by its function's name."""

    @cached_property
    def raises(self) -> bool:
        return any(parameter.name == "RaisingFn" for parameter in self.parameters)

    @cached_property
    def reads_early(self) -> bool:
        """It calls something on its first operand before the second is evaluated."""
        before, second, _ = self.operation.partition("{1}")
        return bool(second) and before.count("(") > 1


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
    construct: str | None = None,
) -> None:
    overload = Overload(
        operation, tuple(parameters), result, compute, feature, bound, mutates, takes_positions, construct
    )
    OVERLOADS.setdefault(operation, []).append(overload)


@lru_cache(maxsize=8192)
def resolve(operation: str, arguments: tuple[Type, ...], result: Type) -> tuple[Overload, dict[Type, Type]] | None:
    for overload in OVERLOADS.get(operation, ()):
        found: dict[Type, Type] = {}
        if unify(Type("Fn", (*overload.parameters, overload.result)), Type("Fn", (*arguments, result)), found):
            return overload, found
    return None
