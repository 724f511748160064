"""Complete a run's report with the tests that could not run, and with the limit that ended it."""

from msgspec.structs import replace

from broker.model.observations import Execution, Tested
from broker.model.programs import Program
from broker.model.settings import CONFIGURATIONS, MEMORY_UNDER_MOON_MB, Configuration, Plan
from worker.targets.moonbit.project.packages import supports
from worker.targets.moonbit.project.tests import tests_of
from worker.targets.moonbit.toolchains.outcomes import limit_advice

_OUT_OF_MEMORY = "out of memory"


def with_unrun_tests(execution: Execution, program: Program, plan: Plan) -> Execution:
    """List as skipped the tests that were left out of the program, and those that no planned configuration takes."""
    if program.judged_after != "run":
        return execution
    listed = {test.name for test in execution.tests}
    unrun = program.unrun | _for_other_configurations(program, plan)
    added = (Tested(name, "skipped", why) for name, why in unrun.items() if name not in listed)
    return replace(execution, tests=(*execution.tests, *added))


def _for_other_configurations(program: Program, plan: Plan) -> dict[str, str]:
    has_conditions = any(each.targets is not None or each.only_in for each in program.packages)
    if not (has_conditions or any("#cfg" in text for text in program.files.values())):
        return {}
    planned, unrun = {Configuration.named(name).name for name in plan.configurations}, dict[str, str]()
    for package in (each for each in program.packages if each.is_entered):
        taking: dict[str, list[str]] = {}
        for name in CONFIGURATIONS:
            for test in tests_of(program, package, name) if supports(program, package, name) else ():
                taking.setdefault(test.name, []).append(name)
        unrun |= {
            test: f"it is only for {', '.join(names)}" for test, names in taking.items() if planned.isdisjoint(names)
        }
    return unrun


def with_memory_advice(execution: Execution, configuration: str, plan: Plan) -> Execution:
    """Say of each run that used up its memory that the limit is the farm's, unless the target allows no more."""
    limit, is_wasm = plan.memory_limit_mb, configuration.startswith("wasm")
    if limit is None or (is_wasm and limit >= MEMORY_UNDER_MOON_MB):
        return execution

    def advised(message: str) -> str:
        return f"{message} at {limit} MB, {limit_advice('memory_limit_mb')}" if _OUT_OF_MEMORY in message else message

    diagnosis = execution.diagnosis
    if diagnosis and diagnosis.is_exhaustion:
        diagnosis = replace(diagnosis, message=advised(diagnosis.message))
    tests = (
        replace(test, message=advised(test.message)) if test.outcome == "trapped" else test for test in execution.tests
    )
    return replace(execution, diagnosis=diagnosis, tests=tuple(tests))
