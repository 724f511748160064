"""Working through findings in the page, in a real browser."""

from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.end_to_end.driver import Farm, flags

pytestmark = pytest.mark.full

BUGS = Path(__file__).parents[2] / "docs/bugs"
NAMES = ("variable-named-undefined", "float-round")
PLAN = flags("execution.toolchain=npm", 'execution.configurations=["js-debug", "wasm-debug"]')
# Its program compiles to JavaScript with a syntax error.
SEED = flags(
    "generation.generator=swarm",
    'generation.avoid=["range-loops", "comprehensions", "regex"]',
    "seed_start=1620",
    "sample_count=1",
)


@pytest.fixture(scope="module")
def overview(tmp_path_factory):
    """The page's address, and its findings' ids by name. A campaign found the first."""
    farm = Farm(tmp_path_factory.mktemp("triage"))
    hunted = farm("hunt", "--json", "--jobs", 1, *PLAN, *SEED).json
    ids = {"hunted": hunted["findings"][0]["id"]}
    long = farm.write("long.mbt", "// filler\n" * 2500 + (BUGS / "visibility-attribute-arguments.mbt").read_text())
    for name, *given in (("long", long), *((n, BUGS / f"{n}.mbt", "--expect", BUGS / f"{n}.out") for n in NAMES)):
        ids[name] = farm("findings", "add", *given, *PLAN).stdout.splitlines()[1].split()[0]
    farm("findings", "mark", ids["long"], "--ignore", "by design", "--upstream", "https://example.org/1")
    assert farm("report", "runs").status == 0
    return (farm.home / "runs/report.html").as_uri(), ids


def shown(page):
    return {finding.get_attribute("id") for finding in page.locator(".finding:visible").all()}


def test_filters_narrow_the_list_and_come_back_with_back(overview, page):
    address, ids = overview
    page.goto(address)
    everything = shown(page)
    page.keyboard.press("/")
    page.keyboard.type("typeerror")
    assert shown(page) == {ids["variable-named-undefined"]}
    page.fill("[name=words]", "")
    page.select_option("[name=backend]", "js")
    on_js = shown(page)
    assert ids["variable-named-undefined"] in on_js and ids["float-round"] not in on_js
    page.fill("[name=words]", "right")
    assert shown(page) == set(), "the rows that are right are not searched"
    page.go_back()
    assert (page.input_value("[name=words]"), page.input_value("[name=backend]"), shown(page)) == ("", "js", on_js)

    page.get_by_role("link", name="task-").click()
    assert page.locator("h1").inner_text() == "hunt"
    page.go_back()
    assert (page.input_value("[name=backend]"), shown(page)) == ("js", on_js)
    page.select_option("[name=backend]", "")
    assert shown(page) == everything


def test_a_card_has_an_address_and_a_link_to_it_always_shows_it(overview, page):
    address, ids = overview
    page.goto(address)
    page.locator(f"[id='{ids['long']}'] > summary .title").click()
    assert page.url.endswith(f"#{ids['long']}")
    for _ in range(2):
        page.fill("[name=words]", "no such thing")
        page.goto(f"{address}#{ids['hunted']}?words=no+such+thing")
        page.locator(f"[id='{ids['hunted']}'][open]").wait_for()


def test_a_report_can_be_copied_or_opened_upstream_and_a_cut_program_cannot(overview, page):
    address, ids = overview
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{address}#{ids['float-round']}")
    card, long = (page.locator(f"[id='{ids[name]}']") for name in ("float-round", "long"))
    card.get_by_text("Copy the bug report").click()
    card.get_by_text("Copied").wait_for()
    link = card.get_by_role("link", name="Open an issue").get_attribute("href")
    assert parse_qs(urlsplit(link).query)["body"] == [page.evaluate("navigator.clipboard.readText()")]
    assert card.locator("pre.right mark").inner_text() != card.locator("pre.wrong mark").inner_text()
    button, code = (card.locator(each).bounding_box() for each in (".program + button", ".program"))
    assert button["y"] + button["height"] <= code["y"]
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    assert long.get_by_text("by design").is_visible() and long.get_by_text("upstream issue").is_visible()
    assert long.get_attribute("open") is None
    assert long.locator(".program + button").count() == 0


def test_the_charts_agree_with_the_header(overview, page):
    page.goto(overview[0])
    header = page.locator(".figures div", has_text="open").locator("dd").inner_text()
    assert page.locator("figure", has_text="Open findings").locator(".last").inner_text() == f"last: {header}"
    over_time = page.locator("figure", has_text="over CPU time")
    assert "H0.0V" not in over_time.locator("path").last.get_attribute("d")
    assert "CPU time →" in over_time.inner_text()
