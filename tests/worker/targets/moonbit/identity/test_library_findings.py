"""When two failures of library calls are one bug."""

from broker.model.records import Signature
from worker.targets.moonbit.identity import DISAGREEMENT, explains, finding_id, is_same_bug, of_function, same_code_as

CHUNKS = ("Array::chunks", "ArrayView::chunks")


def failure(name, same_code=(), kind="wrong-output", message=""):
    return of_function(Signature(kind, ("js-debug",), message), [name, *map(same_code_as, same_code)])


def are_one(one, other):
    (answer,) = {rule(*pair) for rule in (is_same_bug, explains) for pair in ((one, other), (other, one))}
    return answer


def test_a_stored_finding_attracts_every_function_with_its_code_and_keeps_its_id():
    stored = failure("Array::chunks")
    assert are_one(stored, failure("ArrayView::chunks", CHUNKS))
    assert not are_one(stored, failure("@deque.Deque::chunks", ["@deque.Deque::chunks"]))
    assert finding_id(stored) == finding_id(failure("Array::chunks", CHUNKS))


def test_a_call_outside_its_contract_is_another_finding_than_a_wrong_answer():
    outside = failure("Array::chunks", CHUNKS, "outside-contract", DISAGREEMENT)
    assert are_one(outside, failure("ArrayView::chunks", CHUNKS, "outside-contract"))
    for inside in (failure("Array::chunks", CHUNKS), failure("Array::chunks", CHUNKS, message=DISAGREEMENT)):
        assert not are_one(outside, inside)
        assert finding_id(outside) != finding_id(inside)


def test_a_function_at_another_width_is_the_same_bug_only_if_it_fails_alike():
    wrong = failure("Bool::to_uint16")
    assert is_same_bug(wrong, failure("Bool::to_uint64"))
    assert not is_same_bug(wrong, failure("Bool::to_uint64", kind="hang", message="run"))


def test_two_aspects_of_a_function_are_two_bugs():
    assert not are_one(failure("@math.acoshf"), failure("@math.acoshf (outside its domain)"))
    assert not are_one(failure("@string.Regex (ignoring case)"), failure('re"…" (ignoring case)'))


def test_a_fault_of_the_compilers_regular_expressions_is_one_bug_whichever_source_meets_it():
    needs = ("regex-ignoring-case",)
    elsewhere = Signature("wrong-output", ("js-debug",), "", needs, essence=needs)
    assert is_same_bug(failure('re"…" (ignoring case)'), elsewhere)
    assert not is_same_bug(failure('re"…" (surrogate pairs)'), elsewhere)
    assert not is_same_bug(failure("@string.Regex (ignoring case)"), elsewhere)
