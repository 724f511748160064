"""Replay of saved evidence, and of the programs that the compiler is known to get wrong."""

import json
import shutil

import pytest

from tests.end_to_end.driver import CASES, flags
from tests.releases import FEBRUARY, MAY

NPM = flags("execution.toolchain=npm", "execution.build_timeout_ms=300000", "execution.run_timeout_ms=30000")
SIX = {f"{target}-{mode}" for target in ("wasm-gc", "wasm", "js") for mode in ("debug", "release")}
WASM_GC, WASM = {"wasm-gc-debug", "wasm-gc-release"}, {"wasm-debug", "wasm-release"}
RELEASE = {name for name in SIX if name.endswith("release")}
KNOWN_BUGS = {
    "int16-range-pattern": ("wrong-output", SIX),
    "async-narrow-result": ("invalid-artifact", WASM_GC | WASM),
    "view-from-dead-branch": ("compiler-crash", RELEASE),
    "float-round": ("wrong-output", WASM_GC | WASM),
    "guarded-wildcard": ("compiler-crash", RELEASE),
    "tuple-literal-projection-drops-effects": ("wrong-output", SIX),
    "wasm-gc-unused-let-drops-effects": ("wrong-output", WASM_GC),
    "double-round-edges": ("wrong-output", WASM_GC | WASM),
    "valtype-float-through-raise": ("invalid-artifact", WASM),
    "js-debug-object-literal-statement": ("invalid-artifact", {"js-debug"}),
    "release-ice-undeclared-constr": ("compiler-crash", RELEASE),
    "pipe-into-tuple-struct": ("compiler-crash", SIX),
    "catch-on-body-that-cannot-raise": ("compiler-crash", {"wasm-gc-debug", "wasm-debug"}),
}
LAST_SEEN_IN = {
    "double-round-edges": MAY,
    "tuple-literal-projection-drops-effects": MAY,
    "valtype-float-through-raise": MAY,
    "release-ice-undeclared-constr": MAY,
    "pipe-into-tuple-struct": MAY,
    "catch-on-body-that-cannot-raise": FEBRUARY,
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def replay_known(farm, name, *settings):
    """The exit status, the finding, and the configurations that do not print the right output."""
    right = CASES / f"{name}.out"
    ran = farm("replay", CASES / f"{name}.mbt", "--expect", right, "--json", *NPM, *flags(*settings))
    wrong = [r for r in ran.json["results"] if (r["status"], r["stdout"]) != ("valid", right.read_text())]
    return ran.status, ran.json["finding"], {result["configuration"] for result in wrong}


@pytest.fixture
def case(healthy, farm):
    return shutil.copytree(healthy.task.root / healthy.task.samples[0]["case"], farm.home / "copié à part")


def test_a_copied_case_runs_again_and_only_gains_an_attempt(farm, case):
    (record,) = case.glob("attempts/*/attempt.json")
    saved = json.loads(record.read_bytes())
    record.write_text(json.dumps(saved | {"versions": dict.fromkeys(saved["versions"], "older")}))
    before = contents(case)
    ran = farm("replay", case, "--json")
    right = (case / "expected.out").read_text()
    assert ran.status == 0
    assert ran.json == {
        "verdict": "consistent",
        "finding": None,
        "results": [
            {"configuration": name, "status": "valid", "stdout": right} for name in ("wasm-gc-debug", "js-release")
        ],
    }
    assert "has changed since this was saved: it was older" in ran.stderr
    assert before.items() < contents(case).items()
    assert len(list(case.glob("attempts/*"))) == 2


@pytest.mark.slow
def test_a_reduced_attempt_replays_its_injected_difference(farm, injected):
    root = shutil.copytree(injected.task.root, farm.home / "copy")
    ran = farm("replay", root / injected.task.summary["injected"][0]["evidence"])
    assert ran.status == 2, ran.stderr
    assert "verdict: difference (reference against js-release)" in ran.stdout
    assert "(injected)" in ran.stdout
    assert "finding:" not in ran.stdout


@pytest.mark.parametrize(
    ("pattern", "old", "new", "complaint"),
    [
        ("original.mbt", "main", "mane", "original.mbt has changed"),
        ("attempts/*/expected.out", "\n", "0\n", "expected.out has changed"),
        ("case.json", "}", "", "not a sound record"),
        ("case.json", '"format_version": 1', '"format_version": 9', "unknown format version 9"),
        ("case.json", '"js-release"', '"llvm-release"', "unknown configuration `llvm-release`"),
        ("attempts/*/attempt.json", "-line-v1", "-line-v9", "result_protocol"),
    ],
)
def test_a_damaged_case_is_refused_before_anything_runs(farm, case, pattern, old, new, complaint):
    (path,) = case.glob(pattern)
    path.write_text(path.read_text().replace(old, new))
    before = contents(case)
    farm("replay", case).assert_refused(complaint)
    assert contents(case) == before


def test_a_task_folder_is_refused_with_what_to_name_instead(farm, healthy):
    farm("replay", healthy.task.root).assert_refused("TASK/cases/case-")


@pytest.mark.full
def test_a_case_that_moonsmith_saved_runs_and_can_be_opened_again(farm):
    sources = {"source": "fn main {\n  println(1 + 2)\n}\n", "module_source": 'name = "m"\n', "package_source": "\n"}
    for name, text in zip(("original.mbt", "moon.mod", "moon.pkg"), sources.values(), strict=True):
        farm.write(name, text)
    record = sources | {
        "format_version": 2,
        "generation": {"generator": "template-rules-v2", "seed": 1},
        "result_protocol": "moonbit-int32-line-v1",
        "configurations": ["native-debug", "js-debug", "wasm-debug"],
        "build_timeout_ms": 30000,
        "run_timeout_ms": 2000,
        "injected": False,
    }
    farm.write("case.json", json.dumps(record))
    would_run = 'execution.configurations=["js-debug", "wasm-debug"]'
    farm("replay", ".", *NPM).assert_refused(would_run)
    ran = farm("replay", ".", "--json", *NPM, *flags(would_run))
    assert (ran.status, [result["stdout"] for result in ran.json["results"]]) == (0, ["3\n", "3\n"])
    farm.write("original.mbt", "fn main {}\n")
    farm("replay", ".").assert_refused("original.mbt has changed")


def test_a_file_that_every_configuration_rejects_is_incomplete_with_the_compilers_message(farm):
    program = farm.write("typo.mbt", "\ufefffn main {\r\n  println(nowhere)\r\n}\r\n")
    ran = farm("replay", program, *NPM, *flags('execution.configurations=["js-debug", "wasm-debug"]'))
    assert ran.status == 3
    assert "nowhere" in ran.stdout
    assert "finding:" not in ran.stdout


def test_a_known_miscompilation_is_a_wrong_output(farm):
    plan = 'execution.configurations=["js-debug", "wasm-gc-debug"]'
    assert replay_known(farm, "wasm-gc-unused-let-drops-effects", plan) == (2, "wrong-output", {"wasm-gc-debug"})


@pytest.mark.slow
def test_a_known_crash_is_incomplete_and_a_finding(farm):
    plan = 'execution.configurations=["wasm-debug", "wasm-release"]'
    assert replay_known(farm, "view-from-dead-branch", plan) == (3, "compiler-crash", {"wasm-release"})


@pytest.mark.full
@pytest.mark.parametrize("name", sorted(path.stem for path in CASES.glob("*.mbt")))
def test_each_known_bug_gives_its_finding_where_it_is_known_to_be(farm, name):
    release = [f"execution.toolchain={LAST_SEEN_IN[name]}"] if name in LAST_SEEN_IN else []
    kind, where = KNOWN_BUGS[name]
    assert replay_known(farm, name, *release) == (2 if kind == "wrong-output" else 3, kind, where)
