from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from broker.model.programs import one_file
from tests.worker.targets.moonbit.running.results import printed, stopped, subject, unbuilt
from worker.targets.moonbit.identity import DISAGREEMENT, MoonBitIdentity, title
from worker.targets.moonbit.running.facts import facts_of
from worker.targets.moonbit.running.symptoms import finding_of, signatures_of, symptoms_of

RIGHT = printed("js-debug", "1\n")


def test_a_crash_comes_before_a_wrong_output_and_both_have_what_worked_as_controls():
    results = [printed("js-release", "2\n"), RIGHT, unbuilt("wasm-debug"), unbuilt("wasm-release")]
    found = [(s.signature.kind, s.signature.configurations, s.controls) for s in symptoms_of(results, subject("1\n"))]
    assert found == [
        ("compiler-crash", ("wasm-debug", "wasm-release"), ("js-debug",)),
        ("wrong-output", ("js-release",), ("js-debug",)),
    ]


def test_crashes_with_different_messages_are_different_symptoms():
    results = [unbuilt("js-debug", message="one"), unbuilt("wasm-debug", message="other")]
    assert len(symptoms_of(results, subject())) == 2


def test_an_injected_fault_is_a_symptom_but_no_finding_and_hides_none():
    fault = printed("js-release", "0\n", injected=True)
    assert [symptom.injected for symptom in symptoms_of([RIGHT, fault], subject("1\n"))] == [True]
    assert finding_of([RIGHT, fault], subject("1\n")) is None
    assert finding_of([fault, printed("wasm-debug", "0\n")], subject("1\n")) == "wrong-output"


def test_a_rejection_is_a_finding_only_if_something_shows_the_program_valid():
    rejected = unbuilt("wasm-debug", "rejected")
    assert finding_of([rejected], subject(known_valid=False)) is None
    assert finding_of([rejected], subject(known_valid=True)) == "rejected-valid-program"
    assert finding_of([rejected, RIGHT], subject(known_valid=False)) is None, "it may be written for js"
    assert (
        finding_of([rejected, printed("wasm-release", "1\n")], subject(known_valid=False)) == "rejected-valid-program"
    )


@pytest.mark.parametrize("status", ["runtime-crash", "hang"])
def test_a_program_may_abort_or_loop_unless_something_shows_that_it_does_not(status):
    assert finding_of([stopped("wasm-debug", status)], subject(known_valid=False)) is None
    assert finding_of([stopped("wasm-debug", status), RIGHT], subject(known_valid=False)) == status


@pytest.mark.parametrize("status", ["timed-out", "host-error"])
def test_a_slow_or_broken_machine_is_no_finding(status):
    assert symptoms_of([RIGHT, stopped("wasm-debug", status)], subject("1\n")) == ()


def test_with_no_reference_the_majority_decides_even_against_the_first():
    results = [printed("wasm-debug", "2\n"), RIGHT, printed("js-release", "1\n")]
    (symptom,) = symptoms_of(results, subject())
    assert (symptom.signature.configurations, symptom.controls) == (("wasm-debug",), ("js-debug", "js-release"))


def test_with_no_majority_the_backends_only_disagree():
    (symptom,) = symptoms_of([printed("wasm-debug", "2\n"), RIGHT], subject())
    assert (symptom.signature.message, symptom.signature.configurations) == (DISAGREEMENT, ("wasm-debug", "js-debug"))
    assert symptom.controls == ()


def test_a_reference_outweighs_any_majority():
    results = [printed("wasm-debug", "2\n"), printed("wasm-release", "2\n"), RIGHT]
    (symptom,) = symptoms_of(results, subject("1\n"))
    assert symptom.signature.configurations == ("wasm-debug", "wasm-release")


def test_backends_that_disagree_show_the_bug_that_a_reference_would_pin_on_one_side():
    def identity(text, expected):
        program = replace(one_file(text), expected=expected)
        results = [printed("js-debug", "1\n2\n"), printed("js-release", "2\n1\n")]
        return SimpleNamespace(signatures=signatures_of(symptoms_of(results, program)[0].signature, results, program))

    at_once = "fn main { (fn(a, b) { () })(println(1), println(2)) }"
    hunted, given, other = identity(at_once, "1\n2\n"), identity(at_once, None), identity("fn main { defer f() }", None)
    assert MoonBitIdentity().closest([other, hunted], given.signatures) is hunted
    assert MoonBitIdentity().closest([other, given], hunted.signatures) is given
    assert MoonBitIdentity().closest([other], given.signatures) is None


@pytest.mark.parametrize(("fault", "words"), [("leak", "leaks memory"), ("early free", "frees a value that is still")])
def test_a_program_that_reports_on_its_memory_gives_a_finding_of_that_kind(fault, words):
    results = [printed("js-debug", ""), printed("wasm-debug", f"memory fault: {fault}\n")]
    (symptom,) = symptoms_of(results, subject(""))
    assert (symptom.signature.kind, symptom.signature.message) == ("memory-fault", fault)
    assert words in title(facts_of(symptom.signature, results, subject("")))
