"""Programs that send a value of an unusual layout along a few routes, and test that it arrives whole."""

from typing import NamedTuple

from worker.dice import Dice
from worker.targets.moonbit.generators.routes.tables import cells, filled, rows


class _Value(NamedTuple):
    type: str
    text: str
    test: str
    """The name of the function that says whether a value is this one."""
    declarations: tuple[str, ...]


def round_trip(dice: Dice, routes: int = 1) -> str:
    """Return a program that passes one random value through some functions, and prints whether it came back."""
    value = _value(dice, dice.pick((0, 1, 1, 1, 2, 2, 3)))
    declarations, calls = list(value.declarations), []
    for number, route in enumerate(dice.some(rows("routes"), routes)):
        body, *needs = (_filled(cell, value, f"R{number}") for cell in cells(route))
        declarations += [*needs, f"fn route{number}(x : {value.type}) -> {value.type} {{ {body} }}"]
        calls.append(f"  println({value.test}(route{number}({value.text})))")
    return "\n".join([*declarations, "fn main {", *calls, "}\n"])


def _value(dice: Dice, depth: int) -> _Value:
    """Return a random value that is wrapped in `depth` containers."""
    inner = _value(dice, depth - 1) if depth else _Value("", "", "", ())
    row = dice.pick([row for row in rows("values") if ("$T" in row) == bool(depth)])
    kind, text, test, *needs = (_filled(cell, inner, f"V{depth}") for cell in cells(row))
    tester = f"fn ok{depth}(x : {kind}) -> Bool {{ {test} }}"
    kind = f"({kind})" if "->" in kind else kind
    return _Value(kind, f"({text} : {kind})", f"ok{depth}", (*inner.declarations, *needs, tester))


def _filled(cell: str, value: _Value, name: str) -> str:
    placeholders = {"$T": value.type, "$v": value.text, "$ok": value.test, "$N": name, "$n": name.lower()}
    return filled(cell, placeholders).replace("¶", "\n")
