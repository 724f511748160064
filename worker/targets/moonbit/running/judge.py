"""Decide what a sample's results mean. Missing evidence is never agreement."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from broker.model.observations import Execution, Observation, Tested
from broker.model.programs import Program, Protocol
from broker.model.records import REFERENCE, BaselineBuild, Comparison, Result, ResultStatus
from worker.pipeline.judge import compare
from worker.targets.moonbit.ir.outputs import fits
from worker.targets.moonbit.running.views import views_of
from worker.targets.moonbit.toolchains.outcomes import NOT_RUN_ON_NATIVE


def last_step(execution: Execution | Result) -> Observation:
    return execution.run or execution.build


def complaint_of(execution: Execution | Result) -> str:
    """Say in one line what the last step made of a program."""
    step = last_step(execution)
    said = " ".join((step.stderr or step.stdout).split())[:300]
    return execution.diagnosis.message if execution.diagnosis else said or step.status


def status_of(execution: Execution, protocol: Protocol, patient_retry: Execution | None = None) -> ResultStatus:
    step = last_step(execution)
    match step.status:
        case "timed-out":
            again = patient_retry and (patient_retry.run if execution.run else patient_retry.build)
            return "hang" if again and again.status == "timed-out" else "timed-out"
        case "output-limit" | "host-error":
            return step.status
        case "exited" | "signalled":
            if execution.build.succeeded and execution.run and execution.run.succeeded:
                return status_by_tests(execution.tests) if fits(execution.run.stdout, protocol) else "malformed-output"
            return execution.diagnosis.kind if execution.diagnosis else "host-error"


def status_by_tests(tests: Sequence[Tested]) -> ResultStatus:
    """Return the status of a program whose `main` worked, by how its tests went. A skipped test is no evidence."""
    outcomes = {test.outcome for test in tests if (test.outcome, test.message) != ("skipped", NOT_RUN_ON_NATIVE)}
    if outcomes & {"failed", "trapped", "hung"}:
        return "failing-tests"
    return "valid" if outcomes <= {"passed"} else "incomplete-tests"


def judge(results: Sequence[Result], expected: str | None, *, must_pass: bool = False) -> Comparison:
    """Compare the results of `main` and of each test.

    With `must_pass`, a failing test differs from the user's word, as an output may from `expected`.
    """
    views = views_of(results)
    of_main = compare([(r.name, r.stdout if r.status == "valid" else None) for r in views.pop(None)], expected)
    failed = ((REFERENCE, result.name) for result in results if must_pass and result.status == "failing-tests")
    if of_main.pair or (pair := next(filter(None, chain(map(_differing, views.values()), failed)), None)) is None:
        is_complete = all(result.status == "valid" for result in results)
        return of_main if of_main.pair or is_complete else Comparison("incomplete")
    return Comparison("difference", pair)


def judged(results: Sequence[Result], program: Program) -> Comparison:
    return judge(results, program.expected, must_pass=program.known.passes_its_tests)


def _differing(of_test: Sequence[Result]) -> tuple[str, str] | None:
    """Name a result where the test passed, and one where it failed or printed something else."""
    passed = next((result for result in of_test if result.status == "valid"), None)
    ended = (result for result in of_test if result.status in ("valid", "failing-tests"))
    return next(((passed.name, other.name) for other in ended if passed and other.stdout != passed.stdout), None)


def majority(results: Sequence[Result]) -> Result | None:
    """Return the first valid result whose output more than half of the valid ones share."""
    valid = [result for result in results if result.status == "valid"]
    votes = Counter(result.stdout for result in valid)
    return next((result for result in valid if 2 * votes[result.stdout] > len(valid)), None)


def should_end(program: Program, results: Sequence[Result]) -> bool:
    """Return whether something shows that the program ends. One of unknown origin may well abort or loop."""
    return program.known.ends or program.expected is not None or any(result.status == "valid" for result in results)


def host_error(results: Sequence[Result]) -> str | None:
    for result in results:
        if result.status == "host-error":
            return f"{result.name}: {last_step(result).stderr.strip()[:500]}"
    return None


def baseline_of(results: Sequence[Result], configuration: str | None) -> BaselineBuild | None:
    builds = (BaselineBuild(r.configuration, r.build.succeeded) for r in results if r.configuration == configuration)
    return next(builds, None)
