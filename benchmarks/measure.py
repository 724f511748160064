"""Run the real command, and watch its time and memory from outside."""

import os
import platform
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import click
import psutil

from worker.settings import default_jobs

FIRST_RELEASE = "6a4c06c"
LAST_RELEASE = "24d664f"
_SAMPLING_SECONDS = 0.05


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float
    """Of the command's own process."""
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_bytes / 1e6:.0f} MB"


class CpuMeter:
    """It adds up the CPU time of a process and of all its descendants, each as it was last read.

    The system's own total would miss those that outlive their parents, as a killed slot's compiler does.
    """

    def __init__(self) -> None:
        self._by_process: dict[psutil.Process, float] = {}

    def read(self, root: psutil.Process) -> None:
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                self._by_process[process] = max(sum(process.cpu_times()[:2]), self._by_process.get(process, 0))

    @property
    def seconds(self) -> float:
        return sum(self._by_process.values())


def run_farm(
    *arguments: object,
    watch: Callable[[psutil.Process], None] = lambda _: None,
    pause: float = _SAMPLING_SECONDS,
    statuses: tuple[int, ...] = (0, 2, 3),
    cwd: Path | None = None,
    variables: Mapping[str, str] | None = None,
) -> Measured:
    environment = {name: value for name, value in os.environ.items() if name != "FARM_BROKER_URL"}
    command = [sys.executable, "-m", "farm", *map(str, arguments)]
    started, peak, cpu = time.monotonic(), 0, 0.0
    with subprocess.Popen(
        command, env={**environment, **(variables or {})}, cwd=cwd, stdout=subprocess.DEVNULL
    ) as farm:
        process = psutil.Process(farm.pid)
        while farm.poll() is None:
            with suppress(psutil.Error):
                peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
                watch(process)
            with suppress(subprocess.TimeoutExpired):
                farm.wait(pause)
    if farm.returncode not in statuses:
        raise click.ClickException(f"`farm {arguments[0]}` ended with status {farm.returncode}")
    return Measured(time.monotonic() - started, cpu, peak)


@contextmanager
def own_redis() -> Iterator[tuple[str, psutil.Process]]:
    """Its URL, on loopback, and its process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    password = secrets.token_hex(8)
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--requirepass", password]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            time.sleep(1)
            yield f"redis://:{password}@127.0.0.1:{port}", psutil.Process(server.pid)
        finally:
            server.kill()


@contextmanager
def unpacked(commit: str) -> Iterator[Path]:
    """Yield a release's source, from this clone's history. `python -m farm` in that folder runs it."""
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "release.zip")
        command = ["git", "archive", "--output", str(archive), commit]
        if subprocess.run(command, cwd=Path(__file__).parents[1], check=False).returncode:
            raise click.ClickException(f"this clone lacks commit {commit}; run `git fetch --unshallow`")
        shutil.unpack_archive(archive, folder)
        yield Path(folder)


def resident_by_slot(coordinator: psutil.Process) -> dict[int, int]:
    """Of an embedded run: each pool child's resident bytes, with those of all its descendants."""
    workers = [child for child in coordinator.children() if "worker.service.local" in child.cmdline()]
    slots = [child for worker in workers for child in worker.children() if "worker.service.local" in child.cmdline()]
    return {slot.pid: sum(map(resident_bytes, [slot, *_started_by(slot)])) for slot in slots}


def _started_by(slot: psutil.Process) -> Iterator[psutil.Process]:
    """Yield its descendants. One that has not yet loaded its program only shows the slot's own memory again."""
    for child in slot.children(recursive=True):
        with suppress(psutil.Error):
            if child.cmdline() != slot.cmdline():
                yield child


def resident_bytes(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0


def show(figures: Mapping[str, object]) -> None:
    machine = (
        f"{default_jobs()} cores, {psutil.virtual_memory().total / 1e9:.0f} GB, Python {platform.python_version()}"
    )
    for name, value in {"machine": machine, **figures}.items():
        click.echo(f"{name:<34}{value}")
