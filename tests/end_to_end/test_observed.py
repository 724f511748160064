"""A report says only what was observed, and offers for filing only what is fit to file."""

import pytest

from tests.end_to_end.driver import CASES, flags
from tests.end_to_end.test_library_judging import hunt

TWO = flags('execution.configurations=["wasm-gc-release", "js-debug"]')
OPEN_AN_ISSUE = "issues/new"


def test_a_crash_is_called_a_crash_and_its_json_stays(farm):
    ran = farm("replay", CASES / "guarded-wildcard.mbt", *TWO)
    assert (ran.status, "verdict: the compiler crashed" in ran.stdout, "ncomplete" in ran.stdout) == (3, True, False)


@pytest.mark.full
def test_a_long_program_is_offered_for_filing_only_once_it_is_reduced(farm):
    padding = "".join(f"fn unused{number}() -> Int {{\n  {number}\n}}\n" for number in range(12))
    farm("findings", "add", farm.write("long.mbt", (CASES / "guarded-wildcard.mbt").read_text() + padding), *TWO)
    (finding,) = farm("findings", "list", "--json").json
    shown = farm("findings", "show", finding["id"]).stdout
    assert (OPEN_AN_ISSUE in shown, f"farm reduce {finding['id']}" in shown) == (False, True)
    farm("report", "runs")
    assert OPEN_AN_ISSUE not in (farm.home / "runs/report.html").read_text()
    assert farm("reduce", finding["id"]).status == 0
    assert OPEN_AN_ISSUE in farm("findings", "show", finding["id"]).stdout


def test_an_injected_fault_is_not_offered_for_filing(injected):
    page = (injected.task.root / "report.html").read_text()
    assert (OPEN_AN_ISSUE in page, "injected on purpose" in page) == (False, True)


@pytest.mark.slow
def test_a_program_with_no_main_is_not_said_to_print_nothing(farm):
    source = (CASES / "guarded-wildcard.mbt").read_text().replace("fn main", 'test "it"')
    farm("findings", "add", farm.write("tests.mbt", source), *TWO)
    (finding,) = farm("findings", "list", "--json").json
    body = farm("findings", "show", finding["id"], "--json").json["issue"]["body"]
    assert ("prints nothing" in body, "It builds on js-debug" in body) == (False, True)


@pytest.mark.full
def test_a_title_names_the_backends_that_were_tried(farm):
    source = farm.write("all.mbt", "fn main {\n  println(1)\n}\n")
    ran = farm("findings", "add", source, "--expect", farm.write("all.out", "2\n"))
    assert "wasm-gc, wasm and js: " in ran.stdout


@pytest.mark.full
def test_a_trap_on_one_backend_is_shown_on_that_backend_alone_and_is_in_no_headline(farm):
    summary = hunt(
        farm, ["FixedArray::blit_to", "Int::abs"], samples=4, on=("wasm-gc-release", "wasm-release", "js-release")
    )
    (finding,) = summary["findings"]
    shown = farm("findings", "show", finding["id"], "--json").json
    (cells,) = shown["compilers"].values()
    assert ("runtime-crash" in cells.values(), "wrong-output" in cells.values()) == (True, False), cells
    assert (finding["kind"], shown["issue"]["url"]) == ("outside-contract", None)
    assert (farm.task.root / "report.md").read_text().startswith("# hunt: 0 findings (and 1 call outside a contract)")
