"""Choose the few rewrites that one program gets, so that a common bug does not mask a rare one."""

from functools import cache

from broker.model.settings import Generation
from worker.dice import Dice
from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.rewrite.filling import with_helpers
from worker.targets.moonbit.generators.rewrite.rules import ATTRIBUTES, MOVE, RULES

TOPICS = (*(name for name in RULES if not name.endswith("_folded")), *ATTRIBUTES, MOVE)

_SHAPES = [name for name, rule in RULES.items() if "shape" in rule.tags]
_ASYNC = [name for name, rule in RULES.items() if "in-async" in rule.tags]
_WAITS = ["wait", "wait_raising"]
_WRAPPERS = [name for name in RULES if name not in (*_SHAPES, *_ASYNC, *_WAITS)]
_CHANCES = {"operands_named": 0.5, "valtype": 0.6, "inline": 0.3, "never_inline": 0.15, MOVE: 0.1}
_ASYNC_CHANCE = 0.3


def chosen_rewrites(text: str, settings: Generation, dice: Dice) -> list[str]:
    names = [*dice.some(_WRAPPERS, dice.between(3, 10)), *dice.some(_SHAPES, len(_SHAPES) // 3)]
    names += [name for name, chance in _CHANCES.items() if dice.chance(chance)]
    if (favoured := [name for name in settings.favour if name in TOPICS]) and dice.chance(0.5):
        names = [*favoured, *(name for name in names if name not in _WRAPPERS)]
    names += dice.some(_in_focus(settings.focus), 6)
    if "async" in text or dice.chance(_ASYNC_CHANCE) or set(names).intersection(_ASYNC):
        names += dice.some(_ASYNC, 3) + _WAITS
    return list(dict.fromkeys(names))


@cache
def _in_focus(focus: tuple[str, ...]) -> list[str]:
    spellings = {name: with_helpers(rule.spelling) for name, rule in RULES.items()}
    spellings |= {name: attribute for name, (_, attribute) in ATTRIBUTES.items()} | {MOVE: "@moved.f"}
    return [name for name, spelling in spellings.items() if is_in_focus(spelling, focus)]
