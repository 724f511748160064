"""Two real bugs in one program, of which the campaign knows one."""

from contextlib import closing

import pytest
from msgspec.structs import replace

from broker.programs import EVERYTHING, one_file
from broker.settings import Plan
from worker.context import Context
from worker.differential.execute import Runner
from worker.differential.shrinker import Shrinker
from worker.differential.symptoms import symptoms_of
from worker.reduce.search import Space
from worker.sources.protocol import Form
from worker.toolchains import DEFAULT_NPM
from worker.toolchains.protocol import Rigour

PLAN = Plan(toolchain=DEFAULT_NPM, configurations=("wasm-gc-debug", "js-debug"), build_timeout_ms=300_000)
# Each statement with its right output. The first is wrong on wasm-gc, and the second everywhere.
ROUNDING = ("println(0.49999999999999994.round())", "0\n")
PROJECTION = ("println((1, println(2)).0)", "2\n1\n")
FILLER = ("println(3)", "3\n")


def programs(statements):
    text = "fn main {\n" + "".join(f"  {code}\n" for code, _ in statements) + "}\n"
    return (replace(one_file(text), expected="".join(output for _, output in statements), known=EVERYTHING),)


def drop_one(statements, start):
    return ((at, statements[:at] + statements[at + 1 :]) for at in range(start, len(statements)))


@pytest.fixture(scope="module")
def runner():
    with closing(Context("test")) as context:
        yield Runner(context, context.toolchain(PLAN.toolchain), PLAN)


def shrunk(runner, statements, known=()):
    start = programs(statements)
    target = symptoms_of(runner.run_all(start, Rigour.VERDICT), start[0])[0]
    form = Form(statements, Space([[drop_one]], lambda each: (len(each),), repr), programs, ("statements",))
    shrinker = Shrinker(runner, form, target, limit=100)
    assert shrinker.run(known) == "minimal"
    return shrinker


def test_a_wrong_output_that_slides_to_a_known_bug_is_searched_again(runner):
    both = (PROJECTION, ROUNDING, FILLER)
    hasty = shrunk(runner, both)
    assert hasty.search.best == (ROUNDING,)

    careful = shrunk(runner, both, known=hasty.signatures())
    assert careful.search.best == (PROJECTION,)
    assert not careful.is_among(hasty.signatures())
