"""`rewrite`: real code, rewritten so that its meaning cannot change. It must print what its original prints."""

from typing import Any

from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import Programs, one_file
from broker.model.records import GenerationFacts, Symptom
from worker.dice import Dice
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, Form, Generated, Screening
from worker.targets.moonbit.generators.rewrite.batch import Batch
from worker.targets.moonbit.generators.rewrite.choosing import TOPICS
from worker.targets.moonbit.generators.rewrite.novelty import soundest
from worker.targets.moonbit.generators.rewrite.shrinking import marked_form


class Rewrite(Screening):
    revision = 1
    builds_on_programs = True

    def topics(self) -> tuple[str, ...]:
        return TOPICS

    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated:
        batch = Batch(job, work.generation, compiler, Dice(job.seed), soundest(compiler.configurations, job.known))
        program = next(batch.new_failures(), None) or batch.smallest or one_file("fn main {\n  ()\n}\n")
        facts = GenerationFacts(
            seed=job.seed, settings=work.generation, revision=self.revision, tried=batch.tried, in_focus=batch.in_focus
        )
        return Generated((program,), facts)

    def form_on(self, compiler: CompilerUnderTest, saved: Programs, symptom: Symptom) -> Form[Any] | None:
        return marked_form(saved[0], symptom, compiler) if saved[0].marked else None
