"""Hunt on the slots that the survey leaves free while it installs the compiler, and then complete what was found."""

from collections.abc import Callable
from math import inf

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.messages import Checkpoint, Examine, Job, Reduce, Survey, Surveyed, Work
from farm.campaign.budget import Timetable
from farm.campaign.collector import Collector
from farm.campaign.coordinator import Coordinator, ProgressWatcher
from farm.campaign.early_results import EarlyResults
from farm.campaign.reopen import PendingWork
from farm.cluster.dispatcher import Dispatcher

_SEARCH_SECONDS, _REDUCTION_SECONDS = 10.0, 15.0
# The survey's slot is idle while the last early orders end.
_LONGEST_DRAIN_SECONDS = 4.0


class PendingSurvey:
    """A survey that runs while its caller does other things. It must be polled every few seconds."""

    def __init__(self, dispatcher: Dispatcher, work: Work) -> None:
        self.step = "checking the toolchain"
        """What its worker is doing now."""
        self._dispatcher = dispatcher
        self._surveyed: Surveyed | None = None
        self._failure: FarmError | None = None
        dispatcher.submit(Survey(work=work))

    def poll(self) -> Surveyed | None:
        """Return the answer, if it has come. Once the survey has failed, every call raises its error."""
        if self._failure:
            raise self._failure
        try:
            if self._surveyed is None and (answer := self._dispatcher.answer(self._note_step)):
                assert isinstance(answer, Surveyed)
                self._surveyed = answer
        except FarmError as error:
            self._failure = error
            raise
        return self._surveyed

    def _note_step(self, checkpoint: Checkpoint) -> None:
        self.step = checkpoint.step


class EarlyCoordinator(Coordinator):
    """It ends with the survey. No order waits in a queue, so a failure is reduced as soon as it is seen."""

    def __init__(
        self,
        dispatcher: Dispatcher,
        collector: Collector,
        watcher: ProgressWatcher,
        now: Callable[[], float],
        survey: PendingSurvey,
    ) -> None:
        super().__init__(dispatcher, collector, PendingWork(), watcher, now)
        self._timetable = None
        self._survey = survey
        self._surveyed_at: float | None = None

    def _is_time_up(self) -> bool:
        if self._surveyed_at is None and self._survey.poll():
            self._surveyed_at = self._now()
            self._end_search()
        return self._surveyed_at is not None and self._now() > self._surveyed_at + _LONGEST_DRAIN_SECONDS

    def _room(self) -> int:
        return self._dispatcher.free_slots - 1

    def _may_reduce(self) -> bool:
        return self._surveyed_at is None and self._room() > 0

    def _may_spot_check(self) -> bool:
        return False

    def _brought_up_to_date(self, job: Job) -> Job:
        job = super()._brought_up_to_date(job)
        if isinstance(job, Examine):
            return replace(job, seconds=_SEARCH_SECONDS, keep_consistent=True)
        return replace(job, seconds=_REDUCTION_SECONDS) if isinstance(job, Reduce) else job


class CompletingCoordinator(Coordinator):
    """It runs the campaign that follows an early hunt, and runs late if that is needed to complete the hunt's bugs."""

    def __init__(
        self,
        dispatcher: Dispatcher,
        collector: Collector,
        pending: PendingWork,
        watcher: ProgressWatcher,
        now: Callable[[], float],
        early: EarlyResults,
    ) -> None:
        super().__init__(dispatcher, collector, pending, watcher, now)
        self._early = early
        self._last_failing_sample = early.last_failing_sample
        self._timetable_as_asked = self._timetable

    def _seeds_end(self, timetable: Timetable) -> float:
        """Run every early failure again, but give the extra time to no other seed."""
        if self._sent <= self._last_failing_sample:
            return inf
        asked = self._timetable_as_asked or timetable
        return super()._seeds_end(Timetable(asked.duration, timetable.build_seconds))

    def _order_reductions(self) -> None:
        if self._timetable and self._has_a_bug_to_complete():
            self._timetable = self._timetable.resumed_at(self._now())
        super()._order_reductions()

    def _has_a_bug_to_complete(self) -> bool:
        waiting = {sighting.index for alike in self._collector.buckets.unreduced() for sighting in alike}
        if waiting.isdisjoint(self._early.shown_samples):
            return False
        return any(bug.reduced & waiting for bug in self._early.not_completed_by(self._collector))
