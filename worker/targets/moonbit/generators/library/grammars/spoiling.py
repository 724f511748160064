"""Spoil a well-formed text in one place."""

from collections.abc import Sequence

from worker.dice import Dice


def spoiled(text: str, intruders: Sequence[str], dice: Dice, chance: float) -> str:
    """With that chance, drop one character, or put an intruder before it or in its place."""
    if not dice.chance(chance):
        return text
    at = dice.pick((dice.below(len(text) + 1), dice.below(len(text) + 1), len(text)))
    return text[:at] + dice.pick((*intruders, "")) + text[at + dice.below(2) :]
