"""The tables of `findings.db`. They outlive releases: a change needs a new SCHEMA_VERSION and a migration."""

from typing import ClassVar, Literal

from msgspec import Struct

from broker.records import FindingKind, Signature

SCHEMA_VERSION = 1
SCHEMA = """
CREATE TABLE compilers (id INTEGER PRIMARY KEY, sha256 TEXT NOT NULL UNIQUE, toolchain TEXT NOT NULL, version TEXT);
CREATE TABLE campaigns (
    id INTEGER PRIMARY KEY, task TEXT NOT NULL UNIQUE, name TEXT NOT NULL, started TEXT NOT NULL,
    compiler INTEGER REFERENCES compilers, samples INTEGER NOT NULL, busy_ms INTEGER NOT NULL,
    last_check INTEGER NOT NULL);
CREATE TABLE findings (id TEXT PRIMARY KEY, ignored TEXT, upstream TEXT);
CREATE TABLE reproducers (
    id TEXT PRIMARY KEY, finding TEXT NOT NULL REFERENCES findings, is_anchor INTEGER NOT NULL, suite TEXT,
    kind TEXT NOT NULL, title TEXT NOT NULL, signatures JSON TEXT NOT NULL, size INTEGER NOT NULL,
    added TEXT NOT NULL, seed INTEGER, worker TEXT, evidence TEXT);
CREATE TABLE programs (
    id TEXT PRIMARY KEY REFERENCES reproducers, source TEXT NOT NULL, expected TEXT, known_valid INTEGER NOT NULL,
    attempt TEXT NOT NULL, note TEXT NOT NULL);
CREATE TABLE sightings (
    id INTEGER PRIMARY KEY, campaign INTEGER NOT NULL REFERENCES campaigns, bucket TEXT NOT NULL,
    reproducer TEXT NOT NULL REFERENCES reproducers, samples INTEGER NOT NULL);
CREATE TABLE checks (
    id INTEGER PRIMARY KEY, reproducer TEXT NOT NULL REFERENCES reproducers, compiler INTEGER REFERENCES compilers,
    at TEXT NOT NULL, outcome TEXT NOT NULL, is_confirmation INTEGER NOT NULL, is_nightly INTEGER NOT NULL,
    cells JSON TEXT NOT NULL, detail TEXT NOT NULL);
CREATE TABLE nights (
    id TEXT PRIMARY KEY, directory TEXT NOT NULL, seed_start INTEGER NOT NULL, seed_end INTEGER NOT NULL,
    is_closed INTEGER NOT NULL);
CREATE TABLE digests (id INTEGER PRIMARY KEY, last_check INTEGER NOT NULL, text TEXT NOT NULL, is_sent INTEGER NOT NULL)
"""

CheckOutcome = Literal["fails", "passes", "could not check"]


class Row(Struct, frozen=True, kw_only=True):
    table: ClassVar[str]


class NumberedRow(Row, frozen=True, kw_only=True):
    id: int = 0
    """Given when it is inserted, and so in the order of time."""


class CompilerRow(NumberedRow, frozen=True, kw_only=True):
    table = "compilers"
    sha256: str
    toolchain: str
    version: str | None


class CampaignRow(NumberedRow, frozen=True, kw_only=True):
    table = "campaigns"
    task: str
    name: str
    started: str
    compiler: int | None
    samples: int
    busy_ms: int
    last_check: int = 0


class FindingRow(Row, frozen=True, kw_only=True):
    table = "findings"
    id: str
    ignored: str | None = None
    upstream: str | None = None


class Reproducer(Row, frozen=True, kw_only=True):
    """One program that shows a finding. Merging and splitting move these, and all history goes with them."""

    table = "reproducers"
    id: str
    finding: str
    is_anchor: bool
    """It founded a finding, or a person placed it. Only these attract later ones, so that a bucket cannot drift."""
    suite: str | None
    """For an AOT/JIT case, its campaign's name."""
    kind: FindingKind
    title: str
    signatures: tuple[Signature, ...]
    size: int
    added: str
    seed: int | None = None
    worker: str | None = None
    evidence: str | None = None
    """The attempt or group to replay, from the database's folder."""


class Program(Row, frozen=True, kw_only=True):
    """The bulk of a reproducer."""

    table = "programs"
    id: str
    source: str
    expected: str | None
    known_valid: bool
    attempt: str
    """As in `attempt.json`."""
    note: str


class SightingRow(NumberedRow, frozen=True, kw_only=True):
    table = "sightings"
    campaign: int
    bucket: str
    """The finding's id in that campaign's own summary."""
    reproducer: str
    samples: int


class Check(NumberedRow, frozen=True, kw_only=True):
    """One run of one reproducer."""

    table = "checks"
    reproducer: str
    compiler: int | None
    at: str
    outcome: CheckOutcome
    is_confirmation: bool
    """It ran by itself on a fresh compiler."""
    is_nightly: bool
    """No person saw it, so what it changed is news."""
    cells: dict[str, str] = {}
    """For each configuration, `right` or what went wrong."""
    detail: str = ""


class Night(Row, frozen=True, kw_only=True):
    table = "nights"
    id: str
    """Its task folder's name."""
    directory: str
    seed_start: int
    seed_end: int
    is_closed: bool = False


class Digest(NumberedRow, frozen=True, kw_only=True):
    table = "digests"
    last_check: int
    text: str
    is_sent: bool
