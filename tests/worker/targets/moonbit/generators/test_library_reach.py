"""`library` makes and notices each kind of fault that users report, on the releases that have one."""

from dataclasses import replace

import pytest

from broker.model.messages import Examine, MoonBitWork
from broker.model.settings import Generation, Plan
from tests.worker.targets.moonbit.generators.test_library import case_of
from worker.dice import Dice
from worker.targets.moonbit.generators.interfaces.numbers import colliding_key
from worker.targets.moonbit.generators.library import Library, drawing
from worker.targets.moonbit.generators.library.budget import BudgetedCompiler
from worker.targets.moonbit.generators.library.cases import RESULT, LibraryCase, program_of
from worker.targets.moonbit.generators.library.catalogue import catalogue_of
from worker.targets.moonbit.generators.library.choosing import program_to_hand_in
from worker.targets.moonbit.generators.library.screening import screen, screen_sample
from worker.targets.moonbit.generators.library.terms import CallTerm, LiteralTerm
from worker.targets.moonbit.generators.library.thresholds import thresholds_of
from worker.targets.moonbit.ir.numbers import wrap
from worker.targets.moonbit.ir.types import INT64
from worker.targets.moonbit.semantics.models.contract import BackendsMayDiffer
from worker.targets.moonbit.semantics.models.regex_matching import PatternTest, compiled

ON_JS = ("js-release",)
_MOST_SAMPLES = 8


@pytest.fixture
def only(monkeypatch):
    """Give every turn to the functions of these names."""

    def choose(*names):
        monkeypatch.setattr(drawing, "functions_of", lambda catalogue, *_: list(map(catalogue.named, names)))

    return choose


def blamed(compiler, seed, faulty=frozenset()):
    cases = drawing.draw(catalogue_of(compiler.library, faulty), Dice(seed), seed).cases
    screened = screen_sample(cases, BudgetedCompiler(compiler), compiler.configurations)
    wrong = (case for case in screened.outputs if screened.wrong_on(case) and not case.breach)
    return {subject for case in wrong for subject in case.as_program().subjects}


def on_may(*row):
    return pytest.param("may", *row, marks=pytest.mark.full)


@pytest.mark.parametrize(
    ("release", "function", "subject"),
    [
        pytest.param("compiler", "Char::is_numeric", "Char::is_numeric", marks=pytest.mark.full),
        ("compiler", "Float::json_text_law", "Float::json_text_law"),
        pytest.param("compiler", "@json.parse (numbers)", "@json.parse (very long numerals)", marks=pytest.mark.full),
        pytest.param("compiler", "@string.Regex::execute", "@string.Regex (ignoring case)", marks=pytest.mark.full),
        pytest.param("compiler", "@diff.Diff::group_law", "@diff.Diff::group_law", marks=pytest.mark.full),
        on_may("String::find_by", "String::find_by"),
        on_may("@json.parse (numbers)", "@json.parse (numbers)"),
        on_may("@string.parse_double", "@string.parse_double"),
        on_may("@immut/vector.Vector::length", "@immut/vector.Vector::get_law"),
    ],
)
def test_a_few_samples_of_a_function_find_its_fault(request, only, release, function, subject):
    compiler = request.getfixturevalue(release)
    only(function)
    assert any(subject in blamed(compiler, seed) for seed in range(_MOST_SAMPLES))


def test_a_known_aspect_leaves_the_rest_of_its_function_to_be_tested(compiler, only):
    only("@math.acoshf")
    plain, outside = "@math.acoshf", "@math.acoshf (outside its domain)"
    assert blamed(compiler, 0, frozenset([plain])) == {outside}
    assert outside not in (subjects := blamed(compiler, 0, frozenset([outside]))) and plain in subjects


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "values", "subject"),
    [
        ("@string.Regex::split", (compiled(r"b+|(?i:x[^a]{1,2})"), "cxAx"), "@string.Regex (ignoring case)"),
        ("lexmatch", (PatternTest("lexmatch", ("b", "x?(?i:[^a])+")), "aa"), 're"…" (ignoring case)'),
    ],
)
def test_a_faulty_pattern_is_made_small_and_blamed_on_what_it_still_needs(compiler, name, values, subject):
    case = case_of(catalogue_of(compiler.library, frozenset()), name, *values)
    program = program_to_hand_in(screen([case], compiler, ON_JS), BudgetedCompiler(compiler), Dice(0), ())
    assert (program.subjects, '(?i:[^a])"' in program.listing) == ((subject,), True)
    assert len(program.listing) < 120
    assert compiler.run(program, "js-release").stdout != program.expected


