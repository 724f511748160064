"""What the library does not define alike on every backend, each with its reason. README.md here lists these."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, NamedTuple

from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction
from worker.targets.moonbit.ir.types import BOUNDS
from worker.targets.moonbit.semantics.models.contract import BackendsMayDiffer
from worker.targets.moonbit.semantics.models.shapes import Value, is_unordered


class Exclusion(NamedTuple):
    what: str
    reason: str
    names: str
    treatment: Literal["not called", "not compared", "only where the model knows the answer", "not with those values"]
    applies: Callable[[LibraryFunction, Sequence[Value]], bool] = lambda *_: True


def _has_nan(_: LibraryFunction, args: Sequence[Value]) -> bool:
    return any(isinstance(each, float) and math.isnan(each) for each in args)


def _divides_badly(function: LibraryFunction, args: Sequence[Value]) -> bool:
    bounds = BOUNDS.get(function.result)
    is_by_zero = any(isinstance(each, int) and each == 0 for each in args[1:])
    return is_by_zero or bool(bounds and tuple(args) == (bounds[0], -1))


def _shifts_too_far(function: LibraryFunction, args: Sequence[Value]) -> bool:
    low, high = BOUNDS.get(function.result, (0, 2**999))
    return any(isinstance(each, int) and not 0 <= each < (high - low).bit_length() for each in args[1:])


EXCLUSIONS = (
    Exclusion(
        "`@coverage` and snapshots", "They depend on `moon test`.", r"@coverage\..*|.*::snapshot", "not called",
    ),
    Exclusion(
        "Functions that end a program, or never end", "There is no result to compare.",
        r"panic|@abort\.abort|debug_assert|Iter2?::new|Iter::repeat|.*unfold|.*probable_prime", "not called",
    ),
    Exclusion(
        "Capacities, size hints, `physical_equal` and uninitialised arrays", "Each backend has its own layout.",
        r".*::(capacity|size_hint)|physical_equal|.*same_object|UninitializedArray::.*", "not compared",
    ),
    Exclusion(
        "Hash values", "The seed may differ from run to run.", r"Hasher::.*|(.*::)?hash", "not compared",
        lambda function, _: not function.template,
    ),
    Exclusion(
        "What has no model, and takes a hash map or a hash set", "Its answer may show their order.",
        r".*", "not compared",
        lambda function, _: not function.model_name and any(is_unordered(each.type) for each in function.parameters),
    ),
    Exclusion(
        "`unsafe`, `unchecked`, raw conversions and `@v128`", "Outside their bounds they may do anything.",
        r".*(unsafe|unchecked).*|Char::from_int|UInt(64)?::trunc_double|.*Buffer::to_string|@v128\..*",
        "only where the model knows the answer",
    ),
    Exclusion(
        "A binary search of what is not sorted", "The documentation leaves it open.",
        r".*binary_search.*", "only where the model knows the answer",
    ),
    Exclusion(
        "Counting characters between offsets outside the string, or inside a pair", "The documentation leaves it open.",
        r"String::(char_length_(eq|ge)|offset_of_nth_char)", "only where the model knows the answer",
    ),
    Exclusion(
        "The last digits of `pow` and its kin", "Each backend has its own; a tolerance applies.",
        r"@math\..*|@double\.pow|(Double|Float)::pow", "only where the model knows the answer",
    ),
    Exclusion(
        "Division by zero, and MIN / -1", "Some engines trap.",
        r".*::(div|mod)", "not with those values", _divides_badly,
    ),
    Exclusion(
        "A shift by the type's width or more, or by less than 0",
        "The count is masked, but only some types document that. `swarm` tests it.",
        r".*::(shl|shr|lsl|lsr|asr)", "not with those values", _shifts_too_far,
    ),
    Exclusion(
        "Infinity in JSON", "JSON has no such number.", r".*json_round_trip", "not with those values",
        lambda _, args: any(isinstance(each, float) and math.isinf(each) for each in args),
    ),
    Exclusion(
        "The bits, the order and the hash of NaN", "Engines choose its sign and its payload.",
        r".*(reinterpret.*|_bytes|write_(double|float).*|compare|hash|round_trip|mum|::min|::max|clamp|op_[lg][te])",
        "not with those values", _has_nan,
    ),
)  # fmt: skip


@cache
def _rules_for(names: tuple[str, ...]) -> list[Exclusion]:
    return [rule for rule in EXCLUSIONS if any(re.fullmatch(rule.names, name) for name in names)]


def _is_treated(function: LibraryFunction, treatment: str) -> bool:
    return any(rule.treatment == treatment and rule.applies(function, ()) for rule in _rules_for(function.names))


def is_called(function: LibraryFunction) -> bool:
    return not _is_treated(function, "not called")


def is_compared(function: LibraryFunction) -> bool:
    return not _is_treated(function, "not compared")


def needs_a_model(function: LibraryFunction) -> bool:
    return _is_treated(function, "only where the model knows the answer")


def refuse_if_undefined(function: LibraryFunction, args: Sequence[Value]) -> None:
    for rule in _rules_for(function.names):
        if rule.treatment == "not with those values" and rule.applies(function, args):
            raise BackendsMayDiffer
