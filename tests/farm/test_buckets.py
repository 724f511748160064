import dataclasses

from msgspec.structs import replace

from broker.model.records import Signature, Symptom
from broker.model.reductions import Confirmation, Reduction
from broker.model.task import KnownBug
from farm.campaign.buckets import Buckets, Sighting
from worker.pipeline.unfinished import unfinished
from worker.targets.moonbit.identity import MoonBitIdentity


def sighting(index, *constructs):
    return Sighting(index, 0, Signature("wrong-output", ("js-debug",), "", constructs))


def reduction(construct, size=100, confirmed=True):
    signature = Signature("wrong-output", ("js-debug",), "", (construct,), (construct,))
    return Reduction(
        target=Symptom(signature=signature, result="js-debug", status="valid"),
        worker="w",
        cost_model=("nodes",),
        cost_before=(9,),
        cost_after=(1,),
        limit=9,
        trials=(),
        stop_reason="minimal",
        elapsed_ms=1,
        best="attempts/run-1",
        confirmation=Confirmation("attempts/run-2", confirmed),
        signature=signature,
        title=construct,
        reproducer="attempts/run-1/main.mbt",
        reproducer_bytes=size,
        expected=None,
        injected=False,
        files={},
    )


def reduce_next(buckets, result):
    taken = buckets.take(with_spot_checks=True)
    return buckets.reduced(taken.index, taken.ordinal, result)


def test_a_reduced_bug_is_counted_and_what_it_does_not_explain_still_waits():
    buckets = Buckets(
        MoonBitIdentity(),
    )
    for seen in (sighting(0, "a view", "a loop"), sighting(1, "a view"), sighting(2, "a loop")):
        buckets.see(seen)
    bug = reduce_next(buckets, reduction("a view"))
    assert (bug.reduced, bug.matched) == ({0}, {1})
    assert buckets.take(with_spot_checks=True).index == 2


def test_a_configuration_that_another_bug_stopped_does_not_count_against_a_match():
    buckets, on_one = (
        Buckets(
            MoonBitIdentity(),
        ),
        reduction("a view"),
    )
    both = replace(on_one.signature, configurations=("js-debug", "js-release"))
    buckets.see(Sighting(0, 0, both))
    bug = reduce_next(buckets, replace(on_one, signature=both))
    buckets.see(dataclasses.replace(sighting(1, "a view"), unrun=("js-release",)))
    buckets.see(dataclasses.replace(sighting(2, "a view"), unrun=("wasm-debug",)))
    assert (bug.matched, buckets.take(with_spot_checks=False).index) == ({1}, 2)


def test_each_shape_of_a_bug_steers_and_only_once_it_is_confirmed():
    buckets = Buckets(
        MoonBitIdentity(),
    )
    for index, trigger in enumerate((("a view",), ("a view", "a loop"))):
        assert not buckets.confirmed
        buckets.see(sighting(index, "a view"))
        bug = reduce_next(buckets, replace(reduction("a view", confirmed=bool(index)), trigger=trigger))
    assert (buckets.confirmed, bug.triggers) == ([bug], [("a view",), ("a view", "a loop")])


def test_a_program_is_not_reduced_again_though_its_reduction_brought_in_another_construct():
    buckets = Buckets(MoonBitIdentity())
    buckets.see(sighting(0, "a view", "a loop"))
    bug = reduce_next(buckets, reduction("an unused value"))
    buckets.see(sighting(1, "a view", "a loop"))
    buckets.see(sighting(2, "a view"))
    assert (bug.matched, buckets.take(with_spot_checks=False).index) == ({1}, 2)


def test_only_one_of_a_shape_is_reduced_at_a_time():
    buckets = Buckets(
        MoonBitIdentity(),
    )
    buckets.see(sighting(0, "a view"))
    buckets.see(sighting(1, "a view"))
    assert buckets.take(with_spot_checks=True).index == 0
    assert buckets.take(with_spot_checks=True) is None


def test_a_doubted_match_that_is_another_bug_leaves_the_first():
    buckets = Buckets(
        MoonBitIdentity(),
    )
    buckets.see(sighting(0, "a view"))
    first = reduce_next(buckets, reduction("a view"))
    buckets.see(sighting(1, "a view"))
    buckets.see(sighting(2, "a view", "`defer`"))
    assert buckets.take(with_spot_checks=False) is None
    second = reduce_next(buckets, reduction("`defer`"))
    assert (first.matched, second.reduced, len(buckets.bugs)) == ({1}, {2}, 2)


