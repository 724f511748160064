"""What a page shows of each finding, from a task folder or from the database alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, get_args

from broker import folder
from broker.model.records import OnBaseline, Signature
from broker.model.reductions import Reduction
from broker.model.settings import backend_of
from broker.text import command_line
from farm.report.filing import INJECTED, why_tracked_is_unfit, why_untracked_is_unfit
from farm.report.findings import matrix_to_show, sorted_by_urgency
from farm.report.issues import Issue, issue_for
from farm.report.markdown import replay_commands
from farm.store.findings.database import Database
from farm.store.findings.programs import open_recording, stored_description
from farm.store.findings.rows import CampaignRow, ProgramRow
from farm.store.findings.snapshot import FindingsSnapshot, State, TrackedFinding, compiler_label
from farm.store.summary import BLAME, Finding, Summary
from worker.planning.recording import Description

_ORDER = (*get_args(State), "confirmed", "unvalidated", "unconfirmed", "injected")
_MOST_OTHERS = 12


class StoredCampaign(NamedTuple):
    """A campaign's place in the database."""

    database: Database
    snapshot: FindingsSnapshot
    campaign: CampaignRow


@dataclass(frozen=True)
class OtherReproducer:
    """Another reproducer of the same finding."""

    title: str
    messages: tuple[str, ...]
    source: str


@dataclass(frozen=True)
class Card:
    """All that the page shows of one finding."""

    id: str
    state: str
    kind: str
    title: str
    count: int
    description: Description
    compilers: list[str]
    matrix: dict[str, list[str]]
    commands: dict[str, str]
    remark: str = ""
    upstream: str | None = None
    seen: str = ""
    failing: tuple[str, ...] = ()
    others: tuple[OtherReproducer, ...] = ()
    path: str | None = None
    """The path of its program, relative to the page."""
    baseline: OnBaseline | None = None
    is_generated: bool = True
    why_unfit: str | None = None
    """What keeps it from being filed."""

    @property
    def is_bug(self) -> bool:
        return self.state != "injected" and self.kind != "outside-contract"

    @property
    def backends(self) -> list[str]:
        return list(dict.fromkeys(backend_of(name) for name in self.failing))

    @property
    def blame(self) -> str:
        return BLAME[self.baseline] if self.baseline else ""

    @property
    def issue(self) -> Issue:
        return issue_for(self.title, self.description, is_generated=self.is_generated)

    @property
    def right_output(self) -> str:
        """Return the output that the others are marked against."""
        return self.description.behaviours[0].output if self.description.expected is None else self.description.expected


@dataclass(frozen=True)
class Headline:
    """One line in the page's list of what has changed."""

    state: str
    id: str
    title: str


def of_campaign(root: Path, summary: Summary, stored_campaign: StoredCampaign | None) -> list[Card]:
    """Return a card for each of a campaign's findings, the most urgent first."""
    tracked_as: dict[str, TrackedFinding] = {}
    if stored_campaign:
        _, snapshot, campaign = stored_campaign
        own = sorted(
            (s for tracked in snapshot.findings.values() for s in tracked.sightings if s.campaign == campaign.id),
            key=lambda sighting: -sighting.id,
        )
        tracked_as = {sighting.bucket: snapshot.by_reproducer[sighting.reproducer] for sighting in own}
    cards: dict[str, Card] = {}
    for finding in summary.findings:
        card = _card_from_task_folder(root.resolve(), finding)
        if stored_campaign and (tracked := tracked_as.get(finding.id)):
            card = _with_database(card, finding, tracked, stored_campaign)
        same = cards.get(card.id)  # A person has merged them.
        cards[card.id] = replace(same, count=same.count + card.count) if same else card
    injected = (
        replace(_card_from_task_folder(root.resolve(), finding), state="injected", why_unfit=INJECTED)
        for finding in summary.injected
    )
    return sorted(
        (*cards.values(), *injected),
        key=lambda card: (not card.is_bug, card.baseline != "passes", _ORDER.index(card.state)),
    )


def _with_database(card: Card, finding: Finding, tracked: TrackedFinding, stored: StoredCampaign) -> Card:
    """Add what the database knows to the card of a campaign's finding."""
    best = stored_description(stored.database, tracked.best_reproducer)
    if finding.tracked and not finding.reduction:
        card = replace(card, description=best, path=None)
    # The card shows this campaign's program, which may be in a worse state than the database's best.
    why_unfit = card.why_unfit if card.description.source != best.source else None
    card = _with_history(card, tracked, stored.database)
    card = replace(card, why_unfit=card.why_unfit or why_unfit)
    if card.state in ("new", "known"):
        return replace(card, state="new" if tracked.first_campaign == stored.campaign.id else "known")
    return card


