"""A program's definitions by name, with the built-in ones that behave like them."""

from collections.abc import Iterable

from worker.moonbit.syntax import (
    Definition,
    Field,
    Function,
    Global,
    Implementation,
    Trait,
    TypeDefinition,
    Variant,
)
from worker.moonbit.types import ARRAYS, SCALARS, SELF, T, Type, U, of, substitute

_BUILT_IN_TYPES = (
    TypeDefinition("enum", of("Option", T), (Variant("None", ()), Variant("Some", (Field(T),))), ("Eq",)),
    TypeDefinition("enum", of("Result", T, U), (Variant("Ok", (Field(T),)), Variant("Err", (Field(U),))), ("Eq",)),
    TypeDefinition("struct", of("Ref", T), (Variant("", (Field(T, "val"),)),)),
)
BUILT_IN_TYPE_NAMES = frozenset(definition.type.name for definition in _BUILT_IN_TYPES)

OPERATOR_TRAITS = {"Add": "+", "Sub": "-", "Mul": "*", "Mod": "%"}
_BUILT_IN_TRAITS = tuple(Trait(name, name.lower(), of("Fn", SELF, SELF, SELF)) for name in OPERATOR_TRAITS)


class Definitions:
    def __init__(self, definitions: Iterable[Definition] = ()) -> None:
        self.types: dict[str, TypeDefinition] = {}
        self.functions: dict[str, Function] = {}
        self.globals: dict[str, Global] = {}
        self.traits: dict[str, Trait] = {}
        self.implementations: dict[tuple[str, Type], Function] = {}
        self._variants: dict[Type, dict[str, tuple[Field, ...]]] = {}
        for definition in (*_BUILT_IN_TYPES, *_BUILT_IN_TRAITS, *definitions):
            self.add(definition)

    def add(self, definition: Definition) -> None:
        match definition:
            case TypeDefinition():
                self.types[definition.type.name] = definition
            case Function():
                self.functions[definition.name] = definition
            case Global():
                self.globals[definition.name] = definition
            case Trait():
                self.traits[definition.name] = definition
            case Implementation(trait, function):
                self.implementations[trait, function.parameters[0].binder.type] = function

    def variants(self, type_: Type) -> dict[str, tuple[Field, ...]]:
        """Each variant's fields, for these type arguments. Empty for a type that is not made of fields."""
        if type_ in self._variants:
            return self._variants[type_]
        if type_.name == "Tuple":
            variants = {"": tuple(map(Field, type_.args))}
        elif definition := self.types.get(type_.name):
            arguments = dict(zip(definition.type.args, type_.args, strict=False))
            variants = {
                variant.name: tuple(Field(substitute(field.type, arguments), field.label) for field in variant.fields)
                for variant in definition.variants
            }
        else:
            return {}
        self._variants[type_] = variants
        return variants

    def fields(self, type_: Type) -> tuple[Field, ...]:
        """Of a tuple or a struct."""
        return self.variants(type_).get("", ())

    def is_own(self, type_: Type) -> bool:
        return type_.name in self.types and type_.name not in BUILT_IN_TYPE_NAMES

    def is_error(self, type_: Type) -> bool:
        return type_.name in self.types and self.types[type_.name].form == "suberror"

    def has_mutable_fields(self, type_: Type) -> bool:
        """Whether its fields may be assigned to."""
        fields = self.fields(type_)
        return bool(fields) and fields[0].label is not None and not self.types[type_.name].is_valtype

    def implements(self, type_: Type, trait: str) -> bool:
        if trait not in ("Eq", "Compare"):
            return (trait, type_) in self.implementations
        if type_ in SCALARS:
            return True
        definition = self.types.get(type_.name)
        is_derived = trait in definition.derives if definition else type_.name == "Tuple" or type_.name in ARRAYS
        return is_derived and all(self.implements(arg, trait) for arg in type_.args)
