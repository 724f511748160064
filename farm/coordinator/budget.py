"""When seeds stop, and how much time reduction gets. Pure: times are seconds since the launch."""

from dataclasses import dataclass

_REDUCTION_SHARE = 2 / 3
_REPEATS_SHARE = 0.03
_LONGEST_REDUCTION = 90.0
# Any less would hand in a long program, whose signature says little.
_SHORTEST_REDUCTION = 10.0
_FIRST_REDUCTION = 45.0
# For a confirmation, and for the wait behind a sample or two before the reduction starts.
_CLOSING = 35.0
# The summary is promised within two minutes of the deadline.
_MOST_LATE = 110.0


def is_within_share(reducing: float, searching: float) -> bool:
    """Whether another reduction may start while seeds remain, given the slots' time spent on each so far."""
    return reducing <= _REDUCTION_SHARE * (reducing + searching)


def may_spot_check(repeating: float, busy: float) -> bool:
    """Whether a known bug's look-alike may be reduced, given the time that reductions have spent on known bugs."""
    return repeating <= _REPEATS_SHARE * busy


@dataclass(frozen=True)
class Timetable:
    duration: float

    def resumed_at(self, now: float) -> "Timetable":
        """However late it is, there is time for the samples and reductions that were cut off."""
        return Timetable(max(self.duration, now + _CLOSING + _SHORTEST_REDUCTION))

    @property
    def seeds_end(self) -> float:
        return min(self.duration - min(0.12 * self.duration, 100.0), self.shrinking_ends)

    @property
    def shrinking_ends(self) -> float:
        return self.duration - min(self.duration / 4, _CLOSING)

    @property
    def cutoff(self) -> float:
        """What has not been answered by now is given up."""
        return self.duration + _MOST_LATE

    def reduction_seconds(self, now: float, *, is_only_hope: bool) -> float:
        """A campaign with nothing else to show runs late, rather than end without its bug."""
        left = self.shrinking_ends - now
        if is_only_hope:
            left = max(left, min(_FIRST_REDUCTION, self.cutoff - _CLOSING - now))
        return max(0.0, min(left, _LONGEST_REDUCTION))

    def has_time_to_reduce(self, now: float, *, is_only_hope: bool) -> bool:
        return self.reduction_seconds(now, is_only_hope=is_only_hope) >= _SHORTEST_REDUCTION
