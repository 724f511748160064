"""What a library author is told when a hunt or an upgrade check has little or nothing to show."""

from types import SimpleNamespace

import msgspec
import pytest

from broker.errors import FarmError, NothingLeftToTest
from broker.model.programs import CallTest
from broker.model.records import Notice
from farm.report.markdown import _module_caveats, totals
from farm.report.replays import verdict_line
from worker.targets.moonbit.campaign.module import COPY, ModuleCopy, read_module
from worker.targets.moonbit.identity.ownership import title_of


def test_a_folder_with_no_module_gets_advice_that_a_hunt_accepts(tmp_path):
    with pytest.raises(FarmError, match="no MoonBit module") as raised:
        read_module(tmp_path, "module")
    assert ".mbt" not in raised.value.cure


def test_a_hunt_stops_once_each_package_is_broken_or_imports_one_that_is(tmp_path):
    (tmp_path / "moon.mod").write_text('name = "me/lib"\n')
    for name, manifest in {"a": "", "b": "", "c": 'import {\n  "me/lib/a",\n}\n'}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "moon.pkg").write_text(manifest)
        (tmp_path / name / "f.mbt").write_text("pub fn f(x : Int) -> Int { x }\n")
    module = msgspec.json.decode(read_module(tmp_path, "module").files[COPY], type=ModuleCopy)
    a, b = (Notice("skipped", "broken", "me/lib", f"{name}.mbt:2:3", (f"me/lib/{name}",), "") for name in "ab")
    module.check_something_is_left([a])
    with pytest.raises(NothingLeftToTest, match=r"a\.mbt:2:3"):
        module.check_something_is_left([a, b])


def test_a_traps_title_names_both_sides():
    statuses = dict.fromkeys(("wasm-debug", "wasm-release", "js-debug"), "runtime-crash") | {"js-release": "valid"}
    views = [SimpleNamespace(configuration=name, status=status) for name, status in statuses.items()]
    title = title_of(CallTest(file="a_test.mbt", subject="@me/lib.mean"), views)
    assert title == "wasm and js-debug: `@lib.mean` traps, but not on js-release"


@pytest.mark.parametrize(("conclusion", "reassures"), [("passes", True), ("unknown", False), ("fails", False)])
def test_a_verdict_speaks_of_what_was_compared_only_if_something_was(conclusion, reassures):
    summary = SimpleNamespace(verdict="inconclusive", modules=(), causes=(), counts={"builds": {conclusion: 1}})
    assert ("no regression" in verdict_line(summary)) == reassures


def test_the_totals_say_that_differences_count_samples():
    summary = SimpleNamespace(sample_count=11, attempted=11, seed_start=0, consistent=10, differences=1, findings="abc")
    text = next(text for label, text in totals(summary) if label == "Differences")
    assert text == "1 (9.1%) of the samples; one sample can show several findings"


def test_a_hunt_says_when_it_was_short_or_left_a_finding_unconfirmed():
    def labels(samples, state):
        return list(dict(_module_caveats(SimpleNamespace(attempted=samples, findings=[SimpleNamespace(state=state)]))))

    assert labels(1, "unconfirmed") == ["Short hunt", "Unconfirmed"]
    assert labels(20, "confirmed") == []
