"""Run a campaign from its settings, or from its unfinished folder, to its summary."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from broker import folder
from broker.config.load import effective_toml, seed_range
from broker.errors import FarmError, NothingLeftToTest
from broker.model.campaign import Campaign
from broker.model.layout import case_path, new_id
from broker.model.messages import Examine, Failed, Survey, Surveyed, Work
from broker.model.records import sha256, to_json
from broker.model.task import BacklogItem, BugProgram, KnownBug, Task
from broker.text import command_line, plural
from broker.text_files import read_text
from broker.transport.address import Address
from farm.campaign import retry
from farm.campaign.collector import Collector
from farm.campaign.coordinator import Coordinator
from farm.campaign.lock import holding
from farm.campaign.reopen import PendingWork, reopen
from farm.cluster import Cluster, open_cluster
from farm.cluster.dispatcher import Dispatcher
from farm.cluster.location import RunLocation
from farm.report import progress
from farm.report.console import say, saying_if_slow
from farm.store import lessons
from farm.store.findings.database import check_usable, reading, writing
from farm.store.findings.importing import move_evidence
from farm.store.findings.known_bugs import bug_programs, known_bugs
from farm.store.findings.snapshot import FindingsSnapshot
from farm.store.opening import open_summary, open_task
from farm.store.summary import Summary
from farm.workflows.backlog import reduce_backlog
from farm.workflows.conclusion import FindingsDestination, FinishedCampaign, conclude
from farm.workflows.replay import OnCluster
from farm.workflows.submission import Submission
from worker.service.offer import local_offer
from worker.settings import WorkerSettings
from worker.targets import planner_of

_NEVER_RAN = Failed(cause="its campaign was cut off, and its compiler is gone", cure="run this seed by itself")


class _PastBugs(NamedTuple):
    known: tuple[KnownBug, ...] = ()
    programs: tuple[BugProgram, ...] = ()
    backlog: tuple[BacklogItem, ...] = ()


def new_root(submission: Submission) -> Path:
    return submission.output_directory / f"task-{new_id()}"


def fetch_compilers(submission: Submission, location: RunLocation) -> None:
    """Install a local campaign's compilers before its clock starts, since that could take all of its time."""
    if isinstance(location.workers, WorkerSettings):
        campaign, planner = submission.campaign, planner_of(submission.campaign.kind)
        needs = planner.needs_of(
            planner.work_for(campaign, [local_offer(location.workers, planner.toolchains(campaign))], is_local=True)
        )
        for each in filter(None, (needs, needs.also)):
            location.prepare(each.toolchain)


def survey(submission: Submission, location: RunLocation) -> Work:
    """Return what the campaign would run on, if it began now."""
    with _surveyed(submission, location, "survey") as (_, _, surveyed):
        return surveyed.work


def submit(
    submission: Submission,
    location: RunLocation,
    destination: FindingsDestination,
    on_cluster: Callable[[Cluster], None] = lambda _: None,
    root: Path | None = None,
) -> FinishedCampaign:
    """Run a new campaign to its end."""
    now, root = _clock(0), root or new_root(submission)
    check_usable(destination.path_for(root))
    if submission.campaign.generation.adapt:
        lessons.check_readable(root.parent)
    with _surveyed(submission, location, root.name, on_cluster) as (cluster, dispatcher, surveyed):
        place = OnCluster(cluster, None)
        backlog = reduce_backlog(
            destination.path_for(root), place, submission.campaign, surveyed.work, is_nightly=destination.is_nightly
        )
        past = _past_bugs(destination.path_for(root), submission.campaign, surveyed.work)._replace(backlog=backlog)
        collector = Collector(root, _create_task(root, submission, surveyed, past, round(now() * 1000)))
        with _explaining_how_to_resume(collector, location.workers, destination), holding(root):
            return conclude(collector, _run(dispatcher, collector, PendingWork(), now), destination)


def resume(
    root: Path,
    location: RunLocation,
    destination: FindingsDestination,
    *,
    takes_new_seeds: bool = True,
    retries_errors: bool = False,
) -> FinishedCampaign:
    """Finish a stopped campaign. Its clock stood still while it had no coordinator."""

    def go_on(collector: Collector, pending: PendingWork, now: Callable[[], float]) -> FinishedCampaign:
        collector.task = collector.planner.task_to_resume(collector.task)
        task, name = collector.task, root.resolve().name
        if not takes_new_seeds and task.campaign.duration and not collector.planned:
            collector.fix_plan(task.seeds[: max(pending.sent, 1)])
        with (
            _explaining_how_to_resume(collector, location.workers, destination),
            open_cluster(location, collector.planner.toolchains(task.campaign)) as cluster,
            Dispatcher(cluster, name, collector.planner.needs_of(task.work)) as dispatcher,
        ):
            cluster.link.withdraw_campaign(name)
            return conclude(collector, _run(dispatcher, collector, pending, now), destination)

    return _reopen_and_finish(root, destination, go_on, retries_errors=retries_errors)


