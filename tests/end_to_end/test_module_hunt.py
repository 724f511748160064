"""`farm hunt PATH`, on the real compiler."""

import json
import shlex
from pathlib import Path

import pytest

from tests.end_to_end.driver import flags

ROOT = Path(__file__).parents[2]
TWO = flags("execution.toolchain=npm", 'execution.configurations=["js-debug", "js-release"]', "seed_start=1")
KEY = """\
struct Key {
  n : Int
}
pub fn Key::new(n : Int) -> Key { { n, } }
pub impl Eq for Key with fn equal(self, other) { self.n % 2 == other.n % 2 }
pub impl Hash for Key with fn hash_combine(self, hasher) { hasher.combine_int(self.n) }
pub fn always_traps() -> Int { panic() }
pub fn home() -> String? { @env.current_dir() }
pub(open) trait Rule { fn allows(Self, Int) -> Bool }
pub fn[R : Rule] accepts(rule : R, key : Key) -> Bool { rule.allows(key.n) }
"""
PLANTED = (
    "word_count", "shout", "hex", "Header", "progress", "floor_div", "mul_mod", "Queue::", "BitSet::contains", "best",
)  # fmt: skip


def write_module(farm, files):
    for path, text in ({"moon.mod": 'name = "me/lib"\n'} | files).items():
        file = farm.home / "mon module é" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    return farm.home / "mon module é"


@pytest.mark.slow
def test_a_fault_comes_as_a_test_and_a_broken_package_costs_only_itself(farm):
    missing = 'import {\n  "moonbitlang/core/env",\n}\nimport {\n  "not/there",\n} for "test"\n'
    broken = {"broken/moon.pkg": "", "broken/a.mbt": "pub fn one() -> Int { nowhere }\n"}
    module = write_module(farm, {"keys/moon.pkg": missing, "keys/clé.mbt": KEY, **broken})
    ran = farm("hunt", module, "--jobs", 1, *TWO, *flags("sample_count=2"))
    assert ran.status == 2, ran.stderr
    summary = farm.task.summary
    (finding,) = summary["findings"]
    assert (finding["confirmed"], finding["ownership"]["owner"]) == (True, "module")
    assert "equal values hash alike" in finding["title"]
    assert {"@me/lib/keys.accepts", "@me/lib/keys.always_traps"} < set(summary["functions"]["called"])
    assert sorted(summary["functions"]["skipped"].values()) == [["@me/lib/broken.one"], ["@me/lib/keys.home"]]
    assert "a.mbt:1:23: " in (farm.task.root / "summary.json").read_text(encoding="utf-8")
    shown = farm("findings", "show", finding["id"]).stdout
    assert 'test "moonfarm: ' in shown
    assert "struct Key" not in shown and "github.com" not in shown
    assert farm("audit", farm.task.root).status == 0


@pytest.mark.parametrize(
    ("files", "more", "said"),
    [
        ({"moon.pkg": "", "a.mbt": "fn private() -> Int { 1 }\n"}, (), "nothing that a hunt can test"),
        ({"moon.pkg": "", "a.mbt": KEY}, ("--baseline", "npm"), "farm replay PATH --baseline"),
    ],
)
def test_a_hunt_that_cannot_work_is_refused_before_anything_is_made(farm, files, more, said):
    ran = farm("hunt", write_module(farm, files), *more)
    assert (ran.status, said in ran.stderr, (farm.home / "runs").exists()) == (1, True, False)


@pytest.mark.full
def test_two_minutes_find_nine_of_ten_planted_faults_and_blame_the_module(farm):
    planted = ROOT / "tests/cases/planted"
    ran = farm("hunt", planted, "--duration", "2m", *flags("execution.toolchain=npm"))
    assert ran.status == 2, ran.stderr
    findings = farm.task.summary["findings"]
    in_time = [each for each in findings if each["confirmed"] and each["found_ms"] <= 120_000]
    assert {each["ownership"]["owner"] for each in in_time} == {"module"}
    assert sum(any(f".{name}" in each["title"] for each in in_time) for name in PLANTED) >= 9
    assert len(findings) <= len(PLANTED)


@pytest.mark.full
def test_the_examples_tests_fail_when_they_are_pasted_into_it(farm):
    example = ROOT / "examples/library"
    settings = flags("execution.toolchain=npm", "generation.generator=calls", "sample_count=3", "seed_start=0")
    assert farm("hunt", example, *settings).status == 2
    shown = (farm("findings", "show", each["id"], "--json").stdout for each in farm.task.summary["findings"])
    blocks = [json.loads(each)["program"] for each in shown]
    files = {path.name: path.read_text(encoding="utf-8") for path in example.iterdir()}
    pasted = write_module(farm, files | {"found_test.mbt": "\n".join(blocks)})
    tests = json.loads(farm("replay", pasted, "--json", *flags("execution.toolchain=npm")).stdout)["tests"]
    assert len({each["name"] for each in tests if each["outcome"] != "passed"}) == len(blocks) == 3


@pytest.mark.full
def test_the_printed_command_cuts_a_librarys_fault_down_and_takes_no_side(farm):
    """Bug 34 is on wasm and wasm-gc, so most backends are wrong."""
    module = write_module(farm, {"moon.pkg": "", "a.mbt": "pub fn nearest(x : Float) -> Float { x.round() }\n"})
    settings = flags("execution.toolchain=npm", "generation.generator=calls", "sample_count=2", "seed_start=0")
    assert farm("hunt", module, *settings).status == 2
    (finding,) = farm.task.summary["findings"]
    assert finding["ownership"]["owner"] == "library"
    why_unfit = json.loads(farm("findings", "show", finding["id"], "--json").stdout)["issue"]["why_unfit"]
    assert farm(*shlex.split(why_unfit.partition("Run: farm ")[2]), "--skip-releases", "--jobs", 1).status == 0
    small = module.parent / f"small-{finding['id']}"
    assert "which is right has not been checked" in (small / "report.md").read_text(encoding="utf-8")
    assert not (small / "expected.out").exists()
