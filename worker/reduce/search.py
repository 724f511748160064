"""Greedy descent: take any cheaper candidate that still fails, until no pass offers one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from broker.records import Outcome, StopReason, Trial

T = TypeVar("T")

Pass = Callable[[T, int], Iterator[tuple[int, T]]]
"""Candidates with their positions, from a position on. After a success the pass goes on from where it was."""


@dataclass(frozen=True)
class Space(Generic[T]):
    """The values that a search may move through."""

    stages: Sequence[Sequence[Pass[T]]]
    """Boldest first. A stage is tried only when those before it have nothing left to offer."""
    cost: Callable[[T], tuple[int, ...]]
    admit: Callable[[T], str | None]
    """A digest of the candidate, or None if it is not worth a trial, such as when it is ill typed."""


class _OutOfBudget(Exception):
    def __init__(self, reason: StopReason) -> None:
        self.reason = reason


class Search(Generic[T]):
    """Given `earlier` trials, it retraces them without testing anything, and goes on from there."""

    def __init__(
        self,
        start: T,
        space: Space[T],
        test: Callable[[T], Outcome],
        *,
        limit: int,
        earlier: Iterable[Trial] = (),
        is_late: Callable[[], bool] = lambda: False,
        on_improvement: Callable[["Search[T]"], None] = lambda _: None,
    ) -> None:
        self.best = start
        self.cost = space.cost(start)
        self.trials: list[Trial] = []
        self._kept = [start]
        self._mark = ""
        self._space = space
        self._test = test
        self._limit = limit
        self._earlier = {trial.digest: trial.outcome for trial in earlier}
        self._failed: set[str] = set()
        self._is_late = is_late
        self._on_improvement = on_improvement

    def run(self, stricter: Callable[[T], Outcome] | None = None) -> StopReason:
        """A `stricter` test replaces the last run's. The search goes back to the smallest value that passes it."""
        try:
            if stricter:
                self._test, self._mark = stricter, f"{self._mark}!"
                self._go_back()
            while any(self._run_stage(stage) for stage in self._space.stages):
                pass
        except _OutOfBudget as stop:
            return stop.reason
        return "minimal"

    def _go_back(self) -> None:
        later = self._kept[1:]
        self._keep(self._kept[0])
        while later:
            middle = len(later) // 2
            later = later[middle + 1 :] if self._improves(later[middle]) else later[:middle]

    def _run_stage(self, stage: Sequence[Pass[T]]) -> bool:
        before = self.cost
        for shrink in stage:
            position: int | None = 0
            while position is not None:
                candidates = shrink(self.best, position)
                position = next((at for at, candidate in candidates if self._improves(candidate)), None)
        return self.cost < before

    def _improves(self, candidate: T) -> bool:
        if len(self.trials) >= len(self._earlier) and self._is_late():
            raise _OutOfBudget("deadline")
        cost = self._space.cost(candidate)
        digest = self._space.admit(candidate) if cost < self.cost else None
        if digest is None or digest in self._failed:
            return False
        if len(self.trials) >= self._limit:
            raise _OutOfBudget("candidate-limit")
        outcome = self._earlier.get(digest + self._mark)
        if outcome is None and self._is_late():
            raise _OutOfBudget("deadline")
        outcome = outcome or self._test(candidate)
        self.trials.append(Trial(digest + self._mark, cost, outcome))
        if outcome == "kept":
            self._kept.append(candidate)
            self._keep(candidate)
        else:
            self._failed.add(digest)
        return outcome == "kept"

    def _keep(self, value: T) -> None:
        self.best, self.cost = value, self._space.cost(value)
        self._on_improvement(self)