def close(root: Path, destination: FindingsDestination) -> FinishedCampaign:
    """End a campaign that cannot be resumed, with no worker. Each seed that has no record gets an error record."""

    def give_up(collector: Collector, pending: PendingWork, now: Callable[[], float]) -> FinishedCampaign:
        task = collector.task
        if not collector.planned:
            collector.fix_plan(task.seeds[: max(pending.sent, 1)])
        seeds, now_ms = collector.planned or task.seeds, max(round(now() * 1000), 1)
        for index in (*pending.unanswered, *range(pending.sent, len(seeds))):
            job = Examine(work=task.work, index=index, seed=seeds[index], keep_consistent=False)
            collector.add_sample_error(job, _NEVER_RAN, None, 0, now_ms)
        return conclude(collector, collector.summarise(seeds, now_ms, declined={}), destination)

    return _reopen_and_finish(root, destination, give_up)


def _reopen_and_finish(
    root: Path,
    destination: FindingsDestination,
    finish: Callable[[Collector, PendingWork, Callable[[], float]], FinishedCampaign],
    *,
    retries_errors: bool = False,
) -> FinishedCampaign:
    collector = Collector(root, open_task(root))
    with holding(root):
        is_repeat = retries_errors
        if (root / "summary.json").exists():
            summary = open_summary(root)
            errors = summary.operation_errors + summary.reduction_errors
            is_repeat = bool(summary.unfinished or (errors and retries_errors))
            if not is_repeat:
                hint = f", with {plural(errors, 'operation error')}; add --retry-errors to try again"
                say(f"note: {root} has finished already{hint if errors else ''}")
                return FinishedCampaign(root, summary, destination.path_for(root))
        check_usable(destination.path_for(root))
        with folder.saving(root):
            undo = _withdraw_failed_samples(root, destination, with_errors=retries_errors) if is_repeat else None
            pending = reopen(collector)
        before = collector.counts.attempted, collector.reduction_ms
        now = _clock(max(collector.timeline.latest_ms, collector.task.prepared_ms) / 1000)
        try:
            return finish(collector, pending, now)
        except FarmError:
            # A campaign whose compiler is gone could otherwise never be finished again.
            if undo and before == (collector.counts.attempted, collector.reduction_ms):
                undo()
            raise


def _withdraw_failed_samples(
    root: Path, destination: FindingsDestination, *, with_errors: bool
) -> Callable[[], None] | None:
    """Take out the samples that are to run again. Return a function that puts them back, if anything changed."""
    indexes = retry.indexes_to_repeat(root, with_errors=with_errors)
    if not indexes and not (root / "summary.json").exists():
        return None
    copies = retry.keep_copies(root, indexes)
    with writing(destination.path_for(root)) as database:
        move_evidence(database, {root / case_path(index): copies / case_path(index) for index in indexes})
    retry.withdraw(root, indexes)
    say(f"note: running {plural(len(indexes), 'seed')} again; the old records are kept in {copies}")
    return lambda: retry.put_back(root, copies, indexes)


def _clock(start: float) -> Callable[[], float]:
    """Return a function that gives the seconds since now, plus `start`."""
    origin = time.monotonic() - start
    return lambda: time.monotonic() - origin


def _run(dispatcher: Dispatcher, collector: Collector, pending: PendingWork, now: Callable[[], float]) -> Summary:
    if collector.task.campaign.generation.adapt:
        collector.lessons.recall(collector.root.resolve().parent)
    with progress.ProgressDisplay(collector, now) as watcher:
        seeds = Coordinator(dispatcher, collector, pending, watcher, now).run()
    return collector.summarise(seeds, elapsed_ms=round(now() * 1000), declined=dispatcher.declined)


