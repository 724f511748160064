"""What `println` and string interpolation make of a number, a character, a Bool or a String."""

import math
from decimal import Decimal

from worker.targets.moonbit.ir.types import BIGINT, BOOL, BYTE, CHAR, FLOATS, Type
from worker.targets.moonbit.semantics.models.shapes import Value


def show(value: Value, type_: Type) -> str:
    if type_ in FLOATS:
        return _show_double(value)
    if type_ == BOOL:
        return "true" if value else "false"
    if type_ == BYTE:
        return f"b'\\x{value:02X}'"
    if type_ == BIGINT:
        return format(Decimal(value), "f")  # `str` refuses more than 4,300 digits.
    return chr(value) if type_ == CHAR else str(value)


def _show_double(number: float) -> str:
    """Return the shortest digits that read back as the number, laid out as ECMAScript does."""
    if math.isnan(number):
        return "NaN"
    if math.isinf(number):
        return "Infinity" if number > 0 else "-Infinity"
    if number == 0:
        return "0"
    shortest = Decimal(repr(number)).normalize()
    return format(shortest, "f" if -7 < shortest.adjusted() < 21 else "e")
