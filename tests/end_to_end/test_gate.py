"""A gate passes only if it has earned it."""

import json
import tomllib
from xml.etree import ElementTree

import pytest

from tests.end_to_end.driver import flags
from tests.end_to_end.toys import SH, last_line, toy
from tests.releases import MAY

LINES = r"alpha()\nbeta()\ngamma%s()\n"


def gate(farm, old, new, *arguments, samples=4, top=None, **fields):
    releases = {"toolchain": "new", "toolchains": {"old": old, "new": new}}
    file = toy(farm, LINES, top={"sample_count": samples, **(top or {})}, **releases, **fields)
    return farm("submit", file, "--jobs", 1, "--baseline", "old", *arguments)


def offered(ran):
    """The table that the message says to add to the campaign file."""
    return tomllib.loads("\n".join(ran.stdout.partition("If you meant")[2].splitlines()[1:-1]))


def test_a_compiler_against_itself_passes_whatever_old_bugs_it_has(farm):
    same = {"jit": "sed s/alpha/wrong/"}
    ran = gate(farm, same, same, jit="{jit}")
    assert (ran.status, last_line(ran)) == (0, "No regression against aotjit@old: 4 samples compared.")


def test_a_program_that_is_newly_refused_is_a_regression_until_the_team_lists_it(farm):
    releases = {"cc": "true"}, {"cc": "echo error: no such syntax >&2; exit 1"}
    build = {"build": [["sh", "-c", "{cc}"]]}
    ran = gate(farm, *releases, **build)
    assert (ran.status, last_line(ran)) == (2, "1 regression against aotjit@old: 4 samples compared.")
    assert "no such syntax" in ran.stdout
    assert farm("audit", farm.task.root).status == 0
    assert farm("report", farm.task.root, "--junit", "gate.xml").status == 0
    assert ElementTree.parse(farm.home / "gate.xml").getroot().get("failures") == "1"
    meant = gate(farm, *releases, top=offered(ran), **build)
    assert (meant.status, last_line(meant).endswith("1 change accepted.")) == (0, True)


def test_a_new_answer_on_both_sides_is_a_regression(farm):
    releases = {"both": "cat"}, {"both": "sed s/beta/other/"}
    ran = gate(farm, *releases, "--json", samples=2, aot="{both}", jit="{both}")
    assert (ran.status, ran.json["gate"]["regressions"]) == (2, ["changed: seed 0", "changed: seed 1"])
    accepted = flags('gate.accepted=["changed: *"]')
    assert gate(farm, *releases, *accepted, samples=2, aot="{both}", jit="{both}").status == 0


@pytest.mark.parametrize("new", [pytest.param("sed s/alpha/wrong/", marks=pytest.mark.full), "cat"])
def test_a_broken_baseline_cannot_pass_a_compiler(farm, new):
    releases = {"cc": "exit 1", "jit": "cat"}, {"cc": "true", "jit": new}
    ran = gate(farm, *releases, jit="{jit}", build=[["sh", "-c", "{cc}"]])
    assert (ran.status, last_line(ran).startswith("Cannot tell whether there is a regression")) == (3, True)


def test_too_few_samples_in_the_time_cannot_pass(farm):
    same = {"jit": "cat"}
    ran = gate(farm, same, same, samples=1000, top={"duration": "1s"}, jit="{jit}; sleep 0.3")
    assert ran.status == 3
    assert last_line(ran).endswith("compared, and a pass needs 10.")


@pytest.mark.slow
def test_an_old_bug_near_the_top_does_not_hide_a_new_one_below(farm):
    ran = gate(farm, {"jit": "sed s/alpha/x/"}, {"jit": "sed -e s/alpha/x/ -e s/beta/y/"}, "--json", jit="{jit}")
    assert ran.status == 2
    (finding,) = ran.json["findings"]
    assert (finding["baseline"], "beta" in (farm.task.root / finding["reproducer"]).read_text()) == ("passes", True)


@pytest.mark.slow
def test_mending_one_of_two_old_bugs_is_no_regression(farm):
    assert gate(farm, {"jit": "sed -e s/alpha/x/ -e s/beta/y/"}, {"jit": "sed s/beta/y/"}, jit="{jit}").status == 0


@pytest.mark.parametrize("script", ["exit 127", "./absent"])
def test_compare_does_not_pass_two_sides_that_never_ran(farm, script):
    request = {"aotExe": SH, "aotArgs": ["-c", script], "jitSpec": {"cmd": "sh", "args": ["-c", script]}}
    ran = farm("compare", farm.write("request.json", json.dumps(request | {"cases": [{"name": "one"}]})))
    assert (ran.status, last_line(ran)) == (3, "1 of 1 match, but not every case has run properly")


def test_a_slow_wrong_answer_of_a_pair_is_judged(farm):
    file = toy(farm, "x", jit="sed s/x/y/; sleep 0.15", timeoutMs=100)
    ran = farm("submit", file, "--jobs", 1, "--json", *flags("reduction.candidate_limit=0"))
    assert (ran.status, [finding["kind"] for finding in ran.json["findings"]]) == (2, ["wrong-output"])
    assert farm("audit", farm.task.root).status == 0


@pytest.mark.slow
def test_a_slow_wrong_answer_of_moonbit_is_judged(farm):
    spin = "fn main {\n  let mut x = 1\n  for i in 0..<60000000 {\n    x = x * 31 + i\n  }\n  println(x != 0)\n}\n"
    plan = flags("execution.run_timeout_ms=10", 'execution.configurations=["wasm-gc-debug", "js-debug"]')
    ran = farm("replay", farm.write("slow.mbt", spin), "--expect", farm.write("slow.out", "no\n"), "--json", *plan)
    assert (ran.status, ran.json["finding"]) == (2, "wrong-output")


@pytest.mark.full
def test_a_feature_that_only_the_baseline_has_is_a_regression_that_a_replay_confirms(farm):
    on_may = flags(f"execution.toolchain={MAY}")
    settings = flags("generation.generator=swarm", "seed_start=0", "baseline=npm", "reduction.candidate_limit=0")
    ran = farm("run", "--jobs", 1, "--json", *settings, *on_may)
    lost = next(notice for notice in ran.json["notices"] if notice["regression"] == "refused: lexscan")
    assert (ran.status, "refused: lexscan" in ran.json["gate"]["regressions"]) == (2, True)
    program = farm.write("refused.mbt", lost["program"])
    assert farm("replay", program).status == 0
    assert {each["status"] for each in farm("replay", program, "--json", *on_may).json["results"]} == {"rejected"}


@pytest.mark.parametrize("complaint", ["echo no runtime", pytest.param("echo no runtime >&2", marks=pytest.mark.full)])
def test_releases_that_fail_on_every_program_have_compared_nothing(farm, complaint):
    broken = {"both": f"{complaint}; exit 1"}
    assert gate(farm, broken, broken, aot="{both}", jit="{both}").status == 3


@pytest.mark.slow
def test_accepting_a_failure_that_was_not_reduced_excuses_no_other(farm):
    sound, faulty, off = {"jit": "cat"}, {"jit": "sed s/alpha/x/"}, flags("reduction.candidate_limit=0")
    accepted = offered(gate(farm, sound, faulty, *off, samples=1, jit="{jit}"))
    assert gate(farm, sound, faulty, *off, samples=2, top=accepted, jit="{jit}").status == 2
