"""Shrink a failing probe by its choices. The candidates are probes too, so many share a build."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from worker.targets.moonbit.generators.protocol import CompilerUnderTest
from worker.targets.moonbit.generators.routes.batches import Batches, ProbeFailure
from worker.targets.moonbit.generators.routes.choices import Recipe
from worker.targets.moonbit.generators.routes.kinds import simpler
from worker.targets.moonbit.generators.routes.probes import Probe

_FIRST_GROUP = 24


class Shrunk(NamedTuple):
    core: ProbeFailure
    """It has only choices that the first probe had, and so is the one to recognise other probes by."""
    simplest: ProbeFailure


def shrunk(failure: ProbeFailure, compiler: CompilerUnderTest, configuration: str) -> Shrunk:
    """Find simpler probes that fail in the same way.

    When time is up, only a failure that the reducer can finish as text is left unfinished.
    """
    descend = partial(_descend, compiler, configuration, set())
    core = descend(failure, Recipe.with_fewer_choices)
    return Shrunk(core, descend(core, lambda recipe: chain(recipe.with_fewer_choices(), recipe.with_other_options())))


def shrunk_elsewhere(
    failure: ProbeFailure, compiler: CompilerUnderTest, configuration: str
) -> tuple[ProbeFailure, str]:
    """Follow a wrong value to another configuration, if a part of the probe is already wrong there.

    One fault may need a constant in a release build, and a longer way round in a debug build.
    """
    if failure.status == "valid" and not failure.manner and not compiler.baseline:
        parts = sorted(simpler(failure.probe, failure.probe.recipe.with_fewer_choices()), key=lambda each: each.cost)
        for other in (each for each in compiler.configurations if each != configuration):
            wrong = (each for each in Batches(compiler, other).failures(parts) if not each.manner)
            if found := next(filter(failure.is_like, wrong), None):
                return shrunk(found, compiler, other).simplest, other
    return failure, configuration


def _descend(
    compiler: CompilerUnderTest,
    configuration: str,
    tried: set[str],
    failure: ProbeFailure,
    changes_of: Callable[[Recipe], Iterable[dict[str, str]]],
) -> ProbeFailure:
    while not (failure.is_of_the_build and compiler.is_late()):
        changes = changes_of(failure.probe.recipe)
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
