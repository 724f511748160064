"""Finish a stopped campaign from its task folder, or close one that cannot go on."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from broker import folder
from broker.errors import FarmError
from broker.model.campaign import Campaign
from broker.model.layout import case_path
from broker.model.messages import Examine, Failed
from broker.model.task import Task
from broker.text import plural
from farm.campaign import retry
from farm.campaign.collector import Collector
from farm.campaign.lock import holding
from farm.campaign.reopen import PendingWork, reopen
from farm.cluster import open_cluster
from farm.cluster.dispatcher import Dispatcher
from farm.cluster.location import RunLocation
from farm.report.console import say
from farm.store.findings.database import check_usable, writing
from farm.store.findings.importing import move_evidence
from farm.store.opening import open_summary, open_task
from farm.workflows.campaign.running import explaining_how_to_resume, run_to_summary, stopwatch
from farm.workflows.campaign.submit import set_up_and_run
from farm.workflows.campaign.task_folder import campaign_root_of
from farm.workflows.conclusion import FindingsDestination, FinishedCampaign, conclude
from farm.workflows.submission import Submission
from worker.targets import planner_of

_NEVER_RAN = Failed(cause="its campaign was cut off, and its compiler is gone", cure="run this seed by itself")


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
        early_root, root = root, campaign_root_of(root)
        if not (root / "task.json").exists():
            submission = _submission_behind(early_root, hunt, hunt.whole_campaign)
            return set_up_and_run(submission, location, destination, lambda _: None, root, Collector(early_root, hunt))

    def go_on(collector: Collector, pending: PendingWork, now: Callable[[], float]) -> FinishedCampaign:
        collector.task = collector.planner.task_to_resume(collector.task)
        task, name = collector.task, root.resolve().name
        if not takes_new_seeds and task.campaign.duration and not collector.planned:
            collector.fix_plan(task.seeds[: max(pending.sent, 1)])
        with (
            explaining_how_to_resume(collector, location.workers, destination),
            open_cluster(location, collector.planner.toolchains(task.campaign)) as cluster,
            Dispatcher(cluster, name, collector.planner.needs_of(task.work)) as dispatcher,
        ):
            cluster.link.withdraw_campaign(name)
            return conclude(collector, run_to_summary(dispatcher, collector, pending, now), destination)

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


def _submission_behind(early_root: Path, task: Task, asked: Campaign) -> Submission:
    """Return the campaign as it was asked for, on the compiler that its early hunt had."""
    campaign = replace(asked, execution=replace(asked.execution, toolchain=task.campaign.execution.toolchain))
    file = early_root / "task.toml" if "task.toml" in task.files else None
    return Submission(campaign, file, early_root.parent, {}, planner_of(campaign.kind).code_under_test(campaign))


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
        now = stopwatch(max(collector.timeline.latest_ms, collector.task.prepared_ms) / 1000)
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
