"""Which names a pattern binds, and whether some patterns cover every value."""

import math
from collections.abc import Iterable, Iterator, Sequence

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.check.scope import expect
from worker.targets.moonbit.ir.definitions import Definitions
from worker.targets.moonbit.ir.numbers import is_character, to_float32
from worker.targets.moonbit.ir.types import (
    BIGINT,
    BOOL,
    BOUNDS,
    BYTE,
    BYTES,
    BYTES_VIEW,
    CHAR,
    DOUBLE,
    ERROR,
    FLOAT,
    INT,
    INT64,
    STRING,
    STRING_VIEW,
    UINT,
    UINT64,
    UNIT,
    Type,
    element,
    view_of,
)

ORDERED = (*BOUNDS, CHAR)
_PYTHON_TYPES = {UNIT: type(None), BOOL: bool, STRING: str, BYTES: bytes, DOUBLE: float, FLOAT: float, BIGINT: int}


def check_literal(literal: ast.Literal) -> None:
    value, type_ = literal.value, literal.type
    expect(type(value) is (int if type_ in ORDERED else _PYTHON_TYPES.get(type_)), "a literal of its type")
    if isinstance(value, float):
        expect(math.isfinite(value), "a number that can be written")
        expect(type_ == DOUBLE or to_float32(value) == value, "an exact Float")
    elif isinstance(value, int) and type_ == CHAR:
        expect(is_character(value), "a Unicode scalar")
    elif isinstance(value, int) and type_ in BOUNDS:
        expect(BOUNDS[type_][0] <= value <= BOUNDS[type_][1], "a literal in range")


def bits_type(signed: bool, width: int) -> Type:
    return (INT if signed else UINT) if width <= 32 else (INT64 if signed else UINT64)


def binders(pattern: ast.Pattern, type_: Type, definitions: Definitions) -> dict[str, Type]:
    expect(pattern.type == type_ or (type_ == ERROR and definitions.is_error(pattern.type)), "a pattern of its type")
    match pattern:
        case ast.Wildcard():
            return {}
        case ast.Bind():
            return {pattern.name: type_}
        case ast.Literal():
            check_literal(pattern)
            return {}
        case ast.Variable():
            constant = definitions.globals.get(pattern.name)
            expect(constant and constant.is_constant and constant.value.type == type_, "a constant")
            return {}
        case ast.Destructure():
            fields = definitions.variants(pattern.type).get(pattern.variant)
            expect(fields is not None and len(fields) == len(pattern.fields), "a variant with its fields")
            pairs = zip(pattern.fields, fields or (), strict=True)
            return _disjoint(binders(inner, field.type, definitions) for inner, field in pairs)
        case ast.AnyVariant():
            expect(definitions.is_error(pattern.type), "an error type")
            return {}
        case ast.Between():
            _check_range(pattern, definitions)
            return {}
        case ast.Either():
            names = binders(pattern.left, pattern.type, definitions)
            expect(names == binders(pattern.right, pattern.type, definitions), "the same names on both sides")
            return names
        case ast.Alias():
            return _disjoint(binders(part, pattern.type, definitions) for part in (pattern.pattern, pattern.binder))
        case ast.Elements():
            return _disjoint(_element_binders(pattern, definitions))


def _disjoint(groups: Iterable[dict[str, Type]]) -> dict[str, Type]:
    names: dict[str, Type] = {}
    for group in groups:
        expect(names.keys().isdisjoint(group), "each name bound once")
        names |= group
    return names


def _check_range(pattern: ast.Between, definitions: Definitions) -> None:
    expect(pattern.type in ORDERED, "a range of integers or characters")
    ends = []
    for end, limit in zip((pattern.low, pattern.high), BOUNDS.get(pattern.type, (0, 0x10FFFF)), strict=True):
        expect(isinstance(end, ast.Literal | ast.Variable | ast.Wildcard), "a constant bound")
        binders(end, pattern.type, definitions)
        known = definitions.globals[end.name].value if isinstance(end, ast.Variable) else end
        expect(isinstance(known, ast.Literal | ast.Wildcard), "a bound that is plain to see")
        ends.append(known.value if isinstance(known, ast.Literal) and isinstance(known.value, int) else limit)
    expect(ends[0] < ends[1], "a range that is not empty")
    expect(not (pattern.inclusive and isinstance(pattern.high, ast.Wildcard)), "`..<_` for an open end")


