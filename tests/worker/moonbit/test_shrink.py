"""The typed reducer, with predicates that need no compiler."""

from hypothesis import given, settings
from hypothesis import strategies as st

from broker.settings import Generation
from worker.moonbit import syntax as s
from worker.moonbit.check import check
from worker.moonbit.evaluate import evaluate
from worker.moonbit.probes import calling_only
from worker.moonbit.render import render
from worker.moonbit.shrink import STAGES, cost, right_output
from worker.moonbit.shrink.tidy import without_unused
from worker.moonbit.tree import walk
from worker.reduce.search import Search, Space
from worker.sources import generate

SEEDS = st.integers(-(2**31), 2**31 - 1)
SPACE = Space(STAGES, cost, lambda program: None if right_output(program) is None else render(program))


def first_probe(seed):
    return without_unused(calling_only(generate(seed, Generation(generator="swarm")).program, "probe_0"))


def kinds(program):
    return {type(node) for node in walk(program)}


@settings(max_examples=12)
@given(SEEDS, st.data())
def test_every_candidate_is_well_typed_and_cheaper_than_the_best(seed, data):
    start = first_probe(seed)
    needed = data.draw(st.sets(st.sampled_from(sorted(kinds(start), key=str)), min_size=1, max_size=3))

    def fails(candidate):
        check(candidate)
        evaluate(candidate)
        assert cost(candidate) < cost(search.best)
        return "kept" if needed <= kinds(candidate) else "lost"

    search = Search(start, SPACE, fails, limit=60)
    search.run()
    assert needed <= kinds(search.best)


@settings(max_examples=8)
@given(SEEDS)
def test_a_failure_that_needs_only_some_output_ends_as_one_call(seed):
    start = generate(seed, Generation(generator="template-rules-v2")).program
    search = Search(start, SPACE, lambda candidate: "kept" if evaluate(candidate) else "lost", limit=500)
    assert search.run() == "minimal"
    assert [type(node) for node in walk(search.best)] == [s.Program, s.Primitive, s.Literal]
