"""Packages of the standard library, with their own tests: real code that was not written for the farm."""

import pytest

from benchmarks.buried import library_folder
from farm.cli.options import where
from farm.replay import open_path, open_place

PACKAGES = (
    "bool", "buffer", "char", "deque", "list", "option", "priority_queue", "queue", "result", "sorted_map",
    "sorted_set", "tuple",
)  # fmt: skip
# It needs more than the 256 MB that a program gets.
TOO_LARGE = "priority queue large data"
PLAN = ("execution.toolchain=npm", "execution.build_timeout_ms=300000", "execution.run_timeout_ms=30000")


@pytest.fixture(scope="module")
def place():
    """One for all the packages, so that what they all import is built once."""
    with open_place(where(None, 1, None)) as here:
        yield here


@pytest.mark.full
@pytest.mark.parametrize("package", PACKAGES)
def test_every_test_of_a_library_package_passes_on_six_configurations(place, package):
    done = open_path(library_folder() / package, None, False).rerun(PLAN, place)
    tests = done.extras["tests"]
    assert len({test["configuration"] for test in tests}) == 6
    others = [test for test in tests if test["outcome"] != "passed"]
    assert [test for test in others if not (TOO_LARGE in test["name"] and "memory" in test["message"])] == []
    assert done.finding is None
