"""The pages in a real browser. One small campaign runs, and each test changes a copy of its output directory."""

import json
import shlex
import shutil
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner
from msgspec.structs import replace
from playwright.sync_api import expect

from broker.model.triage import Triage
from farm.cli.report import report
from farm.report.page.differences import marked
from farm.store.findings.database import reading, writing
from farm.store.findings.importing import delete_reproducer
from farm.store.findings.rows import CampaignRow, FindingRow, Reproducer, SightingRow
from farm.store.findings.snapshot import FindingsSnapshot
from farm.workflows import corrections, pages
from farm.workflows.pages import refresh_pages
from tests.end_to_end.driver import Farm, flags
from tests.end_to_end.nights import Team

HOSTILE = 'Zoë O\'Neil <img src=x> "&amp;" ?#'
# Both sides print this, and for `cow` the JIT changes the end of one long line that is far down.
LONG_OUTPUT = "for n in 1 2 3 4 5 6 7 8; do printf '%%0900d\\n' $n; done; printf '%%06000d%s\\n' 0"
both_pages = pytest.mark.parametrize("across", [False, True], ids=["campaign", "overview"])


class Runs:
    """An output directory whose findings are known by the word that is their program."""

    def __init__(self, directory):
        self.directory, self.db = directory, directory / "findings.db"
        (self.root,) = directory.glob("task-*")
        self.summary = json.loads((self.root / "summary.json").read_text())
        self.findings = {
            (self.root / each["reproducer"]).read_text().strip(): each for each in self.summary["findings"]
        }
        self.ids = {word: finding["id"] for word, finding in self.findings.items()}

    def path(self, across):
        return (self.directory if across else self.root) / "report.html"

    def url(self, across):
        return self.path(across).as_uri()

    def write_pages(self):
        for place in (self.root, self.directory):
            assert CliRunner().invoke(report, [str(place)], catch_exceptions=False).exit_code == 0

    def edit_summary(self, word, **changes):
        self.findings[word] |= changes
        (self.root / "summary.json").write_text(json.dumps(self.summary))
        self.write_pages()

    def mark(self, word, **changes):
        with writing(self.db) as database:
            database.update(FindingRow, self.ids[word], **changes)
        refresh_pages(self.db)

    def merge(self, kept, other):
        with writing(self.db) as database:
            snapshot = FindingsSnapshot(database)
            corrections.merge(database, snapshot.find(self.ids[kept]), [snapshot.find(self.ids[other])])
        refresh_pages(self.db)

    def card(self, page, word):
        return page.locator(f"[id='{self.ids[word]}']")

    def listed(self, page, section):
        """The words of the findings that a section shows, in its order."""
        links = page.locator(f"{section} :is(li > a, .own-link):visible").evaluate_all("all => all.map(a => a.hash)")
        return [word for link in links for word, name in self.ids.items() if link == f"#{name}"]


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    team = Team(Farm(tmp_path_factory.mktemp("pages é")))
    team.farm.write("aot", f'#!/bin/sh\ngrep -q cow "$1" && {{ {LONG_OUTPUT % "sound"}; exit; }}\nexec cat "$1"\n')
    team.release("ant", "bee", f'grep -q cow "$1" && {{ {LONG_OUTPUT % "broken"}; exit; }}')
    ran = team.farm("submit", "nightly.toml", "--jobs", 1, *flags("seed_start=7654320"))
    assert ran.status == 2, ran
    return team


@pytest.fixture
def runs(team, tmp_path):
    runs = Runs(shutil.copytree(team.farm.home / "runs", tmp_path / "runs"))
    assert set(runs.ids) == {"ant", "bee", "cow"}
    runs.write_pages()
    return runs


@pytest.fixture(scope="module")
def shared_page(browser):
    """The errors of its script are collected beside it."""
    with browser.new_context() as context:
        context.set_default_timeout(20_000)
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page, errors


@pytest.fixture
def page(shared_page):
    page, errors = shared_page
    errors.clear()
    page.set_viewport_size({"width": 1100, "height": 700})
    yield page
    assert errors == []


