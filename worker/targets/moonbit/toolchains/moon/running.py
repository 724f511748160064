"""Run what has been built in a workspace: each `main`, and each test. It can be run again without building."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from broker.model.observations import Diagnosis, Execution, Observation, Tested
from broker.model.programs import Package
from worker.sandbox import in_folder, minimal_environment, observe
from worker.targets.moonbit.project.packages import has_main
from worker.targets.moonbit.project.tests import tests_of
from worker.targets.moonbit.toolchains.moon.confining import unless_denied
from worker.targets.moonbit.toolchains.moon.engines import diagnose_run
from worker.targets.moonbit.toolchains.moon.resuming import invocation_of
from worker.targets.moonbit.toolchains.moon.testing import artifacts_of_tests, read_test_result, was_stopped, why_unrun
from worker.targets.moonbit.toolchains.moon.workspace import Workspace
from worker.targets.moonbit.toolchains.outcomes import combined, worst_failure
from worker.targets.moonbit.toolchains.protocol import Limits, host_error, process_memory

# Before it runs a test, moon looks for anything to build again.
_MOON_START_MS = 3_000
# A program that is not judged by its run gets little time, but its engine must have started and read it.
_ENGINE_START_MS = 500
_FAILED_TEST = re.compile(r"Failed to run the test: (.+)")


@dataclass(frozen=True)
class BuiltProgram:
    workspace: Workspace
    mains: Execution
    tests: Execution | None = None
    """How building each went. None if there are no tests, or if a worse failure came first."""

    @property
    def is_finished(self) -> bool:
        """Return whether building again, with more time, would give the same."""
        return all(each.build.succeeded or each.diagnosis for each in (self.mains, self.tests) if each)

    def run(self, limits: Limits) -> Execution:
        program, parts = self.workspace.program, [self.mains]
        if self.mains.build.succeeded:
            parts += [self._run_main(each, limits) for each in self.workspace.entered if has_main(program, each)]
        if self.tests:
            run_tests = self._run_tests if program.judged_after == "run" else self._load_tests
            parts.append(run_tests(self.tests, limits) if self.tests.build.succeeded else self.tests)
        whole = worst_failure(parts) or replace(combined(parts), build=self.mains.build)
        return replace(whole, tests=parts[-1].tests)

    def _run_main(self, package: Package, limits: Limits) -> Execution:
        if artifact := self.workspace.artifact(package):
            return self._run_artifact(artifact, self.mains.build, limits)
        missing = f"moon left no executable of {self.workspace.program.name_of(package)}"
        return Execution(self.mains.build, host_error(limits.run_timeout_ms, missing))

    def _run_artifact(self, artifact: str, build: Observation, limits: Limits) -> Execution:
        workspace = self.workspace
        invocation = invocation_of(workspace.folder, artifact, workspace.target, limits.start)
        command = (*workspace.installation.executors[workspace.target], *invocation.arguments)
        timeout_ms = limits.run_timeout_ms + (0 if workspace.program.judged_after == "run" else _ENGINE_START_MS)
        run = self._confined(
            command, in_folder(minimal_environment(), workspace.folder), limits, timeout_ms, invocation.stdin
        )
        return Execution(build, run, self._diagnosed(run, artifact))

    def _load_tests(self, built: Execution, limits: Limits) -> Execution:
        """Start the tests' artifacts, only to see whether the engine accepts them."""
        try:
            artifacts = artifacts_of_tests(built.build)
        except ValueError as error:
            return Execution(built.build, host_error(limits.run_timeout_ms, str(error)))
        runs = (self._run_artifact(each, built.build, limits) for each in artifacts)
        return next((each for each in runs if _is_invalid(each.diagnosis)), built)

    def _run_tests(self, built: Execution, limits: Limits) -> Execution:
        tests = []
        for test, run in self._each_test(limits):
            if run:
                failed = _FAILED_TEST.search(run.stderr)
                diagnosis = self._diagnosed(run, failed and failed[1])
                if run.status == "host-error" or _is_invalid(diagnosis):
                    return Execution(built.build, run, diagnosis)
                if run.was_killed or was_stopped(run):
                    stopped = f"the system stopped the test {test.name}"
                    return Execution(built.build, host_error(run.timeout_ms, stopped))
            tests.append(replace(test, message=test.message.replace(str(self.workspace.folder), ".")))
        return replace(built, tests=tuple(tests))

    def _each_test(self, limits: Limits) -> Iterator[tuple[Tested, Observation | None]]:
        """Run each test in a process of its own, so that a trap or a hang costs one test, and its output is its own."""
        workspace = self.workspace
        unbuffered = workspace.installation.executors["native"] if workspace.target == "native" else ()
        for package in workspace.entered:
            for test in tests_of(workspace.program, package, workspace.plain_configuration):
                if reason := why_unrun(test, workspace.target):
                    yield Tested(test.name, "skipped", reason), None
                elif limits.tests is None or test.name in limits.tests:
                    path = workspace.place_of(posixpath.join(package.folder, test.file))
                    only_it = ("--frozen", "--test-failure-json", "--index", str(test.index), path)
                    moon = workspace.moon("test", *only_it, runs_tests=True)
                    timeout_ms = limits.run_timeout_ms + _MOON_START_MS
                    run = self._confined((*unbuffered, *moon), workspace.confined_environment, limits, timeout_ms)
                    yield read_test_result(test, run), run

    def _diagnosed(self, run: Observation, artifact: str | None) -> Diagnosis | None:
        path = Path(self.workspace.folder, artifact) if artifact else None
        return self.workspace.without_folder(diagnose_run(run, path))

    def _confined(
        self, command: Sequence[str], env: dict[str, str], limits: Limits, timeout_ms: int, stdin: bytes = b""
    ) -> Observation:
        run = observe(
            command,
            timeout_ms=timeout_ms,
            output_limit=limits.output_limit,
            stdin=stdin,
            env=env,
            cwd=self.workspace.folder,
            memory_limit=process_memory(limits.memory_mb),
            confinement=self.workspace.confinement,
        )
        return unless_denied(run, self.workspace.program)


def _is_invalid(diagnosis: Diagnosis | None) -> bool:
    return diagnosis is not None and diagnosis.kind == "invalid-artifact"
