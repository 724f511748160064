"""Marks, ids and the joining of databases, on what an earlier release really wrote."""

import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from broker.errors import FarmError
from farm.cli.findings import findings
from farm.report.markdown import block, escaped
from farm.report.plain_text import plain_text
from farm.store.findings.database import copy_in_memory, reading, writing
from farm.store.findings.foreign import read_foreign
from farm.store.findings.importing import delete_reproducer
from farm.store.findings.joining import join
from farm.store.findings.merging import absorb
from farm.store.findings.programs import stored_recording
from farm.store.findings.rows import CampaignRow, Check, CompilerRow, FindingRow, ProgramRow, Reproducer, SightingRow
from farm.store.findings.snapshot import FindingsSnapshot
from farm.workflows import corrections
from farm.workflows.nightly.digest import compose
from farm.workflows.recheck import Rechecker
from tests.released.saved import DATABASE, SECOND_ARCHIVE, task_of, unpack


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    home = tmp_path_factory.mktemp("released")
    unpack(home, SECOND_ARCHIVE)
    return home


@pytest.fixture
def db(released, tmp_path):
    return Path(shutil.copy(released / DATABASE, tmp_path / "ours.db"))


def run(db, *words):
    ran = CliRunner().invoke(findings, [*map(str, words), "--db", str(db)], catch_exceptions=False)
    assert ran.exit_code == 0, ran.output
    return ran.stdout


def listed(db, *filters):
    return {each["id"]: each for each in json.loads(run(db, "list", "--json", *filters))}


def snapshot(db):
    with reading(db) as database:
        return FindingsSnapshot(database)


def dump(db):
    with closing(sqlite3.connect(db)) as connection:
        return list(connection.iterdump())


def take(db, other):
    theirs = read_foreign(other)
    with writing(db) as database:
        return join(database, theirs)


def open_moonbit_ids(db):
    return [name for name, each in snapshot(db).findings.items() if not (each.best_reproducer.suite or each.is_closed)]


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
        assert (finding["owner"], finding["severity"]) == ("ann", "low")
        assert finding["note"] == f"first\nsecond\n{other} had owner: bob"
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


def test_a_terminal_gets_no_escapes_and_fits_80_columns(db, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    title = "js: `a_b` <b> & [c]\\ #valtype " * 5
    shown = plain_text(f"# {escaped(title)}\n\n{block('a_b  *c*')}")
    assert shown.split() == [*title.split(), "a_b", "*c*"]
    assert max(map(len, shown.splitlines())) <= 80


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


def hunt(database, template, time, bug, variant):
    """Store a campaign that sees one bug twice, through one of its programs, on a build of its own."""
    reproducer, program = template
    at, name, bucket = f"2030-01-01T00:00:{time:02}+00:00", f"program{bug}{variant}", f"bug{bug}"
    compiler = database.insert(CompilerRow(sha256=str(time), toolchain="aotjit", version=None))
    campaign = CampaignRow(task=f"task-{time}", name="", started=at, compiler=compiler, samples=9, busy_ms=1)
    if not database.select(Reproducer, id=name):
        known = FindingsSnapshot(database).by_id.get(bucket)
        finding = known.row.id if known else bucket
        if not known:
            database.insert(FindingRow(id=bucket))
        signatures = (replace(reproducer.signatures[0], message=bucket, essence=(), constructs=()),)
        database.insert(replace(reproducer, id=name, finding=finding, is_anchor=not known, signatures=signatures))
        database.insert(replace(program, id=name))
    database.insert(SightingRow(campaign=database.insert(campaign), bucket=bucket, reproducer=name, samples=2))
    database.insert(
        Check(reproducer=name, compiler=compiler, at=at, outcome="fails", is_confirmation=True, is_nightly=False)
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


@pytest.fixture(scope="module")
def template(released):
    with copy_in_memory(released / DATABASE) as database:
        reproducer = next(each for each in database.select(Reproducer) if each.suite)
        return reproducer, database.select(ProgramRow, id=reproducer.id)[0]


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
