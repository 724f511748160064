"""`generation.generator = "all"`: share the time by what each source has lately found, and starve none. Pure."""

import random
from collections.abc import Mapping, Sequence

from broker.model.settings import Generation
from worker.planning.progress import RecentYield
from worker.targets.moonbit.generators import source_named

SHARED_EQUALLY = 0.45
"""This much of the time is split evenly, so that no source is starved."""
# Each source starts as if it had found this much, so that one lucky find does not decide.
_CREDIT = RecentYield(seconds=120, findings=2)
_USUAL_SAMPLE_SECONDS = 10


def shares(names: Sequence[str], lately: Mapping[str, RecentYield], build_seconds: float = 0.0) -> list[float]:
    records = [lately.get(name, RecentYield()) for name in names]
    # `mutate` needs hundreds of checks for each find, so a slow toolchain costs it most.
    credit = [_CREDIT.findings / (max(build_seconds, 1) if name == "mutate" else 1) for name in names]
    rates = [
        (each.findings + own) / (each.seconds + _CREDIT.seconds) for each, own in zip(records, credit, strict=True)
    ]
    # Squared, or a source that finds half as much would still get nearly as much time.
    weights = [rate**2 for rate in rates]
    return [SHARED_EQUALLY / len(names) + (1 - SHARED_EQUALLY) * weight / sum(weights) for weight in weights]


def next_source(
    generation: Generation, seed: int, lately: Mapping[str, RecentYield], build_seconds: float = 0.0
) -> str:
    """Choose a seed's generator by lot, so that a thousand orders that go out at once are shared too."""
    if not (names := source_named(generation.generator).parts):
        return generation.generator
    if generation.focus:
        names = tuple(name for name in names if source_named(name).serves(generation.focus))
    records = [lately.get(name, RecentYield()) for name in names]
    costs = [(each.seconds + _USUAL_SAMPLE_SECONDS) / (each.samples + 1) for each in records]
    weights = [share / cost for share, cost in zip(shares(names, lately, build_seconds), costs, strict=True)]
    return random.Random(f"sharing {seed}").choices(names, weights)[0]
