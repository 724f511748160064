"""Run one night: finish any that was cut off, recheck, hunt on fresh seeds, report and prune."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec.structs import replace

from broker.config.load import seed_range
from broker.errors import FarmError
from broker.folder import saving
from broker.model.campaign import LAST_SEED
from broker.model.messages import Work
from broker.text import plural
from farm.audit import audit
from farm.campaign.lock import FolderLocked
from farm.cluster.location import RunLocation
from farm.report.console import unattended
from farm.report.page import write_overview
from farm.store.findings.database import reading, writing
from farm.store.findings.rows import NightRow
from farm.store.findings.snapshot import FindingsSnapshot
from farm.store.opening import open_task
from farm.workflows.campaign.resume import close, resume
from farm.workflows.campaign.setup import survey
from farm.workflows.campaign.submit import submit
from farm.workflows.campaign.task_folder import new_root
from farm.workflows.conclusion import FindingsDestination, FinishedCampaign
from farm.workflows.nightly.prune import prune
from farm.workflows.recheck import Rechecker
from farm.workflows.replay import open_place
from farm.workflows.submission import Submission
from worker.targets import planner_of

_WORKER_PATIENCE_SECONDS = 600
# This many seeds count as used if a night's folder is gone before they were counted.
_SEEDS_SKIPPED = 10**6


@contextmanager
def nightly_lock(database: Path) -> Iterator[bool]:
    """Try to lock the database for this night, and yield whether that worked."""
    path = database.with_name(f"{database.name}.nightly-lock")
    with writing(database):
        lock = FileLock(path)
    with saving(path), suppress(Timeout):
        lock.acquire(0)
    try:
        yield lock.is_locked
    finally:
        lock.release()


class NightlyRun:
    """One night's steps. A step's error is added to `troubles`, and the report is still written."""

    def __init__(self, submission: Submission, location: RunLocation, database: Path) -> None:
        self.troubles: list[str] = []
        self.finished: FinishedCampaign | None = None
        self._submission = submission
        self._planner = planner_of(submission.campaign.kind)
        self._location = location
        self._database = database
        self._destination = FindingsDestination(database, is_nightly=True)

    def run(self) -> None:
        with unattended(_WORKER_PATIENCE_SECONDS), self._noting_trouble():
            work = survey(self._submission, self._location)
            with reading(self._database) as database:
                cut_off = database.select(NightRow, is_closed=False)
            for night in cut_off:
                with self._noting_trouble():
                    self._finish_earlier_night(night, work)
            self._recheck(work, only_unconfirmed=False)
            self._hunt()
            self._recheck(work, only_unconfirmed=True)
        with self._noting_trouble():
            output = self._submission.output_directory
            prune(self._database, output, self._submission.campaign.nightly.keep_days, self.finished)
            write_overview(self._database, output)

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except FarmError as error:
            self.troubles.append(f"{error.cause}; {' '.join(error.cure.split())}")

    def _finish_earlier_night(self, night: NightRow, tonight: Work) -> None:
        root = Path(night.directory) / night.id
        try:
            if (root / "task.json").exists():
                if _can_resume(open_task(root).work, tonight):
                    self._check_result(night, resume(root, self._location, self._destination, takes_new_seeds=False))
                else:
                    self._check_result(night, close(root, self._destination))
        except FolderLocked:
            raise
        except FarmError:
            self._mark_closed(night)  # Otherwise a damaged folder would trouble every night.
            raise
        self._mark_closed(night)

    def _mark_closed(self, night: NightRow) -> None:
        with writing(self._database) as database:
            database.update(NightRow, night.id, is_closed=True)

    def _hunt(self) -> None:
        submission, root = self._submission, new_root(self._submission)
        with writing(self._database) as database:
            seeds = range(0)
            if not submission.campaign.has_named_cases:
                submission = _on_fresh_seeds(
                    submission, max((n.seed_end for n in database.select(NightRow)), default=0)
                )
                seeds = seed_range(submission.campaign)
            end = seeds[:_SEEDS_SKIPPED].stop if submission.campaign.is_open_ended else seeds.stop
            night = NightRow(id=root.name, directory=str(root.parent.resolve()), seed_start=seeds.start, seed_end=end)
            database.insert(night)
        self.finished = submit(submission, self._location, self._destination, root=root)
        self._check_result(night, self.finished)
        self._mark_closed(night)

    def _check_result(self, night: NightRow, finished: FinishedCampaign) -> None:
        """Record the seeds that a finished campaign used, audit it, and note whatever went wrong in it."""
        summary = finished.summary
        if night.seed_end > night.seed_start:
            with writing(self._database) as database:
                database.update(NightRow, night.id, seed_end=summary.seed_start + summary.sample_count)
        if (ledger := audit(finished.root)).exit_status:
            first = next(line for line in ledger.lines() if " PASS " not in line)
            self.troubles.append(f"{summary.task} did not pass `farm audit`: {first}")
        if summary.errors:
            count = max(summary.operation_errors + summary.reduction_errors, 1)
            self.troubles.append(f"{summary.task} had {plural(count, 'operation error')}, such as: {summary.errors[0]}")
        elif summary.unanswered:
            self.troubles.append(f"in {summary.task}, {summary.unanswered}")

    def _recheck(self, work: Work, *, only_unconfirmed: bool) -> None:
        """Recheck the findings that have had no answer from tonight's compiler."""
        suite = self._planner.suite_name(self._submission.campaign, work)
        with reading(self._database) as database:
            snapshot = FindingsSnapshot(database)
        assert work.compiler
        tonight = {row.id for row in snapshot.compilers.values() if row.sha256 == work.compiler.sha256}
        due = [
            tracked
            for tracked in snapshot.findings.values()
            if tracked.state not in ("ignored", "unreduced") and tracked.best_reproducer.suite == suite
            if not (only_unconfirmed and tracked.history.is_confirmed)
            if not tracked.is_settled_on(tonight)
        ]
        with open_place(self._location) as place:
            for tracked in due:
                Rechecker(self._database, place, campaign_work=work, is_nightly=True).recheck(tracked)


def _can_resume(then: Work, tonight: Work) -> bool:
    """Return whether tonight's compiler is the same, and its source no older."""
    assert then.compiler and tonight.compiler
    earlier, later = (work.revision or 0 for work in (then, tonight))
    return then.compiler.sha256 == tonight.compiler.sha256 and earlier <= later


def _on_fresh_seeds(submission: Submission, first_unused: int) -> Submission:
    campaign = submission.campaign
    start = max(first_unused, campaign.seed_start or 0) if first_unused else seed_range(campaign).start
    if start + (campaign.sample_count or 1) - 1 > LAST_SEED:
        raise FarmError("the nights have used every seed up to the 32-bit limit", "go on with a new --db")
    return dataclasses.replace(submission, campaign=replace(campaign, seed_start=start))
