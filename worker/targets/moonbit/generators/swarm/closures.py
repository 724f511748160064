"""Functions as values: lambdas, local functions and recursion."""

from worker.targets.moonbit.generators.swarm.builder import Builder, rule, use
from worker.targets.moonbit.generators.swarm.functions import parameter_types
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import binary, integer, plain_function
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.types import ERROR, INT, Type, function_of, is_function, type_variables_in


@rule(weight=12, least_size=2)
def function_value(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    if not is_function(type_):
        return None
    if type_variables_in(type_) or not b.has("functions", 0.25):
        return ast.Lambda(type_, *b.function_body(type_, scope, size), b.dice.chance(0.5))
    b.define(function := _named(b, type_, Scope(), size))
    return ast.Variable(type_, function.name)


def _named(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Function:
    binders, body = b.function_body(type_, scope, size)
    return plain_function(b.names.fresh("f"), binders, body, type_)


def _function_type(b: Builder, result: Type, scope: Scope) -> Type:
    is_raising = scope.raises == ERROR and b.dice.chance(0.5)
    is_async = scope.is_async and not scope.is_nocancel and b.has("async-closures", 0.7)
    return function_of(parameter_types(b, scope), result, ERROR if is_raising else None, is_async=is_async)


@rule("closures", 2, least_size=3)
def apply(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    known = [t for t in (*scope.variables.values(), *b.type_pool) if is_function(t) and t.result == type_]
    known = [t for t in known if scope.may_call(t)]
    if not known and is_function(type_):
        return None
    callee = b.dice.pick(known) if known else _function_type(b, type_, scope)
    function, *args = b.expressions([callee, *callee.parameters], scope, size)
    return ast.Apply(type_, function, tuple(args))


@rule("local-functions", 1.5, least_size=6)
def local_function(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression:
    function = _named(b, _function_type(b, b.dice.pick((type_, b.any_type(scope))), scope), scope, size // 2)
    inner = scope.binding({function.name: function.type})
    args = b.expressions(function.type.parameters, inner, size // 6)
    first_call = ast.Apply(function.result, ast.Variable(function.type, function.name), args)
    if function.result == type_ and b.dice.chance(0.4):
        return ast.LocalFunctions(type_, (function,), first_call)
    binder = b.binder(function.result)
    return ast.LocalFunctions(
        type_,
        (function,),
        ast.Let(type_, binder, first_call, b.expression(type_, inner.binding_all(binder), size // 3)),
    )


@rule("recursion", 1, least_size=9)
def recursion(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression:
    """Make a function that calls itself, or two that call each other, until a counter runs out."""
    signature = _function_type(b, type_, scope)
    signature = signature._replace(args=(INT, *signature.args))
    is_local = bool(type_variables_in(signature)) or b.dice.chance(0.6)
    names = [b.names.fresh("f") for _ in range(b.dice.between(1, 2))]
    home = scope if is_local else Scope()
    functions = tuple(
        _recursive(b, name, ast.Variable(signature, names[at - 1]), home, size // (len(names) + 1))
        for at, name in enumerate(names)
    )
    args = (integer(b.dice.between(1, 3)), *b.expressions(signature.args[1:-1], scope, size // 4))
    first_call = ast.Apply(type_, ast.Variable(signature, names[0]), args)
    if is_local:
        return ast.LocalFunctions(type_, functions, first_call)
    for function in functions:
        b.made.append(function)  # Not offered to other calls, which would give it any amount of fuel.
    return first_call


def _recursive(b: Builder, name: str, callee: ast.Variable, scope: Scope, size: int) -> ast.Function:
    result = callee.type.result
    fuel, *others = binders = [b.binder(type_) for type_ in callee.type.parameters]
    inner = scope.binding_all(*binders).in_function_of(callee.type)
    args = (binary(use(fuel), "-", integer(1)), *b.expressions([other.type for other in others], inner, size // 3))
    step: ast.Expression = ast.Apply(result, callee, args)
    if b.dice.chance(0.5):
        binder = b.binder(result)
        step = ast.Let(result, binder, step, b.expression(result, inner.binding_all(binder), size // 3))
    body = ast.If(result, binary(use(fuel), "<=", integer(0)), b.expression(result, inner, size // 3), step)
    return plain_function(name, binders, body, callee.type)
