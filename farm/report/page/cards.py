"""What a page shows of each finding, from a task folder or from the database alone."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from farm.evidence.summary import Finding, Summary
from farm.findings.database import Database
from farm.findings.programs import open_exhibit, stored_dossier
from farm.findings.register import Register, State, Tracked, compiler_name
from farm.findings.rows import CampaignRow
from farm.kinds.exhibit import Dossier
from farm.report.markdown import replay_commands
from farm.report.tracked import by_attention, shown_matrix
from farm.text import command_line

_ORDER = (*get_args(State), "confirmed", "unconfirmed", "injected")


@dataclass(frozen=True)
class Card:
    id: str
    state: str
    kind: str
    title: str
    count: int
    dossier: Dossier
    compilers: list[str]
    matrix: dict[str, list[str]]
    commands: dict[str, str]
    remark: str = ""
    upstream: str | None = None
    seen: str = ""


@dataclass(frozen=True)
class Headline:
    state: str
    id: str
    title: str


def of_campaign(root: Path, summary: Summary, register: Register | None, campaign: CampaignRow | None) -> list[Card]:
    tracked_as: dict[str, Tracked] = {}
    if register and campaign:
        own = sorted(
            (s for tracked in register.findings.values() for s in tracked.sightings if s.campaign == campaign.id),
            key=lambda sighting: -sighting.id,
        )
        tracked_as = {sighting.bucket: register.by_reproducer[sighting.reproducer] for sighting in own}
    cards: dict[str, Card] = {}
    for finding in summary.findings:
        card = _own_card(root.resolve(), finding)
        if campaign and (tracked := tracked_as.get(finding.id)):
            card = _with_history(card, tracked)
            if card.state in ("new", "known"):
                card = replace(card, state="new" if tracked.first_campaign == campaign.id else "known")
        same = cards.get(card.id)  # A person has merged them.
        cards[card.id] = replace(same, count=same.count + card.count) if same else card
    injected = (replace(_own_card(root.resolve(), finding), state="injected") for finding in summary.injected)
    return sorted((*cards.values(), *injected), key=lambda card: _ORDER.index(card.state))


def of_register(database: Database, register: Register, path: Path) -> list[Card]:
    cards = []
    for tracked in by_attention(register):
        lead = tracked.lead
        evidence = database.real_path(lead.evidence) if lead.evidence else None
        commands = _replays(evidence, lead.worker) if evidence and evidence.exists() else {}
        commands["Recheck"] = command_line("farm", "findings", "recheck", tracked.row.id, "--db", path.resolve())
        dossier = stored_dossier(database, lead)
        card = Card(lead.id, "", lead.kind, lead.title, tracked.count, dossier, [], {}, commands)
        cards.append(_with_history(card, tracked))
    return cards


def changes_in(register: Register, campaign: CampaignRow, *, to_now: bool = False) -> list[Headline]:
    """Since the campaign before it."""
    since = max((row.last_check for row in register.campaigns.values() if row.id < campaign.id), default=0)
    states = {
        tracked.row.id: str(change.kind)
        for tracked, change in register.changes(since)
        if change.kind != "new" and (to_now or change.check.id <= campaign.last_check)
    }
    for name, tracked in register.findings.items():
        if tracked.first_campaign == campaign.id and tracked.state not in ("ignored", "flaky"):
            states[name] = "new"
    headlines = (Headline(state, name, register.findings[name].lead.title) for name, state in states.items())
    return sorted(headlines, key=lambda headline: _ORDER.index(headline.state))


def _own_card(root: Path, finding: Finding) -> Card:
    exhibit = open_exhibit(root, finding)
    return Card(
        id=finding.id,
        state=finding.state,
        kind=finding.kind,
        title=finding.title,
        count=len(finding.seeds),
        dossier=exhibit.dossier(finding.configurations[0]),
        compilers=[compiler_name(exhibit.attempt.compiler)],
        matrix={name: [cell] for name, cell in exhibit.cells().items()},
        commands=_replays(root / finding.evidence, finding.worker),
    )


def _replays(evidence: Path, worker: str | None) -> dict[str, str]:
    return dict(zip(("Replay here", f"Replay on {worker}"), replay_commands(evidence, worker), strict=False))


def _with_history(card: Card, tracked: Tracked) -> Card:
    compilers, matrix = shown_matrix(tracked)
    return replace(
        card,
        id=tracked.row.id,
        state=tracked.state,
        compilers=compilers,
        matrix=matrix,
        remark=tracked.remark,
        upstream=tracked.row.upstream,
        seen=f"first seen {tracked.first_seen[:10]}, last {tracked.last_seen[:10]}",
    )
