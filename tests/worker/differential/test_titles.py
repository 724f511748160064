import pytest

from broker.records import Signature
from tests.worker.differential.results import printed
from worker.differential.signatures import LOST_EFFECT, REORDERED_EFFECTS, manner
from worker.differential.titles import places, title
from worker.toolchains import NPM_CONFIGURATIONS


@pytest.mark.parametrize(
    ("failing", "words"),
    [
        (NPM_CONFIGURATIONS, "every backend"),
        (NPM_CONFIGURATIONS[1::2], "every release build"),
        (["js-release"], "js-release"),
        (["js-debug", "wasm-debug", "wasm-release", "wasm-gc-release"], "wasm-gc-release, wasm and js-debug"),
    ],
)
def test_places_are_named_as_a_person_would(failing, words):
    assert places(set(failing), set(NPM_CONFIGURATIONS)) == words


@pytest.mark.parametrize(("stdout", "told"), [("1\n", LOST_EFFECT), ("2\n1\n", REORDERED_EFFECTS), ("1\n3\n", "")])
def test_the_manner_of_a_wrong_output(stdout, told):
    assert manner(printed("js-debug", stdout), "1\n2\n") == told


def test_a_title_says_what_is_wrong_with_what_and_where():
    signature = Signature("wrong-output", ("js-debug",), LOST_EFFECT, essence=("an unused value",))
    results = [printed("js-debug", ""), printed("wasm-debug", "1\n")]
    assert title([signature], results) == "A side effect is lost with an unused value on js-debug"
