"""Follow a reproducer's words back through each step of its reduction, to their lines in the first program.

The result alone cannot tell, since the reducer joins files, moves code, renames it and lays it out again. But one
step changes little, so a word is found in the program before it by the words around it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

from broker.model.origins import Origin
from broker.model.programs import Program
from worker.targets.moonbit.syntax.declarations import Declaration, located
from worker.targets.moonbit.syntax.tokens import TokenKind, tokenize

# The reducer writes these itself, or every line has them. So they say nothing of where code came from.
_COMMONPLACE = re.compile(
    r"""fn|main|let|println|panic|Unit|Int|None|true|false|[01](\.0)?[A-Z]*|b?""|'a'|->|[_=(){}\[\]:.]"""
)
_LEAST_TELLING_RUN = 3
_FARTHEST_COMPARED = 200


class _Word(NamedTuple):
    text: str
    kind: TokenKind
    line: int
    """How many lines of its declaration come before it."""


class _Position(NamedTuple):
    declaration: int
    word: int


class _Likeness(NamedTuple):
    """How alike the surroundings of two words are. The first field counts most."""

    is_same_line: bool
    run: int
    """How many words in a row are the same, with this one."""


@dataclass(frozen=True)
class _Placed:
    path: str
    file: str
    start: int
    declaration: Declaration

    @cached_property
    def words(self) -> Sequence[_Word]:
        return _words_of(self.declaration.text)

    @cached_property
    def lines(self) -> dict[int, list[str]]:
        by_line = defaultdict(list)
        for word in self.words:
            by_line[word.line].append(word.text)
        return by_line


def origins_of(steps: Sequence[Program]) -> tuple[Origin, ...]:
    """Return where in the first of these programs the code of the last stood. Each was made from the one before."""
    newer = _declarations_of(steps[-1])
    is_sure = {
        _Position(at, index): True
        for at, each in enumerate(newer)
        for index, word in enumerate(each.words)
        if not _COMMONPLACE.fullmatch(word.text)
    }
    for program in reversed(steps[:-1]):
        step, followed = _Step(_declarations_of(program), newer), is_sure
        newer, is_sure = step.older, {}
        for position, was_sure in followed.items():
            if sources := step.sources_of(position):
                is_sure[sources[0]] = is_sure.get(sources[0], False) or (was_sure and len(sources) == 1)
    return tuple(_as_origins(newer, is_sure))


@dataclass(frozen=True)
class _Step:
    older: Sequence[_Placed]
    newer: Sequence[_Placed]

    def sources_of(self, position: _Position) -> list[_Position]:
        """Return the places in the older program that fit a word best, one for each line. The likeliest is first."""
        if self._only_respells:
            return [position]
        own = self.newer[position.declaration]
        if copies := self._older_by_text.get(own.declaration.text):
            in_its_file = [at for at in copies if self.older[at].path == own.path]
            return [_Position(at, position.word) for at in in_its_file or copies]
        word = own.words[position.word]
        scored = {
            place: _likeness(own, position.word, self.older[place.declaration], place.word)
            for place in self._changed_words.get(word.text, ())
        }
        best = max(scored.values(), default=None)
        if best is None:
            return []
        is_telling = best.run >= _LEAST_TELLING_RUN
        fitting = [place for place, likeness in scored.items() if likeness == best or not is_telling]
        fitting.sort(
            key=lambda place: (scored[place] != best, _heading(self.older[place.declaration]) != _heading(own))
        )
        by_line: dict[tuple[int, int], _Position] = {}
        for place in fitting:
            by_line.setdefault((place.declaration, self.older[place.declaration].words[place.word].line), place)
        return list(by_line.values())

    @cached_property
    def _only_respells(self) -> bool:
        """Return whether every word has kept its position, as when names or the layout change."""
        return len(self.older) == len(self.newer) and all(map(_have_one_shape, self.older, self.newer))

    @cached_property
    def _older_by_text(self) -> dict[str, list[int]]:
        by_text = defaultdict(list)
        for at, each in enumerate(self.older):
            by_text[each.declaration.text].append(at)
        return by_text

    @cached_property
    def _changed_words(self) -> dict[str, list[_Position]]:
        """Index the words of the older declarations that this step has edited or dropped."""
        unchanged, by_text = {each.declaration.text for each in self.newer}, defaultdict(list)
        for at, each in enumerate(self.older):
            for index, word in enumerate(() if each.declaration.text in unchanged else each.words):
                by_text[word.text].append(_Position(at, index))
        return by_text


def _likeness(new: _Placed, new_at: int, old: _Placed, old_at: int) -> _Likeness:
    def are_alike(offset: int) -> bool:
        is_inside = 0 <= new_at + offset < len(new.words) and 0 <= old_at + offset < len(old.words)
        return is_inside and new.words[new_at + offset].text == old.words[old_at + offset].text

    sides = range(_FARTHEST_COMPARED), range(-1, -_FARTHEST_COMPARED, -1)
    line = new.lines[new.words[new_at].line]
    return _Likeness(
        is_same_line=len(line) >= _LEAST_TELLING_RUN and line == old.lines[old.words[old_at].line],
        run=sum(len(list(takewhile(are_alike, side))) for side in sides),
    )


def _have_one_shape(one: _Placed, other: _Placed) -> bool:
    def shape(placed: _Placed) -> list[str]:
        return ["" if word.kind == "name" else word.text for word in placed.words]

    return one.declaration.text == other.declaration.text or shape(one) == shape(other)


def _declarations_of(program: Program) -> Sequence[_Placed]:
    code = ((path, text) for path, text in program.files.items() if path.endswith(".mbt"))
    return [_Placed(path, text, start, each) for path, text in code for start, each in located(text)]


@lru_cache(maxsize=2048)
def _words_of(text: str) -> Sequence[_Word]:
    """Return a declaration's tokens, without those that its layout decides."""
    words, line = [], 0
    for token in tokenize(text):
        line += token.kind == "newline"
        if not token.is_layout and token.text not in (",", ";"):
            words.append(_Word(token.text, token.kind, line))
    return words


def _heading(placed: _Placed) -> str:
    own = placed.declaration
    if own.kind == "impl":
        return f"impl {' for '.join(own.owners)}"
    return f"{own.kind} {'::'.join((*own.owners, own.name or ''))}".rstrip()


def _as_origins(every: Sequence[_Placed], is_sure: dict[_Position, bool]) -> Iterator[Origin]:
    for at in sorted({position.declaration for position in is_sure}):
        placed = every[at]
        first_line = placed.file.count("\n", 0, placed.start) + 1
        own = [
            (first_line + placed.words[position.word].line, sure)
            for position, sure in is_sure.items()
            if position.declaration == at
        ]
        lines, sure_lines = {line for line, _ in own}, {line for line, sure in own if sure}
        yield Origin(
            file=placed.path,
            declaration=_heading(placed),
            lines=tuple(sorted(lines)),
            guessed=tuple(sorted(lines - sure_lines)),
        )
