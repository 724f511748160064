import shutil

import pytest

from tests.end_to_end.driver import flags, read_json, wait_until
from tests.end_to_end.nights import Team, webhook


@pytest.fixture
def team(farm):
    return Team(farm)


def assert_quiet(ran):
    assert (ran.status, ran.stdout, ran.stderr) == (0, "", "")


@pytest.mark.slow
def test_each_night_tells_only_what_changed_and_repeats_no_seed(team):
    with webhook() as hook:
        team.release("ant", "bee")
        first = team.night(**hook.environment)
        assert (first.status, first.stdout.count("new in")) == (2, 2), first
        assert team.states() == [("exit 3", "new"), ("exit 4", "new")]

        assert_quiet(team.night(**hook.environment))
        assert team.states() == [("exit 3", "known"), ("exit 4", "known")]

        team.release("bee")
        mended = team.night(**hook.environment)
        assert (mended.status, mended.stdout.splitlines()[0][-9:]) == (0, ": 1 fixed")
        assert team.states() == [("exit 3", "fixed"), ("exit 4", "known")]

        team.release("ant", "bee")
        broken = team.night(**hook.environment)
        assert (broken.status, broken.stdout.splitlines()[0][-13:]) == (2, ": 1 regressed")
        assert team.states() == [("exit 3", "regressed"), ("exit 4", "known")]

    assert [digest.strip("`\n") for digest in hook.digests] == [ran.stdout.strip() for ran in (first, mended, broken)]
    assert [sample["seed"] for task in team.tasks for sample in task.samples] == list(range(16))
    assert not any(b"sesame" in path.read_bytes() for path in team.farm.home.rglob("*") if path.is_file())


@pytest.mark.full
def test_when_the_webhook_is_down_the_results_stand_and_the_news_goes_with_the_next_digest(team):
    with webhook() as hook:
        team.release("ant")
        hook.is_down = True
        first = team.night(**hook.environment)
        assert (first.status, len(hook.refused)) == (2, 3)
        assert "answered 503" in first.stderr and "sesame" not in first.stderr

        team.release("ant", "bee")
        hook.is_down = False
        second = team.night(**hook.environment)
    (digest,) = hook.digests
    assert "exit 3" in digest and "exit 4" in digest
    assert "exit 3" not in second.stdout


@pytest.mark.slow
def test_an_overlapping_night_leaves_and_the_next_finishes_one_that_was_cut_off(team):
    team.release('grep -q dog "$1" && [ -e "${0%/*}/slow" ] && sleep 600', "ant")
    slow = team.farm.write("slow", "")
    with team.farm.start("nightly", "nightly.toml", "--jobs", 1) as first:
        wait_until(lambda: list(team.farm.home.glob("runs/*/samples/2.json")), "it has reached the slow sample")
        overlapping = team.night()
        first.kill()
    assert (overlapping.status, "still running" in overlapping.stderr) == (0, True)
    slow.unlink()
    assert team.night().stdout.count("new in") == 1
    assert [sample["seed"] for task in team.tasks for sample in task.samples] == list(range(8))


@pytest.mark.full
def test_a_night_that_was_cut_off_is_closed_if_its_compiler_is_gone(team):
    team.release('grep -q cow "$1" && sleep 600')
    with team.farm.start("nightly", "nightly.toml", "--jobs", 1) as first:
        wait_until(lambda: list(team.farm.home.glob("runs/*/samples/1.json")), "it has reached the slow sample")
        first.kill()
    team.release()
    assert_quiet(team.night())
    assert [task.summary["sample_count"] for task in team.tasks] == [2, 4]


def test_a_night_that_cannot_run_says_so(team):
    with webhook() as hook:
        ran = team.night(**hook.environment)
    assert ran.status == 1
    assert "1 broken" in ran.stdout and "JIT_CMD_NOT_FOUND" in hook.digests[0]


@pytest.mark.slow
def test_pruning_keeps_each_findings_evidence(team):
    team.release("ant")
    team.night()
    (old,) = team.tasks
    assert_quiet(team.night(*flags("nightly.keep_days=0")))
    assert not old.root.exists() and len(team.tasks) == 1
    kept = team.farm.home / "runs" / "evidence" / old.root.name / "case-000000"
    assert read_json(kept / "case.json")["specimen"]["seed"] == 0
    assert team.farm("replay", kept).status == 2
    assert str(kept) in (team.farm.home / "runs" / "report.html").read_text()

    for folder in (kept, team.tasks[0].root):
        shutil.rmtree(folder)
    assert "  fails on " in team.farm("findings", "recheck").stdout


@pytest.mark.slow
def test_a_night_whose_folder_fails_the_audit_is_broken(team):
    team.release('grep -q dog "$1" && for file in "${0%/*}"/runs/*/effective.toml; do echo >> "$file"; done')
    ran = team.night("--set", 'aotjit.allow.write=["."]')
    assert (ran.status, "did not pass `farm audit`" in ran.stdout, "effective.toml" in ran.stdout) == (1, True, True)


@pytest.mark.slow
def test_a_night_on_which_no_build_works_is_broken(team):
    team.release()
    ran = team.night(*flags('aotjit.build=[["false"]]'))
    assert (ran.status, "4 of 4 samples gave no answer" in ran.stdout) == (1, True)


@pytest.mark.full
def test_without_reduction_a_failing_case_of_a_suite_hides_no_other(team):
    team.release("cow-and-dog")
    campaign = (team.farm.home / "nightly.toml").read_text().replace("sample_count = 4", "")
    team.farm.write("nightly.toml", campaign.replace('generate = ["./generate", "{seed}"]', 'sources = ["*.txt"]'))
    for name in ("cow", "dog"):
        team.farm.write(f"{name}.txt", f"{name}\n")
        ran = team.night(*flags("reduction.candidate_limit=0"))
        assert (ran.status, ran.stdout.count("new in"), f"{name}.txt: stdout differs" in ran.stdout) == (2, 1, True)
