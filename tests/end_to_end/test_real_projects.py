"""Packages of the standard library, with their own tests: real code that was not written for the farm."""

import pytest

from benchmarks.buried import library_folder
from tests.end_to_end.driver import flags

PACKAGES = (
    "bool", "buffer", "char", "deque", "list", "option", "priority_queue", "queue", "result", "sorted_map",
    "sorted_set", "tuple",
)  # fmt: skip
PLAN = flags("execution.toolchain=npm", "execution.build_timeout_ms=300000", "execution.run_timeout_ms=30000")


@pytest.mark.full
@pytest.mark.parametrize("package", PACKAGES)
def test_every_test_of_a_library_package_passes_on_six_configurations(farm, package):
    answer = farm("replay", library_folder() / package, "--json", *PLAN).json
    assert len({test["configuration"] for test in answer["tests"]}) == 6
    assert [test for test in answer["tests"] if test["outcome"] != "passed"] == []
    assert answer["verdict"] == "consistent"
