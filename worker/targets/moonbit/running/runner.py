"""Build and run a program on one configuration, within time limits that follow the toolchain's pace."""

import dataclasses
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from broker.model.messages import MoonBitWork
from broker.model.observations import Execution, Tested
from broker.model.programs import EVERYTHING, Program
from broker.model.records import Result
from broker.model.settings import LIMITS, Plan
from worker.context import Context
from worker.pipeline.observe import LEAST_PATIENT_RUN_MS, PATIENCE, patient_limit
from worker.targets.moonbit.identity import failure_message
from worker.targets.moonbit.ir.outputs import altered
from worker.targets.moonbit.running.judge import last_step, status_by_tests, status_of
from worker.targets.moonbit.running.known_failures import KnownFailures
from worker.targets.moonbit.running.omissions import with_memory_advice, with_unrun_tests
from worker.targets.moonbit.running.pace import Slowness, fresh_start_ms, time_trivial_program
from worker.targets.moonbit.running.slot import WarmToolchains, warm_toolchain
from worker.targets.moonbit.running.views import view
from worker.targets.moonbit.toolchains.outcomes import NOTHING_RAN
from worker.targets.moonbit.toolchains.protocol import Limits, Strictness, Toolchain

_LEAST_PATIENT_BUILD_MS = 60_000
# A program that is not run is small, and some make the compiler loop.
_MUTANT_BUILD_MS = 6_000
_HASTY_MUTANT_BUILD_MS = 3_000
_LOADING_MS = 250
# A campaign's own limits are for one sample on a warm compiler.
_UNHURRIED_BUILD_MS, _UNHURRIED_RUN_MS = 120_000, 5_000
# A usual program needs 100,000 instructions. One of the evaluator's steps may be a costly call of the library.
_LEAST_INSTRUCTIONS, _INSTRUCTIONS_A_STEP = 20_000_000, 5_000
_PATIENCE_IN_INSTRUCTIONS = 20


