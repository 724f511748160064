"""Run a campaign from its settings, or from its unfinished folder, to its summary."""

import dataclasses
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from broker import folder
from broker.config.load import effective_toml, seed_range
from broker.errors import FarmError, NothingLeftToTest
from broker.model.campaign import Campaign
from broker.model.layout import EARLY, case_path, new_id
from broker.model.messages import Examine, Failed, Surveyed, Work
from broker.model.records import sha256, to_json
from broker.model.task import BacklogItem, BugProgram, KnownBug, Task
from broker.text import clock, command_line, one_line, plural
from broker.text_files import read_text
from broker.transport.address import Address
from farm.campaign import retry
from farm.campaign.collector import Collector
from farm.campaign.coordinator import Coordinator
from farm.campaign.early import CompletingCoordinator, EarlyCoordinator, PendingSurvey
from farm.campaign.early_results import open_early_results
from farm.campaign.lock import holding, is_cancelled
from farm.campaign.reopen import PendingWork, reopen
from farm.cluster import Cluster, open_cluster
from farm.cluster.dispatcher import Dispatcher
from farm.cluster.location import RunLocation
from farm.report import progress
from farm.report.console import say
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
    """Install a local campaign's compilers before its clock starts, since that could take all of its time.

    A campaign that can hunt in the meantime is left to install them itself.
    """
    if isinstance(location.workers, WorkerSettings):
        campaign, planner = submission.campaign, planner_of(submission.campaign.kind)
        work = planner.work_for(campaign, [local_offer(location.workers, planner.toolchains(campaign))], is_local=True)
        if _early_work(campaign, work, location) is None:
            _announce_setup(campaign, work)
            needs = planner.needs_of(work)
            for each in filter(None, (needs, needs.also)):
                location.prepare(each.toolchain)


def survey(submission: Submission, location: RunLocation) -> Work:
    """Return what the campaign would run on, if it began now."""
    with (
        _cluster_and_work(submission, location) as (cluster, work),
        Dispatcher(cluster, "survey", planner_of(work.kind).needs_of(work)) as dispatcher,
    ):
        return _wait_for(PendingSurvey(dispatcher, work), _clock(0)).work


def submit(
    submission: Submission,
    location: RunLocation,
    destination: FindingsDestination,
    on_cluster: Callable[[Cluster], None] = lambda _: None,
    root: Path | None = None,
) -> FinishedCampaign:
    """Run a new campaign to its end."""
    return _submit(submission, location, destination, on_cluster, root or new_root(submission), None)


def _submit(
    submission: Submission,
    location: RunLocation,
    destination: FindingsDestination,
    on_cluster: Callable[[Cluster], None],
    root: Path,
    early: Collector | None,
) -> FinishedCampaign:
    """Set up a campaign and run it. `early` is its early hunt, if that has run already."""
    now = _clock(0)
    check_usable(destination.path_for(root))
    if submission.campaign.generation.adapt:
        lessons.check_readable(root.parent)
    with ExitStack() as stack, ExitStack() as setup:

        def guard(hunt: Collector) -> None:
            """Lock an early hunt's folder until the setup ends, and name it if the setup is stopped."""
            setup.enter_context(holding(hunt.root))
            setup.enter_context(_explaining_how_to_resume(hunt, location.workers, destination))

        if early:
            guard(early)
            reopen(early)
        cluster, work = stack.enter_context(_cluster_and_work(submission, location))
        planner = planner_of(work.kind)
        early_work = None if early else _early_work(submission.campaign, work, location)
        if early or early_work:
            _announce_setup(submission.campaign, work)
        dispatcher = Dispatcher(cluster, root.name, planner.needs_of(work), installs_whole=early_work is None)
        stack.enter_context(dispatcher)
        on_cluster(cluster)
        pending_survey = PendingSurvey(dispatcher, work)
        if early_work:
            submission = _with_fixed_seeds(submission)
            with _surviving_failure(pending_survey, _early_root(root)):
                _hunt_early(cluster, submission, early_work, pending_survey, root, destination, now, guard)
        surveyed = _wait_for(pending_survey, now)
        if early or early_work:
            say(f"The setup has ended, after {clock(now())}. The hunt's {submission.campaign.duration} start now.")
            now = _clock(0)
        dispatcher.require(planner.needs_of(surveyed.work))
        place = OnCluster(cluster, None)
        backlog = reduce_backlog(
            destination.path_for(root), place, submission.campaign, surveyed.work, is_nightly=destination.is_nightly
        )
        past = _past_bugs(destination.path_for(root), submission.campaign, surveyed.work)._replace(backlog=backlog)
        collector = Collector(root, _create_task(root, submission, surveyed, past, round(now() * 1000)))
        setup.close()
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
    if (hunt := open_task(root)).whole_campaign:
        early_root, root = root, _campaign_root(root)
        if not (root / "task.json").exists():
            submission = _submission_behind(early_root, hunt, hunt.whole_campaign)
            return _submit(submission, location, destination, lambda _: None, root, Collector(early_root, hunt))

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


def _recall_lessons(collector: Collector) -> None:
    if collector.task.campaign.generation.adapt:
        collector.lessons.recall(collector.root.resolve().parent)


def _run(dispatcher: Dispatcher, collector: Collector, pending: PendingWork, now: Callable[[], float]) -> Summary:
    _recall_lessons(collector)
    _adopt_early_hunt(collector.root)
    early = open_early_results(collector.root)
    with progress.ProgressDisplay(collector, now, early.shown_samples if early else ()) as watcher:
        if early:
            # That search has earned the time to reduce what it found.
            collector.search_ms += early.collector.search_ms
            seeds = CompletingCoordinator(dispatcher, collector, pending, watcher, now, early).run()
        else:
            seeds = Coordinator(dispatcher, collector, pending, watcher, now).run()
    return collector.summarise(seeds, elapsed_ms=round(now() * 1000), declined=dispatcher.declined)


