"""Traits, their impls, and calls through them."""

from worker.moonbit import syntax as s
from worker.moonbit.check.scope import Scope
from worker.moonbit.definitions import OPERATOR_TRAITS
from worker.moonbit.types import ERROR, SCALARS, SELF, T, Type, is_object, substitute, variables_in
from worker.sources.swarm.builder import Builder, bound, rule


def new_trait(b: Builder, result: Type, size: int) -> s.Trait:
    parameters = [b.dice.pick(b.palette) for _ in range(b.dice.pick((0, 0, 1, 2)))]
    signature = Type("RaisingFn" if b.error and b.dice.chance(0.2) else "Fn", (SELF, *parameters, result))
    trait = s.Trait(b.names.plain("Tr"), b.names.fresh("m"), signature)
    owners = [type_ for type_ in b.palette if type_ in SCALARS or (b.definitions.is_own(type_) and not type_.args)]
    chosen = dict.fromkeys(b.dice.pick(owners) for _ in range(b.dice.between(1, 3)))
    implementations = [_implementation(b, trait, owner, size // len(chosen)) for owner in chosen]
    b.define(trait)  # Only now, so that no impl calls itself.
    for implementation in implementations:
        b.define(implementation)
    return trait


def _implementation(b: Builder, trait: s.Trait, owner: Type, size: int) -> s.Implementation:
    *types, result = substitute(trait.signature, {SELF: owner}).args
    binders = [b.binder(type_) for type_ in types]
    raises = ERROR if trait.signature.name == "RaisingFn" else None
    body = b.expression(result, bound(Scope(returns=result, raises=raises), *binders), size)
    return s.Implementation(
        trait.name, s.Function(trait.method, tuple(map(s.Parameter, binders)), result, body, raises)
    )


def call(b: Builder, trait: s.Trait, receiver: s.Expression, scope: Scope, size: int) -> s.Expression:
    *types, result = trait.signature.args[1:]
    may_be_dotted = is_object(receiver.type) or receiver.type == T or b.definitions.is_own(receiver.type)
    args = (receiver, *b.expressions(types, scope, size))
    return s.TraitCall(result, trait.name, args, may_be_dotted and b.dice.chance(0.6))


@rule("traits", 1.2, least_size=4)
def trait_call(b: Builder, type_: Type, scope: Scope, size: int) -> s.Expression | None:
    fitting = [t for t in b.made if isinstance(t, s.Trait) and t.signature.args[-1] == type_]
    if not fitting and (variables_in(type_) or size < 8):
        return None
    trait = b.dice.pick(fitting) if fitting else new_trait(b, type_, size // 2)
    if trait.signature.name == "RaisingFn" and scope.raises != ERROR:
        return None
    receivers = [own for name, own in b.definitions.implementations if name == trait.name]
    receivers += [Type(f"&{trait.name}")] * 2 * b.has("trait-objects") + [T] * 6 * (scope.bound == trait.name)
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
    return s.TraitCall(type_, trait.name, b.expressions([type_, type_], scope, size // 2), is_dotted=True)
