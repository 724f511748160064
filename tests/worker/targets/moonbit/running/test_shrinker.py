"""Two real bugs in one program, of which the campaign knows one."""

import pytest
from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.programs import EVERYTHING, one_file
from broker.model.settings import Plan
from tests.worker.targets.moonbit.running.altered import context_of
from worker.pipeline.shrinker import SearchRules
from worker.reduce.search import Space
from worker.targets.moonbit.generators.protocol import Form
from worker.targets.moonbit.identity import is_same_bug
from worker.targets.moonbit.running.runner import Runner
from worker.targets.moonbit.running.runs import run_all
from worker.targets.moonbit.running.shrinker import ProgramShrinker
from worker.targets.moonbit.running.symptoms import signatures_of, symptoms_of
from worker.targets.moonbit.toolchains import DEFAULT_NPM
from worker.targets.moonbit.toolchains.protocol import Strictness

PLAN = Plan(toolchain=DEFAULT_NPM, configurations=("wasm-gc-debug", "js-debug"), build_timeout_ms=300_000)
# Each statement with its right output. The first is wrong on wasm-gc, and the second everywhere.
ROUNDING = ("println((8388609.0 : Float).round())", "8388609\n")
RANGE = ("println(((0 : Int16) - 1) is (0..<_))", "false\n")
FILLER = ("println(3)", "3\n")


def programs(statements):
    text = "fn main {\n" + "".join(f"  {code}\n" for code, _ in statements) + "}\n"
    return (replace(one_file(text), expected="".join(output for _, output in statements), known=EVERYTHING),)


def drop_one(statements, start):
    return ((at, statements[:at] + statements[at + 1 :]) for at in range(start, len(statements)))


@pytest.fixture(scope="module")
def runner(npm):
    return Runner(context_of(npm), npm, PLAN)


def shrunk(runner, statements, known=(), searcher=None):
    start = programs(statements)
    target = symptoms_of(run_all(runner, start, Strictness.VERDICT), start[0])[0]
    form = Form(statements, Space([[drop_one]], lambda each: (len(each),), repr), programs, ("statements",))
    shrinker = ProgramShrinker([searcher or runner], form, target, SearchRules(limit=100))
    shrinker.run(known)
    assert shrinker.stop_reason == "minimal"
    return shrinker


def signatures(shrinker):
    return signatures_of(shrinker.symptom.signature, shrinker.seen, shrinker.failing)


def test_a_wrong_output_that_slides_to_a_known_bug_is_searched_again(runner):
    both = (RANGE, ROUNDING, FILLER)
    hasty = shrunk(runner, both)
    assert hasty.search.best == (ROUNDING,)

    careful = shrunk(runner, both, known=signatures(hasty))
    assert careful.search.best == (RANGE,)
    assert not is_same_bug(signatures(careful)[0], signatures(hasty)[0])


def spoiling(runner, times):
    """The machine spoils its first builds."""
    left = iter(range(times))

    class Sick(Runner):
        def run_one(self, *arguments, **options):
            result = super().run_one(*arguments, **options)
            if next(left, None) is None:
                return result
            build = replace(result.build, status="host-error", stderr="No space left on device")
            return replace(result, status="host-error", build=build, run=None)

    return Sick(runner.context, runner.toolchain, runner.plan)


def test_a_candidate_that_the_machine_spoiled_is_tried_again(runner):
    assert shrunk(runner, (FILLER, ROUNDING), searcher=spoiling(runner, 1)).search.best == (ROUNDING,)


def test_a_search_that_can_run_nothing_does_not_look_finished(runner):
    with pytest.raises(FarmError, match="No space left"):
        shrunk(runner, (FILLER, ROUNDING), searcher=spoiling(runner, 100))
