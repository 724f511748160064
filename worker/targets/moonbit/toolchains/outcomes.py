"""Combine the results of a program's several mains and tests, in the same way for every toolchain."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec.structs import replace

from broker.model.observations import Execution, Observation, Tested
from worker.targets.moonbit.project.tests import DeclaredTest
from worker.targets.moonbit.toolchains.protocol import OUTPUT_LIMIT

_WORST_FIRST = ("compiler-crash", "invalid-artifact", None, "runtime-crash", "rejected", "unsupported")
_LONGEST_MESSAGE = 500
_INSPECTION = "@EXPECT_FAILED "
NOT_RUN_ON_NATIVE = "on native, `moon` runs no test that must panic"
"""A test that is skipped for this reason is still compared on the other targets."""
NOTHING_RAN = Observation(command=(), timeout_ms=0, output_limit=OUTPUT_LIMIT, status="exited", code=0)


class _Inspection(msgspec.Struct):
    expect: str
    actual: str


def worst_failure(parts: Sequence[Execution]) -> Execution | None:
    """Return the worst failure, if any. A mistake in one package must not hide the compiler's crash in another."""
    failed = (part for part in parts if not (part.run or part.build).succeeded)
    return min(failed, key=lambda part: _WORST_FIRST.index(part.diagnosis and part.diagnosis.kind), default=None)


def combined(parts: Sequence[Execution]) -> Execution:
    """Return one execution for parts that all worked."""
    build = replace(parts[0].build, duration_ms=sum(part.build.duration_ms for part in parts))
    runs = [part.run for part in parts if part.run] or [NOTHING_RAN]
    return Execution(build, replace(runs[0], stdout="".join(run.stdout for run in runs)))


def result_of_test(
    test: DeclaredTest, ending: Literal["passed", "failed", "trapped"], message: str, stdout: str
) -> Tested:
    """Return a test's result from how it ended. One that must panic passes only if it does not end normally."""
    if not test.must_panic:
        return Tested(test.name, ending, message[:_LONGEST_MESSAGE], stdout)
    # What `abort` prints on its way differs between targets.
    return Tested(test.name, "failed", "it did not panic") if ending == "passed" else Tested(test.name, "passed")


def limit_advice(setting: str) -> str:
    """Return the end of a sentence that names one of the farm's limits."""
    return f"which is the farm's limit; raise it with --set execution.{setting}=N"


def result_if_cut_short(test: DeclaredTest, run: Observation) -> Tested | None:
    """Return the result of a test that met a limit, or None if it met none."""
    if run.status == "timed-out":
        return Tested(test.name, "timed-out", f"it took over {run.timeout_ms} ms, {limit_advice('run_timeout_ms')}")
    if run.status == "output-limit":
        advice = limit_advice("output_limit_kb")
        return Tested(test.name, "unsupported", f"it prints over {run.output_limit // 1024} KiB, {advice}")
    return None


def failure_text(raised: str) -> str:
    """Return what a test raised as readable text. `inspect` raises JSON, for `moon` to show as a difference."""
    if not raised.startswith(_INSPECTION):
        return raised.strip()
    try:
        told = msgspec.json.decode(raised.removeprefix(_INSPECTION), type=_Inspection)
    except (msgspec.DecodeError, RecursionError):
        return raised.strip()
    return f"expected `{told.expect}`, got `{told.actual}`"
