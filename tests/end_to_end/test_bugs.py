"""Each row of docs/bugs.md, replayed."""

import re
from contextlib import closing
from pathlib import Path

import pytest

from broker.model.settings import Plan
from tests.end_to_end.driver import flags
from tests.end_to_end.test_aotjit import needs_mlir
from tests.releases import FEBRUARY, MAY
from worker.context import Context
from worker.targets.moonbit.campaign.project import read_program
from worker.targets.moonbit.identity.memory import fault_shown_by
from worker.targets.moonbit.running.runner import Runner
from worker.targets.moonbit.running.slot import warm_toolchain
from worker.targets.moonbit.toolchains.protocol import Strictness

DOCS = Path(__file__).parents[2] / "docs"
RELEASES = {"september": "npm@0.2.0", "may": MAY, "february": FEBRUARY}
SIX = [f"{target}-{mode}" for target in ("wasm-gc", "wasm", "js") for mode in ("debug", "release")]
ROW = re.compile(
    r"^\| \d+ \| \[.+?\]\((?P<program>bugs/[\w-]+(?:\.mbt)?)\).+? \| (?P<kind>\S+) \| \S+ "
    r"\| (?P<september>[^|]+) \| (?P<may>[^|]+) \| (?P<february>[^|]+) \|(?: (?:(?P<went_in>[^|\n]+) )?\|)?$",
    re.MULTILINE,
)
BACKENDS_OF_EXTERN = {'extern "js"': "js", 'extern "wasm"': "wasm-gc, wasm"}
PAGE = (DOCS / "bugs.md").read_text(encoding="utf-8")
BUGS = list(ROW.finditer(PAGE))
# A replay does not blame the compiler for these, since a program of unknown origin may really want that much.
OUT_OF_MEMORY = (
    "repeat-negative",
    "deque-chunks-huge",
    "array-negative-capacity",
    "diff-cutoff-overflows-stack",
    "iter-size-hint-overflow",
)
MERGED = {"87", "96"}
MLIR = re.findall(r"\(bugs/mlir/pairs/(\w+)/", PAGE)


def named(cell):
    """Such as `wasm-gc, js-debug`, `release` or `all`."""
    words = set(cell.split(", "))
    return {name for name in SIX if words & {"all", name, *name.rsplit("-", 1)}}


def building(bug):
    """Return the configurations that do not refuse the reproducer's foreign functions."""
    text = read_program(DOCS / bug["program"]).listing
    needs = (backends for extern, backends in BACKENDS_OF_EXTERN.items() if extern in text and "#cfg" not in text)
    # The compiler may crash before it refuses another backend's function.
    return named(next(needs, "all")) | named(bug["september"])


def test_no_number_is_used_twice():
    numbers = re.findall(r"^(?:\| |Bug )(\d+)(?: \||:)", PAGE, re.MULTILINE)
    assert len(set(numbers)) == len(numbers) == len(BUGS) + len(MLIR) + 1
    assert MERGED.isdisjoint(numbers)


def test_each_reproducer_has_one_row():
    listed = sorted(DOCS / bug["program"] for bug in BUGS)
    folders = [manifest.parent for manifest in DOCS.glob("bugs/*/moon.pkg")]
    assert listed == sorted([*DOCS.glob("bugs/*.mbt"), *folders])
    assert {path.with_suffix(".out") for path in listed} >= set(DOCS.glob("bugs/*.out"))
    assert sorted(MLIR) == sorted(path.name for path in DOCS.glob("bugs/mlir/pairs/*"))
    counted = [bug for bug in BUGS if bug.start() < PAGE.index("## MoonBit: calls outside a contract")]
    assert f"found {len(counted) + len(MLIR) + 1} bugs: {len(counted)} in MoonBit, {len(MLIR)} in" in PAGE
    still = [bug for bug in counted if not bug["went_in"]]
    assert still == BUGS[: len(still)] and all(named(bug["september"]) for bug in still)
    assert f"still has {len(still)} of them" in PAGE


def right_output(bug):
    path = (DOCS / bug["program"]).with_suffix(".out")
    return path if path.exists() else None


def wrong_ones(bug, results):
    """Each result is a configuration, a status and an output."""
    if bug["kind"] == "memory-fault":
        return {name for name, _, stdout in results if fault_shown_by(stdout)}
    if right := right_output(bug):
        return {name for name, *seen in results if seen != ["valid", right.read_text(encoding="utf-8")]}
    return {name for name, status, _ in results if status == bug["kind"]}


@pytest.fixture(scope="module", params=RELEASES)
def warm(request):
    plan = Plan(toolchain=RELEASES[request.param], configurations=tuple(SIX), run_timeout_ms=1000)
    with closing(Context("test")) as context:
        yield request.param, Runner(context, warm_toolchain(context, plan.toolchain), plan)


each_bug = pytest.mark.parametrize("bug", BUGS, ids=lambda bug: Path(bug["program"]).stem)


@pytest.mark.full
@each_bug
def test_each_bug_shows_where_the_page_says(warm, bug):
    release, runner = warm
    program = read_program(DOCS / bug["program"])
    results = [runner.run_one(program, name, Strictness.VERDICT) for name in SIX]
    accepting = set() if bug[release] == "rejects" else building(bug)
    assert all(result.status == "rejected" for result in results if result.configuration not in accepting)
    seen = [(r.configuration, r.status, r.stdout) for r in results if r.configuration in accepting]
    assert wrong_ones(bug, seen) == named(bug[release])


@pytest.mark.full
@each_bug
def test_each_bug_replays_in_a_new_compiler(farm, bug):
    """On one configuration that fails and, if there is one, on another that does not."""
    releases = list(RELEASES)[bool(bug["went_in"]) :]
    release = next(release for release in releases if named(bug[release]))
    failing = named(bug[release])
    first, *_, last = sorted(building(bug), key=lambda name: (name not in failing, SIX.index(name)))
    settings = flags(
        f"execution.toolchain={RELEASES[release]}",
        f'execution.configurations=["{first}", "{last}"]',
        "execution.run_timeout_ms=1000",
    )
    expect = ("--expect", right) if (right := right_output(bug)) else ()
    ran = farm("replay", DOCS / bug["program"], *expect, "--json", *settings).json
    results = [(each["configuration"], each["status"], each["stdout"]) for each in ran["results"]]
    assert wrong_ones(bug, results) == failing & {first, last}
    # A file that every configuration rejects is no finding by itself: only the generator vouches for its types.
    is_rejected = {status for _, status, _ in results} == {"rejected"}
    if Path(bug["program"]).stem in OUT_OF_MEMORY:
        assert (ran["verdict"], ran["finding"], bug["kind"]) == ("incomplete", None, "runtime-crash")
    else:
        assert ("rejected-valid-program" if is_rejected else ran["finding"]) == bug["kind"]


@pytest.mark.full
@needs_mlir
def test_each_bug_of_mlir_shows(farm):
    outcomes = {each["id"]: each["outcome"] for each in farm("replay", DOCS / "bugs/mlir", "--json").json["findings"]}
    assert outcomes == dict.fromkeys(MLIR, "fails")
