"""`module-rewrite`: a person's own code and tests, rewritten so that their meaning cannot change.

What it finds is the compiler's fault. So it never goes by a difference between backends, which may be the module's.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import Program, Programs, one_file
from broker.model.records import GenerationFacts, Notice, Symptom
from worker.dice import Dice
from worker.targets.moonbit.generators.protocol import (
    CompilerUnderTest,
    Form,
    Generated,
    Inventory,
    Screening,
    build_failure,
)
from worker.targets.moonbit.generators.rewrite.batch import Batch
from worker.targets.moonbit.generators.rewrite.module_excerpts import excerpts_of
from worker.targets.moonbit.generators.rewrite.novelty import soundest
from worker.targets.moonbit.generators.rewrite.pairs import hastily, original, output_of, rewritten
from worker.targets.moonbit.generators.rewrite.shrinking import marked_form
from worker.targets.moonbit.generators.subjects import package_under_test

_ENTRY = re.compile(r"^(?:(?:/// ?)?test|fn main)\b", re.MULTILINE)
# A program that has worked on some configurations could still show a fault of the module on the others.
_NOTHING_FOUND = one_file("fn main {\n  ()\n}\n")


class ModuleRewrite(Screening):
    revision = 1
    tests_a_module = True
    needs_tests = True

    def inventory(self, subject: Program) -> Inventory:
        """Count the package's tests roughly. To find those that can be cut out would delay the hunt."""
        texts = subject.files_of(package_under_test(subject)).values()
        return Inventory(sum(len(_ENTRY.findall(text)) for text in texts))

    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated:
        reference = soundest(compiler.configurations, job.known)
        batch = _ModuleBatch(job, work.generation, compiler, Dice(job.seed), reference)
        program = next(batch.new_failures(), _NOTHING_FOUND)
        facts = GenerationFacts(
            seed=job.seed,
            settings=work.generation,
            revision=self.revision,
            tried=batch.tried,
            notices=(_nothing_rewritten(job.subject),) if job.subject and not batch.tried else (),
        )
        return Generated((program,), facts)

    def form_on(self, compiler: CompilerUnderTest, saved: Programs, symptom: Symptom) -> Form[Any] | None:
        """Shrink the pair. With no controls, each candidate is held against its twin on the same configuration."""
        return marked_form(saved[0], replace(symptom, controls=()), compiler) if saved[0].marked else None


def _nothing_rewritten(subject: Program) -> Notice:
    # The package's bare name would take its turns away from the other sources too.
    tests = f"the tests of {subject.name_of(package_under_test(subject))}"
    why = "since they are too large, or need code that a rewrite must leave out"
    return Notice("skipped", "tests that a sample could not rewrite", subject.module, why, (tests,), "")


class _ModuleBatch(Batch):
    """Its excerpts are large, so it takes fewer."""

    most_originals = 2
    rounds = 2
    pruning_rounds = 8

    def _drawn(self) -> Iterator[str | None]:
        assert self.job.subject
        return takewhile(lambda _: not self.compiler.is_late(0.5), excerpts_of(self.job.subject, self.dice))

    def _with_notes(self, text: str) -> str:
        """Add none, since real code loops so much that they would flood the output."""
        return text

    def _new_failure(self, suspect: Program, configuration: str) -> Program | None:
        is_built = not build_failure(hastily(suspect, configuration, self.compiler))
        if is_built and len(self._outputs(original(suspect.marked), (self.reference, configuration))) > 1:
            return None
        found = super()._new_failure(suspect, configuration)
        if found is None or found.expected is None:
            return found
        twin = original(found.marked) if found.files == rewritten(found.marked).files else rewritten(found.marked)
        return found if self._outputs(twin, self.compiler.configurations) == {found.expected} else None

    def _outputs(self, program: Program, configurations: tuple[str, ...]) -> set[str | None]:
        return {output_of(program, name, self.compiler) for name in dict.fromkeys(configurations)}
