"""Probes of the farm's own foreign functions, whose answers it knows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from broker.model.settings import Generation
from worker.dice import Dice
from worker.targets.moonbit.generators.chains import Chain, random_chain
from worker.targets.moonbit.generators.chains.recipes import Linkage, ProbeCode
from worker.targets.moonbit.generators.chains.tables import Row, filled, rows, spellings, steered_pick

CALLS, VALUES = rows(__package__, "calls"), rows(__package__, "values")
TARGETS_OF = {"js": ("js",), "wasm": ("wasm-gc", "wasm"), "-": None}
"""By a row's language."""

_SCALARS = rows(__package__, "scalars")
# These have no documented form in JavaScript.
_NOT_FOR_JS = ("Int64", "UInt64")


@dataclass(frozen=True)
class ForeignCall:
    row: Row
    scalar: Row
    constant: str
    """The scalar's value, in the row's language."""
    has_js_strings: bool = False

    @property
    def linkage(self) -> Linkage:
        return Linkage(TARGETS_OF[self.row.cells[0]], has_js_strings=self.has_js_strings)

    def code(self, prefix: str = "") -> ProbeCode:
        wasm_type, value, *_ = self.scalar.cells
        holes = {"$T": self.scalar.topic, "$W": wasm_type, "$c": self.constant, "$v": value}
        if self.scalar.topic == "Float":
            holes["$v"] = f"({value} : Float)"
        call, *needs = (filled(cell, f"{prefix}f", holes) for cell in self.row.cells[1:])
        return ProbeCode(tuple(needs), (), f"({call}) == {value}" if " " in call else f"{call} == {value}", "true")

    def simpler(self) -> Iterator["ForeignCall"]:
        if self.has_js_strings:
            yield replace(self, has_js_strings=False)
        if (plainest := next(calls_of(self.row))).scalar != self.scalar:
            yield replace(plainest, has_js_strings=self.has_js_strings)


def calls_of(row: Row) -> Iterator[ForeignCall]:
    """Yield the row's call with each scalar that its language has, in each spelling if that matters."""
    is_js, has_constant = row.cells[0] == "js", "$c" in row.cells[2]
    for scalar in _SCALARS:
        wasm_type, _, in_wasm, in_js = scalar.cells
        if scalar.topic not in _NOT_FOR_JS if is_js else wasm_type != "-":
            constants = [each for each in spellings(in_js if is_js else in_wasm) if each != "-"]
            yield from (ForeignCall(row, scalar, each) for each in (constants if has_constant else [""]))


def random_call(dice: Dice, target: str, settings: Generation) -> ForeignCall:
    """Return a call for the target. One in three is of a constant, since those have the most spellings."""
    fitting = [row for row in CALLS if _fits(row, target)]
    row = fitting[0] if dice.chance(1 / 3) else steered_pick(dice, fitting, settings)
    return dice.pick(list(calls_of(row)))


def random_foreign_chain(dice: Dice, target: str, settings: Generation) -> Chain:
    languages = {Row(row.topic, row.cells[1:]): row.cells[0] for row in VALUES if _fits(row, target)}
    chain = random_chain(dice, list(languages), settings)
    assert chain.leaf.row
    return replace(chain, linkage=Linkage(TARGETS_OF[languages[chain.leaf.row]]))


def foreign_texts() -> Iterator[str]:
    """Yield the declarations of every call and every value."""
    for row in CALLS:
        yield from ("\n".join(call.code().declarations) for call in calls_of(row))
    yield from (filled(cell, "f", {}) for row in VALUES for cell in row.cells[4:])


def _fits(row: Row, target: str) -> bool:
    return target in (TARGETS_OF[row.cells[0]] or (target,))
