"""The contract with `moon`: on the stand-in, and on a real one wherever it is installed."""

import hashlib
import os
from contextlib import closing
from pathlib import Path

import pytest

from broker.errors import FarmError
from broker.observations import Diagnosis, Observation
from broker.programs import one_file
from tests.stand_ins.install import install_moon, install_moonrepo, path_with
from tests.stand_ins.moon import CRASH
from tests.worker.toolchains.packages import THREE_PACKAGES
from worker.projects.manifests import manifests
from worker.toolchains import availability, open_toolchain
from worker.toolchains.moon.diagnostics import diagnose_build
from worker.toolchains.protocol import Limits, Strictness

CASES = Path(__file__).parents[2] / "cases"
HELLO = 'fn main {\n  println("hé")\n}\n'


@pytest.fixture
def stand_in(tmp_path):
    with closing(open_toolchain("moon", install_moon(tmp_path))) as toolchain:
        yield toolchain


@pytest.fixture(params=["stand-in", "real"])
def moon(request):
    if request.param == "stand-in":
        return request.getfixturevalue("stand_in")
    if "FARM_TEST_MOON" not in os.environ and not availability("moon").configurations:
        pytest.skip("MoonBit is not installed")
    real = open_toolchain(os.environ.get("FARM_TEST_MOON", "moon"))
    request.addfinalizer(real.close)
    return real


def execute(moon, source, configuration):
    if configuration not in moon.configurations:
        pytest.skip(f"this machine cannot run {configuration}")
    return moon.execute(one_file(source), configuration, Limits(120_000, 20_000), Strictness.VERDICT)


@pytest.mark.parametrize("configuration", ["native-debug", "wasm-gc-release", "js-debug"])
def test_a_program_builds_and_runs(moon, configuration):
    execution = execute(moon, HELLO, configuration)
    assert (execution.run.stdout, execution.diagnosis) == ("hé\n", None)


def test_a_rejection_gives_the_compilers_message(moon):
    execution = execute(moon, "fn main {\n  println(absent)\n}\n", "js-debug")
    assert execution.diagnosis == Diagnosis("rejected", "The value identifier absent is unbound.")


@pytest.mark.parametrize("configuration", ["native-release", "wasm-debug"])
def test_a_panic_is_a_runtime_crash(moon, configuration):
    assert execute(moon, "fn main {\n  panic()\n}\n", configuration).diagnosis.kind == "runtime-crash"


def test_an_error_in_generated_c_is_an_invalid_artifact(stand_in):
    execution = execute(stand_in, (CASES / "release-ice-undeclared-constr.mbt").read_text(), "native-release")
    assert (execution.diagnosis.kind, execution.build.code) == ("invalid-artifact", 255)
    assert "undeclared" in execution.diagnosis.message
    assert execution.diagnosis.message in execution.build.stderr


def test_a_crash_gives_its_exception(stand_in):
    execution = execute(stand_in, (CASES / "pipe-into-tuple-struct.mbt").read_text(), "js-debug")
    assert execution.diagnosis.kind == "compiler-crash"
    assert execution.diagnosis.message.startswith("link: Assert_failure(")


def test_an_executor_that_vanishes_is_a_host_error(stand_in, tmp_path):
    (tmp_path / "moonrun").unlink()
    execution = execute(stand_in, HELLO, "wasm-gc-debug")
    assert (execution.run.status, execution.diagnosis) == ("host-error", None)


def test_a_compiler_is_known_by_moonc(stand_in, tmp_path):
    assert stand_in.compiler.version == "v1.0.0-rc1+stand-in (2026-11-26)"
    assert stand_in.compiler.sha256 == hashlib.sha256((tmp_path / "moonc").read_bytes()).hexdigest()


def test_moonrepo_is_not_taken_for_moonbit(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(install_moonrepo(tmp_path).parent))
    assert availability("moon").configurations == ()
    with pytest.raises(FarmError, match="moonrepo"):
        open_toolchain("moon")


def test_moonbit_is_found_behind_moonrepo(tmp_path, monkeypatch):
    folders = install_moonrepo(tmp_path / "first").parent, install_moon(tmp_path / "second").parent
    monkeypatch.setenv("PATH", path_with(*folders))
    assert "stand-in" in availability("moon").compiler.version


def test_each_missing_tool_takes_away_its_own_targets(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(install_moon(tmp_path).parent))
    monkeypatch.delenv("MOON_CC", raising=False)
    found = availability("moon")
    assert found.configurations == ("wasm-gc-debug", "wasm-gc-release", "wasm-debug", "wasm-release")
    assert len(found.missing) == 2


