"""The real compiler: what it gets wrong is diagnosed, and no shortcut changes the answer."""

import shutil
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from benchmarks import fidelity
from broker.model.observations import Diagnosis
from broker.model.programs import Package, Program, one_file
from tests.releases import FEBRUARY, MAY
from tests.worker.targets.moonbit.toolchains.packages import THREE_PACKAGES
from worker.targets.moonbit.toolchains import DEFAULT_NPM, NPM_CONFIGURATIONS, open_toolchain
from worker.targets.moonbit.toolchains.npm.building import build
from worker.targets.moonbit.toolchains.npm.cache import prepare
from worker.targets.moonbit.toolchains.npm.compiler_process import BuildProgram, CompilerProcess
from worker.targets.moonbit.toolchains.npm.entries import entries_of
from worker.targets.moonbit.toolchains.protocol import OUTPUT_LIMIT, Limits, Strictness
from worker.targets.moonbit.toolchains.readiness import find_node

CASES = Path(__file__).parents[4] / "cases"
WIDE = Path(__file__).with_name("programs") / "wide.mbt"
LIMITS = Limits(build_timeout_ms=120_000, run_timeout_ms=20_000)
HELLO = 'fn main { println("hé😀") }'
LARGE = "fn main { println(FixedArray::make(100_000_000, b'\\x00').length()) }"
# By whether the build is a debug one. Each crashes every pinned release.
CRASHING = {
    True: (CASES.parents[1] / "docs/bugs/global-in-pattern-test.mbt").read_text(),
    False: (CASES / "view-from-dead-branch.mbt").read_text(),
}
ONE_OF_EACH = ("wasm-gc-release", "wasm-debug", "js-release")

# In the order of NPM_CONFIGURATIONS.
RIGHT, WRONG, CRASH, INVALID = "right", "wrong", "compiler-crash", "invalid-artifact"
KNOWN = {
    "async-narrow-result": [INVALID] * 4 + [RIGHT] * 2,
    "float-round": [WRONG] * 4 + [RIGHT] * 2,
    "int16-range-pattern": [WRONG] * 6,
    "js-debug-object-literal-statement": [RIGHT] * 4 + [INVALID, RIGHT],
    "pipe-into-tuple-struct": [RIGHT] * 6,
    "view-from-dead-branch": [RIGHT, CRASH] * 3,
    "wasm-gc-unused-let-drops-effects": [WRONG] * 2 + [RIGHT] * 4,
}
FIXED_AFTER_MAY = {
    "double-round-edges": [WRONG] * 4 + [RIGHT] * 2,
    "pipe-into-tuple-struct": [CRASH] * 6,
    "release-ice-undeclared-constr": [RIGHT, CRASH] * 3,
    "tuple-literal-projection-drops-effects": [WRONG] * 6,
    "valtype-float-through-raise": [RIGHT] * 2 + [INVALID] * 2 + [RIGHT] * 2,
}


def outcomes(toolchain, name, strictness):
    source, expected = (CASES / f"{name}.mbt").read_text(), (CASES / f"{name}.out").read_text()
    executions = [toolchain.execute(one_file(source), each, LIMITS, strictness) for each in NPM_CONFIGURATIONS]
    return [e.diagnosis.kind if e.diagnosis else RIGHT if e.run.stdout == expected else WRONG for e in executions]


def request(source, target, debug, shortcuts):
    configuration = f"{target}-{'debug' if debug else 'release'}"
    (entry,) = entries_of(one_file(source), configuration)
    return BuildProgram.of(entry.units, configuration, shortcuts)


def result(execution):
    return execution.run and execution.run.stdout, execution.diagnosis and execution.diagnosis.kind


@pytest.mark.parametrize("strictness", [Strictness.SEARCH, Strictness.VERDICT])
@pytest.mark.parametrize("name", KNOWN)
def test_known_bugs_show_where_they_should(npm, name, strictness):
    assert outcomes(npm, name, strictness) == KNOWN[name]


def test_the_pruned_library_has_all_that_a_wide_program_needs(npm):
    strict = npm.execute(one_file(WIDE.read_text()), "js-debug", LIMITS, Strictness.STRICT)
    assert strict.run.succeeded
    for configuration in NPM_CONFIGURATIONS:
        assert result(npm.execute(one_file(WIDE.read_text()), configuration, LIMITS, Strictness.SEARCH)) == result(
            strict
        )


