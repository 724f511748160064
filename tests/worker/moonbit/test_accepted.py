"""The real compiler accepts what `swarm` writes. It may still crash on it: that is what the farm is for."""

from contextlib import closing

import pytest

from broker.settings import Generation
from worker.moonbit.constructs import constructs
from worker.moonbit.evaluate import evaluate
from worker.moonbit.render import render
from worker.sources import generate
from worker.sources.swarm.canaries import canary
from worker.sources.swarm.features import FEATURES
from worker.toolchains import DEFAULT_NPM, open_toolchain
from worker.toolchains.protocol import Limits, Rigour

FEBRUARY = "npm@0.1.202602253"
LIMITS = Limits(build_timeout_ms=120_000, run_timeout_ms=20_000)


def rejection(toolchain, source):
    execution = toolchain.execute(source, "js-debug", LIMITS, Rigour.SEARCH)
    assert execution.build.status == "exited", execution.build.stderr
    diagnosis = execution.diagnosis
    return diagnosis.message if diagnosis and diagnosis.kind == "rejected" else None


def assert_accepts_all_but(toolchain, avoid):
    assert rejection(toolchain, 'fn main { println(1 + "a") }') is not None
    assert rejection(toolchain, canary(name for name in FEATURES if name not in avoid)) is None
    # The compiler refuses a label that is not ASCII, which is one of docs/bugs.md.
    generation = Generation(generator="swarm", avoid=(*avoid, "awkward-names"))
    for seed in range(3):
        program = generate(seed, generation).program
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
    programs = [generate(seed, generation).program for seed in range(40)]
    with closing(open_toolchain(DEFAULT_NPM)) as toolchain:
        for idiom in ("a cascade", "a branch that panics", "a Map"):
            having = [program for program in programs if idiom in constructs(program)]
            assert having, idiom
            for program in having[:2]:
                execution = toolchain.execute(render(program), "js-release", LIMITS, Rigour.SEARCH)
                assert execution.run.stdout == evaluate(program), idiom
