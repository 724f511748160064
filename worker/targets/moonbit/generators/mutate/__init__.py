"""`mutate`: real programs, changed a little. The compiler may refuse one, but not crash, hang or emit bad code."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal, TypeVar

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import Program, one_file
from broker.model.records import GenerationFacts, Result, Signature
from worker.dice import Dice
from worker.targets.moonbit.generators.mutate.corpus import parents
from worker.targets.moonbit.generators.mutate.edits import FragmentPool, mutant
from worker.targets.moonbit.generators.mutate.joining import can_join, joined, with_tests_as_functions
from worker.targets.moonbit.generators.protocol import (
    CompilerUnderTest,
    Generated,
    Screening,
    SuspectedChange,
    build_failure,
    one_for_each_target,
)
from worker.targets.moonbit.generators.routes import round_trip
from worker.targets.moonbit.identity import explains, is_same_failure, with_constructs_of
from worker.targets.moonbit.project.portability import foreign_part

_PARENTS = 12
_CHILDREN = 25
_ROUND_TRIPS = 16
_LARGEST = 2400
_MOST_HALVINGS = 16

T = TypeVar("T")


class Mutate(Screening):
    revision = 3
    builds_on_programs = True

    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated:
        dice = Dice(job.seed)
        batch = _Batch(compiler, dice.pick(compiler.configurations), not any(map(_is_a_hang, job.known)))
        texts = parents(dice, _PARENTS, compiler.library, job.corpus, work.generation)
        pool = FragmentPool.of(texts)
        for text in batch.while_in_time(texts):
            # One that fails as it is would only pass its failure on.
            lineage = [] if batch.check_unchanged(text) == "failed" else [text]
            for _ in batch.while_in_time(range(_CHILDREN if lineage else 0)):
                child = mutant(dice.pick(lineage), pool, dice)
                if batch.is_worth_trying(child) and batch.check(child, text) == "accepted":
                    lineage.append(child)
        for _ in batch.while_in_time(range(_ROUND_TRIPS)):
            batch.check_unchanged(round_trip(dice, routes=3))
        for configuration in one_for_each_target(compiler.configurations, dice):
            batch.link(configuration)
        facts = GenerationFacts(seed=job.seed, settings=work.generation, revision=self.revision, tried=len(batch.tried))
        return Generated((batch.likeliest(job.known),), facts, suspected_changes=tuple(batch.refused))


def as_program(text: str) -> Program:
    """Return a mutant as a program. One with foreign code is only checked, since that code could do anything."""
    program = one_file(text)
    may_be_foreign = "extern" in text or '"' in text
    return replace(program, judged_after="check" if may_be_foreign and foreign_part(program) else "link")


@dataclass
class _Batch:
    """The mutants of one seed, and what the compiler has made of them."""

    compiler: CompilerUnderTest
    configuration: str
    """The one in which the mutants' types are checked."""
    may_hunt_a_hang: bool = True
    """Whether a link that hangs is still halved. Each halving waits out a limit, so one hang is enough."""
    tried: set[str] = field(default_factory=set)
    failures: list[tuple[Signature, Program]] = field(default_factory=list)
    accepted: list[Program] = field(default_factory=list)
    parent_of: dict[str, str] = field(default_factory=dict)
    refused: list[SuspectedChange] = field(default_factory=list)

    def while_in_time(self, items: Iterable[T]) -> Iterator[T]:
        """Yield items until the checks have used half of the time, but go on until one program is accepted."""
        return takewhile(lambda _: not (self.accepted and self.compiler.is_late(0.5)), items)

    def is_worth_trying(self, text: str) -> bool:
        """Return whether a mutant is new, is small and names no intrinsic. To misuse an intrinsic is no bug."""
        return len(text) <= _LARGEST and text not in self.tried and '"%' not in text

    def check_unchanged(self, text: str) -> Literal["accepted", "refused", "failed"]:
        """Check code that somebody meant to be valid. A mutant that an older compiler accepts may still be faulty."""
        outcome, baseline = self.check(text, text), self.compiler.baseline
        if outcome == "refused" and baseline and baseline.check(as_program(text), self.configuration).status == "valid":
            self.refused.append(SuspectedChange(as_program(text)))
        return outcome

    def check(self, text: str, parent: str) -> Literal["accepted", "refused", "failed"]:
        self.tried.add(text)
        program = as_program(text)
        result = self.compiler.check(program, self.configuration)
        if self._has_failed(program, result):
            return "failed"
        if result.status == "valid" and (linkable := with_tests_as_functions(text)) != text:
            self.check(linkable, parent)
        elif result.status == "valid":
            self.accepted.append(program)
            self.parent_of[text] = parent
        return "accepted" if result.status == "valid" else "refused"

    def link(self, configuration: str) -> None:
        """Link the accepted programs together, and halve a group that fails. A link costs as much as twenty checks."""
        pending = _groups([each for each in self.accepted if each.judged_after == "link"])
        links = len(pending) + _MOST_HALVINGS
        while pending and (links := links - 1) >= 0 and not self.compiler.is_late():
            group = pending.pop()
            result = self.compiler.run(joined(group) if len(group) > 1 else group[0], configuration)
            if result.build.status == "timed-out" and not self.may_hunt_a_hang:
                return
            if len(group) > 1 and result.status == "rejected" and (rest := self._without_refused(group, configuration)):
                pending.append(rest)
            elif len(group) > 1 and result.status != "valid":
                pending += [group[len(group) // 2 :], group[: len(group) // 2]]
            elif len(group) == 1 and self._has_failed(group[0], result):
                # Mutants of the same parent most likely fail alike. What is left goes in one link again.
                parent = self.parent_of[group[0].listing]
                rest = [each for part in pending for each in part if self.parent_of[each.listing] != parent]
                pending = _groups(rest)
                self.accepted = [each for each in self.accepted if each is not group[0]] or self.accepted
                self.may_hunt_a_hang &= result.build.status != "timed-out"

    def _without_refused(self, group: list[Program], configuration: str) -> list[Program]:
        """Return the group without the programs that are refused as a package, or nothing if none is.

        Checks find them for less than links would.
        """
        refused = {
            each.listing for each in group if self.compiler.check(joined([each]), configuration).status != "valid"
        }
        self.accepted = [each for each in self.accepted if each.listing not in refused] or self.accepted
        return [each for each in group if each.listing not in refused] if refused else []

    def _has_failed(self, program: Program, result: Result) -> bool:
        if (signature := build_failure(result)) and not self._is_old(signature, program):
            self.failures.append((with_constructs_of(signature, program.listing), program))
        return signature is not None

    def _is_old(self, signature: Signature, program: Program) -> bool:
        """Return whether a gate's baseline does no better, so that this would only take a regression's place."""
        if self.compiler.baseline is None:
            return False
        result = self.compiler.baseline.run(program, signature.configurations[0])
        if result.status == "rejected":
            # If the new compiler accepts it, it uses what the baseline lacks, and so cannot have got worse.
            return program.listing in self.parent_of
        return (then := build_failure(result)) is not None and is_same_failure(then, signature)

    def likeliest(self, known: Sequence[Signature]) -> Program:
        """Return the program with the rarest failure that no known bug explains, or else an accepted mutant."""
        new = [(seen, program) for seen, program in self.failures if not any(_explains(k, seen) for k in known)]
        times = Counter(seen.message for seen, _ in new)
        if new:
            return min(new, key=lambda each: (times[each[0].message], len(each[1].listing)))[1]
        if not self.accepted:
            raise FarmError(
                "the compiler accepted no program of the corpus",
                "run `farm doctor --self-test` on the worker's machine",
            )
        return min(self.accepted[-5:], key=lambda program: len(program.listing))


def _groups(programs: Sequence[Program]) -> list[list[Program]]:
    """Return the programs in groups that can each share a link."""
    plain = [each for each in programs if can_join(each)]
    return [[each] for each in programs if not can_join(each)] + [plain] * bool(plain)


def _explains(known: Signature, seen: Signature) -> bool:
    """Return whether a known bug explains a failure. Any hang explains another, since to prove one takes minutes."""
    return explains(known, seen) or (_is_a_hang(known) and _is_a_hang(seen))


def _is_a_hang(signature: Signature) -> bool:
    return (signature.kind, signature.message) == ("hang", "build")
