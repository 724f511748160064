"""Probes that compute with numbers at the edges of their types. What the compiler folds must be what would have run."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from worker.targets.moonbit.generators.routes.choices import Choices
from worker.targets.moonbit.generators.routes.probes import Draft
from worker.targets.moonbit.generators.routes.tables import filled
from worker.targets.moonbit.ir.numbers import bit_width, to_float32, wrap
from worker.targets.moonbit.ir.types import BOUNDS, DOUBLE, FLOAT, FLOATS, INT, INTEGERS, Type

NUMBER_TYPES = {each.name: each for each in (INT, DOUBLE, FLOAT, *INTEGERS)}
_FLOAT_LITERALS = (
    "1.0",
    "0.0",
    "-1.0",
    "0.1",
    "2.0",
    "0.100000001",
    "3.0",
    "16777216.0",
    "16777217.0",
    "-0.5",
    "1.0e30",
)
_NEUTRAL_LITERALS = ((), ("0", "1", "-1", "0.0", "0.0", "1.0"))
"""An optimiser has rules of its own for these."""
_OPERATORS: dict[str, Callable[[float, float], float]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_BITWISE: dict[str, Callable[[int, int], int]] = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "==": operator.eq, "<": operator.lt, ">=": operator.ge, "!=": operator.ne, ">": operator.gt, "<=": operator.le,
}  # fmt: skip
_RANGES = {"..<": (0, 0, 1), "..<=": (0, 1, 1), ">=..": (0, -1, -1), ">..": (-1, -1, -1)}
"""For each operator, what Python's `range` needs added to the start and to the end, and its step."""
_ENDS = ("1", "least", "greatest", "middle")
_COUNTING = (
    "let mut n = 0; for _ in $v { n += 1; if n == 3 { break } }; println(n)",
    "println([|for i in $v => i|].take(3).count())",
)


@dataclass(frozen=True)
class Number:
    text: str
    value: float
    """An `int`, if its type is one of integers."""


def literals_of(type_: Type) -> Sequence[str]:
    if type_ in FLOATS:
        return _FLOAT_LITERALS
    low, high = BOUNDS[type_]
    edges = (
        1,
        0,
        -1,
        2,
        high,
        low,
        -2,
        3,
        8,
        high - 1,
        low + 1,
        high // 2 + 1,
        255,
        256,
        65535,
        2**31,
        2**32,
        2**53 + 1,
    )
    return [str(each) for each in dict.fromkeys(edges) if low <= each <= high]


def number_of(literal: str, type_: Type) -> Number:
    text = literal if type_ in (INT, DOUBLE) else f"({literal} : {type_.name})"
    return Number(text, _held(float(literal), type_) if type_ in FLOATS else int(literal))


def computation(choices: Choices, draft: Draft) -> tuple[str, Sequence[str]]:
    type_ = NUMBER_TYPES[choices.pick("type", (*NUMBER_TYPES, *("Double", "Float") * 2))]
    number = _expression(choices.part("number", "number"), draft, type_, 3)
    if comparison := choices.pick("comparison", ("", *_COMPARISONS), plain=0.6):
        other = _expression(choices.part("other", "number"), draft, type_, 1)
        holds, test = _COMPARISONS[comparison](number.value, other.value), f"{number.text} {comparison} {other.text}"
        if choices.chance("negated", 0.3):
            holds, test = not holds, f"!({test})"
        return f"println({test})", [str(holds).lower()]
    if type_ not in FLOATS:
        return f"println({number.text}{'.to_int()' * (type_.name == 'Byte')})", [str(number.value)]
    if number.value == 0:
        return f"println(1.0 / {number.text})", [_shown(math.copysign(math.inf, number.value))]
    if not math.isfinite(number.value):
        return f"println({number.text})", [_shown(number.value)]
    return f"println({number.text} == {number.value:.17e})", ["true"]


