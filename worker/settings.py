"""What a worker's operator chose."""

import socket
from pathlib import Path

import psutil
from msgspec import Struct


class WorkerSettings(Struct, frozen=True, kw_only=True):
    name: str
    jobs: int
    moon: str | None = None

    @property
    def moon_path(self) -> Path | None:
        return Path(self.moon) if self.moon else None


def default_name() -> str:
    return socket.gethostname()


def default_jobs() -> int:
    """One for each core that this process may use."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
