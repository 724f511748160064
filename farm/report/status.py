"""A cluster's workers and campaigns, in words and as JSON."""

from collections.abc import Iterator, Sequence

import msgspec

from broker.model.routing import Needs, Offer, shortfall
from broker.text import clock, one_line, plural
from broker.transport.link import CampaignAnnouncement, CampaignStatus


def progress_line(status: CampaignStatus) -> str:
    done, left = status.done, status.seconds_left
    parts = [f"{done}/{status.planned} samples" if status.planned else plural(done, "sample")]
    parts.append(f"{60 * status.rate:.1f}/min" if 0 < status.rate < 0.1 else f"{status.rate:.1f}/s")
    if left:
        parts.append(f"{clock(left)} left")
    elif left is not None:
        unanswered = (status.planned or 0) - done
        parts.append(
            f"time is up, waiting for {plural(unanswered, 'sample')} to end" if unanswered > 0 else "finishing"
        )
    parts.append(plural(status.findings, "finding"))
    if status.reducing:
        parts.append(f"{status.reducing} being reduced")
    return ", ".join(parts)


def status_json(offers: Sequence[Offer], campaigns: Sequence[CampaignAnnouncement]) -> dict[str, object]:
    return {
        "workers": [
            msgspec.to_builtins(offer)
            | {"problem": shortfall(offer, Needs()), "set_aside": _set_aside(offer, campaigns)}
            for offer in offers
        ],
        "campaigns": [
            {
                "task": announcement.campaign,
                **msgspec.to_builtins(announcement.status),
                "waiting_for": announcement.waiting_for,
            }
            for announcement in campaigns
        ],
    }


def status_lines(offers: Sequence[Offer], campaigns: Sequence[CampaignAnnouncement]) -> Iterator[str]:
    slots = sum(offer.slots for offer in offers if not shortfall(offer, Needs()))
    lines = [f"{plural(len(offers), 'worker')}, {plural(slots, 'slot')}"]
    lines += (line for offer in offers for line in _worker_lines(offer, campaigns))
    lines.append(plural(len(campaigns), "live campaign"))
    if not campaigns and any(offer.running for offer in offers):
        lines.append("  A slot stays busy for a while after its campaign stops, and then drops that work.")
    for announcement in campaigns:
        lines.append(f"  {announcement.campaign}  {announcement.status.name}: {progress_line(announcement.status)}")
        if announcement.waiting_for:
            lines.append(f"    waiting for {announcement.waiting_for}")
    return map(one_line, lines)


def _set_aside(offer: Offer, campaigns: Sequence[CampaignAnnouncement]) -> list[dict[str, str]]:
    """Return the campaigns that give this worker no orders for now, each with the cause."""
    return [
        {"task": each.campaign, "cause": each.set_aside[offer.id]} for each in campaigns if offer.id in each.set_aside
    ]


def _worker_lines(offer: Offer, campaigns: Sequence[CampaignAnnouncement]) -> Iterator[str]:
    yield f"  {offer.name}  {offer.platform}, {offer.producer}, {len(offer.running)} of {offer.slots} busy"
    if problem := shortfall(offer, Needs()):
        yield f"    takes no orders: it {problem}"
    for aside in _set_aside(offer, campaigns):
        yield f"    set aside by {aside['task']}, which will try it again: {aside['cause']}"
    for name, toolchain in offer.toolchains.items():
        versions = ", ".join(f"{tool} {version}" for tool, version in toolchain.versions.items() if version)
        yield f"    {name} ({versions}): {', '.join(toolchain.configurations)}"
    if offer.allowed:
        yield f"    allows: {', '.join(offer.allowed)}"
    yield from (f"    running: {job}" for job in offer.running)