@contextmanager
def _surveyed(
    submission: Submission,
    location: RunLocation,
    name: str,
    on_cluster: Callable[[Cluster], None] = lambda _: None,
) -> Iterator[tuple[Cluster, Dispatcher, Surveyed]]:
    """Open the cluster, and have one worker find out what the campaign's toolchain can do."""
    campaign, planner = submission.campaign, planner_of(submission.campaign.kind)
    with open_cluster(location, planner.toolchains(campaign)) as cluster:
        work = planner.work_for(campaign, cluster.wait_for_offers(), is_local=not isinstance(location.workers, Address))
        work = replace(work, subject_name=submission.code.name) if submission.code else work
        with Dispatcher(cluster, name, planner.needs_of(work)) as dispatcher:
            on_cluster(cluster)
            with saying_if_slow("still checking what the toolchain can do, before the first sample"):
                surveyed = dispatcher.ask(Survey(work=work))
            assert isinstance(surveyed, Surveyed)
            dispatcher.require(planner.needs_of(surveyed.work))
            yield cluster, dispatcher, surveyed


def _past_bugs(path: Path, campaign: Campaign, work: Work) -> _PastBugs:
    if not path.exists():
        return _PastBugs()
    with reading(path) as database:
        snapshot = FindingsSnapshot(database)
        programs = bug_programs(database, snapshot, campaign, work) if campaign.generation.adapt else ()
        known = tuple(known_bugs(database, snapshot, campaign, work))
    if not planner_of(work.kind).policy_for(work).trusts_past_failures:
        known = tuple(replace(bug, seen_signatures=()) for bug in known)
    return _PastBugs(known, tuple(programs))


def _create_task(root: Path, submission: Submission, surveyed: Surveyed, past: _PastBugs, prepared_ms: int) -> Task:
    planner = planner_of(surveyed.work.kind)
    campaign = planner.in_force(submission.campaign, surveyed.work)
    seeds = seed_range(campaign)
    copies = {name: _copy_path(index, path) for index, (name, path) in enumerate(submission.sources.items())}
    with folder.whole_folder(root) as draft:
        digests = {}
        for name, copy in copies.items():
            folder.save(draft / copy, text := read_text(submission.sources[name]))
            digests[copy] = sha256(text)
        code = submission.code
        for name, text in code.files.items() if code else ():
            folder.save(draft / name, text)
            digests[name] = sha256(text)
        count = None if campaign.is_open_ended else len(seeds)
        campaign = replace(campaign, seed_start=seeds.start, sample_count=count)
        task = Task(
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            prepared_ms=prepared_ms,
            campaign=campaign,
            work=surveyed.work,
            versions=surveyed.versions,
            rejected_features=surveyed.rejected_features,
            notices=(*surveyed.notices, *(code.notices if code else ())),
            known_bugs=past.known,
            bug_programs=past.programs,
            backlog=past.backlog,
            sources=tuple(copies.items()),
            functions=code.functions if code else (),
        )
        saved = planner.task_to_save(task)
        settings = {"task.toml": planner.file_to_save(submission.file)} if submission.file else {}
        for name, content in (settings | {"effective.toml": effective_toml(saved.campaign).encode()}).items():
            folder.save(draft / name, content)
            digests[name] = sha256(content)
        folder.save(draft / "task.json", to_json(replace(saved, files=digests)))
    return replace(task, files=digests)


@contextmanager
def _explaining_how_to_resume(
    collector: Collector, location: Address | WorkerSettings, destination: FindingsDestination
) -> Iterator[None]:
    """Whatever stops a campaign, say what it had seen, and how to go on."""
    try:
        yield
    except NothingLeftToTest:
        raise
    except (FarmError, KeyboardInterrupt) as stop:
        given = {"--db": destination.database, "--moon": None if isinstance(location, Address) else location.moon}
        flags = [word for flag, value in given.items() if value for word in (flag, value)]
        counts, command = collector.counts, command_line("farm", "resume", collector.root, *flags)
        if isinstance(location, Address):
            is_secret = str(location) != location.url
            command += " (with the same FARM_BROKER_URL or --broker)" if is_secret else f" --broker {location}"
        records = f"{plural(counts.attempted, 'record')} kept, {counts.differences} with a difference"
        kept = f"{records}; finish it with: {command}"
        if isinstance(stop, FarmError):
            raise FarmError(stop.cause, f"{stop.cure}\n  {kept}") from None
        raise FarmError("the campaign was interrupted", kept) from None


def _copy_path(index: int, source: Path) -> str:
    """Return the path, within the task folder, for the copy of a source that the campaign names."""
    name = re.sub(r"[^\w .+-]|^\W", "_", source.name)[-100:]
    return f"sources/{index:06}/{name}"
