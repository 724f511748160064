"""The stamp in a page's head, which tells whether the page is stale without rendering it again."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from broker.model.records import sha256
from farm.report.page.changes import changes_in
from farm.store.findings.rows import CampaignRow
from farm.store.findings.snapshot import FindingsSnapshot, TrackedFinding

STALE = "stale"
"""The content of a page that already warns its reader that it is out of date."""
PATTERN = re.compile(r'<meta name="moonfarm" content="(\w+) (\w+)">')


class Stamp(NamedTuple):
    database: str
    """Which database the page was made from."""
    content: str = ""
    """What that database said of the page's findings."""

    @property
    def tag(self) -> str:
        return f'<meta name="moonfarm" content="{self.database} {self.content or "none"}">'


def database_key(database_path: Path, directory: Path) -> str:
    """Name the database as an output directory sees it. One inside the directory keeps its key if both are moved."""
    path = database_path.resolve()
    return _digest(path.name if path.parent == directory.resolve() else str(path))


class CampaignContents:
    """Digests of what the campaigns' pages take from the database."""

    def __init__(self, snapshot: FindingsSnapshot) -> None:
        self._snapshot = snapshot
        self._findings: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for tracked in snapshot.findings.values():
            digest = _digest_of_finding(tracked)
            for sighting in tracked.sightings:
                self._findings[sighting.campaign].append((sighting.bucket, digest))

    def of(self, campaign: CampaignRow) -> str:
        return _digest((self._findings[campaign.id], changes_in(self._snapshot, campaign)))


def _digest_of_finding(tracked: TrackedFinding) -> str:
    # A later campaign makes a new finding known, but it stays new on the page of the one that found it.
    state = "known" if tracked.state == "new" else tracked.state
    reproducers = [(each.id, each.title) for each in tracked.reproducers]
    return _digest((tracked.row, state, tracked.remark, tracked.triage, tracked.rank, reproducers, tracked.matrix()))


def _digest(value: object) -> str:
    return sha256(ascii(value))[:16]
