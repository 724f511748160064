"""`match`, often with patterns that nearly fit its value, since a random pattern fails at its first test."""

from worker.targets.moonbit.generators.swarm import patterns
from worker.targets.moonbit.generators.swarm.builder import Builder, rule, use
from worker.targets.moonbit.generators.swarm.data import opaque
from worker.targets.moonbit.generators.swarm.leaves import fresh_value
from worker.targets.moonbit.generators.swarm.observe import observe
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import block, plain_function
from worker.targets.moonbit.ir.check.patterns import ORDERED
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.numbers import is_character
from worker.targets.moonbit.ir.types import BOUNDS, BYTE, CHAR, UNIT, Type, of, view_of


@rule("match", 3, least_size=5)
def match(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression:
    matched = b.any_type(scope)
    if b.has("tuples", 0.2):
        matched = Type("Tuple", (matched, b.any_type(scope)))
        value: ast.Expression = ast.Construction(matched, "", b.expressions(matched.args, scope, size // 4))
    else:
        value = b.expression(matched, scope, size // 4)
    near = [resembling(b, value) for _ in range(b.dice.between(0, 3))]
    arms = patterns.arms(b, matched, scope, size * 3 // 4, lambda inner, n: b.expression(type_, inner, n), near)
    return ast.Match(type_, value, arms)


def match_table(b: Builder) -> ast.Expression:
    """Put a few values through one `match`, whose arms overlap and say which of them was taken."""
    types = [b.dice.pick(b.type_pool[-4:]) for _ in range(b.dice.pick((1, 1, 2, 2, 3)) if b.has("tuples") else 1)]
    matched = Type("Tuple", tuple(types)) if len(types) > 1 else types[0]
    values = [fresh_value(b, matched, Scope()) for _ in range(b.dice.between(1, 4))]
    binder = b.binder(matched)
    scope = Scope().binding_all(binder)

    def report(inner: Scope, _size: int) -> ast.Expression:
        bound = [ast.Variable(own, name) for name, own in inner.variables.items() if name not in scope.variables]
        return block([b.trace(), *(observe(b, each, inner, depth=2) for each in b.dice.some(bound, 1))])

    near = [resembling(b, b.dice.pick(values)) for _ in range(b.dice.between(2, 5))]
    chosen = ast.Match(UNIT, use(binder), patterns.arms(b, matched, scope, 8, report, near))
    if len(values) == 1:
        return ast.Let(UNIT, binder, opaque(values[0]) if b.has("opaque-values", 0.3) else values[0], chosen)
    if b.has("functions", 0.4):
        b.define(function := plain_function(b.names.fresh("f"), [binder], chosen))
        return block([ast.Call(UNIT, function.name, (value,)) for value in values])
    source = ast.Collection(of("Array", matched), tuple(values))
    return ast.ForIn(UNIT, b.names.plain("l"), None, binder, source, (), chosen, None)


def resembling(b: Builder, value: ast.Expression, *, may_bind: bool = True, depth: int = 0) -> ast.Pattern:
    """Return a pattern that the value matches, or misses in only a place or two."""
    type_, shape = value.type, b.dice.random()
    if type_ == UNIT or (depth and shape < 0.25):
        return patterns.catch_all(b, type_, may_bind=may_bind)
    if b.has("or-patterns", 0.15):
        sides = [resembling(b, value, may_bind=False, depth=depth), patterns.pattern(b, type_, may_bind=False, depth=1)]
        return ast.Either(type_, *b.dice.some(sides, 2))
    items = _items(value) if b.has("array-patterns") else None
    if shape > 0.88 or not (items is not None or isinstance(value, ast.Literal | ast.Construction)):
        return patterns.pattern(b, type_, may_bind=may_bind, depth=min(depth, 1))
    if isinstance(value, ast.Construction):
        fields = (resembling(b, arg, may_bind=may_bind, depth=depth + 1) for arg in value.args)
        return ast.Destructure(type_, value.variant, tuple(fields))
    if isinstance(value, ast.Literal) and (items is None or shape < 0.5):
        return range_around(b, value) if type_ in ORDERED and b.has("range-patterns", 0.5) else value
    inner: list[ast.Pattern | ast.Rest] = [
        resembling(b, each, may_bind=may_bind, depth=depth + 1) for each in items or ()
    ]
    if b.dice.chance(0.65):
        start, rest = (
            b.dice.between(0, len(inner)),
            patterns.catch_all(b, view_of(type_), may_bind=may_bind and b.has("views")),
        )
        inner[start : b.dice.between(start, len(inner))] = [ast.Rest(rest)]
    return ast.Elements(type_, tuple(inner))


def range_around(b: Builder, middle: ast.Literal) -> ast.Pattern:
    """Return a range that ends at the number, or just beside it."""
    type_, number = middle.type, int(str(middle.value))
    least, most = BOUNDS.get(type_, (0, 0x10FFFF))
    low, high = max(number - b.dice.below(3), least), min(number + b.dice.below(3), most)
    if low == high or (type_ == CHAR and not (is_character(low) and is_character(high))):
        return middle
    if b.dice.chance(0.2):
        return ast.Between(type_, ast.Literal(type_, low), ast.Wildcard(type_), inclusive=False)
    start = ast.Wildcard(type_) if b.dice.chance(0.2) else ast.Literal(type_, low)
    return ast.Between(type_, start, ast.Literal(type_, high), b.dice.chance(0.6))


def _items(value: ast.Expression) -> list[ast.Expression] | None:
    """Return the elements of a sequence that is written out."""
    if isinstance(value, ast.Literal) and isinstance(value.value, str):
        return [ast.Literal(CHAR, ord(character)) for character in value.value]
    if isinstance(value, ast.Literal) and isinstance(value.value, bytes):
        return [ast.Literal(BYTE, number) for number in value.value]
    if isinstance(value, ast.Collection):
        return [item for item in value.items if not isinstance(item, ast.Spread)]
    return None
