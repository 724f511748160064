"""The contract with `moon`: on the stand-in, and on a real one wherever it is installed."""

import dataclasses
import hashlib
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from broker.errors import FarmError
from broker.model.observations import Diagnosis
from broker.model.programs import Package, Program, one_file
from tests.releases import MAY
from tests.stand_ins.install import install_moon, install_moonrepo, install_shim, path_with, write_command
from tests.worker.targets.moonbit.toolchains.packages import THREE_PACKAGES
from worker.pipeline.messages import normalise
from worker.targets.moonbit.generators.mutate.joining import joined
from worker.targets.moonbit.project.manifests import manifests
from worker.targets.moonbit.toolchains import availability, open_toolchain
from worker.targets.moonbit.toolchains.moon.dry_run import manifest_style
from worker.targets.moonbit.toolchains.moon.installation import find_installation
from worker.targets.moonbit.toolchains.protocol import Limits, Strictness

CASES = Path(__file__).parents[4] / "cases"
LIMITS = Limits(120_000, 20_000)
HELLO = 'fn main {\n  println("hé")\n}\n'


@pytest.fixture
def stand_in(tmp_path):
    with closing(open_toolchain("moon", install_moon(tmp_path))) as toolchain:
        yield toolchain


@pytest.fixture
def over_may(monkeypatch, request):
    """The stand-in over May's compiler, for bugs that have gone since."""
    monkeypatch.setenv("STAND_IN_COMPILER", MAY)
    return request.getfixturevalue("stand_in")


@pytest.fixture(params=["stand-in", "real"])
def moon(request):
    if request.param == "stand-in":
        return request.getfixturevalue("stand_in")
    if "FARM_TEST_MOON" not in os.environ and not availability("moon").configurations:
        pytest.skip("MoonBit is not installed")
    real = open_toolchain(os.environ.get("FARM_TEST_MOON", "moon"))
    request.addfinalizer(real.close)
    return real


@pytest.fixture
def counted(moon, tmp_path):
    """The same toolchain behind a shim, and a function that lists the starts of `moon` since it was last called."""
    log = install_shim(tmp_path / "shims/moon", moon._installation.moon)

    def starts():
        lines = log.read_text().splitlines()
        log.write_text("")
        return [line for line in lines if not line.startswith("version")]

    with closing(open_toolchain("moon", tmp_path / "shims/moon")) as toolchain:
        yield toolchain, starts


def execute(moon, source, configuration):
    if configuration not in moon.configurations:
        pytest.skip(f"this machine cannot run {configuration}")
    return moon.execute(one_file(source), configuration, LIMITS, Strictness.VERDICT)


@pytest.mark.parametrize(
    "configuration", ["native-debug", "wasm-gc-release", pytest.param("js-debug", marks=pytest.mark.full)]
)
def test_a_program_builds_and_runs(moon, configuration):
    execution = execute(moon, HELLO, configuration)
    assert (execution.run.stdout, execution.diagnosis) == ("hé\n", None)


def test_a_rejection_gives_the_compilers_message(moon):
    execution = execute(moon, "fn main {\n  println(absent)\n}\n", "js-debug")
    assert execution.diagnosis == Diagnosis("rejected", "The value identifier absent is unbound.")


@pytest.mark.parametrize("configuration", [pytest.param("native-release", marks=pytest.mark.full), "wasm-debug"])
def test_a_panic_is_a_runtime_crash_and_keeps_what_was_printed(moon, configuration):
    execution = execute(moon, "fn main {\n  println(1)\n  panic()\n}\n", configuration)
    assert execution.diagnosis.kind == "runtime-crash"
    assert execution.run.stdout == "1\n" or not shutil.which("stdbuf")


@pytest.mark.slow
def test_an_error_in_generated_c_is_an_invalid_artifact(over_may):
    execution = execute(over_may, (CASES / "release-ice-undeclared-constr.mbt").read_text(), "native-release")
    assert (execution.diagnosis.kind, execution.build.code) == ("invalid-artifact", 255)
    assert "undeclared" in execution.diagnosis.message
    assert execution.diagnosis.message in execution.build.stderr


def test_a_crash_gives_its_exception(over_may):
    execution = execute(over_may, (CASES / "pipe-into-tuple-struct.mbt").read_text(), "js-debug")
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


@pytest.mark.slow
def test_a_program_of_several_packages_runs(moon):
    assert moon.execute(THREE_PACKAGES, "js-debug", LIMITS, Strictness.VERDICT).run.stdout == "6\n"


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


