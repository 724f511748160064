"""A gate on the real compiler, with faults planted in front of it."""

import re

from broker.model.messages import Examine, MoonBitWork
from broker.model.settings import Generation, Plan
from tests.worker.targets.moonbit.running.altered import CRASHING, Altered, context_of
from worker.pipeline.examine import examine
from worker.settings import cache_folder
from worker.targets.moonbit.generators import source_named
from worker.targets.moonbit.generators.swarm.features import FEATURES
from worker.targets.moonbit.running.survey import survey
from worker.targets.moonbit.running.target import MoonBitTarget

PLAN = Plan(toolchain="npm@9", configurations=("js-debug", "js-release"), run_timeout_ms=30_000)


def examined(npm, new, old, generator, seed=3, **settings):
    work = MoonBitWork(generation=Generation(generator=generator, **settings), plan=PLAN, baseline="npm@8")
    context = context_of(Altered(npm, "npm@9", edit=new), Altered(npm, "npm@8", edit=old))
    return examine(Examine(work=work, index=0, seed=seed, keep_consistent=False), MoonBitTarget(work, context)).sample


def test_an_old_crash_does_not_hide_a_new_wrong_line_in_another_probe(npm):
    settled = survey(
        MoonBitWork(generation=Generation(generator="swarm"), plan=PLAN),
        context_of(Altered(npm, "npm@9")),
        cache_folder() / "canaries",
    )
    settings = {"dialect": settled.work.generation.dialect, "avoid": tuple(sorted(FEATURES.keys() - {"while"}))}
    text = source_named("swarm").make(3, Generation(generator="swarm", **settings)).programs[0].listing
    (number, first), *_, (_, last) = re.findall(r"^fn probe_(\d+)\(\) -> Unit (\{\n.*?^\}\n)", text, re.M | re.S)

    def old(text, configuration):
        return text + CRASHING * (first in text)

    def new(text, configuration):
        return old(text, configuration).replace(last, last.replace("{\n", '{\n  println("new")\n', 1))

    sample = examined(npm, new, old, "swarm", **settings)
    assert (sample.finding, sample.on_baseline) == ("wrong-output", ("passes",))
    assert sample.generation.settings.skip_probes == (int(number),)
    alike = examined(npm, old, old, "swarm", **settings)
    assert (alike.finding, alike.on_baseline, alike.is_compared) == ("compiler-crash", ("fails",), True)
