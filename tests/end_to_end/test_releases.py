"""The gate, bisection and export, on February's and May's real compilers."""

import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

import pytest

from tests.end_to_end.driver import flags

BUGS = Path(__file__).parents[2] / "docs/bugs"
FEBRUARY, MAY = "npm@0.1.202602253", "npm@0.1.202602255"
ON_JS = 'execution.configurations=["js-debug", "js-release"]'
# Its seed shows a trap that February's compiler does not have.
GATE = (
    "hunt",
    "--jobs",
    1,
    "--json",
    *flags(ON_JS, "seed_start=31", "sample_count=1", "generation.adapt=false"),
    *flags("generation.generator=swarm", 'generation.avoid=["range-loops", "comprehensions", "regex"]'),
)
# On the default compiler, its program compiles to JavaScript with a syntax error.
INVALID_JS = "seed_start=1620"


def bug(name):
    return BUGS / f"{name}.mbt", "--expect", BUGS / f"{name}.out"


@pytest.mark.full
def test_a_gate_blames_a_compiler_only_for_what_the_baseline_gets_right(farm):
    ran = farm(*GATE, *flags(f"execution.toolchain={MAY}"), "--baseline", FEBRUARY)
    (blamed,) = (finding for finding in ran.json["findings"] if finding["baseline"] == "passes")
    assert (ran.status, blamed["confirmed"], blamed["configurations"][0]) == (2, True, "js-debug")
    assert farm("audit", farm.task.root).status == 0
    assert farm("report", farm.task.root, "--junit", "gate.xml").status == 0
    assert ElementTree.parse(farm.home / "gate.xml").getroot().get("failures") == "1"
    assert f"1 regression against {FEBRUARY}" in (farm.task.root / "report.md").read_text().replace("\\", "")


@pytest.mark.slow
def test_a_compiler_against_itself_passes_the_gate_and_reduces_nothing(farm):
    same = farm(*GATE, *flags("execution.toolchain=npm", "output.directory=other", INVALID_JS), "--baseline", "npm")
    assert same.status == 0
    assert {(finding["baseline"], finding["reduction"]) for finding in same.json["findings"]} == {("fails", None)}
    report = (farm.home / "other" / same.json["task"] / "report.md").read_text()
    assert "original.txt)" in report and "probe_1" not in report.replace("== probe_1", "")


@pytest.mark.full
def test_a_known_or_ignored_bug_is_called_so_and_not_reduced_again(farm):
    first = farm(*GATE, *flags(INVALID_JS)).json["findings"]
    assert first and all(finding["confirmed"] and finding["tracked"] is None for finding in first)
    assert "baseline" not in first[0]
    assert farm("findings", "mark", first[0]["id"], "--ignore", "by design").status == 0
    again = farm(*GATE, *flags(INVALID_JS)).json
    states = {finding["id"]: (finding["tracked"]["state"], finding["reduction"]) for finding in again["findings"]}
    assert states == {each["id"]: ("ignored" if each is first[0] else "known", None) for each in first}
    assert {finding["count"] for finding in farm("findings", "list", "--json").json} == {2}
    assert farm("audit", farm.home / "runs" / again["task"]).status == 0


@pytest.mark.parametrize(
    ("name", "failing", "introduced", "fixed"),
    [
        ("generic-at-trait-object", [[], ["js-debug"]], MAY, None),
        ("record-pattern-in-catch", [["js-debug", "js-release"], []], None, MAY),
        ("catch-payload-without-raise", [["js-debug"], []], None, MAY),
        ("double-negation", [["js-release"], ["js-release"]], None, None),
    ],
)
@pytest.mark.full
def test_bisect_finds_and_records_when_a_bug_came_and_went(farm, name, failing, introduced, fixed):
    found = farm("bisect", *bug(name), "--toolchains", f"{FEBRUARY},{MAY}", "--json", *flags(ON_JS)).json
    assert [step["failing"] for step in found["toolchains"]] == failing
    assert (found["introduced_in"], found["fixed_in"]) == (introduced, fixed)
    (listed,) = farm("findings", "list", "--json").json
    assert (listed["id"], bool(listed["introduced_in"]), bool(listed["fixed_in"])) == (
        found["id"],
        bool(introduced),
        bool(fixed),
    )