@pytest.mark.parametrize(
    ("configuration", "of_panic"),
    [("js-debug", "passed"), pytest.param("native-debug", "skipped", marks=pytest.mark.full)],
)
def test_each_test_has_its_own_outcome(moon, configuration, of_panic):
    tests = execute(moon, TESTS, configuration).tests
    assert [test.outcome for test in tests] == ["passed", "failed", "trapped", of_panic]
    assert tests[0].stdout == "seen\n"


@pytest.mark.slow
def test_a_program_may_have_both_tests_and_a_main(moon):
    execution = execute(moon, f'{HELLO}test "wrong" {{\n  assert_eq(1, 2)\n}}\n', "js-debug")
    assert (execution.run.stdout, execution.tests[0].outcome) == ("hé\n", "failed")


@pytest.mark.full
def test_a_crash_that_only_a_test_reaches_is_found(over_may):
    execution = execute(over_may, (CASES / "users/link-crash-in-test-with-main.mbt").read_text(), "js-debug")
    assert execution.diagnosis.kind == "compiler-crash"


@pytest.mark.parametrize(("source", "is_valid"), [(HELLO, True), ("fn main {\n  absent()\n}\n", False)])
def test_check_runs_nothing(moon, source, is_valid):
    execution = moon.execute(one_file(source), "js-debug", LIMITS, Strictness.CHECK)
    assert (execution.build.succeeded, execution.run) == (is_valid, None)


def test_a_segmentation_fault_is_a_crash_and_talk_ends_no_build(stand_in):
    assert execute(stand_in, f"// stand-in: segfault\n{HELLO}", "js-debug").diagnosis.kind == "compiler-crash"
    assert execute(stand_in, f"// stand-in: talk\n{HELLO}", "js-debug").run.stdout == "hé\n"


@pytest.mark.full
def test_a_slot_keeps_its_build_folder_but_never_runs_an_old_artifact(stand_in):
    first, second = (execute(stand_in, source, "js-debug") for source in (HELLO, "fn helper() -> Unit {\n  ()\n}\n"))
    strict = stand_in.execute(one_file(HELLO), "js-debug", LIMITS, Strictness.STRICT)
    assert first.build.stdout == second.build.stdout != strict.build.stdout
    assert second.run.stdout == ""
    folder = Path(first.build.stdout.strip().partition(" in ")[2])
    assert not list(folder.rglob("*.js"))
    stand_in.close()
    assert not folder.exists()


@pytest.mark.slow
def test_a_switch_makes_another_configuration_and_one_in_the_environment_is_recorded(stand_in, tmp_path, monkeypatch):
    switched = stand_in.execute(one_file(HELLO), "native+c-debug", LIMITS, Strictness.VERDICT)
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


@pytest.mark.parametrize(
    ("links_if", "style"),
    [
        ("grep -q pkgtype moon.pkg", "pkgtype"),
        ("grep -q is-main moon.pkg", "options"),
        ("test -f moon.pkg.json", "json"),
    ],
)
def test_the_form_of_manifest_is_the_one_that_the_release_links(tmp_path, links_if, style):
    """Its version says nothing, and it ignores what it does not know."""
    script = f'[ "$1" = version ] && echo moonc v9.9.9 && exit\n{links_if} && echo moonc link-core\nexit 0'
    assert manifest_style(find_installation("moon", write_command(tmp_path / "moon", script)), "js-debug") == style


def test_the_library_is_found_behind_a_shim(tmp_path, monkeypatch):
    for name in ("MOON_TOOLCHAIN_ROOT", "MOON_CORE_OVERRIDE"):
        monkeypatch.delenv(name, raising=False)
    (library := tmp_path / "release/lib/core").mkdir(parents=True)
    install_shim(tmp_path / "shims/moon", install_moon(tmp_path / "release/bin"))
    assert find_installation("moon", tmp_path / "shims/moon").library == library


def test_an_import_that_does_not_exist_is_a_rejection(moon):
    diagnosis = execute(moon, "fn main {\n  @nosuch.f()\n}\n", "js-debug").diagnosis
    assert diagnosis == Diagnosis("rejected", "Cannot find import 'moonbitlang/core/nosuch' in moonsmith/generated")


@pytest.mark.slow
def test_a_dependency_needs_no_manifest_in_json(moon):
    dependency = Package(folder=".mooncakes/you/lib", name="you/lib", is_entered=False)
    program = Program(
        module="me/app",
        files={".mooncakes/you/lib/a.mbt": "pub fn f() -> Int { 7 }\n", "main.mbt": "fn main { println(@lib.f()) }\n"},
        packages=(dependency, Package(is_main=True, imports={"lib": "you/lib"})),
    )
    assert not any(name.endswith(".json") for name in manifests(program))
    assert moon.execute(program, "js-debug", LIMITS, Strictness.VERDICT).run.stdout == "7\n"


