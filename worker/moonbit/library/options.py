"""Option, Result and Ref."""

from functools import partial

from worker.moonbit.library.table import define
from worker.moonbit.types import UNIT, T, U, of
from worker.moonbit.values import NONE, Data, Value, require

_OPTION, _RESULT, _REF = of("Option", T), of("Result", T, U), of("Ref", T)
_SOME, _OK = 1, 0


def _unwrap(tag: int, data: Data) -> Value:
    require(data.tag == tag, "unwrapping nothing")
    return data.fields[0]


def _unwrap_or(tag: int, data: Data, otherwise: Value) -> Value:
    return data.fields[0] if data.tag == tag else otherwise


def _swap(first: Data, second: Data) -> None:
    first.fields[0], second.fields[0] = second.fields[0], first.fields[0]


def define_all() -> None:
    for feature, type_, tag in (("option", _OPTION, _SOME), ("result", _RESULT, _OK)):
        define(feature, "{0}.unwrap()", [type_], T, partial(_unwrap, tag))
        define(feature, "{0}.unwrap_or({1})", [type_, T], T, partial(_unwrap_or, tag))
    define("result", "{0}.to_option()", [_RESULT], _OPTION, lambda r: Data(_SOME, r.fields) if r.tag == _OK else NONE)
    define("ref", "{0}.swap({1})", [_REF, _REF], UNIT, _swap, mutates=True)
