"""Marks, ids and the joining of databases, on what an earlier release really wrote."""

import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.programs import one_file
from broker.model.triage import Triage
from farm.cli.findings import findings
from farm.report.markdown import block, escaped
from farm.report.page import overview_page
from farm.report.plain_text import plain_text
from farm.store.findings.database import copy_in_memory, reading, writing
from farm.store.findings.foreign import read_foreign
from farm.store.findings.importing import delete_reproducer, note_shared_seeds
from farm.store.findings.joining import join
from farm.store.findings.merging import absorb
from farm.store.findings.programs import stored_recording
from farm.store.findings.rows import CampaignRow, Check, CompilerRow, FindingRow, ProgramRow, Reproducer, SightingRow
from farm.store.findings.snapshot import FindingsSnapshot
from farm.workflows import corrections
from farm.workflows.nightly.digest import compose
from farm.workflows.recheck import Rechecker, open_reproducer
from tests.released.saved import DATABASE, SECOND_ARCHIVE, task_of, unpack
from worker.planning.export import Entry
from worker.targets.moonbit.campaign import export
from worker.targets.moonbit.campaign.saved import ProgramRecording
from worker.targets.moonbit.running.saving import as_recorded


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


def store(path, template, finding, name, constructs=("loop",), severity="high", why="", **fields):
    """Store a confirmed reproducer. By the rules of identity, all of these are one bug."""
    reproducer, program = template
    signatures = (replace(reproducer.signatures[0], message="bug", essence=(), constructs=constructs),)
    triage = Triage(severity=severity, why=why)
    fields = {"is_anchor": True, "target": reproducer.target, "size": 50} | fields
    with writing(path) as database:
        if not database.select(CompilerRow):
            database.insert(CompilerRow(sha256="0", toolchain="aotjit", version=None))
        if not database.select(FindingRow, id=finding):
            database.insert(FindingRow(id=finding))
        database.insert(
            replace(reproducer, id=name, finding=finding, title=name, signatures=signatures, triage=triage, **fields)
        )
        database.insert(replace(program, id=name))
        database.insert(
            Check(
                reproducer=name,
                compiler=1,
                at=reproducer.added,
                outcome="fails",
                is_confirmation=True,
                is_nightly=False,
            )
        )


def grouping(db):
    return {name: each["reproducers"] for name, each in listed(db).items()}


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


def test_the_wrong_file_to_import_is_not_blamed_on_db(tmp_path):
    (path := tmp_path / "lessons.json").write_text("{}" * 100)
    with pytest.raises(FarmError, match="other person's") as refusal:
        read_foreign(path)
    assert "--db" not in str(refusal.value)


def test_the_figures_and_the_tiles_add_up_to_the_list(db):
    with writing(db) as database:
        for each in database.select(Reproducer, finding=open_moonbit_ids(db)[0]):
            database.update(Reproducer, each.id, kind="outside-contract", triage=Triage(severity="trivial"))
        page = overview_page(database, FindingsSnapshot(database), db.parent)
    assert sum(int(count) for _, count in page.figures[:-2]) == len(page.cards)
    assert page.tiles["trivial"] == (1, 0)
    assert {name: sum(counts) for name, counts in page.tiles.items()}.items() <= page.choices["severity"].items()


@pytest.fixture
def printing(db):
    """Return a function that makes the record of a program from each configuration's output."""
    with reading(db) as database:
        attempts = [stored_recording(database, each).attempt for each in database.select(Reproducer) if not each.suite]
    attempt, valid = next((each, result) for each in attempts for result in each.results if result.status == "valid")

    def recording(outputs, expected=None, judged_after="run"):
        results = tuple(
            replace(valid, configuration=name, tests=(), run=replace(valid.run, stdout=text))
            for name, text in outputs.items()
        )
        source = "fn main {\n  println(0)\n}\n"
        program = as_recorded(replace(one_file(source), judged_after=judged_after))
        return ProgramRecording(replace(attempt, results=results, program=program), source, expected)

    return recording


@pytest.mark.parametrize(("judged_after", "output"), [("run", "0\n"), ("link", "")])
def test_an_export_expects_an_output_only_of_a_program_that_was_run(printing, monkeypatch, judged_after, output):
    monkeypatch.setattr(export, "_checked", lambda *_: "a test")
    recording = printing({"wasm-debug": output}, judged_after=judged_after)
    files = export.exported(Entry(id="a", title="", kind="invalid-artifact"), recording, None).files
    assert ("assert_eq" in files["apart/a/main.mbt"]) == (judged_after == "run")


@pytest.mark.parametrize(("on_wasm", "expected"), [("0\n1\n", "0\n1\n"), ("7\n", None)])
def test_a_reduction_keeps_the_right_answer_while_the_right_builds_agree(printing, on_wasm, expected):
    original = printing({"wasm-gc-debug": "5\n", "wasm-debug": "5\n", "js-debug": "6\n"}, "5\n")
    reduced = printing({"wasm-gc-debug": "0\n1\n", "wasm-debug": on_wasm, "js-debug": "1\n0\n"})
    answered = reduced.with_right_output_from(original)
    assert (answered and answered.expected) == expected


def test_a_finding_with_an_upstream_link_is_shown_as_filed(db):
    name = next(name for name, each in listed(db).items() if not each["upstream"])
    before = run(db, "list").count(", filed")
    assert ", filed" in run(db, "mark", name, "--upstream", "https://example.org/issues/1")
    assert run(db, "list").count(", filed") == before + 1


@pytest.mark.parametrize(
    ("extent", "words"), [("awaited", "may be a known bug"), ("none", "identified by its message")]
)
def test_the_list_says_whether_an_unreduced_failure_is_a_bug_of_its_own(db, extent, words):
    tracked = next(each for each in snapshot(db).findings.values() if not each.is_closed)
    with writing(db) as database:
        for each in tracked.reproducers:
            crash = replace(each.signatures[0], kind="compiler-crash", message="uncaught Unresolved_type_variable")
            changes = {"title": "a crash (not reduced)", "signatures": (crash,), "reduction": extent}
            database.update(Reproducer, each.id, **changes, target="moonbit")
    (row,) = (line for line in run(db, "list").splitlines() if line.startswith(tracked.row.id))
    assert words in row
