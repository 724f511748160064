"""`generation.adapt`: steer later seeds away from the bugs that keep coming back. Pure.

A known bug wastes a sample, since one crash hides every other probe of the program. But bugs come in families, so the
more often one has been met, the more seeds avoid it, and some never do.
"""

import random
from collections.abc import Iterable

from msgspec.structs import replace

from broker.messages import MoonBitWork, Work
from broker.records import Sample
from farm.collector.buckets import Bug

_SIGHTINGS_TOLERATED = 1.5
_LEAST_EXPLORING = 0.1


def steered(work: Work, seed: int, bugs: Iterable[Bug]) -> Work:
    if not (isinstance(work, MoonBitWork) and work.generation.adapt):
        return work
    dice, avoided = random.Random(seed), list(work.generation.avoid_together)
    for bug in bugs:
        exploring = max(_SIGHTINGS_TOLERATED / (len(bug.matched) + len(bug.reductions)), _LEAST_EXPLORING)
        if dice.random() > exploring and bug.reduction.confirmed and bug.reduction.trigger:
            avoided.append(bug.reduction.trigger)
    return replace(work, generation=replace(work.generation, avoid_together=tuple(dict.fromkeys(avoided))))


def as_it_ran(work: Work, sample: Sample) -> Work:
    """With the settings that this sample's seed had."""
    if isinstance(work, MoonBitWork) and sample.generation:
        return replace(work, generation=sample.generation.settings)
    return work
