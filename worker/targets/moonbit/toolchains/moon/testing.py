"""Read what `moon test --test-failure-json` says of a single test."""

import re

import msgspec

from broker.model.observations import Observation, Tested
from worker.targets.moonbit.project.doc_tests import as_written
from worker.targets.moonbit.project.tests import DeclaredTest
from worker.targets.moonbit.toolchains.moon.engines import trap_message
from worker.targets.moonbit.toolchains.outcomes import (
    NOT_RUN_ON_NATIVE,
    failure_text,
    result_if_cut_short,
    result_of_test,
)

_REPORT = re.compile(r'(?:^(\{"package":.*\})\n)?^Total tests: (\d+), passed: (\d++).*+\n?\Z', re.MULTILINE)
_TRAP = re.compile(r"[\w$]*Error\b")
_DEATH = re.compile(r"^The test executable (exited with .+)", re.MULTILINE)
_STOPPED = re.compile(r"^The test executable exited with signal: (1|2|9|15)\b", re.MULTILINE)


class _Failure(msgspec.Struct):
    message: str


class _Artifacts(msgspec.Struct):
    artifacts_path: list[str]


def artifacts_of_tests(build: Observation) -> list[str]:
    """Return what `moon test --build-only` says that it has built. Raise ValueError if its list is garbled."""
    listings = (line for line in build.stdout.splitlines() if line.startswith('{"artifacts_path":'))
    try:
        return [path for line in listings for path in msgspec.json.decode(line, type=_Artifacts).artifacts_path]
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"cannot read the list of what `moon test` built: {error}") from None


def why_unrun(test: DeclaredTest, target: str) -> str | None:
    """Return why the test is skipped on this target, if it is."""
    if test.must_panic and target == "native":
        return test.why_skipped or NOT_RUN_ON_NATIVE
    if test.declaration.has_parameters:
        return "it needs a snapshot, which the farm leaves behind"
    return test.why_skipped


def was_stopped(run: Observation) -> bool:
    """Return whether a signal from outside ended the test, which says nothing about the compiler."""
    return bool(_STOPPED.search(run.stderr))


def read_test_result(test: DeclaredTest, run: Observation) -> Tested:
    if cut_short := result_if_cut_short(test, run):
        return cut_short
    if not (report := _REPORT.search(run.stdout)):
        # A trap on native ends the whole executable, and so leaves no report.
        if death := _DEATH.search(run.stderr):
            return result_of_test(test, "trapped", death[1], run.stdout)
        return Tested(test.name, "unsupported", f"`moon test` gave no report: {run.stderr.strip()[:200]}")
    printed = as_written(run.stdout[: report.start()])
    if report[2] != "1" or not (report[1] or report[3] == "1"):
        return Tested(test.name, "unsupported", f"`moon test` did not run it alone: {report[0].strip()[:200]}")
    if not report[1]:
        return result_of_test(test, "trapped" if test.must_panic else "passed", "", printed)
    if test.must_panic:
        return result_of_test(test, "passed", "", printed)
    try:
        message = msgspec.json.decode(report[1], type=_Failure).message
    except (msgspec.DecodeError, RecursionError):
        return Tested(test.name, "unsupported", f"`moon test` gave a report that cannot be read: {report[1][:200]}")
    if _TRAP.match(message):
        return result_of_test(test, "trapped", trap_message(message.partition("\n")[0]), printed)
    said = failure_text(message)
    if said.startswith("expected `") and said != as_written(said):
        return Tested(
            test.name, "unsupported", "it inspects its file's name, and the farm moves doc tests to other files"
        )
    return result_of_test(test, "failed", as_written(said), printed)
