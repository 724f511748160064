"""Run a new campaign, from its settings to its summary."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from broker.text import clock
from farm.campaign.collector import Collector
from farm.campaign.early import PendingSurvey
from farm.campaign.lock import holding
from farm.campaign.reopen import PendingWork, reopen
from farm.cluster import Cluster
from farm.cluster.dispatcher import Dispatcher
from farm.cluster.location import RunLocation
from farm.report.console import say
from farm.store import lessons
from farm.store.findings.database import check_usable
from farm.workflows.backlog import reduce_backlog
from farm.workflows.campaign.running import explaining_how_to_resume, run_to_summary, stopwatch
from farm.workflows.campaign.setup import (
    announce_setup,
    cluster_and_work,
    early_work_of,
    hunt_early,
    surviving_failure,
    wait_for_survey,
    with_fixed_seeds,
)
from farm.workflows.campaign.task_folder import create_task, early_root_of, new_root, past_bugs
from farm.workflows.conclusion import FindingsDestination, FinishedCampaign, conclude
from farm.workflows.replay import OnCluster
from farm.workflows.submission import Submission
from worker.targets import planner_of


def submit(
    submission: Submission,
    location: RunLocation,
    destination: FindingsDestination,
    on_cluster: Callable[[Cluster], None] = lambda _: None,
    root: Path | None = None,
) -> FinishedCampaign:
    """Run a new campaign to its end."""
    return set_up_and_run(submission, location, destination, on_cluster, root or new_root(submission), None)


def set_up_and_run(
    submission: Submission,
    location: RunLocation,
    destination: FindingsDestination,
    on_cluster: Callable[[Cluster], None],
    root: Path,
    early: Collector | None,
) -> FinishedCampaign:
    """Set up a campaign and run it. `early` is its early hunt, if that has run already."""
    now = stopwatch(0)
    check_usable(destination.path_for(root))
    if submission.campaign.generation.adapt:
        lessons.check_readable(root.parent)
    with ExitStack() as stack, ExitStack() as setup:

        def guard(hunt: Collector) -> None:
            """Lock an early hunt's folder until the setup ends, and name it if the setup is stopped."""
            setup.enter_context(holding(hunt.root))
            setup.enter_context(explaining_how_to_resume(hunt, location.workers, destination))

        if early:
            guard(early)
            reopen(early)
        cluster, work = stack.enter_context(cluster_and_work(submission, location))
        planner = planner_of(work.kind)
        early_work = None if early else early_work_of(submission.campaign, work, location)
        if early or early_work:
            announce_setup(submission.campaign, work)
        dispatcher = Dispatcher(cluster, root.name, planner.needs_of(work), installs_whole=early_work is None)
        stack.enter_context(dispatcher)
        on_cluster(cluster)
        pending_survey = PendingSurvey(dispatcher, work)
        if early_work:
            submission = with_fixed_seeds(submission)
            with surviving_failure(pending_survey, early_root_of(root)):
                hunt_early(cluster, submission, early_work, pending_survey, root, destination, now, guard)
        surveyed = wait_for_survey(pending_survey, now)
        if early or early_work:
            say(f"The setup has ended, after {clock(now())}. The hunt's {submission.campaign.duration} start now.")
            now = stopwatch(0)
        dispatcher.require(planner.needs_of(surveyed.work))
        place = OnCluster(cluster, None)
        backlog = reduce_backlog(
            destination.path_for(root), place, submission.campaign, surveyed.work, is_nightly=destination.is_nightly
        )
        past = past_bugs(destination.path_for(root), submission.campaign, surveyed.work)._replace(backlog=backlog)
        collector = Collector(root, create_task(root, submission, surveyed, past, round(now() * 1000)))
        setup.close()
        with explaining_how_to_resume(collector, location.workers, destination), holding(root):
            return conclude(collector, run_to_summary(dispatcher, collector, PendingWork(), now), destination)
