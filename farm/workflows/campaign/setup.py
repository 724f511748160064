"""Install and survey a campaign's compiler. A machine's first hunt runs an early hunt meanwhile."""

import dataclasses
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from broker.config.load import seed_range
from broker.errors import FarmError
from broker.model.campaign import Campaign
from broker.model.messages import Surveyed, Work
from broker.text import one_line
from broker.transport.address import Address
from farm.campaign.collector import Collector
from farm.campaign.early import EarlyCoordinator, PendingSurvey
from farm.campaign.lock import is_cancelled
from farm.cluster import Cluster, open_cluster
from farm.cluster.dispatcher import Dispatcher
from farm.cluster.location import RunLocation
from farm.report import progress
from farm.report.console import say
from farm.workflows.campaign.running import recall_lessons, stopwatch
from farm.workflows.campaign.task_folder import create_task, early_root_of, past_bugs
from farm.workflows.conclusion import FindingsDestination
from farm.workflows.submission import Submission
from worker.service.offer import local_offer
from worker.settings import WorkerSettings
from worker.targets import planner_of


def fetch_compilers(submission: Submission, location: RunLocation) -> None:
    """Install a local campaign's compilers before its clock starts, since that could take all of its time.

    A campaign that can hunt in the meantime is left to install them itself.
    """
    if isinstance(location.workers, WorkerSettings):
        campaign, planner = submission.campaign, planner_of(submission.campaign.kind)
        work = planner.work_for(campaign, [local_offer(location.workers, planner.toolchains(campaign))], is_local=True)
        if early_work_of(campaign, work, location) is None:
            announce_setup(campaign, work)
            needs = planner.needs_of(work)
            for each in filter(None, (needs, needs.also)):
                location.prepare(each.toolchain)


def survey(submission: Submission, location: RunLocation) -> Work:
    """Return what the campaign would run on, if it began now."""
    with (
        cluster_and_work(submission, location) as (cluster, work),
        Dispatcher(cluster, "survey", planner_of(work.kind).needs_of(work)) as dispatcher,
    ):
        return wait_for_survey(PendingSurvey(dispatcher, work), stopwatch(0)).work


@contextmanager
def cluster_and_work(submission: Submission, location: RunLocation) -> Iterator[tuple[Cluster, Work]]:
    """Open the cluster, and settle the campaign's work against its workers."""
    campaign, planner = submission.campaign, planner_of(submission.campaign.kind)
    with open_cluster(location, planner.toolchains(campaign)) as cluster:
        work = planner.work_for(campaign, cluster.wait_for_offers(), is_local=not isinstance(location.workers, Address))
        yield cluster, replace(work, subject_name=submission.code.name) if submission.code else work


def wait_for_survey(pending: PendingSurvey, now: Callable[[], float]) -> Surveyed:
    with progress.SetupDisplay(now, lambda: pending.step) as display:
        while (surveyed := pending.poll()) is None:
            display.update()
    return surveyed


def announce_setup(campaign: Campaign, work: Work) -> None:
    """Say how long a first hunt's setup takes. One whose compiler is installed has nothing to say."""
    if planner_of(work.kind).early_work(campaign, work):
        say("Setting up the compiler, once: about a minute on two idle cores. --duration starts after that.")


def early_work_of(campaign: Campaign, work: Work, location: RunLocation) -> Work | None:
    """Return what can be done while the toolchain is installed. That takes a local slot besides the survey's."""
    has_spare_slot = isinstance(location.workers, WorkerSettings) and location.workers.sized_for(compilers=1).jobs > 1
    return planner_of(work.kind).early_work(campaign, work) if has_spare_slot else None


def with_fixed_seeds(submission: Submission) -> Submission:
    campaign = replace(submission.campaign, seed_start=seed_range(submission.campaign).start)
    return dataclasses.replace(submission, campaign=campaign)


@contextmanager
def surviving_failure(full_survey: PendingSurvey, early_root: Path) -> Iterator[None]:
    """Let the campaign go on if its early hunt fails, unless it was cancelled or its own survey has failed."""
    try:
        yield
    except FarmError as error:
        if is_cancelled(early_root):
            raise
        full_survey.poll()
        say(f"note: the hunt on js has stopped, and the setup goes on: {one_line(error.cause)}")


def hunt_early(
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
    planner, early_root = planner_of(work.kind), early_root_of(root)
    with Dispatcher(cluster, early_root.name, planner.needs_of(work), installs_whole=False) as dispatcher:
        own_survey = PendingSurvey(dispatcher, work)
        while (surveyed := own_survey.poll()) is None:
            full_survey.poll()
        past = past_bugs(destination.path_for(root), submission.campaign, surveyed.work)
        collector = Collector(early_root, create_task(early_root, submission, surveyed, past, round(now() * 1000)))
        on_start(collector)
        recall_lessons(collector)
        say("Hunting on js while the libraries for wasm are built. Each finding is then completed on every backend.")
        with progress.SetupDisplay(now, lambda: full_survey.step) as watcher:
            EarlyCoordinator(dispatcher, collector, watcher, now, full_survey).run()
            collector.commit()
