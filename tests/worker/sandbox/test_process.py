import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from worker.sandbox import ProcessEnded, WarmProcess, minimal_environment, observe, run

START_SLEEPER = (
    "import subprocess, sys, time\n"
    "sleep = [sys.executable, '-c', 'import time; time.sleep(600)']\n"
    "print(subprocess.Popen(sleep, start_new_session={escape}).pid, flush=True)\n"
)
ECHO = "import sys\nfor line in sys.stdin: print(eval(line), flush=True)"


def python(code, **options):
    return run([sys.executable, "-c", code], **{"timeout_ms": 30_000, "output_limit": 1000, **options})


def dies(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        for _ in range(1000):
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
            time.sleep(0.01)
        return False
    return True


def test_output_and_exit_code_are_kept():
    done = python("import os; os.write(1, b'\\xff'); os.write(2, b'err'); os._exit(7)")
    assert (done.status, done.code, done.stdout, done.stderr) == ("exited", 7, b"\xff", b"err")


def test_an_observation_replaces_what_is_not_utf8():
    command = [sys.executable, "-c", "import os; os.write(1, b'a\\xff')"]
    assert observe(command, timeout_ms=30_000, output_limit=10).stdout == "a\ufffd"


def test_a_signal_is_named_by_its_number():
    done = python("import os; os.kill(os.getpid(), 15)")
    assert (done.status, done.code) == ("signalled", 15)


def test_a_command_that_cannot_start_is_a_host_error(tmp_path):
    assert run([str(tmp_path / "absent")], timeout_ms=1000, output_limit=10).status == "host-error"


def test_a_start_that_fails_by_chance_is_tried_again(monkeypatch):
    real, failures = subprocess.Popen, [OSError("Internal error")]

    def unsteady(command, **options):
        if "print(7)" in command and failures:
            raise failures.pop()
        return real(command, **options)

    monkeypatch.setattr(subprocess, "Popen", unsteady)
    assert (python("print(7)").stdout, failures) == (b"7\n", [])


def test_output_may_reach_the_limit():
    assert python("print('x' * 999)").status == "exited"


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_endless_output_is_cut(stream):
    done = python(f"import sys\nwhile True: sys.{stream}.write('x' * 100)")
    assert (done.status, getattr(done, stream)) == ("output-limit", b"x" * 1000)


def test_input_larger_than_a_pipe_may_be_read_or_ignored():
    content = b"x" * 1_000_000
    assert python("print(len(input()))", stdin=content).stdout == b"1000000\n"
    assert python("", stdin=content).code == 0


@pytest.mark.parametrize("escape", [False, True])
def test_a_timeout_kills_descendants_and_keeps_the_output(escape):
    done = python(START_SLEEPER.format(escape=escape) + "time.sleep(600)", timeout_ms=1500)
    assert done.status == "timed-out"
    assert dies(int(done.stdout))


def test_a_grandchild_that_holds_the_pipe_is_killed():
    done = python(START_SLEEPER.format(escape=False))
    assert (done.status, done.code) == ("exited", 0)
    assert dies(int(done.stdout))


def test_children_die_with_a_killed_worker():
    code = (
        "import sys; from worker.sandbox import WarmProcess\n"
        "busy = [sys.executable, '-c', 'import os, time; print(os.getpid(), flush=True); time.sleep(600)']\n"
        "service = WarmProcess(busy); print(int(service.ask(b'', 30000)), flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        child = int(worker.stdout.readline())
        worker.kill()
    assert dies(child)


def test_a_program_sees_its_folder_and_no_secrets(tmp_path, monkeypatch):
    monkeypatch.setenv("FARM_BROKER_URL", "secret")
    code = "import os; print(os.getcwd(), 'FARM_BROKER_URL' in os.environ, sep='\\n')"
    folder, leaked = python(code, env=minimal_environment(), cwd=tmp_path).stdout.decode().splitlines()
    assert (Path(folder), leaked) == (tmp_path.resolve(), "False")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the cap")
def test_memory_is_capped():
    assert b"MemoryError" in python("bytearray(400 << 20)", memory_limit=200 << 20).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the cap")
def test_the_cap_holds_from_the_start_though_the_farm_is_held_up(monkeypatch):
    monkeypatch.setattr("worker.sandbox.posix._reaper.watch", lambda _: time.sleep(0.5))
    code = "import resource; print(resource.getrlimit(resource.RLIMIT_DATA)[1])"
    assert int(python(code, memory_limit=200 << 20).stdout) == 200 << 20


@pytest.fixture
def service():
    with contextlib.ExitStack() as stack:
        service = WarmProcess([sys.executable, "-c", ECHO])
        stack.callback(service.stop)
        yield service


def test_a_service_stays_warm(service):
    assert {int(service.ask(b"__import__('os').getpid()", 30_000)) for _ in range(2)} == {service.pid}


def test_a_late_service_is_replaced(service):
    with pytest.raises(ProcessEnded) as ended:
        service.ask(b"__import__('time').sleep(600)", 100)
    assert ended.value.timed_out
    assert service.ask(b"1 + 1", 30_000) == b"2\n"


def test_a_service_says_whether_it_failed_or_was_killed(service):
    with pytest.raises(ProcessEnded, match="ZeroDivisionError") as ended:
        service.ask(b"1 / 0", 30_000)
    assert not ended.value.killed_from_outside
    service.ask(b"1", 30_000)
    os.kill(service.pid, 9)
    with pytest.raises(ProcessEnded) as ended:
        service.ask(b"1", 30_000)
    assert ended.value.killed_from_outside
