"""The simplest expression of each type."""

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.check.expressions import LISTED_TYPES
from worker.targets.moonbit.ir.definitions import Definitions
from worker.targets.moonbit.ir.operations import TO_ITER, TO_MAP, VIEW, Operation
from worker.targets.moonbit.ir.types import (
    BOOL,
    BYTES,
    BYTES_VIEW,
    CHAR,
    FLOATS,
    SCALARS,
    STRING,
    STRING_VIEW,
    UNIT,
    Type,
    is_function,
    is_object,
)

_ZEROS: dict[Type, ast.Scalar] = {UNIT: None, BOOL: False, CHAR: ord("a"), STRING: "", BYTES: b""}
_VIEWED = {STRING_VIEW: STRING, BYTES_VIEW: BYTES}


def zero(type_: Type) -> ast.Literal:
    return ast.Literal(type_, 0.0 if type_ in FLOATS else _ZEROS.get(type_, 0))


def default_value(type_: Type, definitions: Definitions) -> ast.Expression:
    """Return what `Default::default()` gives. An enum that has the trait has just one variant without fields."""
    if type_ in SCALARS:
        return ast.Literal(CHAR, 0) if type_ == CHAR else zero(type_)
    if type_.name in LISTED_TYPES:
        return ast.Collection(type_, ())
    name, fields = min(definitions.variants(type_).items(), key=lambda variant: len(variant[1]))
    return ast.Construction(type_, name, tuple(default_value(field.type, definitions) for field in fields))


def viewed_type(type_: Type) -> Type | None:
    return Type("Array", type_.args) if type_.name == "ArrayView" else _VIEWED.get(type_)


def made_from(type_: Type) -> tuple[Operation, Type] | None:
    """Return the call that gives a value of a type that has no literal, and the type that the call takes."""
    if type_.name == "Map":
        return TO_MAP, Type("Array", (Type("Tuple", type_.args),))
    if type_.name == "Iter":
        return TO_ITER, Type("Array", type_.args)
    return (VIEW, whole) if (whole := viewed_type(type_)) else None


def simplest_value(
    type_: Type, definitions: Definitions, within: frozenset[Type] = frozenset()
) -> ast.Expression | None:
    """Return the simplest expression of a type, or None if there is none, as for a type variable."""
    if type_ in SCALARS:
        return zero(type_)
    if type_.name in LISTED_TYPES:
        return ast.Collection(type_, ())
    if type_ in within:
        return None
    within |= {type_}
    if made := made_from(type_):
        call, whole = made
        return ast.Primitive(type_, call, (zero(whole) if whole in SCALARS else ast.Collection(whole, ()),))
    if is_function(type_):
        body = simplest_value(type_.result, definitions, within)
        return body and ast.Lambda(type_, tuple(map(ast.Wildcard, type_.parameters)), body)
    if is_object(type_):
        value = next(
            filter(None, (simplest_value(own, definitions, within) for own in definitions.owners(type_.name))), None
        )
        return value and ast.AsObject(type_, value)
    for name, fields in sorted(definitions.variants(type_).items(), key=lambda variant: len(variant[1])):
        args = tuple(filter(None, (simplest_value(field.type, definitions, within) for field in fields)))
        if len(args) == len(fields):
            return ast.Construction(type_, name, args)
    return None
