import pytest

from tests.worker.targets.moonbit.running.results import printed, stopped, subject, unbuilt
from worker.targets.moonbit.running.preserving import outcome
from worker.targets.moonbit.running.symptoms import symptoms_of

CONTROL = printed("js-debug", "5\n")


def outcome_after(original, candidate, expected=("1\n", "5\n")):
    """js-release fails as `original`, beside a js-debug that works. A result not in `candidate` must not be run."""
    (target,) = symptoms_of([printed("js-debug", "1\n"), original], subject(expected[0]))
    return outcome(target, subject(expected[1]), {result.name: result for result in candidate}.__getitem__)


@pytest.mark.parametrize(
    ("candidate", "result"),
    [
        ([unbuilt("js-release"), CONTROL], "kept"),
        ([unbuilt("js-release", message="another crash")], "lost"),
        ([unbuilt("js-release", "rejected")], "lost"),
        ([printed("js-release", "5\n")], "lost"),
        ([unbuilt("js-release"), unbuilt("js-debug")], "lost"),
        ([unbuilt("js-release"), printed("js-debug", "6\n")], "lost"),
        ([stopped("js-release", "timed-out")], "undetermined"),
        ([unbuilt("js-release"), stopped("js-debug", "host-error")], "undetermined"),
    ],
)
def test_a_crash_is_kept_only_with_its_message_and_working_controls(candidate, result):
    assert outcome_after(unbuilt("js-release"), candidate) == result


@pytest.mark.parametrize("expected", [("1\n", "5\n"), (None, None)], ids=["reference", "pair"])
@pytest.mark.parametrize(
    ("candidate", "result"),
    [
        ([printed("js-release", "6\n"), CONTROL], "kept"),
        ([printed("js-release", "5\n"), CONTROL], "lost"),
        ([printed("js-release", "6\n"), printed("js-debug", "6\n")], "lost"),
        ([stopped("js-release", "malformed-output")], "lost"),
        ([printed("js-release", "6\n"), stopped("js-debug", "output-limit")], "undetermined"),
    ],
)
def test_a_difference_is_kept_only_between_the_same_two(candidate, result, expected):
    assert outcome_after(printed("js-release", "2\n"), candidate, expected) == result


def test_an_edited_text_that_every_configuration_rejects_shows_nothing():
    rejected = unbuilt("js-debug", "rejected")
    (target,) = symptoms_of([rejected], subject(known_valid=True))
    assert outcome(target, subject(known_valid=True), lambda _: rejected) == "kept"
    assert outcome(target, subject(known_valid=False), lambda _: rejected) == "lost"


@pytest.mark.parametrize(("on_wasm", "result"), [("5\n", "kept"), ("6\n", "lost")])
def test_a_backend_is_not_blamed_once_it_is_the_other_side_that_is_wrong(on_wasm, result):
    original = [printed("wasm-gc-debug", "1\n"), printed("wasm-debug", "1\n"), printed("js-debug", "2\n")]
    (target,) = symptoms_of(original, subject())
    candidate = [printed("wasm-gc-debug", "5\n"), printed("wasm-debug", on_wasm), printed("js-debug", "6\n")]
    assert outcome(target, subject(), {each.name: each for each in candidate}.__getitem__) == result
