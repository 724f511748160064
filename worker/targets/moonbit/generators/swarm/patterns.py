"""Patterns, arms and conditions."""

from collections.abc import Callable, Sequence

from worker.targets.moonbit.generators.swarm.builder import Builder, rule
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.check.patterns import ORDERED, binders, bits_type, covers
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.types import (
    BIGINT,
    BOOL,
    BOUNDS,
    BYTE,
    BYTES,
    CHAR,
    SCALARS,
    STRING,
    UNIT,
    Type,
    element,
    view_of,
)

ArmBody = Callable[[Scope, int], ast.Expression]

_MAX_DEPTH = 3


def pattern(b: Builder, type_: Type, *, may_bind: bool = True, depth: int = 0) -> ast.Pattern:
    if depth >= _MAX_DEPTH or (depth and b.dice.chance(0.35)) or type_ == UNIT:
        return catch_all(b, type_, may_bind=may_bind)
    if b.has("or-patterns", 0.2):
        left, right = (pattern(b, type_, may_bind=False, depth=depth + 1) for _ in range(2))
        either = ast.Either(type_, left, right)
        return ast.Alias(type_, either, b.binder(type_)) if may_bind and b.dice.chance(0.4) else either
    if variants := b.definitions.variants(type_):
        if may_bind and b.has("or-patterns", 0.15) and (shared := _shared_binder(b, type_)):
            return shared
        name, fields = b.dice.pick(list(variants.items()))
        return ast.Destructure(
            type_, name, tuple(pattern(b, f.type, may_bind=may_bind, depth=depth + 1) for f in fields)
        )
    if (item := element(type_)) and b.has("array-patterns", 0.7 if type_ in SCALARS else 1):
        return _elements(b, type_, item, may_bind, depth)
    if type_ in ORDERED and b.has("range-patterns", 0.4):
        return _between(b, type_)
    if type_ in SCALARS:
        return _constant(b, b.literal(type_))
    return catch_all(b, type_, may_bind=may_bind)


def catch_all(b: Builder, type_: Type, *, may_bind: bool = True) -> ast.Bind | ast.Wildcard:
    return b.binder(type_) if may_bind and b.dice.chance(0.7) else ast.Wildcard(type_)


def irrefutable(b: Builder, type_: Type) -> ast.Pattern:
    variants = b.definitions.variants(type_)
    if len(variants) != 1 or b.definitions.is_extensible(type_) or b.dice.chance(0.3):
        return catch_all(b, type_)
    ((name, fields),) = variants.items()
    return ast.Destructure(type_, name, tuple(irrefutable(b, field.type) for field in fields))


def _constant(b: Builder, value: ast.Literal) -> ast.Literal | ast.Variable:
    if value.type == BIGINT or not b.has("globals", 0.15):
        return value
    constant = ast.Global(b.names.plain("K"), value, is_constant=True)
    b.define(constant)
    return ast.Variable(value.type, constant.name)


def _between(b: Builder, type_: Type) -> ast.Pattern:
    low, high = sorted((b.literal(type_), b.literal(type_)), key=lambda end: int(str(end.value)))
    if low.value == high.value:
        return low
    shape = b.dice.random()
    if shape < 0.2:
        return ast.Between(type_, _constant(b, low), ast.Wildcard(type_), inclusive=False)
    start = ast.Wildcard(type_) if shape < 0.4 else _constant(b, low)
    return ast.Between(type_, start, _constant(b, high), b.dice.chance(0.5))


def _shared_binder(b: Builder, type_: Type) -> ast.Pattern | None:
    """Make an or-pattern that binds one name from either of two places."""
    places = [(name, fields, at) for name, fields in b.definitions.variants(type_).items() for at in range(len(fields))]
    if not places:
        return None
    first = b.dice.pick(places)
    binder = b.binder(first[1][first[2]].type)
    second = b.dice.pick([place for place in places if place[1][place[2]].type == binder.type])
    left, right = (
        ast.Destructure(
            type_,
            name,
            tuple(binder if i == at else pattern(b, f.type, may_bind=False, depth=2) for i, f in enumerate(fields)),
        )
        for name, fields, at in (first, second)
    )
    return ast.Either(type_, left, right)


