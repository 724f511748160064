"""Reduce a regression. Each candidate must fail alike on the new compiler, and be right on the baseline."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from queue import SimpleQueue
from typing import NamedTuple

from msgspec.structs import replace

from broker.errors import FarmError, stop_if_spoiled
from broker.model.judgements import Judgement
from broker.model.messages import GivenReduced, MoonBitWork, ReduceGiven
from broker.model.programs import Program, Programs
from broker.model.records import BUILD_FAILURES, Files, Result, Signature
from broker.model.reductions import Outcome
from broker.model.settings import Generation
from worker.context import Context
from worker.pipeline.shrinker import Candidates, SearchRules, Shrinker
from worker.targets.moonbit.generators.text_reduction import text_form
from worker.targets.moonbit.reduce import TextCandidate
from worker.targets.moonbit.reduce.tracing import origins_of
from worker.targets.moonbit.running.causes import without_place
from worker.targets.moonbit.running.judge import complaint_of, host_error
from worker.targets.moonbit.running.replay import replayed
from worker.targets.moonbit.running.runner import Runner, runners_for, with_tests
from worker.targets.moonbit.running.runs import run_all
from worker.targets.moonbit.running.saving import module_files
from worker.targets.moonbit.running.symptoms import as_hang
from worker.targets.moonbit.running.two_compilers import regressions
from worker.targets.moonbit.toolchains.protocol import Strictness

# A failed assertion counts as a wrong line, so that a test can become a `main`.
_WRONG_RESULTS = ("valid", "failing-tests")
_SEARCH_REPEATS, _CONFIRMING_REPEATS = 1, 12


class _Compilers(NamedTuple):
    new: Runner
    old: Runner


def reduce_regression(job: ReduceGiven, context: Context) -> GivenReduced:
    with _compilers(job, context) as pairs:
        shrinker = _RegressionShrinker(job, pairs, SearchRules(job.limit, on_improvement=context.save_checkpoint))
        shrinker.run()
        return GivenReduced(
            program=shrinker.best[0],
            replayed=replayed(pairs[0].new, shrinker.best, shrinker.seen),
            on_baseline=replayed(pairs[0].old, shrinker.best, shrinker.on_baseline),
            is_confirmed=shrinker.is_confirmed_by(shrinker.seen),
            stop_reason=shrinker.stop_reason,
            candidates=len(shrinker.search.trials),
            origins=origins_of([step.program for step in shrinker.search.steps]),
        )


@contextmanager
def _compilers(job: ReduceGiven, context: Context) -> Iterator[list[_Compilers]]:
    """Open both compilers for every second core, since a pair takes the memory of two."""
    work, pairs = MoonBitWork(generation=Generation(), plan=job.plan, baseline=job.baseline), []
    with ExitStack() as stack:
        for each in (
            context,
            *(stack.enter_context(closing(context.sibling())) for _ in range(context.cores // 2 - 1)),
        ):
            new, old = runners_for(work, each)
            assert old
            pairs.append(_Compilers(new, old))
        yield pairs


class _RegressionShrinker(Shrinker[TextCandidate, Programs, Result]):
    def __init__(self, job: ReduceGiven, pairs: Sequence[_Compilers], rules: SearchRules[Programs]) -> None:
        self._first_pair, self._idle = pairs[0], SimpleQueue[_Compilers]()
        for pair in pairs:
            self._idle.put(pair)
        self._pool = ThreadPoolExecutor(len(pairs))
        form = text_form((job.program,), job.symptom)
        candidates = Candidates(form.start, form.space, form.programs, form.cost_model)
        map_tests = self._pool.map if len(pairs) > 1 else map
        super().__init__(job.symptom, candidates, rules, width=len(pairs), map_tests=map_tests)
        self.on_baseline: Sequence[Result] = ()
        """What the best program did there on every configuration, once the search has ended."""
        before = self._run(pairs[0].old, job.program, Strictness.VERDICT)
        self._always_failed = _failing_tests(before)
        self._wanted = self._first_regression(job, before, self._run(pairs[0].new, job.program, Strictness.VERDICT))

    def _first_regression(self, job: ReduceGiven, before: Result, now: Result) -> Judgement:
        stop_if_spoiled(host_error([before, now]))
        if not self._is_right(before):
            raise FarmError(
                f"the program does not work on the baseline either: {complaint_of(before)}",
                "choose a baseline on which it works; a crash of the compiler can be reduced without --baseline",
            )
        found = (each for each in regressions(job.program, [before], [now]) if each.status == job.symptom.status)
        wanted = min(found, key=lambda each: each.cause != job.symptom.signature.message, default=None)
        if wanted is None:
            raise FarmError(
                "the regression did not show a second time",
                "run `farm replay` with the same --baseline a few times, to see whether it comes and goes",
            )
        return wanted

    def run(self, known: Sequence[Signature] = ()) -> None:
        with self._pool:
            super().run()

    def test(self, program: Programs) -> Outcome:
        pair = self._idle.get()
        try:
            return self._try_on(pair, program[0])
        finally:
            self._idle.put(pair)

    def _try_on(self, pair: _Compilers, program: Program) -> Outcome:
        now = self._run(pair.new, program, Strictness.SEARCH)
        if now.status == "host-error":
            return self._undetermined(pair.new)
        # Most candidates are ill typed, and need no run on the baseline.
        is_unbuilt = now.status in BUILD_FAILURES or self._wanted.status in BUILD_FAILURES
        if is_unbuilt and now.status != self._wanted.status:
            return "lost"
        before = self._run(pair.old, program, Strictness.SEARCH)
        if before.status == "host-error":
            return self._undetermined(pair.old)
        is_kept = self._shows(program, before, now) and self._is_steady(pair, program, before, now, _SEARCH_REPEATS)
        return "kept" if is_kept else "lost"

    def _undetermined(self, runner: Runner) -> Outcome:
        """Stop if the machine is at fault. If the best still runs, the trouble has passed or is the candidate's own."""
        stop_if_spoiled(host_error([self._run(runner, self.best[0], Strictness.SEARCH)]))
        return "undetermined"

    def _run(self, runner: Runner, program: Program, strictness: Strictness) -> Result:
        result = runner.run_one(program, self.symptom.configuration, strictness)
        if self.symptom.status != "hang":
            return result
        # The search has no time to prove each hang. The confirmation does that.
        late = [replace(test, outcome="hung") for test in result.tests if test.outcome == "timed-out"]
        return with_tests(as_hang(result), late)

    def _is_right(self, before: Result) -> bool:
        """Return whether the baseline builds and runs it, and fails no test but those that it failed at the start."""
        has_run = before.status in ("valid", "failing-tests", "incomplete-tests")
        return has_run and _failing_tests(before) <= self._always_failed

    def _shows(self, program: Program, before: Result, now: Result) -> bool:
        return self._is_right(before) and any(map(self._is_alike, regressions(program, [before], [now])))

    def _is_alike(self, regression: Judgement) -> bool:
        wanted = self._wanted
        if wanted.status in _WRONG_RESULTS:
            return regression.status in _WRONG_RESULTS
        has_its_message = regression.cause == wanted.cause or without_place(regression.now) == without_place(wanted.now)
        return regression.status == wanted.status and has_its_message

    def _is_steady(self, pair: _Compilers, program: Program, before: Result, now: Result, repeats: int) -> bool:
        """Return whether each compiler's program does the same again. They run in turns, in case it reads a clock."""
        if self._wanted.status in (*BUILD_FAILURES, "hang"):
            return True
        return all(
            _behaviour(self._run(runner, program, Strictness.AGAIN)) == _behaviour(first)
            for _ in range(repeats)
            for runner, first in ((pair.new, now), (pair.old, before))
        )

    def observe_best(self) -> Sequence[Result]:
        new, old = self._first_pair
        (program,) = self.best
        self.on_baseline = run_all(old, self.best, Strictness.VERDICT)
        results = run_all(new, self.best, Strictness.STRICT if len(program.files) == 1 else Strictness.VERDICT)
        return [
            _with_hangs_proved(new, program, each) if each.configuration == self.symptom.configuration else each
            for each in results
        ]

    def is_confirmed_by(self, seen: Sequence[Result]) -> bool:
        before, now = (
            next(each for each in results if each.configuration == self.symptom.configuration)
            for results in (self.on_baseline, seen)
        )
        pair, program = self._first_pair, self.best[0]
        return self._shows(program, before, now) and self._is_steady(pair, program, before, now, _CONFIRMING_REPEATS)

    def best_files(self) -> Files:
        return module_files(self.best[0])


def _failing_tests(result: Result) -> set[str]:
    return {test.name for test in result.tests if test.outcome not in ("passed", "skipped")}


def _behaviour(result: Result) -> tuple[object, ...]:
    return result.status, result.stdout, result.tests


def _with_hangs_proved(runner: Runner, program: Program, result: Result) -> Result:
    """Give what timed out a much longer limit. The baseline has shown that it should end."""
    if result.status == "timed-out":
        result = runner.retry_patiently(program, result, Strictness.VERDICT)
    return runner.retry_late_tests(program, result, [test.name for test in result.tests])
