"""Keep the pages that exist in step with the findings database."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from markupsafe import Markup

from broker import folder
from broker.errors import FarmError
from broker.text import command_line, one_line
from farm.report.page import OVERVIEW_NAMES, OVERVIEW_TITLE, campaign_page, overview_page, render, stamps
from farm.report.page.cards import StoredCampaign
from farm.store.findings.database import FILE_NAME, Database, reading
from farm.store.findings.rows import CampaignRow, NightRow
from farm.store.findings.snapshot import FindingsSnapshot
from farm.store.opening import open_summary

log = logging.getLogger(__name__)

MOST_REWRITTEN = 10
"""Rendering a campaign's page reads all its findings' files, so only this many are rendered for one change."""
_HEAD_BYTES = 4096
_OWN_HEAD = re.compile(r'<!doctype html>\n.*"Content-Security-Policy".* · moonfarm</title>', re.DOTALL)
_WARNING = Markup(
    '<p class="panel" id="stale" role="alert"><strong>This page is out of date:</strong> its findings have changed'
    " since it was written. To renew it, run <code>{}</code></p>"
)


def refresh_pages(db: Path) -> None:
    """Rewrite the database's stale pages. Call it after the transaction. A page that fails gives only a warning."""
    with _warning_of_failure("the pages"), reading(db) as database:
        snapshot = FindingsSnapshot(database)
        directories = _output_directories(database, snapshot)
        for number, (root, campaign) in enumerate(_stale_campaigns(db, snapshot, directories)):
            with _warning_of_failure(root / "report.html"):
                if number < MOST_REWRITTEN:
                    page = campaign_page(root, open_summary(root), StoredCampaign(database, snapshot, campaign))
                    _replace(root / "report.html", render(page))
                else:
                    _mark_as_stale(root, db)
        _refresh_overviews(database, snapshot, directories)


def refresh_overview(db: Path, directory: Path) -> None:
    """Rewrite the page across campaigns in that folder, if there is one."""
    if any((directory / name).exists() for name in OVERVIEW_NAMES):
        with _warning_of_failure("the page across campaigns"), reading(db) as database:
            _refresh_overviews(database, FindingsSnapshot(database), [directory])


def _refresh_overviews(database: Database, snapshot: FindingsSnapshot, directories: list[Path]) -> None:
    for path in (directory / name for directory in directories for name in OVERVIEW_NAMES):
        if _content_of(path, database.path, path.parent) is not None and OVERVIEW_TITLE in _head_of(path):
            with _warning_of_failure(path):
                _replace(path, render(overview_page(database, snapshot, path.parent)))


@contextmanager
def _warning_of_failure(subject: Path | str) -> Iterator[None]:
    try:
        yield
    except (FarmError, OSError) as error:
        cause = error.cause if isinstance(error, FarmError) else error.strerror
        log.warning("%s", one_line(f"could not renew {subject}: {cause}; `farm report` tries again"))


def _output_directories(database: Database, snapshot: FindingsSnapshot) -> list[Path]:
    """List the folders that may hold its task folders. With `--db`, they are not beside the database."""
    reproducers = (each for tracked in snapshot.findings.values() for each in tracked.reproducers)
    # Evidence is at TASK/cases/CASE/attempts/ATTEMPT.
    of_evidence = (each.evidence.rsplit("/cases/", 1)[0] for each in reproducers if each.evidence)
    places = {
        database.path.resolve().parent,
        *(Path(night.directory) for night in database.select(NightRow)),
        *(database.real_path(task).parent for task in of_evidence),
    }
    return sorted({place.resolve() for place in places})


def _stale_campaigns(
    db: Path, snapshot: FindingsSnapshot, directories: list[Path]
) -> Iterator[tuple[Path, CampaignRow]]:
    """Yield the finished campaigns whose pages are stale and do not say so, the newest first."""
    contents = stamps.CampaignContents(snapshot)
    for campaign in sorted(snapshot.campaigns.values(), key=lambda row: (row.started, row.id), reverse=True):
        for root in (directory / campaign.task for directory in directories):
            # A campaign that was resumed has no summary until it ends, and then writes its own page.
            if not (root / "summary.json").exists():
                continue
            if _content_of(root / "report.html", db, root.parent) not in (None, stamps.STALE, contents.of(campaign)):
                yield root, campaign


def _content_of(path: Path, db: Path, directory: Path) -> str | None:
    """Return the content in a page's stamp, or None unless the farm made that page from this database."""
    head = _head_of(path)
    if stamp := stamps.PATTERN.search(head):
        return stamp[2] if stamp[1] == stamps.database_key(db, directory) else None
    is_from_an_earlier_release = _OWN_HEAD.match(head.lstrip()) and db.resolve() == directory / FILE_NAME
    return "" if is_from_an_earlier_release else None


def _head_of(path: Path) -> str:
    with suppress(OSError):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                return file.read(_HEAD_BYTES).decode(errors="replace")
    return ""


def _mark_as_stale(root: Path, db: Path) -> None:
    stamp = stamps.Stamp(stamps.database_key(db, root.parent), stamps.STALE)
    warning = _WARNING.format(one_line(command_line("farm", "report", root, "--db", db.resolve())))
    text = stamps.PATTERN.sub("", folder.text_of(root / "report.html"), count=1)
    text = text.replace("<title>", f"{stamp.tag}<title>", 1).replace("<body>", f"<body>{warning}", 1)
    _replace(root / "report.html", text)


def _replace(path: Path, text: str) -> None:
    """Replace the page whole. The draft is this process's own, since a campaign may be writing the same page."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.write_bytes(text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
