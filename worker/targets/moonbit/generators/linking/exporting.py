"""Programs that export a function. The build must be valid, and must have each name that the manifest lists."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from worker.dice import Dice
from worker.targets.moonbit.generators.chains.recipes import Linkage, ProbeCode
from worker.targets.moonbit.generators.chains.tables import Row, filled, rows
from worker.targets.moonbit.generators.linking.foreign import TARGETS_OF

EXPORTABLE = rows(__package__, "exports")

_NAMES = ("f", "f", "f", "f", "delete", "default", "memory", "é", "__proto__")
_ALIASES = ("g", "default", "class", "$", "a-b", "wasi:cli/run#run", "变量")


@dataclass(frozen=True)
class ExportedFunction:
    row: Row
    name: str
    aliases: tuple[str, ...]
    """With none, it is exported under its own name."""

    @property
    def linkage(self) -> Linkage:
        exports = tuple(f"{self.name}:{alias}" for alias in self.aliases)
        return Linkage(TARGETS_OF[self.row.cells[0]], exports or (self.name,))

    def code(self, prefix: str = "") -> ProbeCode:
        return ProbeCode((filled(self.row.cells[1], prefix + self.name, {}),), (), "1", "1")

    def simpler(self) -> Iterator["ExportedFunction"]:
        if self.row != EXPORTABLE[0]:
            yield replace(self, row=EXPORTABLE[0])
        if self.name != _NAMES[0]:
            yield replace(self, name=_NAMES[0])
        for alias in self.aliases:
            yield replace(self, aliases=tuple(each for each in self.aliases if each != alias))
        if len(self.aliases) == 2 and self.aliases != ("g", "h"):
            yield replace(self, aliases=("g", "h"))


def random_export(dice: Dice) -> ExportedFunction:
    aliases = dice.some(_ALIASES, dice.pick((0, 0, 1, 1, 2)))
    return ExportedFunction(dice.pick(EXPORTABLE), dice.pick(_NAMES), tuple(aliases))
