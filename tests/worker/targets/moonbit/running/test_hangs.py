"""A program that never ends, on the real compiler."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from broker.model.messages import MoonBitWork
from broker.model.programs import EVERYTHING, Known, one_file
from broker.model.settings import Generation, Plan
from tests.worker.targets.moonbit.running.altered import Altered, context_of
from worker.targets.moonbit.running.runner import Runner
from worker.targets.moonbit.running.runs import run_all
from worker.targets.moonbit.running.target import MoonBitTarget
from worker.targets.moonbit.toolchains import DEFAULT_NPM
from worker.targets.moonbit.toolchains.protocol import Strictness

ENDLESS = one_file((Path(__file__).parents[5] / "docs/bugs/unsigned-range-down-to-zero.mbt").read_text())
PLAN = Plan(toolchain=DEFAULT_NPM, configurations=("js-debug", "js-release"), run_timeout_ms=500)


@pytest.fixture
def runner(npm):
    """Its toolchain claims to take no time, so that a busy machine does not lengthen the limits."""
    toolchain = Altered(npm, DEFAULT_NPM)
    return Runner(context_of(toolchain), toolchain, PLAN)


def test_a_generated_programs_hang_is_waited_out_once(runner):
    first, second = run_all(runner, (replace(ENDLESS, known=EVERYTHING),), Strictness.VERDICT)
    assert (first.status, first.run.timeout_ms, first.patient_retry.run.timeout_ms) == ("hang", 500, 5000)
    assert (second.status, second.run.timeout_ms) == ("timed-out", 200)


def test_any_other_program_gets_its_whole_limit_everywhere(runner):
    results = run_all(runner, (replace(ENDLESS, known=Known()),), Strictness.SEARCH)
    assert [result.run.timeout_ms for result in results] == [500, 500]


@pytest.mark.full
def test_a_mutant_that_hangs_the_compiler_is_waited_out_once(runner):
    text = "enum S[T] {\n  A(Array[S[S[T]]])\n} derive(Eq)\n\nfn main {\n  println((A([]) : S[Int]) == A([]))\n}\n"
    first, second = run_all(runner, (replace(one_file(text), judged_after="link"),), Strictness.VERDICT)
    assert (first.status, first.build.timeout_ms, first.patient_retry.build.timeout_ms) == ("hang", 6000, 30_000)
    assert (second.status, second.build.timeout_ms) == ("timed-out", 3000)


COUNTED = replace(ENDLESS, known=EVERYTHING, expected="", steps=10)


def test_a_program_of_known_steps_is_stopped_by_counting(runner):
    # No test could wait for this limit.
    plan = replace(PLAN, configurations=("wasm-debug", "js-debug"), run_timeout_ms=600_000)
    wasm, js = run_all(Runner(runner.context, runner.toolchain, plan), (COUNTED,), Strictness.VERDICT)
    assert (wasm.status, wasm.run.stderr) == ("hang", "stopped after 20,050,000 instructions")
    assert wasm.patient_retry.run.stderr == "stopped after 401,000,000 instructions"
    assert (js.status, js.run.timeout_ms) == ("timed-out", 200)


def test_a_program_that_needs_more_instructions_than_usual_is_no_hang(runner):
    text = "fn main {\n  let mut n = 0\n  for i in 0..<10000000 { n = n | i }\n  println(n)\n}\n"
    slow = replace(COUNTED, files={"main.mbt": text}, expected=f"{2**24 - 1}\n")
    first = runner.run_one(slow, "wasm-debug", Strictness.VERDICT)
    assert (first.status, first.run.stderr) == ("timed-out", "stopped after 20,050,000 instructions")
    assert runner.retry_patiently(slow, first, Strictness.VERDICT).stdout == slow.expected


def test_a_confirmation_goes_by_the_clock_on_every_configuration(runner):
    work = MoonBitWork(generation=Generation(), plan=replace(PLAN, configurations=("wasm-debug",), run_timeout_ms=100))
    (result,) = MoonBitTarget(work, runner.context).runs((COUNTED,), "confirmation").first()
    assert (result.status, result.run.stderr) == ("timed-out", "")
