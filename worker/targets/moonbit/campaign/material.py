"""`generation.adapt`: choose what a sample builds on, and which of its source's topics it combines. Pure."""

import random
from collections.abc import Sequence

from broker.model.task import BugProgram
from worker.planning.progress import Experience
from worker.targets.moonbit.identity import functions_with_its_code
from worker.targets.moonbit.identity.failures import hangs_the_compiler

_REPRODUCERS, _KEPT, _FAVOURED = 6, 8, 12
# A fix often mends one case of a fault, and leaves its neighbours.
_WEIGHT_OF_A_FIXED_BUG = 4


def some_reproducers(bugs: Sequence[BugProgram], seed: int) -> tuple[str, ...]:
    """Draw a few bugs' programs. A library function's fault has no neighbours in the compiler, so it is left out."""
    usable = [bug for bug in bugs if not functions_with_its_code(bug.signature) and _builds_in_time(bug)]
    weights = [_WEIGHT_OF_A_FIXED_BUG if bug.is_fixed else 1 for bug in usable]
    drawn = random.Random(f"reproducers {seed}").choices(usable, weights, k=_REPRODUCERS) if usable else []
    return tuple(dict.fromkeys(bug.text for bug in drawn))


def _builds_in_time(bug: BugProgram) -> bool:
    return bug.is_fixed or not hangs_the_compiler(bug.signature)


def some_kept(experience: Experience, seed: int) -> tuple[str, ...]:
    """Return the latest programs that the source has kept, and as many older ones by lot."""
    corpus = list(experience.corpus)
    older, latest = corpus[: -_KEPT // 2], corpus[-_KEPT // 2 :]
    return (*latest, *random.Random(f"kept {seed}").sample(older, min(len(older), _KEPT // 2)))


def least_met(topics: Sequence[str], experience: Experience, seed: int) -> tuple[str, ...]:
    """Start from a random topic, and keep adding the one that has least often met those already chosen."""
    meetings_with_chosen = dict.fromkeys(random.Random(f"topics {seed}").sample(topics, len(topics)), 0)
    chosen: list[str] = []
    while len(chosen) < min(_FAVOURED, len(topics) // 2):
        chosen.append(topic := min(meetings_with_chosen, key=meetings_with_chosen.__getitem__))
        del meetings_with_chosen[topic]
        for other in meetings_with_chosen:
            meetings_with_chosen[other] += experience.meetings[frozenset((topic, other))]
    return tuple(chosen)
