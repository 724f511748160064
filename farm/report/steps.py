"""Say every few seconds what a long command is doing, on standard error. A short one stays silent."""

import threading
import time
from contextvars import copy_context
from typing import Self

from broker.text import clock, one_line
from farm.report.console import say

_FIRST_SECONDS = 5.0
_LATER_SECONDS = 10.0


class StepDisplay:
    def __init__(self, step: str = "") -> None:
        self.step = step
        """What the command is doing now. While it is empty, nothing is said."""
        self._began = time.monotonic()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=copy_context().run, args=(self._tick,), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._stop.set()
        self._thread.join()

    def say(self, line: str) -> None:
        say(f"[{clock(time.monotonic() - self._began)}] {one_line(line)}")

    def _tick(self) -> None:
        pause = _FIRST_SECONDS
        while not self._stop.wait(pause):
            if self.step:
                self.say(self.step)
            pause = _LATER_SECONDS
