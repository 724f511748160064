"""What the library does not define alike on every backend, each with its reason. docs/sources.md lists these."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, NamedTuple

from worker.moonbit.types import BOUNDS
from worker.sources.library.models.contract import Unalike
from worker.sources.library.shapes import Value
from worker.sources.library.signatures import Function


class Rule(NamedTuple):
    what: str
    reason: str
    names: str
    treatment: Literal["not called", "not compared", "only where the model knows the answer", "not with those values"]
    applies: Callable[[Function, Sequence[Value]], bool] = lambda *_: True


def _has_nan(_: Function, args: Sequence[Value]) -> bool:
    return any(isinstance(each, float) and math.isnan(each) for each in args)


def _divides_badly(function: Function, args: Sequence[Value]) -> bool:
    bounds = BOUNDS.get(function.result)
    return isinstance(args[1], int) and (args[1] == 0 or bool(bounds and tuple(args) == (bounds[0], -1)))


def _shifts_too_far(function: Function, args: Sequence[Value]) -> bool:
    low, high = BOUNDS.get(function.result, (0, 2**999))
    return not 0 <= args[1] < (high - low).bit_length()


RULES = (
    Rule(
        "`@env`, `@bench`, `@coverage`, snapshots and parsing the command line",
"They depend on the machine, or on `moon test`.",
        r"@(env|bench|coverage)\..*|.*::snapshot|@argparse.*::parse", "not called",
    ),
    Rule(
        "Functions that end a program, or never end", "There is no result to compare.",
        r"panic|@abort\.abort|debug_assert|Iter2?::new|Iter::repeat|.*unfold|.*probable_prime", "not called",
    ),
    Rule(
        "Capacities, `physical_equal` and uninitialised arrays", "Each backend has its own layout.",
        r".*::capacity|physical_equal|.*same_object|UninitializedArray::.*", "not compared",
    ),
    Rule("Hash values", "The seed may differ from run to run.", r"Hasher::.*", "not compared"),
    Rule(
        "`unsafe`, `unchecked` and raw conversions", "Outside their bounds they may do anything.",
        r".*(unsafe|unchecked).*|Char::from_int|UInt(64)?::trunc_double", "only where the model knows the answer",
    ),
    Rule(
        "A binary search of what is not sorted", "The documentation leaves it open.",
        r".*binary_search.*", "only where the model knows the answer",
    ),
    Rule(
        "The last digits of `pow` and its kin", "Each backend has its own; a tolerance applies.",
        r"@math\..*|@double\.pow|(Double|Float)::pow", "only where the model knows the answer",
    ),
    Rule(
        "Division by zero, and MIN / -1", "Some engines trap.",
        r".*::(div|mod)", "not with those values", _divides_badly,
    ),
    Rule(
        "A shift by the type's width or more, or by less than 0", "The documentation leaves it open.",
        r".*::(shl|shr|lsl|lsr|asr)", "not with those values", _shifts_too_far,
    ),
    Rule(
        "Infinity in JSON", "JSON has no such number.", r".*json_round_trip", "not with those values",
        lambda _, args: isinstance(args[0], float) and math.isinf(args[0]),
    ),
    Rule(
        "The bits, the order and the hash of NaN", "Engines choose its sign and its payload.",
        r".*(reinterpret.*|_bytes|write_(double|float).*|compare|hash|round_trip|mum|::min|::max|clamp|op_[lg][te])",
        "not with those values", _has_nan,
    ),
)  # fmt: skip


@cache
def _rules_for(name: str) -> list[Rule]:
    return [rule for rule in RULES if re.fullmatch(rule.names, name)]


def _is_treated(function: Function, treatment: str) -> bool:
    return any(rule.treatment == treatment for rule in _rules_for(function.name))


def is_called(function: Function) -> bool:
    return not _is_treated(function, "not called")


def is_compared(function: Function) -> bool:
    return not _is_treated(function, "not compared")


def needs_a_model(function: Function) -> bool:
    return _is_treated(function, "only where the model knows the answer")


def refuse_if_undefined(function: Function, args: Sequence[Value]) -> None:
    for rule in _rules_for(function.name):
        if rule.treatment == "not with those values" and rule.applies(function, args):
            raise Unalike
