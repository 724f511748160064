"""Forms of the language that need no node of their own: each evaluates its operands once, in order, as a call does."""

from functools import partial

from worker.moonbit.library.table import define
from worker.moonbit.types import BOOL, BYTE, BYTES, CHAR, INT, INT64, NUMBERS, STRING, UINT64, UNIT, T, Type, U, of
from worker.moonbit.values import NONE, Data, Items, Value, at, require, show

_MAYBE, _ARRAY = of("Option", T), of("Array", T)
_KEYS = {INT: "1", STRING: '"a"', CHAR: "'a'", BYTE: "b'a'", INT64: "1L", UINT64: "1UL", BYTES: 'b"a"'}
_KEY_VALUES = {INT: 1, STRING: "a", CHAR: 97, BYTE: 97, INT64: 1, UINT64: 1, BYTES: b"a"}


def _as_map(pairs: Items) -> dict[Value, Value]:
    """Both keep a key where it was first put."""
    return dict(pair.fields for pair in pairs.values)


def _looked_up(pairs: Items, key: Value) -> Data:
    return Data(1, [found[key]]) if key in (found := _as_map(pairs)) else NONE


def _define_maps(key: Type) -> None:
    pairs, row = of("Array", of("Tuple", key, T)), partial(define, "maps", construct="a Map")
    row(
        "Map::from_array({0}).to_array()",
        [pairs],
        pairs,
        lambda a: Items([Data(0, list(p)) for p in _as_map(a).items()]),
    )
    row("Map::from_array({0}).get({1})", [pairs, key], _MAYBE, _looked_up)
    row(
        f"(match Map::from_array({{0}}) {{{{ {{{{ {_KEYS[key]}? : found, .. }}}} => found }}}})",
        [pairs],
        _MAYBE,
        partial(_looked_up, key=_KEY_VALUES[key]),
        construct="a map pattern",
    )


def _holding(value: Value, condition: bool) -> Value:
    require(condition, "a branch that panics")
    return value


def _built(type_: Type, first: str, code: int, value: Value) -> str:
    return first + chr(code) + show(value, type_)


def _set_through_a_view(array: Items, start: int, value: Value) -> None:
    at(array.cells, start)
    array.cells[start] = value


def define_all() -> None:
    for key in _KEYS:
        _define_maps(key)
    define(
        "maps",
        '({{ "a": {0}, "b": {1} }}).values().to_array()',
        [T, T],
        _ARRAY,
        lambda *values: Items(list(values)),
        construct="a map literal",
    )
    panics = partial(define, "panics", construct="a branch that panics")
    # The value comes first, since an operand inside a branch would be evaluated only sometimes.
    panics("({{ let kept = {0}; if ({1}) {{ kept }} else {{ panic() }} }})", [T, BOOL], T, _holding)
    panics('({{ let kept = {0}; if !({1}) {{ abort("") }} else {{ kept }} }})', [T, BOOL], T, _holding)
    panics("({{ guard ({0}) is Some(found); found }})", [_MAYBE], T, lambda o: _holding(o.fields, o.tag)[0])
    for type_ in (BOOL, *NUMBERS):  # It would write text with its quotes.
        operation = "StringBuilder::new()..write_string({0})..write_char({1})..write_object({2}).to_string()"
        define("cascades", operation, [STRING, CHAR, type_], STRING, partial(_built, type_), construct="a cascade")
    define(
        "cascades",
        "Array::new()..push({0})..push({1}).copy()",
        [T, T],
        _ARRAY,
        lambda *values: Items(list(values)),
        construct="a cascade",
    )
    define("array-library", "{0}.zip({1})", [_ARRAY, of("Array", U)], of("Array", of("Tuple", T, U)), _zipped)
    for name in ("Array", "FixedArray"):
        operation = "({{ {0}.mut_view(start={1})[0] = {2} }})"
        row = partial(define, "views", mutates=True, takes_positions=True, construct="a mutable view")
        row(operation, [of(name, T), INT, T], UNIT, _set_through_a_view)


def _zipped(left: Items, right: Items) -> Items:
    return Items([Data(0, list(pair)) for pair in zip(left.values, right.values, strict=False)])
