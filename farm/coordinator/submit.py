"""A campaign from its settings to its summary."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from broker.address import Address
from broker.errors import FarmError
from broker.layout import new_id
from broker.messages import PairWork, Survey, Surveyed, Work
from broker.records import sha256, to_json
from farm import kinds
from farm.collector import folder
from farm.collector.collector import Collector
from farm.collector.summary import Summary
from farm.collector.task import Task
from farm.config.load import Submission, effective_toml, seed_range
from farm.config.suite import copy_path
from farm.coordinator.campaign import Coordinator
from farm.coordinator.cluster import Cluster, local_cluster, remote_cluster, wait_for_offers
from farm.coordinator.dispatcher import Dispatcher
from farm.machine import local_offer, prepare_toolchain
from farm.report import markdown, progress
from farm.text_files import read_text
from worker.settings import WorkerSettings


@dataclass(frozen=True)
class Finished:
    root: Path
    summary: Summary


def submit(submission: Submission, where: Address | WorkerSettings) -> Finished:
    launched = time.monotonic()

    def now() -> float:
        return time.monotonic() - launched

    for warning in submission.warnings:
        progress.say(f"warning: {warning}")
    root = submission.output_directory / f"task-{new_id()}"
    with (
        _cluster_and_work(submission, where) as (cluster, work),
        Dispatcher(cluster.link, root.name, kinds.needs_of(work), cluster.watch) as dispatcher,
    ):
        surveyed = dispatcher.ask(Survey(work=work), progress.waiting)
        assert isinstance(surveyed, Surveyed)
        dispatcher.require(kinds.needs_of(surveyed.work))
        seeds = seed_range(submission.campaign)
        collector = Collector(root, _create_task(root, submission, surveyed, seeds))
        with _keeping(collector), progress.CampaignProgress(collector, seeds, now) as watcher:
            seeds = Coordinator(dispatcher, collector, seeds, watcher, now).run()
    with _keeping(collector):
        summary = collector.summarise(seeds, elapsed_ms=round(now() * 1000), declined=dispatcher.declined)
        folder.save(root / "report.md", markdown.campaign_report(root, summary), replace=True)
        folder.save(root / "summary.json", to_json(summary))
    return Finished(root, summary)


@contextmanager
def _cluster_and_work(submission: Submission, where: Address | WorkerSettings) -> Iterator[tuple[Cluster, Work]]:
    campaign = submission.campaign
    if isinstance(where, Address):
        with remote_cluster(where) as cluster:
            yield cluster, kinds.work_for(campaign, wait_for_offers(cluster.link, progress.waiting))
    else:
        offer = local_offer(where, campaign.execution.toolchain if campaign.kind == "moonbit" else None)
        work = kinds.work_for(campaign, [offer])
        if isinstance(work, PairWork):
            # So that a replay, or effective.toml, means the same from any folder.
            work = replace(work, suite=replace(work.suite, work_dir=str(Path(work.suite.work_dir or "").absolute())))
        else:
            prepare_toolchain(work.plan.toolchain, where)
        with local_cluster(where, offer) as cluster:
            yield cluster, work


def _create_task(root: Path, submission: Submission, surveyed: Surveyed, seeds: range) -> Task:
    campaign = kinds.in_force(submission.campaign, surveyed.work)
    copies = {name: copy_path(index, path) for index, (name, path) in enumerate(submission.sources.items())}
    digests = {}
    for name, copy in copies.items():
        folder.save(root / copy, text := read_text(submission.sources[name]))
        digests[copy] = sha256(text)
    task = Task(
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        campaign=replace(campaign, seed_start=seeds.start, sample_count=None if campaign.is_open_ended else len(seeds)),
        work=surveyed.work,
        versions=surveyed.versions,
        rejected_features=surveyed.rejected_features,
        sources=tuple(copies.items()),
        files=digests,
    )
    if submission.file:
        folder.save(root / "task.toml", folder.read_bytes(submission.file))
    folder.save(root / "effective.toml", effective_toml(task.campaign))
    folder.save(root / "task.json", to_json(task))
    return task


@contextmanager
def _keeping(collector: Collector) -> Iterator[None]:
    """Whatever stops a campaign, say what it had seen and where that is."""
    try:
        yield
    except (FarmError, KeyboardInterrupt) as stop:
        counts = collector.counts
        kept = f"{counts.attempted} records, {counts.differences} with a difference, are kept in {collector.root}"
        if isinstance(stop, FarmError):
            raise FarmError(stop.cause, f"{stop.cure}\n  {kept}") from None
        raise FarmError("the campaign was interrupted", kept) from None
