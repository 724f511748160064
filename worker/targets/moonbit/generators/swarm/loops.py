"""Loops of every form, each with a bound on its rounds."""

from typing import get_args

from worker.targets.moonbit.generators.swarm import patterns
from worker.targets.moonbit.generators.swarm.builder import Builder, rule, use
from worker.targets.moonbit.generators.swarm.data import opaque
from worker.targets.moonbit.generators.swarm.statements import KEPT_CLOSURES, statement
from worker.targets.moonbit.generators.swarm.type_pool import is_allowed
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import binary, block, integer, println, then
from worker.targets.moonbit.ir.check.expressions import LISTED_TYPES, RANGE_TYPES
from worker.targets.moonbit.ir.check.scope import LoopTarget, Scope
from worker.targets.moonbit.ir.traversal import walk
from worker.targets.moonbit.ir.types import BOOL, BOUNDS, INT, UNIT, Type, element, of

_MAX_NESTING = 2
_MAX_SPAN = 3
_RANGE_OPERATORS: tuple[ast.RangeOperator, ...] = get_args(ast.RangeOperator)


def _target(b: Builder, type_: Type, variables: tuple[Type, ...] = ()) -> LoopTarget:
    return LoopTarget(b.names.plain("l"), None if type_ == UNIT and b.dice.chance(0.7) else type_, variables)


