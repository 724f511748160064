"""Breed the mutants of one seed, and have the compiler check each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple, TypeVar

from broker.model.records import Result
from worker.dice import Dice
from worker.targets.moonbit.generators.mutate.editor import FragmentPool
from worker.targets.moonbit.generators.mutate.edits import mutant, riddled
from worker.targets.moonbit.generators.mutate.failures import NewFailures
from worker.targets.moonbit.generators.mutate.fuel import may_instantiate_forever
from worker.targets.moonbit.generators.mutate.joining import with_tests_as_functions
from worker.targets.moonbit.generators.mutate.programs import as_program, is_fit_to_try
from worker.targets.moonbit.generators.mutate.revealing import more_revealing
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, SuspectedChange, build_failure
from worker.targets.moonbit.identity import are_one_message, failure_message

_CHILDREN = 70
_RIDDLED_SHARE = 0.65
_WALKS = 2
_STEPS_OF_A_WALK = 10
_STEPS_AFTER_A_MUTANT = 2

T = TypeVar("T")


class Parent(NamedTuple):
    text: str
    failing_backends: frozenset[str] = frozenset()
    """Where it shows a known bug. Its mutants are not linked there, since they would only show that bug again."""
    crash: str | None = None
    """The message with which it crashes the type check, if it does."""


@dataclass
class Batch:
    compiler: CompilerUnderTest
    configuration: str
    """The one in which the mutants' types are checked."""
    failures: NewFailures
    dice: Dice
    tried: set[str] = field(default_factory=set)
    accepted: list[str] = field(default_factory=list)
    to_link: dict[frozenset[str], list[str]] = field(default_factory=lambda: defaultdict(list))
    """The mutants to link, by the backends on which their parents fail."""
    parent_of: dict[str, str] = field(default_factory=dict)
    """For each of those, its parent, unless that is refused or is known to fail."""
    refused: list[SuspectedChange] = field(default_factory=list)

    def while_in_time(self, items: Iterable[T]) -> Iterator[T]:
        """Yield items until the checks have used half of the time, but go on until one program is accepted."""
        return takewhile(lambda _: not (self.accepted and self.compiler.is_late(0.5)), items)

    def check(self, text: str, inherited_crash: str | None = None) -> Result:
        self.tried.add(text)
        program = as_program(text)
        result = self.compiler.check(program, self.configuration)
        if result.status == "valid":
            self.accepted.append(text)
        elif (failure := build_failure(result)) and not are_one_message(failure.message, inherited_crash or ""):
            self.failures.add_of_build(failure, program, is_accepted=False)
        return result

    def check_unchanged(self, text: str) -> Result:
        """Check code that somebody meant to be valid. A mutant that an older compiler accepts may still be faulty."""
        result, baseline = self.check(text), self.compiler.baseline
        program, is_refused = as_program(text), result.status == "rejected"
        if is_refused and baseline and baseline.check(program, self.configuration).status == "valid":
            self.refused.append(SuspectedChange(program))
        return result

    def breed(self, parent: Parent, pool: FragmentPool, *, is_accepted: bool) -> None:
        """Mutate the parent and its accepted mutants. One that has an accepted mutant of its own is linked in that."""
        lineage, ends = [parent.text], dict[str, None]()
        for _ in self.while_in_time(range(_CHILDREN)):
            base = self.dice.pick(lineage)
            child = (riddled if self.dice.chance(_RIDDLED_SHARE) else mutant)(base, pool, self.dice)
            if self._accepts(child, parent) and not may_instantiate_forever(child, parent.text):
                lineage.append(child)
                ends.pop(base, None)
                ends[child] = None
        walks = [(text, _STEPS_AFTER_A_MUTANT) for text in ends] + [
            (parent.text, _STEPS_OF_A_WALK)
        ] * _WALKS * is_accepted
        for text, steps in walks:
            self.will_link(revealing := self._revealing(text, steps, parent), parent)
            if is_accepted and not parent.failing_backends:
                self.parent_of[revealing] = parent.text

    def will_link(self, text: str, parent: Parent) -> None:
        linkable = with_tests_as_functions(text)
        if as_program(text).judged_after == "link" and (linkable == text or self._accepts(linkable, parent)):
            self.to_link[parent.failing_backends].append(linkable)

    def _revealing(self, text: str, steps: int, parent: Parent) -> str:
        """Return an accepted program after the accepted ones of so many edits that make it show more."""
        for _ in self.while_in_time(range(steps if as_program(text).judged_after == "link" else 0)):
            if self._accepts(new := more_revealing(text, self.dice), parent):
                text = new
        return text

    def _accepts(self, text: str, parent: Parent) -> bool:
        return text not in self.tried and is_fit_to_try(text) and self.check(text, parent.crash).status == "valid"


def crash_of(result: Result) -> str | None:
    return failure_message(result) if result.status == "compiler-crash" else None
