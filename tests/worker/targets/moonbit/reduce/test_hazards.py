"""What the language leaves open, and a reduction that must keep clear of it."""

import pytest

from broker.model.programs import one_file
from broker.model.records import Signature, Symptom
from worker.reduce.search import Search
from worker.targets.moonbit.generators.text_reduction import text_form
from worker.targets.moonbit.reduce.hazards import hazards_in

RUN_ASYNC = 'fn run_async(work : async () -> Unit noraise) = "%async.run"'


@pytest.mark.parametrize(
    "code",
    [
        "fn main { println(a / b) }",
        "fn main { a %= 0L }",
        "fn main { println(a / -1) }",
        "fn main { println(a / (2 - 2)) }",
        "fn main { println(a / (2).minus(2)) }\nfn Int::minus() { }",
        "fn main { println(-0.0) }",
        'fn main { println("\\uD800") }',
        "fn main { println(physical_equal(a, b)) }",
        "fn main { println(a.hash()) }",
        "fn main { println(a.unsafe_get(3)) }",
        "fn main { for x in a { a.push(x) } }",
        "fn main { let f = Array::make }",
        "fn main { println(@math.pow(a, b)) }",
        "fn f() -> Int { proof_assert true }",
        "fn f(at~ : SourceLoc) -> Unit { }",
        "fn f() -> Int { println(1); 2 }\nlet a : Int = f()",
        RUN_ASYNC.replace("async ()", "()"),
    ],
)
def test_what_may_rightly_differ_is_a_hazard(code):
    assert hazards_in(code)


@pytest.mark.parametrize(
    "code",
    [
        'fn main { println(a / 2 + b % -7L + c / (3 : Int16) + d / 0.5); println("1/0") }',
        "fn S::push(self : S) -> Unit { }\nfn main { s.push(); println(a.length()) }",
        "// lib/main.mbt\npub let a : Int = 1\n// main.mbt\nfn main { println(@lib.a) }",
        RUN_ASYNC,
    ],
)
def test_what_is_defined_is_none(code):
    assert not hazards_in(code)


def reduced(text, status, *needed):
    symptom = Symptom(signature=Signature("wrong-output", ("js-debug",)), result="js-debug", status=status)
    form = text_form((one_file(text),), symptom)

    def fails(candidate):
        return "kept" if all(each in candidate.program.listing for each in needed) else "lost"

    search = Search(form.start, form.space, fails, limit=200)
    search.run()
    return " ".join(search.best.program.listing.split())


def test_a_wrong_output_does_not_shrink_to_a_division_by_zero_but_a_crash_may():
    text = "fn main { println(12 / 34) }\n"
    assert "0 / 1" in reduced(text, "valid", " / ")
    assert "0 / 0" in reduced(text, "compiler-crash", " / ")


def test_no_reduction_changes_the_type_of_an_intrinsic():
    best = reduced(f"{RUN_ASYNC}\nfn main {{ run_async(() => ()) }}\n", "compiler-crash", "%async.run")
    assert "async () -> Unit noraise" in best
