"""Shrink any program by its text. Nothing is known of a program once it has been edited."""

import dataclasses

from msgspec.structs import replace

from broker.model.programs import Known, Program, Programs
from broker.model.records import BUILD_FAILURES, Symptom
from worker.reduce.search import Space
from worker.targets.moonbit.generators.protocol import Form
from worker.targets.moonbit.reduce import COST_MODEL, TextCandidate, full_space
from worker.targets.moonbit.reduce.hazards import INTRINSIC, hazards_in
from worker.targets.moonbit.syntax.layout import laid_out


def text_form(saved: Programs, target: Symptom) -> Form[TextCandidate]:
    """Return the program as text that can be shrunk.

    A group is left as it is, since edited members would no longer be equivalent.
    """
    is_malformed = saved[0].judged_after != "run" and target.signature.message.startswith("build: ")
    start = TextCandidate(saved[0])
    space = _without_new_hazards(full_space(target, may_be_malformed=is_malformed), saved[0], target)

    def programs(draft: TextCandidate) -> Programs:
        return saved if draft is start else (replace(draft.program, expected=None, known=Known()),)

    return Form(start, space if len(saved) == 1 else Space([], space.cost, space.admit), programs, COST_MODEL)


def _without_new_hazards(space: Space[TextCandidate], original: Program, target: Symptom) -> Space[TextCandidate]:
    """Leave out the candidates that could fail for no fault of the compiler's, as by dividing by zero.

    A build must work whatever the program would do, so there only the misuse of an intrinsic matters.
    """
    allowed = hazards_in(original.listing)
    is_of_the_build = target.status in BUILD_FAILURES

    def admit(candidate: TextCandidate) -> str | None:
        new = hazards_in(candidate.program.listing) - allowed
        return None if (INTRINSIC in new if is_of_the_build else new) else space.admit(candidate)

    return dataclasses.replace(space, admit=admit)


def tidied(program: Program) -> Program:
    """Lay the program out for a bug report, which has no use for the formatter's marks between declarations."""
    code = {path: laid_out(text).replace("///|\n", "") for path, text in program.files.items() if path.endswith(".mbt")}
    return replace(program, files=program.files | code)