def test_the_filters_and_the_search_narrow_every_list(runs, page):
    for word, configuration in (("ant", "js-debug"), ("bee", "wasm-release"), ("cow", "wasm-debug")):
        runs.edit_summary(word, configurations=[configuration])
    runs.edit_summary("cow", kind="hang")
    page.goto(runs.url(False))
    sections = ("#start", "#changes", "#findings")
    page.select_option("[name=backend]", "js")
    assert [runs.listed(page, section) for section in sections] == [["ant"]] * 3
    page.select_option("[name=backend]", "")
    for words, word in (("wasm-release", "bee"), ("hang", "cow"), ("seed 7654320", "ant")):
        page.fill("[name=words]", words)
        assert [runs.listed(page, section) for section in sections] == [[word]] * 3, words
    page.fill("[name=words]", "no such thing")
    expect(page.get_by_text("No change fits the filters")).to_be_visible()


@both_pages
def test_findings_are_ranked_and_can_be_filtered_by_their_triage(runs, page, across):
    with writing(runs.db) as database:
        (reproducer,) = database.select(Reproducer, finding=runs.ids["ant"])
        guess = Triage(severity="medium", component="optimiser", why="Only release builds fail.")
        database.update(Reproducer, reproducer.id, triage=guess)
    runs.mark("cow", severity="low", upstream="https://github.com/moonbitlang/core/issues/4223")
    runs.mark("bee", severity="critical", component="core/json", owner=HOSTILE, note=HOSTILE)
    page.goto(runs.url(across))
    assert (runs.listed(page, "#findings"), runs.listed(page, "#start")) == (["bee", "ant", "cow"], ["ant"])
    ant, bee, cow = (runs.card(page, word) for word in ("ant", "bee", "cow"))
    assert [each.locator(".component").inner_text() for each in (ant, bee)] == ["optimiser (a guess)", "core/json"]
    assert "Only release builds fail." in ant.inner_text()
    assert "core#4223" in cow.locator("a.upstream").inner_text()
    assert (bee.locator(".owner, .note").all_inner_texts(), page.locator("img").count()) == ([HOSTILE] * 2, 0)

    for name, value, word in (("owner", HOSTILE, "bee"), ("component", "optimiser", "ant"), ("severity", "low", "cow")):
        page.select_option(f"[name={name}]", value)
        page.reload()
        assert (runs.listed(page, "#findings"), page.input_value(f"[name={name}]")) == ([word], value)
        page.select_option(f"[name={name}]", "")
    page.get_by_role("link", name="1 medium").click()
    expect(page.locator(".finding:visible")).to_have_id(runs.ids["ant"])


def test_all_findings_has_the_unconfirmed_ones_or_says_that_it_cannot(runs, page):
    with writing(runs.db) as database:
        for sighting in database.select(SightingRow, bucket=runs.ids["ant"]):
            database.delete(SightingRow, sighting.id)
        delete_reproducer(database, *database.select(Reproducer, finding=runs.ids["ant"]))
    runs.edit_summary("ant", confirmed=False, reduction=None, reductions=[])
    page.goto(runs.url(True))
    assert runs.listed(page, "#findings")[-1] == "ant" and "ant" not in runs.listed(page, "#start")
    assert runs.card(page, "ant").locator(".state").inner_text() == "unconfirmed"
    assert page.locator(".figures dd").all_inner_texts()[:2] == ["2", "1"]
    shutil.rmtree(runs.root)
    refresh_pages(runs.db)
    page.reload()
    assert "1 task folder could not be read" in page.locator(".omission").inner_text()


@both_pages
def test_after_a_merge_old_links_work_and_a_program_counts_once(runs, page, across):
    runs.edit_summary("bee", seeds=runs.findings["ant"]["seeds"])  # One program showed both.
    runs.merge("ant", "bee")
    for name in (runs.ids["bee"], runs.ids["bee"][:7]):
        page.goto(f"{runs.url(across)}#{name}")
        expect(page.locator(".chosen[open]")).to_have_id(runs.ids["ant"])
    assert runs.card(page, "ant").locator(".count").inner_text() == "1 sample"
    assert page.locator(".figures dd").first.inner_text() == "2"
    assert page.locator("figure", has_text="over CPU time").locator(".last").inner_text() == "last: 2"
    page.goto(f"{runs.url(across)}#nonesuch")
    expect(page.locator("#missing:visible")).to_contain_text("nonesuch")