def range_loop(choices: Choices, draft: Draft) -> tuple[str, Sequence[str]]:
    """Count the first rounds of a loop whose ends lie close together, near a limit of their type."""
    type_ = NUMBER_TYPES[choices.pick("type", ("Int", "UInt", "Int64", "UInt64"))]
    between = choices.pick("range", tuple(_RANGES))
    low, high = BOUNDS[type_]
    end = {"1": 1, "least": low, "greatest": high, "middle": (low + high + 1) // 2}[choices.pick("end", _ENDS)]
    start = wrap(end + int(choices.pick("start", ("0", "-1", "1", "-2", "2"))), type_)
    ends = [_bracketed(number_of(str(each), type_).text) for each in (start, end)]
    if choices.chance("opaque", 0.4):
        ends = list(map(draft.opaque, ends))
    to_start, to_end, step = _RANGES[between]
    rounds = len(range(start + to_start, end + to_end, step)[:3])
    return filled(choices.pick("loop", _COUNTING), {"$v": between.join(ends)}), [str(rounds)]


def _expression(choices: Choices, draft: Draft, type_: Type, depth: int) -> Number:
    is_float = type_ in FLOATS
    signs = ("", *_OPERATORS, "/", *(() if is_float else ("%", *_BITWISE, "<<", ">>")))
    signs += ("negate",) * (is_float or BOUNDS[type_][0] < 0)
    sign = choices.pick("operator", signs, plain=0.25 * (3 - depth)) if depth else ""
    if not sign:
        number = number_of(choices.pick("literal", literals_of(type_), often=choices.mood(_NEUTRAL_LITERALS)), type_)
        if is_float and choices.chance("negative zero", 0.25):
            number = Number(f"({number_of('0.0', type_).text} * -1.0)", -0.0)
        return _stored(choices, draft, type_, number)
    left = _expression(choices.part("left", "number"), draft, type_, depth - 1)
    if sign == "negate":
        # Some releases read `-0.0` as `0.0`, and no document says that they must not.
        is_open = is_float and left.value == 0
        return left if is_open else Number(f"(-({left.text}))", _held(-left.value, type_))
    if sign in ("<<", ">>"):
        by = int(choices.pick("shift", ("1", "0", "7", str(bit_width(type_) - 1))))
        shifted = int(left.value) << by if sign == "<<" else int(left.value) >> by
        return _stored(choices, draft, type_, Number(f"({left.text} {sign} {by})", _held(shifted, type_)))
    right = _expression(choices.part("right", "number"), draft, type_, depth - 1)
    if (value := _result(sign, left.value, right.value, type_)) is None:
        return left
    return _stored(choices, draft, type_, Number(f"({left.text} {sign} {right.text})", _held(value, type_)))


def _stored(choices: Choices, draft: Draft, type_: Type, number: Number) -> Number:
    """Return the number as it is, hidden from the compiler, or kept in a place where it may be worked out early."""
    place = choices.pick("place", ("", "opaque", "opaque", "opaque", "global", "constant"), plain=0.55)
    if place == "opaque":
        return Number(draft.opaque(number.text), number.value)
    is_constant = place == "constant" and type_.name in ("Int", "UInt", "Double") and "opaque" not in number.text
    if place == "global" or (is_constant and "f§" not in number.text and math.isfinite(number.value)):
        keyword, name = ("let", draft.new_names()["$n"]) if place == "global" else ("const", draft.new_names()["$N"])
        draft.declarations.append(f"{keyword} {name} : {type_.name} = {number.text}")
        return Number(name, number.value)
    return number


def _result(sign: str, left: float, right: float, type_: Type) -> float | None:
    """Return the exact result, or None where the language gives none."""
    if sign in _OPERATORS:
        return _OPERATORS[sign](left, right)
    if sign in _BITWISE:
        return _BITWISE[sign](int(left), int(right))
    if type_ in FLOATS:
        return left / right if right else left * math.copysign(math.inf, right)
    if right == 0 or (left, right) == (BOUNDS[type_][0], -1):
        return None
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    return quotient if sign == "/" else left - quotient * right


def _held(value: float, type_: Type) -> float:
    if type_ in FLOATS:
        return to_float32(value) if type_ == FLOAT else value
    return wrap(int(value), type_)


def _shown(special: float) -> str:
    return "NaN" if math.isnan(special) else "Infinity" if special > 0 else "-Infinity"


def _bracketed(text: str) -> str:
    return f"({text})" if text.startswith("-") else text
