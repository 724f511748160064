"""Put something smaller in an expression's place."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import asdict, replace

from worker.moonbit import syntax as s
from worker.moonbit.build import NOTHING, PRINT, TRUE, integer, println, then
from worker.moonbit.shrink.passes import Facts
from worker.moonbit.shrink.scoping import subexpressions
from worker.moonbit.tree import rewrite, size, walk
from worker.moonbit.types import BOOL, PRINTABLE, UNIT

_LOOK_DOWN = 3
_LISTS = ("arms", "handlers", "noraise", "items", "parts", "functions", "definitions")
_OPTIONAL = ("guard", "otherwise", "nobreak", "position", "step", "default")


def _is_compound(node: s.Node) -> bool:
    return isinstance(node, s.Expression) and not isinstance(node, s.Literal | s.Range)


def replace_by_value(node: Any, facts: Facts) -> Iterator[s.Node | None]:
    if _is_compound(node):
        yield facts.plainest(node)
        yield facts.value_of(node) or (TRUE if node.type == BOOL else None)


def replace_by_part(node: Any, facts: Facts) -> Iterator[s.Node | None]:
    """By an expression inside it that has the same type, nearest first."""
    if not _is_compound(node):
        return
    level: list[s.Expression] = [node]
    for _ in range(_LOOK_DOWN):
        level = [inner for outer in level for inner in subexpressions(outer)]
        yield from (inner for inner in reversed(level) if inner.type == node.type)
    if isinstance(node, s.Statement) and node.type == UNIT:
        yield replace(node, rest=NOTHING) if not isinstance(node, s.Then) else node.first
    if isinstance(node, s.Let) and isinstance(node.pattern, s.Wildcard):
        yield then(as_statement(node.value), node.rest)
        yield from (then(inner, node.rest) for inner in subexpressions(node.value))
    if isinstance(node, s.Primitive) and node.operation == PRINT:
        yield as_statement(node.args[0])
        yield from (println(inner) for inner in subexpressions(node.args[0]) if inner.type in PRINTABLE)


def keep_only_effects(node: Any, facts: Facts) -> Iterator[s.Node | None]:
    """One part, evaluated and dropped, and then a plain value. The plainest effect is a printed 0."""
    if not _is_compound(node) or size(node) < 3 or (result := facts.plainest(node)) is None:
        return
    if any(isinstance(inner, s.Primitive | s.Call | s.Apply | s.Assign | s.Jump) for inner in walk(node)):
        yield then(println(integer(0)), result)
    yield then(as_statement(node), result)
    for inner in subexpressions(node):
        if size(inner) > 1:
            yield then(inner, result)
            if inner.type in PRINTABLE:
                yield then(println(inner), result)


def as_statement(node: s.Expression) -> s.Expression:
    """The same control flow, giving no value."""
    if node.type == UNIT:
        return node
    match node:
        case s.Then() | s.Let() | s.Defer() | s.LocalFunctions():
            rest = as_statement(node.rest)
            return then(node.first, rest) if isinstance(node, s.Then) else replace(node, type=UNIT, rest=rest)
        case s.If(otherwise=otherwise) if otherwise:
            return s.If(UNIT, node.condition, as_statement(node.then), as_statement(otherwise))
        case s.Match():
            return s.Match(UNIT, node.value, _statement_arms(node.arms))
        case s.Try():
            body = node.body if node.noraise else as_statement(node.body)
            return s.Try(UNIT, body, _statement_arms(node.handlers), _statement_arms(node.noraise), node.style)
        case s.For() | s.ForIn():
            body = rewrite(node.body, lambda n: replace(n, value=None) if _leaves(n, node.label) else n)
            return replace(node, type=UNIT, body=body, nobreak=None)
        case s.Break() | s.Continue() | s.Return() | s.Raise():
            return replace(node, type=UNIT)
        case _:
            return NOTHING if size(node) == 1 else then(node, NOTHING)


def _leaves(node: s.Node, label: str) -> bool:
    return isinstance(node, s.Break) and node.label == label


def _statement_arms(arms: tuple[s.Arm, ...]) -> tuple[s.Arm, ...]:
    return tuple(replace(arm, body=as_statement(arm.body)) for arm in arms)


def drop_one_part(node: s.Node, facts: Facts) -> Iterator[s.Node | None]:
    """An arm, an item, a guard, an `else` and the like."""
    for name, value in asdict(node).items():
        if name in _LISTS:
            yield from (replace(node, **{name: value[:at] + value[at + 1 :]}) for at in range(len(value)))
        elif name in _OPTIONAL and value and not isinstance(node, s.Guard):
            yield replace(node, **{name: None})
    if isinstance(node, s.Comprehension):
        yield replace(node, condition=None)
    if isinstance(node, s.Call) and node.args:
        yield replace(node, args=node.args[:-1])
    if isinstance(node, s.For):
        for at in range(len(node.variables)):
            yield replace(node, variables=node.variables[:at] + node.variables[at + 1 :])
    if isinstance(node, s.Match | s.Try):
        field = "arms" if isinstance(node, s.Match) else "handlers"
        arms = getattr(node, field)
        for at, arm in enumerate(arms[:-1]):
            last = s.Arm(s.Wildcard(arms[-1].pattern.type), None, arms[-1].body)
            yield replace(node, **{field: (arm, last)})
            yield replace(node, **{field: (*arms[:at], s.Arm(last.pattern, None, arm.body))})
