"""Probes of a few single operations. They are far cheaper than computations, and so can try many more."""

from worker.targets.moonbit.generators.swarm import data, functions, operands, statements, traits
from worker.targets.moonbit.generators.swarm.builder import Builder
from worker.targets.moonbit.generators.swarm.closures import apply
from worker.targets.moonbit.generators.swarm.value_tests import right_values, shown
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import block
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.features import Feature
from worker.targets.moonbit.ir.library import Overload

_ROWS = 3
_TRIES = 12
# The compiler writes the code of most of these itself. The others are functions like any other.
_BUILT_IN: tuple[Feature, ...] = (
    "core",
    "core",
    "division",
    "bits",
    "arrays",
    "array-library",
    "views",
    "bytes",
    "string",
)


def value_table(b: Builder) -> ast.Expression:
    """Call the library on boundary values, which the optimiser may or may not know."""
    rows = []
    for _ in range(2):
        overload = _overload(b, [each for each in data.usable_overloads(b.features) if not each.mutates])
        for _ in range(2):
            if call := data.library_call(b, overload, None, Scope(), 0):
                args = tuple(data.opaque(arg) if b.has("opaque-values", 0.4) else arg for arg in call.args)
                rows.append(_shown(b, ast.Primitive(call.type, call.operation, args), Scope()))
    return block(rows)


def order_table(b: Builder) -> ast.Expression:
    """Give the operands of each operation an effect, so that their order shows, and any that is dropped or repeated."""
    b.trace_odds, scope = 0, Scope(is_async=b.is_async)
    rows: list[ast.Expression] = []
    for _ in range(_TRIES):
        if len(rows) < _ROWS and (node := _operation(b, scope)) and operands.has_several_operands(node):
            overwritten = b.has("assignment", 0.35) and operands.with_an_overwritten_operand(b, node)
            rows.append(_shown(b, overwritten, scope) if overwritten else _traced(b, node, scope))
    return b.task(block(rows)) if b.is_async else block(rows)


def _traced(b: Builder, node: ast.Expression, scope: Scope) -> ast.Expression:
    node = operands.with_traced_operands(b, node)
    return block([node]) if b.has("dropped-values", 0.4) else _shown(b, node, scope)


def _shown(b: Builder, value: ast.Expression, scope: Scope) -> ast.Expression:
    code = block([value])
    return shown(b, value, right_values(b, b.task(code) if scope.is_async else code), scope)


def _overload(b: Builder, overloads: list[Overload]) -> Overload:
    """Pick a feature first, or the many integer operations would crowd out the rest."""
    features = list(dict.fromkeys(overload.feature for overload in overloads))
    features += [each for each in _BUILT_IN if each in features] * 2
    feature = b.dice.pick(b.favouring_focus(features, lambda own: own))
    return b.dice.pick([overload for overload in overloads if overload.feature == feature])


def _operation(b: Builder, scope: Scope) -> ast.Expression | None:
    if b.dice.chance(0.5):
        overloads = [each for each in data.usable_overloads(b.features) if len(each.parameters) > 1]
        return data.library_call(b, _overload(b, overloads), None, scope, 0)
    type_ = b.dice.pick(b.type_pool[-3:])
    if b.has("assignment", 0.2):
        return statements.assignment_into(b, type_, scope)
    makers = [data.construct, data.construct, data.update, *[functions.call] * 2 * b.has("functions")]
    makers += (
        [apply] * b.has("closures") + [traits.trait_call] * b.has("traits") + [traits.operator] * b.has("operators")
    )
    return b.dice.pick(makers)(b, type_, scope, 3)
