"""Read one result into how each of its subjects ended: the build, `main`, and each test."""

from dataclasses import dataclass
from typing import Literal

from broker.model.judgements import BUILD, MAIN
from broker.model.observations import Tested
from broker.model.programs import Program
from broker.model.records import Result, ResultStatus
from worker.targets.moonbit.identity import failure_message
from worker.targets.moonbit.identity.error_places import with_place
from worker.targets.moonbit.project.packages import entered, has_main
from worker.targets.moonbit.project.tests import tests_of
from worker.targets.moonbit.running.causes import cause_of_complaint, cause_of_crash, without_place
from worker.targets.moonbit.running.judge import complaint_of, status_by_tests
from worker.targets.moonbit.running.views import view

_RAISE_THE_LIMIT = "raise `execution.{}_timeout_ms`"


@dataclass(frozen=True)
class Ending:
    kind: Literal["works", "fails", "hangs", "varies", "skipped", "unknown"]
    """`skipped` is a test that is not meant to run. One that the farm could not run is `unknown`."""
    status: ResultStatus
    words: str
    cause: str = ""
    stdout: str = ""
    is_of_build: bool = False
    """It is the build's ending. A subject that never ran has that as its own."""


def endings_of(program: Program, result: Result) -> dict[str, Ending]:
    """Return the ending of the build, of `main` if there is one, and of each test that has a result."""
    endings = {BUILD: _of_build(program, result)}
    if any(has_main(program, package) for package in entered(program, result.configuration)):
        endings[MAIN] = _of_main(program, view(result, None)) if endings[BUILD].kind == "works" else endings[BUILD]
    marked = _marked_as_skipped(program, result)
    return endings | {test.name: _of_test(program, test, test.name in marked) for test in result.tests}


def ending_of(subject: str, endings: dict[str, Ending]) -> Ending:
    """Return a subject's ending. One that has no result ends as its build did, if that explains it."""
    if subject in endings:
        return endings[subject]
    if endings[BUILD].kind != "works":
        return endings[BUILD]
    return _unknown("unsupported", "it gave no result")


def placed_complaint(result: Result) -> str:
    """Return what the last step said. A compiler's error gets its place, unless only later errors have one."""
    return with_place(complaint_of(result), result)


def _marked_as_skipped(program: Program, result: Result) -> set[str]:
    """Return the names of the tests that their author has switched off."""
    packages = entered(program, result.configuration) if any(t.outcome == "skipped" for t in result.tests) else ()
    return {
        test.name for each in packages for test in tests_of(program, each, result.configuration) if test.why_skipped
    }


def _unknown(status: ResultStatus, words: str, *, is_of_build: bool = False) -> Ending:
    return Ending("unknown", status, words, words, is_of_build=is_of_build)


def _of_build(program: Program, result: Result) -> Ending:
    status, said = result.status, complaint_of(result)

    def failed(words: str, cause: str) -> Ending:
        return Ending("fails", status, f"{words}: {placed_complaint(result)}", f"{words}: {cause}", is_of_build=True)

    if status == "rejected":
        return failed("does not build", cause_of_complaint(said, program))
    if status == "compiler-crash":
        return failed("crashes the compiler", cause_of_crash(said))
    if status == "invalid-artifact":
        return failed("builds to invalid code", cause_of_complaint(failure_message(result), program))
    if status == "host-error":
        return _unknown(status, f"the farm could not run it: {said}", is_of_build=True)
    if result.build.succeeded:
        return Ending("works", "valid", "builds", is_of_build=True)
    if status == "hang":
        return Ending("hangs", status, "hangs the compiler", "hangs the compiler", is_of_build=True)
    if status == "timed-out":
        said = f"the build took over {result.build.timeout_ms} ms; {_RAISE_THE_LIMIT.format('build')}"
    return _unknown(status, said, is_of_build=True)


def _of_main(program: Program, result: Result) -> Ending:
    stdout = result.stdout or ""
    match result.status:
        case "valid" | "malformed-output":
            return Ending("works", result.status, "runs", stdout=stdout)
        case "runtime-crash":
            return _trapped(program, complaint_of(result), stdout)
        case "hang":
            return _HANGS
        case "varies":
            return _VARIES
        case "timed-out":
            return _LATE
        case "output-limit":
            return _unknown(result.status, "it prints more than the farm keeps; raise `execution.output_limit_kb`")
        case _:
            return _unknown(result.status, complaint_of(result))


def _of_test(program: Program, test: Tested, is_marked: bool) -> Ending:
    match test.outcome:
        case "passed":
            return Ending("works", "valid", "passes", stdout=test.stdout)
        case "failed":
            # The values are all that tells one failed assertion from another, so they stay in the cause.
            cause = f"fails: {without_place(test.message)}"
            return Ending("fails", "failing-tests", f"fails: {test.message}", cause, test.stdout)
        case "trapped":
            return _trapped(program, test.message, test.stdout)
        case "hung":
            return _HANGS
        case "varies":
            return _VARIES
        case "timed-out":
            return _LATE
        case "skipped" if is_marked or status_by_tests([test]) == "valid":
            return Ending("skipped", status_by_tests([test]), f"not run: {test.message}", f"not run: {test.message}")
        case _:
            return _unknown("unsupported", f"not run: {test.message}")


def _trapped(program: Program, message: str, stdout: str) -> Ending:
    cause = f"traps: {cause_of_complaint(message, program)}"
    return Ending("fails", "runtime-crash", f"traps: {message}", cause, stdout)


_HANGS = Ending("hangs", "hang", "does not end", "does not end")
_VARIES = Ending("varies", "varies", "its runs differ", "its runs differ")
_LATE = _unknown("timed-out", f"it ran out of time; {_RAISE_THE_LIMIT.format('run')}")
