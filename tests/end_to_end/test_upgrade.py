"""`farm replay` of whole modules: on two real compilers, and several at once."""

import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.end_to_end.driver import finish, flags, read_json, wait_until

EXAMPLE = Path(__file__).parents[2] / "examples/upgrade"
MAY = ("--baseline", "npm@0.1.202602255")
NPM = flags("execution.toolchain=npm")
ONE = (*NPM, *flags('execution.configurations=["wasm-debug"]'))
TWO = (*NPM, *flags('execution.configurations=["js-debug", "js-release"]'))
FINE = 'test "fine" {\n  assert_eq(1, 1)\n}\n'
WRONG = 'test "wrong <&>" {\n  assert_eq(1, 2)\n}\n'
LOCAL_TYPE = "pub fn one() -> Int {\n  struct Box {\n    it : Int\n  }\n  Box::{ it: 1 }.it\n}\n"
UNBOUND = "fn broken() -> Int {\n  nowhere\n}\n"


def module(farm, name, **files):
    root = farm.home / name
    root.mkdir()
    (root / "moon.mod").write_text('name = "me/own"\n')
    (root / "moon.pkg").write_text("")
    for stem, text in files.items():
        (root / f"{stem}.mbt").write_text(text)
    return name


def causes(summary, conclusion):
    return [each for each in summary["causes"] if each["conclusion"] == conclusion]


def outcomes(path):
    cases = ElementTree.parse(path).iter("testcase")
    return {(each.get("classname").partition(":")[0], each.get("name")): each[0].tag for each in cases}


@pytest.mark.slow
def test_an_upgrade_check_judges_each_package_and_groups_one_cause_across_modules(farm):
    shutil.copytree(EXAMPLE, farm.home / "example")
    paths = [
        "example",
        module(farm, "café two", a=LOCAL_TYPE, a_test='test "broken" {\n  nowhere\n}\n'),
        module(farm, "old fault", a=FINE + WRONG),
        module(farm, "never built", a=UNBOUND),
        "absent",
        module(farm, "lacking", a=FINE, a_test=FINE),
    ]
    (farm.home / "lacking/moon.pkg").write_text('import {\n  "you/absent",\n} for "test"\n')
    ran = farm("replay", *paths, *MAY, *ONE, "--jobs", 1, "--json", "--junit", "out/junit.xml")
    assert ran.status == 2, ran.stderr
    verdicts = [each["verdict"] for each in ran.json["modules"]]
    assert verdicts == ["regression", "regression", "pass", *["inconclusive"] * 3]

    refused, wrong = causes(ran.json, "regression")
    assert refused["modules"] == ["example", "café two"]
    assert "unexpected token `struct`" in refused["cause"]
    assert shlex.split(refused["command"]) == ["farm", "reduce", "example/route", *MAY, *ONE]
    assert [each["package"] for each in wrong["occurrences"]] == ["example/upgrade/lamps"]
    assert [each["occurrences"][0]["package"] for each in causes(ran.json, "mended")] == ["example/upgrade/chain"]
    assert ran.json["counts"]["tests"] == {"regression": 2, "unknown": 1, "fails": 2, "mended": 1, "passes": 3}

    cases = outcomes(farm.home / "out/junit.xml")
    assert cases["café two", "build"] == "failure"
    assert cases["old fault", 'a.mbt: "wrong <&>"'] == "skipped"
    assert cases["absent", "the module"] == cases["lacking", 'a_test.mbt: "fine"'] == "error"

    root = farm.home / ran.json["folder"]
    assert read_json(root / "summary.json") == ran.json
    assert "In 2 modules: example, café two." in (root / "report.md").read_text()
    again = farm("resume", ran.json["folder"])
    assert again.status == 2
    assert "regression in example, café two: does not build" in again.stdout


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ((EXAMPLE, *MAY, "--test", "no such title"), "no test has `no such title`"),
        ((EXAMPLE, "--test", "no such title"), "no test has `no such title`"),
        (("absent", "gone", *MAY), "absent does not exist"),
        ((EXAMPLE, *MAY, "--junit", EXAMPLE / "moon.mod/junit.xml"), "cannot save"),
    ],
)
def test_bad_input_is_refused_before_any_compiler_starts(farm, arguments, phrase):
    farm("replay", *arguments).assert_refused(phrase)
    assert not list(farm.home.glob("runs/*"))


