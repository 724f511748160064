"""Importing one findings database into another."""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from broker.errors import FarmError
from farm.store.findings.database import reading, writing
from farm.store.findings.foreign import read_foreign
from farm.store.findings.merging import absorb
from farm.store.findings.programs import stored_recording
from farm.store.findings.rows import FindingRow, ProgramRow, Reproducer
from farm.store.findings.snapshot import FindingsSnapshot
from farm.workflows import corrections
from farm.workflows.nightly.digest import compose
from farm.workflows.recheck import Rechecker
from tests.farm.team.databases import dump, grouping, hunt, listed, open_moonbit_ids, run, snapshot, store, take


def test_an_import_brings_everything_and_no_news_and_leaves_the_other_file_alone(db, tmp_path):
    ours, saved = tmp_path / "new" / "findings.db", db.read_bytes()
    run(ours, "import", db)
    expected = {name: each | {"state": each["state"].replace("new", "known")} for name, each in listed(db).items()}
    assert listed(ours) == expected
    assert snapshot(ours).by_id.keys() == snapshot(db).by_id.keys()
    assert db.read_bytes() == saved
    assert all(each.evidence is None for tracked in snapshot(ours).findings.values() for each in tracked.reproducers)
    assert compose(ours, "night", [], None, is_queued=False).text == ""


def test_a_conflict_is_said_and_this_database_wins(db, tmp_path):
    theirs, name = Path(shutil.copy(db, tmp_path / "theirs.db")), open_moonbit_ids(db)[0]
    run(db, "mark", name, "--owner", "ann")
    run(theirs, "mark", name, "--owner", "bob", "--note", "hard")
    assert f"conflict: {name}, owner: kept `ann`, and not their `bob`" in run(db, "import", theirs)
    assert (listed(db)[name]["owner"], listed(db)[name]["note"]) == ("ann", "hard")


def test_an_imported_pair_is_not_run_until_it_is_trusted(db, tmp_path):
    ours = tmp_path / "new.db"
    run(ours, "import", db)
    pair = next(each for each in snapshot(ours).findings.values() if each.best_reproducer.suite)
    check = Rechecker(ours, place=None).recheck(pair)
    assert (check.outcome, "--trust" in check.detail) == ("could not check", True)
    assert '"allow"' in run(ours, "show", pair.row.id)
    run(ours, "mark", pair.row.id, "--trust")
    assert not snapshot(ours).find(pair.row.id).best_reproducer.is_untrusted


def test_an_imported_program_names_no_compiler_by_its_path(db, tmp_path):
    name = snapshot(db).find(open_moonbit_ids(db)[0]).best_reproducer.id
    with writing(db) as database:
        attempt = json.loads(database.select(ProgramRow, id=name)[0].attempt)
        attempt["compiler"]["toolchain"] = "moon@./theirs"
        database.update(ProgramRow, name, attempt=json.dumps(attempt))
    take(tmp_path / "new.db", db)
    with reading(tmp_path / "new.db") as database:
        assert stored_recording(database, database.select(Reproducer, id=name)[0]).attempt.compiler.toolchain == "moon"


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE campaigns SET task = '../' || task",
        "UPDATE sightings SET bucket = '../x'",
        "UPDATE findings SET upstream = 'javascript:1'",
        "UPDATE checks SET at = 'soon'",
        "DELETE FROM findings",
        "UPDATE programs SET attempt = '{}'",
        "CREATE VIEW more AS SELECT 1",
    ],
)
def test_a_damaged_database_is_refused(db, damage):
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute(damage)
    with pytest.raises(FarmError):
        read_foreign(db)


BUGS = st.integers(0, 3)


STEPS = st.lists(
    st.tuples(st.sampled_from("ab"), st.sampled_from(["hunt", "hunt", "merge", "split", "mark", "take"]), BUGS, BUGS),
    min_size=4,
    max_size=10,
)


