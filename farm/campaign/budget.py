"""Decide when seeds stop, and how much time reduction gets. Times are seconds since the launch."""

from dataclasses import dataclass, replace

_REDUCTION_SHARE = 2 / 3
_REPEATS_SHARE = 0.03
_SHORTEST_SEARCH, _LONGEST_SEARCH = 20.0, 60.0
_LONGEST_REDUCTION = 90.0
# Any less would hand in a long program, whose signature says little.
_SHORTEST_REDUCTION = 10.0
_FIRST_REDUCTION = 45.0
# This is kept back for a confirmation, and for the wait behind a sample or two before the reduction starts.
_CONFIRMATION_RESERVE = 35.0
# The summary is promised within a minute of the deadline. A short campaign may need two to confirm its first bug.
_LATE_IF_LONG, _LATE_IF_SHORT = 35.0, 110.0
_SHORT_CAMPAIGN = 300.0
# About how many builds each takes.
_BUILDS_OF_A_SAMPLE, _BUILDS_TO_REDUCE, _BUILDS_TO_CONFIRM = 20, 300, 18


def is_within_share(reducing: float, searching: float) -> bool:
    """Return whether another reduction may start while seeds remain, given the slots' time spent on each so far."""
    return reducing <= _REDUCTION_SHARE * (reducing + searching)


def may_spot_check(repeating: float, busy: float) -> bool:
    """Return whether a known bug's look-alike may be reduced, given the time already spent on known bugs."""
    return repeating <= _REPEATS_SHARE * busy


@dataclass(frozen=True)
class Timetable:
    """The deadlines of a campaign that has a duration."""

    duration: float
    build_seconds: float = 0.0
    """What one build takes: at first the survey's measure, and then that of recent samples."""

    def resumed_at(self, now: float) -> "Timetable":
        """Return a timetable with room, however late it is, for the samples and reductions that were cut off."""
        needed = now + self._confirmation_reserve + _SHORTEST_REDUCTION + self._sample_seconds
        return replace(self, duration=max(self.duration, needed))

    def after_a_build_of(self, seconds: float) -> "Timetable":
        """Return a timetable whose estimate of a build is the mean of the old one and this."""
        return replace(self, build_seconds=(self.build_seconds + seconds) / 2)

    @property
    def is_slow(self) -> bool:
        """Return whether a sample takes so long that none should wait in a queue behind another."""
        return self._sample_seconds > _SHORTEST_REDUCTION

    @property
    def seeds_end(self) -> float:
        """Return when the last seed goes out. It must leave time to confirm what it finds."""
        usual = min(self.duration - min(0.12 * self.duration, 100.0), self.shrinking_ends)
        return min(usual, max(self.shrinking_ends - self._sample_seconds / 2, self.duration * 2 / 3))

    @property
    def seeds_end_without_shrinking(self) -> float:
        """Return when the last seed goes out, if samples shrink their own failures and leave only the confirming."""
        last_start = self.cutoff - self._confirmation_reserve - _SHORTEST_REDUCTION
        return max(self.seeds_end, min(self.duration, last_start - max(_SHORTEST_SEARCH, self._sample_seconds)))

    @property
    def shrinking_ends(self) -> float:
        return self.duration - min(self.duration / 4, self._confirmation_reserve)

    @property
    def cutoff(self) -> float:
        """Return the time after which an unanswered order is left unfinished."""
        return self.duration + (_LATE_IF_SHORT if self.duration <= _SHORT_CAMPAIGN else _LATE_IF_LONG)

    def search_seconds(self, now: float) -> float:
        """Return how long a source may look for the program that it hands in."""
        return max(_SHORTEST_SEARCH, min(max(_LONGEST_SEARCH, self._sample_seconds), self.shrinking_ends - now))

    def reduction_seconds(self, now: float, *, is_only_hope: bool) -> float:
        """Return how long a reduction may take. With no other bug to show, a campaign runs late for it."""
        left = self.shrinking_ends - now
        if is_only_hope:
            # It is worth a try even if a slow toolchain may not get through the confirmation.
            least = _SHORTEST_REDUCTION if now < self.duration - _CONFIRMATION_RESERVE else 0.0
            left = max(left, least, min(_FIRST_REDUCTION, self.cutoff - self._confirmation_reserve - now))
        # A slow toolchain gets longer, but one reduction must not take the whole campaign.
        longest = max(_LONGEST_REDUCTION, min(_BUILDS_TO_REDUCE * self.build_seconds, self.duration / 4))
        return max(0.0, min(left, longest))

    def has_time_to_confirm(self, now: float) -> bool:
        """Return whether a failure that its sample has shrunk can still be confirmed before the cutoff."""
        return now + max(_SHORTEST_REDUCTION, _BUILDS_TO_CONFIRM * self.build_seconds) <= self.cutoff

    def has_time_to_reduce(self, now: float, *, is_only_hope: bool) -> bool:
        return self.reduction_seconds(now, is_only_hope=is_only_hope) >= _SHORTEST_REDUCTION

    @property
    def _confirmation_reserve(self) -> float:
        return max(_CONFIRMATION_RESERVE, _BUILDS_TO_CONFIRM * self.build_seconds)

    @property
    def _sample_seconds(self) -> float:
        return _BUILDS_OF_A_SAMPLE * self.build_seconds
