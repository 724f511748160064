"""What the tests of `memory` and `linking` share."""

from broker.model.messages import Examine, MoonBitWork
from broker.model.settings import Generation, Plan
from tests.worker.targets.moonbit.running.altered import context_of
from worker.pipeline.shrinker import SearchRules
from worker.targets.moonbit.generators.protocol import Generated
from worker.targets.moonbit.running.runner import runners_for
from worker.targets.moonbit.running.searching import SearchingCompiler, symptoms_seen
from worker.targets.moonbit.running.shrinker import ProgramShrinker
from worker.targets.moonbit.running.symptoms import signatures_of


def runner_of(toolchain, *configurations):
    plan = Plan(toolchain=toolchain.compiler.toolchain, configurations=configurations, run_timeout_ms=20_000)
    return runners_for(MoonBitWork(generation=Generation(), plan=plan), context_of(toolchain))[0]


def searched(source, runner, seed):
    work = MoonBitWork(generation=Generation(), plan=runner.plan)
    job = Examine(work=work, index=0, seed=seed, keep_consistent=False)
    return source.search(job, work, SearchingCompiler(runner))


def symptoms_on(runner, program):
    results = [SearchingCompiler(runner).run(program, name) for name in runner.plan.configurations]
    return symptoms_seen(Generated((program,), None), results)


def reduced(source, runner, program):
    """Return the smallest program with the first symptom, and its signature."""
    symptom = symptoms_on(runner, program)[0]
    form = source.form_on(SearchingCompiler(runner), (program,), symptom)
    shrinker = ProgramShrinker([runner], form, symptom, SearchRules(limit=300))
    shrinker.run()
    assert shrinker.is_confirmed_by(shrinker.seen)
    return shrinker.failing, signatures_of(symptom.signature, shrinker.seen, shrinker.failing)[0]
