"""A program's definitions by name, with the built-in ones that behave like them."""

from collections.abc import Iterable, Mapping

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.types import (
    ARRAYS,
    BIGINT,
    BOOL,
    BYTES,
    CHAR,
    FLOATS,
    INT,
    INT64,
    SCALARS,
    SELF,
    STRING,
    UINT,
    UINT64,
    UNIT,
    Type,
    of,
    substitute,
    type_variables_in,
    variable,
)

T, U = variable("T"), variable("U")
_BUILT_IN_TYPES = (
    ast.TypeDefinition("enum", of("Option", T), (ast.Variant("None", ()), ast.Variant("Some", (ast.Field(T),)))),
    ast.TypeDefinition(
        "enum", of("Result", T, U), (ast.Variant("Ok", (ast.Field(T),)), ast.Variant("Err", (ast.Field(U),)))
    ),
    ast.TypeDefinition("struct", of("Ref", T), (ast.Variant("", (ast.Field(T, "val"),)),)),
)
BUILT_IN_TYPE_NAMES = frozenset(definition.type.name for definition in _BUILT_IN_TYPES)

OPERATOR_TRAITS = {"Add": "+", "Sub": "-", "Mul": "*", "Mod": "%"}
_BUILT_IN_TRAITS = tuple(
    ast.Trait(name, (ast.Method(name.lower(), of("Fn", SELF, SELF, SELF)),)) for name in OPERATOR_TRAITS
)


def _names(types: Iterable[Type], *containers: str) -> frozenset[str]:
    return frozenset((*(type_.name for type_ in types), *containers))


_IN_JSON = _names((UNIT, BOOL, CHAR, STRING, INT, UINT, INT64, UINT64), "Option", "Result", "Array", "FixedArray")
DERIVABLE = {
    "Eq": _names(SCALARS, "Tuple", "Option", "Result", *ARRAYS),
    "Compare": _names(SCALARS, "Tuple", *ARRAYS),
    "Default": _names(set(SCALARS) - {UINT, BIGINT}, "Option", "Array", "FixedArray"),
    "Hash": _names(set(SCALARS) - {*FLOATS, BYTES}, "Tuple", "Option", "Result", "Array", "FixedArray"),
    "ToJson": _IN_JSON,
    "FromJson": _IN_JSON,
}
"""For each trait that can be derived, the built-in types that have it whenever their arguments do."""
DERIVED_WITH = {"Compare": "Eq", "Hash": "Eq", "ToJson": "Eq", "FromJson": "ToJson"}
"""The trait that a type must derive too, so that the tests of each can be written."""


class Definitions:
    def __init__(self, definitions: Iterable[ast.Definition] = (), package: int = 0) -> None:
        self.package = package
        """The package that they are seen from."""
        self.types: dict[str, ast.TypeDefinition] = {}
        self.functions: dict[str, ast.Function] = {}
        self.globals: dict[str, ast.Global] = {}
        self.traits: dict[str, ast.Trait] = {}
        self.implementations: dict[tuple[str, Type], ast.Implementation] = {}
        self._variants: dict[Type, dict[str, tuple[ast.Field, ...]]] = {}
        for definition in (*_BUILT_IN_TYPES, *_BUILT_IN_TRAITS, *definitions):
            self.add(definition)

    def add(self, definition: ast.Definition) -> None:
        match definition:
            case ast.TypeDefinition():
                self.types[definition.type.name] = definition
            case ast.Function():
                self.functions[definition.name] = definition
            case ast.Global():
                self.globals[definition.name] = definition
            case ast.Trait():
                self.traits[definition.name] = definition
            case ast.Implementation():
                self.implementations[definition.trait, definition.owner] = definition

    def owners(self, trait: str) -> list[Type]:
        """Return the types that implement the trait.

        A generic one is given with the first plain owner as its argument.
        """
        owners = [owner for name, owner in self.implementations if name == trait]
        plain = [owner for owner in owners if not owner.args]
        return plain + [substitute(owner, {T: first}) for owner in owners if owner.args for first in plain[:1]]

    def lineage(self, trait: str | None) -> list[str]:
        """Return the trait and its super traits."""
        return [trait, *self.lineage(self.traits[trait].parent if trait in self.traits else None)] if trait else []

    def method(self, call: ast.TraitCall, owner: Type) -> ast.Function:
        own = self.implementations[call.trait, _as_declared(owner)].functions
        return next(f for f in (*own, *self.traits[call.trait].defaults) if f.name == call.method)

    def variants(self, type_: Type) -> dict[str, tuple[ast.Field, ...]]:
        """Return each variant's fields, for these type arguments. A type that is not made of fields has no variants."""
        if type_ in self._variants:
            return self._variants[type_]
        if type_.name == "Tuple":
            variants = {"": tuple(map(ast.Field, type_.args))}
        elif definition := self.types.get(type_.name):
            arguments = dict(zip(definition.type.args, type_.args, strict=False))
            variants = {
                variant.name: tuple(
                    ast.Field(substitute(field.type, arguments), field.label) for field in variant.fields
                )
                for variant in definition.variants
            }
        else:
            return {}
        self._variants[type_] = variants
        return variants

    def fields(self, type_: Type) -> tuple[ast.Field, ...]:
        """Return the fields of a tuple or a struct."""
        return self.variants(type_).get("", ())

    def is_own(self, type_: Type) -> bool:
        return type_.name in self.types and type_.name not in BUILT_IN_TYPE_NAMES

    def is_error(self, type_: Type) -> bool:
        return type_.name in self.types and self.types[type_.name].form == "suberror"

    def is_extensible(self, type_: Type) -> bool:
        return type_.name in self.types and self.types[type_.name].form == "extenum"

    def has_objects(self, trait: str) -> bool:
        """Return whether `&Trait` is a type, which a generic method rules out."""
        methods = (method for name in self.lineage(trait) for method in self.traits[name].methods)
        return trait in self.traits and all(type_variables_in(method.signature) == {SELF} for method in methods)

    def has_mutable_fields(self, type_: Type) -> bool:
        """Return whether its fields may be assigned to."""
        fields = self.fields(type_)
        return bool(fields) and fields[0].label is not None and not self.types[type_.name].is_valtype

    def mutable_payload(self, type_: Type, variant: str) -> dict[int, ast.Field]:
        """Return the fields of an enum's variant that may be assigned to, by their places."""
        if not self.is_own(type_) or self.types[type_.name].form != "enum" or self.types[type_.name].is_valtype:
            return {}
        return {at: field for at, field in enumerate(self.variants(type_).get(variant, ())) if field.label}

    def implements(self, type_: Type, trait: str, bounds: Mapping[Type, str | None] | None = None) -> bool:
        if bounds and type_ in bounds:
            return trait in self.lineage(bounds[type_])
        if trait not in DERIVABLE:
            is_declared = (trait, _as_declared(type_)) in self.implementations
            return is_declared and all(self.implements(arg, trait, bounds) for arg in type_.args)
        is_derived = trait in self.types[type_.name].derives if self.is_own(type_) else type_.name in DERIVABLE[trait]
        return is_derived and all(self.implements(arg, trait) for arg in type_.args)


def name_of(definition: ast.Named) -> str:
    return definition.type.name if isinstance(definition, ast.TypeDefinition) else definition.name


def _as_declared(owner: Type) -> Type:
    return owner._replace(args=(T,) * len(owner.args))
