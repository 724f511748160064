"""The reference evaluator: the exact output that a well-typed program must give."""

from worker.targets.moonbit.ir.ast import ProgramTree
from worker.targets.moonbit.ir.check import IllTyped, check
from worker.targets.moonbit.ir.definitions import Definitions
from worker.targets.moonbit.semantics.evaluate.machine import Machine
from worker.targets.moonbit.semantics.values import Undefined

_MOST_STEPS = 200_000


def evaluate(program: ProgramTree) -> str:
    """Return what a well-typed program prints. Raises Undefined if the language does not say."""
    return output_and_steps(program)[0]


def output_and_steps(program: ProgramTree) -> tuple[str, int]:
    """Return what `evaluate` does, and how many expressions were evaluated on the way."""
    machine = Machine(Definitions(program.definitions), _MOST_STEPS)
    return machine.output_of(program.main), _MOST_STEPS - machine.steps_left


def right_output(program: ProgramTree) -> str | None:
    """Return what the program prints, or None if it is ill typed or the language does not say."""
    try:
        check(program)
        return evaluate(program)
    except (IllTyped, Undefined):
        return None
