"""Put programs through a plan: each configuration in order, build and then run."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from broker.observations import Execution
from broker.programs import Program, Programs
from broker.records import Result
from broker.settings import Plan
from worker.context import Context
from worker.differential.judge import last_step, should_end, status_of
from worker.differential.steadiness import differs, has_finished, is_in_doubt
from worker.moonbit.outputs import altered
from worker.toolchains.protocol import Limits, Rigour, Toolchain

# A busy machine is slow, but not this slow.
_PATIENCE = 5
_LEAST_PATIENT_BUILD_MS = 60_000
_LEAST_PATIENT_RUN_MS = 5_000
# An output with few possible values repeats itself by chance, so a report takes many runs.
_ROUNDS = {Rigour.VERDICT: 3, Rigour.STRICT: 12}


@dataclass(frozen=True)
class Runner:
    context: Context
    toolchain: Toolchain
    plan: Plan

    def run_all(self, programs: Programs, rigour: Rigour) -> tuple[Result, ...]:
        runs = [
            (program, self.run_one(program, configuration, rigour))
            for program in programs
            for configuration in self.plan.configurations
        ]
        if is_in_doubt(programs[0], [result for _, result in runs]):
            runs = self.repeated(runs, _ROUNDS[rigour])
        terminates = should_end(programs[0], [result for _, result in runs])
        results: list[Result] = []
        for program, result in runs:
            # One proven hang makes the finding; proving it again on each backend would only cost time.
            is_open = result.status == "timed-out" and all(other.status != "hang" for other in results)
            if is_open and (terminates or result.run is None):
                result = self._retry_patiently(program, result, rigour)
            results.append(result)
        return tuple(results)

    def repeated(self, runs: Sequence[tuple[Program, Result]], rounds: int) -> list[tuple[Program, Result]]:
        """In turns, so that a clock which ticked between two configurations also ticks between the runs of one."""
        for _ in range(rounds):
            runs = [(program, self._again(program, result)) for program, result in runs]
        return list(runs)

    def _again(self, program: Program, result: Result) -> Result:
        if not has_finished(result) or result.injected:
            return result
        again = self.run_one(program, result.configuration, Rigour.AGAIN)
        if again.status == "host-error":
            return again
        return replace(result, status="varies", repeat=last_step(again)) if differs(result.run, again.run) else result

    def run_one(self, program: Program, configuration: str, rigour: Rigour) -> Result:
        limits = Limits(self.plan.build_timeout_ms, self.plan.run_timeout_ms)
        execution = self._execute(program, configuration, limits, rigour)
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
            injected=injected,
        )

    def _retry_patiently(self, program: Program, result: Result, rigour: Rigour) -> Result:
        limits = Limits(
            max(self.plan.build_timeout_ms * _PATIENCE, _LEAST_PATIENT_BUILD_MS),
            max(self.plan.run_timeout_ms * _PATIENCE, _LEAST_PATIENT_RUN_MS),
        )
        retry = self._execute(program, result.configuration, limits, rigour)
        status = status_of(Execution(result.build, result.run), program.protocol, retry)
        return replace(result, status=status, patient_retry=retry)

    def _execute(self, program: Program, configuration: str, limits: Limits, rigour: Rigour) -> Execution:
        self.context.stop_if_abandoned()
        return self.toolchain.execute(program, configuration, limits, rigour)
