"""What a second run of a MoonBit reproducer shows."""

import pytest

from broker.model.observations import Compiler
from broker.model.records import Attempt
from broker.model.settings import Plan
from tests.worker.targets.moonbit.running.results import printed, unbuilt
from worker.targets.moonbit.campaign.saved import ProgramRecording
from worker.targets.moonbit.running.judge import judge

CRASH = 'link: Assert_failure("core.ml", 30, 12)'


def recording(*results):
    attempt = Attempt(
        purpose="replay",
        worker="w",
        compiler=Compiler("moon", None, ""),
        versions={},
        result_protocol="text-v1",
        execution=Plan(toolchain="moon", configurations=()),
        results=results,
        comparison=judge(results, None),
        finding=None,
        injected=False,
        files={},
    )
    return ProgramRecording(attempt, "fn main { println(1) }", None)


@pytest.mark.parametrize(
    ("message", "is_same"),
    [(CRASH, True), (CRASH.replace("30", "41"), True), (CRASH.replace("core", "typer"), False), ("Not_found", False)],
)
def test_another_crash_of_the_same_program_is_not_the_same_bug(message, is_same):
    (known,) = recording(unbuilt("js-debug", message=CRASH)).signatures()
    assert bool(recording(unbuilt("js-debug", message=message)).failures_like(known)) == is_same


def test_backends_that_now_agree_on_a_new_output_are_no_fix():
    then = recording(printed("js-debug", "1\n"), unbuilt("js-release"))
    assert recording(printed("js-debug", "1\n"), printed("js-release", "1\n")).repeats_good_side(then)
    assert not recording(printed("js-debug", ""), printed("js-release", "")).repeats_good_side(then)


def test_a_title_has_the_compilers_own_words():
    crashed = recording(unbuilt("js-debug", message=CRASH))
    assert crashed.title().endswith("crashes the compiler (assertion in core.ml:30)")
