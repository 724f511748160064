"""Traits, their impls, and calls through them."""

from collections.abc import Sequence

from msgspec.structs import replace

from worker.targets.moonbit.generators.swarm.builder import Builder, T, rule, use
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import plain_function
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.definitions import OPERATOR_TRAITS
from worker.targets.moonbit.ir.types import (
    ERROR,
    INT,
    SCALARS,
    SELF,
    Type,
    function_of,
    is_object,
    object_of,
    of,
    substitute,
    type_variables_in,
)


def new_trait(b: Builder, result: Type, size: int, *, is_generic: bool = False) -> ast.Trait:
    earlier = [each for each in b.made if isinstance(each, ast.Trait) and b.definitions.has_objects(each.name)]
    parent = None
    if b.has("super-traits", 0.4):
        parent = b.dice.pick(earlier) if earlier else _new_trait(b, b.dice.pick(b.type_pool), size // 2, None)
    return _new_trait(b, result, size, parent, is_generic)


def _new_trait(b: Builder, result: Type, size: int, parent: ast.Trait | None, is_generic: bool = False) -> ast.Trait:
    parameters = [b.dice.pick(b.type_pool) for _ in range(b.dice.pick((0, 0, 1, 2)))]
    may_raise = (parent and parent.methods[0].signature.raises) or (b.errors and b.dice.chance(0.2))
    is_async = bool(parent and parent.methods[0].signature.is_async) or (b.is_async and b.has("async-closures", 0.5))
    if is_generic:
        parameters, result = [T, *parameters], b.dice.pick((T, T, result))
    signature = function_of((SELF, *parameters), result, ERROR if may_raise else None, is_async=is_async)
    method = ast.Method(b.names.fresh("m"), signature)
    defaults = (_delegating(b, method, SELF, parent, size // 2),) if b.has("default-methods", 0.5) else ()
    trait = ast.Trait(b.names.plain("Tr"), (method,), parent.name if parent else None, defaults)
    owners = b.definitions.owners(parent.name) if parent else b.type_pool
    owners = [type_ for type_ in owners if type_ in SCALARS or (b.definitions.is_own(type_) and not type_.args)]
    chosen = dict.fromkeys(b.dice.pick(owners) for _ in range(b.dice.between(1, 3)))
    implementations = [
        ast.Implementation(trait.name, owner, ())
        if defaults and b.dice.chance(0.6)
        else _implementation(b, trait, owner, size // len(chosen))
        for owner in chosen
    ]
    if not (parent or is_generic) and b.has("generic-impls", 0.5):
        box = b.dice.pick([t for t in (of("Ref", T), *b.generic_types()) if t.args == (T,) and _places_of_t(b, t)])
        implementations.append(ast.Implementation(trait.name, box, (_delegating(b, method, box, trait, size // 2),)))
    b.define(trait)  # Only now, so that no impl calls itself.
    for implementation in implementations:
        b.define(implementation)
    return trait


def _implementation(b: Builder, trait: ast.Trait, owner: Type, size: int) -> ast.Implementation:
    (method,) = trait.methods
    type_ = substitute(method.signature, {SELF: owner})
    function = _body_of(method, *b.function_body(type_, Scope(), size))
    return ast.Implementation(trait.name, owner, (function,))


def _body_of(method: ast.Method, binders: Sequence[ast.Bind], body: ast.Expression) -> ast.Function:
    generics = (ast.Generic(T),) * (T in type_variables_in(method.signature))
    return replace(plain_function(method.name, binders, body, method.signature), generics=generics)


def _places_of_t(b: Builder, box: Type) -> list[int]:
    return [at for at, field in enumerate(b.definitions.fields(box)) if field.type == T]


def _delegating(b: Builder, method: ast.Method, owner: Type, to: ast.Trait | None, size: int) -> ast.Function:
    """Make a method that knows nothing of its receiver, except that it or its field has the trait `to`."""
    type_ = substitute(method.signature, {SELF: owner})
    receiver, *others = binders = [b.binder(each) for each in type_.parameters]
    scope = Scope().binding_all(*others).in_function_of(type_)
    if to is None:
        return _body_of(method, binders, b.expression(type_.result, scope, size))
    inner = ast.Project(T, use(receiver), _places_of_t(b, owner)[0]) if owner.args else use(receiver)
    first = call(b, to, inner, scope, size // 3)
    binder = b.binder(first.type)
    body = ast.Let(type_.result, binder, first, b.expression(type_.result, scope.binding_all(binder), size))
    return _body_of(method, binders, body)


def call(
    b: Builder, trait: ast.Trait, receiver: ast.Expression, scope: Scope, size: int, instance: Type = INT
) -> ast.Expression:
    """Call the trait's method. `instance` is what its type variable stands for, if it has one."""
    (method,) = trait.methods
    signature = substitute(method.signature, {T: instance})
    may_be_dotted = is_object(receiver.type) or receiver.type.kind == "variable" or b.definitions.is_own(receiver.type)
    args = (receiver, *b.expressions(signature.parameters[1:], scope, size))
    return ast.TraitCall(signature.result, trait.name, method.name, args, may_be_dotted and b.dice.chance(0.6))


@rule("traits", 1.8, least_size=4)
def trait_call(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    fitting = [t for t in b.made if isinstance(t, ast.Trait) and t.methods[0].signature.result in (type_, T)]
    if not fitting and type_variables_in(type_):
        return None
    trait = (
        b.dice.pick(fitting) if fitting else new_trait(b, type_, size // 2, is_generic=b.has("generic-methods", 0.4))
    )
    if not scope.may_call(trait.methods[0].signature):
        return None
    receivers = b.definitions.owners(trait.name)
    heirs = [name for name in b.definitions.traits if trait.name in b.definitions.lineage(name)]
    objects = [object_of(name) for name in heirs if b.definitions.has_objects(name)]
    receivers += objects * 2 * b.has("trait-objects") + [T] * 6 * (scope.bounds.get(T) in heirs)
    instance = type_ if trait.methods[0].signature.result == T else b.dice.pick(b.type_pool)
    return call(b, trait, b.expression(b.dice.pick(receivers), scope, size // 4), scope, size // 4, instance)


@rule("operators", 2, least_size=6)
def operator(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    if not b.definitions.is_own(type_) or type_.args or type_ in b.errors:
        return None
    trait = b.definitions.traits[b.dice.pick(list(OPERATOR_TRAITS))]
    if not b.definitions.implements(type_, trait.name):
        implementation = _implementation(b, trait, type_, size // 2)
        if not b.definitions.implements(type_, trait.name):  # Its own body may have needed one.
            b.define(implementation)
    args = b.expressions([type_, type_], scope, size // 2)
    return ast.TraitCall(type_, trait.name, trait.methods[0].name, args, is_dotted=True)
