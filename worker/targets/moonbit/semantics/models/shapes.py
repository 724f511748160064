"""What kind of thing each type of the library is. A collection's model is a list, in the order of its iterator."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from worker.targets.moonbit.ir.numbers import to_float32, wrap
from worker.targets.moonbit.ir.types import BIGINT, BOOL, BOUNDS, BYTE, CHAR, FLOAT, Type, of, parts

Value = Any
"""A number, a bool, a tuple or a list. Text is a `str` of UTF-16 units, and an option is its value or None."""

V128 = Type("V128")
TEXTS = ("String", "StringView")
BYTE_STRINGS = ("Bytes", "BytesView")
VIEWS = ("ArrayView", "MutArrayView", "StringView", "BytesView")
ARRAYS = ("Array", "FixedArray", "ReadOnlyArray", "ArrayView", "MutArrayView")
_SEQUENCES = (*ARRAYS, *BYTE_STRINGS, "Iter", "Iter2", "Deque", "Queue", "List", "LazyList", "Vector", "T", "Buffer")
_SETS, _MAPS = ("Set", "HashSet", "SortedSet"), ("Map", "HashMap", "SortedMap", "VectorMap")
_UNCHANGING = ("ReadOnlyArray", "ArrayView", "Iter", "Iter2", "List", "LazyList", *BYTE_STRINGS)


class Undecided(Exception):
    """The model does not know the answer, so the backends need only agree."""


def bare(type_: Type | str) -> str:
    return (type_ if isinstance(type_, str) else type_.name).rpartition(".")[2]


@cache
def family(type_: Type | str) -> str | None:
    name = bare(type_)
    if name in _SETS or name in _MAPS:
        return "set" if name in _SETS else "map"
    return "heap" if name == "PriorityQueue" else "sequence" if name in _SEQUENCES else None


def element(type_: Type) -> Type:
    return of("Tuple", *type_.args) if len(type_.args) > 1 else type_.args[0] if type_.args else BYTE


def is_unordered(type_: Type) -> bool:
    return bare(type_) in ("HashMap", "HashSet")


def is_mutable(type_: Type) -> bool:
    if bare(type_) in ("StringBuilder", "Ref", "Hasher", "Rand", "RandomState"):
        return True
    return family(type_) is not None and bare(type_) not in _UNCHANGING and "immut" not in type_.name


def as_type(value: Value, type_: Type) -> Value:
    """Return what a model's plain answer means in that type: an integer wraps, a set has no repeats, and so on."""
    kind, is_sorted = family(type_), bare(type_) not in ("Map", "Set", "VectorMap")
    if type_ in BOUNDS:
        return wrap(value, type_)
    if type_ == FLOAT and isinstance(value, float):
        return to_float32(value)
    if type_.name == "Tuple":
        return tuple(as_type(*pair) for pair in zip(value, type_.args, strict=True))
    if type_.name == "Option":
        return None if value is None else as_type(value, type_.args[0])
    if kind is None:
        return value
    inner = element(type_)
    if inner.name == "Tuple" and all(each in BOUNDS for each in inner.args):
        items: list[Value] = list(map(tuple, value))  # The same as below, at a hundredth of the cost for a large map.
    else:
        items = list(value) if inner in BOUNDS else [as_type(each, inner) for each in value]
    if kind in ("set", "map") and len(items) > 1:
        items = list(dict(items).items() if kind == "map" else dict.fromkeys(items))
    if kind == "sequence" or not is_sorted:
        return items
    return in_order(items, inner)[:: -1 if kind == "heap" else 1]


def in_order(items: Iterable[Value], type_: Type) -> list[Value]:
    """Sort as MoonBit's `Compare` does, which is not as Python does. Raises Undecided if that order is not known."""
    is_plain = all(part in BOUNDS or part.name == "Tuple" for part in parts(type_))
    return sorted(items) if is_plain else sorted(items, key=lambda each: _rank(each, type_))


def _rank(value: Value, type_: Type) -> Value:
    if type_ in (*BOUNDS, BIGINT, BOOL, CHAR):
        return value
    if type_.name in (*TEXTS, *BYTE_STRINGS):
        return len(value), value
    if type_.name in ARRAYS:
        return len(value), [_rank(each, type_.args[0]) for each in value]
    if type_.name == "Tuple":
        return [_rank(*pair) for pair in zip(value, type_.args, strict=True)]
    raise Undecided


def as_units(text: str) -> str:
    if text.isascii():
        return text
    encoded = text.encode("utf-16-be", "surrogatepass")
    return "".join(chr(encoded[at] << 8 | encoded[at + 1]) for at in range(0, len(encoded), 2))


def as_characters(units: str) -> str:
    """Join each surrogate pair into one character. Half of a pair stays as it is."""
    return units.encode("utf-16-be", "surrogatepass").decode("utf-16-be", "surrogatepass")


def is_well_formed(units: str) -> bool:
    """Return whether the text has no half of a surrogate pair."""
    return not re.search("[\ud800-\udfff]", as_characters(units))
