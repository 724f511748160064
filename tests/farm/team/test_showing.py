"""How a findings database is listed, shown and exported."""

import sys

import pytest
from msgspec.structs import replace

from broker.model.programs import one_file
from broker.model.triage import Triage
from farm.report.markdown import block, escaped
from farm.report.page import overview_page
from farm.report.plain_text import plain_text
from farm.store.findings.database import reading, writing
from farm.store.findings.programs import stored_recording
from farm.store.findings.rows import Reproducer
from farm.store.findings.snapshot import FindingsSnapshot
from tests.farm.team.databases import listed, open_moonbit_ids, run, snapshot
from worker.planning.export import Entry
from worker.targets.moonbit.campaign import export
from worker.targets.moonbit.campaign.saved import ProgramRecording
from worker.targets.moonbit.running.saving import as_recorded


def test_a_terminal_gets_no_escapes_and_fits_80_columns(db, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    title = "js: `a_b` <b> & [c]\\ #valtype " * 5
    shown = plain_text(f"# {escaped(title)}\n\n{block('a_b  *c*')}")
    assert shown.split() == [*title.split(), "a_b", "*c*"]
    assert max(map(len, shown.splitlines())) <= 80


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


def test_the_command_of_an_issue_is_for_a_configuration_that_fails_in_the_findings_way(printing):
    wrong = printing({"wasm-gc-debug": "0\n", "wasm-release": "1\n", "js-debug": "0\n"}, "0\n")
    first, *others = wrong.attempt.results
    trap = replace(first, status="runtime-crash", run=replace(first.run, code=1, stdout=""))
    both = ProgramRecording(replace(wrong.attempt, results=(trap, *others)), wrong.source, wrong.expected)
    failing = ("wasm-gc-debug", "wasm-release")
    assert both.description_of("wrong-output", failing).recipe == ("moon run . --target wasm --release",)
    assert both.description_of("runtime-crash", failing).recipe == ("moon run . --target wasm-gc --debug",)
