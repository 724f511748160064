import pytest

from worker.targets.moonbit.identity import constructs, is_construct_code, trigger
from worker.targets.moonbit.identity.constructs import Category, Construct


def main(body):
    return f"fn main {{\n  {body}\n}}\n"


EXAMPLES = {
    "valtype-struct": "#valtype\npub(all) struct S { a : Int }",
    "valtype-enum": "#valtype\nenum S { A }",
    "trait-object": "fn f(all : Array[&Show]) -> Int { g(all) }",
    "labelled-argument": "fn f(a : Int, b? : Int) -> Int { a + b }",
    "pipe-into-constructor": main("0 |> S(0)"),
    "narrow-readonly-array": main("([0] : ReadOnlyArray[UInt16])"),
    "reserved-name": main("let undefined = 0"),
    "non-ascii-name": main("A(aé=0)"),
    "range-up": main("for _ in 0..<=1 { () }"),
    "range-down": main("for _ in 1U>..0U { () }"),
    "immediate-lambda": main("((a, b) => a - b)(1, 2)"),
    "comprehension": main("[for a in b => a]"),
    "spread": main("[0, ..a]"),
    "view": main("a[1:2]"),
    "index": main("[0][0]"),
    "cascade": main("a..push(0)"),
    "map": main('{ "a": 1 }'),
    "global": "let a : Int = 0",
    "assignment": main("a.b += 1"),
    "pattern-guard": main("match a { A(_) if b => () }"),
    "or-pattern": main("a is (0 | 1)"),
    "bitwise": main("a | 1"),
    "range-pattern": main("match a { 0..<1 => () }"),
    "array-pattern": main("a is ([], 0)"),
    "map-pattern": main('match a { { "a"? : b, .. } => b }'),
    "suspension": main("suspend(k => k(1))"),
    "int16-pattern": main("(a : Int16) is -1"),
    "negative-zero": main("f(-0.0)"),
    "extensible-enum": "extenum S { A }",
    "constructor": "fn S::S() -> S { a }",
    "partial-application": main("f(1, _)"),
    "autofill": "#callsite(autofill(loc))\nfn f() -> Unit { () }",
    "forwarded-argument": main("f(a?=None)"),
    "error-polymorphism": "fn f() -> Unit raise? { () }",
    "extend": "extend S with T::{m}",
    "generic-method": "trait T { fn[A] m(Self, A) -> A }",
    "re-export": "pub using @a {b}",
    "error-type-pattern": main("a is E::_"),
    "call:round": main('println("\\{a.round()}")'),
    "@math": main("@math.tanh(0.0)"),
}


@pytest.mark.parametrize("code", EXAMPLES)
def test_a_construct_is_found_in_its_own_example_and_in_no_other(code):
    assert [name for name, text in EXAMPLES.items() if code in constructs(text)] == [code]


def test_a_bit_pattern_is_no_call():
    assert constructs(main('b"" is [u1be(_), ..]')) == ("array-pattern", "bit-pattern", "bytes", "pattern")


def test_widths_literals_names_comments_and_layout_do_not_count():
    generated = "fn main { for a in 0U>..0U { println(a.to_int()) } }"
    written = "///| defer\nfn main {\n  for count in 7UL>=..0UL { // é\n    println(\n count.to_uint64(),\n )\n  }\n}"
    assert constructs(generated) == constructs(written) == ("call:to_int", "loop", "range-down")


def test_text_in_a_string_is_not_code():
    assert constructs(main('println("for é in #valtype")')) == ()


def test_a_reserved_name_counts_only_where_the_program_chose_it():
    assert "reserved-name" not in constructs(main('a.replace(old="", new="") is Number(_) && Array::new()'))
    assert "reserved-name" in constructs("struct Object { a : Int }")


def test_only_what_the_program_does_not_define_is_a_call():
    text = "fn round(f : () -> Int) -> Int { f() }\n" + main("let g = round\n println(g(h).abs())")
    assert [code for code in constructs(text) if code.startswith("call:")] == ["call:abs"]


@pytest.mark.parametrize(
    ("text", "is_unused"),
    [
        (main("let mut a = 0\n a = 1"), True),
        (main("let mut a = 0\n a = 1\n println(a)"), False),
        (main("let (a, _) = b\n a"), True),
        (main("ignore(0)"), True),
        ("fn f(a : Int) -> Int { 0 }", True),
        ("impl S for Int with f(a, b) { a }", True),
        ("impl S for Int with f(a, b) { a == b }", False),
        (main("println({ a: 0, b: 0 }.a)"), False),
    ],
)
def test_a_value_is_unused_when_nothing_reads_it(text, is_unused):
    assert ("unused-value" in constructs(text)) == is_unused


def test_a_trigger_is_only_what_a_generator_could_do_without():
    assert trigger(main("println(1 < 2)")) == ()
    assert trigger("fn f() -> Unit { defer println(1 < 2) }") == ("compare", "defer")


def test_broken_and_deep_text_has_constructs_too():
    assert "defer" in constructs('} "\\{ ' + "\n" + "({" * 5000 + " defer a " + "})" * 5000 + " [")


@pytest.mark.parametrize(
    ("code", "category", "name"),
    [
        ("range-up", Category.FORM, "range-up"),
        ("@math", Category.PACKAGE, "math"),
        ("call:round", Category.CALL, "round"),
        ("name:undefined", Category.RESERVED_NAME, "undefined"),
        ("function:@math.cosh", Category.FUNCTION, "@math.cosh"),
        ("same-code:Array::chunks", Category.SAME_CODE, "Array::chunks"),
    ],
)
def test_a_stored_code_is_read_and_written_back_unchanged(code, category, name):
    construct = Construct.from_code(code)
    assert (construct, construct.code, is_construct_code(code)) == (Construct(category, name), code, True)


@pytest.mark.parametrize("name", ["a #valtype", "`round`", "range-upp", "call:", ""])
def test_an_english_name_or_a_misspelling_is_no_code(name):
    assert not is_construct_code(name)
