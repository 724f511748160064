"""Drive a campaign: one order a seed, and reductions for what looks new."""

import logging
from collections import Counter, deque
from collections.abc import Callable
from functools import partial
from typing import Protocol

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.messages import Checkpoint, Examine, Examined, Failed, Job, Reduce, Reduced, describe, outcome_of
from broker.model.reductions import Trial
from broker.text import one_line
from farm.campaign.buckets import Bug, Sighting
from farm.campaign.budget import Timetable, is_within_share, may_spot_check
from farm.campaign.collector import Collector
from farm.campaign.learning import progress_of
from farm.campaign.lock import stop_if_cancelled
from farm.campaign.reopen import PendingWork
from farm.campaign.status import status_of
from farm.campaign.validation import is_valid_answer
from farm.cluster.dispatcher import Dispatcher, JobUpdate, fault_of
from farm.cluster.leases import LAPSE_SECONDS

log = logging.getLogger(__name__)

_MOST_ERRORS_IN_A_ROW = 30
_CUT_OFF = Failed(
    cause="no worker was answering when the campaign's time was up",
    cure="check that the workers are running, and then use `farm resume --retry-errors`",
)


class ProgressWatcher(Protocol):
    def update(self, collector: Collector, waiting_for: str | None) -> None: ...

    def found(self, bug: Bug) -> None: ...


