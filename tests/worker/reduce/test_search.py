"""The search, on tuples of numbers: it knows no language."""

from hypothesis import given
from hypothesis import strategies as st

from worker.reduce.search import Search, Space


def drop_one(numbers, start):
    return ((at, numbers[:at] + numbers[at + 1 :]) for at in range(start, len(numbers)))


def nudge_one(numbers, start):
    for at in range(start, len(numbers)):
        for step in (1, -1):
            yield at, (*numbers[:at], numbers[at] + step, *numbers[at + 1 :])


def admit(numbers):
    return repr(numbers) if min(numbers, default=0) >= 0 else None


SPACE = Space([[drop_one], [nudge_one]], lambda numbers: (len(numbers), sum(numbers)), admit)
START = (3, 9, 0, 8, 1)


def search(start=START, limit=10_000, otherwise="lost", **options):
    """The failure needs two numbers of five or more."""
    tested = []

    def test(numbers):
        tested.append(numbers)
        return "kept" if sum(number >= 5 for number in numbers) >= 2 else otherwise

    running = Search(start, SPACE, test, limit=limit, **options)
    return running, running.run(), tested


@given(st.lists(st.integers(0, 12), max_size=8))
def test_it_reaches_the_minimum_by_ever_cheaper_steps_and_tests_nothing_twice(noise):
    done, reason, tested = search((7, *noise, 6))
    kept = [trial.cost for trial in done.trials if trial.outcome == "kept"]
    assert (done.best, reason) == ((5, 5), "minimal")
    assert kept == sorted(set(kept), reverse=True)
    assert len(tested) == len(set(tested)) == len(done.trials)


def test_a_candidate_that_is_dearer_or_not_admitted_costs_no_trial():
    assert search((0,))[2] == [()]


def test_undetermined_is_not_kept():
    assert search(otherwise="undetermined")[0].best == (5, 5)


def test_it_stops_at_the_limit_with_its_best_so_far():
    done, reason, tested = search(limit=3)
    assert (done.best, reason, len(tested)) == ((9, 8, 1), "candidate-limit", 3)


def test_it_tests_nothing_after_the_deadline():
    done, reason, tested = search(is_late=lambda: True)
    assert (done.best, reason, tested) == (START, "deadline", [])


def test_it_goes_on_from_earlier_trials_without_repeating_them():
    whole, _, every_test = search()
    resumed, _, tested = search(earlier=whole.trials[:6])
    assert resumed.trials == whole.trials
    assert tested == every_test[6:]


def test_each_improvement_is_reported_as_it_is_made():
    reported = []
    search((6, 0, 5), on_improvement=lambda running: reported.append(running.best))
    assert reported == [(6, 5), (5, 5)]


def tightened(**options):
    """After a first run, the failure also needs a 9."""
    done, _, tested = search(**options)
    done.run(lambda numbers: tested.append(numbers) or ("kept" if {9} < set(numbers) - {0, 1, 2, 3, 4} else "lost"))
    return done, tested


def test_a_stricter_test_goes_on_from_the_smallest_value_that_passes_it():
    done, tested = tightened()
    again = tested[len(search()[2]) :]
    assert done.best == (9, 5)
    assert max(map(len, again)) <= 3 < len(START)


def test_a_search_that_was_made_stricter_goes_on_from_earlier_trials_too():
    whole, every_test = tightened()
    resumed, tested = tightened(earlier=whole.trials[:-1])
    assert (resumed.trials, resumed.best, tested) == (whole.trials, whole.best, every_test[-1:])
