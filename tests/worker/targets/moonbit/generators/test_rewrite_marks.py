"""A marked text must stand for two programs that mean the same, however it has been edited."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from broker.model.programs import one_file
from broker.model.settings import Generation
from worker.dice import Dice
from worker.targets.moonbit.generators.mutate.corpus import forms
from worker.targets.moonbit.generators.rewrite.choosing import TOPICS, chosen_rewrites
from worker.targets.moonbit.generators.rewrite.excerpts import is_defined_alike, may_differ, usable
from worker.targets.moonbit.generators.rewrite.fitting import fitted
from worker.targets.moonbit.generators.rewrite.marks import erased, expanded, marks_in, with_expanded, without
from worker.targets.moonbit.generators.rewrite.material import of_file
from worker.targets.moonbit.generators.rewrite.moving import as_program
from worker.targets.moonbit.generators.rewrite.placing import marked
from worker.targets.moonbit.generators.rewrite.rules import RULES
from worker.targets.moonbit.syntax import tokenize

# For each rule that needs a shape, by the start of its name: code of that shape, which gives a Bool.
SHAPES = {
    "if_": "if say(1) { say(2) } else if say(3) { false } else { true }",
    "and_": "say(1) && !say(2) && say(3)",
    "or_": "!say(1) || say(2) || say(3)",
    "is_": "Some(say(1)) is Some(true)",
    "match_": "match Some(say(1)) { None => say(2); Some(b) if !b => say(3); Some(b) => b }",
    "catch_": "try risky(1) catch { Failure(_) => say(2); _ => say(3) }",
    "let_": "{ let (a, b) : (Bool, Int64) = (say(1), 2); println(b); a }",
    "variable_": "{ let mut n = 1; n += 1; say(n) }",
    "guard_as": "{ guard Some(say(1)) is Some(b) else { say(2) }; b }",
    "operands_": "both(say(1), say(2))",
    "call_": "both(say(1), say(2))",
    "function_": "both(say(1), say(2))",
}
LOOPS = {
    "while_as": "while n < 3 { n += 1; println(n) }",
    "range_": "for i in n..<3 { if i == 1 { continue }; n += 1; println(i) }",
    "updates_": "for i = 0, j = 5; i < 3; i = i + 1, j = j - i { n += j }",
}
PIECES = [*"(){}[],;=x1\n", "if ", "match ", "for ", "while ", " in ", "=>", "let ", "&&", " is ", "catch", "$|"]
SHARED = """
fn say(n : Int) -> Bool { println(n); true }
fn both(a : Bool, b : Bool) -> Bool { a && b }
fn risky(n : Int) -> Bool raise { println(n); fail("") }
"""


def use_of(rule):
    """Return a function's body that has a mark for the rule, at a place that suits it."""
    mark = f"rw_{rule.name}"
    if "shape" in rule.tags:
        [code] = [code for start, code in (SHAPES | LOOPS).items() if rule.name.startswith(start)]
        return f"let mut n = 0; {mark}({code}); n += 1; say(n)" if code in LOOPS.values() else f"{mark}({code})"
    body = f"{mark}(println(1)); true" if "statement" in rule.tags else f"{mark}(say(1))"
    if "in-loop" in rule.tags:
        return f"for _ in 0..<2 {{ println({body}) }}; true"
    return f"rw_wait({body})" if "in-async" in rule.tags else body


def test_every_rule_is_accepted_and_keeps_the_values_and_the_effects(compiler):
    functions, calls = "", ""
    for name, rule in RULES.items():
        functions += f"fn f_{name}() -> Bool {'raise' if 'in-raise' in rule.tags else ''} {{ {use_of(rule)} }}\n"
        calls += f'  println("{name}")\n  println(try! f_{name}())\n'
    text = f"{SHARED}{functions}fn main {{\n{calls}}}\n"
    expansion = expanded(text)
    assert {mark.name for mark in expansion.written} == set(RULES)
    before, after = (compiler.run(one_file(each), "js-release") for each in (erased(text), expansion.text))
    assert (before.status, after.status) == ("valid", "valid"), after.build.stderr
    assert after.stdout == before.stdout


@pytest.mark.parametrize(
    "body",
    [
        "ignore(rw_closure(if a { return 1 } else { 2 })); 3",
        "while a { rw_break({ if b { break }; f() }) }",
        "while a { rw_break(for x in xs { () } nobreak { continue }) }",
        "while a { rw_if_as_while(if b { continue }) }",
        "rw_while_as_loop(while a { if b { continue } })",
        "if rw_generic(a is Some(y)) { y }",
        "if rw_let({ a && b is Some(y) }) { y }",
        'if rw_generic(a =~ (re"a" as y)) { y }',
        "if rw_and_as_if(a && b is Some(y)) { y }",
        "rw_if_negated(if a is Some(y) { y } else { z })",
        "rw_match_as_ifs(match a { { b: 1 } if clear(a) => 1; _ => 2 })",
        'rw_match_with_dead_arms(match a { { "k": 1, .. } => 1; _ => 2 })',
        "rw_operands_named(a && b)",
        "rw_operands_named(f(x=a, y=b))",
        "a |> rw_generic(f(b))",
        "f(rw_generic(_), 1)",
        "rw_let(defer f()); g()",
        "-rw_generic(0.0)",
        "ignore(rw_return(1)); 2",
        "g(() => { rw_closure({ return 1 }) })",
    ],
)
def test_a_rewrite_that_could_change_the_meaning_is_erased(body):
    text = f"fn f() -> Int {{ {body} }}"
    assert expanded(text).text == erased(text)


