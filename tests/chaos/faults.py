"""The faults that the cluster promises to survive.

Each is a generator. It does its harm, yields the seconds until its next step or a condition to wait for, and heals.
"""

import os
import shutil
import signal
import time
from contextlib import suppress

import psutil


def _kill_below(rig, host, is_victim):
    with suppress(psutil.NoSuchProcess):
        worker = psutil.Process(rig.workers[host].pid)
        if victims := [process for process in worker.children(recursive=True) if is_victim(process, worker)]:
            victims[0].kill()
            return True
    return False


def _fill(ballast):
    with ballast.open("ab") as file, suppress(OSError):
        os.posix_fallocate(file.fileno(), ballast.stat().st_size, shutil.disk_usage(ballast.parent).free)


def _kill_script(rig, host, name):
    script = [str(rig.allowed / name)]
    return _kill_below(rig, host, lambda process, _: process.cmdline()[1:2] == script)


def _resume(rig):
    said = len(rig.log("coordinator"))
    rig.resume()
    yield lambda: "task folder:" in rig.log("coordinator")[said:]


def kill_compiler(rig, dice, host):
    yield lambda: _kill_below(rig, host, lambda process, _: "helper.cjs" in " ".join(process.cmdline()))


def kill_runner(rig, dice, host):
    """If possible while it runs a program, when its death could be taken for a crash. That is a brief moment."""
    patience = time.monotonic() + 15

    def is_busy_runner(process, _):
        is_runner = any(word.endswith(("runner.cjs", "wasm_runner.py")) for word in process.cmdline())
        return is_runner and (process.status() == psutil.STATUS_RUNNING or time.monotonic() >= patience)

    yield lambda: _kill_below(rig, host, is_busy_runner)


def kill_aot_side(rig, dice, host):
    yield lambda: _kill_script(rig, host, "aot")


def kill_jit_behind_a_shell(rig, dice, host):
    """The worker sees only that the shell exits 137."""
    yield lambda: _kill_script(rig, host, "jit-proper")


def fill_temporary_folder(rig, dice, host):
    said, ballast = len(rig.log(host)), rig.scratch[host] / "ballast"

    def has_failed():
        _fill(ballast)  # Again each time, since a sample that ends frees its files.
        return "No space left" in rig.log(host)[said:]

    # A warm MoonBit slot may need no temporary file at all.
    patience = time.monotonic() + 30
    yield lambda: has_failed() or time.monotonic() >= patience
    until = time.monotonic() + dice.uniform(2, 8)
    yield lambda: _fill(ballast) or time.monotonic() >= until
    ballast.unlink()


def kill_pool_child(rig, dice, host):
    yield lambda: _kill_below(rig, host, lambda process, worker: process.cmdline() == worker.cmdline())


def kill_worker(rig, dice, host):
    rig.workers[host].kill()
    rig.workers[host].wait()
    yield dice.uniform(0, 5)
    rig.start_worker(host)


def freeze_worker(rig, dice, host):
    for _ in range(2):  # Again for a process that was being started.
        rig.network.signal_all(host, signal.SIGSTOP)
    yield dice.uniform(2, 25)
    rig.network.signal_all(host, signal.SIGCONT)


def partition_worker(rig, dice, host):
    rig.network.set_cable(host, "down")
    yield dice.uniform(2, 25)
    rig.network.set_cable(host, "up")


def kill_all_workers(rig, dice):
    said = len(rig.log("coordinator"))
    for worker in rig.workers.values():
        worker.kill()
        worker.wait()
    yield lambda: "waiting for a worker" in rig.log("coordinator")[said:]
    for host in rig.hosts:
        rig.start_worker(host)


def wipe_redis(rig, dice):
    rig.redis.kill()
    rig.redis.wait()
    yield dice.uniform(0, 6)
    rig.start_redis()


def fail_over_redis(rig, dice):
    rig.demote_redis()
    yield dice.uniform(1, 6)
    rig.promote_redis()


def kill_coordinator(rig, dice):
    rig.coordinator.kill()
    rig.coordinator.wait()
    yield dice.uniform(0, 3)
    yield from _resume(rig)


def fill_disk(rig, dice):
    said, ballast = len(rig.log("coordinator")), rig.disk / "ballast"

    def has_stopped():
        _fill(ballast)
        return rig.coordinator.poll() is not None

    yield has_stopped
    last_words = rig.log("coordinator")[said:]
    assert rig.coordinator.returncode == 1, last_words
    assert all(phrase in last_words for phrase in ("No space left", "farm resume")), last_words
    ballast.unlink()
    yield from _resume(rig)


OF_A_HOST = (kill_pool_child, kill_worker, freeze_worker, partition_worker)
OF_REDIS = (wipe_redis, fail_over_redis)
OF_THE_CLUSTER = (*OF_REDIS, kill_coordinator, fill_disk, kill_all_workers)
OF_A_PAIR = (kill_aot_side, kill_jit_behind_a_shell, fill_temporary_folder)
OF_MOONBIT = (kill_compiler, kill_runner) * 2 + (fill_temporary_folder,)
