"""`memory`, on the real compiler. Faults are planted with inline WebAssembly."""

import pytest

from broker.model.programs import one_file
from broker.model.records import Signature
from broker.model.settings import Generation
from tests.releases import FEBRUARY, MAY
from tests.worker.targets.moonbit.generators.probe_sources import reduced, runner_of, searched, symptoms_on
from worker.dice import Dice
from worker.targets.moonbit.generators.chains import (
    HOLDERS,
    LEAVES,
    MOVES,
    PLAINEST,
    SIBLINGS,
    Chain,
    Step,
    random_chain,
)
from worker.targets.moonbit.generators.chains.screening import ProbeSearch
from worker.targets.moonbit.generators.chains.tables import Row
from worker.targets.moonbit.generators.memory import Memory, programs_of
from worker.targets.moonbit.generators.memory.harness import FOR_A_BATCH, FOR_LEAKS
from worker.targets.moonbit.identity import is_same_bug
from worker.targets.moonbit.running.searching import SearchingCompiler

ON_WASM, ELSEWHERE = '#cfg(target="wasm")', '#cfg(not(target="wasm"))'
LETREC = next(row for row in MOVES if row.topic == "letrec")
DETOUR = (Step("wrap", HOLDERS[0], 0), Step("open", None, 0))
# This move hands a reference to foreign code, which never drops it.
KEEPING = (
    "let y = $e; $n(FixedArray::make(1, 0)); y",
    f'{ON_WASM}¶#owned(x)¶extern "wasm" fn $n(x : FixedArray[Int]) = "(func (param i32))"',
    f"{ELSEWHERE}¶fn $n(_ : FixedArray[Int]) -> Unit {{ () }}",
)
# This value is only the address of an array, whose last owner has gone.
ADDRESS = (
    "Int",
    "$n(FixedArray::make(4, $e))",
    "$nb($e)",
    f'{ON_WASM}¶#borrow(x)¶extern "wasm" fn $n(x : FixedArray[Int]) -> Int ='
    '"(func (param i32) (result i32) local.get 0)"',
    f'{ON_WASM}¶extern "wasm" fn $nb(at : Int) -> Int = "(func (param i32) (result i32) local.get 0 i32.load)"',
    f"{ELSEWHERE}¶fn $n(x : FixedArray[Int]) -> Int {{ x[0] }}¶{ELSEWHERE}¶fn $nb(at : Int) -> Int {{ at }}",
)
LEAKING = Chain(PLAINEST.leaf, (*DETOUR, Step("move", Row("planted", KEEPING), 0)), calls_churn=True)
DANGLING = Chain(PLAINEST.leaf._replace(row=Row("planted", ADDRESS)), DETOUR, calls_churn=True)


@pytest.fixture(scope="module")
def runner(npm):
    return runner_of(npm, "wasm-debug", "js-debug")


def search_on(runner, known=()):
    return ProbeSearch(SearchingCompiler(runner), known, lambda each: each.kind == "memory-fault", programs_of)


@pytest.mark.parametrize(("chain", "fault"), [(LEAKING, "leak"), (DANGLING, "early free")])
def test_a_planted_fault_is_found_among_sound_probes(runner, chain, fault):
    search = search_on(runner)
    failure = search.among([PLAINEST, chain, PLAINEST], "wasm-debug", FOR_A_BATCH)
    assert (failure.signature.kind, failure.signature.message) == ("memory-fault", fault)
    assert [step.action for step in failure.recipe.steps] == ["move"] * (fault == "leak")
    assert [each.signature.configurations for each in symptoms_on(runner, failure.program)] == [("wasm-debug",)]


def test_a_probe_that_the_compiler_refuses_costs_no_other(runner):
    refused = Chain(PLAINEST.leaf, (Step("move", Row("refused", ("no_such_function($e)",)), 0),))
    search = search_on(runner)
    assert search.among([PLAINEST, refused, PLAINEST], "wasm-debug", FOR_A_BATCH) is None
    assert search.passed == [PLAINEST, PLAINEST]


def test_one_large_allocation_is_no_leak(runner):
    kept = 'let kept : Ref[Bytes] = { val: b"" }\nfn main { kept.val = Bytes::new(40000) }\n'
    assert symptoms_on(runner, FOR_LEAKS.around(one_file(kept))) == ()


def test_a_leak_is_reduced_within_its_harness_and_is_then_passed_over(runner):
    chain = Chain(PLAINEST.leaf, (Step("move", LETREC, 0),))
    smallest, signature = reduced(Memory(), runner, search_on(runner).alone(chain, "wasm-debug").program)
    assert len(FOR_LEAKS.probe_in(smallest).listing) < 150
    assert (signature.kind, signature.essence) == ("memory-fault", ("letrec",))
    assert not is_same_bug(signature, Signature("memory-fault", ("wasm-debug",), "leak", ("defer",), ("defer",)))
    assert search_on(runner, [signature]).worth_trying([chain, PLAINEST], "wasm-debug") == [PLAINEST]


def test_a_focus_and_favoured_topics_steer_the_chains():
    def count(word, **settings):
        chains = (random_chain(Dice(seed), LEAVES, Generation(**settings)) for seed in range(100))
        return sum(word in "".join(map(str, each.code())) for each in chains)

    assert min(count("errdefer", focus=("errdefer",)), count("errdefer", favour=("errdefer",))) > 3 * count("errdefer")


@pytest.mark.full
def test_the_compiler_takes_every_row_and_only_letrec_leaks(runner):
    chains = [Chain(PLAINEST.leaf._replace(row=row), ()) for row in LEAVES]
    for action, table in (("wrap", HOLDERS), ("move", MOVES)):
        chains += [Chain(PLAINEST.leaf, (Step(action, row, 0, SIBLINGS[0]),)) for row in table if row.topic != "letrec"]
    search = search_on(runner)
    assert search.among(chains, "wasm-debug", FOR_A_BATCH) is None
    assert search.passed == chains


@pytest.mark.full
@pytest.mark.parametrize("release", [MAY, FEBRUARY])
def test_an_older_compiler_is_given_what_it_knows(toolchain_of, release):
    older = runner_of(toolchain_of(release), "wasm-debug", "js-debug")
    made = searched(Memory(), older, 1)
    assert made.facts.tried > 10
    assert all(each.status != "rejected" for each in symptoms_on(older, made.programs[0]))
