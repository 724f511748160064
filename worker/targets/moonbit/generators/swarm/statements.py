"""Rules for blocks, branches and effects."""

from worker.targets.moonbit.generators.swarm import patterns
from worker.targets.moonbit.generators.swarm.builder import Builder, T, rule
from worker.targets.moonbit.generators.swarm.data import library_call, usable_overloads
from worker.targets.moonbit.generators.swarm.observe import observe
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import NOTHING, block, integer, then
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.operations import ARG, IGNORE, INDEX, method
from worker.targets.moonbit.ir.types import ERROR, NUMBERS, UNIT, Type, of

KEPT_CLOSURES = of("Array", of("Fn", UNIT))


@rule(weight=4, least_size=4)
def let(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression:
    value = b.expression(b.any_type(scope), scope, size * 2 // 5)
    pattern = patterns.irrefutable(b, value.type) if b.has("match", 0.3) else b.binder(value.type)
    hideable = [name for name, own in scope.variables.items() if name in scope.assignable and own != T]
    if hideable and b.has("shadowing", 0.25):
        pattern = ast.Bind(value.type, b.dice.pick(hideable))
    inner = patterns.matching(b, pattern, scope)
    if isinstance(pattern, ast.Bind):
        inner = inner.allowing_assignment(pattern.name)
    return ast.Let(type_, pattern, value, b.expression(type_, inner, size * 3 // 5))


@rule(weight=3, least_size=4)
def statement_first(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression:
    first, rest = b.split(size, 2)
    return then(statement(b, scope, first), b.expression(type_, scope, rest))


def statement(b: Builder, scope: Scope, size: int) -> ast.Expression:
    kind = b.dice.random()
    if KEPT_CLOSURES in scope.variables.values() and b.dice.chance(0.6):
        return _keeping_a_closure(b, scope, size)
    if kind < 0.4 and b.has("assignment") and (node := assignment(b, UNIT, scope, size)):
        return node
    if kind < 0.6 and b.has("effects"):
        return observe(b, b.expression(b.any_type(scope), scope, size), scope, depth=1)
    return b.expression(UNIT, scope, size)


def _keeping_a_closure(b: Builder, scope: Scope, size: int) -> ast.Expression:
    """Keep a closure that prints some of the newest variables, to be called when their scope has ended."""
    variables = [ast.Variable(own, name) for name, own in scope.variables.items()]
    kept = [each for each in variables if each.type == KEPT_CLOSURES][-1]
    captured = b.dice.some([each for each in variables if each.type != KEPT_CLOSURES][-3:], 2)
    inner = scope.in_function(UNIT, None)
    change = [assignment(b, UNIT, inner, 2)] if b.has("assignment", 0.3) else []
    body = block([*filter(None, change), *(observe(b, each, inner, depth=2) for each in captured)])
    keep = ast.Primitive(UNIT, method("push", ARG), (kept, ast.Lambda(KEPT_CLOSURES.args[0], (), body, is_arrow=True)))
    return then(keep, b.expression(UNIT, scope, size // 2))


@rule("effects", 2, least_size=2)
def trace(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression:
    return b.traced(b.expression(type_, scope, size - 1))


@rule("dropped-values", 2, least_size=4)
def drop(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression:
    value = b.expression(b.any_type(scope), scope, size * 3 // 5)
    rest = b.expression(type_, scope, size * 2 // 5)
    if b.dice.chance(0.3):
        return then(ast.Primitive(UNIT, IGNORE, (value,)), rest)
    return ast.Let(type_, patterns.irrefutable(b, value.type), value, rest)


@rule("assignment", 4, least_size=2)
def assignment(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    if type_ != UNIT:
        return None
    targets: list[ast.Expression] = []
    for name, own in scope.variables.items():
        variable = ast.Variable(own, name)
        targets += [variable] * (name in scope.assignable)
        if b.definitions.has_mutable_fields(own):
            targets += [ast.Project(field.type, variable, at) for at, field in enumerate(b.definitions.fields(own))]
        elif own.name in ("Array", "FixedArray"):
            targets += [ast.Primitive(own.args[0], INDEX, (variable, integer(b.dice.below(2))))] * 2
    if not targets:
        return None
    target = b.dice.pick(targets)
    if isinstance(target, ast.Project) and b.dice.chance(0.3):
        target = ast.Project(target.type, b.expression(target.target.type, scope, size // 2), target.index)
    elif isinstance(target, ast.Primitive) and b.has("effects", 0.3):
        target = ast.Primitive(target.type, INDEX, tuple(map(b.traced, target.args)))
    is_compound = target.type in NUMBERS and b.dice.chance(0.5)
    value = b.expression(target.type, scope, size)
    return ast.Assign(UNIT, target, b.dice.pick(("+", "-", "*")) if is_compound else "", value)


def assignment_into(b: Builder, holder: Type, scope: Scope) -> ast.Expression | None:
    """Assign to a field or an element of a value that is no variable."""
    whole = b.leaf(holder, scope)
    if b.definitions.has_mutable_fields(holder):
        index, field = b.dice.pick(list(enumerate(b.definitions.fields(holder))))
        target: ast.Expression = ast.Project(field.type, whole, index)
    elif holder.name in ("Array", "FixedArray"):
        target = ast.Primitive(holder.args[0], INDEX, (whole, integer(0)))
    else:
        return None
    return ast.Assign(
        UNIT, target, "+" if target.type in NUMBERS and b.dice.chance(0.4) else "", b.leaf(target.type, scope)
    )


@rule("mutable-payloads", 4)
def set_payload(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    places = [
        (ast.Variable(own, name), variant, index, field.type)
        for name, own in scope.variables.items()
        for variant in b.definitions.variants(own)
        for index, field in b.definitions.mutable_payload(own, variant).items()
    ]
    if not places:
        return None
    target, variant, index, wanted = b.dice.pick(places)
    store = ast.SetPayload(UNIT, target, variant, index, b.expression(wanted, scope, size // 2))
    return then(store, b.expression(type_, scope, size // 2))


@rule("array-library", 2)
def mutation(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    owned = {own.name for own in scope.variables.values()}
    choices = [o for o in usable_overloads(b.features) if o.mutates and o.parameters[0].name in owned]
    call = library_call(b, b.dice.pick(choices), None, scope, min(size // 2, 2)) if choices else None
    return call and then(call, b.expression(type_, scope, size // 2))


@rule(weight=3, least_size=4)
def branch(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression:
    test, inner = patterns.condition(b, scope, size // 3)
    otherwise = None if type_ == UNIT and b.dice.chance(0.5) else b.expression(type_, scope, size // 3)
    return ast.If(type_, test, b.expression(type_, inner, size // 3), otherwise)


@rule("guard", 1, least_size=5)
def guard(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression:
    test, inner = patterns.condition(b, scope, size // 3)
    return ast.Guard(type_, test, b.expression(type_, scope, size // 4), b.expression(type_, inner, size // 2))


@rule("defer", 1, least_size=5)
def defer(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression:
    return ast.Defer(type_, _cleanup(b, scope, size // 3), b.expression(type_, scope, size * 2 // 3))


def _cleanup(b: Builder, scope: Scope, size: int) -> ast.Expression:
    action = statement(b, scope.in_cleanup() if b.has("nocancel") else scope.sealed(), size)
    return b.trace() if action == NOTHING else action


@rule("errdefer", 2, least_size=5)
def errdefer(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    if scope.raises != ERROR:
        return None
    return ast.Defer(type_, _cleanup(b, scope, size // 4), b.expression(type_, scope, size), is_for_errors=True)
