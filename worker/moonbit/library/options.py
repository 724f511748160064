"""Option, Result and Ref."""

from collections.abc import Callable
from functools import partial

from worker.moonbit.library.table import define
from worker.moonbit.types import BOOL, UNIT, T, U, of
from worker.moonbit.values import NONE, Data, Value, require

_OPTION, _RESULT, _REF = of("Option", T), of("Result", T, U), of("Ref", T)
_SOME, _OK = 1, 0
_higher = partial(define, "higher-order")


def _unwrap(tag: int, data: Data) -> Value:
    require(data.tag == tag, "unwrapping nothing")
    return data.fields[0]


def _unwrap_or(tag: int, data: Data, otherwise: Value) -> Value:
    return data.fields[0] if data.tag == tag else otherwise


def _update(ref: Data, change: Callable[[Value], Value]) -> None:
    ref.fields[0] = change(ref.fields[0])


def _swap(first: Data, second: Data) -> None:
    first.fields[0], second.fields[0] = second.fields[0], first.fields[0]


def define_all() -> None:
    for feature, type_, tag in (("option", _OPTION, _SOME), ("result", _RESULT, _OK)):
        define(feature, "{0}.unwrap()", [type_], T, partial(_unwrap, tag))
        define(feature, "{0}.unwrap_or({1})", [type_, T], T, partial(_unwrap_or, tag))
    define("result", "{0}.to_option()", [_RESULT], _OPTION, lambda r: Data(_SOME, r.fields) if r.tag == _OK else NONE)
    _higher(
        "{0}.map({1})", [_OPTION, of("Fn", T, U)], of("Option", U), lambda o, f: Data(o.tag, list(map(f, o.fields)))
    )
    _higher(
        "{0}.bind({1})",
        [_OPTION, of("Fn", T, of("Option", U))],
        of("Option", U),
        lambda o, f: f(*o.fields) if o.tag else o,
    )
    _higher(
        "{0}.filter({1})", [_OPTION, of("Fn", T, BOOL)], _OPTION, lambda o, f: o if o.tag and f(*o.fields) else NONE
    )
    _higher("{0}.update({1})", [_REF, of("Fn", T, T)], UNIT, _update, mutates=True)
    define("ref", "{0}.swap({1})", [_REF, _REF], UNIT, _swap, mutates=True)
