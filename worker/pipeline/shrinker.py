"""Shrink a program for as long as it shows one symptom. A target says what to try, and what still shows it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from broker.model.messages import Checkpoint
from broker.model.records import Files, Signature, Symptom
from broker.model.reductions import Outcome, StopReason, Trial
from worker.reduce.search import Search, Space

T = TypeVar("T")
"""The form in which a program is shrunk, such as its text or its tree."""
P = TypeVar("P")
S = TypeVar("S")


@dataclass(frozen=True)
class Candidates(Generic[T, P]):
    start: T
    space: Space[T]
    program_of: Callable[[T], P]
    cost_model: tuple[str, ...]
    """What each number of a cost counts, such as tokens."""


@dataclass(frozen=True)
class SearchRules(Generic[P]):
    limit: int
    earlier: Sequence[Trial] = ()
    """The trials of a search that was cut off, which this one retraces."""
    is_late: Callable[[], bool] = lambda: False
    on_improvement: Callable[[Checkpoint], None] = lambda _: None
    extra_check: Callable[[P], bool] = lambda _: True


class Shrinker(ABC, Generic[T, P, S]):
    def __init__(
        self,
        symptom: Symptom,
        candidates: Candidates[T, P],
        rules: SearchRules[P],
        *,
        width: int = 1,
        map_tests: Callable[[Callable[[T], Outcome], list[T]], Iterable[Outcome]] = map,
    ) -> None:
        self.symptom = symptom
        self.candidates = candidates
        self.stop_reason: StopReason = "minimal"
        self.seen: Sequence[S] = ()
        """What the best program did on every configuration, once the search has ended."""
        self._extra_check = rules.extra_check
        self.search = Search(
            candidates.start,
            candidates.space,
            self.trial_by(self.test),
            limit=rules.limit,
            earlier=rules.earlier,
            is_late=rules.is_late,
            on_improvement=lambda search: rules.on_improvement(Checkpoint(self.best_files(), tuple(search.trials))),
            width=width,
            map_tests=map_tests,
        )

    @property
    def best(self) -> P:
        return self.candidates.program_of(self.search.best)

    def run(self, known: Sequence[Signature] = ()) -> None:
        """Search, and then run the best program everywhere. `known` are the bugs that it must not slide into."""
        self.stop_reason = self.search.run()
        self.seen = self.observe_best()

    def trial_by(self, test: Callable[[P], Outcome]) -> Callable[[T], Outcome]:
        def trial(candidate: T) -> Outcome:
            program = self.candidates.program_of(candidate)
            outcome = test(program)
            return "lost" if outcome == "kept" and not self._extra_check(program) else outcome

        return trial

    @abstractmethod
    def test(self, program: P) -> Outcome:
        """Say quickly whether a candidate still shows the symptom."""

    @abstractmethod
    def observe_best(self) -> Sequence[S]: ...

    @abstractmethod
    def is_confirmed_by(self, seen: Sequence[S]) -> bool:
        """Return whether this run of the best program shows the symptom beyond doubt."""

    @abstractmethod
    def best_files(self) -> Files:
        """Return the best program so far, for a checkpoint."""
