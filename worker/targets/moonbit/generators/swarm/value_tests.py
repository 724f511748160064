"""Test a result against the value that it must have.

Printing converts a value, which can mend one that is stored wrongly. A pattern or a comparison sees it as it is.
"""

from worker.targets.moonbit.generators.swarm.builder import Builder
from worker.targets.moonbit.generators.swarm.matches import range_around
from worker.targets.moonbit.generators.swarm.observe import observe
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import binary, called_at_once, println
from worker.targets.moonbit.ir.check.patterns import ORDERED
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.measure import has_negative_zero
from worker.targets.moonbit.ir.types import BOOL, FLOATS, NUMBERS, UNIT
from worker.targets.moonbit.semantics.constants import FirstValues


def right_values(b: Builder, code: ast.Expression) -> FirstValues:
    return FirstValues(ast.ProgramTree(tuple(b.made), called_at_once(code)))


def shown(b: Builder, value: ast.Expression, right: FirstValues, scope: Scope) -> ast.Expression:
    """Return code that tests the value, or else prints it."""
    constant = right.constant_for(value) if b.dice.chance(0.7) else None
    return (constant and _value_test(b, value, constant)) or observe(b, value, scope)


def _value_test(b: Builder, value: ast.Expression, right: ast.Expression) -> ast.Expression | None:
    """Return code that prints how the value stands to the constant `right`, or None if no test fits."""
    type_ = value.type
    if isinstance(right, ast.Literal) and type_ in FLOATS and not right.value:
        return println(binary(ast.Literal(type_, 1.0), "/", value))  # Its sign shows that of the zero.
    if type_ in (UNIT, BOOL) and b.dice.chance(0.8):
        return None
    if has_negative_zero(right) and not b.has("signed-zeros"):
        return None
    if b.has("is", 0.7) and (exact := _as_pattern(b, right)):
        is_range = isinstance(right, ast.Literal) and type_ in ORDERED and b.has("range-patterns", 0.3)
        return println(
            ast.Is(BOOL, value, range_around(b, right) if is_range and isinstance(right, ast.Literal) else exact)
        )
    if type_ in NUMBERS or (b.definitions.implements(type_, "Eq") and b.dice.chance(0.5)):
        return println(binary(value, b.dice.pick(("==", "==", "<", ">=")) if type_ in NUMBERS else "==", right))
    return None


def _as_pattern(b: Builder, constant: ast.Expression | ast.Spread) -> ast.Pattern | None:
    if isinstance(constant, ast.Literal):
        return ast.Wildcard(UNIT) if constant.type == UNIT else constant
    if isinstance(constant, ast.Construction):
        fields = [found for arg in constant.args if (found := _as_pattern(b, arg))]
        is_whole = len(fields) == len(constant.args)
        return ast.Destructure(constant.type, constant.variant, tuple(fields)) if is_whole else None
    if isinstance(constant, ast.Collection) and b.has("array-patterns"):
        items = [found for item in constant.items if (found := _as_pattern(b, item))]
        return ast.Elements(constant.type, tuple(items)) if len(items) == len(constant.items) else None
    return None
