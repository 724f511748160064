"""A chain is a probe in which a value goes into holders and through moves, and its number is read at the end.

No chain makes a cycle or lets a global grow, so each can run any number of times in the same memory.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from broker.model.settings import Generation
from worker.dice import Dice
from worker.targets.moonbit.generators.chains.recipes import Linkage, ProbeCode
from worker.targets.moonbit.generators.chains.tables import Row, filled, rows, spellings, steered_pick

LEAVES, HOLDERS, MOVES, SIBLINGS = (rows(__name__, table) for table in ("leaves", "holders", "moves", "siblings"))

Action = Literal["wrap", "open", "move", "move in a call", "move in a loop", "bind", "share"]
_ACTIONS: tuple[Action, ...] = ("move", "move", "move", "move in a call", "move in a loop", "wrap", "open")
_LONGEST_INLINE_DECOY = 30
_SHARE_WITH_A_SIBLING = 0.2


class Step(NamedTuple):
    action: Action
    row: Row | None
    seed: int
    """It chooses the step's spellings, so that they stay as they are when another step is dropped."""
    sibling: Row | None = None

    def plainer(self) -> Iterator["Step"]:
        if self.action in ("move in a call", "move in a loop"):
            yield self._replace(action="move")
        if self.sibling not in (None, SIBLINGS[0]):
            yield self._replace(sibling=SIBLINGS[0])


@dataclass(frozen=True)
class Chain:
    leaf: Step
    steps: tuple[Step, ...]
    linkage: Linkage = Linkage()  # noqa: RUF009 (it is a tuple)
    calls_churn: bool = False
    """Whether it calls `churn()` while it holds the value, which the program must then define."""

    def code(self, prefix: str = "") -> ProbeCode:
        return _ChainWriter(prefix, self.calls_churn).code((self.leaf, *self.steps))

    def simpler(self) -> Iterator["Chain"]:
        for at in reversed(range(len(self.steps))):
            yield replace(self, steps=self.steps[:at] + self.steps[at + 1 :])
        for at, step in enumerate(self.steps):
            for plainer in step.plainer():
                yield replace(self, steps=(*self.steps[:at], plainer, *self.steps[at + 1 :]))
        if self.linkage.has_js_strings:
            yield replace(self, linkage=self.linkage._replace(has_js_strings=False))
        if self.leaf.row != LEAVES[0]:
            yield replace(self, leaf=self.leaf._replace(row=LEAVES[0]), linkage=self.linkage._replace(targets=None))


PLAINEST = Chain(Step("wrap", LEAVES[0], 0), ())


def random_chain(dice: Dice, leaves: Sequence[Row], settings: Generation) -> Chain:
    def step(action: Action) -> Step:
        table = HOLDERS if action == "wrap" else MOVES if action.startswith("move") else None
        if table is None:
            return Step(action, None, 0)
        if dice.chance(_SHARE_WITH_A_SIBLING):
            row = steered_pick(dice, [each for each in table if _has_a_sibling(each)], settings)
        else:
            row = steered_pick(dice, table, settings)
        return Step(action, row, dice.bits(32), steered_pick(dice, SIBLINGS, settings) if _has_a_sibling(row) else None)

    leaf = Step("wrap", steered_pick(dice, leaves, settings), dice.bits(32))
    steps = [step("wrap") for _ in range(dice.pick((0, 0, 1, 1, 1, 2)))]
    for _ in range(dice.between(1, 4)):
        steps.append(step(dice.pick(_ACTIONS)))
        # A value with a second owner takes other paths than one that is about to be freed.
        steps += [step("share" if dice.chance(0.4) else "bind")] if dice.chance(0.4) else []
    return Chain(leaf, tuple(steps))


def _has_a_sibling(row: Row) -> bool:
    return any("$s" in cell for cell in row.cells)


class _Layer(NamedTuple):
    type: str
    decoy: str
    """An expression that makes another value of this type. Its number is 2, and the true value's is 1."""
    opened: Callable[[str], str]
    """Gives the expression that takes the next layer, or the number, out of a value."""

    def holes(self, operand: str = "") -> dict[str, str]:
        return {"$T": self.type, "$v": self.decoy, "$e": operand}


