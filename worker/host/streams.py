"""Serve pipes and deadlines with threads, the one way that also works on Windows."""

import contextlib
import os
import threading
from collections.abc import Callable
from typing import IO

# Only a descendant that escaped the kill can hold a pipe open for longer.
_GRACE_SECONDS = 1.0


class Capture:
    """Drains a pipe and keeps its first `limit` bytes."""

    def __init__(self, pipe: IO[bytes], limit: int, on_overflow: Callable[[], None] | None = None) -> None:
        self.overflowed = False
        self._kept = bytearray()
        self._thread = threading.Thread(target=self._drain, args=(pipe, limit, on_overflow), daemon=True)
        self._thread.start()

    def _drain(self, pipe: IO[bytes], limit: int, on_overflow: Callable[[], None] | None) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                room = limit - len(self._kept)
                self._kept += chunk[:room]
                if len(chunk) > room and not self.overflowed:
                    self.overflowed = True
                    if on_overflow:
                        on_overflow()

    def finish(self) -> bytes:
        """What was kept. Call it once the writer is dead."""
        self._thread.join(_GRACE_SECONDS)
        return bytes(self._kept)


def feed(pipe: IO[bytes], content: bytes) -> None:
    """Write and close without blocking the caller, whether or not anybody reads."""

    def write() -> None:
        with contextlib.suppress(OSError), pipe:
            pipe.write(content)

    if content:
        threading.Thread(target=write, daemon=True).start()
    else:
        pipe.close()


class Deadline:
    """Calls `expire` if the `with` block is still running after `timeout_ms`."""

    def __init__(self, timeout_ms: int, expire: Callable[[], None]) -> None:
        self.passed = False
        self._expire = expire
        self._timer = threading.Timer(timeout_ms / 1000, self._pass)
        self._timer.daemon = True

    def _pass(self) -> None:
        self.passed = True
        self._expire()

    def __enter__(self) -> "Deadline":
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._timer.join()
