"""Each row of docs/bugs.md, replayed in fresh compilers."""

import re
from pathlib import Path

import pytest

from tests.end_to_end.driver import flags
from tests.end_to_end.test_aotjit import needs_mlir

DOCS = Path(__file__).parents[2] / "docs"
RELEASES = {"may": "npm@0.1.202602255", "february": "npm@0.1.202602253"}
SIX = [f"{target}-{mode}" for target in ("wasm-gc", "wasm", "js") for mode in ("debug", "release")]
ROW = re.compile(
    r"^\| \d+ \| \[.+?\]\((?P<program>\S+\.mbt)\).+? \| (?P<kind>\S+) \| \S+ \| (?P<may>.+) \| (?P<february>.+) \|$",
    re.MULTILINE,
)
PAGE = (DOCS / "bugs.md").read_text(encoding="utf-8")
BUGS = list(ROW.finditer(PAGE))
MLIR = re.findall(r"\(bugs/mlir/pairs/(\w+)/", PAGE)


def named(cell):
    """Such as `wasm-gc, js-debug`, `release` or `all`."""
    words = set(cell.split(", "))
    return {name for name in SIX if words & {"all", name, *name.rsplit("-", 1)}}


def test_each_reproducer_has_one_row():
    listed = sorted(DOCS / bug["program"] for bug in BUGS)
    assert listed == sorted(DOCS.glob("bugs/*.mbt"))
    assert {path.with_suffix(".out") for path in listed} >= set(DOCS.glob("bugs/*.out"))
    assert sorted(MLIR) == sorted(path.name for path in DOCS.glob("bugs/mlir/pairs/*"))
    assert f"found {len(BUGS) + len(MLIR) + 1} bugs: {len(BUGS)} in MoonBit, {len(MLIR)} in" in PAGE


@pytest.mark.full
@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: Path(bug["program"]).stem)
def test_each_bug_shows_where_the_page_says(farm, bug, release):
    program = DOCS / bug["program"]
    right = program.with_suffix(".out")
    settings = flags(f"execution.toolchain={RELEASES[release]}", "execution.run_timeout_ms=1000")
    ran = farm("replay", program, *(("--expect", right) if right.exists() else ()), "--json", *settings).json
    statuses = {result["status"] for result in ran["results"]}
    if bug[release] == "rejects":
        assert statuses == {"rejected"}
        return
    if right.exists():
        expected = ("valid", right.read_text(encoding="utf-8"))
        wrong = {r["configuration"] for r in ran["results"] if (r["status"], r["stdout"]) != expected}
    else:
        wrong = {r["configuration"] for r in ran["results"] if r["status"] == bug["kind"]}
    assert wrong == named(bug[release])
    # A file that every configuration rejects is no finding by itself: only the generator vouches for its types.
    kind = "rejected-valid-program" if statuses == {"rejected"} else ran["finding"]
    assert kind == (bug["kind"] if wrong else None)


@pytest.mark.full
@needs_mlir
def test_each_bug_of_mlir_shows(farm):
    outcomes = {each["id"]: each["outcome"] for each in farm("replay", DOCS / "bugs/mlir", "--json").json["findings"]}
    assert outcomes == dict.fromkeys(MLIR, "fails")
