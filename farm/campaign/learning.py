"""Gather what a campaign knows, for the planner to steer its next sample by."""

from collections.abc import Iterator, Mapping

from farm.campaign.collector import Collector
from worker.planning.progress import CampaignProgress, ConfirmedBug


def progress_of(collector: Collector, turns: Mapping[str | None, int] | None = None) -> CampaignProgress:
    own = [ConfirmedBug(bug.sightings, bug.seen_signatures, bug.triggers) for bug in collector.buckets.confirmed]
    return CampaignProgress(
        bugs=[*own, *_earlier_bugs(collector)],
        bug_programs=collector.bug_programs,
        experience=collector.lessons.by_source,
        yields=collector.sources.recent_yields,
        suspects=collector.sources.suspects,
        turns=turns or {},
        sighted=tuple(collector.sighted),
        left_out=collector.sources.left_out,
    )


def _earlier_bugs(collector: Collector) -> Iterator[ConfirmedBug]:
    """Yield the database's bugs that this compiler has. A gate gets none, since to pass one over is a guess."""
    if collector.task.work.baseline:
        return
    for known in collector.task.known_bugs:
        if known.seen_signatures:
            matches = collector.buckets.recognised.get(known.id)
            signatures = tuple(dict.fromkeys((*known.seen_signatures, *known.signatures)))
            yield ConfirmedBug(known.times + len(matches.indexes if matches else ()), signatures, known.triggers)
