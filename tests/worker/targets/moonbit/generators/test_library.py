"""`library`, on the real compiler and its own standard library."""

import math
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from worker.dice import Dice
from worker.targets.moonbit.generators.library.budget import BudgetedCompiler
from worker.targets.moonbit.generators.library.cases import RESULT, TRAP, LibraryCase, all_shown
from worker.targets.moonbit.generators.library.catalogue import Catalogue, catalogue_of, filled_in
from worker.targets.moonbit.generators.library.checked_signatures import LISTED, listing
from worker.targets.moonbit.generators.library.choosing import program_to_hand_in
from worker.targets.moonbit.generators.library.drawing import TURNS_OF_A_ROUND, draw, functions_of
from worker.targets.moonbit.generators.library.examples import Examples
from worker.targets.moonbit.generators.library.exclusions import EXCLUSIONS
from worker.targets.moonbit.generators.library.gaps import Gap
from worker.targets.moonbit.generators.library.literals import term_for
from worker.targets.moonbit.generators.library.same_code import same_code_of
from worker.targets.moonbit.generators.library.screening import screen
from worker.targets.moonbit.generators.library.terms import CallTerm, calls_in
from worker.targets.moonbit.ir.types import DOUBLE, INT, STRING, UINT16, of, variable
from worker.targets.moonbit.semantics.models.contract import BackendsMayDiffer, Breach
from worker.targets.moonbit.semantics.models.mathematics import TOLERANCE_ULPS
from worker.targets.moonbit.semantics.models.shapes import as_units

PAGE = Path(__file__).parents[5] / "worker/targets/moonbit/generators/library/README.md"


@pytest.fixture(scope="module")
def catalogue(compiler):
    return catalogue_of(compiler.library, frozenset())


def case_of(catalogue, name, *values, item=INT):
    function = filled_in(next(each for each in catalogue.functions if each.name == name), {}, item)
    function = replace(function, parameters=function.parameters[: len(values)])
    args = (term_for(value, each.type, catalogue) for value, each in zip(values, function.parameters, strict=True))
    return LibraryCase(CallTerm(function, tuple(args)), all_shown(function), False, catalogue)


@pytest.mark.parametrize(
    ("name", "values", "printed"),
    [
        ("Int::add", (2**31 - 1, 1), "-2147483648\n"),
        ("Array::rev", ([1, 2],), "2\n1\n1\n2\n"),
        ("String::compare", ("b", "aa"), "-1"),
        ("String::clamped_view", (as_units("a😀b"), 2, 9), "b"),
        ("@v128.i8x16_add_sat_s", (0x7F80, 0x01FF), f"{0x7F80} 0"),
        ("@immut/vector_map.VectorMap::add", ([(3, 1), (2, 2)], 3, 9), "2 3 9 2 2  2 3 1 2 2"),
        ("@lazy_list.LazyList::drop", ([1, 2, 3], 2), "3"),
        ("@diff.edit_distance_str", ("kitten", "sitting"), "3"),
        ("@immut/sorted_set.SortedSet::add", ([3, 1], 2), "3 1 2 3  2 1 3"),
    ],
)
def test_the_model_and_the_library_agree(compiler, catalogue, name, values, printed):
    case = case_of(catalogue, name, *values)
    assert case.expected.split() == printed.split()
    assert screen([case], compiler, compiler.configurations).outputs[case] == dict.fromkeys(
        compiler.configurations, case.expected
    )
    assert compiler.run(case.as_program(), "js-release").stdout == case.expected


def test_a_trap_costs_one_call_and_is_no_fault_where_every_backend_traps(compiler, catalogue):
    cases = [case_of(catalogue, "Array::remove", [5, 6], at) for at in (0, 7, 1)]
    screened = screen(cases, compiler, compiler.configurations)
    assert [set(screened.outputs[case].values()) for case in cases] == [{"5\n6\n"}, {TRAP}, {"6\n5\n"}]
    assert not any(map(screened.wrong_on, cases))


def test_where_only_some_backends_trap_no_side_is_called_right(compiler, catalogue):
    screened = screen([case_of(catalogue, "Array::fill", [4, 5, 6], 7, 2, 1)], compiler, compiler.configurations)
    program = program_to_hand_in(screened, BudgetedCompiler(compiler), Dice(0), ())
    assert (program.subjects[0], program.expected) == ("Array::fill", None)
    assert program.outside_contract == Breach.RANGE.value


def test_a_fault_that_every_backend_shares_is_found_by_the_model_and_shrunk(compiler, catalogue):
    case = case_of(catalogue, "ArrayView::chunks", [9, 8, 7, 6, 5], 2**31 - 1)
    screened = screen([case], compiler, compiler.configurations)
    assert len(set(screened.outputs[case].values())) == 1
    program = program_to_hand_in(screened, BudgetedCompiler(compiler), Dice(0), ())
    assert (program.subjects[0], program.outside_contract) == ("ArrayView::chunks", "")
    assert len(program.listing) < len(case.as_program().listing)
    assert compiler.run(program, "js-release").stdout != program.expected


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


