from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from farm.coordinator.leases import LAPSE_SECONDS, MAX_STARTS, WINDOW_PER_SLOT, Leases

LATER = LAPSE_SECONDS + 1
ONE = {"a": 1}


def leases_of(*jobs):
    leases = Leases()
    for job in jobs:
        leases.add(job)
    return leases


def sent(leases, slots):
    return [(lease.job, lease.worker) for lease in leases.assign(slots)]


def start(leases, lease, now=0):
    leases.beat(lease.id, lease.delivery, now)


def test_workers_get_orders_in_proportion_to_their_slots_and_no_more():
    held = Counter(worker for _, worker in sent(leases_of(*range(50)), {"a": 1, "b": 3}))
    assert held == {"a": WINDOW_PER_SLOT, "b": 3 * WINDOW_PER_SLOT}


def test_an_order_goes_to_its_preferred_worker_or_to_any_once_that_is_gone():
    leases = Leases()
    leases.add("reduce", frozenset({"b"}))
    assert sent(leases, {"a": 1, "b": 1}) == [("reduce", "b")]
    leases.expire(0, ONE)
    assert sent(leases, ONE) == [("reduce", "a")]


def test_an_order_may_wait_in_a_queue_for_any_time():
    leases = leases_of("x")
    leases.assign(ONE)
    leases.expire(1e6, ONE)
    assert sent(leases, ONE) == []


def test_heartbeats_keep_an_order_and_silence_sends_it_again():
    leases = leases_of("x")
    (lease,) = leases.assign(ONE)
    start(leases, lease)
    start(leases, lease, LATER)
    leases.expire(LATER + 1, ONE)
    assert sent(leases, ONE) == []
    leases.expire(2 * LATER, ONE)
    assert sent(leases, ONE) == [("x", "a")]


def test_an_order_that_was_overtaken_and_never_started_is_sent_again():
    leases = leases_of("lost", "running")
    _, running = leases.assign(ONE)
    start(leases, running)
    start(leases, running, LATER)
    leases.expire(LATER, ONE)
    assert sent(leases, ONE) == [("lost", "a")]


def test_a_heartbeat_of_an_earlier_delivery_is_no_start():
    leases = leases_of("x")
    (lease,) = leases.assign(ONE)
    earlier = lease.delivery
    leases.expire(0, {})
    leases.assign(ONE)
    leases.beat(lease.id, earlier, 0)
    assert lease.starts == 0


def test_silence_during_an_outage_is_excused():
    leases = leases_of("x")
    start(leases, *leases.assign(ONE))
    leases.excuse(LATER)
    leases.expire(LATER, ONE)
    assert sent(leases, ONE) == []


def test_a_sample_that_kills_its_worker_is_given_up_and_takes_no_other_with_it():
    leases, slots = leases_of("poison", "bystander"), {"a": 2}
    spent, finished = [], []
    for turn in range(20):
        running = leases.assign(slots)
        for lease in running:
            start(leases, lease, turn * LATER)
        if all(lease.job != "poison" for lease in running):
            finished += [leases.finish(lease.id).job for lease in running]
        spent += leases.expire((turn + 1) * LATER, slots)
    assert [(lease.job, lease.starts) for lease in spent] == [("poison", MAX_STARTS)]
    assert finished == ["bystander"]


@given(st.lists(st.tuples(st.sampled_from(["assign", "beat", "answer", "lapse", "leave"]), st.integers(1, 5))))
def test_whatever_happens_each_order_ends_exactly_once(events):
    leases, slots, now, ended = leases_of(1, 2, 3, 4, 5), {"a": 1, "b": 2}, 0, []
    for event, order in events:
        if event == "assign":
            leases.assign(slots)
        elif event == "beat" and (lease := leases.get(order)):
            start(leases, lease, now)
        elif event == "answer" and (lease := leases.finish(order)):
            ended.append(lease)
        elif event in ("lapse", "leave"):
            now += LATER
            ended += leases.expire(now, slots if event == "lapse" else ONE)
    for _ in range(5):
        leases.assign(slots)
        ended += [leases.finish(lease.id) for lease in list(leases) if lease.worker]
    assert sorted(lease.job for lease in ended) == [1, 2, 3, 4, 5]