def _elements(b: Builder, type_: Type, item: Type, may_bind: bool, depth: int) -> ast.Elements:
    rest = ast.Rest(catch_all(b, view_of(type_), may_bind=may_bind and b.has("views")))
    if item == BYTE and b.has("bit-patterns", 0.6):
        return ast.Elements(type_, (*_bit_fields(b, may_bind), rest))
    items: list[ast.Pattern | ast.Rest] = [
        pattern(b, item, may_bind=may_bind, depth=depth + 1) for _ in range(b.dice.pick((0, 1, 1, 2, 2, 3)))
    ]
    if not type_.args and b.dice.chance(0.3) and (text := b.literal(STRING if item == CHAR else BYTES)).value:
        items.insert(b.dice.between(0, len(items)), ast.Rest(text))
    if b.dice.chance(0.7):
        items.insert(b.dice.between(0, len(items)), rest)
    return ast.Elements(type_, tuple(items))


def _bit_fields(b: Builder, may_bind: bool) -> list[ast.Bits]:
    widths = [b.dice.pick((1, 3, 7, 8, 16, 24, 32, 40, 64, b.dice.between(1, 64))) for _ in range(b.dice.between(1, 2))]
    widths = [min(width, b.widest_field) for width in widths]
    widths += [-sum(widths) % 8] if sum(widths) % 8 else []
    fields = []
    for width in widths:
        signed, is_little = b.dice.chance(0.5), width % 8 == 0 and b.dice.chance(0.5)
        inner: ast.Pattern = catch_all(b, bits_type(signed, width), may_bind=may_bind)
        if b.dice.chance(0.2):
            inner = ast.Literal(inner.type, b.dice.pick((0, -1 if signed else (1 << width) - 1)))
        fields.append(ast.Bits(signed, width, "le" if is_little else "be", inner))
    return fields


def matching(b: Builder, pattern_: ast.Pattern, scope: Scope) -> Scope:
    return scope.binding(binders(pattern_, pattern_.type, b.definitions))


def condition(b: Builder, scope: Scope, size: int) -> tuple[ast.Expression, Scope]:
    """Return a condition, and the scope in which it holds."""
    if not b.has("is", 0.35):
        return b.expression(BOOL, scope, size), scope
    value = b.expression(b.any_type(scope), scope, size // 2)
    test: ast.Expression = ast.Is(BOOL, value, tested := pattern(b, value.type))
    inner = matching(b, tested, scope)
    if b.dice.chance(0.35):
        more, inner = condition(b, inner, size // 2)
        test = ast.Logic(BOOL, "&&", test, more)
    return test, inner


def _neighbours(b: Builder, type_: Type) -> list[ast.Pattern]:
    """Return enough neighbouring literals to become a jump table, around a value that the probe has."""
    middle, (least, most) = int(str(b.literal(type_).value)), BOUNDS.get(type_, (0, 0xD7FF))
    numbers = range(max(middle - b.dice.below(6), least), min(middle + 6, most + 1))
    return [ast.Literal(type_, number) for number in numbers if b.dice.chance(0.85)] or [b.literal(type_)]


def arm(b: Builder, tested: ast.Pattern, scope: Scope, size: int, body: ArmBody) -> ast.Arm:
    inner, guard = matching(b, tested, scope), None
    if b.has("match-guards", 0.4):
        guard, inner = condition(b, inner if b.has("guard-jumps") else inner.outside_loops(), max(size, 3))
        inner = inner._replace(loops=scope.loops)
    return ast.Arm(tested, guard, body(inner, size))


def arms(
    b: Builder, matched: Type, scope: Scope, size: int, body: ArmBody, given: Sequence[ast.Pattern] = ()
) -> tuple[ast.Arm, ...]:
    """Make arms that cover every value. They start with the given patterns, or else with random ones."""
    patterns = list(given) or [pattern(b, matched) for _ in range(b.dice.pick((1, 1, 2, 2, 3, 5)))]
    if matched in ORDERED and b.has("wide-matches", 0.3):
        patterns[b.dice.below(len(patterns)) :] = _neighbours(b, matched)
    share = size // (len(patterns) + 1)
    made = [arm(b, each, scope, share, body) for each in patterns]
    if not covers((each.pattern for each in made if not each.guard), matched, b.definitions):
        variants = b.definitions.variants(matched)
        last: list[ast.Pattern] = [catch_all(b, matched)]
        if variants and not b.definitions.is_extensible(matched) and b.dice.chance(0.4):
            last = [ast.Destructure(matched, n, tuple(catch_all(b, f.type) for f in fs)) for n, fs in variants.items()]
        made += [ast.Arm(each, None, body(matching(b, each, scope), share // len(last))) for each in last]
    return tuple(made)


@rule("is", 2)
def test(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    return condition(b, scope, size)[0] if type_ == BOOL else None
