"""Open what was saved, run it again in this process or on a cluster's worker, and keep the new attempt."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from broker import folder
from broker.errors import FarmError
from broker.model.messages import Answer, Checkpoint, Job
from broker.model.records import DEFAULT_KIND
from broker.model.routing import Needs, Offer, why_none_fits
from broker.transport.address import Address
from farm.cluster import Cluster, open_cluster
from farm.cluster.dispatcher import Dispatcher
from farm.cluster.location import RunLocation
from farm.report.steps import StepDisplay
from worker.context import Context
from worker.planning.recording import Executor, OnProgress, ReplayResult, SavedProgram
from worker.service.jobs import perform
from worker.service.offer import local_offer
from worker.settings import WorkerSettings
from worker.targets import planner_of, planner_of_record

# Each takes a gigabyte, and more at once would mostly try candidates that an earlier one makes needless.
_MOST_CORES = 16


def open_path(path: Path, expect: Path | None, should_pass: bool) -> SavedProgram:
    """Open a saved case, attempt or group, or else a person's own program."""
    inner = next((path / name for name in ("attempt.json", "group.json") if (path / name).exists()), None)
    is_saved = inner is not None or (path / "case.json").exists()
    if not is_saved and (own := planner_of(DEFAULT_KIND).open_own_program(path, expect, should_pass)):
        return own
    path, inner = path.resolve(), inner and inner.resolve()
    case = path.parent.parent if inner else path
    if not (case / "case.json").exists():
        raise FarmError(
            f"{case} has no case.json{'' if inner else ', and is in no MoonBit module'}",
            "name a module's folder, a package in one, a .mbt or .mbtx file,\n"
            "  or a folder such as TASK/cases/case-000000, or an attempt or a group inside one",
        )
    if expect or should_pass:
        raise FarmError(
            f"{'--expect' if expect else '--should-pass'} goes with a .mbt file or a project",
            "leave it out: a saved case has its own expected output",
        )
    return planner_of_record(case / "case.json").open_saved(case, inner)


def record(case: Path, done: ReplayResult) -> None:
    """Save a rerun's files in its case folder."""
    if not all(map(folder.is_evidence_path, (*done.files, f"{done.evidence}/record"))):
        raise FarmError("the worker's answer names a file outside the case", "run one release of moonfarm everywhere")
    folder.save_all(case, done.sealed_files)


@contextmanager
def open_place(location: RunLocation, worker: str | None = None) -> Iterator[Executor]:
    """Yield where jobs will run: this process, the named worker, or any worker of the cluster that fits."""
    if isinstance(location.workers, Address):
        with open_cluster(location) as cluster:
            yield OnCluster(cluster, worker)
    else:
        cores = min(location.workers.jobs, _MOST_CORES)
        with closing(Context(location.workers.name, location.workers.moon_path, cores=cores)) as context:
            yield _InThisProcess(location, location.workers, context)


class _InThisProcess:
    def __init__(self, location: RunLocation, settings: WorkerSettings, context: Context) -> None:
        self._offer = cache(partial(local_offer, settings))
        self._prepare = cache(location.prepare)
        self._context = context

    def offers(self, toolchain: str) -> list[Offer]:
        return [self._offer((toolchain,))]

    def perform(self, job: Job, needs: Needs, on_progress: OnProgress = lambda _: None) -> Answer:
        for each in filter(None, (needs, needs.also)):
            self._prepare(each.toolchain)
        self._context.save_checkpoint = on_progress
        return perform(job, self._context)


@dataclass(frozen=True)
class WithSteps:
    """Runs jobs where another executor does, and shows the steps that they report."""

    place: Executor
    display: StepDisplay

    def offers(self, toolchain: str) -> Sequence[Offer]:
        return self.place.offers(toolchain)

    def perform(self, job: Job, needs: Needs, on_progress: OnProgress = lambda _: None) -> Answer:
        def show(progress: Checkpoint) -> None:
            if progress.step:
                self.display.step = progress.step
            else:
                on_progress(progress)

        try:
            return self.place.perform(job, needs, show)
        finally:
            self.display.step = ""


@dataclass(frozen=True)
class OnCluster:
    cluster: Cluster
    worker: str | None

    def perform(self, job: Job, needs: Needs, on_progress: OnProgress = lambda _: None) -> Answer:
        if reason := why_none_fits(self.offers(needs.toolchain), needs):
            raise FarmError(f"no worker can run this: {reason}", "`farm status` shows what each can run")
        with Dispatcher(self.cluster, "replay", replace(needs, worker=self.worker)) as dispatcher:
            return dispatcher.ask(job, on_progress)

    def offers(self, toolchain: str | None) -> list[Offer]:
        offers = self.cluster.link.offers()
        if chosen := [offer for offer in offers if self.worker in (None, offer.name)]:
            return chosen
        named = f" named `{self.worker}`" if self.worker else ""
        others = f", or name one of {', '.join(offer.name for offer in offers)}" if offers else ""
        raise FarmError(f"{self.cluster.link.address} has no worker{named}", f"start it with `farm worker`{others}")
