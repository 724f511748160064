"""`library`, on the real compiler and its own standard library."""

import math
from dataclasses import replace
from pathlib import Path

import pytest

from worker.moonbit.types import DOUBLE, INT, STRING, UINT16, of
from worker.sources.dice import Dice
from worker.sources.library import draw_cases, functions_of
from worker.sources.library.cases import TRAP, Case, all_shown
from worker.sources.library.catalogue import Catalogue, catalogue_of, filled_in
from worker.sources.library.choosing import likeliest
from worker.sources.library.literals import term_for
from worker.sources.library.models.contract import Unalike
from worker.sources.library.models.mathematics import TOLERANCE_ULPS
from worker.sources.library.screening import screen
from worker.sources.library.signatures import read_signatures
from worker.sources.library.terms import Call, calls_in
from worker.sources.library.undefined import RULES

PAGE = Path(__file__).parents[3] / "docs/sources.md"


@pytest.fixture(scope="module")
def catalogue(lab):
    return catalogue_of(lab.library, frozenset())


def case_of(catalogue, name, *values, item=INT):
    function = filled_in(next(each for each in catalogue.functions if each.name == name), {}, item)
    function = replace(function, parameters=function.parameters[: len(values)])
    args = (term_for(value, each.type, catalogue) for value, each in zip(values, function.parameters, strict=True))
    return Case(Call(function, tuple(args)), all_shown(function), False, catalogue)


def test_signatures_come_from_the_source_and_only_public_ones_count(tmp_path):
    for path, text in {
        "builtin/a.mbt": "pub fn Int::twice(self : Int, by~ : Int, from? : Int = 1) -> Int raise { 0 }\nfn own() { }",
        "bag/bag.mbt": "pub struct Bag[T] { all : Array[T] }\npub fn[T : Eq] Bag::has(self : Self[T], x : T) -> T? { }",
        "bag/bag_test.mbt": "pub fn in_a_test() -> Int { 0 }",
        "internal/x/x.mbt": "pub fn inner() -> Int { 0 }",
    }.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    found = {each.name: each for each in read_signatures(tmp_path).functions}
    assert found.keys() == {"Int::twice", "@bag.Bag::has"}
    twice, has = found["Int::twice"], filled_in(found["@bag.Bag::has"], {})
    assert [(each.name, each.is_labelled, each.is_optional) for each in twice.parameters] == [
        ("self", False, False), ("by", True, False), ("from", True, True),
    ]  # fmt: skip
    assert (twice.raises, has.raises) == (True, False)
    assert ([each.type for each in has.parameters], has.result) == ([of("@bag.Bag", INT), INT], of("Option", INT))


@pytest.mark.parametrize(
    ("name", "values", "printed"),
    [
        ("Int::add", (2**31 - 1, 1), "-2147483648\n"),
        ("Array::rev", ([1, 2],), "2\n1\n1\n2\n"),
        ("String::compare", ("b", "aa"), "(true, true, false)"),
        ("@immut/sorted_set.SortedSet::add", ([3, 1], 2), "3\n1\n2\n3\n"),
    ],
)
def test_the_model_and_the_library_agree(lab, catalogue, name, values, printed):
    case = case_of(catalogue, name, *values)
    assert case.expected.split() == printed.strip("()").replace(",", "").split()
    assert screen([case], lab, lab.configurations).outputs[case] == dict.fromkeys(lab.configurations, case.expected)
    assert lab.run(case.as_program(), "js-release").stdout == case.expected


def test_a_trap_costs_one_call_and_is_no_fault_where_every_backend_traps(lab, catalogue):
    cases = [case_of(catalogue, "Array::remove", [5, 6], at) for at in (0, 7, 1)]
    screened = screen(cases, lab, lab.configurations)
    assert [set(screened.outputs[case].values()) for case in cases] == [{"5\n6\n"}, {TRAP}, {"6\n5\n"}]
    assert not any(map(screened.wrong_on, cases))


def test_where_only_some_backends_trap_no_side_is_called_right(lab, catalogue):
    program = likeliest(
        screen([case_of(catalogue, "Array::repeat", [4, 5], -1)], lab, lab.configurations), lab, Dice(0), ()
    )
    assert (program.subjects, program.expected) == (("Array::repeat",), None)


