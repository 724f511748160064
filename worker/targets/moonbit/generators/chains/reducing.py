"""Shrink a program that has foreign code of the farm's own, by its text."""

import dataclasses

from msgspec.structs import replace

from broker.model.programs import Program, Programs
from broker.model.records import Symptom
from worker.targets.moonbit.generators.chains.recipes import ALIKE_EVERYWHERE
from worker.targets.moonbit.generators.protocol import Form
from worker.targets.moonbit.generators.text_reduction import text_form, tidied
from worker.targets.moonbit.reduce import TextCandidate
from worker.targets.moonbit.syntax.declarations import declarations
from worker.targets.moonbit.syntax.tokens import tokenize

_FOREIGN_TYPES = {
    "Unit", "Bool", "Int", "UInt", "Int64", "UInt64", "Float", "Double", "String", "Bytes", "Array", "FixedArray",
    "FuncRef",
}  # fmt: skip


def sparing_foreign_code(original: Program, symptom: Symptom) -> Form[TextCandidate]:
    """Let a foreign declaration be dropped or renamed, but not changed. A changed one would be our own mistake."""
    form, shapes = text_form((original,), symptom), _foreign_shapes(original)

    def admit(candidate: TextCandidate) -> str | None:
        own = _foreign_shapes(candidate.program)
        keeps_targets = not own or _targets(candidate.program) == _targets(original)
        return form.space.admit(candidate) if own <= shapes and keeps_targets else None

    def programs(candidate: TextCandidate) -> Programs:
        edited = replace(candidate.program, expected=None, known=ALIKE_EVERYWHERE)
        return (original if candidate is form.start else edited,)

    return Form(form.start, dataclasses.replace(form.space, admit=admit), programs, form.cost_model, tidied)


def _foreign_shapes(program: Program) -> set[tuple[str, ...]]:
    """Return the tokens of each foreign function and each external type, without the names that may change."""
    return {
        tuple(
            "_" if token.kind == "name" and token.text not in _FOREIGN_TYPES else token.text
            for token in tokenize(each.text)
            if not token.is_layout and token.text != "pub"
        )
        for text in program.files.values()
        for each in declarations(text)
        if each.is_foreign or each.kind == "type"
    }


def _targets(program: Program) -> list[tuple[str, ...] | None]:
    return [package.targets for package in program.packages]
