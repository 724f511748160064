import pytest
from msgspec.structs import replace

from broker.model.observations import Diagnosis, Tested
from broker.model.programs import EVERYTHING, Known, one_file
from tests.worker.targets.moonbit.running.results import printed, unbuilt
from worker.targets.moonbit.identity import title, triage
from worker.targets.moonbit.running.facts import facts_of
from worker.targets.moonbit.running.symptoms import symptoms_of
from worker.targets.moonbit.toolchains import NPM_CONFIGURATIONS as ALL

JS, WASM, RELEASE = ALL[4:], ALL[:4], ALL[1::2]
NOTHING = Known()
LOOP = "fn main { while false { } }"


def facts(text, fail, where=ALL, expected=None, known=NOTHING):
    program = replace(one_file(text), expected=expected, known=known)
    results = [fail(name) if name in where else printed(name, "1\n") for name in ALL]
    return facts_of(symptoms_of(results, program)[0].signature, results, program)


def crash(step, path):
    return lambda name: unbuilt(name, message=f'{step}: Assert_failure("lib/xml/{path}", 7, 1)')


def wrong(name):
    return printed(name, "2\n")


@pytest.mark.parametrize(
    ("failure", "severity", "component", "is_severity_a_guess"),
    [
        (facts(LOOP, crash("build", "typing/typer.ml")), "low", "type-checker", True),
        (facts(LOOP, crash("build", "typing/typer.ml"), known=EVERYTHING), "medium", "type-checker", False),
        (facts(LOOP, crash("link", "mir/tag.ml")), "medium", "middle", False),
        (facts(LOOP, crash("link", "mir/type_subst.ml")), "low", "middle", True),
        (facts(LOOP, crash("build", "core/core.ml"), RELEASE), "medium", "optimiser", False),
        (facts(LOOP, crash("link", "js_backend/js_dsl.ml"), JS), "medium", "js", False),
        (facts(LOOP, wrong, WASM, "1\n"), "critical", "wasm-common", False),
        (facts("fn main { println(@math.sin(3.0)) }", wrong, ALL, "1\n"), "critical", "core/math", False),
        (facts("fn main { println(@math.sin(3.0)) }", wrong, RELEASE, "1\n"), "critical", "optimiser", False),
    ],
)
def test_severity_and_component_follow_the_evidence(failure, severity, component, is_severity_a_guess):
    found = triage(failure)
    assert (found.severity, found.component) == (severity, component)
    assert ("severity is a guess" in found.why) == is_severity_a_guess


def test_a_majority_blames_no_side():
    failure = facts("fn main { println(7 / 3) }", wrong, JS)
    assert title(failure) == "js disagrees with wasm-gc and wasm on `7 / 3` (2 against 1)"
    assert triage(failure).is_guess


def test_a_failing_test_of_the_library_is_the_librarys():
    def failed(name):
        test = Tested("main.mbt: #0", "failed", "main.mbt:1:8-1:40 FAILED: `0 != 1`")
        return replace(printed(name, ""), status="failing-tests", tests=(test,))

    failure = facts("test { assert_eq(@math.cos(0.0), 1) }", failed, known=Known(passes_its_tests=True))
    assert title(failure) == "`@math.cos(0.0)` is 0, but should be 1"
    assert triage(failure).is_in_the_library


def test_a_title_has_no_words_that_are_true_of_only_one_backend():
    def trapped(name):
        said = "TypeError: f is not a function" if name in JS else "wasm trap: out of bounds memory access"
        return replace(printed(name, ""), status="runtime-crash", diagnosis=Diagnosis("runtime-crash", said))

    assert title(facts(LOOP, trapped, expected="1\n")) == "`while false { }` crashes at run time"


def test_invalid_code_is_told_in_words():
    def invalid(name):
        return unbuilt(name, "invalid-artifact", "type mismatch: expected i32, found i64")

    said = title(facts(LOOP, invalid, WASM))
    assert said == "wasm-gc and wasm: `while false { }` compiles to invalid wasm (i64 in place of i32)"
