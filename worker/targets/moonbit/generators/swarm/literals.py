"""Literals, most of them at or beside the limit of some type."""

import math
import struct

from worker.dice import Dice
from worker.targets.moonbit.ir.ast import Literal, Scalar
from worker.targets.moonbit.ir.numbers import bit_width, to_float32, wrap
from worker.targets.moonbit.ir.types import BIGINT, BOOL, BOUNDS, BYTES, CHAR, FLOAT, FLOATS, STRING, UNIT, Type

_WIDTHS = (7, 8, 15, 16, 24, 30, 31, 32, 33, 52, 53, 62, 63, 64)
_BIG_WIDTHS = (*_WIDTHS, 31, 32, 64, 65, 96, 127, 128, 160)
_ASCII = "aabbzAZ019 _,.-'\"\\{}$`%\n\t\r\x00\x7f"
_CHARACTERS = _ASCII + "\x80\xe9\xff\u0100\u2028\u4e2d\ud7ff\ue000\uffff\U00010000\U0001f600\U0010ffff"
_BYTES = (0, 0, 1, 10, 34, 92, 97, 98, 127, 128, 129, 254, 255, 255)
_ROUND_REALS = (0.0, 0.5, 1.0, 1.5, 2.5, 0.1, 0.25, 3.0, 100.0, 1e-7, 1e-6, 1e21, 1e20, 123456.789)
_EXTREME_REALS = {
    False: (5e-324, 2.2250738585072014e-308, 1.7976931348623157e308),
    True: (1e-45, 1.1754944e-38, 3.4028234e38),
}


def literal(dice: Dice, type_: Type) -> Literal:
    return Literal(type_, _value(dice, type_), "escaped" if dice.chance(0.5 if type_ == FLOAT else 0.1) else "plain")


def _value(dice: Dice, type_: Type) -> Scalar:
    if type_ in BOUNDS:
        return wrap(_integer(dice, _WIDTHS, bit_width(type_)), type_)
    if type_ in FLOATS:
        return _real(dice, type_ == FLOAT)
    if type_ == BIGINT:
        return _integer(dice, _BIG_WIDTHS, 160)
    if type_ == STRING:
        alphabet = _CHARACTERS if dice.chance(0.5) else "ab "
        return "".join(dice.pick(alphabet) for _ in range(dice.pick((0, 1, 1, 2, 2, 3, 5))))
    if type_ == BYTES:
        return bytes(dice.pick(_BYTES) for _ in range(dice.pick((0, 1, 2, 3, 4, 8, 9, 12))))
    if type_ == CHAR:
        return ord(dice.pick(_CHARACTERS))
    assert type_ in (BOOL, UNIT), type_
    return dice.chance(0.5) if type_ == BOOL else None


def _integer(dice: Dice, widths: tuple[int, ...], most: int) -> int:
    kind = dice.random()
    if kind < 0.4:
        return dice.between(-2, 6)
    width = dice.pick([width for width in (*widths, most - 1, most - 1) if width <= most])
    sign = dice.pick((1, 1, -1))
    if kind < 0.75:
        return sign * ((1 << width) + dice.between(-1, 1))
    if kind < 0.85:
        # A few scattered bits, as where a conversion rounds.
        return sign * (
            (1 << width) + (1 << dice.pick([w for w in (0, width - 24, width - 53) if w >= 0])) + dice.below(2)
        )
    return sign * dice.bits(width)


def _real(dice: Dice, is_single: bool) -> float:
    kind = dice.random()
    if kind < 0.45:
        number = dice.pick(_ROUND_REALS)
    elif kind < 0.8:
        number = math.ldexp(1.0, dice.pick((-1, 0, 22, 23, 51, *_WIDTHS))) + dice.pick((0.0, 0.0, 0.5, 1.0, -0.5, -1.0))
    elif kind < 0.87:
        number = dice.pick(_EXTREME_REALS[is_single])
    else:
        number = math.ldexp(dice.random(), dice.between(-30, 70))
    number = to_float32(number) if is_single else number
    if number > 0 and kind < 0.8 and dice.chance(0.3):
        number = _neighbour(number, dice.pick((-1, 1)), is_single)
    return -number if number and dice.chance(0.3) else number


def _neighbour(number: float, step: int, is_single: bool) -> float:
    real, bits = ("<f", "<I") if is_single else ("<d", "<Q")
    return float(struct.unpack(real, struct.pack(bits, struct.unpack(bits, struct.pack(real, number))[0] + step))[0])
