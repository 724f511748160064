"""What a worker's operator chose."""

import os
import socket
from pathlib import Path

import platformdirs
import psutil
from msgspec import Struct


class WorkerSettings(Struct, frozen=True, kw_only=True):
    name: str
    jobs: int
    moon: str | None = None
    allowed: tuple[str, ...] | None = None
    """The folders and programs that orders may start. None, for a user's own run, allows any."""
    allows_foreign_code: bool = True
    """Whether a MoonBit program may bring code in another language, or commands in its manifests."""

    @property
    def moon_path(self) -> Path | None:
        return Path(self.moon) if self.moon else None


def cache_folder() -> Path:
    chosen = os.environ.get("FARM_CACHE_DIR")
    return Path(chosen).absolute() if chosen else platformdirs.user_cache_path("moonfarm")


def default_name() -> str:
    return socket.gethostname()


def default_jobs() -> int:
    """One for each core that this process may use."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
