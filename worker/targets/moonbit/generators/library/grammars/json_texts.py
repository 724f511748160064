"""JSON, as text and as values."""

import math

from worker.dice import Dice
from worker.targets.moonbit.generators.interfaces.constants import Thresholds
from worker.targets.moonbit.generators.interfaces.numbers import edge_float
from worker.targets.moonbit.generators.library.grammars.numerals import unsigned_decimal
from worker.targets.moonbit.generators.library.grammars.spoiling import cut_short, spoiled
from worker.targets.moonbit.semantics.models.json_values import JsonValue
from worker.targets.moonbit.semantics.models.shapes import as_units

_KEYS = ("a", "a", "b", "", "😀", "__proto__", "1")
_CHARACTERS = 'aab /"\\\n\t\b\f\r\x01\x1f\x7fé\u2028\ufeff\uffff😀\U0010ffff'
_WRITTEN = (
    *"aab /\x7fé\u2028😀",
    *(f"\\{each}" for each in '"\\/bfnrt'),
    *("\\u0041", "\\u00e9", "\\u001F", "\\uFFFF", "\\ud83d\\ude00", "\\uDBFF\\uDFFF", "\\ud83d"),
)
_SCALARS = ("null", "true", "false", "0", "-0", "1", "-1.5", "1e2", "1E-2", "0.1", "9007199254740990")
_INTRUDERS = (*',:"\\[]{}0-+.e\t\x1f\x0b\u00a0\ufeff', "😀", "😀", "😀", "NaN", "'")


def number(dice: Dice, thresholds: Thresholds) -> str:
    return dice.pick(("", "-")) + unsigned_decimal(dice, thresholds)


def document(dice: Dice, thresholds: Thresholds) -> str:
    if dice.chance(0.05):
        depth = thresholds.size_up_to(1024, dice)
        return "[" * depth + "]" * depth
    return spoiled(cut_short(_text(dice, thresholds, dice.below(3)), dice, 0.1), _INTRUDERS, dice, 0.4)


def _text(dice: Dice, thresholds: Thresholds, depth: int) -> str:
    before, after = (dice.pick(("",) * 8 + (" ", "\n", "\t\r")) for _ in range(2))
    if depth:
        items = [_text(dice, thresholds, dice.below(depth)) for _ in range(dice.below(4))]
        members = [f'"{dice.pick(_KEYS)}"{after}:{each}' for each in items]
        return before + dice.pick((f"[{','.join(items)}]", f"{{{','.join(members)}}}")) + after
    string = "".join(dice.pick(_WRITTEN) for _ in range(dice.below(4)))
    numeral = number(dice, thresholds)
    return before + dice.pick((dice.pick(_SCALARS), f'"{string}"', numeral if len(numeral) < 40 else "2")) + after


def value(dice: Dice, thresholds: Thresholds, depth: int) -> JsonValue:
    if depth:
        items = [value(dice, thresholds, dice.below(depth)) for _ in range(dice.below(4))]
        return JsonValue(items if dice.chance(0.5) else {as_units(dice.pick(_KEYS)): each for each in items})
    run = "a" * dice.pick((0, 0, thresholds.size_up_to(32, dice)))
    string = as_units(run + "".join(dice.pick(_CHARACTERS) for _ in range(dice.below(3))))
    edge = edge_float(dice, thresholds, 64)
    plain: tuple[bool | float | str | None, ...] = (None, True, False, 1.0, edge if math.isfinite(edge) else 0.0)
    return JsonValue(dice.pick((*plain, string, string, string)))