def correct(database, step, first, second):
    now = FindingsSnapshot(database)
    if not (known := list(now.findings.values())):
        return
    one, other = known[first % len(known)], known[second % len(known)]
    if step == "merge" and one is not other:
        absorb(database, one.row.id, other.row.id)
    elif step == "split" and len(one.reproducers) > 1:
        corrections.split(database, now, one, [one.reproducers[-1].id])
    elif step == "mark":
        database.update(FindingRow, one.row.id, owner=f"person {second}")


@settings(max_examples=25, derandomize=True, deadline=None)
@given(STEPS)
def test_joining_loses_nothing_doubles_nothing_and_settles(template, steps):
    with tempfile.TemporaryDirectory() as scratch:
        a, b = Path(scratch, "a.db"), Path(scratch, "b.db")
        for path in (a, b):
            with writing(path):
                pass
        for time, (who, step, first, second) in enumerate(steps):
            ours, theirs = (a, b) if who == "a" else (b, a)
            if step == "take":
                take(ours, theirs)
                continue
            with writing(ours) as database:
                if step == "hunt":
                    hunt(database, template, time, first, second)
                else:
                    correct(database, step, first, second)
        hunts = [str(time) for time, step in enumerate(steps) if step[1] == "hunt"]
        ids = snapshot(a).by_id.keys() | snapshot(b).by_id.keys()
        for ours, theirs in ((a, b), (b, a), (a, b)):
            before = snapshot(ours)
            take(ours, theirs)
            once, after = dump(ours), snapshot(ours)
            take(ours, theirs)
            assert dump(ours) == once
            assert sum(each.count for each in after.findings.values()) == 2 * len(hunts)
            assert sum(len(each.checks) for each in after.findings.values()) == len(hunts)
            assert [each.sha256 for each in after.compilers.values()] == hunts
            assert ids <= after.by_id.keys()
            assert after.latest_campaign == before.latest_campaign
            for name, then in before.findings.items():
                now = after.by_id[name].row
                assert not then.row.owner or then.row.owner in f"{now.owner} {now.note}"


def test_what_they_keep_apart_stays_apart_and_the_more_alike_joins_ours(template, tmp_path):
    ours, theirs = tmp_path / "a.db", tmp_path / "b.db"
    store(ours, template, "one", "mine", ("exports",))
    store(theirs, template, "one", "unrelated", ("field",))
    store(theirs, template, "two", "alike", ("exports",))
    take(ours, theirs)
    assert grouping(ours) == {"one": ["mine", "alike"], "one-2": ["unrelated"]}


@pytest.mark.parametrize("was_merged_here", [False, True])
def test_their_split_is_followed_unless_it_was_merged_here(template, tmp_path, was_merged_here):
    ours, theirs = tmp_path / "a.db", tmp_path / "b.db"
    for path, finding in ((ours, "one"), (theirs, "two")):
        store(path, template, "one", "first")
        store(path, template, finding, "second", is_anchor=was_merged_here or path is theirs)
    conflicts = take(ours, theirs).conflicts
    assert ("farm findings split one second" in "".join(conflicts)) == was_merged_here
    assert grouping(ours) == (
        {"one": ["first", "second"]} if was_merged_here else {"one": ["first"], "two": ["second"]}
    )


def test_an_import_keeps_the_shown_program_and_tells_of_an_unlike_or_a_worse_one(template, tmp_path):
    ours, theirs = tmp_path / "a.db", tmp_path / "b.db"
    store(ours, template, "one", "mine")
    store(theirs, template, "one", "smaller", size=1)
    store(theirs, template, "one", "unlike", ("hashset",), "critical")
    (doubt,) = take(ours, theirs).doubts
    assert "farm findings split one unlike" in doubt
    run(ours, "mark", "one", "--trust")
    finding = listed(ours)["one"]
    assert (finding["title"], finding["severity"]) == ("mine", "critical")
    assert "reproducer unlike" in finding["component_why"]


def test_the_wrong_file_to_import_is_not_blamed_on_db(tmp_path):
    (path := tmp_path / "lessons.json").write_text("{}" * 100)
    with pytest.raises(FarmError, match="other person's") as refusal:
        read_foreign(path)
    assert "--db" not in str(refusal.value)
