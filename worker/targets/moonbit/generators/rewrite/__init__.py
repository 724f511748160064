"""`rewrite`: real code, rewritten so that its meaning cannot change. It must print what its original prints."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import Program, Programs, one_file
from broker.model.records import GenerationFacts, Symptom
from broker.model.settings import Generation
from worker.dice import Dice
from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.protocol import (
    CompilerUnderTest,
    Form,
    Generated,
    Screening,
    build_failure,
    one_for_each_target,
)
from worker.targets.moonbit.generators.rewrite import material
from worker.targets.moonbit.generators.rewrite.blaming import wrong_one
from worker.targets.moonbit.generators.rewrite.choosing import TOPICS, chosen_rewrites
from worker.targets.moonbit.generators.rewrite.excerpts import is_defined_alike, may_differ
from worker.targets.moonbit.generators.rewrite.fitting import fitted
from worker.targets.moonbit.generators.rewrite.marks import expanded
from worker.targets.moonbit.generators.rewrite.novelty import is_known, is_new
from worker.targets.moonbit.generators.rewrite.pairs import PairJudge, failure_of, rewritten
from worker.targets.moonbit.generators.rewrite.placing import marked
from worker.targets.moonbit.generators.rewrite.rules import NOTES
from worker.targets.moonbit.generators.rewrite.shrinking import marked_form, narrowed
from worker.targets.moonbit.generators.rewrite.together import outputs
from worker.targets.moonbit.identity import names_its_bug

_ORIGINALS = 8
_MOST_DRAWS = 60
_ROUNDS = 3
_LONGEST_OUTPUT = 6000
_DENSITIES = (0.3, 0.6, 1.0)
_NOTE_DENSITIES = (0.0, 0.3, 0.3, 2.0)


class Rewrite(Screening):
    revision = 1
    builds_on_programs = True

    def topics(self) -> tuple[str, ...]:
        return TOPICS

    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated:
        dice = Dice(job.seed)
        batch = _Batch(job, work.generation, compiler, dice, dice.pick(compiler.configurations))
        program = next(batch.new_failures(), None) or batch.smallest or one_file("fn main {\n  ()\n}\n")
        facts = GenerationFacts(
            seed=job.seed, settings=work.generation, revision=self.revision, tried=batch.tried, in_focus=batch.in_focus
        )
        return Generated((program,), facts)

    def form_on(self, compiler: CompilerUnderTest, saved: Programs, symptom: Symptom) -> Form[Any] | None:
        return marked_form(saved[0], symptom, compiler) if saved[0].marked else None


class _Original(NamedTuple):
    text: str
    output: str


@dataclass
class _Batch:
    """The programs of one seed."""

    job: Examine
    settings: Generation
    compiler: CompilerUnderTest
    dice: Dice
    reference: str
    """The configuration on which the originals run."""
    tried: int = 0
    in_focus: int = 0
    smallest: Program | None = None
    """The smallest rewritten program that has worked. It is the sample if none fails."""

    def new_failures(self) -> Iterator[Program]:
        originals = self._originals()
        for round_ in range(_ROUNDS):
            programs = {each: rewritten(text) for each in originals if (text := self._marked(each, round_ == 0))}
            for configuration in one_for_each_target(self.compiler.configurations, self.dice):
                printed = list(outputs(list(programs.values()), configuration, self.compiler))
                for (source, program), output in zip(list(programs.items()), printed, strict=False):
                    if output == source.output:
                        self.smallest = min(self.smallest or program, program, key=lambda each: len(each.listing))
                    elif failing := self._new_failure(program, configuration):
                        yield failing
                    else:
                        # Its other rewrites would most likely lead to the same known bug.
                        del programs[source]
                        originals.remove(source)

    def _originals(self) -> list[_Original]:
        """Pick programs that run to their end, and make some of their expressions say when they are evaluated."""
        texts: list[str] = []
        drawn = islice(material.programs(self.job, self.settings, self.compiler.library, self.dice), _MOST_DRAWS)
        for count, text in enumerate(drawn):
            if len(texts) == _ORIGINALS or (texts and self.compiler.is_late(0.2)):
                break
            must_be_in_focus = bool(self.settings.focus) and count < _MOST_DRAWS - _ORIGINALS
            if not text or (must_be_in_focus and not is_in_focus(text, self.settings.focus)):
                continue
            if accepted := material.pruned(text, self.compiler):
                with_notes = fitted(marked(accepted, NOTES, self.dice.pick(_NOTE_DENSITIES), self.dice), self.compiler)
                texts += list(filter(is_defined_alike, (expanded(with_notes or accepted).text, accepted)))[:1]
        texts = list(dict.fromkeys(texts))
        printed = outputs(list(map(one_file, texts)), self.reference, self.compiler)
        ended = (_Original(text, output) for text, output in zip(texts, printed, strict=False) if output)
        return [each for each in ended if len(each.output) <= _LONGEST_OUTPUT and not may_differ(each.output)]

    def _marked(self, source: _Original, is_first: bool) -> str | None:
        if self.compiler.is_late(0.8):
            return None
        names = chosen_rewrites(self.settings, self.dice) + ["operands_named"] * is_first
        text = fitted(marked(source.text, names, self.dice.pick(_DENSITIES), self.dice), self.compiler)
        if text:
            self.tried += 1
            self.in_focus += is_in_focus(expanded(text).text, self.settings.focus)
        return text

    def _new_failure(self, suspect: Program, configuration: str) -> Program | None:
        """Try a suspect alone. If it fails, return it cut down, unless a known bug or a gate's baseline explains it."""
        result = self.compiler.run(suspect, configuration)
        judge = PairJudge(self.compiler, None if build_failure(result) else self.reference)
        failure = failure_of(result, judge.right_output(suspect.marked))
        if failure is None or (names_its_bug(failure) and is_known(failure, self.job.known)):
            return None
        text = narrowed(suspect.marked, failure, judge)
        program = wrong_one(text, self.compiler) if judge.configuration else rewritten(text)
        return program if program and is_new(program, configuration, self.job.known, self.compiler) else None
