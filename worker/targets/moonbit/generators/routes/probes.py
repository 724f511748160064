"""A probe is a few statements whose output is known. Many make one program, and one alone makes a report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from broker.model.programs import EVERYTHING, MAIN_FILE, Program
from worker.targets.moonbit.generators.routes.choices import Choices, Recipe
from worker.targets.moonbit.identity import constructs

OWN = "§"
"""Marks a name as one probe's own. In a batch, the probe's number takes its place."""
OPAQUE = "#inline(never)\nfn[X] opaque(a : X) -> X { a }"


@dataclass(frozen=True)
class Probe:
    statements: str
    prints: tuple[str, ...]
    declarations: tuple[str, ...]
    """Probes that have the same declaration share it."""
    recipe: Recipe

    @cached_property
    def cost(self) -> tuple[int, ...]:
        return len(self.recipe.chosen), len(self.alone.listing), self.recipe.lateness, sum(map(len, self.recipe.chosen))

    @cached_property
    def constructs(self) -> frozenset[str]:
        return frozenset(constructs(self.alone.listing))

    @cached_property
    def alone(self) -> Program:
        return self._program(f"fn main {{ {self.statements} }}")

    @property
    def in_a_function(self) -> Program:
        """It stands so in a batch, and a few bugs do not show in `main`."""
        return self._program(f"fn run() -> Unit {{ {self.statements} }}\nfn main {{ run() }}")

    def _program(self, code: str) -> Program:
        text = "\n".join([*self.declarations, code, ""]).replace(OWN, "")
        return Program(files={MAIN_FILE: text}, expected=self.output, known=EVERYTHING)

    @property
    def output(self) -> str:
        return "".join(f"{line}\n" for line in self.prints)


class Draft:
    """A probe while it is being written: its declarations, and the numbers that it has used."""

    def __init__(self) -> None:
        self.declarations: list[str] = []
        self._names = count(1)
        self.steps = count(1)
        """The numbers that its traced operands print."""

    def new_names(self) -> dict[str, str]:
        """Return what `$N` and `$n` stand for in one row of a table."""
        number = next(self._names)
        return {"$N": f"S{OWN}{number}", "$n": f"f{OWN}{number}"}

    def opaque(self, expression: str) -> str:
        """Return the expression in a form that the compiler cannot work out."""
        self.declarations.append(OPAQUE)
        return f"opaque({expression})"


Kind = Callable[[Choices, Draft], tuple[str, Sequence[str]]]
"""Writes one kind of probe, and returns its statements and the lines that they must print."""


def label(number: int) -> str:
    return f"probe_{number}"


def batch_of(probes: Sequence[Probe]) -> tuple[Program, list[list[int]]]:
    """Return one program that runs each probe after its label, and for each of its lines the probes that need it."""
    users: dict[str, list[int]] = {}
    for number, probe in enumerate(probes):
        for declaration in (*probe.declarations, f"fn {label(number)}() -> Unit {{ {probe.statements} }}"):
            users.setdefault(declaration.replace(OWN, f"{number}x"), []).append(number)
    calls = "".join(f'  println("== {label(number)}")\n  {label(number)}()\n' for number in range(len(probes)))
    text = "\n".join([*users, f"fn main {{\n{calls}}}\n"])
    users_by_line = [numbers for declaration, numbers in users.items() for _ in declaration.split("\n")]
    return Program(files={MAIN_FILE: text}, known=EVERYTHING), users_by_line