@contextmanager
def _cluster_and_work(submission: Submission, location: RunLocation) -> Iterator[tuple[Cluster, Work]]:
    """Open the cluster, and settle the campaign's work against its workers."""
    campaign, planner = submission.campaign, planner_of(submission.campaign.kind)
    with open_cluster(location, planner.toolchains(campaign)) as cluster:
        work = planner.work_for(campaign, cluster.wait_for_offers(), is_local=not isinstance(location.workers, Address))
        yield cluster, replace(work, subject_name=submission.code.name) if submission.code else work


def _wait_for(pending: PendingSurvey, now: Callable[[], float]) -> Surveyed:
    with progress.SetupDisplay(now, lambda: pending.step) as display:
        while (surveyed := pending.poll()) is None:
            display.update()
    return surveyed


def _early_work(campaign: Campaign, work: Work, location: RunLocation) -> Work | None:
    """Return what can be done while the toolchain is installed. That takes a local slot besides the survey's."""
    has_spare_slot = isinstance(location.workers, WorkerSettings) and location.workers.sized_for(compilers=1).jobs > 1
    return planner_of(work.kind).early_work(campaign, work) if has_spare_slot else None


def _with_fixed_seeds(submission: Submission) -> Submission:
    campaign = replace(submission.campaign, seed_start=seed_range(submission.campaign).start)
    return dataclasses.replace(submission, campaign=campaign)


def _announce_setup(campaign: Campaign, work: Work) -> None:
    """Say how long a first hunt's setup takes. One whose compiler is installed has nothing to say."""
    if planner_of(work.kind).early_work(campaign, work):
        say("Setting up the compiler, once: about a minute on two idle cores. --duration starts after that.")


def _early_root(root: Path) -> Path:
    """Return where a campaign's early hunt is until the campaign has a task folder."""
    return root.parent / f"{root.name}-{EARLY}"


def _campaign_root(early_root: Path) -> Path:
    """Return the task folder of the campaign that an early hunt belongs to. It may not exist yet."""
    named = early_root if early_root.name.endswith(f"-{EARLY}") else early_root.resolve()
    if named.name == EARLY and (named.parent / "task.json").exists():
        return named.parent
    if not named.name.endswith(f"-{EARLY}"):
        raise FarmError(f"{early_root} was stopped during its setup, and renamed since", f"end its name with -{EARLY}")
    return named.with_name(named.name.removesuffix(f"-{EARLY}"))


def _submission_behind(early_root: Path, task: Task, asked: Campaign) -> Submission:
    """Return the campaign as it was asked for, on the compiler that its early hunt had."""
    campaign = replace(asked, execution=replace(asked.execution, toolchain=task.campaign.execution.toolchain))
    file = early_root / "task.toml" if "task.toml" in task.files else None
    return Submission(campaign, file, early_root.parent, {}, planner_of(campaign.kind).code_under_test(campaign))


@contextmanager
def _surviving_failure(full_survey: PendingSurvey, early_root: Path) -> Iterator[None]:
    """Let the campaign go on if its early hunt fails, unless it was cancelled or its own survey has failed."""
    try:
        yield
    except FarmError as error:
        if is_cancelled(early_root):
            raise
        full_survey.poll()
        say(f"note: the hunt on js has stopped, and the setup goes on: {one_line(error.cause)}")


def _hunt_early(
    cluster: Cluster,
    submission: Submission,
    work: Work,
    full_survey: PendingSurvey,
    root: Path,
    destination: FindingsDestination,
    now: Callable[[], float],
    on_start: Callable[[Collector], None],
) -> None:
    """Hunt until the survey has ended. It has a task folder of its own, so that an interruption loses nothing."""
    planner, early_root = planner_of(work.kind), _early_root(root)
    with Dispatcher(cluster, early_root.name, planner.needs_of(work), installs_whole=False) as dispatcher:
        own_survey = PendingSurvey(dispatcher, work)
        while (surveyed := own_survey.poll()) is None:
            full_survey.poll()
        past = _past_bugs(destination.path_for(root), submission.campaign, surveyed.work)
        collector = Collector(early_root, _create_task(early_root, submission, surveyed, past, round(now() * 1000)))
        on_start(collector)
        _recall_lessons(collector)
        say("Hunting on js while the libraries for wasm are built. Each finding is then completed on every backend.")
        with progress.SetupDisplay(now, lambda: full_survey.step) as watcher:
            EarlyCoordinator(dispatcher, collector, watcher, now, full_survey).run()
            collector.commit()


def _adopt_early_hunt(root: Path) -> None:
    """Move the campaign's early hunt, if it had one, into its task folder, where its planner looks."""
    if (early_root := _early_root(root.resolve())).exists():
        with folder.saving(root):
            early_root.rename(root / EARLY)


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
            whole_campaign=submission.campaign if surveyed.work.is_early else None,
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
        records = records if counts.attempted else "no sample had ended yet"
        if bugs := len(collector.buckets.confirmed):
            records += f", and {plural(bugs, 'finding')}"
        kept = f"{records}; finish it with: {command}"
        if isinstance(stop, FarmError):
            raise FarmError(stop.cause, f"{stop.cure}\n  {kept}") from None
        raise FarmError("the campaign was interrupted", kept) from None


def _copy_path(index: int, source: Path) -> str:
    """Return the path, within the task folder, for the copy of a source that the campaign names."""
    name = re.sub(r"[^\w .+-]|^\W", "_", source.name)[-100:]
    return f"sources/{index:06}/{name}"
