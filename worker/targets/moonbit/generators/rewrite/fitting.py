"""Take out the marks whose rewrites the compiler refuses. The farm knows no types, so it goes by the errors' places."""

import re
from itertools import accumulate

from broker.model.programs import MAIN_FILE, Program, one_file
from broker.model.records import Result
from worker.targets.moonbit.generators.protocol import CompilerUnderTest
from worker.targets.moonbit.generators.rewrite.marks import MOVE_MARK, Expansion, Mark, expanded, without
from worker.targets.moonbit.generators.rewrite.moving import as_program
from worker.targets.moonbit.syntax.declarations import located

_PLACE = re.compile(rf"{re.escape(MAIN_FILE)}:(\d+):(\d+)(?!.*\bWarning\b)")
_CAREFUL_ROUNDS, _ROUNDS = 2, 5


def checked(program: Program, compiler: CompilerUnderTest) -> Result:
    return compiler.check(program, compiler.configurations[0])


def error_places(text: str, refusal: Result) -> list[int]:
    """Return where in a program's one file each of the compiler's errors starts."""
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    places = _PLACE.findall(refusal.build.stderr + refusal.build.stdout)
    return [line_starts[int(line) - 1] + int(column) - 1 for line, column in places if int(line) < len(line_starts)]


def fitted(marked: str, compiler: CompilerUnderTest) -> str | None:
    """Return the text with only marks that the compiler does not refuse, or None if a few checks cannot find those."""
    for round_ in range(_ROUNDS):
        expansion = expanded(marked)
        # Spaces keep the places of the errors right.
        result = checked(one_file(expansion.text.replace(MOVE_MARK, " " * len(MOVE_MARK))), compiler)
        if result.status != "rejected":
            program = as_program(expansion.text)
            may_move = not program.is_one_file and checked(program, compiler).status != "rejected"
            return marked if may_move else marked.replace(f"{MOVE_MARK}\n", "")
        blamed = _blamed(expansion, error_places(expansion.text, result), is_careful=round_ < _CAREFUL_ROUNDS)
        if not blamed:
            break
        marked = without(marked, blamed)
    return None


def _blamed(expansion: Expansion, places: list[int], is_careful: bool) -> set[Mark]:
    """Return the marks that may have caused the errors. If `is_careful`, only the nearest is blamed for each."""
    text = expansion.text
    spans = [
        (mark, found.start, found.stop)
        for mark, pieces in expansion.written.items()
        for piece in pieces
        for found in _occurrences(piece, text)
    ]
    blamed: set[Mark] = set()
    for place in places:
        home = max(start for start, _ in ((0, None), *located(text)) if start <= place)
        around = [(end - start, mark) for mark, start, end in spans if start <= place < end]
        before = [(place - end, mark) for mark, start, end in spans if home <= start and end <= place]
        after = [(start - place, mark) for mark, start, _ in spans if place < start]
        if is_careful or not (around or before):
            suspects = around or before + after
            least = min((size for size, _ in suspects), default=0)
            blamed |= {mark for size, mark in suspects if size == least}
        else:
            blamed |= {mark for _, mark in around or before}
    return blamed


def _occurrences(piece: str, text: str) -> list[range]:
    found, start = [], text.find(piece)
    while start >= 0:
        found.append(range(start, start + len(piece)))
        start = text.find(piece, start + 1)
    return found
