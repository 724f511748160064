"""`memory`: probes that must not make the memory grow, and whose values must survive other allocations."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import MAIN_FILE, Program, Programs, one_file
from broker.model.records import Symptom
from broker.model.settings import Configuration
from worker.dice import Dice
from worker.targets.moonbit.generators.chains import HOLDERS, LEAVES, MOVES, PLAINEST, SIBLINGS, Chain, random_chain
from worker.targets.moonbit.generators.chains.recipes import ProbeRecipe, printing_program
from worker.targets.moonbit.generators.chains.reducing import sparing_foreign_code
from worker.targets.moonbit.generators.chains.screening import ProbeSearch
from worker.targets.moonbit.generators.memory.harness import FOR_A_BATCH, FOR_EARLY_FREES, FOR_LEAKS, Harness
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, Form, Generated, Screening
from worker.targets.moonbit.generators.text_reduction import text_form, tidied
from worker.targets.moonbit.identity.memory import HARNESS_MARK
from worker.targets.moonbit.reduce import TextCandidate
from worker.targets.moonbit.syntax.declarations import declares_main

_PROBES = 40
_ROWS = (*LEAVES, *HOLDERS, *MOVES, *SIBLINGS)
_COUNTING_TARGETS = ("wasm", "native")


class Memory(Screening):
    revision = 1

    def topics(self) -> tuple[str, ...]:
        return tuple(sorted({row.topic for row in _ROWS}))

    def serves(self, focus: tuple[str, ...]) -> bool:
        return not focus or any(row.is_in(focus) for row in _ROWS)

    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated:
        dice = Dice(job.seed)
        search = ProbeSearch(compiler, job.known, lambda known: known.kind == "memory-fault", programs_of)
        counting = [name for name in compiler.configurations if Configuration.named(name).target in _COUNTING_TARGETS]
        chains = [random_chain(dice, LEAVES, work.generation) for _ in range(_PROBES)]
        failure = None
        for configuration in dice.some(counting or compiler.configurations, 2):
            batch = search.worth_trying((_churned(each, True) for each in chains), configuration)
            if failure := search.among(batch, configuration, FOR_A_BATCH):
                break
        facts = search.facts(job.seed, work.generation, self.revision)
        if failure:
            return Generated((failure.program,), facts)
        recipe = search.passed[0] if search.passed else PLAINEST
        return Generated((_watched(_churned(recipe, False), FOR_LEAKS),), facts)

    def form_on(self, compiler: CompilerUnderTest, saved: Programs, symptom: Symptom) -> Form[Any] | None:
        for harness in (FOR_LEAKS, FOR_EARLY_FREES) if symptom.signature.kind == "memory-fault" else ():
            if probe := harness.probe_in(saved[0]):
                return _form_within(harness, probe, symptom)
        # Any other failure shows itself, so the harness is only more code that it may or may not need.
        unmarked = saved[0].listing.replace(f"{HARNESS_MARK}\n", "")
        return sparing_foreign_code(replace(saved[0], files={MAIN_FILE: unmarked}), symptom)


def programs_of(recipe: ProbeRecipe) -> Iterator[Program]:
    """Yield the probe by itself, and then in each harness. One that fails as it is needs none."""
    yield printing_program(_churned(recipe, False))
    yield _watched(_churned(recipe, False), FOR_LEAKS)
    yield _watched(_churned(recipe, True), FOR_EARLY_FREES)


def _churned(recipe: ProbeRecipe, calls_churn: bool) -> Chain:
    assert isinstance(recipe, Chain)
    return dataclasses.replace(recipe, calls_churn=calls_churn)


def _watched(recipe: ProbeRecipe, harness: Harness) -> Program:
    return harness.around(one_file(recipe.code().as_function("fn main", harness.result_goes_to)))


def _form_within(harness: Harness, probe: Program, symptom: Symptom) -> Form[TextCandidate]:
    """Shrink the probe as if it were the whole program, and put the harness around each candidate.

    The passes only take away or inline. So none gives a value a way to reach itself, or a global a way to grow.
    """
    form = text_form((probe,), symptom)

    def admit(candidate: TextCandidate) -> str | None:
        return form.space.admit(candidate) if declares_main(candidate.program.listing) else None

    def programs(candidate: TextCandidate) -> Programs:
        return (harness.around(tidied(candidate.program)),)

    return Form(form.start, dataclasses.replace(form.space, admit=admit), programs, form.cost_model)
