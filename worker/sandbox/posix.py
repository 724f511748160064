"""A process and its descendants, as a POSIX process group."""

import contextlib
import json
import os
import resource
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import psutil

from broker.model.observations import KILLING_SIGNALS
from worker.sandbox.confinement import Confinement, confined
from worker.sandbox.environment import minimal_environment

assert sys.platform != "win32"


class _Reaper:
    """The pipe to `reaper.py`, which cleans up if this process is killed. It is started on first use."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pipe: int | None = None
        os.register_at_fork(after_in_child=self._close_inherited_pipe)

    def watch(self, group_or_folder: int | str) -> None:
        self._write(f"+{json.dumps(group_or_folder)}\n".encode())

    def forget(self, group_or_folder: int | str) -> None:
        self._write(f"-{json.dumps(group_or_folder)}\n".encode())

    def _write(self, line: bytes) -> None:
        with self._lock:
            if self._pipe is None:
                self._pipe = self._start()
            try:
                os.write(self._pipe, line)
            except BrokenPipeError:
                os.close(self._pipe)
                self._pipe = self._start()
                os.write(self._pipe, line)

    @staticmethod
    def _start() -> int:
        read_end, write_end = os.pipe()
        os.posix_spawn(
            sys.executable,
            [sys.executable, "-I", "-S", str(Path(__file__).with_name("reaper.py"))],
            minimal_environment(),
            file_actions=[
                (os.POSIX_SPAWN_DUP2, read_end, 0),
                (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
                (os.POSIX_SPAWN_DUP2, 1, 2),
            ],
            setpgroup=0,  # A signal for the worker's group must not kill the reaper too.
        )
        os.close(read_end)
        return write_end

    def _close_inherited_pipe(self) -> None:
        # A fork's copy of the pipe would hide the parent's death.
        if self._pipe is not None:
            os.close(self._pipe)
        self._lock = threading.Lock()
        self._pipe = None


_reaper = _Reaper()


def _memory_cap(limit: int | None) -> Callable[[], None] | None:
    """Return what a child calls before its program starts. A cap that was set from outside could come too late."""
    if limit is None or sys.platform != "linux":
        return None
    # DATA rather than AS, since engines reserve gigabytes that they never touch.
    _, own_limit = resource.getrlimit(resource.RLIMIT_DATA)
    limit = limit if own_limit == resource.RLIM_INFINITY else min(limit, own_limit)
    # This takes no lock, so it is safe in the fork of a process that has threads.
    return partial(resource.setrlimit, resource.RLIMIT_DATA, (limit, limit))


class ProcessTree:
    """A started process with its three pipes, and everything that it goes on to start."""

    def __init__(
        self,
        command: Sequence[str],
        env: Mapping[str, str] | None,
        cwd: Path | None,
        memory_limit: int | None,
        confinement: Confinement | None,
    ) -> None:
        pipe, cap = subprocess.PIPE, _memory_cap(memory_limit)
        self._process = process = confined(
            lambda: subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, env=env, cwd=cwd, start_new_session=True, preexec_fn=cap
            ),
            confinement,
        )
        assert process.stdin and process.stdout and process.stderr
        self.stdin, self.stdout, self.stderr = process.stdin, process.stdout, process.stderr
        self.pid = process.pid
        self._released = False
        _reaper.watch(self.pid)

    def wait(self) -> int:
        """Wait for the first process, kill what it left behind, and return its exit code or minus its signal."""
        status = self._process.wait()
        if not self._released:
            self._signal_group(signal.SIGKILL)
            self._released = True
            _reaper.forget(self.pid)
        return status

    def ask_to_stop(self) -> None:
        if not self._released:
            self._signal_group(signal.SIGTERM)

    def kill(self) -> None:
        """Kill the group, and the descendants that have left it. Any thread may call this."""
        if self._released:
            return
        descendants = []
        with contextlib.suppress(psutil.Error):
            descendants = psutil.Process(self.pid).children(recursive=True)
        self._signal_group(signal.SIGKILL)
        for descendant in descendants:
            with contextlib.suppress(psutil.Error):
                descendant.kill()

    def _signal_group(self, number: int) -> None:
        # macOS refuses to signal a group of zombies.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, number)


@contextlib.contextmanager
def remove_if_killed(folder: Path) -> Iterator[None]:
    """Have the reaper remove the folder if this process dies inside the block."""
    _reaper.watch(str(folder))
    try:
        yield
    finally:
        _reaper.forget(str(folder))


def was_killed(status: int) -> bool:
    """Return whether somebody ended the process, as opposed to its failing by itself."""
    return -status in KILLING_SIGNALS.values()