@dataclass(frozen=True)
class Runner:
    context: Context
    toolchain: Toolchain
    plan: Plan
    known_failures: KnownFailures | None = None
    """If it has these, a build that fails in one of their ways is not repeated with the whole library."""

    def unhurried(self) -> "Runner":
        """Return a runner for trying the toolchain itself, with long limits and no injected fault."""
        plan = replace(
            self.plan,
            build_timeout_ms=max(self.plan.build_timeout_ms, _UNHURRIED_BUILD_MS),
            run_timeout_ms=max(self.plan.run_timeout_ms, _UNHURRIED_RUN_MS),
            scaled_limits=LIMITS,
            inject_fault=None,
        )
        return Runner(self.context, self.toolchain, plan)

    def trivial(self, configuration: str, *, afresh: bool = False) -> Execution:
        """Return how a program that only prints runs here. If it worked, it is not run again unless `afresh`."""
        known = self._known_trivial(configuration)
        if afresh or not (known and known.run and known.run.succeeded):
            known = time_trivial_program(self.context, self.toolchain, configuration)
            self.context.kept(WarmToolchains).trivial_runs[self.toolchain.compiler, configuration] = known
        return known

    def _known_trivial(self, configuration: str) -> Execution | None:
        return self.context.kept(WarmToolchains).trivial_runs.get((self.toolchain.compiler, configuration))

    def is_well_typed(self, program: Program, configuration: str) -> bool:
        return self.run_one(program, configuration, Strictness.CHECK).build.succeeded

    def run_one(
        self,
        program: Program,
        configuration: str,
        strictness: Strictness,
        tests: frozenset[str] | None = None,
        start: int | None = None,
        *,
        is_hasty: bool = False,
    ) -> Result:
        may_give_up = program.known == EVERYTHING and (is_hasty or strictness is Strictness.SEARCH)
        # A search gives no second try. Unless it expects a hang, it must see the failures that come late.
        instructions = _instructions(program, strictness, is_patient=strictness is Strictness.SEARCH and not is_hasty)

        def limits(slowness: Slowness) -> Limits:
            build_ms = self._build_ms(program, slowness, is_hasty=is_hasty)
            run_ms = self._run_ms(program, slowness, strictness)
            return Limits(build_ms, run_ms, tests, start, may_give_up, instructions=instructions)

        result = self._result(program, configuration, self._execute_at_pace(program, configuration, limits, strictness))
        if self.known_failures and strictness is Strictness.VERDICT:
            self.known_failures.add(self.toolchain.compiler, result.status, failure_message(result))
        return result

    def _result(self, program: Program, configuration: str, execution: Execution) -> Result:
        execution = with_memory_advice(with_unrun_tests(execution, program, self.plan), configuration, self.plan)
        run = execution.run
        injected = configuration == self.plan.inject_fault and run is not None and run.succeeded
        if run and injected:
            execution = replace(execution, run=replace(run, stdout=altered(run.stdout)))
        return Result(
            configuration=configuration,
            member=program.member,
            status=status_of(execution, program.protocol),
            build=execution.build,
            run=execution.run,
            diagnosis=execution.diagnosis,
            tests=execution.tests,
            skipped=execution.skipped,
            injected=injected,
        )

    def _build_ms(self, program: Program, slowness: Slowness, *, is_hasty: bool = False) -> int:
        planned = self.plan.build_timeout_ms * (slowness.build if "build_timeout_ms" in self.plan.scaled_limits else 1)
        of_a_mutant = (_HASTY_MUTANT_BUILD_MS if is_hasty else _MUTANT_BUILD_MS) * slowness.build
        return round(planned if program.judged_after == "run" else min(planned, of_a_mutant))

    def _run_ms(self, program: Program, slowness: Slowness, strictness: Strictness) -> int:
        planned = self.plan.run_timeout_ms * (slowness.run if "run_timeout_ms" in self.plan.scaled_limits else 1)
        # An engine that is stopped before it has refused a mutant would make that bug look fixed.
        is_only_loaded = program.judged_after != "run" and strictness is not Strictness.STRICT
        return round(min(planned, _LOADING_MS * slowness.run) if is_only_loaded else planned)

    def _patient_limits(self, program: Program, configuration: str, tests: frozenset[str] | None) -> Limits:
        """Return limits that prove a hang. They go by the toolchain's pace now, whatever the user has set."""
        slowness = Slowness.of(self.trivial(configuration, afresh=True))
        is_run = program.judged_after == "run"
        least_build_ms = (_LEAST_PATIENT_BUILD_MS if is_run else _MUTANT_BUILD_MS * PATIENCE) * slowness.build
        run_ms = self._run_ms(program, slowness, Strictness.STRICT)
        return Limits(
            patient_limit(self._build_ms(program, slowness), least_build_ms),
            patient_limit(run_ms, LEAST_PATIENT_RUN_MS * slowness.run) if is_run else run_ms,
            tests,
        )

    def retry_late_tests(self, program: Program, result: Result, ending: Collection[str | None]) -> Result:
        """Give late tests a patient limit. One that outlasts it has hung if it is among those known to end.

        `moon` has no limit. So unless the user has set one, the others get that try too.
        """
        is_any_tried = "run_timeout_ms" in self.plan.scaled_limits
        timed_out = (test.name for test in result.tests if test.outcome == "timed-out")
        if not (late := frozenset(name for name in timed_out if is_any_tried or name in ending)):
            return result
        limits = self._patient_limits(program, result.configuration, late)
        retry = _as_judged(program, self._execute(program, result.configuration, limits, Strictness.AGAIN))
        hung = {test.name for test in retry.tests if test.outcome == "timed-out" and test.name in ending}
        retried = (test for test in retry.tests if test.name in late)
        return with_tests(result, [replace(t, outcome="hung") if t.name in hung else t for t in retried])

    def retry_patiently(self, program: Program, result: Result, strictness: Strictness) -> Result:
        # If it was built, its tests have run already.
        limits = self._patient_limits(program, result.configuration, frozenset() if result.run else None)
        if strictness is Strictness.STRICT and result.run is None:
            start_ms = round(fresh_start_ms(self.context, self.toolchain, result.configuration))
            limits = Limits(limits.build_timeout_ms + PATIENCE * start_ms, limits.run_timeout_ms, limits.tests)
        if instructions := _instructions(program, strictness, is_patient=True):
            limits = dataclasses.replace(limits, instructions=instructions)
            strictness = Strictness.AGAIN if result.run else strictness
        retry = _as_judged(program, self._execute(program, result.configuration, limits, strictness))
        if last_step(retry).status != "timed-out":
            # It was only slow, so its answer counts.
            finished = replace(retry, tests=result.tests, skipped=result.skipped) if result.run else retry
            return self._result(program, result.configuration, finished)
        status = status_of(Execution(result.build, result.run), program.protocol, retry)
        return replace(result, status=status, patient_retry=retry)

    def _execute_at_pace(
        self, program: Program, configuration: str, limits: Callable[[Slowness], Limits], strictness: Strictness
    ) -> Execution:
        """Execute within limits that suit the toolchain, which is measured only once something has timed out."""
        known = self._known_trivial(configuration)
        first = limits(Slowness.of(known))
        execution = self._execute(program, configuration, first, strictness)
        if known is None and _has_timed_out(execution):
            longer = limits(Slowness.of(self.trivial(configuration)))
            if longer != first:
                execution = self._execute(program, configuration, longer, strictness)
        # Whoever says where a program starts wants to see how far it gets.
        return _as_judged(program, execution) if first.start is None else execution

    def _execute(self, program: Program, configuration: str, limits: Limits, strictness: Strictness) -> Execution:
        self.context.stop_if_abandoned()
        if program.judged_after != "run":
            limits = Limits(limits.build_timeout_ms, limits.run_timeout_ms, start=limits.start)
        plan = self.plan
        limits = dataclasses.replace(
            limits, access=plan.allow, memory_mb=plan.memory_limit_mb, output_limit=plan.output_limit_kb * 1024
        )
        if self.known_failures:
            limits = dataclasses.replace(limits, known_failures=self.known_failures.of(self.toolchain.compiler))
        return self.toolchain.execute(program, configuration, limits, strictness)