def _nobreak(b: Builder, loop: LoopTarget, scope: Scope, size: int) -> ast.Expression | None:
    return b.expression(loop.result, scope, size // 4) if loop.result else None


def _rounds(b: Builder) -> ast.Expression:
    rounds = integer(b.dice.between(0, 3))
    return opaque(rounds) if b.has("opaque-values", 0.3) else rounds


def _variable(b: Builder, binder: ast.Bind, outer: Scope, inner: Scope, size: int) -> ast.LoopVariable:
    step = b.expression(binder.type, inner.outside_loops(), size // 6) if b.dice.chance(0.7) else None
    return ast.LoopVariable(binder, b.expression(binder.type, outer.outside_loops(), size // 8), step)


@rule("while", 1, least_size=6)
def while_loop(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    if len(scope.loops) >= _MAX_NESTING:
        return None
    counter, loop = b.binder(INT), _target(b, type_)
    outer = inner = scope.binding_all(counter)
    test: ast.Expression = binary(use(counter), "<", _rounds(b))
    if b.dice.chance(0.4):
        more, inner = patterns.condition(b, outer.outside_loops(), size // 4)
        test = ast.Logic(BOOL, "&&", test, more)
    body = statement(b, inner._replace(loops=(*scope.loops, loop)), size // 2)
    counted = then(ast.Assign(UNIT, use(counter), "+", integer(1)), body)
    return ast.Let(
        type_, counter, integer(0), ast.For(type_, loop.label, (), test, counted, _nobreak(b, loop, outer, size))
    )


@rule("for", 1.2, least_size=6)
def for_loop(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    if len(scope.loops) >= _MAX_NESTING:
        return None
    counter = b.binder(INT)
    others = [b.binder(b.dice.pick((type_, b.any_type(scope)))) for _ in range(b.dice.between(0, 2))]
    inner = scope.binding_all(counter, *others)
    variables = [ast.LoopVariable(counter, integer(0), binary(use(counter), "+", integer(1)))]
    variables += (_variable(b, other, scope, inner, size) for other in others)
    loop = _target(b, type_, tuple(variable.binder.type for variable in variables))
    inside = inner.inside(loop)
    body = statement(b, inside, size // 2)
    if b.has("jumps", 0.4):
        values = (binary(use(counter), "+", integer(1)), *b.expressions(loop.variables[1:], inside, size // 6))
        body = then(body, ast.If(UNIT, b.expression(BOOL, inside, 3), ast.Continue(UNIT, loop.label, values), None))
    test = binary(use(counter), "<", _rounds(b))
    return ast.For(type_, loop.label, tuple(variables), test, body, _nobreak(b, loop, inner, size))


def _range(b: Builder) -> ast.Range:
    """Draw a range of a few numbers, now and then at the very limit of their type."""
    type_ = b.dice.pick([INT, *(t for t in RANGE_TYPES if is_allowed(t, b.features))])
    (least, most), span = BOUNDS[type_], b.dice.between(0, _MAX_SPAN)
    low = b.dice.pick((least, most - span, most // 2) if b.dice.chance(0.2) else (0, 1, 1, max(least, -2) or 1))
    ends: list[ast.Expression] = [ast.Literal(type_, low), ast.Literal(type_, low + span)]
    ends = [opaque(end) if b.has("opaque-values", 0.3) else end for end in ends]
    ends = list(map(b.perhaps_traced, ends))
    operator = b.dice.pick(_RANGE_OPERATORS)
    start, end = reversed(ends) if operator.startswith(">") != b.dice.chance(0.1) else ends
    return ast.Range(of("Range", type_), operator, start, end)


def _source(b: Builder, scope: Scope, size: int) -> ast.Expression | None:
    sequences = [type_ for type_ in (*b.type_pool, *scope.variables.values()) if element(type_)]
    if sequences and b.has("for-in", 0.6):
        return b.expression(b.dice.pick(sequences), scope, size)
    return _range(b) if b.has("range-loops") else None


@rule(weight=2, least_size=6)
def for_in(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    source = _source(b, scope.outside_loops(), size // 4)
    if len(scope.loops) >= _MAX_NESTING or not source:
        return None
    binder = patterns.catch_all(b, element(source.type) or INT)
    if isinstance(source, ast.Range) and _is_near_a_limit(source):
        return then(_counted_rounds(b, binder, source), b.expression(type_, scope, size // 2))
    count = b.dice.between(1, 2) if b.has("loop-accumulators", 0.4) else 0
    carried = [b.binder(b.dice.pick((type_, b.any_type(scope)))) for _ in range(count)]
    loop = _target(b, type_, tuple(each.type for each in carried))
    position = b.binder(INT) if source.type.name in LISTED_TYPES and b.dice.chance(0.3) else None
    inner = scope.binding_all(binder, position, *carried)
    variables = tuple(_variable(b, each, scope, inner, size) for each in carried)
    body = statement(b, inner.inside(loop), size // 2)
    if carried and b.has("jumps", 0.6):
        body = then(body, ast.Continue(UNIT, loop.label, b.expressions(loop.variables, inner.inside(loop), size // 6)))
    nobreak = _nobreak(b, loop, scope.binding_all(*carried), size)
    return ast.ForIn(type_, loop.label, position, binder, source, variables, body, nobreak)


def _is_near_a_limit(source: ast.Range) -> bool:
    ends = (node.value for node in walk(source) if isinstance(node, ast.Literal) and node.type == source.type.args[0])
    return any(end in BOUNDS[source.type.args[0]] for end in ends)


def _counted_rounds(b: Builder, binder: ast.Bind | ast.Wildcard, source: ast.Range) -> ast.Expression:
    """Loop over a range, but stop soon after its end. A loop that never ends would cost a timeout on each backend."""
    rounds, label = b.binder(INT), b.names.plain("l")
    stop = ast.If(UNIT, binary(use(rounds), ">", integer(_MAX_SPAN + 1)), ast.Break(UNIT, label, None), None)
    body = block([println(use(rounds)), ast.Assign(UNIT, use(rounds), "+", integer(1)), stop])
    return ast.Let(UNIT, rounds, integer(0), ast.ForIn(UNIT, label, None, binder, source, (), body, None))


@rule("closures", 1, least_size=6)
def escaping_closures(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    """Make a loop that keeps closures from its rounds, and call them when it has ended."""
    kept, each = b.binder(KEPT_CLOSURES), b.binder(KEPT_CLOSURES.args[0])
    makers = [for_in, *[while_loop] * b.has("while"), *[for_loop] * b.has("for"), *[functional_loop] * b.has("loop")]
    if not b.has("arrays") or not (loop := b.dice.pick(makers)(b, UNIT, scope.binding_all(kept), size)):
        return None
    calls = ast.ForIn(UNIT, b.names.plain("l"), None, each, use(kept), (), ast.Apply(UNIT, use(each), ()), None)
    return ast.Let(type_, kept, ast.Collection(kept.type, ()), block([loop, calls], b.expression(type_, scope, 2)))


@rule("comprehensions", 5, least_size=4)
def comprehension(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    is_rich, item = b.has("rich-comprehensions"), element(type_)
    scope = scope.outside_loops() if is_rich else scope.sealed()
    if not item or type_.name not in (LISTED_TYPES if is_rich else ("Array",)):
        return None
    if not (source := _source(b, scope, size // 3)) or (isinstance(source, ast.Range) and _is_near_a_limit(source)):
        return None
    binder = patterns.catch_all(b, element(source.type) or INT)
    inner, test = scope.binding_all(binder), None
    if b.dice.chance(0.4):
        test, inner = patterns.condition(b, inner, size // 3)
    return ast.Comprehension(type_, binder, source, test, b.expression(item, inner, size // 2))


@rule("loop", 0.8, least_size=8)
def functional_loop(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    """Make a `loop` whose state is a counter and a value."""
    if len(scope.loops) >= _MAX_NESTING:
        return None
    carried = b.dice.pick((type_, b.any_type(scope)))
    state = of("Tuple", INT, carried)
    loop = LoopTarget(b.names.plain("l"), type_, (state,), needs_values=True)
    fuel, last, current = b.binder(INT), b.binder(carried), b.binder(carried)
    inner = scope.binding_all(fuel, current).inside(loop)
    following = ast.Construction(
        state, "", (binary(use(fuel), "-", integer(1)), b.expression(carried, inner, size // 2))
    )
    arms = (
        ast.Arm(
            ast.Destructure(state, "", (integer(0), last)),
            None,
            b.expression(type_, scope.binding_all(last).inside(loop), size // 4),
        ),
        ast.Arm(ast.Destructure(state, "", (fuel, current)), None, ast.Continue(type_, loop.label, (following,))),
    )
    return ast.Loop(
        type_,
        loop.label,
        ast.Construction(state, "", (_rounds(b), b.expression(carried, scope.outside_loops(), size // 4))),
        arms,
    )
