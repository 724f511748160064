"""Greedy descent: take any cheaper candidate that still fails, until no pass offers one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from broker.model.reductions import Outcome, StopReason, Trial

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
    move: Callable[[T], str | None] = lambda _: None
    """What a candidate changed. A move that has failed is put off until nothing else is left."""


class _OutOfBudget(Exception):
    def __init__(self, reason: StopReason) -> None:
        self.reason = reason


class Search(Generic[T]):
    """Searches for the cheapest value that still fails.

    Given `earlier` trials, it retraces them without testing anything, and goes on from there. It hands `width`
    candidates at a time to `map_tests`, and takes the first of them that is kept.
    """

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
        width: int = 1,
        map_tests: Callable[[Callable[[T], Outcome], list[T]], Iterable[Outcome]] = map,
    ) -> None:
        self.best = start
        self.cost = space.cost(start)
        self.trials: list[Trial] = []
        self.steps = [start]
        """The values from the start to the best. Each was made from the one before."""
        self._mark = ""
        self._space = space
        self._test = test
        self._limit = limit
        self._earlier = {trial.digest: trial.outcome for trial in earlier}
        self._failed: set[str] = set()
        self._put_off: set[str | None] = set()
        self._width = width
        self._map_tests = map_tests
        self._is_late = is_late
        self._on_improvement = on_improvement

    def run(self, stricter: Callable[[T], Outcome] | None = None) -> StopReason:
        """Search until nothing is left to try, and return why it stopped.

        A `stricter` test replaces the last run's. The search first goes back to the smallest value that passes it.
        """
        try:
            if stricter:
                self._test, self._mark = stricter, f"{self._mark}!"
                self._go_back()
            while self._descend() and self._put_off:
                self._put_off.clear()
        except _OutOfBudget as stop:
            return stop.reason
        return "minimal"

    def _descend(self) -> bool:
        before = self.cost
        while any(self._run_stage(stage) for stage in self._space.stages):
            pass
        return self.cost < before

    def _go_back(self) -> None:
        steps, later = list(self.steps), self.steps[1:]
        self._keep(steps[0])
        try:
            while later:
                middle = len(later) // 2
                later = later[middle + 1 :] if self._first_kept([(0, later[middle])]) is not None else later[:middle]
        finally:
            self.steps = steps[: steps.index(self.best) + 1]

    def _run_stage(self, stage: Sequence[Pass[T]]) -> bool:
        before = self.cost
        for shrink in stage:
            position: int | None = 0
            while position is not None:
                position = self._first_kept(shrink(self.best, position))
        return self.cost < before

    def _first_kept(self, candidates: Iterable[tuple[int, T]]) -> int | None:
        """Try the candidates until one is kept, make that one the best, and return its position."""
        worthy = self._worth_a_trial(candidates)
        while batch := list(islice(worthy, max(min(self._width, self._limit - len(self.trials)), 1))):
            if len(self.trials) >= self._limit:
                raise _OutOfBudget("candidate-limit")
            new = [candidate for _, candidate, digest in batch if digest + self._mark not in self._earlier]
            if new and self._is_late():
                raise _OutOfBudget("deadline")
            outcomes, kept = iter(list(self._map_tests(self._test, new))), []
            for at, candidate, digest in batch:
                outcome = self._earlier.get(digest + self._mark) or next(outcomes)
                self.trials.append(Trial(digest + self._mark, self._space.cost(candidate), outcome))
                if outcome == "kept":
                    kept.append((at, candidate))
                else:
                    self._failed.add(digest)
                    self._put_off |= {self._space.move(candidate)} - {None}
            if kept:
                self.steps.append(kept[0][1])
                self._keep(kept[0][1])
                return kept[0][0]
        return None

    def _worth_a_trial(self, candidates: Iterable[tuple[int, T]]) -> Iterator[tuple[int, T, str]]:
        offered = set[str]()
        for at, candidate in candidates:
            if len(self.trials) >= len(self._earlier) and self._is_late():
                raise _OutOfBudget("deadline")
            if self._space.move(candidate) in self._put_off or self._space.cost(candidate) >= self.cost:
                continue
            digest = self._space.admit(candidate)
            if not (digest is None or digest in self._failed or digest in offered):
                offered.add(digest)
                yield at, candidate, digest

    def _keep(self, value: T) -> None:
        self.best, self.cost = value, self._space.cost(value)
        self._on_improvement(self)
