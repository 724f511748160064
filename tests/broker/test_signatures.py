import pytest

from broker.records import Signature
from broker.signatures import explains, finding_id, is_same_bug, names_its_bug

WASM = ("wasm-debug", "wasm-release")
DOWN = ("a range that counts down",)


def reduced(kind="wrong-output", configurations=WASM, message="", essence=DOWN):
    return Signature(kind, configurations, message, ("a loop", *essence), essence)


@pytest.mark.parametrize(
    "other",
    [
        reduced("hang", message="run"),
        reduced("runtime-crash", message="wasm trap"),
        reduced(configurations=("wasm-release",)),
    ],
)
def test_one_wrong_computation_is_one_bug_however_it_ends(other):
    assert is_same_bug(reduced(), other)
    assert finding_id(reduced()) == finding_id(other)


@pytest.mark.parametrize(
    "other",
    [
        reduced(configurations=("js-debug",)),
        reduced(essence=("`round`",)),
        reduced(message="side effects are reordered"),
        reduced("hang", message="build"),
        reduced("invalid-artifact", message="type mismatch"),
        reduced(essence=()),
    ],
)
def test_another_backend_construct_or_manner_is_another_bug(other):
    assert not is_same_bug(reduced(), other)
    assert not is_same_bug(other, reduced())
    assert finding_id(reduced()) != finding_id(other)


def test_a_construct_that_only_holds_another_makes_no_new_bug():
    assert is_same_bug(reduced(essence=(*DOWN, "a view")), reduced())


def test_a_crash_is_known_by_its_place_unless_it_names_none():
    assert names_its_bug(Signature("compiler-crash", WASM, 'link: Assert_failure("mir/tag.ml", 26, N)'))
    bare = [reduced("compiler-crash", message=text) for text in ("link: Not_found", 'link: Key_not_found("NAME")')]
    assert not any(map(names_its_bug, bare))
    assert is_same_bug(*bare)
    assert not is_same_bug(bare[0], reduced("compiler-crash", message="link: Not_found", essence=("`defer`",)))


def test_an_unreduced_failure_is_explained_only_if_it_has_every_part_and_fails_alike():
    seen = Signature("wrong-output", WASM, "", ("a field", "a loop", *DOWN))
    assert explains(reduced(), seen)
    assert not explains(reduced(essence=("`defer`",)), seen)
    assert not explains(reduced(configurations=("wasm-debug",)), seen)


@pytest.mark.parametrize(
    "message", ["link: the compiler exited with status N", 'Invalid_argument("index out of bounds")']
)
def test_a_stock_message_does_not_name_its_bug(message):
    assert not names_its_bug(Signature("compiler-crash", ("js-debug",), message))
