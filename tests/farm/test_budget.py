import pytest
from hypothesis import given
from hypothesis import strategies as st

from broker.config.load import LAST_SEED, seed_range
from broker.errors import FarmError
from farm.campaign.budget import Timetable, is_within_share, may_spot_check
from farm.cluster.leases import Leases
from farm.workflows.submission import load


def campaign(*settings):
    return load(None, settings).campaign


@pytest.mark.parametrize(("text", "seconds"), [("90s", 90), ("30m", 1800), ("1h30m", 5400), ("2d1s", 172_801)])
def test_a_duration_adds_up_its_parts(text, seconds):
    assert campaign(f"duration={text}").duration_seconds == seconds


@pytest.mark.parametrize("text", ["90", '""', "0s", "-1m", "1.5h", "30m1h", "soon"])
def test_anything_else_is_no_duration(text):
    with pytest.raises(FarmError, match="duration"):
        campaign(f"duration={text}")


def test_a_duration_lifts_only_the_default_count():
    assert len(seed_range(campaign("duration=1h"))) >= 2**30
    assert len(seed_range(campaign("duration=1h", "sample_count=3"))) == 3
    assert list(seed_range(campaign("duration=1h", f"seed_start={LAST_SEED}"))) == [LAST_SEED]


def test_half_an_hour_leaves_time_to_reduce_and_to_confirm():
    timetable = Timetable(1800)
    assert (timetable.seeds_end, timetable.shrinking_ends) == (1700, 1765)
    assert [timetable.reduction_seconds(now, is_only_hope=False) for now in (0, 1700, 1790)] == [90, 65, 0]


def test_only_a_campaign_with_nothing_to_show_reduces_past_its_deadline():
    assert Timetable(60).has_time_to_reduce(65, is_only_hope=True)
    assert not Timetable(60).has_time_to_reduce(65, is_only_hope=False)


@given(st.integers(1, 100_000), st.integers(-200, 200), st.booleans())
def test_any_reduction_can_be_confirmed_within_two_minutes_of_the_deadline(duration, late, is_only_hope):
    timetable, now = Timetable(duration), duration + late
    assert 0 < timetable.seeds_end <= timetable.shrinking_ends < duration < timetable.cutoff < duration + 120
    if timetable.has_time_to_reduce(now, is_only_hope=is_only_hope):
        assert now + timetable.reduction_seconds(now, is_only_hope=is_only_hope) + 30 < timetable.cutoff


@given(st.integers(301, 100_000), st.floats(0, 60))
def test_a_long_campaign_ends_within_a_minute_however_slow_its_toolchain(duration, build_seconds):
    timetable = Timetable(duration, build_seconds)
    assert duration / 2 <= timetable.seeds_end <= timetable.shrinking_ends < duration < timetable.cutoff < duration + 60


def test_a_slow_toolchain_stops_its_seeds_sooner_and_reduces_for_longer():
    quick, slow = Timetable(600, 0.05), Timetable(600, 3)
    assert [(each.seeds_end, each.shrinking_ends, each.is_slow) for each in (quick, slow)] == [
        (528, 565, False),
        (516, 546, True),
    ]
    assert [each.reduction_seconds(100, is_only_hope=False) for each in (quick, slow)] == [90, 150]
    assert [Timetable(600, 5).search_seconds(now) for now in (0, 450, 600)] == [100, 60, 20]


def test_a_slow_campaign_with_nothing_to_show_tries_to_confirm_a_late_failure():
    assert [Timetable(600, 10).has_time_to_reduce(500, is_only_hope=each) for each in (True, False)] == [True, False]


def test_the_timetable_follows_a_machine_that_becomes_busy():
    assert Timetable(600, 3).after_a_build_of(9) == Timetable(600, 6)


def test_a_resumed_campaign_has_time_for_a_slow_sample_and_its_reduction():
    timetable = Timetable(600, 10).resumed_at(645)
    assert timetable.has_time_to_reduce(645 + 200, is_only_hope=False)


def test_reduction_starts_at_once_and_stops_at_two_thirds():
    assert is_within_share(0, 0)
    assert is_within_share(19, 10)
    assert not is_within_share(21, 10)


def test_a_long_order_goes_before_seeds_but_never_behind_another_long_one():
    leases = Leases()
    leases.add("seed")
    leases.add("first", is_long=True)
    leases.add("second", is_long=True)
    first, seed = leases.assign({"a": 1})
    assert (first.job, seed.job) == ("first", "seed")
    leases.finish(first.id)
    assert [lease.job for lease in leases.assign({"a": 1})] == ["second"]


def test_spot_checks_pause_while_known_bugs_have_had_over_three_percent_of_the_time():
    assert [may_spot_check(repeating, 1000) for repeating in (0, 30, 31)] == [True, True, False]


@pytest.mark.parametrize(("duration", "seeds_end"), [(40, 40), (300, 300), (3600, 3570)])
def test_samples_that_shrink_their_own_failures_use_the_time_and_can_still_be_confirmed(duration, seeds_end):
    timetable = Timetable(duration, build_seconds=0.3)
    assert timetable.seeds_end_without_shrinking == seeds_end
    assert timetable.has_time_to_confirm(seeds_end + 20)
    assert timetable.has_time_to_reduce(seeds_end + 20, is_only_hope=True)


def test_a_modules_last_faults_are_confirmed_for_as_long_as_the_cutoff_allows():
    short, long = Timetable(25, build_seconds=0.16), Timetable(600, build_seconds=0.16)
    assert short.has_time_to_confirm(64)
    assert long.has_time_to_confirm(610)
    assert not short.has_time_to_confirm(short.cutoff - 1)
