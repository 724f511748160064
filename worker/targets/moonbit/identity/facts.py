"""All that is stored of one failure. Its title, its severity and its component are worked out from this alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from broker.model.programs import CallTest, Program
from broker.model.records import FindingKind, Result, ResultStatus, Signature
from broker.model.reductions import Ownership
from broker.model.settings import Configuration
from worker.targets.moonbit.identity.constructs import Construct
from worker.targets.moonbit.identity.detection import constructs_in
from worker.targets.moonbit.identity.memory import HARNESS_MARK
from worker.targets.moonbit.identity.messages import DISAGREEMENT, INJECTED

# In a longer program, the rarest construct is seldom the cause.
_LONGEST_TELLING, _LONGEST_TELLING_IF_REDUCED = 600, 4000
_STATUSES: dict[FindingKind, tuple[ResultStatus, ...]] = {
    "compiler-crash": ("compiler-crash",),
    "invalid-artifact": ("invalid-artifact",),
    "rejected-valid-program": ("rejected",),
    "runtime-crash": ("runtime-crash",),
    "hang": ("hang", "timed-out"),
    "memory-fault": ("valid",),
    "wrong-output": ("valid", "malformed-output", "output-limit", "failing-tests"),
}


@dataclass(frozen=True)
class FailureFacts:
    signatures: Sequence[Signature]
    """Its own comes first, and then the other ways in which the same bug shows."""
    results: Sequence[Result]
    """They are those of the test that shows it, if a test does."""
    program: Program
    is_reduced: bool = True
    is_of_a_test: bool = False
    call_test: CallTest | None = None
    ownership: Ownership | None = None
    """Those two are set for a test that the farm has written for a person's module."""

    @property
    def own(self) -> Signature:
        return self.signatures[0]

    @cached_property
    def text(self) -> str:
        """Return the program's text, or "" if it is too long to tell the cause."""
        text = self.program.linked_listing.partition(HARNESS_MARK)[0]
        return text if len(text) <= (_LONGEST_TELLING_IF_REDUCED if self.is_reduced else _LONGEST_TELLING) else ""

    @cached_property
    def constructs(self) -> frozenset[Construct]:
        return constructs_in(self.text)

    @property
    def expected(self) -> str | None:
        return None if self.is_of_a_test else self.program.expected

    @cached_property
    def tried(self) -> set[str]:
        return {result.configuration for result in self.results}

    @cached_property
    def failing(self) -> set[str]:
        """Return where it fails in any way. Of a disagreement, that is all but the largest side."""
        if self.is_disagreement:
            return {result.configuration for side in self.sides[1:] for result in side}
        return {name for signature in self.signatures for name in signature.configurations}

    @cached_property
    def showing(self) -> list[Result]:
        """Return the results that fail as its kind says. One bug may trap here, and print a wrong value there."""
        failed = [result for result in self.results if result.configuration in self.failing]
        return [result for result in failed if result.status in _STATUSES.get(self.own.kind, ())] or failed

    @cached_property
    def sides(self) -> list[list[Result]]:
        """Group the results that ended by what they gave. The largest group comes first, and traps come last."""
        alike: dict[str | None, list[Result]] = {}
        for result in self.results:
            if result.status in ("valid", "runtime-crash"):
                alike.setdefault(result.stdout if result.status == "valid" else None, []).append(result)
        return sorted(alike.values(), key=lambda side: (side[0].status != "valid", -len(side)))

    @property
    def is_disagreement(self) -> bool:
        """Return whether results differ, and nothing says which is right."""
        if self.own.message == DISAGREEMENT:
            return True
        has_an_answer = self.expected is not None or any(each.status == "failing-tests" for each in self.results)
        is_judged_by_majority = self.own.kind == "wrong-output" and self.own.message != INJECTED and not has_an_answer
        return is_judged_by_majority and len(self.sides) > 1

    @property
    def is_only_a_trap(self) -> bool:
        """Return whether some configurations trap, and all the others agree."""
        return [side[0].status for side in self.sides] == ["valid", "runtime-crash"]

    @property
    def prints_without_end(self) -> bool:
        return any(result.status == "output-limit" for result in self.showing)

    @property
    def differs_by_mode(self) -> bool:
        """Return whether it fails in one build of a backend, and works in the other."""
        working = {result.configuration for result in self.results if result.status == "valid"} - self.failing
        return not targets_of(working).isdisjoint(targets_of(self.failing))


def targets_of(configurations: set[str]) -> set[str]:
    return {Configuration.named(name).target for name in configurations}


def modes_of(configurations: set[str]) -> set[str]:
    return {Configuration.named(name).mode for name in configurations}
