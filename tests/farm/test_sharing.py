"""How `all` shares the time."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from broker.model.records import GenerationFacts, Notice, Sample
from broker.model.settings import Generation
from farm.store.sources import SourceTally
from tests.farm.test_buckets import reduction
from worker.planning.progress import RecentYield
from worker.targets.moonbit.campaign.sharing import GUARANTEED, next_source, shares

ALL = Generation(generator="all")
NAMES = ("swarm", "routes", "mutate")
LEAST_SHARE = GUARANTEED / len(NAMES)
RECORDS = st.builds(RecentYield, seconds=st.floats(0, 1e7), findings=st.floats(0, 1e3))


@given(RECORDS, RECORDS, RECORDS)
def test_no_source_is_starved(swarm, routes, mutate):
    found = shares(NAMES, dict(zip(NAMES, (swarm, routes, mutate), strict=True)))
    assert sum(found) == pytest.approx(1)
    assert min(found) >= LEAST_SHARE


def test_the_source_that_has_lately_found_most_gets_most():
    recent_yields = {name: RecentYield() for name in NAMES}
    recent_yields["swarm"].add(0, 600_000, findings=30)
    recent_yields["mutate"].add(0, 600_000, findings=5)
    swarm, _, mutate = shares(NAMES, recent_yields)
    assert swarm > mutate
    recent_yields["swarm"].add(3_600_000, 600_000)
    recent_yields["mutate"].add(3_600_000, 600_000, findings=5)
    swarm, _, mutate = shares(NAMES, recent_yields)
    assert swarm < mutate


def test_it_is_time_that_is_shared_and_not_seeds():
    seconds = dict(zip(NAMES, (1, 4, 10), strict=True))
    recent_yields = {name: RecentYield(samples=1000 / each, seconds=1000) for name, each in seconds.items()}
    drawn = Counter(next_source(ALL, seed, recent_yields) for seed in range(4000))
    spent = [drawn[name] * seconds[name] for name in NAMES]
    assert max(spent) < 1.2 * min(spent)


def test_the_order_of_the_records_does_not_matter():
    events, forwards, backwards = [(0, 5000), (200_000, 7000), (900_000, 1000)], RecentYield(), RecentYield()
    for recent_yields, order in ((forwards, events), (backwards, events[::-1])):
        for at, elapsed in order:
            recent_yields.add(at, elapsed)
    assert forwards.seconds == pytest.approx(backwards.seconds)


def test_a_focus_steers_every_source_that_can_serve_it():
    def sources(focus):
        return {next_source(Generation(generator="all", focus=(focus,)), seed, {}) for seed in range(100)}

    assert sources("string") >= {"swarm", "routes", "library", "mutate", "rewrite"}
    assert sources("match-guards") >= {"swarm", "routes", "mutate", "rewrite"}
    assert sources("match-guards").isdisjoint({"library", "linking"})


def test_a_suspect_is_passed_on_for_a_few_samples_of_the_library_only():
    sources = SourceTally()

    def add(**facts):
        facts = GenerationFacts(seed=0, settings=ALL, **facts)
        sources.add(Sample(index=0, seed=0, worker="w", outcome="consistent", generation=facts))
        return sources.suspects

    assert add(called=("f", "g"), suspects=("f",)) == ("f",)
    assert [add() for _ in range(10)][-1] == ("f",)
    assert add(called=("f", "g"), suspects=("g",)) == ("g", "f")
    assert [add(called=("f",)) for _ in range(6)][-3:] == [("g", "f"), ("g",), ()]


def test_what_samples_skip_joins_the_survey_s_notices_with_one_for_each_cause():
    def skipped(subject, *names):
        return Notice("skipped", subject, "npm", "left out", names, "")

    sources = SourceTally()
    for notices in ((skipped("refused", "g"), skipped("async", "c", "a")), (skipped("refused", "f", "g"),)):
        facts = GenerationFacts(seed=0, settings=ALL, notices=notices)
        sources.add(Sample(index=0, seed=0, worker="w", outcome="consistent", generation=facts))
    assert sources.with_notices([skipped("async", "a")]) == (skipped("async", "a", "c"), skipped("refused", "f", "g"))


def test_on_a_slow_toolchain_mutate_starts_with_little_more_than_its_least_share():
    swarm, routes, mutate = shares(NAMES, {}, build_seconds=3)
    assert LEAST_SHARE < mutate < 0.2 < swarm == routes


def test_a_broad_source_starts_with_more_than_a_narrow_one():
    library, swarm, memory = shares(("library", "swarm", "memory"), {})
    assert library > swarm > 3 * memory > 0


def test_a_bug_outside_the_focus_is_counted_but_earns_its_source_no_time():
    tally = SourceTally()
    for source, is_off_focus in (("swarm", False), ("routes", True)):
        found = replace(reduction("loop"), source=source, is_off_focus=is_off_focus)
        tally.add_reduction(found, is_new=True, is_known=False)
    assert [(each.findings, each.findings_off_focus) for each in tally.counts.values()] == [(1, 1), (1, 0)]
    assert tally.recent_yields["swarm"].findings > tally.recent_yields["routes"].findings == 0
