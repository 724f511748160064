"""Programs that print the time, on the real compiler."""

import pytest

from tests.end_to_end.driver import CASES, flags

JS = flags(
    "execution.toolchain=npm",
    'execution.configurations=["js-debug", "js-release"]',
    "execution.build_timeout_ms=300000",
)


@pytest.mark.slow
def test_output_that_varies_is_no_finding(farm):
    ran = farm("replay", CASES / "users/flaky-clock.mbt", *JS)
    assert ran.status == 3, ran
    assert ran.stdout.count("output varies between runs") == 2
    assert "finding" not in ran.stdout


@pytest.mark.full
def test_a_reduction_keeps_the_bug_beside_the_clock_and_drops_the_clock(farm):
    ran = farm("reduce", CASES / "users/slip-to-clock.mbt", *JS)
    assert ran.status == 0, ran.stderr
    assert "__proto__" in ran.stdout
    assert "@env" not in ran.stdout
