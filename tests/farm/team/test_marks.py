"""Marks, ids and merges in one findings database."""

import json
import shutil
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from broker.errors import FarmError
from farm.cli.findings import findings
from farm.store.findings.database import writing
from farm.store.findings.importing import delete_reproducer, note_shared_seeds
from farm.store.findings.rows import CampaignRow, SightingRow
from farm.store.findings.snapshot import FindingsSnapshot
from farm.workflows.recheck import open_reproducer
from tests.farm.team.databases import hunt, listed, open_moonbit_ids, run, snapshot, store
from tests.released.saved import task_of


def test_marks_are_filtered_ordered_and_taken_back(db):
    before, (one, other, *_) = listed(db), open_moonbit_ids(db)
    run(db, "mark", one[:6], other, "--owner", "Ann", "--severity", "trivial", "--component", "core/json")
    for filters in (("--owner", "ann"), ("--severity", "trivial"), ("--component", "core")):
        assert listed(db, *filters).keys() == {one, other}
    still_open = [name for name, each in listed(db).items() if each["state"] not in ("fixed", "ignored")]
    assert set(still_open[-2:]) == {one, other}
    assert set() < listed(db, "--backend", "js").keys() < before.keys()
    run(db, "mark", one, other, "--owner", "", "--severity", "", "--component", "")
    assert listed(db) == before


def test_a_merge_and_a_split_lose_no_mark_and_no_id(db):
    one, other, *_ = open_moonbit_ids(db)
    moved = listed(db)[other]["reproducers"]
    run(db, "mark", one, "--owner", "ann", "--note", "first")
    run(db, "mark", other, "--owner", "bob", "--note", "second", "--severity", "low")
    run(db, "merge", one, other)
    run(db, "split", one, *(name[:7] for name in moved))
    for finding in (listed(db)[one], listed(db)[moved[0]]):
        assert (finding["owner"], finding["overruled"]) == ("ann", [])
        assert finding["note"] == f"first\nsecond\n{other} had owner: bob; severity: low"
    assert snapshot(db).find(other).row.id == moved[0]


def test_an_ambiguous_id_lists_its_candidates(db):
    ids = list(snapshot(db).by_id)
    start = max("0123456789abcdef", key=lambda digit: len(snapshot(db).starting_with(digit)))
    with pytest.raises(FarmError, match="starts with") as refusal:
        run(db, "show", start)
    assert sum(name in str(refusal.value) for name in ids if name.startswith(start)) > 1


def test_an_id_that_only_a_task_folder_has_can_be_marked(released, db):
    root = task_of(released, "gate")
    shutil.copytree(root, db.parent / root.name)
    name = json.loads((root / "summary.json").read_text())["findings"][0]["id"]
    with writing(db) as database:
        database._connection.execute("DELETE FROM aliases")
        while tracked := FindingsSnapshot(database).by_id.get(name):
            for sighting in tracked.sightings:
                database.delete(SightingRow, sighting.id)
            for reproducer in tracked.reproducers:
                delete_reproducer(database, reproducer)
    assert "It is not tracked" in run(db, "show", name[:7])
    run(db, "mark", name[:7], "--owner", "ann", "--component", "my-pass")
    assert listed(db, "--owner", "ann").keys() == {name}


def test_the_worst_reproducer_gives_the_severity_and_the_title(template, tmp_path):
    db = tmp_path / "a.db"
    store(db, template, "one", "hangs", size=1)
    store(db, template, "one", "wrong", severity="critical")
    assert (listed(db)["one"]["title"], listed(db)["one"]["severity"]) == ("wrong", "critical")


def test_an_id_names_its_own_program_after_a_merge(db):
    one, other, *_ = open_moonbit_ids(db)
    shown = {name: snapshot(db).find(name).best_reproducer.id for name in (one, other)}
    run(db, "merge", one, other)
    for name, program in {other[:7]: shown[other], shown[other]: shown[other], shown[one][:7]: shown[one]}.items():
        assert open_reproducer(db, name)[0].id == program


def test_a_sample_that_showed_two_merged_findings_counts_once(template, tmp_path):
    with writing(db := tmp_path / "a.db") as database:
        hunt(database, template, 0, 0, 0)
        hunt(database, template, 1, 1, 0)
        database.repoint(SightingRow, "campaign", 2, 1)
        found = [SimpleNamespace(id="bug0", seeds=(1, 2)), SimpleNamespace(id="bug1", seeds=(2, 3))]
        note_shared_seeds(database, database.select(CampaignRow)[0], SimpleNamespace(findings=found))
    assert [each["count"] for each in listed(db).values()] == [2, 2]
    run(db, "merge", "bug0", "bug1")
    assert listed(db)["bug0"]["count"] == 3


def test_a_severity_that_a_person_set_is_no_guess(template, tmp_path):
    store(db := tmp_path / "a.db", template, "one", "mine", why="It crashes. The severity is a guess: who knows.")
    run(db, "mark", "one", "--component", "js")
    assert listed(db)["one"]["component_why"] == "A person has set it. The severity is a guess: who knows."
    run(db, "mark", "one", "--component", "", "--severity", "high")
    assert listed(db)["one"]["component_why"] == "It crashes."


def test_a_misspelt_component_is_refused(db):
    ran = CliRunner().invoke(findings, ["mark", open_moonbit_ids(db)[0], "--component", "wasmgc", "--db", str(db)])
    assert (ran.exit_code, "did you mean `wasm-gc`" in ran.output) == (2, True)
