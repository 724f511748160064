"""The page's list of what has changed since the campaign before."""

from dataclasses import dataclass

from farm.report.page.facets import Facets, facets_of
from farm.store.findings.rows import CampaignRow
from farm.store.findings.snapshot import FindingsSnapshot, TrackedFinding

_ORDER = ("regressed", "new", "fixed")


@dataclass(frozen=True)
class Headline:
    """One line in the list. It has what the filters need, since a fixed finding may have no card on the page."""

    state: str
    id: str
    title: str
    facets: Facets
    failing: tuple[str, ...]


def changes_in(snapshot: FindingsSnapshot, campaign: CampaignRow, *, to_now: bool = False) -> list[Headline]:
    """List the findings that became regressed, new or fixed since the campaign before this one, each by rank."""
    # Campaigns that were imported from another database have negative ids.
    since = max((row.last_check for row in snapshot.campaigns.values() if 0 < row.id < campaign.id), default=0)
    states = {
        tracked.row.id: str(change.kind)
        for tracked, change in snapshot.changes(since)
        if change.kind != "new" and (to_now or change.check.id <= campaign.last_check)
    }
    for name, tracked in snapshot.findings.items():
        if tracked.first_campaign == campaign.id and tracked.state not in ("ignored", "flaky", "unreduced"):
            states[name] = "new"
    changed = sorted(
        (snapshot.findings[name] for name in states), key=lambda each: (_ORDER.index(states[each.row.id]), each.rank)
    )
    return [_headline(each, states[each.row.id]) for each in changed if each.best_reproducer.kind != "outside-contract"]


def failing_configurations(tracked: TrackedFinding) -> tuple[str, ...]:
    signatures = (signature for reproducer in tracked.reproducers for signature in reproducer.signatures)
    return tuple(dict.fromkeys(name for signature in signatures for name in signature.configurations))


def _headline(tracked: TrackedFinding, state: str) -> Headline:
    best, failing = tracked.best_reproducer, failing_configurations(tracked)
    facets = facets_of(tracked.triage, failing, tracked.row.owner, state, best.kind)
    return Headline(state, tracked.row.id, best.title, facets, failing)