def test_an_unconfirmed_bug_explains_nothing_and_gives_way_to_a_confirmed_one():
    buckets = Buckets(
        MoonBitIdentity(),
    )
    buckets.see(sighting(0, "a view"))
    buckets.see(sighting(1, "a view"))
    reduce_next(buckets, reduction("a view", size=10, confirmed=False))
    bug = reduce_next(buckets, reduction("a view", size=90))
    assert buckets.bugs == [bug]
    assert (bug.exemplar.index, bug.reduced) == (1, {0, 1})


def test_a_failure_whose_reduction_failed_stays_a_failure():
    buckets = Buckets(
        MoonBitIdentity(),
    )
    buckets.see(seen := sighting(0, "a view"))
    buckets.take(with_spot_checks=True)
    buckets.give_up(0, 0)
    assert buckets.take(with_spot_checks=True) is None
    assert list(buckets.unreduced()) == [[seen]]


def test_a_reduction_that_was_cut_short_spares_no_other_its_confirmation():
    buckets = Buckets(
        MoonBitIdentity(),
    )
    buckets.see(sighting(0, "a view"))
    reduce_next(buckets, replace(reduction("a view"), stop_reason="deadline"))
    assert buckets.confirmed
    assert buckets.known == ()


def test_a_bug_that_keeps_coming_back_is_reduced_ever_more_rarely():
    buckets, reduced = (
        Buckets(
            MoonBitIdentity(),
        ),
        [],
    )
    for index in range(41):
        buckets.see(sighting(index, "view"))
        if taken := buckets.take(with_spot_checks=True):
            reduced.append(index + 1)
            buckets.reduced(taken.index, taken.ordinal, reduction("view"))
    assert reduced == [1, 3, 5, 9, 17, 33]


def cut_short(*constructs):
    whole = Signature("wrong-output", ("js-debug",), "", constructs, constructs)
    return replace(reduction("any"), signature=unfinished(whole, str(constructs)), stop_reason="deadline")


def test_a_reduction_that_was_cut_short_swallows_no_other_bug():
    buckets = Buckets(
        MoonBitIdentity(),
    )
    for index, constructs in enumerate([("view", "defer", "spread"), ("view",), ("defer",)]):
        buckets.see(sighting(index, *constructs))
    for result in (cut_short("view", "defer", "spread"), reduction("view"), reduction("defer")):
        reduce_next(buckets, result)
    assert [bug.reduced for bug in buckets.bugs] == [{0}, {1}, {2}]


def test_a_reduction_that_was_cut_short_joins_a_bug_that_explains_it():
    buckets = Buckets(
        MoonBitIdentity(),
    )
    buckets.see(sighting(0, "view"))
    bug = reduce_next(buckets, reduction("view", size=100))
    buckets.begin(sighting(1, "view", "defer"))
    assert buckets.reduced(1, 0, replace(cut_short("view", "defer"), reproducer_bytes=1)) is bug
    assert bug.exemplar.index == 0


def known(construct):
    signatures = (reduction(construct).signature,)
    return KnownBug(id="k", state="known", title="", reproducer="r", signatures=signatures, seen_signatures=signatures)


def test_a_bug_of_the_database_is_only_counted_until_its_spot_check():
    buckets = Buckets(MoonBitIdentity(), [known("a view")])
    for index in range(3):
        buckets.see(sighting(index, "a view", "a loop"))
    assert buckets.take(with_spot_checks=True) is None
    buckets.see(sighting(3, "a view"))
    bug = reduce_next(buckets, reduction("a view"))
    assert (bug.known.id, bug.reduced, bug.matched, buckets.recognised) == ("k", {3}, {0, 1, 2}, {})


def test_a_gate_reduces_regressions_first_and_old_bugs_never_and_keeps_them_apart():
    buckets = Buckets(MoonBitIdentity(), [known("a view")])
    for index, (construct, verdict) in enumerate([("a", "fails"), ("b", "unknown"), ("a view", "passes")]):
        buckets.see(dataclasses.replace(sighting(index, construct), on_baseline=verdict))
    bug = reduce_next(buckets, replace(reduction("a view"), on_baseline="passes"))
    old = reduce_next(buckets, replace(reduction("b"), on_baseline="fails"))
    assert (bug.reduced, old.reduced, buckets.take(with_spot_checks=True)) == ({2}, {1}, None)
    buckets.see(dataclasses.replace(sighting(3, "b"), on_baseline="passes"))
    assert buckets.take(with_spot_checks=True).index == 3
