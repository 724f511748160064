"""A gate's baseline: the same commands, with another `toolchain` filled in."""

from broker.aotjit import Specimen
from broker.errors import FarmError
from broker.records import OnBaseline
from worker.aotjit import judge
from worker.aotjit.bench import Bench


def verdict_of(baseline: Bench, specimen: Specimen, message: str) -> OnBaseline:
    """The machine's trouble is raised, or a gate would pass for want of an answer."""
    if (ran := baseline.run(specimen)).error:
        raise FarmError(f"the baseline could not be run: {ran.error}", "check the worker's machine")
    return judge.on_baseline(message, specimen, ran.builds, ran.row)