@pytest.mark.full
def test_a_collection_that_only_iterates_rightly_gets_a_case_for_the_way_that_fails(may):
    catalogue = catalogue_of(may.library, frozenset())
    call = case_of(catalogue, "@immut/vector.Vector::concat", list(range(17)), list(range(17))).call
    for _ in range(6):
        call = CallTerm(call.function, (call, call.args[1]))
    case = LibraryCase(call, (RESULT,), True, catalogue)
    screened = screen_sample([case], BudgetedCompiler(may), ON_JS)
    wrong = {each.call.function.bare_name for each in screened.outputs if screened.wrong_on(each)}
    assert {"get_law", "at_law"} <= wrong and wrong.isdisjoint({"concat", "fold_law"})


def test_the_sign_of_a_zero_is_judged_apart(compiler):
    case = case_of(catalogue_of(compiler.library, frozenset()), "@math.sin", -0.0)
    (sign,) = case.with_its_sign()
    assert (sign.expected, sign.aspects) == ("true\n", ["@math.sin (the sign of zero)"])
    assert compiler.run(sign.as_program(), "js-release").stdout == "true\n"


def test_a_collection_can_be_passed_to_its_own_method(compiler):
    case = case_of(catalogue_of(compiler.library, frozenset()), "Array::append", [1, 2], [3])
    (function,) = drawing._with_its_receiver_twice(case.call.function)
    twice = replace(case, call=CallTerm(function, case.call.args[:1]), shown=(RESULT, 0))
    assert "a.append(a)" in twice.body
    assert compiler.run(twice.as_program(), "js-release").stdout == twice.expected == "1\n2\n1\n2\n"


def test_colliding_keys_collide(compiler):
    keys = [wrap(colliding_key(at), INT64) for at in (0, 3, 1)]
    program = program_of([f"println(Hash::hash({key}L) == Hash::hash({keys[0]}L))" for key in keys[1:]], None)
    assert compiler.run(program, "wasm-gc-debug").stdout == "true\nfalse\n"


def test_each_area_has_the_constants_of_its_own_source(compiler):
    assert 32**3 in thresholds_of(compiler.library, "@immut/vector").sizes
    assert 800 in thresholds_of(compiler.library, "@string").sizes
    assert 800 not in thresholds_of(compiler.library, "@deque").sizes
    assert 0x40862E42 in thresholds_of(compiler.library, "@math.cosh").integers
    assert 0x40862E42 not in thresholds_of(compiler.library, "@math.atan").integers


@pytest.mark.slow
def test_a_focus_chooses_the_functions_and_the_facts_count_them(compiler):
    source = Library()
    assert [source.serves(focus) for focus in ((), ("maps",), ("json",), ("match-guards",))] == [True] * 3 + [False]
    work = MoonBitWork(
        generation=Generation(focus=("bigint",)), plan=Plan(toolchain=compiler.toolchain, configurations=ON_JS)
    )
    facts = source.search(Examine(work=work, index=0, seed=0, keep_consistent=False), work, compiler).facts
    assert facts.tried == facts.in_focus > facts.judged > facts.tried * 0.8


def test_no_call_is_expected_to_raise_unless_its_program_can_catch_that(compiler):
    catalogue = catalogue_of(compiler.library, frozenset())

    def of_no_text(name):
        function = catalogue.named(name)
        empty = LiteralTerm(function.parameters[0].type, '""', lambda _: "")
        return LibraryCase(
            CallTerm(replace(function, parameters=function.parameters[:1]), (empty,)), (RESULT,), False, catalogue
        )

    assert of_no_text("@string.parse_double").expected == "raised\n"
    with pytest.raises(BackendsMayDiffer):
        _ = of_no_text("@json.parse (numbers)").expected
