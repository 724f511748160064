"""Traits, their impls, and calls through them."""

from worker.moonbit import syntax as s
from worker.moonbit.build import plain_function
from worker.moonbit.check.scope import Scope
from worker.moonbit.definitions import OPERATOR_TRAITS
from worker.moonbit.types import ERROR, SCALARS, SELF, Type, function_of, is_object, object_of, substitute, variables_in
from worker.sources.swarm.builder import Builder, T, rule


def new_trait(b: Builder, result: Type, size: int) -> s.Trait:
    parameters = [b.dice.pick(b.palette) for _ in range(b.dice.pick((0, 0, 1, 2)))]
    signature = function_of((SELF, *parameters), result, ERROR if b.error and b.dice.chance(0.2) else None)
    trait = s.Trait(b.names.plain("Tr"), (s.Method(b.names.fresh("m"), signature),))
    owners = [type_ for type_ in b.palette if type_ in SCALARS or (b.definitions.is_own(type_) and not type_.args)]
    chosen = dict.fromkeys(b.dice.pick(owners) for _ in range(b.dice.between(1, 3)))
    implementations = [_implementation(b, trait, owner, size // len(chosen)) for owner in chosen]
    b.define(trait)  # Only now, so that no impl calls itself.
    for implementation in implementations:
        b.define(implementation)
    return trait


def _implementation(b: Builder, trait: s.Trait, owner: Type, size: int) -> s.Implementation:
    (method,) = trait.methods
    type_ = substitute(method.signature, {SELF: owner})
    function = plain_function(method.name, *b.function_body(type_, Scope(), size), type_.raises)
    return s.Implementation(trait.name, owner, (function,))


def call(b: Builder, trait: s.Trait, receiver: s.Expression, scope: Scope, size: int) -> s.Expression:
    (method,) = trait.methods
    may_be_dotted = is_object(receiver.type) or receiver.type == T or b.definitions.is_own(receiver.type)
    args = (receiver, *b.expressions(method.signature.parameters[1:], scope, size))
    return s.TraitCall(method.signature.result, trait.name, method.name, args, may_be_dotted and b.dice.chance(0.6))


@rule("traits", 1.2, least_size=4)
def trait_call(b: Builder, type_: Type, scope: Scope, size: int) -> s.Expression | None:
    fitting = [t for t in b.made if isinstance(t, s.Trait) and t.methods[0].signature.result == type_]
    if not fitting and (variables_in(type_) or size < 8):
        return None
    trait = b.dice.pick(fitting) if fitting else new_trait(b, type_, size // 2)
    if not scope.may_raise(trait.methods[0].signature.raises):
        return None
    receivers = b.definitions.owners(trait.name)
    receivers += [object_of(trait.name)] * 2 * b.has("trait-objects") + [T] * 6 * (scope.bounds.get(T) == trait.name)
    return call(b, trait, b.expression(b.dice.pick(receivers), scope, size // 4), scope, size // 4)


@rule("operators", 2, least_size=6)
def operator(b: Builder, type_: Type, scope: Scope, size: int) -> s.Expression | None:
    if not b.definitions.is_own(type_) or type_.args or type_ == b.error:
        return None
    trait = b.definitions.traits[b.dice.pick(list(OPERATOR_TRAITS))]
    if not b.definitions.implements(type_, trait.name):
        implementation = _implementation(b, trait, type_, size // 2)
        if not b.definitions.implements(type_, trait.name):  # Its own body may have needed one.
            b.define(implementation)
    args = b.expressions([type_, type_], scope, size // 2)
    return s.TraitCall(type_, trait.name, trait.methods[0].name, args, is_dotted=True)