def test_a_list_that_the_compiler_stores_wrongly_is_not_blamed_on_the_function_that_takes_it(may):
    compiler, catalogue = may, catalogue_of(may.library, frozenset())
    case = case_of(catalogue, "ReadOnlyArray::iter", [2, 5, 6], item=UINT16)
    screened = screen([case], compiler, ["wasm-release"])
    assert screened.wrong_on(case)
    program = program_to_hand_in(screened, BudgetedCompiler(compiler), Dice(0), ())
    assert (program.subjects, ".iter()" in program.listing) == ((), False)


@pytest.mark.parametrize(
    ("name", "values"), [("Int::div", (1, 0)), ("Int::shl", (1, 32)), ("Double::compare", (math.nan, 1.0))]
)
def test_what_the_library_leaves_open_is_not_called(catalogue, name, values):
    with pytest.raises(BackendsMayDiffer):
        _ = case_of(catalogue, name, *values).expected


def test_only_integers_are_put_in_order_by_the_model(catalogue):
    assert catalogue.method(of("FixedArray", INT), "sort")
    assert not catalogue.method(of("FixedArray", STRING), "sort")
    assert not catalogue.method(of("FixedArray", DOUBLE), "sort")


def test_the_model_puts_shorter_text_first(compiler, catalogue):
    function = next(each for each in catalogue.functions if each.name == "@hashmap.HashMap::to_array")
    function = filled_in(function, {variable("K"): STRING})
    table = term_for([("abc", 2), ("中", 1), ("b", 3)], function.parameters[0].type, catalogue)
    case = LibraryCase(CallTerm(function, (table,)), (RESULT,), False, catalogue)
    assert case.expected.split() == ["b", "3", "中", "1", "abc", "2"]
    assert compiler.run(case.as_program(), "js-release").stdout == case.expected


def test_a_fault_has_one_name_whichever_alias_shows_it(compiler, catalogue):
    assert case_of(catalogue, "Array::sub", [1], 0).as_program().subjects[0] == "Array::exact_view"
    left = {each.name for each in Catalogue(compiler.library, {"Array::view"}).functions}
    assert left.isdisjoint({"Array::view", "Array::sub", "Array::exact_view"})


def test_of_the_real_library_only_what_touches_the_machine_is_skipped(catalogue):
    impure = {name for name, gap in catalogue.gaps if gap is Gap.IMPURE}
    assert {name for name in impure if not name.startswith(("@env.", "@bench."))} == {
        "@argparse.Command::parse", "@argparse.parse", "@random.Rand::new",
    }  # fmt: skip
    assert {"@env.now", "@env.set_env_var", "@bench.monotonic_clock_start"} <= impure
    assert {"@math.sin", "BigInt::pow", "@encoding/utf8.decode", "Map::set", "@random.Rand::int"} <= catalogue.public


@pytest.mark.full
def test_the_list_of_checked_signatures_is_that_of_the_pinned_releases(compiler, may, february):
    assert LISTED.read_text(encoding="utf-8") == listing(each.library for each in (compiler, may, february))


def test_a_call_that_the_compiler_refuses_costs_only_itself_and_is_told(compiler, catalogue):
    sound = case_of(catalogue, "Int::abs", -1)
    gone = replace(sound, call=replace(sound.call, function=replace(sound.call.function, name="Int::no_such")))
    screened = screen([gone, sound], compiler, compiler.configurations)
    assert (screened.gaps, list(screened.outputs)) == ([("Int::no_such", Gap.REFUSED)], [sound])


def test_on_moon_shrinking_stops_when_the_sample_has_used_its_builds(compiler, catalogue):
    builds = []

    def run(program, configuration, start):
        builds.extend([configuration] * (not start))
        return compiler.run(program, configuration, start)

    budget = BudgetedCompiler(
        SimpleNamespace(toolchain="moon", configurations=compiler.configurations, run=run, is_late=lambda: False)
    )
    case = case_of(catalogue, "Array::fill", list(range(30)), 77, 29, 28)
    for _ in range(4):
        screened = screen([case], budget, compiler.configurations)
    assert program_to_hand_in(screened, budget, Dice(0), ()).subjects[0] == "Array::fill"
    assert len(builds) <= 13


@pytest.mark.slow
@pytest.mark.parametrize(("release", "least_checked"), [("compiler", 1340), ("may", 1080)])
def test_no_example_of_the_library_contradicts_a_model(release, least_checked, request):
    examples = Examples(request.getfixturevalue(release).library)
    every = examples.every()
    assert [each for each in every if not each.agrees] == []
    assert len(every) > 7000
    assert len({name for each in every for name in each.models}) > least_checked


