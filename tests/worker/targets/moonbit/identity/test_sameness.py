import pytest

from broker.model.records import Signature
from tests.worker.targets.moonbit.identity.programs import JS, WASM, reduced
from tests.worker.targets.moonbit.running.results import printed, unbuilt
from worker.targets.moonbit.identity import (
    MoonBitIdentity,
    as_found_in,
    explains,
    finding_id,
    identify,
    is_same_bug,
    manner,
    names_its_bug,
    of_function,
    with_constructs_of,
)

DOWN = "fn main { for a in 0U>..0U { println(a) } }"
DEFERRING = DOWN.replace("println", "defer println")
ROUND = "fn main { println((0.5).round()) }"
NARROW = "fn main { println(([0, 1] : ReadOnlyArray[Int16])[1]) }"
LEFTOVER = "type mismatch: values remaining on stack at end of block"


def same(one, other):
    assert is_same_bug(one.own, other.own) == is_same_bug(other.own, one.own)
    assert is_same_bug(one.own, other.own) or finding_id(one.own) != finding_id(other.own)
    return is_same_bug(one.own, other.own)


@pytest.mark.parametrize(
    "other",
    [
        reduced(DOWN, "hang", "run"),
        reduced(DOWN, "runtime-crash", "wasm trap"),
        reduced(DOWN, where=("wasm-release",)),
        reduced(DOWN, expected=None),
        reduced("fn count() -> Unit {\n  for left in 9UL>=..0UL { println(left) }\n}\nfn main { count() }"),
    ],
)
def test_one_wrong_computation_has_one_id_however_it_is_written_and_ends(other):
    assert finding_id(reduced(DOWN).own) == finding_id(other.own)


@pytest.mark.parametrize(
    "other",
    [
        reduced(DOWN, where=JS),
        reduced(ROUND),
        reduced(DOWN, stdout="2\n1\n"),
        reduced(DOWN, "hang", "build"),
        reduced(DOWN, "compiler-crash", "link: Not_found"),
    ],
)
def test_another_backend_construct_or_manner_is_another_bug(other):
    assert not same(reduced(DOWN), other)


def test_a_construct_that_only_holds_another_makes_no_new_bug():
    assert same(reduced(DOWN), reduced(DEFERRING))


def test_programs_that_differ_and_fail_in_no_common_configuration_are_two_bugs():
    debug = reduced(DOWN, where=("wasm-debug",))
    assert not same(debug, reduced(DEFERRING, where=("wasm-release",)))
    assert not same(debug, reduced(DOWN, where=("wasm-release", "js-release")))


def test_each_library_function_is_a_bug_of_its_own():
    calls = ("(1N).to_int()", "(1.0).to_int()", "(1L).to_int()", '"a".rev()', "[0].rev()", "@list.of([0]).rev()")
    programs = [reduced(f"fn main {{ println({call}) }}") for call in calls]
    assert all(same(one, other) == (one is other) for one in programs for other in programs)


def test_each_name_that_a_backend_uses_is_a_bug_of_its_own():
    variable, field = "fn main { let undefined = 0 }", "struct S { __proto__ : Int }"
    assert not same(reduced(variable), reduced(field))
    assert same(reduced(variable), reduced("fn f(undefined : Int) -> Int { undefined }"))


def test_a_wrong_value_and_invalid_wasm_are_one_bug_only_by_a_rare_construct():
    assert same(reduced(NARROW), reduced(NARROW, "invalid-artifact", "type mismatch"))
    plain = "fn main { println([0, 1][1]) }"
    assert not same(reduced(plain), reduced(plain, "invalid-artifact", "type mismatch"))


@pytest.mark.parametrize("branches", ["(false) { kept } else { panic() }", '!(true) { abort("") } else { kept }'])
def test_a_wrapper_with_a_dead_branch_changes_no_id(branches):
    bare, wrapped = (
        reduced(f"fn main {{ println({value} < 1.0) }}") for value in ("0.0", f"({{ let kept = 0.0; if {branches} }})")
    )
    assert finding_id(bare.own) == finding_id(wrapped.own)


