"""AOT/JIT campaigns that know the right output: MLIR 16, LuaJIT, and shell scripts for two releases of a compiler."""

import shutil

import pytest
import tomli_w

from tests.end_to_end.driver import Farm, flags, read_json
from tests.end_to_end.test_aotjit import EXAMPLES, needs_mlir

# Its program for a seed is some words, and its right output is the same words.
GENERATE = 'printf "padding()\\nword$1()\\n=== right output ===\\npadding()\\nword$1()\\n"'
RELEASES = {"1": {"edit": "s/word11()/wrong/"}, "2": {"edit": "s/word1[12]()/wrong/"}, "3": {"edit": ""}}
SCRIPTS = {
    "generate": ["sh", "-c", GENERATE, "generate", "{seed}"],
    "aotExe": shutil.which("cat"),
    "aotArgs": ["{source}"],
    "jitSpec": {"cmd": "sed", "args": ["{edit}", "{source}"]},
    "toolchain": "2",
    "toolchains": RELEASES,
}


def campaign(farm, **changes):
    table = {"kind": "aotjit", "seed_start": 10, "sample_count": 3, "aotjit": SCRIPTS | changes}
    return farm.write("pairs.toml", tomli_w.dumps(table))


@pytest.fixture(scope="module")
def gated(tmp_path_factory):
    farm = Farm(tmp_path_factory.mktemp("gated"))
    return farm, farm("submit", campaign(farm), "--jobs", 1, "--baseline", "1", "--json")


def test_a_gate_blames_only_what_the_baseline_gets_right_and_names_the_wrong_side(gated):
    farm, ran = gated
    assert ran.status == 2, ran.stderr
    new, old = ran.json["findings"]
    assert (new["baseline"], new["seeds"], new["confirmed"]) == ("passes", [12], True)
    assert (old["baseline"], old["seeds"], old["reduction"]) == ("fails", [11], None)
    assert (new["title"], new["configurations"]) == ("JIT: `word12` gives a wrong result", ["jit"])
    assert farm("audit", farm.task.root).status == 0


def test_bisect_names_the_toolchains_that_brought_and_fixed_it(gated):
    farm, ran = gated
    found = farm("bisect", ran.json["findings"][0]["id"], "--toolchains", "1,2,3", "--json").json
    assert (found["introduced_in"], found["fixed_in"]) == ("aotjit@2", "aotjit@3")
    assert farm("bisect-run", found["id"], "--toolchain", "2").status == 1
    farm("bisect", found["id"], "--toolchains", "1,4").assert_refused("`4` gives no `{edit}`")
    farm("bisect", farm.task.root / "cases/case-000002", "--toolchains", "1,2").assert_refused("finding's id")


def test_an_export_fails_until_the_bug_is_fixed(gated, tmp_path):
    farm, ran = gated
    assert farm("findings", "export", tmp_path / "tests é", ran.json["findings"][0]["id"]).status == 0
    assert farm("replay", tmp_path / "tests é").status == 2
    assert farm("replay", tmp_path / "tests é", *flags("aotjit.toolchain=3")).status == 0


def test_sides_that_agree_on_a_wrong_output_are_a_finding_and_the_source_stays_whole(farm):
    both = {"aotExe": shutil.which("sed"), "aotArgs": ["{edit}", "{source}"]}
    ran = farm("submit", campaign(farm, **both), "--jobs", 1, "--json")
    (finding,) = ran.json["findings"]
    assert (ran.status, finding["confirmed"], finding["seeds"]) == (2, True, [11, 12])
    assert (farm.task.root / finding["expected"]).read_text() == (farm.task.root / finding["reproducer"]).read_text()
    assert farm("audit", farm.task.root).status == 0


@pytest.mark.full
def test_a_night_finds_a_bug_and_the_next_reports_it_fixed(farm):
    first = farm("nightly", campaign(farm), "--jobs", 1)
    assert "word12" in first.stdout, first.stderr
    second = farm("nightly", campaign(farm, toolchain="3"), "--jobs", 1)
    assert "fixed" in second.stdout.lower(), second.stderr
    assert {each["state"] for each in farm("findings", "list", "--json").json} == {"fixed"}


@pytest.mark.parametrize(
    ("changes", "phrase"),
    [
        ({"passes": ["-O1"]}, "{passes}"),
        ({"toolchain": "9"}, "aotjit.toolchains.9"),
        ({"generator": "mlir"}, "exactly one"),
        ({"jitSpec": {"cmd": "cat"}}, "changes none"),
    ],
)
def test_a_campaign_whose_placeholders_do_not_fit_is_refused(farm, changes, phrase):
    farm("submit", campaign(farm, **changes)).assert_refused(phrase)


@needs_mlir
@pytest.mark.full
def test_a_real_bug_of_mlir_is_reduced_with_its_passes(farm):
    settings = flags("seed_start=794821703", "sample_count=1", f"output.directory={farm.home / 'runs'}")
    ran = farm("submit", EXAMPLES / "mlir/hunt.toml", "--jobs", 1, "--json", *settings)
    (finding,) = ran.json["findings"]
    assert finding["title"].startswith("MLIR with --sccp: an `scf.for`") and finding["confirmed"]
    assert len(read_json(farm.task.root / farm.task.samples[0]["case"] / "case.json")["specimen"]["passes"]) > 1
    assert (farm.task.root / finding["reproducer"]).read_text().count("\n") <= 15
    assert "Right on jit." in (farm.task.root / "report.md").read_text(encoding="utf-8")
    assert farm("audit", farm.task.root).status == 0


@pytest.mark.skipif(not shutil.which("luajit"), reason="luajit is not installed")
@pytest.mark.full
def test_one_cause_in_luajit_is_one_finding(farm):
    settings = flags("sample_count=13", f"aotjit.workDir={EXAMPLES.parent}", f"output.directory={farm.home / 'runs'}")
    ran = farm("submit", EXAMPLES / "luajit/campaign.toml", "--jobs", 2, "--json", *settings)
    (finding,) = ran.json["findings"]
    assert finding["title"] == "AOT: `math.ceil` gives a wrong result"
    assert len(finding["reductions"]) > 1