@pytest.mark.parametrize(
    ("name", "values", "breach"),
    [
        ("Array::new", (-1,), Breach.NEGATIVE),
        ("FixedArray::blit_to", ([1], [2], -1), Breach.NEGATIVE),
        ("Array::make", (2**31 - 1, 0), Breach.ABSURD),
        ("Array::remove", ([1], 1), Breach.INDEX),
        ("Array::chunks", ([1], 0), Breach.NOT_POSITIVE),
        ("Int::to_string", (5, 37), Breach.RADIX),
        ("BigInt::from_string", (" ",), Breach.MALFORMED),
        ("Array::chunks", ([1], 2**31 - 1), None),
        ("Array::repeat", ([1], 6000), None),
        # Their documentation says what these give.
        ("@deque.Deque::truncate", ([1], -1), None),
        ("String::get_view", ("a", 5), None),
    ],
)
def test_a_call_is_outside_its_contract_with_or_without_a_model(catalogue, name, values, breach):
    case = case_of(catalogue, name, *values)
    assert case.breach == (breach.value if breach else "")
    if breach in (Breach.NEGATIVE, Breach.RADIX):
        call = replace(case.call, function=replace(case.call.function, model_name=None))
        assert replace(case, call=call).breach == breach.value


def test_only_the_source_makes_two_functions_one(compiler):
    group_of = same_code_of(compiler.library).group_of
    assert group_of("ReadOnlyArray::chunks") == ["Array::chunks", "ArrayView::chunks", "ReadOnlyArray::chunks"]
    assert group_of("Int64::to_float") == ["Float::from_int64", "Int64::to_float"]
    assert group_of("@deque.Deque::chunks") == ["@deque.Deque::chunks"]
    assert group_of("BigInt::to_int16") == ["BigInt::to_int16"]


def test_a_store_that_the_compiler_gets_wrong_is_one_program_whichever_function_shows_it(compiler, catalogue):
    def handed_in(name):
        case = case_of(catalogue, name, [3, 3], 1, 5, item=UINT16)
        return program_to_hand_in(screen([case], debug, ["wasm-debug"]), BudgetedCompiler(debug), Dice(0), ())

    debug = SimpleNamespace(
        toolchain=compiler.toolchain, configurations=("wasm-debug",), run=compiler.run, is_late=compiler.is_late
    )
    assert handed_in("Array::set") == handed_in("MutArrayView::set")
    assert handed_in("Array::set").subjects == ()


def test_a_late_sample_stops_and_says_what_it_left_out(compiler, catalogue):
    late = BudgetedCompiler(
        SimpleNamespace(toolchain=compiler.toolchain, configurations=(), run=compiler.run, is_late=lambda: True)
    )
    cases = [case_of(catalogue, "Array::remove", [5], 7), case_of(catalogue, "Int::abs", -1)]
    screened = screen(cases, late, compiler.configurations)
    assert screened.outputs == {cases[0]: {compiler.configurations[0]: TRAP}}
    assert set(screened.gaps) == {("Array::remove", Gap.LATE), ("Int::abs", Gap.LATE)}


def test_a_known_fault_takes_its_wrappers_with_it(compiler, catalogue):
    left = {each.name for each in Catalogue(compiler.library, {"BigInt::to_int"}).functions}
    gone = {each.name for each in catalogue.functions} - left
    assert {"BigInt::to_int", "BigInt::to_int16"} <= gone
    assert "BigInt::add" in left


def test_a_seed_gives_the_same_calls_and_some_collections_have_a_history(catalogue):
    cases = draw(catalogue, Dice(1), 1).cases
    assert [each.body for each in cases] == [each.body for each in draw(catalogue, Dice(1), 1).cases]
    assert max(len(list(calls_in(each.call))) for each in cases) > 4


def test_a_suspect_is_called_out_of_its_turn(catalogue):
    assert "@math.cosh" not in {each.name for each in functions_of(catalogue, 1)}
    calls = [
        each for each in draw(catalogue, Dice(1), 1, ["@math.cosh"]).cases if each.call.function.name == "@math.cosh"
    ]
    assert len(calls) > 50


def test_a_round_of_turns_takes_each_function_once(catalogue):
    taken = [
        function.name for turn in range(1000, 1000 + TURNS_OF_A_ROUND) for function in functions_of(catalogue, turn)
    ]
    assert sorted(taken) == sorted(function.name for function in catalogue.functions)


def test_the_page_lists_what_is_not_defined_alike():
    rows = [f"| {rule.what} | {rule.reason} | {rule.treatment} |" for rule in EXCLUSIONS]
    assert "\n".join(rows) in PAGE.read_text(encoding="utf-8")
