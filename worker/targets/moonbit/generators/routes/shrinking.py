"""Shrink a failing probe by its choices. The candidates are probes too, so many share a build."""

from collections.abc import Iterator, Sequence

from worker.targets.moonbit.generators.protocol import CompilerUnderTest
from worker.targets.moonbit.generators.routes.batches import Batches, ProbeFailure
from worker.targets.moonbit.generators.routes.kinds import simpler
from worker.targets.moonbit.generators.routes.probes import Probe

_FIRST_GROUP = 24


def shrunk(failure: ProbeFailure, compiler: CompilerUnderTest, configuration: str) -> ProbeFailure:
    """Return the simplest probe that fails in the same way.

    When time is up, only a failure that the reducer can finish as text is left unfinished.
    """
    tried = set[str]()
    while not (failure.is_of_the_build and compiler.is_late()):
        recipe = failure.probe.recipe
        changes = [*recipe.with_fewer_choices(), *recipe.with_other_options()]
        candidates = [each for each in simpler(failure.probe, changes) if each.alone.listing not in tried]
        candidates.sort(key=lambda each: each.cost)
        for group in _growing_groups(candidates, 2 if failure.spoils_a_batch else _FIRST_GROUP):
            batches = Batches(compiler, configuration)
            found = next(filter(failure.is_like, batches.failures(group)), None)
            tried.update(each.alone.listing for each in (*batches.passed, *batches.refused))
            if found:
                failure = found
                break
        else:
            break
    return failure


def _growing_groups(probes: Sequence[Probe], size: int) -> Iterator[Sequence[Probe]]:
    while probes:
        yield probes[:size]
        probes, size = probes[size:], 3 * size
