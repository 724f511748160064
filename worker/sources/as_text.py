"""Shrink any program by its text. Nothing is known of a program once it has been edited."""

from msgspec.structs import replace

from broker.programs import Known, Programs
from broker.records import Symptom
from worker.reduce.search import Space
from worker.sources.protocol import Form
from worker.trim import COST_MODEL, Draft, bold_space


def text_form(saved: Programs, target: Symptom) -> Form[Draft]:
    """A group is left as it is, since edited members would no longer be equivalent."""
    start, space = Draft(saved[0]), bold_space(target)

    def programs(draft: Draft) -> Programs:
        return saved if draft is start else (replace(draft.program, expected=None, known=Known()),)

    return Form(start, space if len(saved) == 1 else Space([], space.cost, space.admit), programs, COST_MODEL)
