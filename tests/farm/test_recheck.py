"""What a second run of a MoonBit reproducer shows."""

import pytest

from broker.observations import Compiler
from broker.records import Attempt
from broker.settings import Plan
from farm.kinds.moonbit.saved import ProgramExhibit
from tests.worker.differential.results import printed, unbuilt
from worker.differential.judge import judge
from worker.identity import title

CRASH = 'link: Assert_failure("core.ml", 30, 12)'


def exhibit(*results):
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
    return ProgramExhibit(attempt, "fn main { println(1) }", None)


@pytest.mark.parametrize(
    ("message", "is_same"),
    [(CRASH, True), (CRASH.replace("30", "41"), True), (CRASH.replace("core", "typer"), False), ("Not_found", False)],
)
def test_another_crash_of_the_same_program_is_not_the_same_bug(message, is_same):
    (known,) = exhibit(unbuilt("js-debug", message=CRASH)).signatures()
    assert bool(exhibit(unbuilt("js-debug", message=message)).failures_like(known, {"compiler-crash"})) == is_same


def test_backends_that_now_agree_on_a_new_output_are_no_fix():
    then = exhibit(printed("js-debug", "1\n"), unbuilt("js-release"))
    assert exhibit(printed("js-debug", "1\n"), printed("js-release", "1\n")).repeats_good_side(then)
    assert not exhibit(printed("js-debug", ""), printed("js-release", "")).repeats_good_side(then)


def test_a_title_has_the_compilers_own_words():
    crashed = exhibit(unbuilt("js-debug", message=CRASH))
    assert title(crashed.signatures(), crashed.attempt.results).endswith(CRASH)
