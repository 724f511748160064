"""Put a subject through a plan: each configuration in order, build and then run."""

from dataclasses import dataclass

from msgspec.structs import replace

from broker.messages import Source, Subject
from broker.observations import Execution
from broker.records import Result
from broker.settings import Plan
from worker.context import Context
from worker.differential.judge import status_of
from worker.differential.outputs import altered
from worker.toolchains.protocol import Limits, Rigour, Toolchain

# A busy machine is slow, but not this slow.
_PATIENCE = 5
_LEAST_PATIENT_BUILD_MS = 60_000
_LEAST_PATIENT_RUN_MS = 5_000


@dataclass(frozen=True)
class Runner:
    context: Context
    toolchain: Toolchain
    plan: Plan

    def run_all(self, subject: Subject, rigour: Rigour) -> tuple[Result, ...]:
        runs = [
            (source, self.run_one(subject, source, configuration, rigour))
            for source in subject.sources
            for configuration in self.plan.configurations
        ]
        terminates = subject.expected is not None or any(result.status == "valid" for _, result in runs)
        results: list[Result] = []
        for source, result in runs:
            # One proven hang makes the finding; proving it again on each backend would only cost time.
            is_open = result.status == "timed-out" and all(other.status != "hang" for other in results)
            if is_open and (terminates or result.run is None):
                result = self._retry_patiently(subject, source, result, rigour)
            results.append(result)
        return tuple(results)

    def run_one(self, subject: Subject, source: Source, configuration: str, rigour: Rigour) -> Result:
        limits = Limits(self.plan.build_timeout_ms, self.plan.run_timeout_ms)
        execution = self._execute(source, configuration, limits, rigour)
        run = execution.run
        injected = configuration == self.plan.inject_fault and run is not None and run.succeeded
        if run and injected:
            execution = replace(execution, run=replace(run, stdout=altered(run.stdout)))
        return Result(
            configuration=configuration,
            member=source.member,
            status=status_of(execution, subject.protocol),
            build=execution.build,
            run=execution.run,
            diagnosis=execution.diagnosis,
            injected=injected,
        )

    def _retry_patiently(self, subject: Subject, source: Source, result: Result, rigour: Rigour) -> Result:
        limits = Limits(
            max(self.plan.build_timeout_ms * _PATIENCE, _LEAST_PATIENT_BUILD_MS),
            max(self.plan.run_timeout_ms * _PATIENCE, _LEAST_PATIENT_RUN_MS),
        )
        retry = self._execute(source, result.configuration, limits, rigour)
        status = status_of(Execution(result.build, result.run), subject.protocol, retry)
        return replace(result, status=status, patient_retry=retry)

    def _execute(self, source: Source, configuration: str, limits: Limits, rigour: Rigour) -> Execution:
        self.context.stop_if_abandoned()
        return self.toolchain.execute(source.text, configuration, limits, rigour)
