"""`generation.generator = "all"`: share the time by what each source has lately found, and starve none. Pure."""

import random
from collections.abc import Collection, Mapping, Sequence

from broker.model.settings import Generation
from worker.planning.progress import RecentYield
from worker.targets.moonbit.generators import source_named

GUARANTEED = 0.35
"""This much of the time is split whatever the sources find, so that none is starved."""
# It scales what a source is promised, and what is expected of it. `library` needs many samples to call every function
# once, and finds nothing in most of them. The others here soon find what they can.
_BREADTH = {"library": 1.8, "rewrite": 0.6, "linking": 0.5, "memory": 0.3, "calls": 3.0, "module-rewrite": 0.5}
# Each source starts as if it had found this much, so that one lucky find does not decide.
_CREDIT = RecentYield(seconds=120, findings=2)
_USUAL_SAMPLE_SECONDS = 10
# These need no survey, and find much on js alone. `linking` goes first, since its samples are the shortest.
_EARLY_SOURCES = ("linking", "linking", "mutate", "routes", "mutate", "routes")


def shares(names: Sequence[str], lately: Mapping[str, RecentYield], build_seconds: float = 0.0) -> list[float]:
    breadths = [_BREADTH.get(name, 1.0) for name in names]
    rates = [_rate(name, lately.get(name, RecentYield()), build_seconds) for name in names]
    # Squared, or a source that finds half as much would still get nearly as much time.
    weights = [rate**2 for rate in rates]
    return [
        GUARANTEED * breadth / sum(breadths) + (1 - GUARANTEED) * weight / sum(weights)
        for breadth, weight in zip(breadths, weights, strict=True)
    ]


def _rate(name: str, lately: RecentYield, build_seconds: float) -> float:
    """Return the new bugs that a source can be expected to find in a second."""
    # `mutate` needs hundreds of checks for each find, so a slow toolchain costs it most.
    slowness = max(build_seconds, 1) if name == "mutate" else 1
    credit = _CREDIT.findings * _BREADTH.get(name, 1.0) / slowness
    return (lately.findings + credit) / (lately.seconds + _CREDIT.seconds)


def early_source(index: int) -> str:
    """Choose the generator for a sample that is searched while the compiler is still being installed."""
    return _EARLY_SOURCES[index % len(_EARLY_SOURCES)]


def next_source(
    generation: Generation,
    seed: int,
    lately: Mapping[str, RecentYield],
    build_seconds: float = 0.0,
    idle: Collection[str] = (),
) -> str:
    """Choose a seed's generator by lot, so that a thousand orders that go out at once are shared too.

    The `idle` parts have nothing to try.
    """
    if not (names := source_named(generation.generator).parts):
        return generation.generator
    names = tuple(name for name in names if name not in idle) or names
    if generation.focus:
        names = tuple(name for name in names if source_named(name).serves(generation.focus))
    records = [lately.get(name, RecentYield()) for name in names]
    costs = [(each.seconds + _USUAL_SAMPLE_SECONDS) / (each.samples + 1) for each in records]
    weights = [share / cost for share, cost in zip(shares(names, lately, build_seconds), costs, strict=True)]
    return random.Random(f"sharing {seed}").choices(names, weights)[0]
