"""What commit 6a4c06c wrote still opens, audits, replays, resumes and lists as it did then."""

import pytest
import tomli_w

from tests.end_to_end.driver import TaskFolder, read_json
from tests.released.make import CAMPAIGNS, plan
from tests.released.saved import DATABASE, EXPECTED, FINISHED, replayable, task_of, unpack

BEFORE = read_json(EXPECTED)
TOTALS = ("sample_count", "attempted", "consistent", "differences", "incomplete", "operation_errors", "errors")


@pytest.fixture
def farm(farm):
    """In a folder that holds a copy of it all."""
    unpack(farm.home)
    return farm


def without_additions(now, before):
    """A later release may add fields to its JSON."""
    if isinstance(now, dict) and isinstance(before, dict):
        return {name: without_additions(now[name], before[name]) for name in now if name in before}
    if isinstance(now, list) and isinstance(before, list) and len(now) == len(before):
        return list(map(without_additions, now, before))
    return now


def by_id(findings):
    return sorted(findings, key=lambda finding: finding["id"])


def without_titles(findings):
    """A migration gives each finding today's title."""
    if isinstance(findings, dict):
        return {name: without_titles(value) for name, value in findings.items() if name != "title"}
    return list(map(without_titles, findings)) if isinstance(findings, list) else findings


def picked(record, *names):
    return {name: record[name] for name in names}


def listed(farm):
    return {finding["id"]: finding for finding in farm("findings", "list", "--json", "--db", DATABASE).json}


def shown(farm, finding):
    ran = farm("findings", "show", finding, "--db", DATABASE)
    assert ran.status == 0, ran.stderr
    return ran.stdout


def assert_audits_clean(farm, task):
    ran = farm("audit", task, "--json")
    assert (ran.status, ran.json["verdict"]) == (0, "PASS"), ran.stdout


def test_the_database_lists_as_before(farm):
    now = farm("findings", "list", "--json", "--db", DATABASE).json
    before = without_titles(by_id(BEFORE["list"]))
    assert without_additions(by_id(now), before) == before
    assert any("tag.ml:26" in each["title"] and each["title"].endswith("tuple-struct.mbt)") for each in now)


def test_every_old_id_still_shows_its_finding(farm):
    pages = {finding["id"]: shown(farm, finding["id"]) for finding in BEFORE["list"]}
    assert len(set(pages.values())) == len(pages)
    ((retired, kept),) = BEFORE["merged"].items()
    assert shown(farm, retired) == pages[kept]
    for name in ("swarm", "aotjit"):
        task = TaskFolder(task_of(farm.home, name))
        assert task.summary["findings"]
        for finding in task.summary["findings"]:
            page = pages.get(finding["id"]) or shown(farm, finding["id"])
            assert name == "aotjit" or (task.root / finding["reproducer"]).read_text() in page


@pytest.mark.parametrize("name", CAMPAIGNS)
def test_a_task_folder_audits_as_before(farm, name):
    ran, before = farm("audit", task_of(farm.home, name), "--json"), BEFORE["audit"][name]
    assert (ran.status, without_additions(ran.json, before["json"])) == (before["status"], before["json"])


@pytest.mark.parametrize("name", FINISHED)
def test_a_reproducer_replays_as_before(farm, name):
    def outcome(answer):
        results = [picked(result, "configuration", "status", "stdout") for result in answer["results"]]
        return answer["verdict"], answer["finding"], results

    task, before = task_of(farm.home, name), BEFORE["replay"][name]
    ran = farm("replay", replayable(task), "--json")
    assert (ran.status, outcome(ran.json)) == (before["status"], outcome(before["json"]))
    assert_audits_clean(farm, task)


@pytest.mark.parametrize("name", FINISHED)
def test_a_finished_campaign_is_reported_again(farm, name):
    task = TaskFolder(task_of(farm.home, name))
    (task.root / "report.html").unlink()
    ran = farm("report", task.root, "--db", DATABASE)
    assert ran.status == 0, ran.stderr
    page = (task.root / "report.html").read_text()
    assert all(finding["evidence"] in page for finding in task.summary["findings"] + task.summary["injected"])


def test_the_page_across_campaigns_has_every_finding(farm):
    ran = farm("report", ".", "--db", DATABASE)
    assert ran.status == 0, ran.stderr
    page = (farm.home / "report.html").read_text()
    assert all(finding["id"] in page for finding in BEFORE["list"])


@pytest.mark.parametrize("name", ["half-templates", pytest.param("half-swarm", marks=pytest.mark.full)])
def test_a_half_finished_campaign_resumes_as_before(farm, name):
    def bugs(summary):
        return sorted((f["kind"], f["seeds"], f["confirmed"]) for f in summary["findings"])

    task, before = task_of(farm.home, name), BEFORE["resume"][name]
    records = [*task.glob("samples/*.json"), *task.glob("cases/*/attempts/*/reduction*.json")]
    saved = {path: path.read_bytes() for path in records}
    ran = farm("resume", task, "--jobs", 1, "--json", "--db", DATABASE)
    assert (ran.status, picked(ran.json, *TOTALS)) == (before["status"], picked(before["json"], *TOTALS))
    assert bugs(ran.json) == bugs(before["json"]), "each bug is listed once"
    assert {path: path.read_bytes() for path in saved} == saved
    assert_audits_clean(farm, task)


# Other programs than those of the saved campaigns, which meet one of the same bugs.
AGAIN = {
    "swarm": {
        "seed_start": 26,
        "sample_count": 1,
        "generation": {"generator": "swarm", "avoid": ["range-loops"]},
        "execution": plan("wasm-release", "js-debug"),
    },
    "aotjit": {"aotjit": CAMPAIGNS["aotjit"]["aotjit"] | {"cases": [{"name": "nine", "stdin": "3\n9\n4\n"}]}},
}


@pytest.mark.parametrize("name", ["aotjit", pytest.param("swarm", marks=pytest.mark.full)])
def test_a_new_campaign_joins_an_old_finding(farm, name):
    farm.write("again.toml", tomli_w.dumps({"name": name} | CAMPAIGNS[name] | AGAIN[name]))
    (met,) = farm("submit", "again.toml", "--jobs", 1, "--json", "--db", DATABASE).json["findings"]
    before, now = {finding["id"]: finding for finding in BEFORE["list"]}, listed(farm)
    assert now.keys() == before.keys()
    (joined,) = (finding for finding in now.values() if finding["count"] != before[finding["id"]]["count"])
    assert (joined["kind"], joined["count"]) == (met["kind"], before[joined["id"]]["count"] + 1)
    assert shown(farm, met["id"]) == shown(farm, joined["id"])
