"""Lock a task folder for one coordinator at a time. The system frees the lock when its owner dies."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from broker import folder
from broker.errors import FarmError
from broker.model.layout import UNFINISHED

# `farm cancel` takes the lock for a moment, to see whether it is free.
_PROBE_SECONDS = 0.5


class FolderLocked(FarmError):
    """Another coordinator is running in the task folder."""


def _lock(root: Path) -> FileLock:
    return FileLock(root / UNFINISHED / "lock")


def _cancellation(root: Path) -> Path:
    return root / UNFINISHED / "cancel"


@contextmanager
def holding(root: Path) -> Iterator[None]:
    """Hold the folder's lock for the block, or raise FolderLocked."""
    lock = _lock(root)
    with folder.saving(Path(lock.lock_file)):
        try:
            lock.acquire(_PROBE_SECONDS)
        except Timeout:
            raise FolderLocked(
                f"another coordinator is running {root}", "wait for it, or stop it with `farm cancel`"
            ) from None
    try:
        _cancellation(root).unlink(missing_ok=True)
        yield
    finally:
        lock.release()
        with suppress(OSError):
            _cancellation(root).unlink(missing_ok=True)
            if (root / "summary.json").exists():
                Path(lock.lock_file).unlink(missing_ok=True)
                (root / UNFINISHED).rmdir()  # It stays if it holds the best of a reduction that failed.


def is_cancelled(root: Path) -> bool:
    return _cancellation(root).exists()


def stop_if_cancelled(root: Path) -> None:
    if is_cancelled(root):
        raise FarmError("the campaign was cancelled", "samples that were still running will run again if you resume it")


def cancel(root: Path, patience: float) -> bool:
    """Ask the folder's coordinator to stop, and wait until it has. Return False if there was none."""
    with folder.saving(_cancellation(root)):
        with suppress(Timeout), _lock(root).acquire(0):
            return False
        _cancellation(root).touch()
        with suppress(Timeout), _lock(root).acquire(patience):
            return True
    raise FarmError(
        f"the coordinator of {root} has not stopped after {patience:.0f} s",
        "it may be suspended: continue it, or kill it; `farm resume` works after either",
    )
