"""Bring the pages and reports up to date after a command that has changed the findings database."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from broker.errors import FarmError
from broker.text import printable
from farm.store.findings import DEFAULT_DATABASE

T = TypeVar("T")


def refreshes_pages(command: Callable[..., T]) -> Callable[..., T]:
    """Wrap a command that has `--db`. It may change the database and then fail, so that refreshes too."""

    @wraps(command)
    def run(**arguments: Any) -> T:
        db = arguments["db"] or DEFAULT_DATABASE
        before = _last_write(db)
        try:
            return command(**arguments)
        finally:
            if _last_write(db) != before:
                _refresh(db)

    return run


def _last_write(db: Path) -> tuple[int, int] | None:
    try:
        status = db.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _refresh(db: Path) -> None:
    from farm.workflows.conclusion import refresh_reports
    from farm.workflows.pages import refresh_pages

    for refresh in (refresh_pages, refresh_reports):
        try:
            refresh(db)
        except FarmError as error:
            click.echo(printable(f"warning: the database has changed, but a report has not: {error}"), err=True)
