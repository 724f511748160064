"""Integers of every width. `as_type` wraps each answer."""

import string
from functools import cache

from worker.targets.moonbit.ir.numbers import bit_width, is_character
from worker.targets.moonbit.ir.types import BIGINT, BOUNDS, FLOAT, INT, Type
from worker.targets.moonbit.semantics.models.contract import (
    BackendsMayDiffer,
    Breach,
    Models,
    known_if,
    natural,
    positive,
    required,
    sign,
    valid_radix,
    with_aliases,
)
from worker.targets.moonbit.semantics.models.floats import from_bits, nearest_float32

_DIGITS = string.digits + string.ascii_lowercase
_LARGEST_POWER_BITS = 4000
_MOST_STEPS = 200


def in_radix(number: int, radix: int = 10) -> str:
    valid_radix(radix)
    digits, left = "", abs(number)
    while left:
        left, digit = divmod(left, radix)
        digits = _DIGITS[digit] + digits
    return "-" * (number < 0) + (digits or "0")


def _from_string(text: str, radix: int = 10) -> int:
    digits = text.removeprefix("-").lower()
    allowed = set(_DIGITS[: valid_radix(radix)])
    known_if(not digits.startswith("+"))
    required(digits and set(digits) <= allowed, Breach.MALFORMED)
    return int(text, radix)


def _quotient(type_: Type, a: int, b: int) -> int:
    """Divide, and round towards zero. On division by zero and on MIN / -1, only some engines trap."""
    if b == 0 or (type_ in BOUNDS and (a, b) == (BOUNDS[type_][0], -1)):
        raise BackendsMayDiffer
    return abs(a) // abs(b) * sign(a, 0) * sign(b, 0)


def _shift_count(type_: Type, count: int) -> int:
    """Return how far a shift moves. The count is masked, and the narrow types shift as an Int does."""
    return natural(count) if type_ == BIGINT else count % max(bit_width(type_), bit_width(INT))


def _power(base: int, exponent: int, modulus: int | None = None) -> int:
    if modulus is None and exponent * max(base.bit_length(), 1) > _LARGEST_POWER_BITS:
        raise BackendsMayDiffer
    return int(pow(base, natural(exponent), None if modulus is None else positive(modulus)))


def steps(start: int, end: int, step: int, inclusive: bool) -> range:
    return range(start, end + inclusive * sign(step, 0), step or 1)


def until(start: int, end: int, step: int = 1, inclusive: bool = False) -> list[int]:
    numbers = steps(start, end, step, inclusive)
    if numbers[_MOST_STEPS:]:
        raise BackendsMayDiffer
    return list(known_if(step, numbers))


def _converted(number: int, result: Type) -> int | float:
    if result.name in ("Double", "Float"):
        return nearest_float32(number) if result == FLOAT else float(number)
    return number


@cache
def models(owner: Type, result: Type) -> Models:
    low, high = BOUNDS.get(owner, (0, 0))
    width, mask = (high - low).bit_length(), high - low
    shared: Models = {
        "add": lambda a, b: a + b,
        "sub": lambda a, b: a - b,
        "mul": lambda a, b: a * b,
        "div": lambda a, b: _quotient(owner, a, b),
        "mod": lambda a, b: a - b * _quotient(owner, a, b),
        "neg": lambda a: -a,
        "abs": lambda a: abs(a),
        "land": lambda a, b: a & b,
        "lor": lambda a, b: a | b,
        "lxor": lambda a, b: a ^ b,
        "lnot": lambda a: ~a,
        "shl": lambda a, n: a << _shift_count(owner, n),
        "shr": lambda a, n: a >> _shift_count(owner, n),
        "to_int": lambda a: _converted(a, result),
        "to_string": in_radix,
        "is_zero": lambda a: a == 0,
        "is_pos": lambda a: a > 0,
        "is_neg": lambda a: a < 0,
        "is_non_pos": lambda a: a <= 0,
        "is_non_neg": lambda a: a >= 0,
        "equal_int": lambda a, b: a == b,
        "compare_int": sign,
    }
    of_bigint: Models = {
        "pow": _power,
        "from_string": _from_string,
        "from_hex": lambda text: _from_string(text, 16),
        "bit_length": lambda a: (~a if a < 0 else a).bit_length(),
        "ctz": lambda a: (a & -a).bit_length() - 1 if a else 0,
        "from_octets": lambda a, signum=1: known_if(a, int.from_bytes(bytes(a)) * sign(signum, 0)),
        "to_octets": lambda a, length=1: list(natural(a).to_bytes(max(positive(length), (a.bit_length() + 7) // 8))),
    }
    of_fixed_width: Models = {
        "lsr": lambda a, n: (a & mask) >> _shift_count(owner, n),
        "clz": lambda a: width - (a & mask).bit_length(),
        "ctz": lambda a: (a & -a).bit_length() - 1 if a else width,
        "popcnt": lambda a: (a & mask).bit_count(),
        "next_power_of_two": lambda a: min(1 << max(natural(a) - 1, 0).bit_length(), 2**30),
        "to_be_bytes": lambda a: list((a & mask).to_bytes(width // 8)),
        "to_le_bytes": lambda a: list((a & mask).to_bytes(width // 8, "little")),
        "reinterpret_as_double": lambda a: from_bits(a & mask, width),
        "reinterpret_as_float": lambda a: from_bits(a & mask, width),
        "trunc_double": lambda x: int(known_if(0 <= x <= high, x)),
        "until": until,
        "to_char": lambda a: a if is_character(a) else None,
        "unsafe_to_char": lambda a: known_if(is_character(a), a),
        "is_surrogate": lambda a: 0xD800 <= a <= 0xDFFF,
        "is_leading_surrogate": lambda a: 0xD800 <= a <= 0xDBFF,
        "is_trailing_surrogate": lambda a: 0xDC00 <= a <= 0xDFFF,
        "to_hex": lambda a: f"{a:02x}",
        "Byte::to_string": lambda a: known_if(False),
    }
    widths = ("int", "uint", "int64", "uint64", "int16", "uint16", "byte")
    conversions = [f"{verb}_{each}" for verb in ("to", "from", "reinterpret_as", "reinterpret_from") for each in widths]
    return with_aliases(
        shared | (of_bigint if owner == BIGINT else of_fixed_width),
        to_int=" ".join([*conversions, "to_double", "to_float", "extend_uint", owner.name]),
        shl="lsl",
        shr="asr",
        equal_int="equal_int64 equal_uint equal_uint64",
        compare_int="compare_int64 compare_uint compare_uint64",
    )
