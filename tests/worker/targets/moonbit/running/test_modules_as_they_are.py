"""A person's module on the real compiler: its doc tests, its locations, what is skipped, and its limits."""

import pytest
from msgspec.structs import replace

from broker.model.programs import one_file
from broker.model.settings import MEMORY_UNDER_MOON_MB, Plan
from tests.farm.test_project import module
from worker.context import Context
from worker.targets.moonbit.campaign.project import read_program
from worker.targets.moonbit.running.judge import judged
from worker.targets.moonbit.running.runner import Runner
from worker.targets.moonbit.running.runs import run_all
from worker.targets.moonbit.toolchains import DEFAULT_NPM
from worker.targets.moonbit.toolchains.protocol import Strictness

PLAN = Plan(
    toolchain=DEFAULT_NPM,
    configurations=("js-debug", "js-release"),
    build_timeout_ms=300_000,
    run_timeout_ms=60_000,
    memory_limit_mb=MEMORY_UNDER_MOON_MB,
)
DOCUMENTED = """\
/// ```mbt check
/// test {
///   println(here())
/// }
/// ```
#callsite(autofill(loc))
pub fn here(loc~ : SourceLoc) -> String { loc.to_string() }
test { println(here()) }
"""


@pytest.fixture
def run(npm):
    def run(program, **settings):
        runner = Runner(Context("w"), npm, replace(PLAN, **settings))
        return run_all(runner, (program,), Strictness.VERDICT)

    return run


def test_each_kind_of_test_has_the_location_that_moon_gives(run, tmp_path):
    files = {
        "moon.mod": 'name = "me/app"\noptions(source: "src")',
        "src/lib/moon.pkg": "",
        "src/lib/é.mbt": DOCUMENTED,
        "src/lib/README.mbt.md": "# Use\n```mbt test\nprintln(@lib.here())\n```\n",
    }
    (result,) = run(read_program(module(tmp_path, files)), configurations=("js-debug",))
    assert {test.name: test.stdout for test in result.tests} == {
        "lib/é.mbt: #0": "src/lib/é.mbt:8:16-8:22@me/app\n",
        "lib/é.mbt:2 (#0)": "src/lib/é.mbt:3:15-3:21@me/app\n",
        "lib/README.mbt.md:2 (#0)": "src/lib/README.mbt.md:3:9-3:20@me/app\n",
    }


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        ("test (timer : @bench.T) {}", "consistent"),
        ('#cfg(target="js")\ntest {}', "consistent"),
        ('#cfg(target="native")\ntest {}', "incomplete"),
        ("#skip\ntest {}", "incomplete"),
    ],
)
def test_a_test_that_ran_nowhere_is_no_evidence(run, other, verdict):
    program = one_file(f"test {{}}\n{other}\n")
    assert judged(run(program), program).verdict == verdict


def test_what_was_left_out_as_it_was_read_is_listed(run):
    program = replace(one_file("test {}\n"), unrun={"a.mbt: #0": "why"})
    results = run(program)
    assert [(test.outcome, test.message) for test in results[0].tests] == [("passed", ""), ("skipped", "why")]
    assert judged(results, program).verdict == "incomplete"


@pytest.mark.parametrize(
    "configuration",
    ["wasm-debug", *(pytest.param(each, marks=pytest.mark.full) for each in ("wasm-gc-debug", "js-debug"))],
)
def test_a_limit_of_the_farms_is_named_and_can_be_raised(run, configuration):
    program = one_file(
        "test { println(FixedArray::makei(300, i => FixedArray::make(1 << 17, i.to_double() + 0.5)).length()) }\n"
        'test { println("x".repeat(200_000)) }\n'
    )
    (small,) = run(program, configurations=(configuration,), memory_limit_mb=64)
    assert "execution.memory_limit_mb" in small.tests[0].message
    assert "execution.output_limit_kb" in small.tests[1].message
    (large,) = run(program, configurations=(configuration,), output_limit_kb=256)
    assert [(test.outcome, len(test.stdout)) for test in large.tests] == [("passed", 4), ("passed", 200_001)]


def test_only_a_test_that_uses_one_of_nodes_modules_cannot_run(run):
    program = one_file(
        '#module("node:fs")\nextern "js" fn exists(path : String) -> Bool = "existsSync"\n'
        'test { println(exists(".")) }\n'
        "test { assert_true(@env.current_dir().unwrap().length() > 0) }\n"
    )
    (result,) = run(program, configurations=("js-debug",))
    assert [test.outcome for test in result.tests] == ["unsupported", "passed"]
    assert "node:fs" in result.tests[0].message
