"""Numbers at the edges of their types, and beside the constants of the code that takes them."""

import math

from worker.dice import Dice
from worker.targets.moonbit.generators.interfaces.constants import Thresholds
from worker.targets.moonbit.ir.numbers import to_float32
from worker.targets.moonbit.semantics.models.floats import bytes_of, from_bits

_SPECIAL = (0.0, 0.0, 1.0, 0.5, 2.0, math.inf, math.nan)
_DOUBLES = (
    *(1.5, 2.5, 3.0, 10.0, 0.1, math.pi, math.pi / 2, 1e-7, 1e21, 1e22, 22.0, 88.7, 89.0, 103.9, 709.78, 710.4, 745.1),
    *(5e-324, 2.2250738585072014e-308, 1.7976931348623157e308, 1e-45, 1.1754943508222875e-38, 3.4028234663852886e38),
)
_WIDTHS = (7, 8, 15, 16, 24, 31, 32, 53, 63, 64)
_MOST_BITS = 20_000
# The library hashes with xxHash32, and on wasm its seed is 0.
_PRIME_3, _PRIME_4, _PRIME_5 = 0xC2B2AE3D, 0x27D4EB2F, 0x165667B1


def edge_integer(dice: Dice, thresholds: Thresholds, widths: tuple[int, ...] = _WIDTHS) -> int:
    width = dice.pick(widths)
    near_a_tie = (1 << width) + (1 << max(width - dice.pick((24, 53)), 0)) + 1
    named = dice.pick(thresholds.integers or (0,)) + dice.between(-1, 1)
    near_a_power = 2**width + dice.between(-1, 1)
    number = dice.pick((dice.below(4), dice.below(300), dice.bits(width), near_a_tie, named, *[near_a_power] * 3))
    if dice.chance(0.35):
        return -number
    return dice.pick((number,) * 12 + (0xD800, 0xDC00, 0xDFFF, 0x110000, 10 ** dice.below(20)))


def edge_bigint(dice: Dice, thresholds: Thresholds) -> int:
    """Draw a BigInt. A long one has limbs at their own edges, since that is when a carry or a guessed digit is off."""
    if dice.chance(0.45):
        return edge_integer(dice, thresholds, (*_WIDTHS, 96, 128, 256))
    width = dice.pick((32, 64))
    many = thresholds.size_up_to(_MOST_BITS // width // 2, dice) * dice.pick((1, 1, 2))
    top = 1 << width - 1
    limbs = dice.some((0, 1, top - 1, top, 2 * top - 2, 2 * top - 1, dice.bits(width)), dice.between(1, 4))
    count = many if dice.chance(0.2) else dice.between(2, 6)
    return sum(dice.pick(limbs) << width * at for at in range(count)) * dice.pick((1, 1, -1))


def colliding_key(index: int) -> int:
    """Return a 64-bit key for each index. Keys whose indices are equal modulo 3 have the same hash on wasm."""
    low = index % 2**32
    mixed = (_PRIME_5 + 8 + low * _PRIME_3) % 2**32
    mixed = (mixed << 17 | mixed >> 15) * _PRIME_4
    high = (index % 3 - mixed) * pow(_PRIME_3, -1, 2**32) % 2**32
    return high << 32 | low


def edge_float(dice: Dice, thresholds: Thresholds, width: int) -> float:
    """Draw a number of that many bits. Many lie a few steps from a special value or from a constant."""
    power = 2.0 ** dice.pick((23, 24, 31, 32, 52, 53, 63, 64)) + dice.pick((-1, -0.5, 0, 1))
    spread = dice.random() * 10.0 ** dice.between(-3, 3)
    quarter_turns = dice.between(1, dice.pick((8, 300, 2**21))) * math.pi / 2
    marks = (dice.pick(_SPECIAL), dice.pick(_DOUBLES), _named_float(dice, thresholds, width), power, quarter_turns)
    steps = dice.pick((1, 1, 2, 3, 2 ** dice.below(width // 2))) * dice.pick((1, -1))
    beside = _stepped(dice.pick(marks), steps, width)
    subnormal = from_bits(dice.bits(dice.between(1, 23 if width == 32 else 52)), width)
    others = (spread, spread, float(dice.below(12)), from_bits(dice.bits(width), width), subnormal)
    number = dice.pick((dice.pick(_SPECIAL), *marks[:4], *[beside] * 4, *others))
    if math.isnan(number):
        return math.nan
    return (to_float32(number) if width == 32 else number) * (-1 if dice.chance(0.35) else 1)


def _named_float(dice: Dice, thresholds: Thresholds, width: int) -> float:
    """Draw a constant of the source. Numerical code writes many as the first 32 bits of a number."""
    words = [each for each in thresholds.integers if 2**23 <= each < 2**31]
    if words and dice.chance(0.6):
        return from_bits(dice.pick(words) << width - 32, width)
    return dice.pick(thresholds.floats or _DOUBLES)


def _stepped(number: float, steps: int, width: int) -> float:
    bits = int.from_bytes(bytes_of(to_float32(number) if width == 32 else number, width))
    return from_bits(abs(bits + steps) % 2 ** (width - 1), width)


def edge_vector(dice: Dice) -> int:
    """Draw a 128-bit vector. Its lanes have one width, and each lies at an edge."""
    width, is_floating = dice.pick(((8, False), (16, False), (32, False), (64, False), *[(32, True), (64, True)] * 2))

    def lane() -> int:
        if is_floating:
            return int.from_bytes(bytes_of(edge_float(dice, Thresholds(), width), width))
        edge = dice.pick((0, 1 << width - 1, 1 << width // 2)) + dice.between(-1, 1)
        return dice.pick((edge, edge, dice.below(20), dice.bits(width))) % (1 << width)

    return sum(lane() << at for at in range(0, 128, width))
