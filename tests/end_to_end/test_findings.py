import sqlite3
from contextlib import ExitStack, closing

import pytest
from msgspec.structs import replace

from broker import folder
from broker.model.campaign import ReductionBudget
from broker.model.task import Task
from farm.store.findings.database import writing
from farm.store.findings.importing import import_campaign
from farm.store.summary import Summary
from tests.end_to_end.driver import CASES, finish, flags
from tests.end_to_end.nights import Team

SUBMIT = ("submit", "nightly.toml", "--jobs", 1)


@pytest.fixture
def team(farm):
    return Team(farm)


@pytest.mark.slow
def test_a_timeout_or_a_missing_program_is_could_not_check_and_never_a_fix(team):
    team.release("ant")
    team.farm(*SUBMIT)
    team.release("slow-ant")
    team.farm.write("aot", "#!/bin/sh\nsleep 60\n")
    timed_out = team.farm("findings", "recheck", *flags("aotjit.timeoutMs=100"))
    (team.farm.home / "jit").unlink()
    missing = team.farm("findings", "recheck")
    for ran, reason in ((timed_out, "timed-out"), (missing, "JIT_CMD_NOT_FOUND")):
        assert (ran.status, "could not check" in ran.stdout, reason in ran.stdout) == (3, True, True), ran
    assert [(f["state"], f["last_check"]) for f in team.findings()] == [("new", "could not check")]


@pytest.mark.slow
def test_a_finding_that_does_not_fail_every_time_is_flaky_and_shows_its_rate(team):
    team.release("flaky-ant")
    team.farm(*SUBMIT)
    team.farm.write("lucky", "")
    assert "flaky" in team.farm("findings", "recheck").stdout
    assert "failed 1 of 2 confirmations" in team.farm("findings", "list", "--state", "flaky").stdout


@pytest.mark.full
def test_later_campaigns_respect_a_merge_a_split_and_an_ignore(team):
    farm = team.farm
    team.release("ant", "bee")
    farm(*SUBMIT)
    one, other = (finding["id"] for finding in team.findings())
    assert farm("findings", "merge", one, other).status == 0
    farm(*SUBMIT)
    (merged,) = team.findings()
    assert (merged["id"], merged["count"], merged["state"]) == (one, 4, "known")
    assert farm("findings", "show", other).stdout == farm("findings", "show", one).stdout

    team.release("bee")
    farm("findings", "recheck")
    assert team.states() == [("exit 4", "known")], "it is fixed only when all its reproducers are"

    farm("findings", "split", one).assert_refused(*merged["reproducers"])
    assert farm("findings", "split", one, merged["reproducers"][0]).status == 0
    farm("findings", "recheck")
    farm(*SUBMIT)
    assert team.states() == [("exit 3", "fixed"), ("exit 4", "known")]

    (fixed,) = team.findings("--state", "fixed")
    farm("findings", "mark", fixed["id"], "--ignore", "by design", "--upstream", "https://example.org/1")
    team.release("ant", "bee")
    assert team.night().stdout == ""
    (ignored,) = team.findings("--state", "ignored")
    assert (ignored["count"], ignored["upstream"]) == (fixed["count"] + 1, "https://example.org/1")


def test_campaigns_that_end_together_are_each_counted(team):
    team.release("ant")
    with ExitStack() as stack:
        running = [stack.enter_context(team.farm.start(*SUBMIT)) for _ in range(3)]
        assert [finish(process).status for process in running] == [2, 2, 2]
    assert [finding["count"] for finding in team.findings()] == [3]


def test_a_database_from_a_newer_release_or_of_another_kind_is_refused_untouched(team):
    team.release()
    team.farm(*SUBMIT)
    path = team.farm.home / "runs" / "findings.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    for command in (SUBMIT, ("nightly", "nightly.toml"), ("findings", "list"), ("findings", "merge", "a", "b")):
        team.farm(*command).assert_refused("newer release")
    assert path.read_bytes() == before and len(team.tasks) == 1
    team.farm("findings", "list", "--db", "nightly.toml").assert_refused("not a database")
    team.farm("findings", "list", "--db", "none.db").assert_refused("no findings database")


@pytest.mark.full
def test_a_program_is_tracked_only_if_it_fails(farm):
    plan = flags("execution.toolchain=npm", 'execution.configurations=["js-debug", "js-release"]')
    sound = farm.write("sound.mbt", "fn main {\n  println(1)\n}\n")
    farm("findings", "add", sound, *plan).assert_refused("shows no compiler bug")
    assert farm("findings", "add", CASES / "guarded-wildcard.mbt", *plan).status == 0
    (finding,) = farm("findings", "list", "--json").json
    assert (finding["state"], finding["kind"]) == ("known", "compiler-crash")
    shown = farm("findings", "show", finding["id"]).stdout
    assert (CASES / "guarded-wildcard.mbt").read_text() in shown and "moon run" in shown
    missing = farm(
        "findings",
        "recheck",
        *flags("execution.toolchain=npm", 'execution.configurations=["native-debug", "js-debug"]'),
    )
    assert (missing.status, "could not check" in missing.stdout) == (3, True)


@pytest.mark.full
def test_a_bug_of_the_february_compiler_is_fixed_today(farm):
    case = CASES / "catch-on-body-that-cannot-raise.mbt"
    february = flags("execution.toolchain=npm@0.1.202602253")
    assert farm("findings", "add", case, "--expect", case.with_suffix(".out"), *february).status == 0
    assert "  fixed  " in farm("findings", "recheck", *flags("execution.toolchain=npm")).stdout
    assert "  fixed  " in farm("findings", "recheck", *february).stdout, "to fail on an older one is no regression"


@pytest.mark.slow
def test_a_failure_that_was_never_reduced_is_shown_from_its_task_folder(team):
    team.release("ant")
    team.farm(*SUBMIT, *flags("reduction.candidate_limit=0"))
    root = team.farm.task.root
    task, summary = folder.load(root / "task.json", Task), folder.load(root / "summary.json", Summary)
    # As if the campaign had meant to reduce it, and had run out of time.
    task = replace(task, campaign=replace(task.campaign, reduction=ReductionBudget()))
    with writing(root.parent / "late.db") as database:
        import_campaign(database, root, task, summary, is_nightly=False)
    assert team.findings("--db", "runs/late.db") == []
    shown = team.farm("findings", "show", summary.findings[0].id, "--db", "runs/late.db").stdout
    assert "It is not tracked" in shown and "Seed: 0. Replay it" in shown


@pytest.mark.slow
def test_programs_that_differ_only_in_their_link_options_are_two_findings(farm):
    plan = flags("execution.toolchain=npm", 'execution.configurations=["wasm-gc-debug", "js-debug"]')
    folders = [CASES.parents[1] / "docs/bugs" / name for name in ("export-under-two-names", "export-name-not-ascii")]
    assert len({(each / "main.mbt").read_text() for each in folders}) == 1
    for each in folders:
        assert farm("findings", "add", each, *plan).status == 0
    assert len(farm("findings", "list", "--json").json) == 2