@pytest.mark.parametrize(
    "body",
    [
        "g(); rw_closure({ if a { return 1 }; 2 })",
        "rw_break(for x in xs { if x { break } })",
        "l~: while a { rw_break({ break l~ }) }",
        "if rw_generic(a is Some(_)) { 1 }",
    ],
)
def test_a_jump_or_a_test_that_stays_right_does_not_stop_a_rewrite(body):
    assert expanded(f"fn f() -> Int {{ {body} }}").written


def test_new_names_are_none_of_the_programs():
    text = expanded("fn same() -> Int { let v1 = 1; rw_let(rw_generic(v1)) }").text
    assert "{ let v2 = same2(v1); v2 }" in text


def test_no_rewrite_relies_on_a_function_that_the_program_redefines():
    use = "fn main { println(rw_option(1)) }"
    assert expanded(use).written
    assert not expanded(f"fn Option::unwrap(self : Int?) -> Int {{ 0 }}\n{use}").written


def test_marks_can_be_erased_or_written_out_one_by_one():
    text = "#rw_valtype\nstruct S { a : Int }\nfn main { println(2 * rw_let(1 + rw_generic(3))) }"
    _, outer, inner = marks_in(text)
    assert "2 * (1 + rw_generic(3))" in without(text, [outer])
    assert "2 * rw_let(1 + (same(3)))" in with_expanded(text, [inner])
    assert "#valtype\nstruct" in expanded(text).text


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(forms())), st.integers(0, 1000))
def test_marks_add_nothing_to_the_original_but_brackets(form, seed):
    def code(text):
        return [token.text for token in tokenize(text) if not token.is_layout and token.text not in "(){}"]

    assert code(erased(marked(forms()[form], TOPICS, 0.5, Dice(seed)))) == code(forms()[form])


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(RULES)), st.lists(st.sampled_from(PIECES)))
def test_any_text_can_be_expanded(name, pieces):
    text = f"fn f() {{ rw_{name}({''.join(pieces)}) }}"
    assert "fn f()" in expanded(text).text


def test_only_the_marks_that_the_compiler_refuses_are_dropped(compiler):
    text = "fn main {\n  let a : Int64 = rw_generic(rw_let(1))\n  println(rw_let(a))\n}\n"
    assert fitted(text, compiler) == text.replace("rw_let(1)", "1")


def test_a_moved_function_takes_its_types_and_their_methods_along(compiler):
    text = (
        "struct S { a : Int }\nfn S::twice(self : S) -> Int { self.a * 2 }\n#rw_move\nfn make() -> S { { a: 2 } }\n"
        "fn other() -> Int { 1 }\nfn main { println(make().twice() + other()) }\n"
    )
    program = as_program(text)
    assert "twice(self" in program.files["moved/moved.mbt"]
    assert "fn other" in program.files["main.mbt"]
    assert compiler.run(program, "js-release").stdout == "5\n"


def test_a_global_with_effects_does_not_move():
    assert as_program("let a : Int = g()\nfn g() -> Int { 1 }\n#rw_move\nfn f() -> Int { a }\nfn main { }").is_one_file


def test_an_excerpt_prints_what_its_tests_check(compiler):
    file = """
/// ```mbt check
/// test { assert_eq(double(1), 3) }
/// ```
pub fn double(x : Int) -> Int { [x].unsafe_get(0) * 2 }
fn unused() -> Int { 1 }
test "a" { inspect(double(2), content="4") }
test "panic" { panic() }
"""
    text = of_file(file, Dice(0))
    assert "unused" not in text
    assert sorted(compiler.run(one_file(text), "js-release").stdout.split()) == ["4", "false"]


@pytest.mark.parametrize(
    "code",
    [
        "fn f() -> Int { a.hash() }",
        "fn f() -> Int { @env.now() }",
        'extern "js" fn f() -> Int = "() => 1"',
        'fn f() -> Int = "%i32_add"',
        'fn f(a : Int) = "%async.run"',
        "fn f(at~ : SourceLoc) -> Unit { }",
        "fn f() -> Double { -0.0 }",
    ],
)
def test_what_a_backend_may_choose_is_no_material(code):
    assert not usable(code)
    assert not is_defined_alike(code)


def test_an_output_that_names_a_place_is_not_compared():
    assert may_differ("main.mbt:3:5-3:13 FAILED")
    assert not may_differ("FAILED")


@pytest.mark.parametrize("steering", [{"focus": ("errdefer",)}, {"favour": ("after_errdefer", "unknown")}])
def test_a_focus_and_favoured_topics_steer_the_choice_of_rewrites(steering):
    def times(**given):
        return sum("after_errdefer" in chosen_rewrites("", Generation(**given), Dice(seed)) for seed in range(100))

    assert times() < 15 and times(**steering) > 40


def test_a_function_that_calls_an_intrinsic_is_not_made_async():
    text = 'fn go(f : async () -> Unit noraise) = "%async.run"\nfn f() -> Unit { g(1) }\nfn main { go(() => f()) }'
    others, _, main = marked(text, ["wait"], 1, Dice(0)).partition("fn main")
    assert "rw_wait" in others and "rw_wait" not in main
