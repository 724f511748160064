"""`linking`: foreign functions of the farm's own, exported functions, and the options that change a link."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import Programs
from broker.model.records import Symptom
from broker.model.settings import Configuration, Generation
from worker.dice import Dice
from worker.targets.moonbit.generators.chains import HOLDERS, LEAVES, MOVES, PLAINEST, random_chain
from worker.targets.moonbit.generators.chains.recipes import Linkage, ProbeRecipe, printing_program
from worker.targets.moonbit.generators.chains.reducing import sparing_foreign_code
from worker.targets.moonbit.generators.chains.screening import PRINTING, ProbeFailure, ProbeSearch
from worker.targets.moonbit.generators.linking.exporting import EXPORTABLE, random_export
from worker.targets.moonbit.generators.linking.foreign import CALLS, VALUES, random_call, random_foreign_chain
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, Form, Generated, Screening
from worker.targets.moonbit.identity.linkage import is_of_linkage

_CALLS, _CHAINS, _EXPORTS = 20, 20, 4
_TEXT_LEAVES = [row for row in LEAVES if row.topic in ("string", "string-view", "json")]


class Linking(Screening):
    revision = 1

    def topics(self) -> tuple[str, ...]:
        return tuple(sorted({row.topic for row in (*CALLS, *VALUES, *HOLDERS, *MOVES)}))

    def serves(self, focus: tuple[str, ...]) -> bool:
        """Go by the foreign part of its probes. Their faults lie there, whatever carries the value on."""
        return not focus or any(row.is_in(focus) for row in (*CALLS, *VALUES, *EXPORTABLE))

    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated:
        dice = Dice(job.seed)
        search = ProbeSearch(compiler, job.known, is_of_linkage, lambda recipe: [printing_program(recipe)])
        hosted = [name for name in compiler.configurations if Configuration.named(name).target != "native"]
        failures = (each for name in dice.some(hosted, 3) for each in _tries(search, name, dice, work.generation))
        failure = next(filter(None, failures), None)
        portable = (each for each in search.passed if each.linkage.targets is None)
        recipe = failure.recipe if failure else next(portable, PLAINEST)
        return Generated((printing_program(recipe),), search.facts(job.seed, work.generation, self.revision))

    def form_on(self, compiler: CompilerUnderTest, saved: Programs, symptom: Symptom) -> Form[Any] | None:
        return sparing_foreign_code(saved[0], symptom)


def _tries(search: ProbeSearch, configuration: str, dice: Dice, settings: Generation) -> Iterator[ProbeFailure | None]:
    """Try a batch of foreign code, and then a few exports, each of which needs a link of its own."""
    target = Configuration.named(configuration).target
    has_js_strings = target == "wasm-gc" and dice.chance(0.5)
    calls = (random_call(dice, target, settings) for _ in range(_CALLS))
    batch: list[ProbeRecipe] = [dataclasses.replace(each, has_js_strings=has_js_strings) for each in calls]
    for number in range(_CHAINS):
        is_of_text = has_js_strings and number % 3
        chain = (
            random_chain(dice, _TEXT_LEAVES, settings) if is_of_text else random_foreign_chain(dice, target, settings)
        )
        batch.append(dataclasses.replace(chain, linkage=Linkage(chain.linkage.targets, (), has_js_strings)))
    yield search.among(search.worth_trying(batch, configuration), configuration, PRINTING)
    for export in search.worth_trying([random_export(dice) for _ in range(_EXPORTS)], configuration):
        yield None if search.compiler.is_late() else search.alone(export, configuration)