def test_two_syntax_errors_are_one_bug_if_they_start_alike_and_their_programs_share_a_construct():
    def refused(body, message):
        return reduced(f"fn main {{ {body} }}", "invalid-artifact", f"SyntaxError: {message}", JS)

    pair = refused("({ println(0); ((), 0) }).0", "Unexpected token ':'")
    assert same(pair, refused("({ println(0); Ref::{ val: () } }).val", "Unexpected token '.'"))
    assert not same(pair, refused("println(-(-1, 0).0)", "Invalid left-hand side expression in prefix operation"))
    assert not same(pair, refused("let class = 0", "Unexpected token 'class'"))


@pytest.mark.parametrize("failure", [{"stdout": "2\n"}, {"kind": "invalid-artifact", "message": LEFTOVER}])
def test_what_a_discarded_value_was_does_not_matter(failure):
    one, other = "fn main { let a = 0 as &S }", "#valtype\nenum S { A }\nfn main { ignore(A) }"
    assert same(reduced(one, **failure), reduced(other, **failure))
    assert not same(reduced(one, **failure), reduced(other, where=("wasm-gc-debug", *WASM), **failure))


def test_a_value_left_on_the_stack_by_a_program_that_discards_none_is_another_bug():
    unused, used = (f"#valtype\nenum S {{ A }}\nfn main {{ {call}(A) }}" for call in ("ignore", "println"))
    assert not same(reduced(unused, "invalid-artifact", LEFTOVER), reduced(used, "invalid-artifact", LEFTOVER))


def test_a_crash_is_known_by_its_place_unless_it_names_none():
    place = 'link: Assert_failure("mir/tag.ml", 26, N)'
    assert same(reduced(DOWN, "compiler-crash", place), reduced(ROUND, "compiler-crash", place, JS))
    bare = reduced(DOWN, "compiler-crash", "link: Not_found")
    assert same(bare, reduced(DOWN, "compiler-crash", 'link: Key_not_found("NAME")'))
    assert not same(bare, reduced(ROUND, "compiler-crash", "link: Not_found"))


@pytest.mark.parametrize(
    "message",
    [
        "link: the compiler exited with status N",
        'Invalid_argument("index out of bounds")',
        "RangeError: Maximum call stack size exceeded",
    ],
)
def test_a_stock_message_does_not_name_its_bug(message):
    assert not names_its_bug(Signature("compiler-crash", JS, message))


def test_an_unreduced_failure_is_explained_only_if_it_has_every_part_and_fails_alike():
    seen = with_constructs_of(Signature("wrong-output", WASM), f"{DOWN}\n{NARROW}")
    assert explains(reduced(DOWN).own, seen)
    assert not explains(reduced(ROUND).own, seen)
    assert not explains(reduced(DOWN, where=("wasm-debug",)).own, seen)
    assert not is_same_bug(reduced(DOWN).own, seen)


def test_a_program_goes_to_the_known_bug_that_is_most_like_it():
    known = [reduced(ROUND), reduced(DOWN), reduced(DEFERRING)]
    assert MoonBitIdentity().closest(known, reduced(DEFERRING).signatures) is known[2]
    assert MoonBitIdentity().closest(known, reduced(NARROW).signatures) is None


@pytest.mark.parametrize(
    ("stdout", "code"), [("1\n", "lost-effect"), ("2\n1\n", "reordered-effects"), ("1\n3\n", ""), ("3\n", "")]
)
def test_the_manner_of_a_wrong_output(stdout, code):
    assert manner(printed("js-debug", stdout), "1\n2\n") == code
    assert reduced(DOWN, stdout=stdout, expected=None).own.message == code


@pytest.mark.parametrize(("message", "count"), [("type mismatch", 2), ("SyntaxError: Unexpected token ':'", 1)])
def test_another_failure_of_the_same_program_is_an_alias_unless_it_tells_its_own_cause(message, count):
    results = [printed("wasm-gc-debug", "2\n"), unbuilt("js-debug", "invalid-artifact", message)]
    shown = [Signature("wrong-output", ("wasm-gc-debug",)), Signature("invalid-artifact", ("js-debug",), message)]
    assert [each.kind for each in identify(shown, DOWN, "1\n", results)] == [each.kind for each in shown[:count]]


