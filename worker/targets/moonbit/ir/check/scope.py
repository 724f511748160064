"""What an expression may use and where it may jump, at one place in a program."""

from collections.abc import Mapping
from typing import NamedTuple

from worker.targets.moonbit.ir.ast import Bind, Expression, Wildcard
from worker.targets.moonbit.ir.types import ERROR, Type


class IllTyped(Exception):
    culprit: Expression | None = None
    """The innermost expression that is wrong."""


def expect(condition: object, rule: str) -> None:
    if not condition:
        raise IllTyped(rule)


class LoopTarget(NamedTuple):
    label: str
    result: Type | None
    """What `break` takes."""
    variables: tuple[Type, ...]
    """What `continue` takes."""
    needs_values: bool = False
    is_block: bool = False
    """A labelled block can be left, but not continued."""


class Scope(NamedTuple):
    variables: Mapping[str, Type] = {}
    assignable: frozenset[str] = frozenset()
    loops: tuple[LoopTarget, ...] = ()
    returns: Type | None = None
    raises: Type | None = None
    bounds: Mapping[Type, str | None] = {}
    """The type variables that are declared here."""
    is_async: bool = False
    is_nocancel: bool = False
    callback: Bind | None = None
    """For a generator: the parameter of a `raise?` function, which may be called but not passed on."""

    def binding(self, names: Mapping[str, Type]) -> "Scope":
        if not names:
            return self
        return self._replace(variables={**self.variables, **names}, assignable=self.assignable - names.keys())

    def binding_all(self, *binders: Bind | Wildcard | None) -> "Scope":
        return self.binding({binder.name: binder.type for binder in binders if isinstance(binder, Bind)})

    def allowing_assignment(self, name: str) -> "Scope":
        return self._replace(assignable=self.assignable | {name})

    def inside(self, loop: LoopTarget) -> "Scope":
        return self._replace(loops=(*self.loops, loop))

    def in_function(self, returns: Type | None, raises: Type | None, *, is_async: bool = False) -> "Scope":
        return self._replace(loops=(), returns=returns, raises=raises, is_async=is_async, is_nocancel=False)

    def in_function_of(self, type_: Type) -> "Scope":
        return self.in_function(type_.result, type_.raises, is_async=type_.is_async)

    def outside_loops(self) -> "Scope":
        return self._replace(loops=())

    def in_cleanup(self) -> "Scope":
        """Return this scope for the action of a `defer`, which may wait but not jump."""
        return self._replace(loops=(), returns=None, raises=None)

    def sealed(self) -> "Scope":
        """Return this scope for a place that nothing may jump out of."""
        return self.in_function(None, None)

    def may_raise(self, error: Type | None) -> bool:
        return error is None or self.raises in (error, ERROR)

    def may_wait_for(self, function: Type, *, is_nocancel: bool = False) -> bool:
        return not function.is_async or (self.is_async and (is_nocancel or not self.is_nocancel))

    def may_call(self, function: Type) -> bool:
        return self.may_raise(function.raises) and self.may_wait_for(function)
