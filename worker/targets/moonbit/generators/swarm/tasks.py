"""`async` code: calls that split their caller in two, suspensions, and tasks inside other code."""

from worker.targets.moonbit.generators.swarm import closures, functions
from worker.targets.moonbit.generators.swarm.builder import Builder, rule
from worker.targets.moonbit.generators.swarm.statements import statement
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import then
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.types import UNIT, Type


@rule("async", 5, least_size=3)
def async_call(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    return functions.call(b, type_, scope, size) if scope.is_async else None


@rule("async-closures", 2, least_size=3)
def async_closure_call(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    make = b.dice.pick((closures.apply, closures.apply, closures.local_function, closures.recursion))
    return make(b, type_, scope, size) if scope.is_async else None


@rule("suspension", 6, least_size=2)
def suspend(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    return ast.Suspend(type_, b.expression(type_, scope, size // 2)) if scope.is_async and b.suspends else None


@rule("async-closures", 0.3, least_size=8)
def inner_task(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    """Start a task, though not from `async` code: every backend miscompiles that, and it shows in too many ways."""
    if scope.is_async or not b.is_async:
        return None
    body = statement(b, scope.in_function(UNIT, None, is_async=True), size // 2)
    meanwhile = statement(b, scope.sealed(), size // 4) if b.suspends else None
    return then(b.task(body, meanwhile), b.expression(type_, scope, size // 4))