@pytest.mark.full
def test_a_release_that_rejects_the_program_is_skipped_by_both_kinds_of_bisection(farm):
    program = farm.write(
        "new.mbt", "fn main {\n  let a = [for x in 0..<2 => x]\n  let b = -1\n  println(-b + a[0])\n}\n"
    )
    found = farm("bisect", program, "--toolchains", f"{FEBRUARY},{MAY}", "--json", *flags(ON_JS)).json
    assert (found["toolchains"][0]["outcome"], found["introduced_in"], found["fixed_in"]) == ("skipped", None, None)

    def status(*arguments):
        return farm("bisect-run", *arguments, *flags(ON_JS)).status

    assert status(program, "--toolchain", FEBRUARY) == 125
    assert [status(*bug("generic-at-trait-object"), "--toolchain", each) for each in (FEBRUARY, MAY)] == [0, 1]
    assert status("absent.mbt") == status(program, "--toolchain", "./absent") == status("--misspelt") == 125


@pytest.mark.full
def test_findings_are_filed_in_their_trackers_form_and_exported_as_tests(farm):
    for name, release in (("catch-payload-without-raise", FEBRUARY), ("variable-named-undefined", MAY)):
        assert farm("findings", "add", *bug(name), *flags(ON_JS, f"execution.toolchain={release}")).status == 0
    on_wasm = flags('execution.configurations=["js-debug", "wasm-debug"]', f"execution.toolchain={MAY}")
    assert farm("findings", "add", *bug("float-round"), *on_wasm).status == 0
    ids = {finding["kind"]: finding["id"] for finding in farm("findings", "list", "--json").json}

    crash, library = (
        farm("findings", "show", ids[kind], "--json").json["issue"] for kind in ("compiler-crash", "wrong-output")
    )
    assert re.findall("^### (.*)", crash["body"], re.MULTILINE) == ["Code", "Environment", "Error output"]
    assert (crash["title"][:5], "a fuzzer" in crash["body"]) == ("ICE: ", True)
    link = urlsplit(crash["url"])
    assert link.path == "/moonbitlang/moonbit-docs/issues/new"
    assert parse_qs(link.query) == {"template": ["ice.md"], "title": [crash["title"]], "body": [crash["body"]]}
    assert (library["repository"], "**To Reproduce**" in library["body"]) == ("moonbitlang/core", True)
    assert crash["url"] in farm("findings", "show", ids["compiler-crash"]).stdout

    exported = farm("findings", "export", "my tests")
    assert exported.stdout.count("a test, which fails on") == 3, exported
    assert [path.name for path in (farm.home / "my tests/apart").iterdir()] == [ids["compiler-crash"]]
    farm("findings", "export", "my tests").assert_refused("is not empty")

    def outcomes(release):
        ran = farm("replay", "my tests", "--json", *on_wasm, *flags(f"execution.toolchain={release}"))
        assert ran.status == 2
        return {each["id"]: each["outcome"] for each in ran.json["findings"]}

    assert set(outcomes(FEBRUARY).values()) == {"fails"}
    assert outcomes(MAY) == dict.fromkeys(ids.values(), "fails") | {ids["compiler-crash"]: "passes"}


@pytest.mark.full
def test_a_finding_is_exported_as_a_test_that_fails_and_is_bad_to_git_bisect(farm):
    on_may = flags(ON_JS, f"execution.toolchain={MAY}")
    assert farm("findings", "add", *bug("variable-named-undefined"), *on_may).status == 0
    assert "a test, which fails on" in farm("findings", "export", "kept").stdout
    ran = farm("replay", "kept", *on_may)
    assert (ran.status, "fails on js-debug, js-release" in ran.stdout) == (2, True)
    assert [farm("bisect-run", name, *on_may).status for name in (ran.stdout.split()[0], "absent")] == [1, 125]


@pytest.mark.full
def test_mays_findings_are_fixed_on_the_default_only_where_they_are(farm):
    states = {
        "pipe-into-tuple-struct": ("fixed", "passes"),
        "impl-with-extra-parameter": ("fixed", "passes"),
        "local-struct-declared-twice": ("known", "could not check"),
        # Its assertion is on another line now.
        "object-of-a-non-trait": ("known", "fails"),
    }
    for name in states:
        assert farm("findings", "add", BUGS / f"{name}.mbt", *flags(ON_JS, f"execution.toolchain={MAY}")).status == 0
    ran = farm("findings", "recheck", *flags("execution.toolchain=npm"))
    assert (ran.status, "passes on npm@0.2.0 (moonc v0.10.13" in ran.stdout) == (3, True), ran
    listed = {re.findall(r"([\w-]+)\.mbt", each["title"])[0]: each for each in farm("findings", "list", "--json").json}
    assert {name: (each["state"], each["last_check"]) for name, each in listed.items()} == states
    assert "It still fails on npm" in farm("findings", "show", listed["object-of-a-non-trait"]["id"]).stdout
