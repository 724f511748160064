"""A sequence is a few operations, each of which takes the results of earlier ones."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from worker.targets.moonbit.generators.calls.operations import Operation, Role
from worker.targets.moonbit.generators.calls.values import Value

MOST_STEPS = 120


class Step(NamedTuple):
    number: int
    """It names the result. A step keeps its number when others are taken out."""
    operation: Operation
    arguments: tuple[int | None, ...] = ()
    """The numbers of earlier steps. None leaves an optional argument out."""
    value: Value = None
    """A literal's."""


Steps = tuple[Step, ...]
Edit = Mapping[int, Step | None]
"""For some steps' numbers, what takes their place, or None to take them out."""


def running(steps: Steps) -> list[Step]:
    """Return the steps that do something, each of which prints a line."""
    return [step for step in steps if step.operation.role is not Role.LITERAL]


def functions_in(steps: Iterable[Step]) -> list[str]:
    return [name for step in steps for name in step.operation.functions]


def needed_for(steps: Steps, numbers: Iterable[int]) -> Steps:
    """Return those steps, and all whose results they take, directly or not."""
    wanted: set[int | None] = set(numbers)
    for step in reversed(steps):
        if step.number in wanted:
            wanted.update(step.arguments)
    return tuple(step for step in steps if step.number in wanted)


def without_unused(steps: Steps) -> Steps:
    """Take out the values that no call takes. The last step stays."""
    calls = (step.number for step in steps if step.operation.role is Role.CALL)
    return needed_for(steps, (*calls, steps[-1].number))


def edited(steps: Steps, edit: Edit) -> Steps | None:
    """Apply the edit, and take out each step that has lost an argument. Return None if the last step has."""
    kept: dict[int, Step] = {}
    for old in steps:
        step = edit.get(old.number, old)
        if step and all(number is None or number in kept for number in step.arguments):
            kept[step.number] = step
    return without_unused(tuple(kept.values())) if steps[-1].number in kept else None
