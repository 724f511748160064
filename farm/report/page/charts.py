"""The charts' geometry, in a box of 100 by 100 that the page stretches."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from math import ceil
from typing import NamedTuple

from broker.text import clock
from farm.store.findings.rows import CampaignRow
from farm.store.findings.snapshot import FindingsSnapshot, TrackedFinding
from farm.store.summary import Summary
from farm.store.timeline import busy_ms_until

_MOST_BARS = 12
_THROUGHPUT_STEPS = 30


class Axis(NamedTuple):
    name: str
    start: str
    end: str


@dataclass(frozen=True)
class Chart:
    title: str
    outline: str = ""
    up: str = ""
    top: str = ""
    last: str = ""
    across: str = ""
    start: str = ""
    end: str = ""
    bars: list[tuple[str, float]] = field(default_factory=list)
    """In place of an outline: each name with its percentage."""


def of_campaign(summary: Summary, found_ms: Sequence[int]) -> list[Chart]:
    """Return a campaign's charts. `found_ms` has the time at which it first met each distinct bug."""
    steps, busy = summary.timeline, {name: counts.busy_ms for name, counts in summary.workers.items()}
    total = max(sum(busy.values()), 1)
    found = sorted(busy_ms_until(steps, time) for time in found_ms)
    width = max(ceil(len(steps) / _THROUGHPUT_STEPS), 1)
    groups = [steps[at : at + width] for at in range(0, len(steps), width)]
    rates = [1000 * sum(step.samples for step in group) / (len(group) * steps[0].end_ms) for group in groups]
    shares = Counter(busy).most_common(_MOST_BARS)
    if others := sum(busy.values()) - sum(time for _, time in shares):
        shares.append((f"{len(busy) - _MOST_BARS} others", others))
    return [
        _findings_over_time(found, total),
        _series("Throughput", "samples a second", rates, Axis("elapsed", "0", clock(summary.elapsed_ms / 1000))),
        Chart("Each worker's share of the CPU time", bars=[(name, 100 * time / total) for name, time in shares]),
    ]


def of_database(snapshot: FindingsSnapshot, summaries: Mapping[int, Summary]) -> list[Chart]:
    campaigns = sorted(snapshot.campaigns.values(), key=lambda row: row.started)
    if not campaigns:
        return []
    bugs = [
        tracked
        for tracked in snapshot.findings.values()
        if not tracked.awaits_reduction and tracked.best_reproducer.kind != "outside-contract"
    ]
    counted = [tracked for tracked in bugs if tracked.state != "ignored"]
    # An imported campaign has a negative id, and no place among this database's checks.
    earlier = [campaign for campaign in campaigns[:-1] if campaign.id > 0]
    open_then = [sum(_was_open(tracked, campaign.last_check) for tracked in counted) for campaign in earlier]
    spent = [0, *accumulate(campaign.busy_ms for campaign in campaigns)]
    found = sorted(
        start + time
        for start, campaign in zip(spent, campaigns, strict=False)
        for time in _times_found(bugs, campaign, summaries.get(campaign.id))
    )
    dates = Axis("campaigns", campaigns[0].started[:10], campaigns[-1].started[:10])
    return [
        _series("Open findings", "findings", [*open_then, sum(tracked.state != "fixed" for tracked in counted)], dates),
        _findings_over_time(found, spent[-1]),
        _series("Samples in each campaign", "samples", [campaign.samples for campaign in campaigns], dates),
    ]


def _was_open(tracked: TrackedFinding, last_check: int) -> bool:
    changes = [change.kind for change in tracked.history.changes if change.check.id <= last_check]
    return tracked.checks[0].id <= last_check and changes[-1:] != ["fixed"]


def _times_found(bugs: Sequence[TrackedFinding], campaign: CampaignRow, summary: Summary | None) -> list[int]:
    """Return the CPU time at which the campaign met each new bug. Without its task folder, that is its whole time."""
    times = {each.id: busy_ms_until(summary.timeline, each.found_ms) for each in summary.findings} if summary else {}
    return [
        min(times.get(each.bucket, campaign.busy_ms) for each in tracked.sightings if each.campaign == campaign.id)
        for tracked in bugs
        if tracked.first_campaign == campaign.id
    ]


def _findings_over_time(found: Sequence[int], total_ms: int) -> Chart:
    points = [(time / max(total_ms, 1), count) for count, time in enumerate(found, 1)]
    return _steps("Distinct findings over CPU time", "findings", points, Axis("CPU time", "0", clock(total_ms / 1000)))


def _series(title: str, up: str, values: Sequence[float], across: Axis) -> Chart:
    return _steps(title, up, [(at / len(values), value) for at, value in enumerate(values)], across)


def _steps(title: str, up: str, points: Sequence[tuple[float, float]], across: Axis) -> Chart:
    """Draw a step chart, in which each value holds from its place, between 0 and 1, until the next."""
    top = max((value for _, value in points), default=0) or 1
    moves = "".join(f"H{min(place, 1) * 100:.1f}V{100 - value / top * 100:.1f}" for place, value in points)
    return Chart(title, f"M0,100{moves}H100", up, _number(top), _number(points[-1][1] if points else 0), *across)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
