"""Run what was built of a program, and put its parts together as one execution."""

from collections.abc import Sequence

from msgspec.structs import replace

from broker.model.observations import Diagnosis, Execution, Observation, Tested
from broker.model.programs import Program
from worker.targets.moonbit.project.packages import entered, left_out
from worker.targets.moonbit.project.tests import DeclaredTest, tests_of
from worker.targets.moonbit.toolchains.npm.building import Build
from worker.targets.moonbit.toolchains.npm.engines import Engine
from worker.targets.moonbit.toolchains.npm.entries import FAILURE_MARK, EntryPoint, is_runnable
from worker.targets.moonbit.toolchains.npm.exports import missing_export
from worker.targets.moonbit.toolchains.outcomes import (
    combined,
    failure_text,
    result_if_cut_short,
    result_of_test,
    worst_failure,
)
from worker.targets.moonbit.toolchains.protocol import Limits

# A generated program that ends needs a few milliseconds.
_HASTY_MS = 200
_INSTRUCTIONS_A_MS = 600_000
_UNSUPPORTED_OPTIONS = {
    "native-stub": "its native stubs were not built",
    "pre-build": "its `pre-build` commands were not run",
    "dev-build": "its `dev_build` rules were not run",
    "virtual": "it was built as an ordinary package, not a virtual one",
    "overrides": "its `overrides` were not applied",
}


def run_entries(built: Sequence[tuple[EntryPoint, Build]], engine: Engine, limits: Limits) -> Execution:
    parts = [_run_entry(entry, build, engine, limits) for entry, build in built]
    tests = tuple(test for part in parts for test in part.tests)
    return replace(worst_failure(parts) or combined(parts), tests=tests)


def with_omissions(execution: Execution, program: Program, configuration: str) -> Execution:
    """Add the tests that were skipped, and a sentence for each thing that this toolchain could not do."""
    packages = entered(program, configuration)
    unrun = [
        Tested(test.name, "skipped", test.why_skipped or f"it needs {test.needs}, which only `moon` has")
        for package in packages
        for test in tests_of(program, package, configuration)
        if not is_runnable(test)
    ]
    ignored = [
        f"{program.name_of(package)}: {words}, since the npm toolchain cannot do that"
        for package in program.packages
        for key, words in _UNSUPPORTED_OPTIONS.items()
        if package.options.get(key)
    ]
    ignored += [
        f"{program.name_of(package)}: the `*` of its imports was ignored, since the npm toolchain cannot do that"
        for package in program.packages
        if package.opened
    ]
    return replace(execution, tests=(*execution.tests, *unrun), skipped=(*left_out(program, configuration), *ignored))


def _run_entry(entry: EntryPoint, build: Build, engine: Engine, limits: Limits) -> Execution:
    if not (build.observation.succeeded and entry.units[-1].is_main):
        return Execution(build.observation, None, build.diagnosis)
    if not entry.tests:
        run, diagnosis = _run_main(build.artifact, engine, limits)
        if run.succeeded and (lack := missing_export(entry.units[-1], build.artifact)):
            run, diagnosis = replace(run, code=1, stdout="", stderr=lack.message), lack
        return Execution(build.observation, run, diagnosis)
    tests: list[Tested] = []
    for at, test in enumerate(entry.tests):
        if limits.tests is None or test.name in limits.tests:
            run, diagnosis = engine.run(
                build.artifact, limits.run_timeout_ms, chosen=at, output_limit=limits.output_limit
            )
            if run.status == "host-error" or (diagnosis and diagnosis.kind == "invalid-artifact"):
                return Execution(build.observation, run, diagnosis, tuple(tests))
            tests.append(_tested(test, run, diagnosis))
    return Execution(build.observation, tests=tuple(tests))


def _run_main(artifact: bytes, engine: Engine, limits: Limits) -> tuple[Observation, Diagnosis | None]:
    """Run `main`. An engine that cannot count instructions gets about the time in which wasmtime runs so many."""
    timeout_ms = min(limits.run_timeout_ms, _HASTY_MS) if limits.is_hasty else limits.run_timeout_ms
    instructions = limits.instructions
    if instructions and not engine.counts_instructions:
        timeout_ms, instructions = min(timeout_ms, max(instructions // _INSTRUCTIONS_A_MS, _HASTY_MS)), None
    start = limits.start or 0
    return engine.run(artifact, timeout_ms, chosen=start, output_limit=limits.output_limit, instructions=instructions)


def _tested(test: DeclaredTest, run: Observation, diagnosis: Diagnosis | None) -> Tested:
    printed, mark, raised = run.stdout.partition(FAILURE_MARK)
    if cut_short := result_if_cut_short(test, run):
        return cut_short
    if diagnosis and diagnosis.kind == "unsupported":
        return Tested(test.name, "unsupported", diagnosis.message)
    if diagnosis:
        return result_of_test(test, "trapped", diagnosis.message, printed)
    return result_of_test(test, "failed" if mark else "passed", failure_text(raised), printed)
