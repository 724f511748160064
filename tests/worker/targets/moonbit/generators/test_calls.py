"""`calls`: what it reads of a package, which laws it takes it to claim, and what it counts as a fault."""

import pytest

from broker.model.observations import Diagnosis, Observation
from broker.model.programs import CallTest, Package, Program
from broker.model.records import Result
from worker.dice import Dice
from worker.targets.moonbit.campaign.module import ModuleCopy
from worker.targets.moonbit.generators.calls.catalogue import Catalogue
from worker.targets.moonbit.generators.calls.drawing import Feedback, SequenceDrawer
from worker.targets.moonbit.generators.calls.examples import examples_in
from worker.targets.moonbit.generators.calls.failures import LawTally, blame, failure_in
from worker.targets.moonbit.generators.calls.harness import BROKEN, KEPT
from worker.targets.moonbit.generators.calls.omissions import Omission
from worker.targets.moonbit.generators.calls.reach import Reach
from worker.targets.moonbit.generators.calls.reading import read_interface
from worker.targets.moonbit.generators.calls.screening import TRAPPED, Trace
from worker.targets.moonbit.generators.calls.sequences import Step
from worker.targets.moonbit.generators.interfaces.constants import Thresholds
from worker.targets.moonbit.identity.ownership import ownership_of
from worker.targets.moonbit.ir.types import INT
from worker.targets.moonbit.running.call_tests import symptoms_of_test


def catalogue_of(text):
    return Catalogue(read_interface(Program(files={"a.mbt": text}, module="me/lib", packages=(Package(),))))


def laws_of(text):
    return {each.law.name for each in catalogue_of(text).targets if each.law}


def test_each_public_function_is_callable_or_has_a_reason():
    catalogue = catalogue_of("""
extern "js" fn ticks() -> Int = "() => 1"
pub fn stamp() -> Int { ticks() + 1 }
pub fn home() -> String? { @env.current_dir() }
pub async fn wait() -> Unit { () }
pub fn unsafe_first(a : Array[Int]) -> Int { a[0] }
/// If `n` is negative, the behavior is undefined.
pub fn root(n : Int) -> Int { n }
type Secret
pub fn open(secret : Secret) -> Int { 1 }
pub(open) trait Rule { fn allows(Self, Int) -> Bool }
pub fn[R : Rule] count(rule : R, each : (Int) -> Unit) -> Int { 1 }
pub fn check(rule : &Rule) -> Bool { rule.allows(1) }
fn private() -> Int { 1 }
""")
    assert catalogue.functions == ["@me/lib.check", "@me/lib.count"]
    assert {name.removeprefix("@me/lib."): cause for name, cause in catalogue.omitted.items()} == {
        "stamp": Omission.IMPURE,
        "home": Omission.IMPURE,
        "wait": Omission.ASYNC,
        "unsafe_first": Omission.UNSAFE,
        "root": Omission.UNSAFE,
        "open": Omission.NO_ARGUMENT,
    }


ID = "struct Id { n : Int } derive(Eq, Hash)\npub fn Id::parse(text : String) -> Id? { None }\n"
WRITER = 'pub fn Id::to_string(self : Id) -> String { "" }\n'


@pytest.mark.parametrize(
    ("text", "laws"),
    [
        (ID, set()),
        (ID + WRITER, {"what `to_string` gives is read back"}),
        (f"{ID}/// This is lossy.\n{WRITER}", set()),
        (ID + "pub fn Id::to_int(self : Id) -> Int { 1 }\npub fn Id::from_int(n : Int) -> Id { { n, } }", set()),
        (
            'pub fn encode(b : BytesView) -> String { "" }\npub fn decode(s : String) -> Bytes { b"" }',
            {"`decode` undoes it"},
        ),
        ('pub fn encode(b : Bytes) -> String { "" }\npub fn decode(s : String, key : Int) -> Bytes { b"" }', set()),
    ],
)
def test_a_law_is_checked_only_where_it_is_claimed(text, laws):
    assert laws_of(text) == laws


def test_a_law_by_name_that_mostly_fails_is_not_claimed():
    (law,) = (each for each in catalogue_of(ID + WRITER).targets if each.law)
    steps, tally = (Step(0, law, (0,)),), LawTally()
    tally.add(steps, [Trace((KEPT,))] * 5 + [Trace((BROKEN,))] * 2)
    assert tally.is_claimed(steps[0])
    tally.add(steps, [Trace((BROKEN,))] * 9)
    assert not tally.is_claimed(steps[0])


@pytest.mark.parametrize(
    ("remark", "number", "is_a_fault"),
    [("", 2**30, True), ("/// We don't check overflow.\n", 2**30, False), ("/// We don't check overflow.\n", 5, True)],
)
def test_a_package_that_admits_overflow_keeps_its_laws_only_with_small_numbers(remark, number, is_a_fault):
    catalogue = catalogue_of(f"{ID}{WRITER}{remark}pub fn Id::new(n : Int) -> Id {{ {{ n, }} }}\n")
    new, law = (next(each for each in catalogue.targets if text in each.code) for text in ("::new", "is Some"))
    steps = Step(0, catalogue.builders[INT][0].operation, (), number), Step(1, new, (0,)), Step(2, law, (1,))
    failure = failure_in(steps, {"js-debug": Trace(("", BROKEN))}, Reach(catalogue.interface))
    assert (failure is not None) == is_a_fault


