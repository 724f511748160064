"""Shrink any program by its text. Nothing is known of a program once it has been edited."""

from collections.abc import Iterator

from msgspec.structs import replace

from broker.programs import Known, Program, Programs
from broker.records import sha256
from worker.reduce import text
from worker.reduce.search import Pass, Space
from worker.reduce.tokens import stray_brackets
from worker.sources.protocol import Form


def text_form(saved: Programs) -> Form[Program]:
    """A group is left as it is, since edited members would no longer be equivalent."""
    original = saved[0]
    allowed = stray_brackets(original.listing)
    space = Space(
        [(_drop_files,), *([_in_each_file(shrink) for shrink in stage] for stage in text.STAGES)]
        if len(saved) == 1
        else [],
        lambda program: text.cost(program.listing),
        lambda program: sha256(program.listing)[:16] if stray_brackets(program.listing) <= allowed else None,
    )
    return Form(original, space, lambda program: (program, *saved[1:]), text.COST_MODEL)


def _edited(program: Program, files: dict[str, str]) -> Program:
    return replace(program, files=files, expected=None, known=Known())


def _drop_files(program: Program, position: int) -> Iterator[tuple[int, Program]]:
    for at, dropped in list(enumerate(program.files))[position:]:
        if len(program.files) > 1:
            yield at, _edited(program, {path: each for path, each in program.files.items() if path != dropped})


def _in_each_file(shrink: Pass[str]) -> Pass[Program]:
    """A position counts from the end of the last file, as a text's counts from its own end."""

    def candidates(program: Program, position: int) -> Iterator[tuple[int, Program]]:
        passed = 0
        for path, content in reversed(program.files.items()):
            for at, new in shrink(content, max(position - passed, 0)):
                yield passed + at, _edited(program, program.files | {path: new})
            passed += len(content) + 1

    return candidates