def test_a_fault_that_every_backend_shares_is_found_by_the_model_and_shrunk(lab, catalogue):
    case = case_of(catalogue, "ArrayView::chunks", [9, 8, 7, 6, 5], 2**31 - 1)
    screened = screen([case], lab, lab.configurations)
    assert len(set(screened.outputs[case].values())) == 1
    program = likeliest(screened, lab, Dice(0), ())
    assert program.subjects == ("ArrayView::chunks",)
    assert len(program.listing) < len(case.as_program().listing)
    assert lab.run(program, "js-release").stdout != program.expected


def test_mathematics_may_be_off_by_the_tolerance_and_no_more(catalogue):
    case, right = case_of(catalogue, "@math.exp", 1.0), math.e
    assert case.is_right(repr(right + TOLERANCE_ULPS * math.ulp(right)))
    assert not case.is_right(repr(right + (TOLERANCE_ULPS + 1) * math.ulp(right)))
    assert not case.is_right(TRAP)


@pytest.mark.parametrize("wrong", [-1.0, 2.7182, 2.71829, 1e300, math.inf, -math.inf, math.nan])
def test_a_wrong_answer_of_mathematics_becomes_a_comparison_that_only_it_fails(catalogue, wrong):
    program = case_of(catalogue, "@math.exp", 1.0).as_comparison(repr(wrong))
    operator, limit = program.listing.split("(1.0) ")[1].split(")\n")[0].split()
    holds = (lambda x: x < float(limit)) if operator == "<" else (lambda x: x > float(limit))
    slack = TOLERANCE_ULPS * math.ulp(math.e)
    assert (holds(math.e - slack), holds(math.e + slack), holds(wrong)) == (True, True, False)


def test_a_list_that_the_compiler_stores_wrongly_is_not_blamed_on_the_function_that_takes_it(lab, catalogue):
    case = case_of(catalogue, "ReadOnlyArray::iter", [2, 5, 6], item=UINT16)
    screened = screen([case], lab, ["wasm-release"])
    assert screened.wrong_on(case)
    program = likeliest(screened, lab, Dice(0), ())
    assert (program.subjects, ".iter()" in program.listing) == ((), False)


@pytest.mark.parametrize(
    ("name", "values"), [("Int::div", (1, 0)), ("Int::shl", (1, 32)), ("Double::compare", (math.nan, 1.0))]
)
def test_what_the_library_leaves_open_is_not_called(catalogue, name, values):
    with pytest.raises(Unalike):
        _ = case_of(catalogue, name, *values).expected


def test_only_integers_are_put_in_order_by_the_model(catalogue):
    assert catalogue.method(of("FixedArray", INT), "sort")
    assert not catalogue.method(of("FixedArray", STRING), "sort")
    assert not catalogue.method(of("FixedArray", DOUBLE), "sort")


def test_a_known_fault_takes_its_wrappers_with_it(lab, catalogue):
    left = {each.name for each in Catalogue(lab.library, {"BigInt::to_int"}).functions}
    gone = {each.name for each in catalogue.functions} - left
    assert {"BigInt::to_int", "BigInt::to_int16"} <= gone
    assert "BigInt::add" in left


def test_a_seed_gives_the_same_calls_and_some_collections_have_a_history(catalogue):
    cases = list(draw_cases(catalogue, Dice(1), 1))
    assert [each.body for each in cases] == [each.body for each in draw_cases(catalogue, Dice(1), 1)]
    assert max(len(list(calls_in(each.call))) for each in cases) > 4


def test_a_suspect_is_called_out_of_its_turn(catalogue):
    assert "@math.cosh" not in {each.name for each in functions_of(catalogue, 1)}
    calls = [
        each for each in draw_cases(catalogue, Dice(1), 1, ["@math.cosh"]) if each.call.function.name == "@math.cosh"
    ]
    assert len(calls) > 50


def test_28_turns_in_a_row_take_each_function_once(catalogue):
    taken = [function.name for turn in range(1000, 1028) for function in functions_of(catalogue, turn)]
    assert sorted(taken) == sorted(function.name for function in catalogue.functions)


def test_the_page_lists_what_is_not_defined_alike():
    rows = [f"| {rule.what} | {rule.reason} | {rule.treatment} |" for rule in RULES]
    assert "\n".join(rows) in PAGE.read_text(encoding="utf-8")
