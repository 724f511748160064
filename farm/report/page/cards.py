"""What a page shows of each finding, from a task folder or from the database alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, get_args

from broker import folder
from broker.errors import FarmError
from broker.model.records import OnBaseline, Signature
from broker.model.reductions import Reduction
from broker.model.triage import SEVERITIES, Triage
from broker.text import command_line
from farm.report.filing import INJECTED, why_tracked_is_unfit, why_untracked_is_unfit
from farm.report.findings import matrix_to_show, sorted_by_urgency
from farm.report.issues import Issue, issue_for
from farm.report.markdown import replay_commands
from farm.report.page.changes import failing_configurations
from farm.report.page.facets import Facets, facets_of
from farm.store.findings.database import Database
from farm.store.findings.programs import open_recording, stored_description
from farm.store.findings.rows import AliasRow, CampaignRow, ProgramRow
from farm.store.findings.snapshot import FindingsSnapshot, State, TrackedFinding, compiler_label
from farm.store.summary import BLAME, Finding, Summary
from worker.planning.recording import Description

_ORDER = (*get_args(State), "confirmed", "unvalidated", "unconfirmed", "injected")
_MOST_OTHERS = 12
_CLOSED = ("fixed", "ignored", "injected")
_UNSURE = ("unreduced", "unconfirmed")
_GITHUB_ISSUE = re.compile(r"https://github\.com/[\w.-]+/([\w.-]+)/(?:issues|pull)/(\d+)")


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
    triage: Triage
    is_regression: bool = False
    owner: str | None = None
    note: str | None = None
    seeds: tuple[int, ...] = ()
    other_ids: tuple[str, ...] = ()
    """The ids that also lead here, such as those of findings that were merged into it."""
    found_ms: int = 0
    """When its campaign first met it."""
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
    def is_closed(self) -> bool:
        return self.state in _CLOSED

    @property
    def is_open(self) -> bool:
        return self.is_bug and self.state not in (*_CLOSED, *_UNSURE)

    @property
    def is_unclaimed(self) -> bool:
        """Return whether it is a confirmed, open bug that nobody has taken or filed."""
        is_ready = not self.why_unfit or self.description.ownership is not None
        return self.is_open and is_ready and not self.owner and not self.upstream

    @property
    def facets(self) -> Facets:
        return facets_of(self.triage, self.failing, self.owner, self.state, self.kind, self.baseline)

    @property
    def upstream_name(self) -> str:
        """Return a short name such as `core#4223`, if the upstream issue is on GitHub."""
        found = _GITHUB_ISSUE.match(self.upstream or "")
        return f"{found[1]}#{found[2]}" if found else ""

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

    @property
    def wrong_output(self) -> str | None:
        """Return the output that the right one is marked against. That of a program which ended well is preferred."""
        wrong = [seen for seen in self.description.behaviours if seen.output != self.right_output]
        outputs = [seen.output for seen in wrong if not seen.trouble] or [seen.output for seen in wrong if seen.output]
        return outputs[0] if outputs else None


def by_rank(cards: Iterable[Card]) -> list[Card]:
    """Sort what should be fixed first to the front. Unconfirmed and closed findings come last."""
    return sorted(
        cards,
        key=lambda card: (
            card.state in _CLOSED,
            not card.is_bug,
            card.state == "unconfirmed",
            list(SEVERITIES).index(card.triage.severity),
            card.state == "unreduced",
            card.triage.rank(is_regression=card.is_regression),
            _ORDER.index(card.state),
            -card.count,
        ),
    )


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
    merged: dict[str, list[Card]] = defaultdict(list)
    # Of findings that a person has merged, a gate's regression leads, and otherwise the one that was kept.
    kept = {tracked.row.id for tracked in tracked_as.values()}
    for finding in sorted(summary.findings, key=lambda each: (each.baseline != "passes", each.id not in kept)):
        card = _card_from_task_folder(root.resolve(), finding)
        if stored_campaign and (tracked := tracked_as.get(finding.id)):
            card = _with_database(card, finding, tracked, stored_campaign)
        merged[card.id].append(card)
    injected = (
        replace(_card_from_task_folder(root.resolve(), finding), state="injected", why_unfit=INJECTED)
        for finding in summary.injected
    )
    return by_rank((*map(_joined, merged.values()), *injected))


def _joined(cards: Sequence[Card]) -> Card:
    """Make one card of several. A sample that showed two of them counts once."""
    seeds = tuple(dict.fromkeys(seed for card in cards for seed in card.seeds))
    return replace(
        cards[0],
        seeds=seeds,
        count=len(seeds),
        failing=tuple(dict.fromkeys(name for card in cards for name in card.failing)),
        found_ms=min(card.found_ms for card in cards),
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


def of_database(database: Database, snapshot: FindingsSnapshot, summaries: Mapping[int, Summary]) -> list[Card]:
    """Return a card for each tracked finding. `summaries` has those of the campaigns whose folders are still there."""
    seeds_of = {(number, each.id): each.seeds for number, summary in summaries.items() for each in summary.findings}
    cards = []
    for tracked in sorted_by_urgency(snapshot):
        best = tracked.best_reproducer
        evidence = database.real_path(best.evidence) if best.evidence else None
        commands = _replays(evidence, best.worker) if evidence and evidence.exists() else {}
        commands["Recheck"] = command_line(
            "farm", "findings", "recheck", tracked.row.id, "--db", database.path.resolve()
        )
        buckets = dict.fromkeys((sighting.campaign, sighting.bucket) for sighting in tracked.sightings)
        samples = dict.fromkeys((bucket[0], seed) for bucket in buckets for seed in seeds_of.get(bucket, ()))
        has_unlisted = any(bucket not in seeds_of for bucket in buckets)
        own_seeds = (each.seed for each in tracked.reproducers if each.seed is not None)
        card = Card(
            id=best.id,
            state=tracked.state,
            kind=best.kind,
            title=best.title,
            count=tracked.count if has_unlisted else len(samples),
            description=stored_description(database, best),
            compilers=[],
            matrix={},
            commands=commands,
            triage=tracked.triage,
            seeds=tuple(dict.fromkeys((*own_seeds, *(seed for _, seed in samples)))),
            failing=failing_configurations(tracked),
            is_generated=best.seed is not None,
        )
        cards.append(_with_history(card, tracked, database))
    return cards


def of_untracked(
    directory: Path, summaries: Iterable[Summary], tracked: Sequence[Card], most: int
) -> tuple[list[Card], int]:
    """Return cards for the newest findings that only task folders have, and the number of those left out."""
    known = {name for card in tracked for name in (card.id, *card.other_ids)}
    met: dict[str, list[tuple[str, Finding]]] = defaultdict(list)
    for summary in reversed(list(summaries)):
        for finding in summary.findings:
            if finding.id not in known and not finding.tracked:
                met[finding.id].append((summary.task, finding))
    cards = []
    for sightings in list(met.values())[:most]:
        task, finding = sightings[0]
        seeds = [seed for _, each in sightings for seed in each.seeds]
        with suppress(FarmError):  # A damaged case counts as left out.
            card = _card_from_task_folder((directory / task).resolve(), finding)
            card = replace(card, state="unconfirmed", count=len(seeds), seeds=tuple(dict.fromkeys(seeds)))
            cards.append(replace(card, path=f"{task}/{card.path}", seen=f"last seen in {task}"))
    return cards, len(met) - len(cards)


def _card_from_task_folder(root: Path, finding: Finding) -> Card:
    recording = open_recording(root, finding)
    description = recording.description_of(finding.kind, finding.configurations)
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
        triage=finding.shown_triage,
        is_regression=finding.baseline == "passes",
        seeds=finding.seeds,
        found_ms=finding.found_ms,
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
    return dict(
        zip(
            ("Replay here", f"Replay on the worker that found it ({worker})"),
            replay_commands(evidence, worker),
            strict=False,
        )
    )


def _with_history(card: Card, tracked: TrackedFinding, database: Database) -> Card:
    compilers, matrix = matrix_to_show(tracked)
    stored = (
        OtherReproducer(r.title, _messages(r.signatures), database.select(ProgramRow, id=r.id)[0].source)
        for r in tracked.reproducers
    )
    others = {other.source: other for other in (*card.others, *stored) if other.source != card.description.source}
    other_ids = {
        *(sighting.bucket for sighting in tracked.sightings),
        *(each.id for each in tracked.reproducers),
        *(alias.id for each in tracked.reproducers for alias in database.select(AliasRow, reproducer=each.id)),
    }
    return replace(
        card,
        id=tracked.row.id,
        other_ids=tuple(sorted(other_ids - {tracked.row.id})),
        triage=tracked.triage,
        is_regression=card.is_regression or tracked.rank == tracked.triage.rank(is_regression=True),
        owner=tracked.row.owner,
        note=tracked.row.note,
        state=tracked.state,
        others=tuple(others.values())[:_MOST_OTHERS],
        compilers=compilers,
        matrix=matrix,
        remark=tracked.remark,
        why_unfit=why_tracked_is_unfit(tracked, card.description, database),
        upstream=tracked.row.upstream,
        seen=f"first seen {tracked.first_seen[:10]}, last {tracked.last_seen[:10]}",
    )