@pytest.mark.full
@pytest.mark.parametrize("release", [DEFAULT_NPM, MAY, FEBRUARY])
def test_no_shortcut_changes_a_result(release):
    with closing(open_toolchain(release)) as npm:
        for program in [*sorted(CASES.glob("*.mbt")), WIDE]:
            for configuration in NPM_CONFIGURATIONS:
                that_run = (each for each in Strictness if each != Strictness.CHECK)
                results = {
                    result(npm.execute(one_file(program.read_text()), configuration, LIMITS, r)) for r in that_run
                }
                assert len(results) == 1, (program.name, configuration)


@pytest.mark.parametrize(
    "release", [DEFAULT_NPM, *(pytest.param(each, marks=pytest.mark.full) for each in (MAY, FEBRUARY))]
)
def test_a_warm_compiler_gives_the_bytes_of_a_new_one_whatever_it_built_before(release):
    node, source = find_node(), WIDE.read_text()
    folder = prepare(release.removeprefix("npm@"), node, lambda *_: None).folder
    with closing(CompilerProcess(node, folder)) as warm:
        for target, debug in (("wasm", True), ("wasm-gc", False), ("wasm-gc", True)):
            with closing(CompilerProcess(node, folder)) as new:
                right = build(new, request(source, target, debug, "none"), 120_000).artifact
            crashing = request(CRASHING[not debug], target, not debug, "pruned")
            assert build(warm, crashing, 120_000).diagnosis.kind == "compiler-crash"
            assert build(warm, request(source, target, debug, "pruned"), 120_000).artifact == right != b""


def test_a_build_that_starts_from_another_targets_front_end_gives_the_same_bytes():
    node, source = find_node(), (CASES / "wasm-gc-unused-let-drops-effects.mbt").read_text()
    by_target = '#cfg(target="wasm")\nfn f() -> Int { 1 }\n#cfg(not(target="wasm"))\nfn f() -> Int { 2 }\n'
    with closing(
        CompilerProcess(node, prepare(DEFAULT_NPM.removeprefix("npm@"), node, lambda *_: None).folder)
    ) as warm:
        for text in (source, by_target + "fn main { println(f()) }"):
            alone = build(warm, request(text, "wasm", True, "decoded"), 120_000).artifact
            build(warm, request(text, "wasm-gc", True, "pruned"), 120_000)
            assert build(warm, request(text, "wasm", True, "pruned"), 120_000).artifact == alone != b""


@pytest.mark.full
@pytest.mark.parametrize(
    ("release", "caught"), [(MAY, [RIGHT] * 6), (FEBRUARY, [CRASH, RIGHT, CRASH, RIGHT, RIGHT, RIGHT])]
)
def test_the_older_releases_have_the_bugs_that_were_fixed_later(release, caught):
    known = FIXED_AFTER_MAY | {"catch-on-body-that-cannot-raise": caught}
    with closing(open_toolchain(release)) as npm:
        assert {name: outcomes(npm, name, Strictness.SEARCH) for name in known} == known


@pytest.mark.parametrize(("strictness", "shortcuts"), [(Strictness.SEARCH, "pruned"), (Strictness.VERDICT, "decoded")])
def test_a_crash_is_readable_and_a_verdict_has_it_from_the_whole_library(npm, strictness, shortcuts):
    source = (CASES / "view-from-dead-branch.mbt").read_text()
    execution = npm.execute(one_file(source), "wasm-release", LIMITS, strictness)
    assert execution.diagnosis.message.startswith('link: Key_not_found("$_M0L6recordS')
    assert f"--shortcuts={shortcuts}" in execution.build.command


def test_a_rejection_does_not_spoil_the_next_program(npm):
    rejected = npm.execute(one_file("fn main { println(absent) }"), "js-debug", LIMITS, Strictness.SEARCH)
    assert (rejected.diagnosis.kind, rejected.run) == ("rejected", None)
    assert rejected.diagnosis.message == "The value identifier absent is unbound."
    assert result(npm.execute(one_file(HELLO), "js-debug", LIMITS, Strictness.SEARCH)) == ("hé😀\n", None)


