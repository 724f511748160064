import pytest
from msgspec.structs import replace

from broker.model.observations import Diagnosis, Observation, Tested
from broker.model.programs import one_file
from broker.model.records import Result
from worker.pipeline.excerpts import excerpts
from worker.targets.moonbit.running.causes import cause_of_complaint, cause_of_crash, is_vague
from worker.targets.moonbit.running.endings import Ending, placed_complaint
from worker.targets.moonbit.running.judge import status_by_tests
from worker.targets.moonbit.running.two_compilers import compare_compilers, judge_change, regressions

PROGRAM = one_file('test "a" {\n}\n')
TEST = 'main.mbt: "a"'


def step(code):
    return Observation(command=("x",), timeout_ms=1, output_limit=1, status="exited", code=code)


def ran(outcome, stdout="", configuration="js-debug"):
    tests = (Tested(TEST, outcome, "" if outcome == "passed" else "why", stdout),)
    return Result(configuration=configuration, status=status_by_tests(tests), build=step(0), run=step(0), tests=tests)


def unbuilt(kind):
    return Result(configuration="js-debug", status=kind, build=step(1), diagnosis=Diagnosis(kind, "no"))


@pytest.mark.parametrize(
    ("before", "now", "of_build", "of_test"),
    [
        (ran("passed"), ran("passed"), "passes", "passes"),
        (ran("passed"), ran("failed"), "passes", "regression"),
        (ran("passed"), ran("trapped"), "passes", "regression"),
        (ran("passed"), ran("hung"), "passes", "regression"),
        (ran("passed", "1\n"), ran("passed", "2\n"), "passes", "regression"),
        (ran("failed"), ran("trapped"), "passes", "fails"),
        (ran("failed"), ran("passed"), "passes", "mended"),
        (ran("passed"), ran("timed-out"), "passes", "unknown"),
        (ran("unsupported"), ran("failed"), "passes", "unknown"),
        (ran("passed"), ran("skipped"), "passes", "unknown"),
        (ran("skipped"), ran("skipped"), "passes", "unknown"),
        (unbuilt("rejected"), ran("hung"), "mended", "unknown"),
        (ran("hung"), ran("hung"), "passes", "unknown"),
        (ran("passed"), unbuilt("rejected"), "regression", "regression"),
        (ran("failed"), unbuilt("invalid-artifact"), "regression", "fails"),
        (unbuilt("compiler-crash"), ran("passed"), "mended", "mended"),
        (unbuilt("rejected"), ran("failed"), "mended", "fails"),
        (unbuilt("rejected"), unbuilt("rejected"), "fails", None),
        (unbuilt("rejected"), unbuilt("compiler-crash"), "regression", None),
        (ran("passed"), unbuilt("unsupported"), "unknown", "unknown"),
    ],
)
def test_each_change_has_its_conclusion(before, now, of_build, of_test):
    found = {name: each.conclusion for each in compare_compilers(PROGRAM, [before], [now]) for name in each.subjects}
    assert (found["build"], found.get(TEST)) == (of_build, of_test)


def test_a_test_that_its_author_switched_off_leaves_no_doubt():
    program = one_file('#skip\ntest "a" {\n}\n')
    judged = compare_compilers(program, [ran("skipped")], [ran("skipped")])
    assert [each.conclusion for each in judged] == ["skipped", "passes"]


def test_a_regression_names_only_the_configurations_that_got_worse():
    names = ("js-debug", "js-release", "wasm-debug")
    before = [ran("failed" if name == "wasm-debug" else "passed", configuration=name) for name in names]
    (found,) = regressions(PROGRAM, before, [ran("failed", configuration=name) for name in names])
    assert (found.subjects, found.configurations) == ((TEST,), names[:2])


@pytest.mark.parametrize(("first", "said"), [("a.mbt:1:2-1:9", "a.mbt:1:2: no"), (":0:0-0:0", "no")])
def test_an_error_never_gets_the_place_of_a_later_one(first, said):
    build = replace(step(1), stderr=f"{first}: error 1: no\nb.mbt:3:4-3:5: error 2: nor this\n")
    assert placed_complaint(replace(unbuilt("rejected"), build=build)) == said


def runs(*outputs):
    failed = Ending("fails", "failing-tests", "fails")
    return [failed if each is None else Ending("works", "valid", "passes", stdout=each) for each in outputs]


@pytest.mark.parametrize(
    ("before", "now", "conclusion"),
    [
        (runs("", None), runs(None, ""), "varies"),
        (runs(None, None), runs("", None), "varies"),
        (runs("", ""), runs(None, ""), "unknown"),
        (runs("", None), runs(None, None), "unknown"),
        (runs("", ""), runs(None, None), "regression"),
        (runs("1\nsum 5\n", "3\nsum 5\n"), runs("2\nsum 5\n", "2\nsum 5\n"), "varies"),
        (runs("1\nsum 5\n", "3\nsum 5\n"), runs("2\nsum 6\n", "4\nsum 6\n"), "regression"),
        (runs("1\n", "1\n2\n"), runs("3\n", "3\n"), "varies"),
    ],
)
def test_noise_is_no_regression_and_hides_none(before, now, conclusion):
    assert judge_change(TEST, "js-debug", before, now).conclusion == conclusion


def test_a_cause_forgets_the_names_of_a_module_and_keeps_those_of_the_library():
    def cause(own_type, method):
        program = one_file(f"struct {own_type} {{}}\nfn method() -> Unit {{}}\n")
        return cause_of_complaint(f"Type @moonsmith/generated.{own_type} has no method {method}.", program)

    assert cause("Point", "hash") == cause("Queue", "hash") == "Type NAME has no method hash."
    assert cause("Point", "hash") != cause("Point", "compare")
    assert cause_of_crash('link: Key_not_found("total")') == cause_of_crash('link: Key_not_found("width")')
    assert cause_of_crash('Assert_failure("a/tag.ml", 12, 1)') != cause_of_crash('Assert_failure("a/tag.ml", 99, 1)')


def test_only_a_cause_that_any_fault_could_give_is_vague():
    vague = ["traps: unreachable", "fails: FAILED: `false` is not true", "fails: expected `true`, got `false`"]
    telling = ["fails: expected `0`, got `-0`", "does not build: no", "hangs the compiler"]
    assert [cause for cause in vague + telling if is_vague(cause)] == vague


SAME = "the same line\n" * 40


@pytest.mark.parametrize(
    ("outputs", "quoted"),
    [
        (["1\n", "2\n"], ['"1\n"', '"2\n"']),
        ([f"{SAME}0\n", f"{SAME}-0\n"], ['line 41: "0"', 'line 41: "-0"']),
        ([SAME, f"{SAME}\n"], ["no line 41", 'line 41: ""']),
        ([f"{SAME}a", f"{SAME}a\n"], ['line 41: "a" (with no line end)', 'line 41: "a"']),
        (["x" * 500 + end for end in ("1\n", "2\n")], [f'line 1: "...{"x" * 30}{end}"' for end in "12"]),
    ],
)
def test_long_outputs_are_quoted_where_they_differ(outputs, quoted):
    assert excerpts(outputs) == quoted


def test_three_different_outputs_get_three_different_excerpts():
    assert len(set(excerpts([f"a\n{SAME}1\n", f"b\n{SAME}1\n", f"b\n{SAME}2\n"]))) == 3
