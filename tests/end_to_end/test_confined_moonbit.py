"""What a MoonBit program is kept from. With the real `moon` on PATH, those tests run on that too."""

import json
import shutil
import socket

import pytest

from tests.end_to_end.driver import Farm, flags
from tests.end_to_end.shell_cluster import wait_for_workers
from tests.stand_ins.install import install_moon, write_command
from worker.sandbox.confinement import landlock

pytestmark = pytest.mark.skipif(landlock.version() < landlock.SIGNALS_SINCE, reason="this kernel cannot confine")

ON_JS = 'execution.configurations=["js-debug", "js-release"]'
HELLO = "fn main {\n  println(1)\n}\n"
needs_moon = pytest.mark.skipif(not shutil.which("moonc"), reason="MoonBit is not installed")


def program_that_tries(expression, entry="fn main"):
    """The stand-in also runs it on npm as it builds, where there is no `process`."""
    return (
        'extern "js" fn attempt() -> String =\n'
        f"  #|() => {{ const load = name => process.getBuiltinModule(name); return String({expression}) }}\n\n"
        f"{entry} {{\n  println(attempt())\n}}\n"
    )


def replay(farm, program, *settings, moon=None, **environment):
    own = ("--moon", moon) if moon else ()
    return farm("replay", program, *own, *flags("execution.toolchain=moon", ON_JS, *settings), **environment)


@pytest.fixture
def secret(tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/key").write_text("sesame")
    return tmp_path / "private/key"


@pytest.mark.full
def test_on_npm_a_program_that_gets_past_the_engine_signals_nobody(farm):
    escape = 'console.log.constructor("return process")()'
    attempt = (
        f"() => {{ const p = {escape}; try {{ return String(p.kill(p.ppid, 0)) }} catch (e) {{ return e.code }} }}"
    )
    program = farm.write("a.mbt", f'extern "js" fn f() -> String =\n  #|{attempt}\n\nfn main {{\n  println(f())\n}}\n')
    assert "EPERM" in farm("replay", program, *flags("execution.toolchain=npm", ON_JS)).stdout


@pytest.mark.full
def test_on_moon_a_program_reads_a_users_file_only_if_it_is_allowed(farm, tmp_path, secret):
    moon = install_moon(tmp_path / "moon/bin")
    program = farm.write("a.mbt", program_that_tries(f'load("fs").readFileSync("{secret}")'))
    refused = replay(farm, program, moon=moon)
    assert refused.status == 1
    assert "execution.allow.read" in refused.stdout + refused.stderr
    assert "sesame" not in repr(refused)
    allowed = replay(farm, program, 'execution.allow.read=["../../private"]', moon=moon)
    assert (allowed.status, "sesame" in allowed.stdout) == (0, True), allowed


@pytest.mark.slow
def test_on_moon_a_test_sees_no_secret_variable_or_file(farm, tmp_path, secret):
    real = install_moon(tmp_path / "moon/bin").rename(tmp_path / "moon/bin/stand-in")
    # It is a test that fails, and says what it can see.
    report = '{"package":"main","message":"token=%s key=%s."}\\nTotal tests: 1, passed: 0, failed: 1.\\n'
    snoop = f"""case "$*" in *--index*) printf '{report}' "$MY_TOKEN" "$(cat {secret} 2>/dev/null)"; exit 2;; esac"""
    moon = write_command(real.with_name("moon"), f'{snoop}\nexec {real} "$@"')
    program = farm.write("a.mbt", 'test "one" {\n  assert_eq(1, 1)\n}\n')
    assert "token= key=." in replay(farm, program, moon=moon, MY_TOKEN="barley").stdout


@needs_moon
def test_on_the_real_moon_a_test_is_confined(farm, secret):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f'load("net").connect({server.getsockname()[1]}, "127.0.0.1")'
        for expression in (f'load("fs").readFileSync("{secret}")', connect):
            ran = replay(farm, farm.write("a.mbt", program_that_tries(expression, 'test "one"')))
            assert (ran.status, "execution.allow" in ran.stdout, "EACCES" in ran.stdout) == (1, True, True), ran
    snoop = program_that_tries('"token " + process.env.MY_TOKEN', 'test "one"').replace("println", "fail")
    assert "token undefined" in replay(farm, farm.write("a.mbt", snoop), MY_TOKEN="barley").stdout


def project_with(farm, options):
    (farm.home / "app").mkdir(exist_ok=True)
    farm.write("app/moon.mod", 'name = "me/app"\n')
    farm.write("app/main.mbt", HELLO)
    farm.write("app/moon.pkg.json", json.dumps({"is-main": True} | options))
    return "app"


@pytest.mark.slow
def test_the_commands_of_a_manifest_do_not_reach_moon_unasked(farm, tmp_path):
    real = install_moon(tmp_path / "moon/bin").rename(tmp_path / "moon/bin/stand-in")
    moon = write_command(real.with_name("moon"), f'grep -s my-command moon.pkg && exit 9\nexec {real} "$@"')
    steps = [{"input": "main.mbt", "output": "made.txt", "command": "my-command"}]
    ran = replay(farm, project_with(farm, {"pre-build": steps, "link": {"native": {"cc": "my-command"}}}), moon=moon)
    assert ran.status == 0, ran
    for words in ("`pre-build` commands were not run", "C compilers that its `link` names", "allow.pre_build=true"):
        assert words in ran.stdout


@needs_moon
def test_on_the_real_moon_a_pre_build_command_runs_when_asked_and_is_confined(farm, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    steps = [{"input": "main.mbt", "output": "made.txt", "command": f"touch $output {outside}/ran"}]
    project, asked = project_with(farm, {"pre-build": steps}), "execution.allow.pre_build=true"
    assert "were not run" in replay(farm, project).stdout
    refused = replay(farm, project, asked)
    assert "execution.allow.read`, `.write`" in refused.stdout
    assert not (outside / "ran").exists()
    assert replay(farm, project, asked, f'execution.allow.write=["{outside}"]').status == 0
    assert (outside / "ran").exists()


@pytest.mark.full
def test_a_worker_grants_a_moonbit_program_only_what_its_operator_allowed(farm, tmp_path, redis_url, secret):
    options = ("--jobs=1", "--name=lab", "--allow-read", secret.parent, "--broker", redis_url)
    with Farm(tmp_path / "host").start("worker", *options) as worker:
        wait_for_workers(redis_url, worker)
        command = ("replay", farm.write("a.mbt", HELLO), "--on=lab", "--broker", redis_url)
        command += (*flags("execution.toolchain=npm", ON_JS),)
        farm(*command, *flags(f'execution.allow.write=["{secret.parent}"]')).assert_refused("--allow-write")
        assert farm(*command, *flags(f'execution.allow.read=["{secret.parent}"]')).status == 0


def test_a_new_library_makes_a_new_compiler(farm, tmp_path):
    def identity(home, source):
        (home / "lib/core/_build").mkdir(parents=True)
        (home / "lib/core/_build/core.core").write_text(str(home))
        (home / "lib/core/a.mbt").write_text(source)
        return farm("doctor", "--json", "--moon", install_moon(home / "bin")).json["toolchains"]["moon"]["sha256"]

    first, moved, changed = (identity(tmp_path / name, text) for name, text in {"a": "1", "b": "1", "c": "2"}.items())
    assert first == moved != changed
