"""Keep a result to the tests that were asked for. A toolchain may report others too."""

from collections.abc import Collection

from msgspec.structs import replace

from broker.model.records import Result
from worker.targets.moonbit.running.judge import status_by_tests


def with_only_tests(result: Result, names: Collection[str] | None) -> Result:
    if names is None:
        return result
    tests = tuple(test for test in result.tests if test.name in names)
    is_by_tests = result.status in ("failing-tests", "incomplete-tests")
    return replace(result, tests=tests, status=status_by_tests(tests) if is_by_tests else result.status)
