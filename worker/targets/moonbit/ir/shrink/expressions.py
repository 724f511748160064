"""Put something smaller in an expression's place."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import asdict, replace

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import NOTHING, TRUE, integer, println, then
from worker.targets.moonbit.ir.operations import PRINT
from worker.targets.moonbit.ir.shrink.context import EditContext
from worker.targets.moonbit.ir.shrink.scoping import subexpressions
from worker.targets.moonbit.ir.traversal import fields_admitting, rewrite, size, walk, without
from worker.targets.moonbit.ir.types import BOOL, PRINTABLE, UNIT

_LOOK_DOWN = 3
_POSITIONAL = ("args", "values", "parameters", "fields", "variants")
"""Other nodes count on their number, so `members` drops them everywhere at once."""


def _is_compound(node: ast.Node) -> bool:
    return isinstance(node, ast.Expression) and not isinstance(node, ast.Literal | ast.Range | ast.Omitted)


def replace_by_value(node: Any, context: EditContext) -> Iterator[ast.Node | None]:
    if _is_compound(node):
        yield context.simplest_value(node)
        yield context.value_of(node) or (TRUE if node.type == BOOL else None)


def replace_by_part(node: Any, context: EditContext) -> Iterator[ast.Node | None]:
    """Yield the expressions inside it that have the same type, nearest first."""
    if not _is_compound(node):
        return
    level: list[ast.Expression] = [node]
    for _ in range(_LOOK_DOWN):
        level = [inner for outer in level for inner in subexpressions(outer)]
        yield from (inner for inner in reversed(level) if inner.type == node.type)
    if isinstance(node, ast.Statement) and node.type == UNIT:
        yield replace(node, rest=NOTHING) if not isinstance(node, ast.Then) else node.first
    if isinstance(node, ast.Let) and isinstance(node.pattern, ast.Wildcard):
        yield then(as_statement(node.value), node.rest)
        yield from (then(inner, node.rest) for inner in subexpressions(node.value))
    if isinstance(node, ast.Primitive) and node.operation == PRINT:
        yield as_statement(node.args[0])
        yield from (println(inner) for inner in subexpressions(node.args[0]) if inner.type in PRINTABLE)


def keep_only_effects(node: Any, context: EditContext) -> Iterator[ast.Node | None]:
    """Yield code that evaluates one part for its effects, and then gives the simplest value."""
    if not _is_compound(node) or size(node) < 3 or (result := context.simplest_value(node)) is None:
        return
    if any(isinstance(inner, ast.Primitive | ast.Call | ast.Apply | ast.Writing | ast.Jump) for inner in walk(node)):
        yield then(println(integer(0)), result)
    yield then(as_statement(node), result)
    for inner in subexpressions(node):
        if size(inner) > 1:
            yield then(inner, result)
            if inner.type in PRINTABLE:
                yield then(println(inner), result)


def as_statement(node: ast.Expression) -> ast.Expression:
    """Return code with the same control flow that gives no value."""
    if node.type == UNIT:
        return node
    match node:
        case ast.Then() | ast.Let() | ast.Defer() | ast.LocalFunctions():
            rest = as_statement(node.rest)
            return then(node.first, rest) if isinstance(node, ast.Then) else replace(node, type=UNIT, rest=rest)
        case ast.If(otherwise=otherwise) if otherwise:
            return ast.If(UNIT, node.condition, as_statement(node.then), as_statement(otherwise))
        case ast.Match():
            return ast.Match(UNIT, node.value, _statement_arms(node.arms))
        case ast.Try():
            body = node.body if node.noraise else as_statement(node.body)
            return ast.Try(UNIT, body, _statement_arms(node.handlers), _statement_arms(node.noraise), node.style)
        case ast.For() | ast.ForIn():
            body = rewrite(node.body, lambda n: replace(n, value=None) if _leaves(n, node.label) else n)
            return replace(node, type=UNIT, body=body, nobreak=None)
        case ast.Break() | ast.Continue() | ast.Return() | ast.Raise():
            return replace(node, type=UNIT)
        case _:
            return NOTHING if size(node) == 1 else then(node, NOTHING)


def _leaves(node: ast.Node, label: str) -> bool:
    return isinstance(node, ast.Break) and node.label == label


def _statement_arms(arms: tuple[ast.Arm, ...]) -> tuple[ast.Arm, ...]:
    return tuple(replace(arm, body=as_statement(arm.body)) for arm in arms)


def drop_one_part(node: ast.Node, context: EditContext) -> Iterator[ast.Node | None]:
    """Yield the node without one arm, item, guard, `else` or the like."""
    for name, value in asdict(node).items():
        if type(value) is tuple and value and isinstance(value[0], ast.Node) and name not in _POSITIONAL:
            yield from (replace(node, **{name: without(value, at)}) for at in range(len(value)))
        elif isinstance(value, ast.Node) and name in fields_admitting(type(node), None):
            yield replace(node, **{name: None})
    if isinstance(node, ast.Call) and node.args:
        yield replace(node, args=node.args[:-1])
    if isinstance(node, ast.Match):
        yield from (replace(node, arms=arms) for arms in _fewer(node.arms))
    if isinstance(node, ast.Try):
        yield from (replace(node, handlers=arms) for arms in _fewer(node.handlers))


def _fewer(arms: tuple[ast.Arm, ...]) -> Iterator[tuple[ast.Arm, ...]]:
    for at, arm in enumerate(arms[:-1]):
        anything = ast.Wildcard(arms[-1].pattern.type)
        yield arm, ast.Arm(anything, None, arms[-1].body)
        yield *arms[:at], ast.Arm(anything, None, arm.body)
