"""Types: a name and its arguments."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple


class Type(NamedTuple):
    name: str
    args: tuple["Type", ...] = ()
    """For a function, its parameters and then its result."""
    raises: "Type | None" = None
    kind: Literal["named", "variable", "object", "async"] = "named"
    """An object has its trait's name. A variable belongs to the function, type or trait that declares it.

    Only a function can be `async`.
    """

    @property
    def is_async(self) -> bool:
        return self.kind == "async"

    @property
    def parameters(self) -> tuple["Type", ...]:
        return self.args[:-1]

    @property
    def result(self) -> "Type":
        return self.args[-1]


UNIT, BOOL, CHAR, STRING, BYTES = map(Type, ("Unit", "Bool", "Char", "String", "Bytes"))
INT, UINT, INT64, UINT64 = map(Type, ("Int", "UInt", "Int64", "UInt64"))
INT16, UINT16, BYTE, BIGINT = map(Type, ("Int16", "UInt16", "Byte", "BigInt"))
FLOAT, DOUBLE, STRING_VIEW, BYTES_VIEW = map(Type, ("Float", "Double", "StringView", "BytesView"))
ERROR, SELF = Type("Error"), Type("Self", kind="variable")
PASSED_ON = Type("?")
"""What a `raise?` function raises: whatever its callback does."""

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


def of(name: str, *args: Type) -> Type:
    return Type(name, args)


def variable(name: str) -> Type:
    return Type(name, kind="variable")


def object_of(trait: str) -> Type:
    return Type(trait, kind="object")


def function_of(
    parameters: Iterable[Type], result: Type, raises: Type | None = None, *, is_async: bool = False
) -> Type:
    return Type("Fn", (*parameters, result), raises, "async" if is_async else "named")


def is_function(type_: Type) -> bool:
    return type_.name == "Fn"


def is_object(type_: Type) -> bool:
    return type_.kind == "object"


def element(type_: Type) -> Type | None:
    """Return the type that a loop over it, or an array pattern on it, gives."""
    if type_.name in ARRAYS or type_.name == "Range":
        return type_.args[0]
    return CHAR if type_ in (STRING, STRING_VIEW) else BYTE if type_ in (BYTES, BYTES_VIEW) else None


def converts_to_view(type_: Type) -> bool:
    """Return whether a value of the type may be passed where its view is expected."""
    return type_ in (STRING, BYTES) or type_.name == "Array"


def view_of(type_: Type) -> Type:
    if type_.name in ARRAYS:
        return Type("ArrayView", type_.args)
    return STRING_VIEW if type_ in (STRING, STRING_VIEW) else BYTES_VIEW


def parts(type_: Type) -> Iterator[Type]:
    yield type_
    for arg in type_.args:
        yield from parts(arg)


@lru_cache(maxsize=4096)
def type_variables_in(*types: Type) -> frozenset[Type]:
    return frozenset(part for type_ in types for part in parts(type_) if part.kind == "variable")


def substitute(type_: Type, substitution: Mapping[Type, Type]) -> Type:
    if type_ in substitution:
        return substitution[type_]
    if not type_.args or not substitution:
        return type_
    return Type(type_.name, tuple(substitute(arg, substitution) for arg in type_.args), type_.raises, type_.kind)


def unify(scheme: Type, actual: Type, found: dict[Type, Type]) -> bool:
    """Return whether the type fits the scheme, and add to `found` what the scheme's variables must be."""
    if scheme.kind == "variable":
        return found.setdefault(scheme, actual) == actual
    if not scheme.args:
        return scheme == actual
    return (
        scheme.name == actual.name
        and scheme.kind == actual.kind
        and scheme.raises in (actual.raises, PASSED_ON)
        and len(scheme.args) == len(actual.args)
        and all(unify(inner, other, found) for inner, other in zip(scheme.args, actual.args, strict=True))
    )
