"""The tables of `findings.db`. They outlive releases: a change needs a new step in `migrations.py`."""

from typing import ClassVar, Literal

from msgspec import Struct

from broker.model.records import DEFAULT_KIND, FindingKind, Signature
from broker.model.triage import Severity, Triage

CheckOutcome = Literal["fails", "passes", "could not check"]
ReductionExtent = Literal["minimal", "partial", "none", "awaited"]
"""How far a reproducer was reduced. One that is `awaited` is reduced at the start of the next campaign."""


class TableRow(Struct, frozen=True, kw_only=True):
    table: ClassVar[str]


class NumberedRow(TableRow, frozen=True, kw_only=True):
    id: int = 0
    """It is given when the row is inserted, so ids are in the order of time."""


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

    @property
    def is_imported(self) -> bool:
        """Another database's campaigns get negative ids, so that none of them is ever the latest."""
        return self.id < 0


class FindingRow(TableRow, frozen=True, kw_only=True):
    table = "findings"
    id: str
    ignored: str | None = None
    upstream: str | None = None
    owner: str | None = None
    note: str | None = None
    severity: Severity | None = None
    component: str | None = None
    """Those two are set only where a person has overruled the farm."""


class Reproducer(TableRow, frozen=True, kw_only=True):
    """One program that shows a finding. Merging and splitting move these, and all history goes with them."""

    table = "reproducers"
    id: str
    finding: str
    is_anchor: bool
    """It founded a finding, or a person placed it. New programs are matched to anchors only, so no finding drifts."""
    target: str = DEFAULT_KIND
    suite: str | None
    """For an AOT/JIT case, the name of its pair."""
    kind: FindingKind
    title: str
    signatures: tuple[Signature, ...]
    size: int
    added: str
    reduction: ReductionExtent = "none"
    seed: int | None = None
    worker: str | None = None
    evidence: str | None = None
    """The attempt or group to replay, from the database's folder."""
    triage: Triage | None = None
    """None if only its kind is known."""
    is_untrusted: bool = False
    """It came from another database with commands of its own, and no person here has agreed to run them."""
    import_number: int = 0
    """Which import brought it, counting from 1. It is 0 if it was found or added here."""


class ProgramRow(TableRow, frozen=True, kw_only=True):
    """A reproducer's program and its first run, kept apart because they are large."""

    table = "programs"
    id: str
    source: str
    expected: str | None
    attempt: str
    """The same JSON as in `attempt.json`."""
    note: str


class AliasRow(TableRow, frozen=True, kw_only=True):
    """The id that was printed for a program which a person added. It keeps working after a merge."""

    table = "aliases"
    id: str
    reproducer: str


class SightingRow(NumberedRow, frozen=True, kw_only=True):
    """How many samples of one campaign showed one reproducer's bug."""

    table = "sightings"
    campaign: int
    bucket: str
    """The finding's id in that campaign's own summary."""
    reproducer: str
    samples: int
    shared_seeds: tuple[int, ...] = ()
    """The bucket's seeds that are in another bucket too. Only the bucket's first sighting has them."""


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


class NightRow(TableRow, frozen=True, kw_only=True):
    """One run of `farm nightly`, with the seeds that it took."""

    table = "nights"
    id: str
    """Its task folder's name."""
    directory: str
    seed_start: int
    seed_end: int
    is_closed: bool = False


class DigestRow(NumberedRow, frozen=True, kw_only=True):
    """One night's digest, which waits here until the webhook has taken it."""

    table = "digests"
    last_check: int
    text: str
    is_sent: bool
