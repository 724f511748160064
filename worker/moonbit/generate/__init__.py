"""From a seed to a program that has passed the checker."""

from dataclasses import dataclass

from broker.records import GenerationFacts, Protocol
from broker.settings import Generation
from worker.moonbit import measure
from worker.moonbit.check import check
from worker.moonbit.generate.templates import Templates
from worker.moonbit.syntax import Primitive, Program
from worker.moonbit.types import INT


@dataclass(frozen=True)
class Generated:
    program: Program
    protocol: Protocol
    facts: GenerationFacts


def generate(seed: int, settings: Generation) -> Generated:
    templates = Templates(seed, settings)
    program = templates.program()
    check(program)
    facts = GenerationFacts(
        seed=seed,
        settings=settings,
        construction_attempts=templates.attempts,
        nodes=measure.nodes(program),
        depth=measure.depth(program),
    )
    return Generated(program, _protocol(program), facts)


def _protocol(program: Program) -> Protocol:
    assert isinstance(program.main, Primitive)
    return "moonbit-int32-line-v1" if program.main.args[0].type == INT else "moonbit-bool-line-v1"
