"""Run one command to its end, with no shell, under a timeout and an output cap."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from broker.model.observations import Observation, Status
from worker.sandbox.confinement import Confinement
from worker.sandbox.environment import without_secrets
from worker.sandbox.streams import Deadline, PipeReader, write_in_background
from worker.sandbox.tree import ProcessTree


@dataclass(frozen=True)
class ProcessResult:
    """How a process ended, and its output as bytes."""

    status: Status
    code: int | None
    """The exit code if it exited, the signal's number if it was signalled."""
    stdout: bytes
    stderr: bytes
    """For a host error, why the process could not start."""
    duration_ms: float
    returned: int | None = None
    """Its exit code, or minus its signal's number, even after a timeout. It is None if it never started."""
    stdout_bytes: int = 0
    stderr_bytes: int = 0
    """These two count all that it wrote, kept or not."""


def run(
    command: Sequence[str],
    *,
    timeout_ms: int,
    output_limit: int,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    memory_limit: int | None = None,
    grace_ms: int = 0,
    kill_on_overflow: bool = True,
    confinement: Confinement | None = None,
) -> ProcessResult:
    """Run the command and return how it ended. A failure to start is the status `host-error`, and is not raised.

    Limits are in bytes, and `env` replaces our environment.
    With `grace_ms`, a late process is asked to stop, and killed only that much later.
    With a `confinement`, it can use only the system and what that names.
    """
    started = time.monotonic()
    start = partial(ProcessTree, command, without_secrets() if env is None else env, cwd, memory_limit, confinement)
    try:
        tree = _with_a_second_try(start)
    except (OSError, ValueError) as error:
        return ProcessResult("host-error", None, b"", str(error).encode(errors="replace"), 0.0)
    try:
        on_overflow = tree.kill if kill_on_overflow else None
        stdout = PipeReader(tree.stdout, output_limit, on_overflow)
        stderr = PipeReader(tree.stderr, output_limit, on_overflow)
        write_in_background(tree.stdin, stdin)
        with Deadline(timeout_ms, tree.kill, grace_ms, tree.ask_to_stop) as deadline:
            returned = tree.wait()
    except BaseException:
        tree.kill()
        tree.wait()
        raise
    duration_ms = (time.monotonic() - started) * 1000
    details = stdout.finish(), stderr.finish(), duration_ms, returned, stdout.size, stderr.size
    if kill_on_overflow and max(stdout.size, stderr.size) > output_limit:
        return ProcessResult("output-limit", None, *details)
    if deadline.passed:
        return ProcessResult("timed-out", None, *details)
    return ProcessResult("signalled" if returned < 0 else "exited", abs(returned), *details)


def _with_a_second_try(start: Callable[[], ProcessTree]) -> ProcessTree:
    """A start can fail by chance, as one in a few thousand does under Wine. It has then run nothing, so try again."""
    try:
        return start()
    except OSError:
        return start()


def observe(
    command: Sequence[str],
    *,
    timeout_ms: int,
    output_limit: int,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    memory_limit: int | None = None,
    kill_on_overflow: bool = True,
    confinement: Confinement | None = None,
) -> Observation:
    """Run the command as `run` does, and return an observation whose output is decoded as UTF-8."""
    result = run(
        command,
        timeout_ms=timeout_ms,
        output_limit=output_limit,
        stdin=stdin,
        env=env,
        cwd=cwd,
        memory_limit=memory_limit,
        kill_on_overflow=kill_on_overflow,
        confinement=confinement,
    )
    return Observation(
        command=tuple(command),
        timeout_ms=timeout_ms,
        output_limit=output_limit,
        status=result.status,
        code=result.code,
        stdout=result.stdout.decode(errors="replace"),
        stderr=result.stderr.decode(errors="replace"),
        duration_ms=result.duration_ms,
    )
