"""What a sample leaves to later ones: failures that it could not hand in, and mutants that are worth building on."""

import re
from collections.abc import Sequence
from itertools import combinations

from worker.targets.moonbit.generators.mutate.corpus import LARGEST_PARENT
from worker.targets.moonbit.generators.mutate.failures import FailingProgram
from worker.targets.moonbit.identity import RANKS, constructs
from worker.targets.moonbit.identity.catalogue import Rank

_WAITING = re.compile(r"// It failed on ([\w-]+)\.\n(.*)", re.DOTALL)
_NOVEL_IN_A_SAMPLE = 1


def as_waiting(failing: FailingProgram) -> str:
    return f"// It failed on {failing.signature.configurations[0]}.\n{failing.program.listing}"


def waiting_among(kept: Sequence[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """Return each failure that waits, with its configuration, and then the other programs."""
    marks = {text: _WAITING.match(text) for text in kept}
    return [(mark[2], mark[1]) for mark in marks.values() if mark], [text for text, mark in marks.items() if not mark]


def novel_among(mutants: Sequence[str], earlier: Sequence[str]) -> list[str]:
    """Return the mutants that, for their size, pair the most rare constructs in ways that no earlier program does."""
    met = set[tuple[str, str]]().union(*map(_rare_pairs, earlier))
    novelty = {text: len(_rare_pairs(text) - met) / len(text) for text in mutants if len(text) <= LARGEST_PARENT}
    return sorted(filter(novelty.get, novelty), key=lambda text: -novelty[text])[:_NOVEL_IN_A_SAMPLE]


def _rare_pairs(text: str) -> set[tuple[str, str]]:
    return set(combinations([code for code in constructs(text) if RANKS.get(code, 0) >= Rank.RARE], 2))
