"""One seed's work: pick originals, rewrite them, and find a rewritten program that fails."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar, NamedTuple

from broker.model.messages import Examine
from broker.model.programs import Program, one_file
from broker.model.settings import Generation
from worker.dice import Dice
from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.protocol import (
    CompilerUnderTest,
    build_failure,
    one_for_each_target,
)
from worker.targets.moonbit.generators.rewrite import material
from worker.targets.moonbit.generators.rewrite.blaming import wrong_one
from worker.targets.moonbit.generators.rewrite.choosing import chosen_rewrites
from worker.targets.moonbit.generators.rewrite.excerpts import is_defined_alike, may_differ
from worker.targets.moonbit.generators.rewrite.fitting import fitted
from worker.targets.moonbit.generators.rewrite.marks import expanded
from worker.targets.moonbit.generators.rewrite.novelty import is_known, is_known_slip, is_new
from worker.targets.moonbit.generators.rewrite.pairs import PairJudge, failure_of, rewritten
from worker.targets.moonbit.generators.rewrite.placing import marked
from worker.targets.moonbit.generators.rewrite.rules import NOTES
from worker.targets.moonbit.generators.rewrite.shrinking import narrowed
from worker.targets.moonbit.generators.rewrite.together import outputs
from worker.targets.moonbit.identity import names_its_bug

_MOST_DRAWS = 60
_LONGEST_REWRITTEN_AGAIN = 1500
_LONGEST_OUTPUT = 6000
_DENSITIES = (0.2, 0.4, 0.8)
_NOTE_DENSITIES = (0.0, 0.0, 0.3, 1.0)
_DENSELY_MARKED = 700


class _Original(NamedTuple):
    text: str
    output: str


@dataclass
class Batch:
    """The programs of one seed."""

    most_originals: ClassVar[int] = 8
    rounds: ClassVar[int] = 4
    pruning_rounds: ClassVar[int] = 4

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
        for _ in range(self.rounds):
            programs = {each: rewritten(text) for each in originals if (text := self._marked(each.text))}
            for configuration in one_for_each_target(self.compiler.configurations, self.dice):
                for source, program in self._suspects(programs, configuration):
                    if failing := self._new_failure(program, configuration):
                        yield failing
                    # Its other rewrites would most likely lead to the same bug.
                    del programs[source]
            originals = [self._next_original(source, program) for source, program in programs.items()]

    def _suspects(self, programs: dict[_Original, Program], configuration: str) -> list[tuple[_Original, Program]]:
        """Run the rewritten programs together, and return those that do not print what their originals do."""
        suspects = []
        printed = outputs(list(programs.values()), configuration, self.compiler)
        for (source, program), output in zip(programs.items(), printed, strict=False):
            if output == source.output:
                self.smallest = min(self.smallest or program, program, key=lambda each: len(each.listing))
            elif output is None or not is_known_slip(source.output, output, configuration, self.job.known):
                suspects.append((source, program))
        return suspects

    def _next_original(self, source: _Original, program: Program) -> _Original:
        """Sometimes go on from the rewritten program, so that the code of one rewrite meets the others."""
        may_go_on = program.is_one_file and len(program.listing) <= _LONGEST_REWRITTEN_AGAIN
        return _Original(program.listing, source.output) if may_go_on and self.dice.chance(0.5) else source

    def _originals(self) -> list[_Original]:
        """Pick programs that run to their end, and make some of their expressions say when they are evaluated."""
        texts: list[str] = []
        for count, text in enumerate(islice(self._drawn(), _MOST_DRAWS)):
            if len(texts) == self.most_originals or (texts and self.compiler.is_late(0.2)):
                break
            # Half of the originals are in the focus, if enough can be found. Rewrites bring the others into it.
            must_be_in_focus = self.settings.focus and len(texts) % 2 == 0 and count < _MOST_DRAWS - self.most_originals
            if not text or (must_be_in_focus and not is_in_focus(text, self.settings.focus)):
                continue
            if accepted := material.pruned(text, self.compiler, self.pruning_rounds):
                texts += list(filter(is_defined_alike, (self._with_notes(accepted), accepted)))[:1]
        texts = list(dict.fromkeys(texts))
        printed = outputs(list(map(one_file, texts)), self.reference, self.compiler)
        ended = (_Original(text, output) for text, output in zip(texts, printed, strict=False) if output)
        return [each for each in ended if len(each.output) <= _LONGEST_OUTPUT and not may_differ(each.output)]

    def _drawn(self) -> Iterator[str | None]:
        return material.programs(self.job, self.settings, self.compiler.library, self.dice)

    def _with_notes(self, text: str) -> str:
        return expanded(fitted(self._with_marks(text, NOTES, _NOTE_DENSITIES), self.compiler) or text).text

    def _marked(self, original: str) -> str | None:
        if self.compiler.is_late(0.8):
            return None
        names = chosen_rewrites(original, self.settings, self.dice)
        text = fitted(self._with_marks(original, names, _DENSITIES), self.compiler)
        if text:
            self.tried += 1
            self.in_focus += is_in_focus(expanded(text).text, self.settings.focus)
        return text

    def _with_marks(self, text: str, names: Collection[str], densities: Sequence[float]) -> str:
        """Mark a long text more thinly, since a build takes time in proportion to the code."""
        return marked(text, names, self.dice.pick(densities) * min(_DENSELY_MARKED / len(text), 1), self.dice)

    def _new_failure(self, suspect: Program, configuration: str) -> Program | None:
        """Try a suspect alone. If it fails, return it cut down, unless a known bug or a gate's baseline explains it."""
        result = self.compiler.run(suspect, configuration)
        # A trap that the original has there too may come of a call outside the library's contract.
        witnessed_on = self.reference if result.status == "valid" else configuration
        judge = PairJudge(self.compiler, None if build_failure(result) else witnessed_on)
        failure = failure_of(result, judge.right_output(suspect.marked))
        if failure is None or (names_its_bug(failure) and is_known(failure, self.job.known)):
            return None
        text = narrowed(suspect.marked, failure, judge)
        program = judge.program(text)
        if not is_new(program, configuration, self.job.known, self.compiler):
            return None
        blamed = program if program.expected is None else wrong_one(text, self.compiler)
        is_still_new = (
            blamed is None or blamed == program or is_new(blamed, configuration, self.job.known, self.compiler)
        )
        return blamed if is_still_new else None
