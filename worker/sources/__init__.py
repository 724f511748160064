"""From a seed to a program that has passed the checker."""

from dataclasses import dataclass

from broker.records import GenerationFacts, Protocol
from broker.settings import Generation
from worker.moonbit import measure
from worker.moonbit.check import check
from worker.moonbit.syntax import Primitive, Program
from worker.moonbit.types import INT
from worker.sources.swarm import REVISION, swarm
from worker.sources.templates import Templates


@dataclass(frozen=True)
class Generated:
    program: Program
    protocol: Protocol
    facts: GenerationFacts


def generate(seed: int, settings: Generation) -> Generated:
    features: tuple[str, ...] = ()
    if is_swarm := settings.generator == "swarm":
        program, features, attempts = swarm(seed, settings.avoid, settings.avoid_together)
    else:
        templates = Templates(seed, settings)
        program, attempts = templates.program(), templates.attempts
    check(program)
    facts = GenerationFacts(
        seed=seed,
        settings=settings,
        revision=REVISION if is_swarm else None,
        features=features,
        construction_attempts=attempts,
        nodes=measure.nodes(program),
        depth=measure.depth(program),
    )
    return Generated(program, _protocol(program), facts)


def _protocol(program: Program) -> Protocol:
    if not isinstance(program.main, Primitive):
        return "text-v1"
    return "moonbit-int32-line-v1" if program.main.args[0].type == INT else "moonbit-bool-line-v1"