def of_database(database: Database, snapshot: FindingsSnapshot, path: Path) -> list[Card]:
    cards = []
    for tracked in sorted_by_urgency(snapshot):
        best = tracked.best_reproducer
        evidence = database.real_path(best.evidence) if best.evidence else None
        commands = _replays(evidence, best.worker) if evidence and evidence.exists() else {}
        commands["Recheck"] = command_line("farm", "findings", "recheck", tracked.row.id, "--db", path.resolve())
        description = stored_description(database, best)
        card = Card(best.id, "", best.kind, best.title, tracked.count, description, [], {}, commands)
        failing = tuple(name for each in tracked.reproducers for own in each.signatures for name in own.configurations)
        cards.append(
            _with_history(replace(card, failing=failing, is_generated=best.seed is not None), tracked, database)
        )
    return cards


def changes_in(snapshot: FindingsSnapshot, campaign: CampaignRow, *, to_now: bool = False) -> list[Headline]:
    """List the findings that became new, fixed or regressed since the campaign before this one."""
    since = max((row.last_check for row in snapshot.campaigns.values() if row.id < campaign.id), default=0)
    states = {
        tracked.row.id: str(change.kind)
        for tracked, change in snapshot.changes(since)
        if change.kind != "new" and (to_now or change.check.id <= campaign.last_check)
    }
    for name, tracked in snapshot.findings.items():
        if tracked.first_campaign == campaign.id and tracked.state not in ("ignored", "flaky", "unreduced"):
            states[name] = "new"
    leads = {name: snapshot.findings[name].best_reproducer for name in states}
    headlines = (
        Headline(states[name], name, best.title) for name, best in leads.items() if best.kind != "outside-contract"
    )
    return sorted(headlines, key=lambda headline: _ORDER.index(headline.state))


def _card_from_task_folder(root: Path, finding: Finding) -> Card:
    recording = open_recording(root, finding)
    description = recording.description(finding.configurations[0])
    return Card(
        id=finding.id,
        state=finding.state,
        kind=finding.kind,
        title=finding.title,
        count=len(finding.seeds),
        description=description,
        compilers=[compiler_label(recording.attempt.compiler)],
        matrix={name: [cell] for name, cell in recording.cells().items()},
        commands=_replays(root / finding.evidence, finding.worker),
        failing=finding.configurations,
        others=tuple(
            _other_reproducer(root, path) for path in finding.reductions[:_MOST_OTHERS] if path != finding.reduction
        ),
        path=finding.reproducer,
        baseline=finding.baseline or None,
        why_unfit=why_untracked_is_unfit(root, finding, description),
    )


def _other_reproducer(root: Path, path: str) -> OtherReproducer:
    reduction, case = folder.load(root / path, Reduction), Path(*Path(path).parts[:2])
    source = folder.text_of(root / case / reduction.reproducer)
    return OtherReproducer(reduction.title, _messages((reduction.signature, *reduction.aliases)), source)


def _messages(signatures: Sequence[Signature]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.message for each in signatures if each.message))


def _replays(evidence: Path, worker: str | None) -> dict[str, str]:
    return dict(zip(("Replay here", f"Replay on {worker}"), replay_commands(evidence, worker), strict=False))


def _with_history(card: Card, tracked: TrackedFinding, database: Database) -> Card:
    compilers, matrix = matrix_to_show(tracked)
    stored = (
        OtherReproducer(r.title, _messages(r.signatures), database.select(ProgramRow, id=r.id)[0].source)
        for r in tracked.reproducers
    )
    others = {other.source: other for other in (*card.others, *stored) if other.source != card.description.source}
    return replace(
        card,
        id=tracked.row.id,
        state=tracked.state,
        others=tuple(others.values())[:_MOST_OTHERS],
        compilers=compilers,
        matrix=matrix,
        remark=tracked.remark,
        why_unfit=why_tracked_is_unfit(tracked, card.description, database),
        upstream=tracked.row.upstream,
        seen=f"first seen {tracked.first_seen[:10]}, last {tracked.last_seen[:10]}",
    )