@pytest.mark.parametrize(
    ("kind", "body", "named"),
    [
        ("BigInt", "n.compare(n + n)", ("sign",)),
        ("BigInt", "if n.compare(n + n) <= 0 { 0 } else { 1 }", ()),
        ("Int64", "n.compare(n + n)", ()),
    ],
)
def test_a_kept_comparison_is_suspect_only_where_backends_compare_apart(tmp_path, kind, body, named):
    (tmp_path / "big_js.mbt").write_text("pub impl Compare for BigInt with fn compare(self, other) { 0 }\n")
    interface = catalogue_of(f"pub fn sign(n : {kind}) -> Int {{\n  {body}\n}}\n").interface
    assert Reach(interface).kept_comparisons(interface.sources, tmp_path) == named


def test_arguments_come_from_the_modules_own_tests():
    examples = examples_in(['test {\n  ignore(Id::parse("7-up"))\n}\n/// ```\n/// Id::parse("\\u{e9}")\n/// ```\n'])
    drawn = SequenceDrawer(catalogue_of(ID), examples, Thresholds(), Feedback(), Dice(1)).draw(50)
    assert {step.value for steps, _ in drawn for step in steps} > {"7-up", "é"}


def failure_of(body, argument, *traces):
    catalogue = catalogue_of(f"pub fn f(n : Int) -> Int {{ helper(n) }}\nfn helper(n : Int) -> Int {{ {body} }}\n")
    steps = Step(0, catalogue.builders[INT][0].operation, (), argument), Step(1, catalogue.targets[0], (0,))
    reach = Reach(catalogue.interface)
    failure = failure_in(steps, dict(zip(("wasm-debug", "js-debug"), traces, strict=True)), reach)
    return failure and (failure.manner, blame(failure, reach).subject)


ONE, TWO, TRAP = Trace(("1",)), Trace(("2",)), Trace((TRAPPED,), "unreachable")


@pytest.mark.parametrize(
    ("body", "argument", "traces", "manner"),
    [
        ("n", 1, (ONE, TWO), "result"),
        ("n", 1, (TRAP, TWO), "trap"),
        ("n", 1, (ONE, ONE), None),
        ("n", 1, (TRAP, Trace((TRAPPED,), "other words")), None),
        ("n", 2**30, (TRAP, TWO), None),
        ("n / -1", -(2**31), (Trace((TRAPPED,), "wasm trap: integer overflow"), TWO), "trap"),
        ("n.hash()", 1, (ONE, TWO), None),
        ("Array::make(n, 0).capacity()", 1, (ONE, TWO), None),
        ("@math.pow(n.to_double(), 0.3).to_int()", 1, (ONE, TWO), None),
    ],
)
def test_only_what_is_defined_alike_is_compared(body, argument, traces, manner):
    assert failure_of(body, argument, *traces) == (manner and (manner, "@me/lib.f"))


def views(**statuses):
    step = Observation(command=(), timeout_ms=1, output_limit=1, status="exited", code=0)
    said = {"runtime-crash": Diagnosis("runtime-crash", "unreachable")}
    return [
        Result(configuration=name.replace("_", "-"), status=status, build=step, run=step, diagnosis=said.get(status))
        for name, status in statuses.items()
    ]


BY_BACKEND = views(js_debug="failing-tests", js_release="failing-tests", wasm_debug="valid")
BY_MODE = views(js_debug="valid", js_release="failing-tests")


@pytest.mark.parametrize(
    ("reached", "results", "owner"),
    [
        ({}, views(js_debug="failing-tests", wasm_debug="failing-tests"), "module"),
        ({"target_code": ("width",), "library_functions": ("BigInt::pow",)}, BY_BACKEND, "module"),
        ({"unchecked": ("`unsafe_get` in `f`",)}, BY_MODE, "module"),
        ({"library_functions": ("BigInt::pow",)}, BY_BACKEND, "library"),
        ({"target_code": ("width",), "library_functions": ("BigInt::pow",)}, BY_MODE, "compiler"),
        ({"kept_comparisons": ("sign",), "library_functions": ("BigInt::pow",)}, BY_BACKEND, "module"),
        ({}, BY_BACKEND, "compiler"),
    ],
)
def test_the_owner_follows_from_the_evidence(reached, results, owner):
    test = CallTest(file="a_test.mbt", subject="@me/lib.f", **reached)
    assert ownership_of(test, results, has_files_for_one_mode=False).owner == owner


@pytest.mark.parametrize(
    ("is_law", "status", "count"), [(True, "failing-tests", 1), (True, "runtime-crash", 0), (False, "failing-tests", 0)]
)
def test_what_every_backend_shares_is_a_finding_only_if_it_breaks_a_law(is_law, status, count):
    test = CallTest(file="a_test.mbt", subject="@me/lib.f", is_law=is_law)
    assert len(list(symptoms_of_test(test, views(js_debug=status, wasm_debug=status)))) == count


def test_each_package_has_a_turn_and_then_they_share_by_size():
    packages = (Package(folder="big"), Package(folder="small"), Package(folder="broken"))
    program = Program(files={f"{each.folder}/a.mbt": "" for each in packages}, module="me/lib", packages=packages)
    copy = ModuleCopy(program=program, sizes={"calls": {"me/lib/big": 90, "me/lib/broken": 50, "me/lib/small": 10}})
    turns = [next(iter(copy.subject("calls", turn, {"me/lib/broken"}).files)) for turn in range(103)]
    assert turns[:3] == ["big/a.mbt", "broken/a.mbt", "small/a.mbt"]
    assert "broken/a.mbt" not in turns[3:]
    assert 8 <= turns[3:].count("small/a.mbt") <= 12
