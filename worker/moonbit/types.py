"""Types: a name and its arguments."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple


class Type(NamedTuple):
    name: str
    args: tuple["Type", ...] = ()

    def __str__(self) -> str:
        match self.name, self.args:
            case "Tuple", items:
                return f"({', '.join(map(str, items))})"
            case "Fn" | "RaisingFn", (*parameters, result):
                effect = " raise" if self.name == "RaisingFn" else ""
                return f"({', '.join(map(str, parameters))}) -> {enclosed(result)}{effect}"
            case "Option", (item,) if not item.args and not is_object(item):
                return f"{item}?"
            case name, args:
                return f"{name}[{', '.join(map(enclosed, args))}]" if args else name
        raise AssertionError(self.name)


UNIT, BOOL, CHAR, STRING, BYTES = map(Type, ("Unit", "Bool", "Char", "String", "Bytes"))
INT, UINT, INT64, UINT64 = map(Type, ("Int", "UInt", "Int64", "UInt64"))
INT16, UINT16, BYTE, BIGINT = map(Type, ("Int16", "UInt16", "Byte", "BigInt"))
FLOAT, DOUBLE, STRING_VIEW, BYTES_VIEW = map(Type, ("Float", "Double", "StringView", "BytesView"))
ERROR, SELF, T, U = map(Type, ("Error", "Self", "T", "U"))

BOUNDS = {
    INT: (-(2**31), 2**31 - 1),
    UINT: (0, 2**32 - 1),
    INT64: (-(2**63), 2**63 - 1),
    UINT64: (0, 2**64 - 1),
    INT16: (-(2**15), 2**15 - 1),
    UINT16: (0, 2**16 - 1),
    BYTE: (0, 255),
}
INTEGERS = tuple(BOUNDS)
FLOATS = (DOUBLE, FLOAT)
NUMBERS = (*INTEGERS, *FLOATS, BIGINT)
SCALARS = (UNIT, BOOL, CHAR, STRING, BYTES, *NUMBERS)
"""The types that have literals."""
PRINTABLE = (BOOL, CHAR, STRING, *NUMBERS)
"""Those whose `Show` is the same on every release."""
ARRAYS = ("Array", "FixedArray", "ReadOnlyArray", "ArrayView")
VARIABLES = (T, U, SELF)

Substitution = Mapping[Type, Type]


def of(name: str, *args: Type) -> Type:
    return Type(name, args)


def enclosed(type_: Type) -> str:
    """For where a function type's arrow or `raise` would run into what follows."""
    return f"({type_})" if is_function(type_) else str(type_)


def is_function(type_: Type) -> bool:
    return type_.name in ("Fn", "RaisingFn")


def is_object(type_: Type) -> bool:
    return type_.name.startswith("&")


def element(type_: Type) -> Type | None:
    """What a loop over it, or an array pattern on it, gives."""
    if type_.name in ARRAYS or type_.name == "Range":
        return type_.args[0]
    return CHAR if type_ in (STRING, STRING_VIEW) else BYTE if type_ in (BYTES, BYTES_VIEW) else None


def view_of(type_: Type) -> Type:
    if type_.name in ARRAYS:
        return Type("ArrayView", type_.args)
    return STRING_VIEW if type_ in (STRING, STRING_VIEW) else BYTES_VIEW


def parts(type_: Type) -> Iterator[Type]:
    yield type_
    for arg in type_.args:
        yield from parts(arg)


def variables_in(*types: Type) -> set[Type]:
    return {part for type_ in types for part in parts(type_) if part in VARIABLES}


def substitute(type_: Type, substitution: Substitution) -> Type:
    if type_ in substitution:
        return substitution[type_]
    if not type_.args or not substitution:
        return type_
    return Type(type_.name, tuple(substitute(arg, substitution) for arg in type_.args))


def unify(scheme: Type, actual: Type, found: dict[Type, Type]) -> bool:
    """Adds to `found` what the scheme's variables must be."""
    if scheme in VARIABLES:
        return found.setdefault(scheme, actual) == actual
    return (
        scheme.name == actual.name
        and len(scheme.args) == len(actual.args)
        and all(unify(inner, other, found) for inner, other in zip(scheme.args, actual.args, strict=True))
    )