@pytest.mark.full
def test_neither_a_clock_nor_a_test_that_fails_on_both_blocks_an_upgrade(farm):
    clock = 'test "clock" {\n  println(@env.now())\n}\n'
    ran = farm("replay", module(farm, "m", a=clock + WRONG), *MAY, *TWO, "--jobs", 1, "--json")
    assert (ran.status, ran.json["counts"]["tests"]) == (0, {"fails": 1, "varies": 1})


@pytest.mark.full
def test_a_killed_run_is_resumed_on_a_cluster_without_redoing_a_package(farm, redis_url):
    shutil.copytree(EXAMPLE, farm.home / "example")
    slow = module(farm, "slow", a='test "endless" {\n  while true {\n  }\n}\n')
    limit = flags("execution.run_timeout_ms=500")
    with farm.start("replay", "example", slow, *MAY, *ONE, *limit, "--jobs", 1) as process:
        wait_until(lambda: len(list(farm.home.glob("runs/replay-*/packages/*-*.json"))) >= 2, "two packages are done")
        process.kill()
        finish(process)
    (root,) = farm.home.glob("runs/replay-*")
    done = {path: path.stat().st_mtime_ns for path in root.glob("packages/[0-9]*.json")}
    assert not (root / "summary.json").exists()
    shutil.rmtree(farm.home / "example")

    with farm.start("worker", "--broker", redis_url, "--name", "lab", "--jobs", 1):
        ran = farm("resume", root, "--broker", redis_url, "--json")
    assert ran.status == 2, ran.stderr
    assert [each["verdict"] for each in ran.json["modules"]] == ["regression", "inconclusive"]
    assert {path: path.stat().st_mtime_ns for path in done} == done
    assert read_json(root / "packages/1-0.json")["worker"] == "lab"


@pytest.mark.full
def test_several_modules_are_replayed_without_a_baseline(farm):
    by_mode = module(
        farm, "by mode", a='test "level" {\n  assert_eq(level, 1)\n}\n', d="let level = 1\n", r="let level = 2\n"
    )
    (farm.home / by_mode / "moon.pkg").write_text('options(targets: { "d.mbt": ["debug"], "r.mbt": ["release"] })\n')
    paths = [module(farm, "fine", a=FINE), module(farm, "wrong", a=WRONG), by_mode]
    ran = farm("replay", *paths, *TWO, "--jobs", 1, "--json")
    assert ran.status == 2, ran.stderr
    assert [each["verdict"] for each in ran.json["modules"]] == ["consistent", "incomplete", "difference"]


@pytest.mark.full
def test_one_path_runs_only_the_chosen_tests_and_shows_the_line_that_differs(farm):
    name = module(farm, "m", a=FINE + WRONG)
    ran = farm("replay", name, *TWO, "--test", "fine", "--json", "--junit", "junit.xml")
    assert (ran.status, {test["name"] for test in ran.json["tests"]}) == (0, {'a.mbt: "fine"'})
    assert outcomes(farm.home / "junit.xml") == {
        ("m", each): "system-out" for each in ("build", 'a.mbt: "fine"', "verdict")
    }

    farm.write("long.mbt", "fn main {\n  for i in 0..<200 {\n    println(i)\n  }\n}\n")
    farm.write("long.out", "".join(f"{-1 if line == 150 else line}\n" for line in range(200)))
    ran = farm("replay", "long.mbt", "--expect", "long.out", *TWO)
    assert (ran.status, ran.stdout.count('line 151: "150"'), ran.stdout.count('line 151: "-1"')) == (2, 2, 1)


@pytest.mark.full
def test_a_large_project_shares_its_configurations_among_jobs(farm):
    name = module(farm, "m", a=FINE + WRONG, padding="// a long module\n" * 4000)
    ran = farm("replay", name, *TWO, "--jobs", 2, "--json")
    assert [(test["configuration"], test["outcome"]) for test in ran.json["tests"]] == [
        (configuration, outcome) for configuration in ("js-debug", "js-release") for outcome in ("passed", "failed")
    ]
