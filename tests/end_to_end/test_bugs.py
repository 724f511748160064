"""Each row of docs/bugs.md, replayed in fresh compilers."""

import re
from pathlib import Path

import pytest

from tests.end_to_end.driver import flags

DOCS = Path(__file__).parents[2] / "docs"
RELEASES = {"may": "npm@0.1.202602255", "february": "npm@0.1.202602253"}
SIX = [f"{target}-{mode}" for target in ("wasm-gc", "wasm", "js") for mode in ("debug", "release")]
ROW = re.compile(
    r"^\| \d+ \| \[.+?\]\((?P<program>\S+)\).+? \| (?P<kind>\S+) \| \S+ \| (?P<may>.+) \| (?P<february>.+) \|$",
    re.MULTILINE,
)
BUGS = list(ROW.finditer((DOCS / "bugs.md").read_text(encoding="utf-8")))


def named(cell):
    """Such as `wasm-gc, js-debug`, `release` or `all`."""
    words = set(cell.split(", "))
    return {name for name in SIX if words & {"all", name, *name.rsplit("-", 1)}}


def test_each_reproducer_has_one_row_and_its_right_output():
    listed = sorted(DOCS / bug["program"] for bug in BUGS)
    assert listed == sorted(DOCS.glob("bugs/*.mbt"))
    assert {path.with_suffix(".out") for path in listed} == set(DOCS.glob("bugs/*.out"))


@pytest.mark.full
@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: Path(bug["program"]).stem)
def test_each_bug_shows_where_the_page_says(farm, bug, release):
    program = DOCS / bug["program"]
    right = program.with_suffix(".out")
    settings = flags(f"execution.toolchain={RELEASES[release]}", "execution.run_timeout_ms=1000")
    ran = farm("replay", program, "--expect", right, "--json", *settings).json
    expected = ("valid", right.read_text(encoding="utf-8"))
    wrong = {r["configuration"] for r in ran["results"] if (r["status"], r["stdout"]) != expected}
    assert wrong == named(bug[release])
    # A file that every configuration rejects is no finding by itself: only the generator vouches for its types.
    statuses = {result["status"] for result in ran["results"]}
    kind = "rejected-valid-program" if statuses == {"rejected"} else ran["finding"]
    assert kind == (bug["kind"] if wrong else None)
