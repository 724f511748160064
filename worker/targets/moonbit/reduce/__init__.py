"""Shrink any MoonBit program by its syntax, from whole packages down to names. It does no I/O."""

import string
from collections.abc import Iterator
from functools import lru_cache, partial

from msgspec.structs import replace

from broker.model.programs import MAIN_FILE, Program
from broker.model.records import Symptom, sha256, to_json
from worker.reduce.search import Pass, Space
from worker.reduce.text import cut_lines_and_brackets
from worker.targets.moonbit.reduce import (
    blocks,
    conservative,
    digging,
    inlining,
    members,
    merging,
    modifiers,
    top_level,
    values,
)
from worker.targets.moonbit.reduce.conservative import OutputMismatch
from worker.targets.moonbit.reduce.editing import ParsedProgram, TextCandidate, afresh, editing
from worker.targets.moonbit.reduce.names import shorter_names
from worker.targets.moonbit.syntax.layout import laid_out
from worker.targets.moonbit.syntax.tokens import tokenize

__all__ = ["COST_MODEL", "OutputMismatch", "TextCandidate", "conservative_space", "full_space"]

COST_MODEL = ("tokens", "letters and digits", "files that are not laid out")
# These costs are counted in tokens. They stand for what a reader has to take in besides the words themselves.
_EXTRA_COSTS = {"test": 8, "panic": 2} | dict.fromkeys(blocks.CHECKS, 6)
_FILE_COST, _PACKAGE_COST = 4, 20
_LARGEST_LAID_OUT = 200_000


def full_space(target: Symptom, *, may_be_malformed: bool = False) -> Space[TextCandidate]:
    """Return every pass, for a failure that shows itself: a crash, or configurations that disagree."""
    wholes = [afresh(partial(top_level.only_test, target.test)), afresh(top_level.fewer_entries)]
    wholes += [afresh(top_level.no_entries)] if target.status in ("compiler-crash", "rejected") else []
    parts = [
        editing(blocks.test_as_main, may_orphan=True),
        editing(top_level.empty_bodies),
        editing(blocks.drop_statements),
        editing(top_level.drop_declarations),
        editing(blocks.lift_into_entry, may_orphan=True),
    ]
    details = [
        editing(modifiers.plainer_headings),
        editing(blocks.hoist_statements),
        editing(inlining.inline_functions, may_orphan=True),
        editing(members.fewer_parameters),
        editing(values.shorter_lists),
        editing(values.plainer_values),
        editing(inlining.inline_variables),
        editing(inlining.inline_globals),
        editing(members.fewer_fields),
        editing(members.fewer_payloads),
        editing(members.types_as_int),
        editing(values.fewer_clauses),
        editing(digging.inline_everywhere, may_orphan=True),
        editing(digging.deeper_values),
        editing(digging.match_as_let),
        editing(digging.plainer_literals),
    ]
    into_one_file, into_importers = _merges(target)
    last = [*[_cut_as_plain_text] * may_be_malformed, afresh(shorter_names), afresh(_lay_out)]
    return _space([[*wholes, into_one_file], parts, [into_importers, *details], last])


def _cut_as_plain_text(candidate: TextCandidate, position: int) -> Iterator[tuple[int, TextCandidate]]:
    """Cut lines and brackets, since the other passes cannot see into broken syntax."""
    if candidate.program.is_one_file:
        for at, new in cut_lines_and_brackets(candidate.program.listing, position):
            yield at, TextCandidate(replace(candidate.program, files={MAIN_FILE: new}))


def conservative_space(target: Symptom, mismatch: OutputMismatch | None) -> Space[TextCandidate]:
    """Return the passes for a failure that only a person's expectation shows.

    That is the expected output or, if `mismatch` is None, that the test should pass.
    """
    cuts = [
        editing(partial(conservative.drop_independent, mismatch)),
        editing(partial(conservative.fewer_rounds, mismatch)),
    ]
    return _space([[afresh(partial(top_level.only_test, target.test)), *cuts, *_merges(target)], [afresh(_lay_out)]])


def _merges(target: Symptom) -> list[Pass[TextCandidate]]:
    return [afresh(partial(merge, target.configuration)) for merge in (merging.into_one_file, merging.into_importers)]


def _space(stages: list[list[Pass[TextCandidate]]]) -> Space[TextCandidate]:
    return Space(stages, lambda candidate: cost(candidate.program), _digest, lambda candidate: candidate.move)


def _digest(candidate: TextCandidate) -> str | None:
    return sha256(to_json(candidate.program))[:16] if candidate.program.files else None


def _lay_out(parsed: ParsedProgram) -> Iterator[TextCandidate]:
    files = {path: laid_out(text) if path.endswith(".mbt") else text for path, text in parsed.program.files.items()}
    yield TextCandidate(replace(parsed.program, files=files))


def cost(program: Program) -> tuple[int, int, int]:
    """Return the three measures of `COST_MODEL`. The reducer compares them in that order."""
    sizes = [_size(text) for text in program.files.values()]
    manifests = sum(_PACKAGE_COST + len(package.imports) + len(package.options) for package in program.packages)
    structure = 0 if program.is_one_file else manifests + _FILE_COST * len(sizes)
    return structure + sum(size[0] for size in sizes), sum(size[1] for size in sizes), sum(size[2] for size in sizes)


@lru_cache(maxsize=2048)
def _size(text: str) -> tuple[int, int, bool]:
    """Return one file's cost. Separators do not count, so that the layout alone changes only the last measure."""
    tokens = [each.text for each in tokenize(text) if not each.is_layout and each.text not in (",", ";")]
    is_untidy = len(text) > _LARGEST_LAID_OUT or text != laid_out(text)
    spelling = len("".join(tokens).encode()) + sum(min(int(each[0]), 2) for each in tokens if each[0] in string.digits)
    return sum(1 + _EXTRA_COSTS.get(each, 0) for each in tokens), spelling, is_untidy
