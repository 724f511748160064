"""Run one command to its end, with no shell, under a timeout and an output cap."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from broker.observations import Observation, Status
from worker.host.posix import Tree
from worker.host.streams import Capture, Deadline, feed


@dataclass(frozen=True)
class Finished:
    """How a process ended, and its output as bytes."""

    status: Status
    code: int | None
    """The exit code if it exited, the signal's number if it was signalled."""
    stdout: bytes
    stderr: bytes
    """For a host error, why the process could not start."""
    duration_ms: float


def run(
    command: Sequence[str],
    *,
    timeout_ms: int,
    output_limit: int,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    memory_limit: int | None = None,
) -> Finished:
    """Limits are in bytes, and `env` replaces our environment. Failing to start is a host error."""
    started = time.monotonic()
    try:
        tree = Tree(command, env, cwd, memory_limit)
    except (OSError, ValueError) as error:
        return Finished("host-error", None, b"", str(error).encode(errors="replace"), 0.0)
    try:
        stdout = Capture(tree.stdout, output_limit, tree.kill)
        stderr = Capture(tree.stderr, output_limit, tree.kill)
        feed(tree.stdin, stdin)
        with Deadline(timeout_ms, tree.kill) as deadline:
            returned = tree.wait()
    except BaseException:
        tree.kill()
        tree.wait()
        raise
    duration_ms = (time.monotonic() - started) * 1000
    output = stdout.finish(), stderr.finish()
    if stdout.overflowed or stderr.overflowed:
        return Finished("output-limit", None, *output, duration_ms)
    if deadline.passed:
        return Finished("timed-out", None, *output, duration_ms)
    return Finished("signalled" if returned < 0 else "exited", abs(returned), *output, duration_ms)


def observe(
    command: Sequence[str],
    *,
    timeout_ms: int,
    output_limit: int,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    memory_limit: int | None = None,
) -> Observation:
    """`run`, as evidence: the output is UTF-8 with replacement."""
    finished = run(
        command,
        timeout_ms=timeout_ms,
        output_limit=output_limit,
        stdin=stdin,
        env=env,
        cwd=cwd,
        memory_limit=memory_limit,
    )
    return Observation(
        command=tuple(command),
        timeout_ms=timeout_ms,
        output_limit=output_limit,
        status=finished.status,
        code=finished.code,
        stdout=finished.stdout.decode(errors="replace"),
        stderr=finished.stderr.decode(errors="replace"),
        duration_ms=finished.duration_ms,
    )
