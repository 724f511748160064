"""What a hunt keeps for the next one, and how that steers a sample."""

from collections import Counter
from itertools import combinations

import pytest

from broker.errors import FarmError
from broker.model.records import GenerationFacts, Sample, Signature
from broker.model.settings import Generation
from broker.model.task import BugProgram
from farm.store.lessons import FILE_NAME, Lessons
from worker.planning.progress import LONGEST_KEPT, MOST_COMBINATIONS, MOST_KEPT, Experience
from worker.targets.moonbit.campaign.material import least_met, some_kept, some_reproducers

CRASH = Signature("compiler-crash", ("js-debug",), "Not_found")


def lessons_of(*samples):
    lessons = Lessons()
    for favour, keep in samples:
        facts = GenerationFacts(seed=0, settings=Generation(generator="mutate", favour=favour), keep=keep)
        lessons.add(Sample(index=0, seed=0, worker="w", outcome="consistent", generation=facts))
    return lessons


def recalled(directory):
    lessons = Lessons()
    lessons.recall(directory)
    return lessons.by_source["mutate"]


def test_campaigns_that_overlap_each_keep_what_the_other_learnt_and_saving_twice_counts_once(tmp_path):
    one, other = lessons_of((("a", "b"), ("first",))), lessons_of((("b", "a", "c"), ("second",)))
    for lessons in (one, other, one):
        lessons.save(tmp_path)
    experience = recalled(tmp_path)
    assert list(experience.corpus) == ["first", "second"]
    assert [experience.meetings[frozenset(pair)] for pair in ("ab", "ac", "ad")] == [2, 1, 0]


def test_the_oldest_lessons_are_forgotten_so_that_the_file_stays_bounded(tmp_path):
    lessons_of((("old", "older"), ("oldest",))).save(tmp_path)
    later = [(("a", str(number)), (str(number), "x" * (LONGEST_KEPT + 1))) for number in range(MOST_COMBINATIONS)]
    lessons_of(*later).save(tmp_path)
    experience = recalled(tmp_path)
    assert list(experience.corpus) == [str(number) for number in range(MOST_COMBINATIONS)][-MOST_KEPT:]
    assert len(experience.combinations) == MOST_COMBINATIONS
    assert experience.meetings[frozenset(("old", "older"))] == 0


def test_a_damaged_file_is_named_with_its_cure_and_left_as_it_is(tmp_path):
    (tmp_path / FILE_NAME).write_text('{"sources": [')
    with pytest.raises(FarmError, match=FILE_NAME) as refusal:
        Lessons().save(tmp_path)
    assert "delete it" in refusal.value.cure
    assert (tmp_path / FILE_NAME).read_text() == '{"sources": ['


def test_counting_meetings_covers_more_pairs_than_chance():
    topics = [f"topic {number}" for number in range(60)]

    def pairs_met(*, learns):
        experience, met = Experience(), set()
        for seed in range(40):
            chosen = least_met(topics, experience, seed)
            met.update(map(frozenset, combinations(chosen, 2)))
            experience.add([chosen] if learns else [], [])
        return len(met)

    assert pairs_met(learns=True) > 1.15 * pairs_met(learns=False)


def test_fixed_bugs_are_hunted_beside_most_and_the_library_s_not_at_all():
    of_the_library = Signature("wrong-output", ("js-debug",), "", ("function:Int::abs",), ("function:Int::abs",))
    bugs = [BugProgram(f"open {number}", CRASH) for number in range(20)]
    bugs += [BugProgram("fixed", CRASH, is_fixed=True), BugProgram("library", of_the_library)]
    drawn = Counter(text for seed in range(300) for text in some_reproducers(bugs, seed))
    assert drawn.pop("fixed") > 2 * max(drawn.values())
    assert set(drawn) == {bug.text for bug in bugs[:20]}


def test_an_order_carries_the_latest_kept_programs_and_some_older_ones():
    experience = Experience()
    assert some_kept(experience, 0) == ()
    experience.add([], map(str, range(100)))
    orders = [some_kept(experience, seed) for seed in range(50)]
    assert all("99" in kept and len(set(kept)) == 8 for kept in orders)
    assert len({text for kept in orders for text in kept}) > 50
