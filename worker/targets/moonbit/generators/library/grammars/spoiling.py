"""Spoil a well-formed text in one place."""

from collections.abc import Sequence

from worker.dice import Dice


def spoiled(text: str, intruders: Sequence[str], dice: Dice, chance: float) -> str:
    """With that chance, drop one character, or put an intruder before it or in its place."""
    if not dice.chance(chance):
        return text
    at = dice.pick((dice.below(len(text) + 1), dice.below(len(text) + 1), len(text)))
    return text[:at] + dice.pick((*intruders, "")) + text[at + dice.below(2) :]


def cut_short(text: str, dice: Dice, chance: float) -> str:
    """With that chance, end the text after one of its signs, where a parser expects more."""
    signs = sorted({each for each in text if not each.isalnum()})
    if not (signs and dice.chance(chance)):
        return text
    sign = dice.pick(signs)
    return text[: dice.pick([at for at, each in enumerate(text) if each == sign]) + 1]
