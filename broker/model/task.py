"""What is settled before a campaign's first sample, and when its search ends."""

from typing import Literal

from msgspec import Struct, field

from broker.model.campaign import Campaign
from broker.model.messages import Work
from broker.model.records import Hashes, Notice, Record, Signature
from broker.model.triage import Triage


class KnownBug(Struct, frozen=True, kw_only=True):
    """A finding of the database, as it stood when a campaign began."""

    id: str
    state: Literal["known", "ignored"]
    title: str
    reproducer: str
    signatures: tuple[Signature, ...]
    seen_signatures: tuple[Signature, ...] = field(name="looks")
    """A failure that one of these explains is counted as this bug, without being reduced."""
    times: int = 1
    """How many samples had shown it."""
    triggers: tuple[tuple[str, ...], ...] = ()
    """What a generator could avoid to get past it. It has none unless this compiler has shown it."""
    triage: Triage | None = None


class BugProgram(Struct, frozen=True):
    """A bug's reduced program, for a hunt to look beside."""

    text: str
    signature: Signature
    is_fixed: bool = False


class BacklogItem(Struct, frozen=True, kw_only=True):
    """What a campaign made of a failure that an earlier one had left unreduced."""

    id: str
    outcome: Literal["new", "duplicate", "unconfirmed", "not reduced", "waiting"]
    title: str
    detail: str = ""
    """The id of the finding that it duplicates, or why it was not reduced."""


class Task(Record, frozen=True, kw_only=True):
    """`task.json`."""

    started: str
    campaign: Campaign
    work: Work
    versions: dict[str, str | None]
    rejected_features: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    known_bugs: tuple[KnownBug, ...] = ()
    bug_programs: tuple[BugProgram, ...] = ()
    backlog: tuple[BacklogItem, ...] = ()
    sources: tuple[tuple[str, str], ...] = ()
    """For each file that the campaign names: its case's name, and the path of its copy in the task folder."""
    functions: tuple[str, ...] = ()
    """In a campaign that tests a person's module, its public functions that can be called."""
    files: Hashes = field(default_factory=dict)
    prepared_ms: int = 0
    """When the first seed could go out, on the campaign's clock."""
    whole_campaign: Campaign | None = None
    """In an early hunt, the campaign that was asked for. `farm resume` goes on with that."""

    @property
    def seeds(self) -> range:
        return self.campaign.seeds_from(self.campaign.seed_start or 0)


class Planned(Record, frozen=True, kw_only=True):
    """`planned.json`: the seeds that a campaign with a duration had dispatched when its search ended."""

    seed_start: int
    sample_count: int
