import pytest

from broker.errors import FarmError
from broker.messages import Declined, Examine, MoonBitWork
from broker.observations import Diagnosis, Execution, Observation
from broker.settings import Generation, Plan
from farm.submission import load
from worker.context import Context
from worker.differential.survey import rejected_features
from worker.jobs import perform
from worker.sources.swarm import REVISION


def built(kind=None, status="exited"):
    build = Observation(command=(), timeout_ms=1, output_limit=1, status=status, code=int(bool(kind)))
    return Execution(build, diagnosis=kind and Diagnosis(kind, "no"))


def test_a_compiler_that_knows_every_feature_is_asked_once():
    asked = []
    assert rejected_features(["a", "b"], lambda features: asked.append(features) or built()) == ()
    assert asked == [["a", "b"]]


def test_a_rejected_feature_is_left_out_but_one_that_crashes_is_hunted():
    def compile_canary(features):
        return built("rejected" if "b" in features else "compiler-crash" if "c" in features else None)

    assert rejected_features(["a", "b", "c"], compile_canary) == ("b",)


@pytest.mark.parametrize(
    ("execution", "phrase"), [(built("rejected"), "even an empty"), (built(status="timed-out"), "could not be built")]
)
def test_a_compiler_that_builds_nothing_is_an_error(execution, phrase):
    with pytest.raises(FarmError, match=phrase):
        rejected_features(["a"], lambda _: execution)


def test_a_worker_refuses_another_revision():
    plan = Plan(toolchain="npm", configurations=("js-debug", "js-release"))
    work = MoonBitWork(generation=Generation(generator="swarm"), plan=plan, revision=REVISION + 1)
    answer = perform(Examine(work=work, index=0, seed=0, keep_consistent=False), Context("lab-1"))
    assert isinstance(answer, Declined)
    assert f"has revision {REVISION}" in answer.cause


def test_avoid_takes_only_the_features_of_swarm():
    with pytest.raises(FarmError, match="the generator is template"):
        load(None, ['generation.avoid=["tuples"]'])
    with pytest.raises(FarmError) as refusal:
        load(None, ["generation.generator=swarm", 'generation.avoid=["tupels"]'])
    assert refusal.value.cure == "did you mean `tuples`?"
