"""Shorthands for the nodes that generators and reducers make most."""

from collections.abc import Sequence

from worker.moonbit.syntax import Expression, Let, Literal, Primitive, Then, Wildcard
from worker.moonbit.types import BOOL, INT, STRING, UNIT

NOTHING = Literal(UNIT, None)
TRUE = Literal(BOOL, True)
PRINT = "println({0})"
INDEX = "{0}[{1}]"


def integer(value: int) -> Literal:
    return Literal(INT, value)


def text(value: str) -> Literal:
    return Literal(STRING, value)


def println(value: Expression) -> Primitive:
    return Primitive(UNIT, PRINT, (value,))


def binary(left: Expression, operator: str, right: Expression) -> Primitive:
    is_comparison = operator in ("==", "!=", "<", "<=", ">", ">=")
    return Primitive(BOOL if is_comparison else left.type, f"{{0}} {operator} {{1}}", (left, right))


def negation(value: Expression) -> Primitive:
    return Primitive(BOOL, "!{0}", (value,))


def then(first: Expression, rest: Expression) -> Expression:
    """Evaluates `first`, of any type, for its effects alone."""
    if first.type != UNIT:
        return Let(rest.type, Wildcard(first.type), first, rest)
    return first if rest == NOTHING else Then(rest.type, first, rest)


def block(steps: Sequence[Expression], result: Expression = NOTHING) -> Expression:
    for step in reversed(steps):
        result = then(step, result)
    return result
