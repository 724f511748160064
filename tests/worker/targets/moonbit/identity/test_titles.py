import pytest

from broker.model.programs import one_file
from tests.worker.targets.moonbit.identity.programs import reduced
from worker.targets.moonbit.identity import FailureFacts, finding_id, title
from worker.targets.moonbit.identity.catalogue import RANKS
from worker.targets.moonbit.identity.places import places
from worker.targets.moonbit.identity.vocabulary import WORDS
from worker.targets.moonbit.toolchains import NPM_CONFIGURATIONS

UNUSED = "#valtype\nenum S { A }\nfn main { ignore(A) }"


@pytest.mark.parametrize(
    ("failing", "words"),
    [
        (NPM_CONFIGURATIONS, "wasm-gc, wasm and js"),
        (NPM_CONFIGURATIONS[1::2], "release builds of wasm-gc, wasm and js"),
        (["js-release"], "js-release"),
        (["js-debug", "wasm-debug", "wasm-release", "wasm-gc-release"], "wasm-gc-release, wasm and js-debug"),
    ],
)
def test_places_are_named_as_a_person_would(failing, words):
    assert places(set(failing), set(NPM_CONFIGURATIONS)) == words


def test_every_code_has_words():
    assert RANKS.keys() <= WORDS.keys()


def test_rewording_changes_the_title_and_not_the_id(monkeypatch):
    before = reduced(UNUSED, stdout="2\n")
    old_title, old_id = title(FailureFacts(before.signatures, before.results, one_file(UNUSED))), finding_id(before.own)
    for code, words in WORDS.items():
        monkeypatch.setitem(WORDS, code, words.upper())
    after = reduced(UNUSED, stdout="2\n")
    assert title(FailureFacts(after.signatures, after.results, one_file(UNUSED))) != old_title
    assert finding_id(after.own) == old_id
