"""The real compiler accepts what `swarm` writes. It may still crash on it: that is what the farm is for."""

from contextlib import closing
from itertools import islice

import pytest

from broker.programs import one_file
from broker.settings import Generation
from tests.worker.moonbit.trees import tree_of
from worker.identity import constructs
from worker.moonbit.evaluate import evaluate
from worker.moonbit.probes import calling_only
from worker.moonbit.render import Dialect, render
from worker.moonbit.shrink import STAGES
from worker.moonbit.shrink.tidy import without_unused
from worker.sources.swarm.canaries import canary
from worker.sources.swarm.features import FEATURES
from worker.toolchains import DEFAULT_NPM, open_toolchain
from worker.toolchains.protocol import Limits, Rigour

FEBRUARY = "npm@0.1.202602253"
LIMITS = Limits(build_timeout_ms=120_000, run_timeout_ms=20_000)


def rejection(toolchain, source):
    execution = toolchain.execute(one_file(source), "js-debug", LIMITS, Rigour.SEARCH)
    assert execution.build.status == "exited", execution.build.stderr
    diagnosis = execution.diagnosis
    return diagnosis.message if diagnosis and diagnosis.kind == "rejected" else None


def assert_accepts_all_but(toolchain, avoid):
    assert rejection(toolchain, 'fn main { println(1 + "a") }') is not None
    assert rejection(toolchain, canary(name for name in FEATURES if name not in avoid)) is None
    # The compiler refuses a label that is not ASCII, which is one of docs/bugs.md.
    generation = Generation(generator="swarm", avoid=(*avoid, "awkward-names"))
    for seed in range(3):
        program = tree_of(seed, generation)
        assert rejection(toolchain, render(program)) is None, f"seed {seed}"


def test_the_default_release_knows_every_feature():
    with closing(open_toolchain(DEFAULT_NPM)) as toolchain:
        assert_accepts_all_but(toolchain, ())


@pytest.mark.full
def test_februarys_release_accepts_the_features_whose_canaries_it_accepts():
    with closing(open_toolchain(FEBRUARY)) as toolchain:
        unknown = tuple(name for name in FEATURES if rejection(toolchain, canary([name])) is not None)
        assert len(unknown) < len(FEATURES) / 4
        assert_accepts_all_but(toolchain, unknown)


def test_the_evaluator_and_the_compiler_agree_on_the_idioms():
    kept = {"maps", "cascades", "panics", "iterators", "library-tables", "string", "char", "arrays", "option", "jumps"}
    generation = Generation(generator="swarm", avoid=tuple(FEATURES.keys() - kept))
    programs = [tree_of(seed, generation) for seed in range(40)]
    with closing(open_toolchain(DEFAULT_NPM)) as toolchain:
        for idiom in ("cascade", "panic", "map"):
            having = [program for program in programs if idiom in constructs(render(program))]
            assert having, idiom
            for program in having[:2]:
                execution = toolchain.execute(one_file(render(program)), "js-release", LIMITS, Rigour.SEARCH)
                assert execution.run.stdout == evaluate(program), idiom


def test_the_compiler_accepts_what_each_pass_of_the_reducer_offers():
    generation = Generation(generator="swarm", avoid=("awkward-names",))
    program = tree_of(0, generation)
    probes = [without_unused(calling_only(program, f"probe_{number}")) for number in range(2)]
    offers = [offer for stage in STAGES for shrink in stage for p in probes for _, offer in islice(shrink(p, 0), 1)]
    assert len(offers) > 15
    with closing(open_toolchain(DEFAULT_NPM)) as toolchain:
        assert [rejection(toolchain, render(offer)) for offer in offers] == [None] * len(offers)


def test_every_dialect_prints_the_same():
    kept = {"errors", "traits", "trait-objects", "functions", "effects", "structs"}
    generation = Generation(generator="swarm", avoid=tuple(FEATURES.keys() - kept))
    with closing(open_toolchain(DEFAULT_NPM)) as toolchain:
        for spelling in Dialect._fields:
            dialect = Dialect(**{spelling: False})
            programs = (tree_of(seed, generation) for seed in range(40))
            program = next(program for program in programs if render(program, dialect) != render(program))
            source = render(program, dialect)
            assert dialect.has_try_question or "try?" not in source
            assert toolchain.execute(one_file(source), "js-release", LIMITS, Rigour.SEARCH).run.stdout == evaluate(
                program
            )
