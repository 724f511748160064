"""Choose a probe's types, and define those that need it."""

from collections.abc import Callable
from functools import lru_cache

from msgspec.structs import replace

from worker.targets.moonbit.generators.swarm import traits
from worker.targets.moonbit.generators.swarm.builder import Builder, T
from worker.targets.moonbit.generators.swarm.features import FEATURES
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.check.program import (
    MAX_VALTYPE_FIELDS,
    UNBOXED,
    fits_valtype_struct,
    fits_wide_valtype,
    has_one_default,
)
from worker.targets.moonbit.ir.definitions import DERIVED_WITH
from worker.targets.moonbit.ir.features import Feature
from worker.targets.moonbit.ir.library.containers import MAP_KEYS
from worker.targets.moonbit.ir.types import (
    BYTES,
    BYTES_VIEW,
    ERROR,
    SCALARS,
    STRING,
    STRING_VIEW,
    Type,
    function_of,
    object_of,
    of,
    parts,
)

_CONTAINERS: dict[Feature, str] = {
    "option": "Option",
    "ref": "Ref",
    "arrays": "Array",
    "fixed-arrays": "FixedArray",
    "readonly-arrays": "ReadOnlyArray",
}
_FEATURE_OF: dict[str, Feature] = {
    **{name: feature for feature, name in _CONTAINERS.items()},
    **{type_.name: feature for type_ in SCALARS for feature in FEATURES if feature == type_.name.lower()},
    **dict.fromkeys(("ArrayView", STRING_VIEW.name, BYTES_VIEW.name), "views"),
    "Result": "result",
    "Map": "maps",
    "Iter": "iterators",
}
_DERIVED: dict[str, Feature] = {
    "Eq": "derive", "Compare": "derive", "Default": "derive-default", "Hash": "derive-hash", "ToJson": "derive-json",
    "FromJson": "derive-json",
}  # fmt: skip
_MAX_PARTS = 7


@lru_cache(maxsize=1024)
def is_allowed(type_: Type, features: frozenset[Feature]) -> bool:
    return all(_FEATURE_OF.get(part.name, "core") in features for part in parts(type_))


def choose(b: Builder) -> None:
    scalars = [type_ for type_ in SCALARS if is_allowed(type_, b.features)]
    b.type_pool += [
        b.dice.pick(b.favouring_focus(scalars, lambda type_: _FEATURE_OF.get(type_.name)))
        for _ in range(b.dice.between(1, 3))
    ]
    makers = [
        (feature, make)
        for feature, make in _MAKERS
        if b.has(feature) and (feature != "wide-valtypes" or b.has("valtype"))
    ]
    for _ in range(b.dice.pick((0, 1, 1, 2, 2, 3)) if makers else 0):
        type_ = b.dice.pick(b.favouring_focus(makers, lambda maker: maker[0]))[1](b)
        if len(list(parts(type_))) <= _MAX_PARTS:
            b.type_pool += [type_] * b.dice.between(1, 2)
    if b.has("errors", 0.6):
        b.errors = [Type(b.names.plain("X")) for _ in range(1 + b.has("error-types", 0.7))]
    for error in b.errors:
        b.define(ast.TypeDefinition("suberror", error, _variants(b, b.type_pool, 3)))


def _pick(b: Builder) -> Type:
    return b.dice.pick(b.type_pool)


def _container(name: str) -> Callable[[Builder], Type]:
    return lambda b: of(name, _pick(b))


def _view(b: Builder) -> Type:
    views = [of("ArrayView", _pick(b))] + [
        v for t, v in ((STRING, STRING_VIEW), (BYTES, BYTES_VIEW)) if t in b.type_pool
    ]
    return b.dice.pick(views)


def _closure(b: Builder) -> Type:
    raises = ERROR if b.has("errors", 0.2) else None
    parameters = [_pick(b) for _ in range(b.dice.below(3))]
    return function_of(parameters, _pick(b), raises, is_async=b.is_async and b.has("async-closures", 0.7))


def _variants(b: Builder, types: list[Type], most: int) -> tuple[ast.Variant, ...]:
    odds = 0.6 if b.has("mutable-payloads", 0.5) else 0.2

    def field() -> ast.Field:
        return ast.Field(b.dice.pick(types), b.names.fresh("a") if b.dice.chance(odds) else None)

    return tuple(
        ast.Variant(b.names.fresh("C"), tuple(field() for _ in range(b.dice.pick((0, 0, 1, 1, 1, 2, 3)))))
        for _ in range(b.dice.between(1, most))
    )


def _record(b: Builder, types: list[Type], count: int, *, labelled: bool) -> tuple[ast.Variant, ...]:
    fields = (ast.Field(b.dice.pick(types), b.names.fresh("a", odds=2) if labelled else None) for _ in range(count))
    return (ast.Variant("", tuple(fields)),)


