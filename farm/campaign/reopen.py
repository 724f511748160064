"""Carry on from a task folder whose coordinator stopped, at whatever instant. Only whole records count."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from broker import folder
from broker.model.layout import case_path, checkpoint_path, reduction_name, sample_path
from broker.model.records import Group, Sample
from broker.model.reductions import Reduction, Trial
from broker.model.task import Planned
from farm.campaign.buckets import Sighting, sightings_of
from farm.campaign.collector import Collector
from farm.store.opening import open_reduction


@dataclass(frozen=True)
class PendingWork:
    """What a stopped campaign had begun and not finished."""

    sent: int = 0
    """How many seeds had gone out, as far as the folder shows."""
    unanswered: list[int] = field(default_factory=list)
    """The indexes below that which have no record."""
    cut_off: dict[Sighting, tuple[Trial, ...]] = field(default_factory=dict)
    """The reductions that were under way."""


def numbers_in_names(parent: Path, prefix: str, suffix: str) -> Iterator[int]:
    """Yield N for each entry of the folder whose name is the prefix, a number N and the suffix."""
    with suppress(FileNotFoundError), os.scandir(parent) as entries:
        numbers = (entry.name.removeprefix(prefix).removesuffix(suffix) for entry in entries)
        yield from (int(number) for number in numbers if number.isdecimal())


def reopen(collector: Collector) -> PendingWork:
    """Count the folder's records into the collector, clear away half-written files, and return what is left to do."""
    root = collector.root
    begun = (
        max(numbers_in_names(root / "samples", "", ".json"), default=-1),
        *numbers_in_names(root / "cases", "case-", ""),
    )
    pending = PendingWork(sent=max(begun) + 1)
    reduced: list[tuple[Sighting, Reduction]] = []
    unreduced: list[Sighting] = []
    for draft in [each for place in ("", "samples/", "cases/") for each in root.glob(place + folder.DRAFTS)]:
        folder.discard(draft)
    for index in range(pending.sent):
        if not (root / sample_path(index)).exists():
            pending.unanswered.append(index)
            continue
        sample = collector.sample(index)
        collector.count_sample(sample)
        own = dict(_reductions(root, sample))
        reduced += own.items()
        unreduced += (sighting for sighting in sightings_of(sample) if sighting not in own)
        if len(own) < len(sample.symptoms):
            _remove_orphaned_attempts(root / case_path(index), list(own.values()))
    for sighting, reduction in sorted(reduced, key=lambda pair: pair[1].recorded_ms):
        collector.buckets.begin(sighting)
        collector.count_reduction(sighting.index, sighting.ordinal, reduction)
    for sighting in unreduced:
        collector.buckets.see(sighting)
        if (saved := root / checkpoint_path(sighting.index, sighting.ordinal) / "trials.json").exists():
            pending.cut_off[sighting] = _trials(saved)
    if (root / "planned.json").exists():
        planned = folder.load(root / "planned.json", Planned)
        collector.planned = range(planned.seed_start, planned.seed_start + planned.sample_count)
    return pending


def _reductions(root: Path, sample: Sample) -> Iterator[tuple[Sighting, Reduction]]:
    for sighting in sightings_of(sample):
        if (path := root / str(sample.evidence) / reduction_name(sighting.ordinal)).exists():
            folder.remove(root / checkpoint_path(sighting.index, sighting.ordinal))
            yield sighting, open_reduction(path)


def _trials(path: Path) -> tuple[Trial, ...]:
    with suppress(msgspec.DecodeError):  # They only save time.
        return msgspec.json.decode(folder.read_bytes(path), type=tuple[Trial, ...])
    return ()


def _remove_orphaned_attempts(case: Path, reductions: list[Reduction]) -> None:
    """Remove the attempts of a reduction that was cut off before its record was saved."""
    kept = {path.rpartition("/")[0] for reduction in reductions for path in reduction.files}
    for group in [path for path in kept if path.startswith("groups/")]:
        kept.update(folder.load(case / group / "group.json", Group).members.values())
    for draft in case.glob(f"*/*/{folder.DRAFTS}"):
        draft.unlink()
    for kind in ("attempt", "group"):
        for path in case.glob(f"{kind}s/*"):
            record = path / f"{kind}.json"
            purpose = folder.purpose_of(record) if record.exists() else None
            if purpose not in ("original", "replay") and f"{kind}s/{path.name}" not in kept:
                folder.remove(path)
