"""Try many snippets in one program. Drop those that the compiler refuses, and halve a program that fails."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from msgspec.structs import replace

from broker.model.programs import Program, one_file
from broker.model.records import Result
from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.mutate.batch import Batch
from worker.targets.moonbit.generators.mutate.comparing import Comparer
from worker.targets.moonbit.generators.mutate.editor import FragmentPool
from worker.targets.moonbit.generators.mutate.edits import mutant, riddled
from worker.targets.moonbit.generators.mutate.fuel import may_instantiate_forever
from worker.targets.moonbit.generators.mutate.programs import as_program, is_fit_to_try
from worker.targets.moonbit.generators.mutate.snippets import Snippet, program_of, snippet
from worker.targets.moonbit.generators.protocol import build_failure, one_for_each_target
from worker.targets.moonbit.generators.splitting import halves, refused_lines

_IN_ONE_CHECK = 40
_MUTATED_SHARE = 0.25
_SCREENINGS = 2
_COMPARED_SHARE = 0.25


@dataclass
class Sieve:
    batch: Batch
    comparer: Comparer
    focus: tuple[str, ...] = ()

    def try_some(self, pool: FragmentPool) -> None:
        """Check a few programs of new snippets, and link what is accepted of one. A check costs far less."""
        for _ in range(_SCREENINGS):
            self.screen(self._new_snippets(pool, mutated_share=0.5))
        accepted = self.accepted(self._new_snippets(pool, _MUTATED_SHARE))
        linkable = [each for each in accepted if as_program(each.text).judged_after == "link"]
        every = one_for_each_target(self.batch.compiler.configurations, self.batch.dice)
        self.compare(linkable, every if self.batch.dice.chance(_COMPARED_SHARE) else [self.batch.dice.pick(every)])

    def screen(self, snippets: Sequence[Snippet]) -> None:
        """Note each snippet that crashes the type check. That goes on after an error, so one check tries them all."""
        if not snippets or self.batch.compiler.is_late():
            return
        if len(snippets) == 1:
            self.batch.check(program_of(snippets))
            return
        result = self.batch.compiler.check(_program(snippets), self.batch.configuration)
        if build_failure(result) and not self._is_a_known_hang(result):
            for half in halves(snippets):
                self.screen(half)

    def accepted(self, snippets: Sequence[Snippet]) -> list[Snippet]:
        if not snippets or self.batch.compiler.is_late():
            return []
        if len(snippets) == 1:
            return list(snippets) if self.batch.check(program_of(snippets)).status == "valid" else []
        result = self.batch.compiler.check(_program(snippets), self.batch.configuration)
        if result.status == "valid":
            return list(snippets)
        if result.status == "rejected" and (refused := _refused(snippets, result)):
            return self.accepted([each for each in snippets if each not in refused])
        if self._is_a_known_hang(result):
            return []
        return [each for half in halves(snippets) for each in self.accepted(half)]

    def compare(self, snippets: Sequence[Snippet], configurations: Sequence[str]) -> None:
        """Hand the comparer each snippet that does not build, or that differs between the configurations."""
        if not snippets or self.batch.compiler.is_late():
            return
        if len(snippets) == 1:
            self.comparer.compare([program_of(snippets)], configurations)
            return
        results = [self.batch.compiler.run(_program(snippets), name, 0) for name in configurations]
        if any(map(self._is_a_known_hang, results)):
            return
        broken = [each.configuration for each in results if build_failure(each)]
        by_outcome = {(each.status, each.stdout): each.configuration for each in results}
        if broken or len(by_outcome) > 1:
            for half in halves(snippets):
                self.compare(half, broken[:1] or list(by_outcome.values())[:2])

    def _new_snippets(self, pool: FragmentPool, mutated_share: float) -> list[Snippet]:
        made = (self._new(number, pool, mutated_share) for number in range(_IN_ONE_CHECK))
        fit = [each for each in made if is_fit_to_try(each.text)]
        snippets = [each for each in fit if not self.focus or is_in_focus(each.text, self.focus)]
        self.batch.tried.update(each.text for each in snippets)
        return snippets

    def _new(self, number: int, pool: FragmentPool, mutated_share: float) -> Snippet:
        """Make a snippet, or a mutant of one. A mutant is only built, since it may never end."""
        dice = self.batch.dice
        made = snippet(number, dice)
        if not dice.chance(mutated_share):
            return made
        text = dice.pick((mutant, mutant, riddled))(made.text, pool, dice)
        is_usable = (
            f"fn case{number}()" in text and text.endswith("\n") and not may_instantiate_forever(text, made.text)
        )
        return Snippet(number, text, is_run=False) if is_usable else made

    def _is_a_known_hang(self, result: Result) -> bool:
        failure = build_failure(result)
        return failure is not None and failure.kind == "hang" and self.batch.failures.is_known_by_its_message(failure)


def _program(snippets: Sequence[Snippet]) -> Program:
    return replace(one_file(program_of(snippets)), judged_after="link")


def _refused(snippets: Sequence[Snippet], result: Result) -> set[Snippet]:
    """Return the snippets on whose lines the compiler reports an error."""
    last_lines = list(accumulate(each.text.count("\n") for each in snippets))
    return {snippets[bisect(last_lines, line - 1)] for line in refused_lines(result) if line <= last_lines[-1]}
