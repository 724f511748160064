"""Numerals: at the limits of each type, in every radix, halfway between two Doubles, and with very many digits."""

import math
from fractions import Fraction

from worker.dice import Dice
from worker.targets.moonbit.generators.interfaces.constants import Thresholds
from worker.targets.moonbit.generators.interfaces.numbers import edge_bigint, edge_float
from worker.targets.moonbit.generators.library.grammars.spoiling import spoiled
from worker.targets.moonbit.semantics.models.integers import in_radix

_INTRUDERS = ("_", "_", " ", "\n", "-", "+", ".", "e", "z", "/", ":", "٣", "😀")
_WORDS = ("", "-", "inf", "-Infinity", "+INF", "infinit", "nan", "NaN", "true", "false", "yes", "1.", ".5", ".", "1e")
_PREFIXES = {16: "0x", 8: "0o", 2: "0b"}
_LONGEST_RUN = 140_000


def integer(dice: Dice, thresholds: Thresholds) -> str:
    radix = dice.pick((10, 10, 10, 16, 2, 8, 36, dice.between(2, 36)))
    limit = 2 ** dice.pick((31, 32, 63, 64)) * dice.pick((1, 1, 1, 2, radix)) + dice.between(-2, 1)
    number = dice.pick((limit, limit, dice.below(40), abs(edge_bigint(dice, thresholds)) % 2**3000))
    zeros = "0" * dice.pick((0, 0, 0, 1, thresholds.size_up_to(70, dice)))
    text = dice.pick(("", _PREFIXES.get(radix, ""))) + zeros + in_radix(number, radix)
    return spoiled(dice.pick(("", "", "", "-", "-", "+")) + dice.pick((text, text.upper())), _INTRUDERS, dice, 0.2)


def decimal(dice: Dice, thresholds: Thresholds) -> str:
    if dice.chance(0.1):
        return dice.pick(_WORDS)
    return spoiled(dice.pick(("", "", "-", "+")) + unsigned_decimal(dice, thresholds), _INTRUDERS, dice, 0.15)


def unsigned_decimal(dice: Dice, thresholds: Thresholds) -> str:
    """Write a number as JSON allows it too."""
    return dice.pick((_short, _short, _shortest, _halfway, _padded, _padded))(dice, thresholds)


def _short(dice: Dice, thresholds: Thresholds) -> str:
    whole = dice.pick(
        (0, 0, 1, dice.bits(dice.pick((4, 50, 64, 70))), 2 ** dice.pick((53, 63, 64)) + dice.below(3) - 1)
    )
    fraction = dice.pick(("", "", ".0", f".{dice.bits(dice.pick((4, 60)))}"))
    power = dice.pick((dice.below(40), dice.below(345), thresholds.size_up_to(_LONGEST_RUN, dice), 10**12))
    return f"{whole}{fraction}" + dice.pick(("", f"{dice.pick('eE')}{dice.pick(('', '+', '-', '-'))}{power}"))


def _finite(dice: Dice, thresholds: Thresholds) -> float:
    number = abs(edge_float(dice, thresholds, 64))
    return number if math.isfinite(number) else 0.0


def _shortest(dice: Dice, thresholds: Thresholds) -> str:
    return format(_finite(dice, thresholds), dice.pick(("", ".16e", ".18e", ".20e")))


def _halfway(dice: Dice, thresholds: Thresholds) -> str:
    """Write the midpoint of two neighbouring Doubles exactly, or move it by one in a far digit."""
    number = _finite(dice, thresholds)
    middle = Fraction(number) + Fraction(math.ulp(number)) / 2
    places = middle.denominator.bit_length() - 1 + dice.pick((0, 1, thresholds.size_up_to(1000, dice)))
    return f"{int(middle * 10**places) + dice.between(-1, 1)}e-{places}"


def _padded(dice: Dice, thresholds: Thresholds) -> str:
    """Write a run of zeros, and an exponent that makes up for it, or that has one digit more."""
    zeros = thresholds.size_up_to(dice.pick((1100, _LONGEST_RUN)), dice)
    power, digits = zeros + dice.below(3), dice.pick(("1", "25"))
    power *= dice.pick((1, 1, 1, 10))
    return dice.pick((f"{digits}{'0' * zeros}e-{power}", f"0.{'0' * zeros}{digits}e{power}"))
