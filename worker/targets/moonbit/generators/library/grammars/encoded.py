"""Bytes as base64 and as hexadecimal digits."""

import base64

from worker.dice import Dice
from worker.targets.moonbit.generators.interfaces.constants import Thresholds
from worker.targets.moonbit.generators.library.grammars.spoiling import spoiled

# Beside each range of digits, and outside ASCII with a digit's low byte.
_INTRUDERS = "/:@[`{g =\n\u0130\u0141é😀"


def _content(dice: Dice, thresholds: Thresholds) -> bytes:
    return bytes(dice.below(256) for _ in range(dice.pick((dice.below(5), thresholds.size_up_to(64, dice)))))


def in_base64(dice: Dice, thresholds: Thresholds) -> str:
    text = base64.b64encode(_content(dice, thresholds)).decode()
    return spoiled(text.rstrip(dice.pick(("", "", "="))), _INTRUDERS, dice, 0.5)


def in_hex(dice: Dice, thresholds: Thresholds) -> str:
    text = _content(dice, thresholds).hex()
    return spoiled(dice.pick((text, text.upper())), _INTRUDERS, dice, 0.5)