@pytest.mark.parametrize("configuration", ONE_OF_EACH)
@pytest.mark.parametrize("ending", ["panic()", "fn f(n : Int) -> Int { f(n + 1) + f(n) }; println(f(0))"])
def test_a_trap_keeps_what_was_printed(npm, configuration, ending):
    execution = npm.execute(
        one_file(f'fn main {{ println("before"); {ending} }}'), configuration, LIMITS, Strictness.SEARCH
    )
    assert result(execution) == ("before\n", "runtime-crash")


@pytest.mark.parametrize("configuration", ONE_OF_EACH)
def test_an_endless_program_times_out_and_the_next_runs(npm, configuration):
    source = 'fn main { println("before"); while true { } }'
    execution = npm.execute(one_file(source), configuration, Limits(120_000, 500), Strictness.SEARCH)
    assert (execution.run.status, *result(execution)) == ("timed-out", "before\n", None)
    assert result(npm.execute(one_file(HELLO), configuration, LIMITS, Strictness.SEARCH)) == ("hé😀\n", None)


@pytest.mark.parametrize("configuration", ONE_OF_EACH)
def test_endless_output_is_cut(npm, configuration):
    execution = npm.execute(
        one_file('fn main { while true { println("abc") } }'), configuration, LIMITS, Strictness.SEARCH
    )
    assert (execution.run.status, *result(execution)) == ("output-limit", "abc\n" * (OUTPUT_LIMIT // 4), None)


@pytest.mark.parametrize("configuration", ONE_OF_EACH)
def test_a_program_that_hoards_memory_harms_only_itself(npm, configuration):
    source = "fn main { let all = []; while true { all.push(FixedArray::make(1000000, 1)) } }"
    assert npm.execute(one_file(source), configuration, LIMITS, Strictness.SEARCH).run.status in (
        "exited",
        "host-error",
    )
    assert result(npm.execute(one_file(HELLO), configuration, LIMITS, Strictness.SEARCH)) == ("hé😀\n", None)


@pytest.mark.parametrize("configuration", ONE_OF_EACH)
def test_a_large_array_fits_and_a_huge_one_is_known_for_a_lack_of_memory(npm, configuration):
    def made(count):
        source = f"fn main {{ let all = FixedArray::make({count}, 1); println(all.length()) }}"
        return npm.execute(one_file(source), configuration, LIMITS, Strictness.SEARCH)

    assert result(npm.execute(one_file(LARGE), configuration, LIMITS, Strictness.SEARCH)) == ("100000000\n", None)
    huge = made(200_000_000)
    assert huge.run.status == "host-error" or huge.diagnosis.is_exhaustion


def test_overflowing_the_hosted_compilers_stack_is_our_fault(npm):
    source = f"fn main {{ println({'(' * 200_000}1{')' * 200_000}) }}"
    execution = npm.execute(one_file(source), "js-debug", LIMITS, Strictness.SEARCH)
    assert (execution.build.status, execution.diagnosis) == ("host-error", None)


def test_the_default_release_takes_every_shortcut_and_has_its_whole_library(npm):
    assert npm.execute(one_file(HELLO), "js-debug", LIMITS, Strictness.SEARCH).run.succeeded
    assert npm.notices() == []


def test_native_is_a_host_error(npm):
    assert npm.execute(one_file(HELLO), "native-debug", LIMITS, Strictness.SEARCH).build.status == "host-error"


def test_late_or_killed_processes_are_replaced_and_none_outlives_close():
    def started():
        children = set(psutil.Process().children()) - before
        return [child for child in children if "reaper.py" not in child.cmdline()[-1]]

    before = set(psutil.Process().children())
    with closing(open_toolchain(DEFAULT_NPM)) as npm:
        late = npm.execute(one_file(HELLO), "js-debug", Limits(1, 1000), Strictness.SEARCH)
        assert (late.build.status, late.diagnosis) == ("timed-out", None)
        assert npm.execute(one_file(HELLO), "js-debug", LIMITS, Strictness.SEARCH).run.succeeded
        helper, runner = started()
        helper.kill()
        runner.kill()
        assert npm.execute(one_file(HELLO), "js-debug", LIMITS, Strictness.SEARCH).run.succeeded
    assert started() == []


def test_the_engines_give_back_their_memory_for_a_large_batch_and_for_no_small_program():
    def wasm_runners():
        return [each for each in set(psutil.Process().children()) - before if "wasm_runner" in " ".join(each.cmdline())]

    before = set(psutil.Process().children())
    with closing(open_toolchain(DEFAULT_NPM)) as npm:
        for configuration in ("wasm-gc-debug", "js-debug"):
            assert npm.execute(one_file(HELLO), configuration, LIMITS, Strictness.SEARCH).run.succeeded
        assert wasm_runners()
        large = one_file("// Padding.\n" * 10_000 + HELLO)
        assert npm.execute(large, "js-debug", LIMITS, Strictness.SEARCH).run.succeeded
        assert not wasm_runners()


@pytest.mark.parametrize("strictness", [Strictness.SEARCH, Strictness.STRICT])
@pytest.mark.parametrize("configuration", ["wasm-gc-release", "js-debug"])
def test_a_program_of_several_packages_runs(npm, configuration, strictness):
    assert result(npm.execute(THREE_PACKAGES, configuration, LIMITS, strictness)) == ("6\n", None)


@pytest.mark.full
def test_damaged_bytecode_is_made_again_and_changes_no_result(tmp_path):
    node, program = find_node(), one_file("fn main {\n  println(7)\n}\n")
    release = shutil.copytree(prepare(DEFAULT_NPM.removeprefix("npm@"), node, lambda *_: None).folder, tmp_path / "npm")
    shutil.rmtree(release / "bytecode", ignore_errors=True)
    (entry,) = entries_of(program, "js-debug")

    def built():
        with closing(CompilerProcess(node, release)) as helper:
            return build(helper, BuildProgram.of(entry.units, "js-debug", "none"), 120_000).artifact

    first = built()
    (kept,) = (release / "bytecode").iterdir()
    damaged = kept.read_bytes()[:-1000] + bytes(1000)
    kept.write_bytes(damaged)
    assert first and built() == first
    assert kept.read_bytes() != damaged


@pytest.mark.full
def test_the_warnings_of_many_packages_do_not_crash_a_new_compiler():
    """This seed joins some 50 mutants as the packages of one program."""
    assert [each.agrees for each in fidelity.compare(range(2, 3), 1)] == [True, True]


@pytest.mark.parametrize("strictness", [Strictness.SEARCH, Strictness.STRICT])
def test_a_package_of_the_library_goes_by_the_alias_that_it_is_imported_under(npm, strictness):
    imports = {"m": "math", "vector": "immut/vector", "hashmap": "immut/hashmap", "mutable": "hashmap"}
    lines = (
        "@m.pow(2.0, 3.0)",
        "@vector.from_array([1, 2]).length()",
        "@hashmap.new().add(1, 2).length()",
        "@mutable.from_array([(1, 2)])..set(2, 3).length()",
    )
    ran = npm.execute(importing(imports, lines), "wasm-gc-debug", LIMITS, strictness)
    assert result(ran) == ("8\n2\n1\n2\n", None)


def test_an_import_that_the_library_lacks_is_the_programs_error(npm):
    ran = npm.execute(importing({"nosuch": "nosuch"}, ["1"]), "js-debug", LIMITS, Strictness.SEARCH)
    assert ran.diagnosis == Diagnosis("rejected", "Cannot find import 'moonbitlang/core/nosuch'")


def importing(imports, printed):
    package = Package(is_main=True, imports={alias: f"moonbitlang/core/{name}" for alias, name in imports.items()})
    body = "".join(f"  println({each})\n" for each in printed)
    return Program(files={"main.mbt": f"fn main {{\n{body}}}\n"}, packages=(package,))


@pytest.mark.parametrize("configuration", ONE_OF_EACH)
def test_minus_zero_keeps_its_sign_in_a_program_and_in_the_library(npm, configuration):
    program = importing({}, ["1.0 / -0.0", "1.0 / [-0.25][0].round()"])
    assert result(npm.execute(program, configuration, LIMITS, Strictness.SEARCH)) == ("-Infinity\n" * 2, None)
