"""Run the samples of a new or resumed campaign, and say how to go on if it is stopped."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from broker.errors import FarmError, NothingLeftToTest
from broker.text import command_line, plural
from broker.transport.address import Address
from farm.campaign.collector import Collector
from farm.campaign.coordinator import Coordinator
from farm.campaign.early import CompletingCoordinator
from farm.campaign.early_results import open_early_results
from farm.campaign.reopen import PendingWork
from farm.cluster.dispatcher import Dispatcher
from farm.report import progress
from farm.store.summary import Summary
from farm.workflows.campaign.task_folder import adopt_early_hunt
from farm.workflows.conclusion import FindingsDestination
from worker.settings import WorkerSettings


def stopwatch(start: float) -> Callable[[], float]:
    """Return a function that gives the seconds since now, plus `start`."""
    origin = time.monotonic() - start
    return lambda: time.monotonic() - origin


def recall_lessons(collector: Collector) -> None:
    if collector.task.campaign.generation.adapt:
        collector.lessons.recall(collector.root.resolve().parent)


def run_to_summary(
    dispatcher: Dispatcher, collector: Collector, pending: PendingWork, now: Callable[[], float]
) -> Summary:
    recall_lessons(collector)
    adopt_early_hunt(collector.root)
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
def explaining_how_to_resume(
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
