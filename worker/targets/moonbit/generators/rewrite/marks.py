"""A marked text stands for two programs that mean the same: one with its marks erased, and one with them expanded.

A mark reads as a call, such as `rw_closure(x + 1)`, or as an attribute, such as `#rw_valtype`. Whether a rewrite is
safe is decided as it is expanded, and an unsafe one is erased. So the two stay equivalent however the text is edited.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from worker.targets.moonbit.generators.rewrite.code import Code
from worker.targets.moonbit.generators.rewrite.filling import Filler
from worker.targets.moonbit.generators.rewrite.rules import ATTRIBUTES, MOVE, RULES_AND_NOTES
from worker.targets.moonbit.syntax import Bracketed, Item, Token, tokenize
from worker.targets.moonbit.syntax.declarations import keyword_at
from worker.targets.moonbit.syntax.rewriting import Replacement, replaced
from worker.targets.moonbit.syntax.statements import ASSIGNMENTS, Run, parse, statements, word, words

PREFIX = "rw_"
MOVE_MARK = f"#{PREFIX}{MOVE}"

_BEFORE_A_WHOLE = {"", ",", "=>", ":", *ASSIGNMENTS}
# Beside these, code is no value of its own: `x |> f(y)` does not call `f(y)`, and `-0.0` is one literal.
_BEFORE_A_FRAGMENT, _AFTER_A_FRAGMENT = {"|>", ".", "..", "::"}, {"()", "<|", *ASSIGNMENTS}


class Mark(NamedTuple):
    start: int
    """Where it is in the marked text. This tells it from the others."""
    name: str


@dataclass(frozen=True)
class Expansion:
    text: str
    written: dict[Mark, list[str]]
    """For each mark that was expanded, its new code and then the helpers that it needs."""


def marks_in(text: str) -> list[Mark]:
    named = (token for token in tokenize(text) if token.kind in ("name", "attribute"))
    return [mark for token in named if (mark := _as_mark(token))]


@lru_cache(maxsize=64)
def expanded(text: str) -> Expansion:
    """Make every rewrite but the move to another package, whose mark stays."""
    return _Expander(text, lambda mark: "keep" if mark.name == MOVE else "expand").run()


@lru_cache(maxsize=64)
def erased(text: str) -> str:
    return _Expander(text, lambda _: "erase").run().text


def without(text: str, marks: Collection[Mark]) -> str:
    """Erase these marks, and keep the others."""
    return _Expander(text, lambda mark: "erase" if mark in marks else "keep").run().text


def with_expanded(text: str, marks: Collection[Mark]) -> str:
    """Make these rewrites part of the original, and keep the other marks."""
    return _Expander(text, lambda mark: "expand" if mark in marks and mark.name != MOVE else "keep").run().text


def _as_mark(item: Item) -> Mark | None:
    if isinstance(item, Token) and item.kind != "string" and item.text.removeprefix("#").startswith(PREFIX):
        return Mark(item.start, item.text.removeprefix("#").removeprefix(PREFIX))
    return None


class _Expander:
    def __init__(self, text: str, action: Callable[[Mark], str]) -> None:
        self._text, self._action = text, action
        self._filler: Filler | None = None
        self._written: dict[Mark, list[str]] = {}

    def run(self) -> Expansion:
        edits = [edit for run in statements(parse(self._text)) for edit in self._declaration(run)]
        helpers = self._filler.helpers.values() if self._filler else ()
        return Expansion("".join(helpers) + replaced(self._text, edits), self._written)

    def _declaration(self, run: Run) -> list[Replacement]:
        is_function = word(run[keyword_at(run)]) in ("fn", "impl", "test") and word(run[-1]) == "{}"
        edits = self._edits(run[:-1], is_result=False) + self._edits(run[-1:], is_result=is_function)
        attributes: dict[Mark, str] = {}
        for item in run[: keyword_at(run)]:
            if (mark := _as_mark(item)) and self._action(mark) != "keep":
                new = ATTRIBUTES[mark.name][1] if self._action(mark) == "expand" and mark.name in ATTRIBUTES else ""
                edits.append(Replacement(item.start, item.end, new))
                attributes |= {mark: new} if new else {}
        self._written |= {mark: [self._span(run[0].start, run[-1].end, edits)] for mark in attributes}
        return edits

    def _edits(self, run: Sequence[Item], is_result: bool) -> list[Replacement]:
        """Return the edits for the marks in one statement. `is_result` says whether it gives its function's result."""
        edits = []
        for at, item in enumerate(run):
            if not isinstance(item, Bracketed) or PREFIX not in self._text[max(item.start - 40, 0) : item.end]:
                continue
            mark = _as_mark(run[at - 1]) if at and word(item) == "()" else None
            passes_result_on = is_result and (len(run) == 2 if mark else words(run) == ["{}"])
            inner = statements(item.items)
            inside = [edit for each in inner for edit in self._edits(each, passes_result_on and each is inner[-1])]
            if mark and self._action(mark) != "keep":
                code = Code(self._span(item.start + 1, item.end - 1, inside).strip(" "), passes_result_on)
                around = words(run[max(at - 3, 0) : at - 1]), words(run[at + 1 : at + 2])
                edits.append(Replacement(mark.start, item.end, self._in_place_of(mark, code, *around)))
            else:
                edits += inside
        return edits

    def _in_place_of(self, mark: Mark, code: Code, before: list[str], after: list[str]) -> str:
        last, following = "".join(before[-1:]), "".join(after)
        is_negated_literal = last == "-" and code.text[:1].isdigit()
        is_fragment = last in _BEFORE_A_FRAGMENT or following in _AFTER_A_FRAGMENT or is_negated_literal
        is_whole = last in _BEFORE_A_WHOLE and following in ("", ",")
        rule = None if is_fragment or self._action(mark) == "erase" else RULES_AND_NOTES.get(mark.name)
        if rule and (draft := rule.draft(code)):
            self._filler = self._filler or Filler(self._text)
            if filled := self._filler.filled(draft):
                new = filled[0] if is_whole else f"({filled[0]})"
                self._written[mark] = [new, *filled[1]]
                return new
        return code.text if is_whole else code.as_operand

    def _span(self, start: int, end: int, edits: list[Replacement]) -> str:
        moved = (Replacement(each.start - start, each.end - start, each.new) for each in edits)
        return replaced(self._text[start:end], moved)
