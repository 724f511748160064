"""Shorthands for the nodes that generators and reducers make most."""

from collections.abc import Sequence

from worker.targets.moonbit.ir.ast import (
    Apply,
    Bind,
    Expression,
    Function,
    Lambda,
    Let,
    Literal,
    Parameter,
    Primitive,
    Then,
    Wildcard,
)
from worker.targets.moonbit.ir.operations import NOT, PRINT, infix
from worker.targets.moonbit.ir.types import BOOL, INT, STRING, UNIT, Type, function_of

NOTHING = Literal(UNIT, None)
TRUE = Literal(BOOL, True)


def integer(value: int) -> Literal:
    return Literal(INT, value)


def text(value: str) -> Literal:
    return Literal(STRING, value)


def println(value: Expression) -> Primitive:
    return Primitive(UNIT, PRINT, (value,))


def binary(left: Expression, operator: str, right: Expression) -> Primitive:
    is_comparison = operator in ("==", "!=", "<", "<=", ">", ">=")
    return Primitive(BOOL if is_comparison else left.type, infix(operator), (left, right))


def negation(value: Expression) -> Primitive:
    return Primitive(BOOL, NOT, (value,))


def then(first: Expression, rest: Expression) -> Expression:
    """Return code that evaluates `first`, of any type, for its effects alone, and then `rest`."""
    if first.type != UNIT:
        return Let(rest.type, Wildcard(first.type), first, rest)
    return first if rest == NOTHING else Then(rest.type, first, rest)


def block(steps: Sequence[Expression], result: Expression = NOTHING) -> Expression:
    for step in reversed(steps):
        result = then(step, result)
    return result


def plain_function(name: str, binders: Sequence[Bind], body: Expression, like: Type | None = None) -> Function:
    """Return a function of positional parameters. It raises, and is `async`, if the function type `like` does."""
    raises, is_async = (like.raises, like.is_async) if like else (None, False)
    return Function(name, tuple(map(Parameter, binders)), body.type, body, raises, is_async=is_async)


def called_at_once(body: Expression) -> Apply:
    """Return code that runs the body as a function of its own."""
    return Apply(body.type, Lambda(function_of((), body.type), (), body), ())