@pytest.mark.parametrize(
    ("stderr", "expected"),
    [
        (
            "/p/generated.c:9:3: error: use of undeclared identifier '_M0L6constrS7'",
            Diagnosis("invalid-artifact", "use of undeclared identifier '_M0L6constrS7'"),
        ),
        ("Fatal error: exception Not_found", Diagnosis("compiler-crash", "build: Not_found")),
        ("signal 11\nFailed with 0 warnings, 0 errors.", Diagnosis("compiler-crash", "build: ended by SIGSEGV")),
        ("signal 9\nFailed with 0 warnings, 0 errors.", None),
        (
            CRASH.format(cause="Moonc.Basic_hashf.Make(Key).Key_not_found(_)", step="link-core"),
            Diagnosis("compiler-crash", "link: Moonc.Basic_hashf.Make(Key).Key_not_found(_)"),
        ),
        ("Error: [4049] Missing main function.\n", Diagnosis("rejected", "Missing main function.")),
        ("/p/main.mbt:3:5: error: expected expression", Diagnosis("invalid-artifact", "expected expression")),
        (
            "ld: main.o: in function `main':\n(.text+0x9): undefined reference to `_M0FP4main1f'",
            Diagnosis("invalid-artifact", "undefined reference to `_M0FP4main1f'"),
        ),
        (
            'Undefined symbols for architecture arm64:\n  "__M0FP4main1f", referenced from:',
            Diagnosis("invalid-artifact", "undefined symbol: __M0FP4main1f"),
        ),
        ("ld: cannot find -lm", None),
        ("error: No space left on device", None),
        ("failed: moonc link-core ./main.mbt\nsignal 9", None),
        ("Fatal error: exception Out_of_memory\nfailed: moonc build-package ./main.mbt", None),
        ("cc: fatal error: Killed signal terminated program cc1\nfailed: moonc link-core", None),
        (' 1 │ println("Killed")\nFatal error: exception Not_found', Diagnosis("compiler-crash", "build: Not_found")),
    ],
)
def test_other_wordings_of_a_failed_build(stderr, expected):
    build = Observation(command=(), timeout_ms=1, output_limit=1, status="exited", code=255, stderr=stderr)
    assert diagnose_build(build) == expected


def test_a_program_of_several_packages_runs(moon):
    assert moon.execute(THREE_PACKAGES, "js-debug", Limits(120_000, 20_000), Strictness.VERDICT).run.stdout == "6\n"


TESTS = """\
test "right" {
  println("seen")
}

test "wrong" {
  assert_eq(1, 2)
}

test "traps" {
  panic()
}

test "panic as it must" {
  panic()
}
"""


@pytest.mark.parametrize(("configuration", "of_panic"), [("js-debug", "passed"), ("native-debug", "skipped")])
def test_each_test_has_its_own_outcome(moon, configuration, of_panic):
    tests = execute(moon, TESTS, configuration).tests
    assert [test.outcome for test in tests] == ["passed", "failed", "trapped", of_panic]
    assert tests[0].stdout == "seen\n"


def test_a_program_may_have_both_tests_and_a_main(moon):
    execution = execute(moon, f'{HELLO}test "wrong" {{\n  assert_eq(1, 2)\n}}\n', "js-debug")
    assert (execution.run.stdout, execution.tests[0].outcome) == ("hé\n", "failed")


@pytest.mark.full
def test_a_crash_that_only_a_test_reaches_is_found(stand_in):
    execution = execute(stand_in, (CASES / "users/link-crash-in-test-with-main.mbt").read_text(), "js-debug")
    assert execution.diagnosis.kind == "compiler-crash"


@pytest.mark.parametrize(("source", "is_valid"), [(HELLO, True), ("fn main {\n  absent()\n}\n", False)])
def test_check_runs_nothing(moon, source, is_valid):
    execution = moon.execute(one_file(source), "js-debug", Limits(120_000, 20_000), Strictness.CHECK)
    assert (execution.build.succeeded, execution.run) == (is_valid, None)


def test_a_segmentation_fault_is_a_crash_and_talk_ends_no_build(stand_in):
    assert execute(stand_in, f"// stand-in: segfault\n{HELLO}", "js-debug").diagnosis.kind == "compiler-crash"
    assert execute(stand_in, f"// stand-in: talk\n{HELLO}", "js-debug").run.stdout == "hé\n"


@pytest.mark.full
def test_a_slot_keeps_its_build_folder_but_never_runs_an_old_artifact(stand_in):
    first, second = (execute(stand_in, source, "js-debug") for source in (HELLO, "fn helper() -> Unit {\n  ()\n}\n"))
    strict = stand_in.execute(one_file(HELLO), "js-debug", Limits(120_000, 20_000), Strictness.STRICT)
    assert first.build.stdout == second.build.stdout != strict.build.stdout
    assert second.run.stdout == ""
    folder = Path(first.build.stdout.strip().partition(" in ")[2])
    assert not list(folder.rglob("*.js"))
    stand_in.close()
    assert not folder.exists()


def test_a_switch_makes_another_configuration_and_one_in_the_environment_is_recorded(stand_in, tmp_path, monkeypatch):
    switched = stand_in.execute(one_file(HELLO), "native+c-debug", Limits(120_000, 20_000), Strictness.VERDICT)
    assert (switched.build.stdout.split()[:2], switched.run.stdout) == (["MOONBIT_NEW_NATIVE", "0"], "hé\n")
    monkeypatch.setenv("MOONBIT_ALLOCATOR", "system")
    assert availability("moon", tmp_path / "moon").versions["MOONBIT_ALLOCATOR"] == "system"


def test_a_developers_own_moonc_is_another_compiler(stand_in, tmp_path):
    (own := tmp_path / "build/moonc.exe").parent.mkdir()
    own.write_text("#!/bin/sh\n")
    own.chmod(0o755)
    mine = open_toolchain(f"moon@{own}", tmp_path / "moon")
    assert mine.versions()["MOONC_OVERRIDE"] == str(own)
    assert mine.compiler.sha256 == hashlib.sha256(own.read_bytes()).hexdigest() != stand_in.compiler.sha256


@pytest.mark.parametrize(
    ("style", "name", "words"),
    [
        ("pkgtype", "cmd/moon.pkg", 'pkgtype(kind: "executable")'),
        ("options", "cmd/moon.pkg", '"is-main": true'),
        ("json", "cmd/moon.pkg.json", '"is-main": true'),
    ],
)
def test_each_release_gets_a_manifest_that_it_reads(style, name, words):
    assert words in manifests(THREE_PACKAGES, style)[name]
