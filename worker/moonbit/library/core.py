"""What every program may use: printing, comparison and integer arithmetic."""

import operator
from collections.abc import Callable
from functools import partial

from worker.moonbit.build import PRINT
from worker.moonbit.library.table import define
from worker.moonbit.types import BOOL, FLOATS, INT, INTEGERS, PRINTABLE, UNIT, T, Type
from worker.moonbit.values import Value, compare, show, wrap

_COMPARISONS: dict[str, Callable[[Value, Value], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def wrapping(compute: Callable[..., int], type_: Type) -> Callable[..., int]:
    return lambda *operands: wrap(compute(*operands), type_)


def _by_order(holds: Callable[[int, int], bool], left: Value, right: Value) -> bool:
    return holds(compare(left, right), 0)


def define_all() -> None:
    for type_ in PRINTABLE:
        # The evaluator prints what this returns.
        define("core", PRINT, [type_], UNIT, partial(show, type_=type_))
    define("core", "ignore({0})", [T], UNIT, lambda _: None)
    define("core", "!{0}", [BOOL], BOOL, operator.not_)
    for symbol, holds in _COMPARISONS.items():
        for type_ in FLOATS:
            define("core", f"{{0}} {symbol} {{1}}", [type_, type_], BOOL, holds)
        bound = "Eq" if symbol in ("==", "!=") else "Compare"
        define("core", f"{{0}} {symbol} {{1}}", [T, T], BOOL, partial(_by_order, holds), bound=bound)
    define("derive", "Compare::compare({0}, {1}).clamp(min=-1, max=1)", [T, T], INT, compare, bound="Compare")
    for type_ in INTEGERS:
        for symbol, compute in (("+", operator.add), ("-", operator.sub), ("*", operator.mul)):
            define("core", f"{{0}} {symbol} {{1}}", [type_, type_], type_, wrapping(compute, type_))
