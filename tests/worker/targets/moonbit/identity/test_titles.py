import dataclasses

import pytest
from msgspec.structs import replace

from broker.model.programs import one_file
from tests.worker.targets.moonbit.identity.programs import reduced
from tests.worker.targets.moonbit.identity.test_triaging import crash, facts, wrong
from tests.worker.targets.moonbit.running.results import printed
from worker.targets.moonbit.identity import FailureFacts, finding_id, title
from worker.targets.moonbit.identity.catalogue import RANKS
from worker.targets.moonbit.identity.places import places
from worker.targets.moonbit.identity.vocabulary import WORDS
from worker.targets.moonbit.toolchains import NPM_CONFIGURATIONS

TOO_LONG_TO_QUOTE = "fn main { defer println(1) }".replace("1", "1 + " * 40 + "1")


@pytest.mark.parametrize(
    ("failing", "words"),
    [
        (NPM_CONFIGURATIONS, "wasm-gc, wasm and js"),
        (NPM_CONFIGURATIONS[1::2], "release builds of wasm-gc, wasm and js"),
        (["js-release"], "js-release"),
        (["js-debug", "wasm-debug", "wasm-release", "wasm-gc-release"], "wasm-gc-release, wasm and js-debug"),
    ],
)
def test_places_are_named_as_a_person_would(failing, words):
    assert places(set(failing), set(NPM_CONFIGURATIONS)) == words


def test_every_code_has_words():
    assert RANKS.keys() <= WORDS.keys()


def test_rewording_changes_the_title_and_not_the_id(monkeypatch):
    before = reduced(TOO_LONG_TO_QUOTE, stdout="2\n")
    old_title, old_id = (
        title(FailureFacts(before.signatures, before.results, one_file(TOO_LONG_TO_QUOTE))),
        finding_id(before.own),
    )
    for code, words in WORDS.items():
        monkeypatch.setitem(WORDS, code, words.upper())
    after = reduced(TOO_LONG_TO_QUOTE, stdout="2\n")
    assert title(FailureFacts(after.signatures, after.results, one_file(TOO_LONG_TO_QUOTE))) != old_title
    assert finding_id(after.own) == old_id


@pytest.mark.parametrize(
    ("text", "start"),
    [
        (
            "#valtype\nstruct P { x : Float }\nfn main { let _ = [P::{ x: 1 }] }",
            "putting a `#valtype` struct of `Float`",
        ),
        ("async fn f() -> Byte { 0 }\nfn main { }", "an `async fn` that returns `Byte`"),
        ("impl[K] Show for Int with output(a, b) { }", "an `impl` with a type parameter that its type does not use"),
        ("fn main { while true }", "an unfinished `while`"),
        ("fn main { for Some(1) in xs }", "a `for` loop that has a pattern in place of its variable, and no body"),
        ("fn f(g : -> Int) { }", "a function type with nothing before its `->`"),
    ],
)
def test_a_title_says_how_the_constructs_are_related(text, start):
    assert title(facts(text, crash("link", "mir/tag.ml"))).startswith(start)


def test_a_quoted_call_has_no_undefined_name():
    failure = facts("fn main {\n  let x = 3.0\n  println(@math.sin(x))\n}", wrong, expected="1\n")
    assert title(failure) == "`@math.sin(3.0)` is 2, but should be 1"


def test_every_start_of_a_program_gets_a_title():
    text = "#valtype\nenum S { A(Int) }\nimpl[T] U for S with f(a) { let b = [A(1)]; if b is [_] { g(b as &U) } }"
    assert all(title(facts(text[:end], crash("link", "mir/tag.ml"))) for end in range(0, len(text), 2))


def of_a_generator(subject, text, expected, output):
    failure = facts(text, lambda name: printed(name, output), expected=expected)
    return title(dataclasses.replace(failure, program=replace(failure.program, subjects=(subject,))))


def test_a_broken_law_is_told_in_words_with_its_input():
    text = "fn main {\n  let a = 7\n  println(@random.Rand::chacha8().int(limit=a) < a)\n}"
    said = of_a_generator("@random.Rand::int_law", text, "true\n", "false\n")
    assert said == "`@random.Rand::int` gives a value outside the range asked for, given `7`"


def test_a_regular_expression_is_named_without_the_code_that_shows_its_matches():
    text = 'fn main {\n  for v in @string.Regex("\\\\bx").find("ax") { println(v.content()) }\n}'
    said = of_a_generator("@string.Regex (word boundaries)", text, "", "x\n")
    assert said == 'the regex `"\\\\bx"` is matched wrongly against `"ax"`'


def test_a_floating_point_bound_is_left_out():
    failure = facts("fn main { println(@math.exp(1.0) < 5.0e20) }", lambda n: printed(n, "false\n"), expected="true\n")
    assert title(failure) == "`@math.exp(1.0)` gives a result that is too high"
