"""The charts' geometry, in a box of 100 by 100 that the page stretches."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from farm.evidence.summary import Summary
from farm.evidence.timeline import busy_ms_until
from farm.findings.register import Register
from farm.text import clock

_MOST_BARS = 12
_THROUGHPUT_STEPS = 30


@dataclass(frozen=True)
class Chart:
    title: str
    outline: str = ""
    top: str = ""
    start: str = ""
    end: str = ""
    bars: list[tuple[str, float]] = field(default_factory=list)
    """In place of an outline: each name with its percentage."""


def of_campaign(summary: Summary) -> list[Chart]:
    steps, busy = summary.timeline, {name: counts.busy_ms for name, counts in summary.workers.items()}
    total = max(sum(busy.values()), 1)
    found = sorted(busy_ms_until(steps, finding.found_ms) for finding in summary.findings)
    width = max(-(-len(steps) // _THROUGHPUT_STEPS), 1)
    groups = [steps[at : at + width] for at in range(0, len(steps), width)]
    rates = [1000 * sum(step.samples for step in group) / (len(group) * steps[0].end_ms) for group in groups]
    shares = Counter(busy).most_common(_MOST_BARS)
    if others := sum(busy.values()) - sum(time for _, time in shares):
        shares.append((f"{len(busy) - _MOST_BARS} others", others))
    return [
        _steps(
            "Distinct findings over CPU time",
            [(time / total, count) for count, time in enumerate(found, 1)],
            "0",
            clock(total / 1000),
        ),
        _series("Samples a second", rates, "0", clock(summary.elapsed_ms / 1000)),
        Chart("Each worker's share of the CPU time", bars=[(name, 100 * time / total) for name, time in shares]),
    ]


def of_register(register: Register) -> list[Chart]:
    campaigns = list(register.campaigns.values())
    if not campaigns:
        return []
    signs = {"new": 1, "regressed": 1, "fixed": -1}
    changes = sorted((change.check.id, signs[change.kind]) for _, change in register.changes(0))
    ends = [*(campaign.last_check for campaign in campaigns[:-1]), float("inf")]
    first_seen = Counter(tracked.first_campaign for tracked in register.findings.values())
    spent = list(accumulate(campaign.busy_ms for campaign in campaigns))
    found = accumulate(first_seen[campaign.id] for campaign in campaigns)
    dates = campaigns[0].started[:10], campaigns[-1].started[:10]
    return [
        _series("Open findings", [sum(sign for check, sign in changes if check <= end) for end in ends], *dates),
        _steps(
            "Distinct findings over CPU time",
            [(time / max(spent[-1], 1), count) for time, count in zip([0, *spent], found, strict=False)],
            "0",
            clock(spent[-1] / 1000),
        ),
        _series("Samples in each campaign", [campaign.samples for campaign in campaigns], *dates),
    ]


def _series(title: str, values: Sequence[float], start: str, end: str) -> Chart:
    return _steps(title, [(at / len(values), value) for at, value in enumerate(values)], start, end)


def _steps(title: str, points: Sequence[tuple[float, float]], start: str, end: str) -> Chart:
    """Each value holds from its place, between 0 and 1, until the next."""
    top = max((value for _, value in points), default=0) or 1
    moves = "".join(f"H{min(place, 1) * 100:.1f}V{100 - value / top * 100:.1f}" for place, value in points)
    return Chart(title, f"M0,100{moves}H100", f"{top:,.0f}" if top >= 10 else f"{top:.2g}", start, end)
