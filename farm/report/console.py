"""Single lines for the user, on standard error."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import click

from broker.errors import FarmError
from broker.text import printable

_REMINDER_SECONDS = 60.0
# A caller that waits says so several times a second, so a longer pause means that its wait has ended.
_PAUSE_SECONDS = 30.0
_unattended_patience: ContextVar[float | None] = ContextVar("patience", default=None)


@dataclass
class _Wait:
    what: str = ""
    began: float = 0.0
    said: float = 0.0
    latest: float = float("-inf")


_wait = _Wait()
_quiet = threading.Event()


def say(line: str) -> None:
    """Print a line, unless the command is quiet or unattended."""
    if _unattended_patience.get() is None and not is_quiet():
        click.echo(printable(line), err=True)


def set_quiet() -> None:
    _quiet.set()


def is_quiet() -> bool:
    return _quiet.is_set()


class StderrLogHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(printable(self.format(record).rstrip()), err=True)


@contextmanager
def unattended(patience_seconds: float) -> Iterator[None]:
    """Print no lines inside the block, and give up any wait that lasts too long.

    This is for cron, which mails whatever is printed, and where nobody would end a wait. A terminal still gets the bar.
    """
    token = _unattended_patience.set(patience_seconds)
    try:
        yield
    finally:
        _unattended_patience.reset(token)


def waiting(what: str) -> None:
    """Say what the command is waiting for. However often it is called, it repeats itself only once a minute."""
    now, patience = time.monotonic(), _unattended_patience.get()
    if now - _wait.latest > _PAUSE_SECONDS:
        _wait.what, _wait.began = "", now
    _wait.latest = now
    if patience is not None and now - _wait.began > patience:
        raise FarmError(f"gave up waiting for {what}", "`farm status` shows the cluster's workers")
    if what != _wait.what or now - _wait.said > _REMINDER_SECONDS:
        _wait.what, _wait.said = what, now
        say(f"waiting for {what}")
