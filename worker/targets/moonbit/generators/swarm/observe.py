"""Print a value of any type, one scalar at a time: `Show` of a whole aggregate changes between releases."""

from worker.targets.moonbit.generators.swarm import traits
from worker.targets.moonbit.generators.swarm.builder import Builder, use
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import NOTHING, block, integer, println
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.operations import method
from worker.targets.moonbit.ir.simplest import made_from
from worker.targets.moonbit.ir.types import (
    DOUBLE,
    ERROR,
    INT64,
    PRINTABLE,
    STRING,
    STRING_VIEW,
    UNIT,
    element,
    is_function,
    is_object,
    type_variables_in,
)

_MAX_DEPTH = 3


def observe(b: Builder, value: ast.Expression, scope: Scope, depth: int = 0) -> ast.Expression:
    type_ = value.type
    if type_ == DOUBLE and b.has("conversions", 0.5):
        # The bits show the sign of a zero.
        return println(ast.Primitive(INT64, method("reinterpret_as_int64"), (value,)))
    if type_ in PRINTABLE:
        return println(value)
    if type_ == STRING_VIEW:
        return println(ast.Primitive(STRING, method("to_string"), (value,)))
    if depth >= _MAX_DEPTH or type_ == UNIT or type_variables_in(type_):
        return block([value])
    if type_.name in ("Map", "Iter") and (made := made_from(type_)):
        return observe(b, ast.Primitive(made[1], method("to_array"), (value,)), scope, depth - 1)
    if item := element(type_):
        whole, binder = b.binder(type_), b.binder(item)
        loop = ast.ForIn(
            UNIT, b.names.plain("l"), None, binder, use(whole), (), observe(b, use(binder), scope, depth + 1), None
        )
        return ast.Let(UNIT, whole, value, loop)
    if is_function(type_) or is_object(type_):
        return _observe_call(b, value, scope, depth)
    if fields := b.definitions.fields(type_):
        whole = b.binder(type_)
        shown = [observe(b, ast.Project(f.type, use(whole), at), scope, depth + 1) for at, f in enumerate(fields)]
        return ast.Let(UNIT, whole, value, block(shown))
    arms = []
    for tag, (name, fields) in enumerate(b.definitions.variants(type_).items()):
        binders = [b.binder(field.type) for field in fields]
        shown = [println(integer(tag)), *(observe(b, use(binder), scope, depth + 1) for binder in binders)]
        arms.append(ast.Arm(ast.Destructure(type_, name, tuple(binders)), None, block(shown)))
    if b.definitions.is_extensible(type_):
        arms.append(ast.Arm(ast.Wildcard(type_), None, NOTHING))
    return ast.Match(UNIT, value, tuple(arms))


def _observe_call(b: Builder, value: ast.Expression, scope: Scope, depth: int) -> ast.Expression:
    trait = b.definitions.traits[value.type.name] if is_object(value.type) else None
    signature = trait.methods[0].signature if trait else value.type
    if not scope.may_wait_for(signature):
        if scope.is_async:
            return block([value])
        callee, inner = b.binder(value.type), scope.in_function(UNIT, None, is_async=True)
        return ast.Let(UNIT, callee, value, b.task(_observe_call(b, use(callee), inner, depth)))
    if trait:
        call = traits.call(b, trait, value, scope, 0)
    else:
        call = ast.Apply(signature.result, value, tuple(b.leaf(type_, scope) for type_ in signature.parameters))
    shown = observe(b, call, scope, depth + 1)
    if signature.raises:
        return ast.Try(UNIT, shown, (ast.Arm(ast.Wildcard(ERROR), None, NOTHING),))
    return shown
