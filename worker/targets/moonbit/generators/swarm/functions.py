"""Top-level functions of every kind, made where a call needs one."""

from collections.abc import Sequence

from msgspec.structs import replace

from worker.targets.moonbit.generators.swarm.builder import Builder, T, rule, use
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.check.program import may_have_constructor, only_builds
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.types import (
    ERROR,
    INT,
    PASSED_ON,
    Type,
    function_of,
    is_function,
    is_object,
    of,
    parts,
    substitute,
    type_variables_in,
    unify,
)


def parameter_types(b: Builder, scope: Scope) -> list[Type]:
    return [b.any_type(scope) for _ in range(b.dice.pick((0, 1, 1, 2, 2, 3)))]


@rule("functions", 4, least_size=4)
def call(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    usable = [f for f in b.definitions.functions.values() if _may_call(b, f, scope) and unify(f.result, type_, {})]
    if usable and (size < 8 or b.dice.chance(0.3)):
        function = b.dice.pick(usable)
    else:
        function, size = _any_new_function(b, type_, scope, size * 2 // 3), size // 3
    found: dict[Type, Type] = {}
    unify(function.result, type_, found)
    trait = function.bounds.get(T)
    if T not in found:
        found[T] = b.dice.pick([t for t in b.type_pool if not trait or b.definitions.implements(t, trait)] or [INT])
    if trait and not b.definitions.implements(found[T], trait):
        return None
    pairs = zip(function.parameters, b.split(size, len(function.parameters)), strict=True)
    args = [_argument(b, each, substitute(each.argument_type, found), scope, share) for each, share in pairs]
    while args and isinstance(args[-1], ast.Omitted):
        args.pop()
    node = ast.Call(type_, function.name, tuple(args))
    if function.is_method and b.dice.chance(0.7):
        return replace(node, style="dot")
    if args and function.parameters[0].passing == "positional" and b.has("pipes", 0.3):
        return replace(node, style="pipe")
    return replace(node, style="reordered") if b.has("labelled-arguments", 0.5) else node


def _may_call(b: Builder, function: ast.Function, scope: Scope) -> bool:
    is_handled = function.raises == PASSED_ON or scope.may_raise(function.raises)
    is_tracer = any(function is tracer for tracer in b.tracers.values())
    return is_handled and scope.may_wait_for(function.type, is_nocancel=function.is_nocancel) and not is_tracer


def _argument(b: Builder, parameter: ast.Parameter, type_: Type, scope: Scope, size: int) -> ast.Expression:
    if parameter.passing == "optional" and b.dice.chance(0.45):
        return ast.Omitted(type_)
    if parameter.passing == "optional" and b.has("optional-arguments", 0.4):
        type_ = of("Option", type_)
    elif type_.raises == PASSED_ON:
        type_ = type_._replace(raises=ERROR if scope.raises == ERROR and b.dice.chance(0.75) else None)
        size += 4
    return b.expression(type_, scope, size)


@rule("constructors", 3, least_size=3)
def constructor_call(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    return call(b, type_, scope, size) if b.definitions.is_own(type_) else None


@rule("error-polymorphism", 8, least_size=2)
def callback_call(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    if scope.callback is None or not scope.may_raise(PASSED_ON):
        return None
    callee = use(scope.callback)
    called = ast.Apply(callee.type.result, callee, b.expressions(callee.type.parameters, scope, size // 3))
    if called.type == type_ and b.dice.chance(0.7):
        return called
    binder = b.binder(called.type)
    return ast.Let(type_, binder, called, b.expression(type_, scope.binding_all(binder), size // 2))


@rule("partial-application", 12, least_size=2)
def partial_application(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    if not (is_function(type_) and type_.parameters) or type_.raises or type_.is_async or type_variables_in(type_):
        return None
    holes = tuple(map(b.binder, type_.parameters))
    args: list[ast.Expression] = [*map(use, holes)]
    for _ in range(b.dice.between(1, 2)):
        args.insert(b.dice.between(0, len(args)), b.expression(b.dice.pick(b.type_pool), scope.sealed(), size // 4))
    function = _new_function(b, function_of((arg.type for arg in args), type_.result), (), size // 2)
    return ast.Lambda(type_, holes, ast.Call(type_.result, function.name, tuple(args)), is_partial=True)


def _any_new_function(b: Builder, result: Type, caller: Scope, size: int) -> ast.Function:
    """Define a function that the caller may call. It may be generic, raise, take a callback or be `async`."""
    types, trait = parameter_types(b, caller), None
    if not type_variables_in(result, *types) and b.has("generics", 0.3):
        hidden = b.dice.pick([*parts(result), b.dice.pick(b.type_pool)])
        is_a_key = any(part.name == "Map" and part.args[0] == hidden for part in parts(result))
        result = result if is_object(hidden) or is_a_key else substitute(result, {hidden: T})
        types = [b.dice.pick(b.generic_types()) if b.dice.chance(0.5) else type_ for type_ in types]
        bounds = ["Eq", "Compare", *(t.name for t in b.made if isinstance(t, ast.Trait))]
        bounds = [name for name in bounds if b.definitions.implements(hidden, name)]
        trait = b.dice.pick(bounds) if bounds and b.has("traits", 0.6) else None
    generics = (ast.Generic(T, trait),) if type_variables_in(result, *types) or trait else ()
    types = [T, *types] if generics else types
    is_async, raises = caller.is_async and b.dice.chance(0.8), None
    if not is_async and b.has("error-polymorphism", 0.35):
        callback = function_of(types[: b.dice.below(2)], b.dice.pick((result, *types)), PASSED_ON)
        types, raises = [*types, callback], PASSED_ON
    elif b.errors and caller.raises not in (None, PASSED_ON) and b.dice.chance(0.7):
        raises = b.dice.pick((caller.raises, *filter(caller.may_raise, b.errors)))
    is_nocancel = is_async and (caller.is_nocancel or b.has("nocancel", 0.3))
    return _new_function(b, function_of(types, result, raises, is_async=is_async), generics, size, is_nocancel)


def _new_function(
    b: Builder, type_: Type, generics: tuple[ast.Generic, ...], size: int, is_nocancel: bool = False
) -> ast.Function:
    parameters, scope = _parameters(b, type_.parameters, Scope(bounds={T: generics[0].bound if generics else None}))
    body = b.expression(type_.result, scope.in_function_of(type_)._replace(is_nocancel=is_nocancel), size)
    has_a_constructor = any(f.is_constructor and f.result == type_.result for f in b.definitions.functions.values())
    is_constructor = (
        not has_a_constructor and may_have_constructor(type_.result, b.definitions) and b.has("constructors")
    )
    has_a_receiver = bool(parameters) and parameters[0].passing == "positional" and b.definitions.is_own(type_.args[0])
    function = ast.Function(
        b.names.fresh("f"),
        parameters,
        type_.result,
        body,
        type_.raises,
        generics,
        is_method=has_a_receiver and not is_constructor and b.has("methods"),
        is_async=type_.is_async,
        is_constructor=is_constructor,
        is_nocancel=is_nocancel,
        is_autofilled=b.has("autofill", 0.25),
    )
    if b.has("inlining", 0.5):
        function = replace(function, attribute=b.dice.pick(("#inline", "#inline", "#inline(never)")))
    b.define(function)
    return function


def _parameters(b: Builder, types: Sequence[Type], scope: Scope) -> tuple[tuple[ast.Parameter, ...], Scope]:
    parameters: list[ast.Parameter] = []
    for type_ in types:
        if type_.raises == PASSED_ON:
            parameters.append(ast.Parameter(b.binder(type_)))
            scope = scope._replace(callback=parameters[-1].binder)
        else:
            parameters.append(_parameter(b, type_, scope, is_last=len(parameters) == len(types) - 1))
            scope = scope.binding_all(parameters[-1].binder)
    return tuple(parameters), scope


def _parameter(b: Builder, type_: Type, earlier: Scope, *, is_last: bool) -> ast.Parameter:
    if not b.has("labelled-arguments", 0.4):
        return ast.Parameter(b.binder(type_))
    if not (is_last or b.has("optional-arguments")) or type_variables_in(type_) or b.dice.chance(0.3):
        return ast.Parameter(b.binder(type_), "labelled")
    default = b.expression(type_, earlier, 4) if is_last else b.leaf(type_, earlier)
    if b.has("option", 0.3) or not (is_last or only_builds(default)):
        return ast.Parameter(b.binder(of("Option", type_)), "optional")
    return ast.Parameter(b.binder(type_), "optional", default)
