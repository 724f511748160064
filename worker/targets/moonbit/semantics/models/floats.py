"""What IEEE 754 fixes exactly. `as_type` rounds a Float's answer."""

import math
import struct
from collections.abc import Callable
from fractions import Fraction
from functools import cache

from worker.targets.moonbit.ir.numbers import to_float32
from worker.targets.moonbit.ir.types import BOUNDS, DOUBLE, FLOAT, Type
from worker.targets.moonbit.semantics.models.contract import BackendsMayDiffer, Models, known_if, sign, with_aliases
from worker.targets.moonbit.semantics.models.showing import show

_CODES = {32: "f", 64: "d"}


def from_bits(bits: int, width: int) -> float:
    return float(struct.unpack(f">{_CODES[width]}", bits.to_bytes(width // 8))[0])


def bytes_of(number: float, width: int) -> bytes:
    return struct.pack(f">{_CODES[width]}", number)


def nearest_float32(number: int) -> float:
    """Round an integer to a Float. Going through a double would round twice."""
    unit = 1 << max(abs(number).bit_length() - 24, 0)
    return to_float32(float(round(Fraction(number, unit)) * unit))


def truncated(number: float, type_: Type) -> int:
    low, high = BOUNDS[type_]
    return 0 if math.isnan(number) else int(max(low, min(number, high)))


def rounding_by(rounding: Callable[[Fraction], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(rounding(Fraction(x)), x) if math.isfinite(x) else x


def square_root(number: float) -> float:
    return math.sqrt(number) if number >= 0 else math.nan


def divided(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _remainder(a: float, b: float) -> float:
    return math.fmod(a, b) if b and math.isfinite(a) else math.nan


def _is_close(a: float, b: float, relative_tolerance: float = 1e-9, absolute_tolerance: float = 0.0) -> bool:
    known_if(relative_tolerance >= 0 and absolute_tolerance >= 0)
    return math.isclose(a, b, rel_tol=relative_tolerance, abs_tol=absolute_tolerance)


def _endless(start: float, end: float, step: float = 1.0, inclusive: bool = False) -> None:
    if not (abs(start) < 1000 and abs(end) < 1000 and 0.5 <= abs(step) < 1000):
        raise BackendsMayDiffer
    known_if(False)


@cache
def models(owner: Type, result: Type) -> Models:
    width, rounded = (32, to_float32) if owner == FLOAT else (64, float)
    return with_aliases(
        {
            "add": lambda a, b: a + b,
            "sub": lambda a, b: a - b,
            "mul": lambda a, b: a * b,
            "div": divided,
            "mod": _remainder,
            "neg": lambda a: -a,
            "abs": lambda a: abs(a),
            "sqrt": square_root,
            "floor": rounding_by(math.floor),
            "ceil": rounding_by(math.ceil),
            "trunc": rounding_by(math.trunc),
            "round": rounding_by(lambda x: math.floor(x + Fraction(1, 2))),
            "signum": lambda a: a if math.isnan(a) or a == 0 else float(sign(a, 0)),
            "lerp": lambda a, target, t: rounded(a + rounded(rounded(target - a) * t)),
            "is_close": _is_close if owner == DOUBLE else lambda a, b: known_if(a == b, True),
            "is_nan": lambda a: math.isnan(a),
            "is_inf": lambda a: math.isinf(a),
            "is_pos_inf": lambda a: a == math.inf,
            "is_neg_inf": lambda a: a == -math.inf,
            "op_neq": lambda a, b: a != b,
            "to_int": lambda a: truncated(a, result),
            "to_double": lambda a: float(a),
            "from_int": lambda a: nearest_float32(a) if owner == FLOAT else float(a),
            "reinterpret_as_int": lambda a: int.from_bytes(bytes_of(a, width)),
            "reinterpret_from_int": lambda a: from_bits(a % 2**width, width),
            "to_be_bytes": lambda a: list(bytes_of(a, width)),
            "to_le_bytes": lambda a: list(bytes_of(a, width))[::-1],
            "to_string": lambda a: show(a, DOUBLE),
            "until": _endless,
        },
        to_int="to_int64 to_uint to_uint64",
        to_double="to_float from_double Double Float",
        from_int="from_uint from_int64 from_uint64 from_byte convert_uint convert_uint64",
        reinterpret_as_int="reinterpret_as_uint reinterpret_as_int64 reinterpret_as_uint64",
        reinterpret_from_int="reinterpret_from_uint",
        until="upto",
    )