def test_running_again_builds_nothing(counted):
    moon, starts = counted
    moon.execute(one_file(HELLO), "js-debug", LIMITS, Strictness.STRICT)
    starts()
    for strictness in (Strictness.AGAIN, Strictness.VERDICT):
        assert moon.execute(one_file(HELLO), "js-debug", LIMITS, strictness).run.stdout == "hé\n"
    hasty = moon.execute(one_file(HELLO), "js-debug", Limits(120_000, 600_000, is_hasty=True), Strictness.SEARCH)
    assert (hasty.run.timeout_ms < 600_000, starts()) == (True, [])


@pytest.mark.parametrize(
    "configuration",
    [
        "wasm-release",
        *(pytest.param(each, marks=pytest.mark.full) for each in ("wasm-gc-debug", "js-release", "native-debug")),
    ],
)
def test_a_program_starts_elsewhere_without_another_build(moon, configuration):
    if configuration not in moon.configurations:
        pytest.skip(f"this machine cannot run {configuration}")
    program = one_file("fn main {\n  println(moonfarm_start() + 1)\n}\n")
    first = moon.execute(program, configuration, Limits(120_000, 20_000, start=0), Strictness.SEARCH)
    later = moon.execute(program, configuration, Limits(120_000, 20_000, start=70_000), Strictness.AGAIN)
    assert (first.run.stdout, later.run.stdout) == ("1\n", "70001\n")
    assert later.build is first.build


@pytest.mark.full
def test_a_search_starts_moon_only_to_ask_for_its_commands(counted):
    moon, starts = counted
    texts = [HELLO, "fn main {\n  absent()\n}\n", "fn main {\n  println(2)\n}\n"]
    checks = [moon.execute(one_file(text), "js-debug", LIMITS, Strictness.CHECK) for text in texts]
    assert [check.diagnosis and check.diagnosis.kind for check in checks] == [None, "rejected", None]
    assert "main.mbt:2:" in checks[1].build.stdout + checks[1].build.stderr
    for chosen, printed in (([0, 2], "== probe_0\nhé\n== probe_1\n2\n"), ([2], "== probe_0\n2\n")):
        batch = joined([one_file(texts[at]) for at in chosen])
        assert (
            moon.execute(batch, "js-debug", dataclasses.replace(LIMITS, start=0), Strictness.SEARCH).run.stdout
            == printed
        )
    assert [line.split()[-1] for line in starts()] == ["--dry-run"] * 3


@pytest.mark.slow
def test_commands_that_do_not_work_are_left_to_moon(stand_in, tmp_path):
    write_command(tmp_path / "moonc", "echo 'main.mbt:1:1 [E4000] unknown option'; exit 2")
    assert stand_in.execute(one_file(HELLO), "js-debug", LIMITS, Strictness.SEARCH).run.stdout == "hé\n"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["async-narrow-result", "try-bang-on-newtype", "repeat-negative"])
def test_a_failure_has_the_same_words_as_on_npm(npm, moon, name):
    program = one_file((Path(__file__).parents[5] / f"docs/bugs/{name}.mbt").read_text())
    if not moon.compiler.version.startswith((npm.compiler.version.split()[-1], "v1.0.0-rc1+stand-in")):
        pytest.skip("this `moon` has another compiler")
    there, here = (each.execute(program, "wasm-debug", LIMITS, Strictness.VERDICT).diagnosis for each in (npm, moon))
    assert (here.kind, normalise(here.message)) == (there.kind, normalise(there.message))


@pytest.mark.parametrize("moon", ["real"], indirect=True)
@pytest.mark.parametrize("configuration", ["wasm-debug", "wasm-release"])
def test_running_out_of_memory_is_no_panic(moon, configuration):
    source = "fn main {\n  println(Array::makei(9, _ => FixedArray::make(30_000_000, 1L)).length())\n}\n"
    assert execute(moon, source, configuration).diagnosis.is_exhaustion


@pytest.mark.full
def test_a_search_builds_a_main_over_a_package_without_moon(counted):
    moon, starts = counted
    for number in (1, 2):
        program = Program(
            files={"lib/lib.mbt": f"pub fn f() -> Int {{ {number} }}\n", "main.mbt": "fn main { println(@lib.f()) }\n"},
            packages=(Package(folder="lib"), Package(is_main=True, imports={"lib": "moonsmith/generated/lib"})),
        )
        assert moon.execute(program, "js-debug", LIMITS, Strictness.SEARCH).run.stdout == f"{number}\n"
    assert {line.split()[-1] for line in starts()} == {"--dry-run"}
