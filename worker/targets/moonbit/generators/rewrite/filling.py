"""Fill the holes of drafts, with names that mean nothing else in the program."""

import re
from functools import cache
from importlib import resources
from itertools import chain, count

from worker.targets.moonbit.generators.rewrite.rule import Draft
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS, declarations

_HOLE = re.compile(r"\$(\w+)|\$\{(\w+)\}")
_WORD = re.compile(r"(?<![$\w])\w+")
_NAMES_A_HELPER = re.compile(r"^//= (\w+)\n", re.MULTILINE)
_CONDITIONS = {"yes": "$flag.val", "no": "!$flag.val"}
_CALLED_BY_SYNTAX = {"at", "op_get", "iter", "length"}
_MOST_NOTES = 1000


@cache
def helpers() -> dict[str, str]:
    _, *rest = _NAMES_A_HELPER.split(resources.files(__package__).joinpath("helpers.mbt").read_text(encoding="utf-8"))
    return dict(zip(rest[::2], rest[1::2], strict=True))


def with_helpers(template: str) -> str:
    """Return a template and its helpers as code, with each hole's name in its place."""
    needed, _ = _needs(template, frozenset())
    return "".join([*(helpers()[name] for name in needed), template]).replace("$", "")


class Filler:
    """Fills the drafts of one text, and collects the helpers that they call."""

    def __init__(self, text: str) -> None:
        self._taken = set(_WORD.findall(text))
        self._redefined = _redefined_by(text)
        self._variables = (name for number in count(1) if (name := f"v{number}") not in self._taken)
        self._numbers = count()
        self._names: dict[str, str] = {}
        self.helpers: dict[str, str] = {}
        """The declarations that the filled drafts need, by their helpers' names."""

    def filled(self, draft: Draft) -> tuple[str, list[str]] | None:
        """Return the code and the helpers that it needs, or None if the text gives one of its words another meaning."""
        needed, spelled = _needs(draft.template, frozenset(draft.parts))
        if spelled & self._redefined:
            return None
        for name in needed:
            self.helpers.setdefault(name, _HOLE.sub(lambda hole: self._global(hole[1]), helpers()[name]))
        own = dict(draft.parts)

        def value(hole: re.Match[str]) -> str:
            name = hole[1] or hole[2]
            if name not in own:
                own[name] = self._new(name)
            return own[name]

        return _HOLE.sub(value, draft.template), [self.helpers[name] for name in needed]

    def _new(self, hole: str) -> str:
        if hole in _CONDITIONS:
            return _CONDITIONS[hole].replace("$flag", self._global("flag"))
        if hole == "number":
            return str(next(self._numbers) % _MOST_NOTES)
        return self._global(hole) if hole in helpers() else next(self._variables)

    def _global(self, name: str) -> str:
        if name not in self._names:
            choices = chain([name], (f"{name}{number}" for number in count(2)))
            self._names[name] = next(each for each in choices if each not in self._taken)
        return self._names[name]


@cache
def _needs(template: str, parts: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """Return the helpers that a template calls, directly or not, and the other words that they all rely on."""
    needed: list[str] = []
    texts = [template]
    for text in texts:
        for hole, _ in _HOLE.findall(text):
            name = "flag" if hole in _CONDITIONS else hole
            if name in helpers() and name not in (*needed, *parts):
                needed.append(name)
                texts.append(helpers()[name])
    code = " ".join(texts)
    relied_on = re.findall(r"(?<![$\w])(?:[A-Z]\w+|\w+(?=\()(?<!\bf))", code)
    return needed, frozenset(relied_on) | (_CALLED_BY_SYNTAX if "[" in template or " in " in template else set())


def _redefined_by(text: str) -> set[str]:
    """Return the names that may not mean here what they mean in the library, such as a local `Array::length`."""
    every = declarations(text)
    own_types = {each.name for each in every if each.kind in TYPE_KINDS}
    shadowing = (each for each in every if each.kind != "trait" and own_types.isdisjoint(each.owners))
    return {name for each in shadowing for name in each.names}
