"""What an upgrade check repeats before it blames a compiler. No real compiler is unsteady on demand."""

from itertools import cycle

import pytest

from broker.model.observations import Compiler, Diagnosis, Execution, Observation, Tested
from broker.model.programs import Package, Program
from broker.model.settings import Plan
from worker.context import Context
from worker.targets.moonbit.project.pieces import with_only, without_test_files
from worker.targets.moonbit.running.runner import Runner
from worker.targets.moonbit.running.upgrade import UpgradeCheck

TEST = 'a.mbt: "a"'
PROGRAM = Program(files={"a.mbt": 'test "a" {\n}\n'}, packages=(Package(),))


def step(code):
    return Observation(command=("x",), timeout_ms=1, output_limit=1, status="exited", code=code)


class Scripted:
    """It gives PROGRAM these outcomes in turn, and runs any other program well."""

    compiler = Compiler("npm@0", None, "0")

    def __init__(self, outcomes):
        self._outcomes = cycle(outcomes)

    def execute(self, program, configuration, limits, strictness):
        outcome = next(self._outcomes) if program == PROGRAM else "passed"
        if outcome == "slow":
            outcome = "passed" if limits.run_timeout_ms > 2000 else "timed-out"
        if outcome == "compiler-crash":
            return Execution(step(2), None, Diagnosis(outcome, "build: Not_found"))
        return Execution(step(0), step(0), tests=(Tested(TEST, outcome),))


@pytest.mark.parametrize(
    ("before", "now", "conclusion"),
    [
        (["passed"], ["failed"], "regression"),
        (["passed", "failed"], ["failed", "passed"], "varies"),
        (["failed", "passed"], ["passed"], "varies"),
        (["passed"], ["failed", "failed", "failed", "passed"], "unknown"),
        (["passed"], ["compiler-crash"], "regression"),
        (["passed"], ["compiler-crash", "passed"], "unknown"),
        (["compiler-crash"], ["compiler-crash"], "fails"),
        (["passed"], ["slow"], "passes"),
        (["passed"], ["timed-out"], "regression"),
        (["slow"], ["timed-out"], "unknown"),
    ],
)
def test_only_a_steady_change_is_a_regression(before, now, conclusion):
    plan = Plan(toolchain="npm@0", configurations=("js-debug",))
    baseline, runner = (Runner(Context("here"), Scripted(each), plan) for each in (before, now))
    judged = UpgradeCheck(baseline, runner, None).judge(PROGRAM, plan.configurations)
    assert [each.conclusion for each in judged if TEST in each.subjects] == [conclusion]


def test_a_piece_has_what_its_package_imports_and_no_tests_but_its_own():
    packages = (
        Package(folder="other"),
        Package(folder="base", test_imports={"other": "m/other"}),
        Package(folder="helper"),
        Package(folder="top", imports={"base": "m/base"}, test_imports={"helper": "m/helper"}),
    )
    files = {f"{each.folder}/{name}": "" for each in packages for name in ("a.mbt", "a_test.mbt")}
    piece = with_only(Program(files=files, module="m", packages=packages), ["m/top"])
    assert list(piece.files) == ["base/a.mbt", "helper/a.mbt", "top/a.mbt", "top/a_test.mbt"]
    assert [each.folder for each in piece.packages if each.is_entered] == ["top"]
    assert list(without_test_files(piece).files) == ["base/a.mbt", "top/a.mbt"]
