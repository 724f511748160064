"""Put a program, or a group of equivalent ones, through a plan."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import product

from msgspec.structs import replace

from broker.model.observations import Tested
from broker.model.programs import Program, Programs
from broker.model.records import Result
from worker.pipeline.observe import observe
from worker.targets.moonbit.running.judge import host_error, last_step, should_end
from worker.targets.moonbit.running.runner import Runner, with_tests
from worker.targets.moonbit.running.steadiness import differs, has_finished, in_doubt
from worker.targets.moonbit.running.symptoms import as_subject
from worker.targets.moonbit.running.views import view, views_of
from worker.targets.moonbit.toolchains.protocol import Strictness

# An output with few possible values repeats itself by chance, so a report takes many runs.
_REPEATS = {Strictness.VERDICT: 3, Strictness.STRICT: 12}
_ENDINGS = ("passed", "failed", "trapped")


@dataclass
class ProgramRuns:
    runner: Runner
    programs: Programs
    strictness: Strictness
    only: Sequence[str] = ()
    without_shortcuts: Collection[str] = ()
    """The configurations that take no shortcut, whatever the others do."""
    witnesses: Collection[str | None] | None = None
    """The results whose trouble matters, if not all do. Another configuration may fail so every time."""
    _in_doubt: set[str | None] = field(default_factory=set)

    def first(self) -> list[Result]:
        results = self.once_each()
        tests = views_of(results).items()
        ending = {test for test, views in tests if test and should_end(as_subject(self.programs[0], test), views)}
        return [self.runner.retry_late_tests(self._program_of(result), result, ending) for result in results]

    def once_each(self) -> list[Result]:
        """Run each program on each configuration, with no second try."""
        results: list[Result] = []
        for program, configuration in product(self.programs, self.only or self.runner.plan.configurations):
            # If the first time-out turns out to be no hang, each later one gets its second try.
            is_hasty = any(result.status == "timed-out" for result in results)
            results.append(self.runner.run_one(program, configuration, self._on(configuration), is_hasty=is_hasty))
        return results

    def is_late(self, run: Result, all_runs: Sequence[Result]) -> bool:
        if run.status != "timed-out":
            return False
        return run.run is None or should_end(self.programs[0], views_of(all_runs)[None])

    def second_try(self, late: Result) -> Result:
        return self.runner.retry_patiently(self._program_of(late), late, self._on(late.configuration))

    def has_hung(self, run: Result) -> bool:
        """Return whether waiting for the other configurations would be wasted. A slow crash counts too."""
        return run.status in ("hang", "compiler-crash")

    def repeats_needed(self, all_runs: Sequence[Result]) -> int:
        self._in_doubt = in_doubt(self.programs[0], all_runs)
        return _REPEATS[Strictness.STRICT if self.without_shortcuts else self.strictness] if self._in_doubt else 0

    def repeat(self, run: Result) -> Result:
        return repeated(self.runner, self._program_of(run), run, self._in_doubt)

    def trouble(self, all_runs: Sequence[Result]) -> str | None:
        return host_error([run for run in all_runs if self.witnesses is None or run.name in self.witnesses])

    def _on(self, configuration: str) -> Strictness:
        return Strictness.STRICT if configuration in self.without_shortcuts else self.strictness

    def _program_of(self, result: Result) -> Program:
        return next(program for program in self.programs if program.member == result.member)


def run_all(runner: Runner, programs: Programs, strictness: Strictness) -> tuple[Result, ...]:
    return tuple(observe(ProgramRuns(runner, programs, strictness)))


def repeated(runner: Runner, program: Program, result: Result, doubts: Collection[str | None]) -> Result:
    """Run again the tests that are in doubt, and `main` if None is among them. Mark what has varied."""
    ended = frozenset(test.name for test in result.tests if test.name in doubts and test.outcome in _ENDINGS)
    is_main_in_doubt = None in doubts and has_finished(view(result, None))
    if not (ended or is_main_in_doubt) or result.injected:
        return result
    again = runner.run_one(program, result.configuration, Strictness.AGAIN, ended)
    if again.status == "timed-out":
        again = runner.retry_patiently(program, again, Strictness.AGAIN)
    again = runner.retry_late_tests(program, again, ended)
    if again.status == "host-error":
        return again
    if is_main_in_doubt and differs(result.run, again.run):
        return replace(result, status="varies", repeat=last_step(again))
    varying = [test for test in again.tests if test.name in ended and test not in result.tests]
    return with_tests(result, [Tested(test.name, "varies", "its runs differ") for test in varying])
