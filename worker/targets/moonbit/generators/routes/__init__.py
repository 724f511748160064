"""Programs that send a value of an unusual layout along a few routes, and test that it arrives whole."""

import re
from functools import cache
from importlib import resources
from typing import NamedTuple

from worker.dice import Dice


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
    for number, route in enumerate(dice.some(_rows("routes"), routes)):
        body, *needs = (_filled(cell, value, f"R{number}") for cell in route)
        declarations += [*needs, f"fn route{number}(x : {value.type}) -> {value.type} {{ {body} }}"]
        calls.append(f"  println({value.test}(route{number}({value.text})))")
    return "\n".join([*declarations, "fn main {", *calls, "}\n"])


def _value(dice: Dice, depth: int) -> _Value:
    """Return a random value that is wrapped in `depth` containers."""
    inner = _value(dice, depth - 1) if depth else _Value("", "", "", ())
    row = dice.pick([row for row in _rows("values") if ("$T" in "".join(row)) == bool(depth)])
    kind, text, test, *needs = (_filled(cell, inner, f"V{depth}") for cell in row)
    tester = f"fn ok{depth}(x : {kind}) -> Bool {{ {test} }}"
    kind = f"({kind})" if "->" in kind else kind
    return _Value(kind, f"({text} : {kind})", f"ok{depth}", (*inner.declarations, *needs, tester))


def _filled(cell: str, value: _Value, name: str) -> str:
    holes = {"$T": value.type, "$v": value.text, "$ok": value.test, "$N": name, "$n": name.lower(), "¶": "\n"}
    return re.sub(r"\$(?:ok|[TvNn])|¶", lambda hole: holes[hole[0]], cell)


@cache
def _rows(table: str) -> list[list[str]]:
    lines = resources.files(__package__).joinpath(f"{table}.mbt").read_text(encoding="utf-8").splitlines()
    return [line.split(" ¦ ") for line in lines if line and not line.startswith("//")]
