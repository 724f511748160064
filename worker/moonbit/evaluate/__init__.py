"""The reference evaluator: the exact output that a well-typed program must give."""

from worker.moonbit.definitions import Definitions
from worker.moonbit.evaluate.machine import Machine
from worker.moonbit.syntax import Program

_STEPS = 200_000


def evaluate(program: Program) -> str:
    """Raises Undefined if the language does not say."""
    return Machine(Definitions(program.definitions), _STEPS).output_of(program.main)
