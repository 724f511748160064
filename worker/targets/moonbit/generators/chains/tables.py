"""Tables of MoonBit with holes in it, and the choice of their rows."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import resources
from typing import NamedTuple

from broker.model.settings import Generation
from worker.dice import Dice
from worker.targets.moonbit.generators.focus import is_in_focus

_HOLE = re.compile(r"\$(?:yes|no|[A-Za-z])|¶")
_STEERED_SHARE = 0.5


class Row(NamedTuple):
    topic: str
    cells: tuple[str, ...]

    def is_in(self, focus: tuple[str, ...]) -> bool:
        return is_in_focus("\n".join(self.cells).replace("¶", "\n").replace("$", ""), focus)


@cache
def rows(package: str, table: str) -> tuple[Row, ...]:
    lines = resources.files(package).joinpath(f"{table}.mbt").read_text(encoding="utf-8").splitlines()
    split = (line.split(" ¦ ") for line in lines if line and not line.startswith("//"))
    return tuple(Row(topic, tuple(cells)) for topic, *cells in split)


def spellings(cell: str) -> list[str]:
    return cell.split(" ‖ ")


def filled(cell: str, name: str, holes: Mapping[str, str]) -> str:
    """Fill a cell's holes. `$n` and `$N` get the name, for a value and for a type."""
    usual = {"$n": name, "$N": name.capitalize(), "$yes": "([true][0])", "$no": "([false][0])", "¶": "\n"}
    return _HOLE.sub(lambda hole: usual.get(hole[0]) or holes[hole[0]], cell)


def steered_pick(dice: Dice, choices: Sequence[Row], settings: Generation) -> Row:
    """Pick a row. Half of the time it is in the focus or, with no focus, on a topic that the campaign favours."""
    if not ((settings.focus or settings.favour) and dice.chance(_STEERED_SHARE)):
        return dice.pick(choices)
    wanted = [row for row in choices if (row.is_in(settings.focus) if settings.focus else row.topic in settings.favour)]
    return dice.pick(wanted or choices)
