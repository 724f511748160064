"""Find the toolchain that brought a bug, and the one that fixed it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from farm.store.findings.database import reading, writing
from farm.store.findings.programs import program_of, stored_recording
from farm.store.findings.rows import Reproducer
from farm.store.findings.snapshot import FindingsSnapshot, compiler_name
from farm.workflows import corrections
from farm.workflows.recheck import Rechecker, judge_rerun
from worker.planning.recording import RIGHT, Executor, ReplayResult, SavedProgram

StepOutcome = Literal["fails", "passes", "skipped"]
RunOnToolchain = Callable[[int], ReplayResult]

_MOST_TRIED_ALL = 6


@dataclass(frozen=True)
class BisectionStep:
    toolchain: str
    version: str
    outcome: StepOutcome
    failing: tuple[str, ...]
    detail: str


@dataclass(frozen=True)
class Bisection:
    """The JSON of `farm bisect`. Either end is null if the toolchains do not show it."""

    id: str | None
    introduced_in: str | None
    fixed_in: str | None
    toolchains: list[BisectionStep]
    """Those that were tried, oldest first."""


class FailingRange(NamedTuple):
    """An unbroken run of failing toolchains, by their places in the list."""

    pass_before: int
    """It is -1 if none has passed before."""
    first_failure: int
    last_failure: int
    pass_after: int
    """It is the number of toolchains if none has passed after."""


def bounds(seen: dict[int, StepOutcome], count: int) -> FailingRange | None:
    """Return the latest run of failures, or None if nothing has failed."""
    failing = [at for at, outcome in seen.items() if outcome == "fails"]
    passing = [at for at, outcome in seen.items() if outcome == "passes"]
    if not failing:
        return None
    last = max(failing)
    before = max((at for at in passing if at < last), default=-1)
    after = min((at for at in passing if at > last), default=count)
    return FailingRange(before, min(at for at in failing if at > before), last, after)


def next_to_try(seen: dict[int, StepOutcome], count: int) -> int | None:
    """Return the place of the next toolchain to try, or None once both ends of the bug are known."""
    untried = [at for at in range(count) if at not in seen]
    if count <= _MOST_TRIED_ALL or (found := bounds(seen, count)) is None:
        # The farthest from all that were tried, so that a short run of failures is met soon.
        return max(untried, key=lambda at: (min((abs(at - other) for other in seen), default=0), at), default=None)
    edges = (found.pass_before, found.first_failure), (found.last_failure, found.pass_after)
    gaps = ([at for at in untried if low < at < high] for low, high in edges)
    return next((gap[len(gap) // 2] for gap in gaps if gap), None)


@dataclass(frozen=True)
class Bisector:
    database: Path
    place: Executor
    toolchains: Sequence[str]
    """Their names, oldest first."""
    overrides: Sequence[str]
    on_run: Callable[[str], None]

    def of_reproducer(self, reproducer: Reproducer) -> Bisection:
        with reading(self.database) as database:
            saved = stored_recording(database, reproducer).saved(None)
        return self._search(reproducer.id, self._runs(saved))

    def of_program(self, path: Path, saved: SavedProgram, if_valid: SavedProgram | None) -> Bisection:
        """Bisect a person's program. `if_valid` is the same program, if they vouch that it is valid.

        A rejection counts as the bug only then, and only if nothing else goes wrong.
        """
        runs, count = self._runs(saved), len(self.toolchains)
        seen: dict[int, StepOutcome] = {}
        while (at := next_to_try(seen, count)) is not None:
            if runs(at).finding:
                return self._search(self._track(path, runs, at), runs, tried=[*seen, at])
            seen[at] = "passes" if runs(at).comparison.verdict == "consistent" else "skipped"
        rejecting = [at for at in seen if set(runs(at).recording.cells().values()) == {"rejected"}]
        if if_valid and rejecting and "passes" in seen.values():
            return self.of_program(path, if_valid, None)
        return Bisection(None, None, None, [_step(runs(at), seen[at], _trouble(runs(at))) for at in sorted(seen)])

    def _runs(self, saved: SavedProgram) -> RunOnToolchain:
        """Return a function that runs the program on the toolchain at a place, once for each."""
        # Each is looked up now, so that a missing one does not stop the search an hour later.
        flags = [saved.on_toolchain(name, self.place) for name in self.toolchains]

        @cache
        def run(at: int) -> ReplayResult:
            self.on_run(self.toolchains[at])
            return saved.rerun([*self.overrides, flags[at]], self.place)

        return run

    def _track(self, path: Path, runs: RunOnToolchain, at: int) -> str:
        """Add the failing program to the database, and return its reproducer's id."""
        done = runs(at)
        with writing(self.database) as database:
            corrections.add(database, path, done)
        return program_of(done.recording, str(done.finding), None).id

    def _search(self, reproducer: str, runs: RunOnToolchain, tried: Sequence[int] = ()) -> Bisection:
        rechecker, count = Rechecker(self.database, self.place, self.overrides), len(self.toolchains)
        with reading(self.database) as database:
            tracked = FindingsSnapshot(database).by_reproducer[reproducer]
            own = next(each for each in tracked.reproducers if each.id == reproducer)
            recorded = stored_recording(database, own)

        def step(at: int) -> BisectionStep:
            outcome, detail = judge_rerun(own, recorded, runs(at))
            if outcome == "could not check":
                return _step(runs(at), "skipped", _trouble(runs(at)) or detail)
            return _step(runs(at), outcome, "")

        steps = {at: step(at) for at in tried}
        while (at := next_to_try({at: each.outcome for at, each in steps.items()}, count)) is not None:
            steps[at] = step(at)
        # Oldest first, which is the order in which the database expects a bug to come and go.
        for at in sorted(steps):
            rechecker.record(tracked, own, recorded, runs(at))
        introduced = fixed = None
        if found := bounds({at: each.outcome for at, each in steps.items()}, count):
            introduced = steps[found.first_failure].toolchain if found.pass_before >= 0 else None
            fixed = steps[found.pass_after].toolchain if found.pass_after < count else None
        if found and fixed and len(tracked.reproducers) > 1:
            there = recorded.saved(None).on_toolchain(self.toolchains[found.pass_after], self.place)
            Rechecker(self.database, self.place, [*self.overrides, there]).recheck(tracked)
        return Bisection(tracked.row.id, introduced, fixed, [steps[at] for at in sorted(steps)])


def _step(done: ReplayResult, outcome: StepOutcome, detail: str) -> BisectionStep:
    failing = tuple(name for name, cell in done.recording.cells().items() if cell != RIGHT and outcome == "fails")
    return BisectionStep(done.compiler.toolchain, compiler_name(done.compiler), outcome, failing, detail)


def _trouble(done: ReplayResult) -> str:
    return next((seen.trouble for seen in done.behaviours if seen.trouble), "")
