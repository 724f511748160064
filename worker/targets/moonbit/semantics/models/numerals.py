"""Reading numbers from text."""

import math
import re
from functools import partial

from worker.targets.moonbit.semantics.models.contract import Models, MustRaise, known_if

_DECIMAL = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|[-+]?(inf|infinity|nan)", re.ASCII | re.IGNORECASE)
_SEPARATOR = re.compile(r"(?<=[0-9])_(?=[0-9])")
_PREFIXES = {"0x": 16, "0o": 8, "0b": 2}
_TRUTHS = {"true": True, "false": False}


def _magnitude(digits: str, base: int) -> int:
    if not re.fullmatch(r"[0-9a-zA-Z]+", digits) or any(int(each, 36) >= base for each in set(digits)):
        raise MustRaise
    return int(digits, base)


def _parse_integer(low: int, high: int, units: str, base: int = 0) -> int:
    """Parse an integer between these bounds. With the base 0, its prefix gives the base."""
    known_if(base == 0 or 2 <= base <= 36)
    sign, digits = (units[0], units[1:]) if units[:1] in ("+", "-") else ("", units)
    # The documentation does not say whether an unsigned number may have a sign, or where an underscore may stand.
    known_if(not sign or low)
    digits = _SEPARATOR.sub("", digits)
    known_if("_" not in digits)
    prefixed = _PREFIXES.get(digits[:2].lower())
    if prefixed and base in (0, prefixed):
        base, digits = prefixed, digits[2:]
    number = _magnitude(digits, base or 10) * (-1 if sign == "-" else 1)
    if not low <= number <= high:
        raise MustRaise
    return number


def _parse_bigint(units: str, base: int = 10) -> int:
    """Parse a BigInt. Its documentation does not say whether a plus sign, a prefix or an underscore is allowed."""
    known_if(2 <= base <= 36 and not re.search(r"^\+|^-?0[xob]|_", units, re.IGNORECASE))
    return _magnitude(units.removeprefix("-"), base) * (-1 if units.startswith("-") else 1)


def _parse_double(units: str) -> float:
    text = _SEPARATOR.sub("", units)
    known_if("_" not in text)
    if not _DECIMAL.fullmatch(text):
        raise MustRaise
    is_out_of_range = math.isinf(number := float(text)) and "inf" not in text.lower()
    if is_out_of_range:
        raise MustRaise
    return number


def _parse_bool(units: str) -> bool:
    known_if(units in _TRUTHS or units.lower() not in (*_TRUTHS, "t", "f", "0", "1"))
    if units not in _TRUTHS:
        raise MustRaise
    return _TRUTHS[units]


PARSERS: Models = {
    "parse_int": partial(_parse_integer, -(2**31), 2**31 - 1),
    "parse_int64": partial(_parse_integer, -(2**63), 2**63 - 1),
    "parse_uint": partial(_parse_integer, 0, 2**32 - 1),
    "parse_uint64": partial(_parse_integer, 0, 2**64 - 1),
    "parse_bigint": _parse_bigint,
    "parse_double": _parse_double,
    "parse_bool": _parse_bool,
}