class Coordinator:
    def __init__(
        self,
        dispatcher: Dispatcher,
        collector: Collector,
        pending: PendingWork,
        watcher: ProgressWatcher,
        now: Callable[[], float],
    ) -> None:
        """`now` gives the seconds that the campaign has run for."""
        self._dispatcher = dispatcher
        self._collector = collector
        self._campaign = collector.task.campaign
        self._policy = collector.policy
        self._seeds = collector.planned or collector.task.seeds
        self._watcher = watcher
        self._now = now
        duration = self._campaign.duration_seconds
        self._timetable = Timetable(duration, collector.task.work.build_seconds) if duration else None
        if self._timetable and pending.sent:
            self._timetable = self._timetable.resumed_at(now())
        self._sent = len(collector.planned) if collector.planned else pending.sent
        self._unanswered = deque([*pending.unanswered, *range(pending.sent, self._sent)])
        self._is_searching = True
        self._working_at = now()
        self._only_finishes_old_work = collector.planned is not None
        self._turns = Counter[str | None]({name: each.samples for name, each in collector.sources.counts.items()})
        self._errors_in_a_row: list[str] = []
        self._reducing_since: dict[tuple[int, int], float] = {}
        self._trials: dict[tuple[int, int], tuple[Trial, ...]] = {}
        for sighting, trials in pending.cut_off.items():
            collector.buckets.begin(sighting)
            self._trials[sighting.index, sighting.ordinal] = trials
            self._order_reduction(sighting)

    def run(self) -> range:
        """Send orders and collect their answers until the campaign ends. Return the seeds that ran."""
        self._dispatcher.status = lambda: status_of(self._collector, self._now())
        while not self._is_time_up():
            stop_if_cancelled(self._collector.root)
            self._order_reductions()
            self._order_samples()
            if not self._is_searching and self._dispatcher.is_idle:
                break
            attempted = self._collector.counts.attempted
            for update in self._dispatcher.poll(
                self._brought_up_to_date, partial(is_valid_answer, self._collector.root)
            ):
                self._collect(update)
            self._collector.commit()
            self._stop_if_all_fail()
            if self._collector.counts.attempted > attempted:
                self._stop_if_nothing_is_left()
            self._watcher.update(self._collector, self._dispatcher.waiting_for)
        self._end_search()
        # Workers that are only slow have made no error.
        is_only_slow = self._has_busy_workers()
        while self._unanswered:
            self._order_sample(self._unanswered.popleft())
        for update in self._dispatcher.give_up(_CUT_OFF):
            if is_only_slow:
                self._leave_unfinished(update)
            else:
                self._collect(update)
        return self._seeds[: self._sent]

    def _is_time_up(self) -> bool:
        """Return whether to stop. Busy workers may still give a first answer, or finish what was resumed."""
        must_wait = self._only_finishes_old_work or not self._collector.counts.attempted
        if self._has_busy_workers() and must_wait:
            return False
        return bool(self._timetable and self._sent and self._now() >= self._timetable.cutoff)

    def _has_busy_workers(self) -> bool:
        """Return whether a worker was running an order lately. It gets a moment to start its next one."""
        if self._dispatcher.is_working:
            self._working_at = self._now()
        return self._now() - self._working_at < LAPSE_SECONDS

    def _leave_unfinished(self, update: JobUpdate) -> None:
        if isinstance(update.job, Reduce):
            self._collector.add_unfinished_reduction(update.job, self._end_reduction(update.job) * 1000)
        elif isinstance(update.job, Examine):
            self._collector.add_unfinished_sample(update.job, update.starts, round(self._now() * 1000))

    def _stop_if_all_fail(self) -> None:
        """Raise after many errors in a row, rather than turn every seed that is left into an error record."""
        errors, has_new_seeds = self._errors_in_a_row, self._is_searching and not self._collector.planned
        if len(errors) >= _MOST_ERRORS_IN_A_ROW and has_new_seeds and not self._unanswered:
            raise FarmError(
                f"{len(errors)} samples in a row ended in an operation error, the last with: {one_line(errors[-1])}",
                "put that right, and add --retry-errors to the command below, to run those seeds again",
            )

    def _stop_if_nothing_is_left(self) -> None:
        """Raise if no code is left to test. A campaign that has seen a difference goes on, to report it."""
        collector = self._collector
        if not collector.counts.differences:
            notices = collector.sources.with_notices(())
            collector.planner.check_something_is_left(collector.task.work, collector.root, notices)

    def _room(self) -> int:
        """Return how many more samples may be ordered now."""
        must_not_queue = self._policy.passes_on_sightings or (self._timetable and self._timetable.is_slow)
        return self._dispatcher.free_slots if must_not_queue else self._dispatcher.room

    def _order_samples(self) -> None:
        room = self._room()
        while self._is_searching:
            # Even if preparing took the whole duration, one seed runs.
            is_late = self._timetable and self._sent and self._now() >= self._seeds_end(self._timetable)
            if not self._unanswered and (is_late or self._sent == len(self._seeds)):
                self._end_search()
                self._order_reductions()
            elif room <= 0:
                return
            elif self._unanswered:
                # There may be many, after --retry-errors, and each needs its time.
                self._timetable = self._timetable and self._timetable.resumed_at(self._now())
                self._order_sample(self._unanswered.popleft())
            else:
                self._order_sample(self._sent)
                self._sent += 1
            room -= 1

    def _seeds_end(self, timetable: Timetable) -> float:
        """Return when seeds stop. A gate that has compared too little to pass leaves no time for reductions."""
        if self._collector.is_below_gate_floor:
            return timetable.duration
        return timetable.seeds_end_without_shrinking if self._policy.confirms_to_the_deadline else timetable.seeds_end

    def _order_sample(self, index: int) -> None:
        root, task, keep_consistent = self._collector.root, self._collector.task, self._campaign.output.keep == "all"
        job = Examine(work=task.work, index=index, seed=self._seeds[index], keep_consistent=keep_consistent)
        job = self._collector.planner.to_examine(job, task.work, root, task, progress_of(self._collector, self._turns))
        self._dispatcher.submit(replace(job, turn=self._seeds.start + self._turns[job.source]))
        self._turns[job.source] += 1

    def _end_search(self) -> None:
        if self._timetable and not self._collector.planned:
            self._collector.fix_plan(self._seeds[: self._sent])
        self._is_searching = False

    def _order_reductions(self) -> None:
        while self._may_reduce() and (
            sighting := self._collector.buckets.take(with_spot_checks=self._may_spot_check())
        ):
            self._order_reduction(sighting)

    def _may_spot_check(self) -> bool:
        busy_ms = self._collector.search_ms + self._collector.reduction_ms
        return self._is_searching and (not self._timetable or may_spot_check(self._collector.repeat_ms, busy_ms))

    def _may_reduce(self) -> bool:
        """Return whether a reduction may start. They may take every slot while they are within their share."""
        collector, now, in_flight = self._collector, self._now(), self._reducing_since.values()
        if not self._campaign.reduction.candidate_limit or len(in_flight) >= max(self._dispatcher.slots, 1):
            return False
        if self._timetable and not self._has_time_to_reduce(self._timetable, now):
            return False
        reducing = collector.reduction_ms / 1000 + sum(now - since for since in in_flight)
        reducing *= self._policy.reduction_weight
        return not self._is_searching or is_within_share(reducing, collector.search_ms / 1000)

    def _has_time_to_reduce(self, timetable: Timetable, now: float) -> bool:
        if self._policy.confirms_to_the_deadline:
            return timetable.has_time_to_confirm(now)
        is_only_hope = not self._reducing_since and not self._collector.buckets.confirmed
        return timetable.has_time_to_reduce(now, is_only_hope=is_only_hope)

    def _brought_up_to_date(self, job: Job) -> Job:
        """Give a job that is about to go out its time limit and, for a reduction, all that is known so far."""
        if isinstance(job, Examine) and self._timetable:
            return replace(job, seconds=self._timetable.search_seconds(self._now()))
        if not isinstance(job, Reduce):
            return job
        job = replace(job, trials=self._trials.get((job.index, job.ordinal), ()), known=self._collector.buckets.known)
        if not self._timetable:
            return job
        is_only_hope = next(iter(self._reducing_since)) == (job.index, job.ordinal) and not job.known
        is_only_hope |= self._policy.confirms_to_the_deadline
        return replace(job, seconds=self._timetable.reduction_seconds(self._now(), is_only_hope=is_only_hope))

    def _order_reduction(self, sighting: Sighting) -> None:
        sample = self._collector.sample(sighting.index)
        job = Reduce(
            work=self._collector.task.work,
            index=sample.index,
            seed=sample.seed,
            ordinal=sighting.ordinal,
            symptom=sample.symptoms[sighting.ordinal],
            on_baseline=sighting.on_baseline,
            limit=self._campaign.reduction.candidate_limit,
        )
        self._reducing_since[job.index, job.ordinal] = self._now()
        job = self._collector.planner.to_reduce(job, job.work, self._collector.root, self._collector.task, sample)
        self._dispatcher.submit(job, near=sample.worker, is_long=True)

    def _collect(self, update: JobUpdate) -> None:
        job, body, now_ms = update.job, update.body, round(self._now() * 1000)
        if not isinstance(body, Checkpoint):
            log.info("%s: %s", describe(job), outcome_of(body))
        if isinstance(job, Examine):
            if error := fault_of(body):
                self._errors_in_a_row.append(error)
            else:
                self._errors_in_a_row.clear()
        match job, body:
            case Examine(), Examined():
                self._collector.add_sample(job, body, update.starts, now_ms)
                if self._timetable and body.build_seconds is not None:
                    self._timetable = self._timetable.after_a_build_of(body.build_seconds)
            case Examine(), Failed():
                self._collector.add_sample_error(job, body, update.worker, update.starts, now_ms)
            case Reduce(), Checkpoint():
                self._trials[job.index, job.ordinal] = body.trials
                self._collector.add_checkpoint(job, body)
            case Reduce(), Reduced():
                self._end_reduction(job)
                bug = self._collector.add_reduction(job, body, update.starts, now_ms)
                if len(bug.reductions) == 1:
                    self._watcher.found(bug)
            case Reduce(), Failed():
                self._collector.add_reduction_error(job, body, self._end_reduction(job) * 1000)
            case _:
                raise AssertionError("validation lets nothing else through")

    def _end_reduction(self, job: Reduce) -> float:
        """Forget a reduction that has ended, and return how many seconds it took."""
        self._trials.pop((job.index, job.ordinal), None)
        return self._now() - self._reducing_since.pop((job.index, job.ordinal))
