"""Drive a campaign: one order a seed, and reductions for what looks new."""

from collections.abc import Iterator
from typing import Protocol

from broker.messages import Checkpoint, Examine, Examined, Failed, Reduce, Reduced
from farm.collector.buckets import Bug, Sighting
from farm.collector.collector import Collector
from farm.collector.vetting import vetted
from farm.coordinator.dispatcher import Dispatcher, News


class Watcher(Protocol):
    def update(self, collector: Collector, waiting_for: str | None) -> None: ...

    def found(self, bug: Bug) -> None: ...


class Coordinator:
    def __init__(self, dispatcher: Dispatcher, collector: Collector, seeds: range, watcher: Watcher) -> None:
        self._dispatcher = dispatcher
        self._collector = collector
        self._campaign = collector.task.campaign
        self._seeds = seeds
        self._watcher = watcher
        self._unsent: Iterator[int] | None = iter(range(len(seeds)))

    def run(self) -> range:
        """Returns the seeds that ran."""
        while True:
            self._order_reductions()
            self._order_samples()
            if self._unsent is None and self._dispatcher.is_idle:
                return self._seeds
            for news in self._dispatcher.poll():
                self._collect(news)
            self._watcher.update(self._collector, self._dispatcher.waiting_for)

    def _order_samples(self) -> None:
        while self._unsent is not None and self._dispatcher.has_room:
            if (index := next(self._unsent, None)) is None:
                self._unsent = None
                self._order_reductions()
                return
            keep_consistent = self._campaign.output.keep == "all"
            self._dispatcher.submit(
                Examine(
                    work=self._collector.task.work,
                    index=index,
                    seed=self._seeds[index],
                    keep_consistent=keep_consistent,
                )
            )

    def _order_reductions(self) -> None:
        is_searching = self._unsent is not None
        while self._may_reduce(is_searching) and (sighting := self._collector.buckets.take(with_doubted=is_searching)):
            self._order_reduction(sighting)

    def _may_reduce(self, is_searching: bool) -> bool:
        """While there are seeds to run, reduction gets at most half of the slots and about half of the time."""
        collector, slots = self._collector, self._dispatcher.slots
        if not self._campaign.reduction.candidate_limit:
            return False
        if not is_searching:
            return collector.buckets.reducing < max(slots, 1)
        return collector.buckets.reducing < max(slots // 2, 1) and collector.reduction_ms <= collector.search_ms

    def _order_reduction(self, sighting: Sighting) -> None:
        sample = self._collector.sample(sighting.index)
        job = Reduce(
            work=self._collector.task.work,
            index=sample.index,
            seed=sample.seed,
            ordinal=sighting.ordinal,
            symptom=sample.symptoms[sighting.ordinal],
            limit=self._campaign.reduction.candidate_limit,
            known=self._collector.buckets.known,
        )
        self._dispatcher.submit(job, near=sample.worker)

    def _collect(self, news: News) -> None:
        job, body = news.job, vetted(news.job, news.body)
        if isinstance(news.body, Checkpoint) and body is not news.body:
            return
        match job, body:
            case Examine(), Examined():
                self._collector.add_sample(job, body, news.starts)
            case Examine(), Failed():
                self._collector.add_sample_error(job, body, news.worker, news.starts)
            case Reduce(), Checkpoint():
                self._collector.add_checkpoint(job, body)
            case Reduce(), Reduced():
                bug = self._collector.add_reduction(job, body)
                if len(bug.reduced) == 1:
                    self._watcher.found(bug)
            case Reduce(), Failed():
                self._collector.add_reduction_error(job, body)
            case _:
                raise AssertionError("vetting lets nothing else through")