def _instructions(program: Program, strictness: Strictness, *, is_patient: bool) -> int | None:
    """Return far more instructions than the program can rightly need, or None if only the clock may stop it."""
    if program.steps is None or strictness is Strictness.STRICT:
        return None
    usual = _LEAST_INSTRUCTIONS + _INSTRUCTIONS_A_STEP * program.steps
    return usual * _PATIENCE_IN_INSTRUCTIONS if is_patient else usual


def _has_timed_out(execution: Execution) -> bool:
    return last_step(execution).status == "timed-out" or any(test.outcome == "timed-out" for test in execution.tests)


def _as_judged(program: Program, execution: Execution) -> Execution:
    return execution if program.judged_after == "run" else _as_unrun(execution)


def _as_unrun(execution: Execution) -> Execution:
    """Forget what a mutant did when it ran. It is run only because an engine validates it no earlier."""
    is_refused = execution.diagnosis is not None and execution.diagnosis.kind == "invalid-artifact"
    if is_refused or not execution.build.succeeded or last_step(execution).status == "host-error":
        return replace(execution, tests=())
    return Execution(execution.build, NOTHING_RAN)


def runners_for(work: MoonBitWork, context: Context) -> tuple[Runner, Runner | None]:
    """Return the campaign's own runner and, in a gate, the baseline's."""
    runner = Runner(context, warm_toolchain(context, work.plan.toolchain, work.compiler, work.baseline), work.plan)
    if work.baseline is None:
        return runner, None
    baseline = warm_toolchain(context, work.baseline, work.baseline_compiler, work.plan.toolchain)
    return runner, Runner(context, baseline, replace(work.plan, toolchain=work.baseline, inject_fault=None))


def with_tests(result: Result, changed: Sequence[Tested]) -> Result:
    by_name = {test.name: test for test in changed}
    tests = tuple(by_name.get(test.name, test) for test in result.tests)
    status = status_by_tests(tests) if view(result, None).status == "valid" else result.status
    return replace(result, tests=tests, status=status)