def test_an_injected_fault_stays_as_it_is():
    injected = Signature("wrong-output", JS, "injected fault")
    assert identify([injected], DOWN, "1\n", [printed("js-debug", "2\n", injected=True)]) == [injected]


@pytest.mark.parametrize(
    ("stored", "known_id"),
    [
        (Signature("invalid-artifact", JS, "SyntaxError: Unexpected token ':'"), "e8417f453c"),
        (Signature("wrong-output", JS, "", ("compare",), ("compare",)), "5aba794401"),
        (Signature("invalid-artifact", WASM, LEFTOVER, ("unused-value",), ("unused-value",)), "efdf484b1a"),
        (Signature("compiler-crash", JS, "link: Not_found", ("defer",), ("defer",)), "bdadd07aac"),
        (Signature("outside-contract", JS, "", ("function:Int::abs",), ("function:Int::abs",)), "330adbfdc0"),
    ],
)
def test_a_stored_signature_keeps_its_id(stored, known_id):
    assert finding_id(stored) == known_id


def test_all_that_goes_wrong_in_one_library_function_is_one_bug():
    wrong, trap = Signature("wrong-output", ("js-debug",)), Signature("runtime-crash", ("wasm-debug",), "wasm trap")
    assert is_same_bug(of_function(wrong, ["Array::fill"]), of_function(trap, ["Array::fill"]))
    assert not is_same_bug(of_function(wrong, ["Array::fill"]), of_function(wrong, ["Array::repeat"]))
    assert is_same_bug(of_function(wrong, ["T::iter", "T::concat"]), of_function(trap, ["T::fold", "T::concat"]))


def test_swarm_and_library_meet_one_faulty_conversion_at_any_width():
    wrong, text = Signature("wrong-output", tuple(WASM)), "fn main { println((-8589934591N).to_uint()) }"
    by_swarm = reduced(text).own
    assert is_same_bug(by_swarm, of_function(wrong, ["BigInt::to_int16"]))
    assert is_same_bug(of_function(wrong, ["BigInt::to_uint64"]), of_function(wrong, ["BigInt::to_int16"]))
    assert not is_same_bug(by_swarm, of_function(wrong, ["Double::to_uint"]))


def test_a_bug_explains_its_own_failure_though_the_reducer_brought_in_a_plainer_type():
    original = Signature("runtime-crash", JS, "TypeError", ("defer", "enum", "trait-object"))
    small = Signature("runtime-crash", JS, "TypeError", ("bytes", "enum", "trait-object"), ("trait-object",))
    known = as_found_in(original, small)
    assert (explains(small, original), explains(known, original)) == (False, True)
    assert (known.constructs, finding_id(known)) == (("enum", "trait-object"), finding_id(small))


def test_each_part_of_a_regular_expression_may_have_a_bug_of_its_own():
    def matching(subject, regex):
        return reduced(f'fn main {{ println("{subject}" =~ re"{regex}") }}')

    bugs = [matching("😀", ".."), matching("", "$^"), matching("a", "(?i:[^a])"), matching("a", "^a*$")]
    assert len({finding_id(each.own) for each in bugs}) == len(bugs)
    assert bugs[-1].own.essence == ("regex",)
    assert same(bugs[0], matching("a😀", "[^😀]$"))


def test_reordered_effects_are_told_apart_by_what_has_the_operands():
    def reordered(statement):
        return reduced(f"enum S {{ A(Int, Int) }}\nfn main {{ {statement} }}", stdout="2\n1\n")

    one, two = "{ println(1); 1 }", "{ println(2); 1 }"
    made, constructed = f"FixedArray::make({one}, {two})", reordered(f"let _ = A({one}, {two})")
    assert same(reordered(f"println({made}[0])"), reordered(f"ignore({made})"))
    assert same(constructed, reordered(f"match A({one}, {two}) {{ A(a, _) => println(a) }}"))
    assert same(constructed, reduced(f"extenum S {{ A(Int, Int) }}\nfn main {{ A({one}, {two}) }}", stdout="2\n1\n"))
    assert not same(constructed, reordered(f"let _ = ({one}) / ({two})"))