def test_the_bar_covers_neither_a_links_target_nor_the_focused_control(runs, page):
    clearance = """(selector) => document.querySelector(selector).getBoundingClientRect().top
        - document.querySelector('.filters').getBoundingClientRect().bottom"""
    runs.mark("ant", owner="a long name, with which the bar wraps", component="a long component's name")
    page.set_viewport_size({"width": 760, "height": 400})
    page.goto(runs.url(False))
    last = runs.listed(page, "#findings")[-1]
    page.locator(f"#changes a[href='#{runs.ids[last]}']").click()
    assert 0 <= page.evaluate(clearance, ".chosen") < 20
    for _ in range(10):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(clearance, ":focus") >= 0


def test_a_long_output_shows_where_it_differs(runs, page):
    page.goto(f"{runs.url(False)}#{runs.ids['cow']}")
    marks = runs.card(page, "cow").locator("mark")
    assert [text.lstrip(".0") for text in marks.all_inner_texts()] == ["sound", "broken"]
    for mark in marks.all():
        expect(mark).to_be_in_viewport(ratio=0.9)


@pytest.mark.parametrize(
    ("text", "other", "ends_badly", "shown"),
    [
        ("a\n" * 500 + "extra", "a\n" * 499 + "a", False, "<mark>extra</mark>"),
        ("a\n" * 500 + "wrong\n", "a\n" * 500 + "right\n", True, "<mark>wrong</mark>"),
        ("a\n" * 500 + "last\n", None, True, "last\n"),
        ("a" * 110 + "<b>", "a" * 111, False, "&lt;b&gt;</mark>"),
    ],
    ids=["longer", "wrong and then a trap", "only a trap", "one line"],
)
def test_the_least_room_holds_the_difference(text, other, ends_badly, shown):
    assert shown in marked(text, other, 100, ends_badly=ends_badly)


def test_a_command_renews_the_pages_and_the_audit_still_passes(team, runs, page):
    assert team.farm("findings", "mark", runs.ids["ant"], "--ignore", "by design", "--db", runs.db).status == 0
    for across in (False, True):
        page.goto(runs.url(across))
        assert runs.card(page, "ant").get_attribute("data-state") == "ignored"
        assert runs.listed(page, "#findings")[-1] == "ant"
    assert team.farm("audit", runs.root).status == 0


def test_only_the_farms_own_stale_pages_of_finished_campaigns_are_rewritten(runs):
    before = runs.path(False).stat().st_ino
    refresh_pages(runs.db)
    assert runs.path(False).stat().st_ino == before

    written = [runs.path(across).read_text() for across in (False, True)]
    other = shutil.copy(runs.db, runs.directory / "other.db")
    with closing(sqlite3.connect(other)) as connection, connection:
        connection.execute("UPDATE findings SET note = 'from another database'")
    refresh_pages(other)
    assert [runs.path(across).read_text() for across in (False, True)] == written

    runs.path(True).write_text("<p>mine</p>")
    (runs.root / "summary.json").rename(runs.directory / "summary.json")
    runs.mark("ant", note="while it runs")
    assert [runs.path(across).read_text() for across in (False, True)] == [written[0], "<p>mine</p>"]
    assert not (runs.directory / "moonfarm-report.html").exists()


def test_a_page_that_cannot_be_made_is_a_warning_and_the_others_are_made(runs, caplog):
    shutil.rmtree(runs.root / "cases")
    runs.mark("ant", note="look here")
    assert "could not renew" in caplog.text
    assert "look here" in runs.path(True).read_text()


def test_of_many_stale_pages_the_older_say_so_and_give_a_command_that_works(runs, page, monkeypatch):
    monkeypatch.setattr(pages, "MOST_REWRITTEN", 1)
    with reading(runs.db) as database:
        (campaign,), sightings = database.select(CampaignRow), database.select(SightingRow)
    later = shutil.copytree(runs.root, runs.directory / "task-later")
    with writing(runs.db) as database:
        number = database.insert(replace(campaign, task=later.name))
        for sighting in sightings:
            database.insert(replace(sighting, campaign=number))
    runs.mark("ant", note="look here")
    assert "look here" in (later / "report.html").read_text()
    runs.mark("bee", note="and here")
    page.goto(runs.url(False))
    command = shlex.split(page.locator("#stale code").inner_text())
    assert CliRunner().invoke(report, command[2:]).exit_code == 0
    page.reload()
    assert (page.locator("#stale").count(), page.locator(".note").count()) == (0, 2)
