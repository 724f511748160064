"""Elementary functions, against mpmath."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import mpmath

from worker.targets.moonbit.ir.numbers import to_float32
from worker.targets.moonbit.ir.types import FLOAT, Type
from worker.targets.moonbit.semantics.models.contract import Models, Near, known_if

TOLERANCE_ULPS = 8
_BITS = 120
# Beyond these, a larger argument no longer changes the answer.
_LARGEST_EXPONENT, _LARGEST_POWER = 1e5, 2.0**70
# These witnesses decide for every number below 3.3e24.
_WITNESSES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41)

_SAME = ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "exp")
_REFERENCES: dict[str, Callable[..., Any]] = {
    **{name: getattr(mpmath, name) for name in (*_SAME, "expm1", "log10", "hypot")},
    "ln": mpmath.log,
    "ln_1p": mpmath.log1p,
    "log2": lambda x: mpmath.log(x, 2),
    "cbrt": lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)),
    "atan2": mpmath.atan2,
    "pow": mpmath.power,
    "scalbn": lambda x, n: mpmath.ldexp(x, int(n)),
}
_LOGARITHMS = ("ln", "log2", "log10")
_GROWING = ("exp", "expm1", "sinh", "cosh", "tanh")


def _special(name: str, args: tuple[float, ...]) -> float:
    """Return the answer at zero, at infinity or at NaN. C's rules hold there, and Python follows them."""
    function = getattr(math, {"ln": "log", "ln_1p": "log1p", "scalbn": "ldexp"}.get(name, name))
    # JavaScript and C differ on 1 to the power of an infinity or of NaN.
    known_if(not (name == "pow" and abs(args[0]) == 1 and not math.isfinite(args[1])))
    if args[0] == 0 and name in _LOGARITHMS:
        return -math.inf
    if args[0] == 0 and name == "pow" and args[1] < 0:
        return math.copysign(math.inf, args[0] if math.isfinite(args[1]) and args[1] % 2 == 1 else 1)
    try:
        return float(function(*args))
    except ValueError:
        return math.nan


def _reference(name: str, is_single: bool, *args: float) -> float | Near:
    if any(each == 0 or not math.isfinite(each) for each in args):
        number = _special(name, args)
    else:
        if name in _GROWING:
            args = (max(-_LARGEST_EXPONENT, min(args[0], _LARGEST_EXPONENT)),)
        if name == "pow":
            args = (args[0], max(-_LARGEST_POWER, min(args[1], _LARGEST_POWER)))
        with mpmath.workprec(_BITS):
            exact = _REFERENCES[name](*map(mpmath.mpf, args))
        number = math.nan if isinstance(exact, mpmath.mpc) else float(exact)
    number = to_float32(number) if is_single else number
    if not math.isfinite(number):
        return number
    unit = max(math.ulp(number) * 2**29, 2**-149) if is_single else math.ulp(number)
    return Near(number, TOLERANCE_ULPS * unit)


def _is_prime(number: int) -> bool:
    """Apply the test of Miller and Rabin. One that it calls composite is so, whatever its size."""
    if number < 2 or any(number % each == 0 for each in _WITNESSES):
        return number in _WITNESSES
    known_if(number.bit_length() < 300)
    twos = ((number - 1) & (1 - number)).bit_length() - 1
    for witness in _WITNESSES:
        powers = [pow(witness, (number - 1) >> each, number) for each in range(twos, 0, -1)]
        if powers[0] != 1 and number - 1 not in powers:
            return False
    return bool(known_if(number < 3.3e24, True))


PRIMES: Models = {"@math.is_probable_prime (with a fixed seed)": _is_prime}


@cache
def models(result: Type) -> Models:
    return {name + suffix: partial(_reference, name, result == FLOAT) for name in _REFERENCES for suffix in ("", "f")}