def _element_binders(pattern: ast.Elements, definitions: Definitions) -> Iterator[dict[str, Type]]:
    item_type = element(pattern.type)
    expect(item_type and pattern.type.name != "Range", "a sequence")
    assert item_type is not None
    gaps = [i for i in pattern.items if isinstance(i, ast.Rest) and not isinstance(i.pattern, ast.Literal)]
    expect(len(gaps) <= 1, "one `..`")
    bits = [item for item in pattern.items if isinstance(item, ast.Bits)]
    if bits:
        expect(item_type == BYTE and pattern.items == (*bits, *gaps), "bit fields of bytes, then `..`")
        expect(sum(field.width for field in bits) % 8 == 0, "whole bytes")
    for item in pattern.items:
        if isinstance(item, ast.Bits):
            expect(1 <= item.width <= 64 and (item.endian == "be" or item.width % 8 == 0), "a bit field's width")
            expect(_fits_bits(item), "a name for a bit field, or a number that it can hold")
            yield binders(item.pattern, bits_type(item.signed, item.width), definitions)
        elif not isinstance(item, ast.Rest):
            yield binders(item, item_type, definitions)
        elif isinstance(item.pattern, ast.Literal):
            text_type = {STRING_VIEW: STRING, BYTES_VIEW: BYTES}.get(view_of(pattern.type))
            expect(item.pattern.type == text_type and item.pattern.value, "some text of the sequence's kind")
        else:
            expect(isinstance(item.pattern, ast.Bind | ast.Wildcard), "a name for the rest")
            yield binders(item.pattern, view_of(pattern.type), definitions)


def _fits_bits(field: ast.Bits) -> bool:
    if isinstance(field.pattern, ast.Literal) and isinstance(number := field.pattern.value, int):
        return 0 <= number + (field.signed << field.width - 1) < 1 << field.width
    return isinstance(field.pattern, ast.Bind | ast.Wildcard)


def covers(patterns: Iterable[ast.Pattern], type_: Type, definitions: Definitions) -> bool:
    """Return whether the patterns match every value.

    Only variants and Booleans are counted out: any other test is taken to match nothing.
    """
    return _covers([[pattern] for pattern in patterns], [type_], definitions)


def _covers(rows: list[list[ast.Pattern]], types: Sequence[Type], definitions: Definitions) -> bool:
    if not rows or not types:
        return bool(rows)
    rows = [[head, *row[1:]] for row in rows for head in alternatives(row[0])]
    variants = {"false": (), "true": ()} if types[0] == BOOL else definitions.variants(types[0])
    if not variants or definitions.is_extensible(types[0]) or not any(_variant(row[0]) is not None for row in rows):
        return _covers([row[1:] for row in rows if _matches_all(row[0])], types[1:], definitions)
    for name, fields in variants.items():
        blanks: list[ast.Pattern] = [ast.Wildcard(field.type) for field in fields]
        narrowed = [
            [*(row[0].fields if isinstance(row[0], ast.Destructure) else blanks), *row[1:]]
            for row in rows
            if _matches_all(row[0]) or _variant(row[0]) == name
        ]
        if not _covers(narrowed, [*(field.type for field in fields), *types[1:]], definitions):
            return False
    return True


def alternatives(pattern: ast.Pattern) -> list[ast.Pattern]:
    if isinstance(pattern, ast.Either):
        return alternatives(pattern.left) + alternatives(pattern.right)
    return alternatives(pattern.pattern) if isinstance(pattern, ast.Alias) else [pattern]


def _matches_all(pattern: ast.Pattern) -> bool:
    return isinstance(pattern, ast.Wildcard | ast.Bind)


def _variant(pattern: ast.Pattern) -> str | None:
    if isinstance(pattern, ast.Literal) and pattern.type == BOOL:
        return str(pattern.value).lower()
    return pattern.variant if isinstance(pattern, ast.Destructure) else None