def test_the_same_backends_lose_the_effect_of_a_dropped_value_by_one_bug():
    def lost(statement, where=WASM):
        return reduced(f"fn main {{ {statement}; println(2) }}", where=where, stdout="2\n")

    unused, looping = lost("let a = (println(1), 0).1"), "for _ in [println(1)] {}"
    assert same(unused, lost(looping)) and same(unused, lost("guard [println(1)] is [_]"))
    assert not same(unused, lost(looping, where=JS))
    assert not same(unused, lost("defer println(1)"))


def test_the_order_of_globals_is_a_bug_apart_from_what_reaches_them():
    shown = "impl Show for S with output(_, out) { out.write_object(%s) }\nfn main { println(%s) }"
    with_globals = reduced("let a : String = S.to_string()\nlet b : Int = 1\n" + shown % ("b", "a"))
    assert with_globals.own.essence == ("several-globals",)
    assert not same(with_globals, reduced(shown % ("1", "S")))


def test_two_assertions_are_one_bug_only_if_they_are_neighbours():
    def crash(file, line):
        return reduced(DOWN, "compiler-crash", f'build: Assert_failure("{file}", {line}, N)')

    assert same(crash("a.ml", 657), crash("a.ml", 663))
    assert not same(crash("a.ml", 657), crash("a.ml", 700))
    assert not same(crash("a.ml", 657), crash("b.ml", 657))


def test_wasm_s_words_do_not_tell_apart_two_refusals_of_the_same_several_constructs():
    def refusals(text):
        return (reduced(text, "invalid-artifact", f"type mismatch: expected {each}") for each in ("a ref", "a number"))

    assert same(*refusals("fn f() -> Int { match 0 { _ if { return 1 } => 0 } }"))
    assert not same(*refusals("fn f() -> Int { return 0 }"))


def test_a_wrong_order_also_explains_a_wrong_value_whose_operand_assigns():
    reordered = reduced("fn main { { println(1); 0 as &S }.f(println(2)) }", stdout="2\n1\n")
    assert same(reordered, reduced("fn main {\n  let mut a = 0 as &S\n  println(a.f({ a = 1; 0 }))\n}"))
    assert not same(reordered, reduced("fn main { println((0 as &S).f()) }"))
    assert not same(reordered, reduced("fn main {\n  let mut a = 0\n  println(a / { a = 1; 1 })\n}"))


def test_a_wrong_order_on_one_backend_does_not_explain_a_wrong_value_on_others():
    reordered = reduced("fn main { println({ println(1); 1 } / { println(2); 1 }) }", where=JS, stdout="2\n1\n")
    assigning = "fn main {\n  let mut a = 0\n  println(a / { a = 1; 1 })\n}"
    assert same(reordered, reduced(assigning, where=JS))
    assert not same(reordered, reduced(assigning, where=(*WASM, *JS)))


def test_invalid_wasm_that_needs_another_rare_construct_is_not_the_bug_of_a_wrong_value():
    deferring = NARROW.replace("println", "defer println")
    assert not same(reduced(NARROW), reduced(deferring, "invalid-artifact", "type mismatch"))


def test_a_general_crash_joins_one_with_more_key_constructs_only_by_a_rare_one():
    def crash(*key):
        return Signature("compiler-crash", JS, "build: Not_found", key, key)

    assert not is_same_bug(crash("trait"), crash("error-handling", "trait"))
    assert is_same_bug(crash("defer"), crash("defer", "range-down"))


def test_javascript_calls_many_different_things_invalid():
    def refused(what):
        return Signature("invalid-artifact", JS, f"SyntaxError: Invalid {what}", ("negate",))

    prefix = refused("left-hand side expression in prefix operation")
    assert is_same_bug(prefix, refused("left-hand side expression in postfix operation"))
    assert not is_same_bug(prefix, refused("or unexpected token"))


@pytest.mark.parametrize("subject", ["@math.cosh", "@math.cosh_law"])
def test_a_call_joins_the_test_of_its_function_or_of_its_law_on_a_shared_backend(subject):
    tested, text = of_function(Signature("wrong-output", WASM), [subject]), "fn main { println(@math.cosh(1.0)) }"
    assert is_same_bug(tested, reduced(text).own) and is_same_bug(reduced(text).own, tested)
    assert not is_same_bug(tested, reduced(text, where=JS).own)
