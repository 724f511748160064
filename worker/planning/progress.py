"""What a campaign, and those before it, have learnt so far, to steer its next sample by."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from broker.model.records import Signature
from broker.model.task import BugProgram

_HALF_LIFE_MS = 300_000
MOST_COMBINATIONS, MOST_KEPT, LONGEST_KEPT = 2_000, 500, 1_500


class ConfirmedBug(NamedTuple):
    times: int
    """How many samples have shown it."""
    seen_signatures: Sequence[Signature]
    """Each way in which it has failed."""
    triggers: Sequence[tuple[str, ...]]
    """The sets of constructs that its reduced programs could not do without."""


@dataclass
class RecentYield:
    """Totals in which what happened five minutes ago counts half."""

    samples: float = 0.0
    seconds: float = 0.0
    findings: float = 0.0
    at_ms: int = 0

    def add(self, at_ms: int, elapsed_ms: float, *, samples: int = 0, findings: int = 0) -> None:
        """Add some work. The order does not matter, so that a resumed campaign comes to the same totals."""
        now = max(at_ms, self.at_ms)
        old, new = (0.5 ** ((now - then) / _HALF_LIFE_MS) for then in (self.at_ms, at_ms))
        self.samples = old * self.samples + new * samples
        self.seconds = old * self.seconds + new * elapsed_ms / 1000
        self.findings = old * self.findings + new * findings
        self.at_ms = now


class Experience:
    """What one source has tried and kept. When it is full, the oldest is forgotten."""

    def __init__(self) -> None:
        self.combinations: dict[tuple[str, ...], None] = {}
        """The topics that each sample favoured. This and the corpus are sets that keep their order."""
        self.corpus: dict[str, None] = {}
        self.meetings = Counter[frozenset[str]]()
        """For each pair of topics, how many of those combinations have both."""

    def add(self, favoured: Iterable[tuple[str, ...]], programs: Iterable[str]) -> None:
        for topics in favoured:
            if topics and topics not in self.combinations:
                self.combinations[topics] = None
                self.meetings.update(_pairs(topics))
        while len(self.combinations) > MOST_COMBINATIONS:
            oldest = next(iter(self.combinations))
            del self.combinations[oldest]
            self.meetings.subtract(_pairs(oldest))
        self.corpus |= dict.fromkeys(text for text in programs if len(text) <= LONGEST_KEPT)
        while len(self.corpus) > MOST_KEPT:
            del self.corpus[next(iter(self.corpus))]


def _pairs(topics: tuple[str, ...]) -> list[frozenset[str]]:
    return list(map(frozenset, combinations(topics, 2)))


@dataclass(frozen=True)
class CampaignProgress:
    bugs: Sequence[ConfirmedBug] = ()
    """Those of this campaign, and those of the database that this compiler is known to have."""
    bug_programs: Sequence[BugProgram] = ()
    experience: Mapping[str, Experience] = field(default_factory=dict)
    yields: Mapping[str, RecentYield] = field(default_factory=dict)
    """What each generator has lately found for its time."""
    suspects: tuple[str, ...] = ()
    """The library functions that recent samples saw fail, and did not hand in."""
    turns: Mapping[str | None, int] = field(default_factory=dict)
    """How many orders each source has had."""
    sighted: Sequence[Signature] = ()
    """In a campaign that tests a person's module, how its samples have failed, whether or not that is reduced yet."""
    left_out: frozenset[str] = frozenset()
    """All that the samples' notices have left out, such as a package that does not compile."""