def _define(b: Builder, name: str, variants: tuple[ast.Variant, ...], *, is_valtype: bool = False) -> Type:
    fields = [field.type for variant in variants for field in variant.fields]
    is_generic = any(T in parts(type_) for type_ in fields)
    declared = Type(name, (T,) * is_generic)
    if variants[0].name and not is_valtype and b.has("extensible-enums", 0.3):
        extended = tuple(replace(variant, is_extension=b.dice.chance(0.5)) for variant in variants)
        b.define(ast.TypeDefinition("extenum", declared, extended))
    else:
        derives = _derives(b, name, variants) if b.has("derive", 0.7) and not is_generic else ()
        b.define(ast.TypeDefinition("enum" if variants[0].name else "struct", declared, variants, derives, is_valtype))
    return Type(name, (_pick(b),) * is_generic)


def _derives(b: Builder, name: str, variants: tuple[ast.Variant, ...]) -> tuple[str, ...]:
    others = [field.type for variant in variants for field in variant.fields if field.type.name != name]
    derives: list[str] = []
    for trait, feature in _DERIVED.items():
        is_possible = DERIVED_WITH.get(trait) in (None, *derives) and (trait != "Default" or has_one_default(variants))
        if is_possible and b.has(feature) and all(b.definitions.implements(type_, trait) for type_ in others):
            derives.append(trait)
    return tuple(derives)


def _field_types(b: Builder) -> list[Type]:
    return b.type_pool + [T] * len(b.type_pool) * b.has("generics", 0.3)


def _struct(b: Builder) -> Type:
    return _define(b, b.names.fresh("S"), _record(b, _field_types(b), b.dice.between(1, 4), labelled=True))


def _tuple_struct(b: Builder) -> Type:
    return _define(b, b.names.fresh("P"), _record(b, _field_types(b), b.dice.pick((1, 1, 2, 3)), labelled=False))


def _enum(b: Builder) -> Type:
    name, types = b.names.fresh("E"), _field_types(b)
    variants = _variants(b, types, 4)
    if b.has("wide-matches", 0.3):
        variants = variants[: b.dice.below(2) * len(variants)] if T not in types else variants
        variants += tuple(ast.Variant(b.names.fresh("C"), ()) for _ in range(b.dice.between(3, 9)))
    if T not in types and b.dice.chance(0.3):
        variants += (
            ast.Variant(b.names.fresh("C"), (ast.Field(Type(name)), ast.Field(_pick(b)))[: b.dice.between(1, 2)]),
        )
    return _define(b, name, variants)


def _valtype(b: Builder) -> Type:
    types = [type_ for type_ in b.type_pool if type_ in UNBOXED]
    variants = _variants(b, types, 3)
    if not 0 < sum(len(variant.fields) for variant in variants) <= MAX_VALTYPE_FIELDS or b.dice.chance(0.4):
        types = list(filter(fits_valtype_struct, b.type_pool)) if b.dice.chance(0.5) else types
        variants = _record(b, types, b.dice.pick((2, 2, 3, 4, MAX_VALTYPE_FIELDS)), labelled=True)
    return _define(b, b.names.fresh("V"), variants, is_valtype=True)


def _wide_valtype(b: Builder) -> Type:
    types = [type_ for type_ in b.type_pool if fits_wide_valtype(type_, b.definitions)]
    variants = _variants(b, types, 3)
    if sum(len(variant.fields) for variant in variants) > MAX_VALTYPE_FIELDS or b.dice.chance(0.5):
        count = b.dice.between(1, 3)
        variants = _record(b, types, count, labelled=count == 1 or b.dice.chance(0.6))
    return _define(b, b.names.fresh("V"), variants, is_valtype=True)


_MAKERS: tuple[tuple[Feature, Callable[[Builder], Type]], ...] = (
    *((feature, _container(name)) for feature, name in _CONTAINERS.items()),
    ("option", _container("Option")),
    ("tuples", lambda b: Type("Tuple", tuple(_pick(b) for _ in range(b.dice.between(2, 3))))),
    ("result", lambda b: of("Result", _pick(b), _pick(b))),
    ("views", _view),
    ("maps", lambda b: of("Map", b.dice.pick([key for key in MAP_KEYS if is_allowed(key, b.features)]), _pick(b))),
    ("iterators", _container("Iter")),
    ("closures", _closure),
    ("structs", _struct),
    ("tuple-structs", _tuple_struct),
    ("enums", _enum),
    ("enums", _enum),
    ("valtype", _valtype),
    ("wide-valtypes", _wide_valtype),
    ("trait-objects", lambda b: object_of(traits.new_trait(b, _pick(b), 12).name)),
)
