"""Make snippets from `grammar/`: a rare type or an odd literal, in a rare place. Many share one program."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import resources
from typing import NamedTuple

from worker.dice import Dice

_HOLE = re.compile(r"\$([a-z_]{2,}|[TUvwpq])")
_TOP_LEVEL = re.compile(r"«([^«»]*)»")
_NAMES_A_RULE = re.compile(r"^//= (.+)\n", re.MULTILINE)
_MAY_NOT_END = re.compile(r"panic\(|\.\.\.|for ;;|Uninitialized")
# The optimiser cannot see through these, so it must compile what they are given.
_HELPERS = """let sink : Ref[() -> Unit] = { val: () => () }
#inline(never)
fn[X] hide(x : X) -> X { x }
#inline(never)
fn[X] keep(x : X) -> Unit { sink.val = () => ignore(hide(x)) }
"""


class Snippet(NamedTuple):
    """Declarations whose names all end in the number. One is the function `case`."""

    number: int
    text: str
    is_run: bool


class _Type(NamedTuple):
    name: str
    values: Sequence[str]
    patterns: Sequence[str]
    declarations: str

    def as_rules(self, holes: str) -> dict[str, Sequence[str]]:
        """Return a rule for the type, its values and its patterns. Each brings the declarations with it."""
        brought = f"«{self.declarations}»" if self.declarations else ""
        choices = ([self.name], self.values, self.patterns)
        return {hole: [brought + each for each in texts] for hole, texts in zip(holes, choices, strict=True)}


def snippet(number: int, dice: Dice) -> Snippet:
    own = _type(f"{number}t", dice).as_rules("Tvp") | _type(f"{number}u", dice).as_rules("Uwq")
    body = _expanded("$snippet", own, dice).replace("§", str(number))
    declarations: list[str] = []
    while _TOP_LEVEL.search(body):
        declarations += _TOP_LEVEL.findall(body)
        body = _TOP_LEVEL.sub("", body)
    lines = [*dict.fromkeys(declarations), f"fn case{number}() -> Unit raise {{ {body.strip()} }}"]
    text = re.sub(r" *¶ *", "\n", "".join(f"{line.strip()}¶" for line in lines))
    return Snippet(number, text, is_run=not _MAY_NOT_END.search(text))


def program_of(snippets: Sequence[Snippet]) -> str:
    """Return the snippets' texts, in order from the first line, and a `main` that calls each."""
    calls = (
        f"  if hide({str(each.is_run).lower()}) {{ case{each.number}() catch {{ _ => () }} }}\n" for each in snippets
    )
    return f"{''.join(each.text for each in snippets)}{_HELPERS}fn main {{\n{''.join(calls)}}}\n"


def _type(suffix: str, dice: Dice) -> _Type:
    """Pick a plain type, and put it inside up to two others."""
    made = _Type("", (), (), "")
    for depth in range(dice.pick((1, 2, 2, 2, 3))):
        line = dice.pick(_lines("types.txt")["around" if depth else "plain"]).replace("§", f"{suffix}{depth}")
        inner = made._replace(declarations="").as_rules("Tvp")
        inner |= made._replace(declarations="").as_rules("Uwq")
        name, values, patterns, *declared = (
            _expanded(part, inner, dice).replace("§", f"{suffix}{depth}") for part in line.split(" ‖ ")
        )
        declarations = "¶".join(filter(None, (made.declarations, *declared)))
        made = _Type(name, values.split(" ¦ "), patterns.split(" ¦ "), declarations)
    return made


def _expanded(template: str, own: Mapping[str, Sequence[str]], dice: Dice) -> str:
    """Fill the holes. The texts of `own` are finished, and those of the grammar have holes of their own."""

    def text_for(hole: re.Match[str]) -> str:
        if hole[1] in own:
            return dice.pick(own[hole[1]] or ["_"])
        return _expanded(dice.pick(_rules()[hole[1]]), own, dice)

    return _HOLE.sub(text_for, template).replace("∅", "")


@cache
def _rules() -> dict[str, list[str]]:
    return {name: " ¦ ".join(lines).split(" ¦ ") for name, lines in _lines("rules.txt").items()}


@cache
def _lines(file: str) -> dict[str, list[str]]:
    """Return the lines under each heading of a file."""
    _, *rest = _NAMES_A_RULE.split(resources.files(__package__).joinpath("grammar", file).read_text(encoding="utf-8"))
    return {name: text.strip().split("\n") for name, text in zip(rest[::2], rest[1::2], strict=True)}