class _ChainWriter:
    def __init__(self, prefix: str, calls_churn: bool) -> None:
        self._prefix, self._calls_churn = prefix, calls_churn
        self._declarations: list[str] = []
        self._statements: list[str] = []
        self._decoy_functions: dict[str, str] = {}
        self._layers = [_Layer("Int", "(2)", str)]

    def code(self, steps: Sequence[Step]) -> ProbeCode:
        value, reads = "(1)", []
        for number, step in enumerate(steps):
            name, dice = f"{self._prefix}t{number}", Dice(step.seed)
            row = self._with_sibling(step.row, step.sibling, name) if step.row and step.sibling else step.row
            if row and step.action == "wrap":
                value = self._wrapped(value, row, name, dice)
            elif row:
                value = self._moved(value, row, name, step.action, dice)
            elif step.action == "open":
                value = self._layers.pop().opened(value) if len(self._layers) > 2 else value
            else:
                value = self._bound(value)
                reads += [self._number_in(value)] if step.action == "share" else []
        result = " + ".join([self._number_in(value), *reads])
        for name, function in reversed(self._decoy_functions.items()):
            if any(name in each for each in (result, *self._statements, *self._declarations)):
                self._declarations.append(function)
        return ProbeCode(tuple(self._declarations), tuple(self._statements), result, str(1 + len(reads)))

    def _with_sibling(self, row: Row, sibling: Row, name: str) -> Row:
        kind, value, *needs = (filled(cell, f"{name}z", {}) for cell in sibling.cells)
        self._declarations += needs
        return row._replace(cells=tuple(cell.replace("$S", kind).replace("$s", value) for cell in row.cells))

    def _wrapped(self, value: str, row: Row, name: str, dice: Dice) -> str:
        inner = self._layers[-1]
        kind, way_in, way_out, *needs = (dice.pick(spellings(cell)) for cell in row.cells)
        kind = filled(kind, name, inner.holes())
        self._declarations += [filled(each, name, inner.holes()) for each in needs]
        other = filled(way_in, name, inner.holes(inner.decoy))
        decoy = f"({other} : {kind})"
        if len(decoy) > _LONGEST_INLINE_DECOY or dice.chance(0.5):
            decoy = f"new_{name}()"
            self._decoy_functions[decoy] = f"fn {decoy} -> {kind} {{ {other} }}"
        self._layers.append(
            _Layer(kind, decoy, lambda held: f"({filled(way_out, name, inner.holes(held))} : {inner.type})")
        )
        return f"({filled(way_in, name, inner.holes(value))} : {kind})"

    def _moved(self, value: str, row: Row, name: str, action: Action, dice: Dice) -> str:
        (body, *needs), layer = row.cells, self._layers[-1]
        self._declarations += [filled(each, name, layer.holes()) for each in needs]
        if action != "move" or "return" in body:
            attribute = "" if action == "move" else dice.pick(("", "", "#inline\n", "#inline(never)\n", "#owned(x)\n"))
            block = filled(body, name, layer.holes("x"))
            self._declarations.append(f"{attribute}fn pass_{name}(x : {layer.type}) -> {layer.type} {{ {block} }}")
            # A release build inlines more readily in a loop.
            looped = f"(for i = 0, y = {value}; i < 2; {{ continue i + 1, pass_{name}(y) }} nobreak {{ y }})"
            return looped if action == "move in a loop" else f"pass_{name}({value})"
        # A label may not be used inside itself, and two copies of a long value would only cost time.
        block = filled(body, name, layer.holes(self._bound(value) if "l~" in value or body.count("$e") > 1 else value))
        return f"({{ {block} }} : {layer.type})" if ";" in body else f"({block} : {layer.type})"

    def _bound(self, value: str) -> str:
        name = f"x{len(self._statements)}"
        self._statements.append(f"let {name} = {value}")
        return name

    def _number_in(self, value: str) -> str:
        for layer in reversed(self._layers[1:]):
            value = layer.opened(f"({{ let y = {value}; churn(); y }})" if self._calls_churn else value)
        return value
