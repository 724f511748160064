"""Find what an id names: a finding of the database, or a failure that is still only in its campaign's task folder."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from broker import folder
from broker.errors import FarmError
from broker.text import command_line, one_line
from farm.store.findings import DEFAULT_DATABASE
from farm.store.findings.database import Database, reading, writing
from farm.store.findings.importing import add_unreduced, note_shared_seeds
from farm.store.findings.rows import CampaignRow, Reproducer
from farm.store.findings.snapshot import FindingsSnapshot, TrackedFinding, no_single_finding
from farm.store.opening import open_task
from farm.store.summary import Finding, Summary


@dataclass(frozen=True)
class UntrackedFinding:
    root: Path
    campaign: CampaignRow
    finding: Finding
    is_injected: bool


def look_up(database: Database, snapshot: FindingsSnapshot, name: str) -> TrackedFinding | UntrackedFinding:
    """Return what has this id, or the only one whose id starts so."""
    if name in snapshot.by_id:
        return snapshot.by_id[name]
    tracked = snapshot.starting_with(name)
    untracked = {
        each.finding.id: each
        for each in _in_task_folders(database, snapshot)
        if name and each.finding.id.startswith(name) and each.finding.id not in snapshot.by_id
    }
    if len(tracked) + len(untracked) == 1:
        return next(iter(tracked.values())) if tracked else next(iter(untracked.values()))
    titles = {key: each.best_reproducer.title for key, each in tracked.items()}
    raise no_single_finding(name, titles | {key: each.finding.title for key, each in untracked.items()})


def track(database: Database, names: Sequence[str]) -> list[TrackedFinding]:
    """Return the findings that have these ids, each once. One that is only in a task folder is stored first."""
    snapshot, ids = FindingsSnapshot(database), []
    for name in names:
        found = look_up(database, snapshot, name)
        if isinstance(found, TrackedFinding):
            ids.append(found.row.id)
            continue
        if found.is_injected:
            raise FarmError(
                f"{found.finding.id} was injected on purpose, so it is no finding",
                f"to run it again: {one_line(command_line('farm', 'replay', found.root / found.finding.evidence))}",
            )
        add_unreduced(database, found.root, open_task(found.root), found.campaign, found.finding)
        snapshot = FindingsSnapshot(database)
        ids.append(found.finding.id)
    return [snapshot.find(each) for each in dict.fromkeys(ids)]


def track_in(path: Path, names: Sequence[str]) -> list[TrackedFinding]:
    """Do what `track` does, but write to the database only if it lacks one of them."""
    with reading(path) as database:
        snapshot = FindingsSnapshot(database)
        found = [look_up(database, snapshot, name) for name in names]
        if not any(isinstance(each, UntrackedFinding) for each in found):
            return track(database, names)
    with writing(path) as database:
        return track(database, names)


def learn_shared_seeds(database: Database, findings: Sequence[TrackedFinding]) -> None:
    """Read from the task folders which samples these findings share. An earlier release did not store that."""
    times_met = Counter(number for each in findings for number in {seen.campaign for seen in each.sightings})
    for campaign, root in finished_task_folders(database, findings[0].snapshot):
        if times_met[campaign.id] > 1:
            with suppress(FarmError):  # A damaged folder must not stop a merge.
                note_shared_seeds(database, campaign, folder.load(root / "summary.json", Summary))


def finished_task_folders(database: Database, snapshot: FindingsSnapshot) -> Iterator[tuple[CampaignRow, Path]]:
    """Yield each campaign whose folder is at hand: beside the database, beside any evidence, or in `runs/`."""
    evidence = (database.real_path(each.evidence) for each in database.select(Reproducer) if each.evidence)
    tasks = {campaign.task for campaign in snapshot.campaigns.values()}
    beside_evidence = (above.parent for path in evidence for above in path.parents if above.name in tasks)
    directories = dict.fromkeys((database.real_path("."), *beside_evidence, DEFAULT_DATABASE.parent))
    for campaign in snapshot.campaigns.values():
        roots = (directory / campaign.task for directory in directories)
        if root := next((root for root in roots if (root / "summary.json").is_file()), None):
            yield campaign, root


def _in_task_folders(database: Database, snapshot: FindingsSnapshot) -> Iterator[UntrackedFinding]:
    for campaign, root in finished_task_folders(database, snapshot):
        try:
            summary = folder.load(root / "summary.json", Summary)
        except FarmError:
            continue  # One damaged folder must not hide the ids of the others.
        yield from (UntrackedFinding(root, campaign, each, is_injected=True) for each in summary.injected)
        yield from (UntrackedFinding(root, campaign, each, is_injected=False) for each in summary.findings)
