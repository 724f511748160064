"""Leaving early, from any depth of any expression: `break`, `continue`, `return`, `raise`, and `try`."""

from worker.targets.moonbit.generators.swarm import functions, patterns
from worker.targets.moonbit.generators.swarm.builder import Builder, rule
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import then
from worker.targets.moonbit.ir.check.errors import may_catch
from worker.targets.moonbit.ir.check.expressions import names_errors
from worker.targets.moonbit.ir.check.scope import LoopTarget, Scope
from worker.targets.moonbit.ir.types import ERROR, UNIT, Type


def _jump(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    errors = list(filter(scope.may_raise, b.errors))
    ways = ["raise"] * 2 * bool(errors)
    if b.has("jumps"):
        ways += ["return"] * bool(scope.returns) + ["loop"] * 3 * bool(scope.loops)
    match b.dice.pick(ways) if ways else None:
        case "raise":
            error = b.dice.pick(errors)
            if caught := [name for name, own in scope.variables.items() if own == error]:
                return ast.Raise(type_, ast.Variable(error, caught[-1]))
            name, fields = b.dice.pick(list(b.definitions.variants(error).items()))
            return ast.Raise(type_, ast.Construction(error, name, b.expressions([f.type for f in fields], scope, size)))
        case "return" if scope.returns:
            return ast.Return(type_, b.expression(scope.returns, scope, size))
        case "loop":
            loop = b.dice.pick(scope.loops)
            if not (loop.needs_values or loop.is_block) and b.dice.chance(0.4):
                return ast.Continue(type_, loop.label, ())
            return ast.Break(type_, loop.label, loop.result and b.expression(loop.result, scope, size))
        case _:
            return None


@rule(weight=3.5, least_size=3)
def jump(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    shape = b.dice.random()
    leaving = _jump(b, UNIT if shape < 0.45 else type_, scope, size // 3)
    if leaving is None or shape > 0.88:
        return leaving
    test, inner = patterns.condition(b, scope, size // 3)
    if shape < 0.45:
        return then(ast.If(UNIT, test, leaving, None), b.expression(type_, scope, size // 2))
    if b.has("guard", 0.3):
        return ast.Guard(type_, test, leaving, b.expression(type_, inner, size // 2))
    return ast.If(type_, test, b.expression(type_, inner, size // 2), leaving)


@rule("labelled-blocks", 1.5, least_size=6)
def labelled_block(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    target = LoopTarget(b.names.plain("l"), type_, (), is_block=True)
    inner = scope.inside(target)
    test, tested = patterns.condition(b, inner, size // 4)
    leaving = ast.If(UNIT, test, ast.Break(UNIT, target.label, b.expression(type_, tested, size // 4)), None)
    return ast.LabelledBlock(type_, target.label, then(leaving, b.expression(type_, inner, size // 2)))


def _handler(b: Builder, *, may_bind: bool = True) -> ast.Pattern:
    error = b.dice.pick(b.errors)
    if may_bind and b.has("or-patterns", 0.15):
        return ast.Either(ERROR, _handler(b, may_bind=False), _handler(b, may_bind=False))
    if not b.has("error-type-patterns", 0.35):
        return patterns.pattern(b, error, may_bind=may_bind)
    whole = ast.AnyVariant(error)
    return ast.Alias(error, whole, b.binder(error)) if may_bind and b.dice.chance(0.5) else whole


@rule("errors", 3.5, least_size=5)
def attempt(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    if not b.errors:
        return None
    has_noraise = b.dice.chance(0.35)
    body_type = b.any_type(scope) if has_noraise else type_
    inner = scope._replace(raises=ERROR)
    body = (b.dice.chance(0.5) and functions.call(b, body_type, inner, size // 2)) or b.expression(
        body_type, inner, size // 2
    )
    if not has_noraise and b.dice.chance(0.15):
        return ast.Try(type_, body, ())

    def result(within: Scope, share: int) -> ast.Expression:
        return b.expression(type_, within, share)

    caught: list[ast.Arm] = []
    for _ in range(b.dice.pick((0, 1, 1, 2, 3))):
        arm = patterns.arm(b, _handler(b), scope, size // 8, result)
        caught += [arm] * (names_errors(arm.pattern) and may_catch([*caught, arm], body, b.definitions))
    handlers = (*caught, ast.Arm(ast.Wildcard(ERROR), None, result(scope, size // 6)))
    if not has_noraise:
        return ast.Try(type_, body, handlers, style="postfix" if b.dice.chance(0.4) else "try")
    noraise = patterns.arms(b, body_type, scope, size // 4, result)
    return ast.Try(type_, body, handlers, noraise, "result" if b.dice.chance(0.4) else "try")
