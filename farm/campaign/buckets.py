"""Sort failing samples into bugs, and choose which to reduce next. It reads no file and no clock.

A failure that a reduced bug, or a bug of the database, explains is only counted. Now and then one is reduced all the
same, in case it hides another bug: that is a spot check. Of the rest, the shape of failure that has had the fewest
reductions goes first. In a gate, regressions go before all others, and old bugs are never reduced.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from dataclasses import replace as replace_field

from msgspec.structs import replace

from broker.model.records import OnBaseline, Sample, Signature
from broker.model.reductions import Reduction
from broker.model.task import KnownBug
from worker.pipeline.identity import IdentityRules

_MAX_WAITING_PER_SHAPE = 200

Shape = tuple[Signature, OnBaseline | None]


@dataclass(frozen=True)
class Sighting:
    """One symptom of one sample."""

    index: int
    """The sample's place in the campaign."""
    ordinal: int
    """The symptom's place in the sample."""
    signature: Signature
    injected: bool = False
    on_baseline: OnBaseline | None = None
    unrun: tuple[str, ...] = ()
    """The configurations on which the program did not run to its end."""

    @property
    def shape(self) -> Shape:
        """Return what can be told of the failure without reducing it."""
        signature = replace(self.signature, constructs=())
        return replace(signature, configurations=()) if signature.message else signature, self.on_baseline


def sightings_of(sample: Sample) -> list[Sighting]:
    verdicts = dict(enumerate(sample.on_baseline))
    unrun = tuple(result.name for result in sample.results if result.status != "valid")
    return [
        Sighting(sample.index, at, seen.signature, seen.injected, verdicts.get(at), unrun)
        for at, seen in enumerate(sample.symptoms)
    ]


@dataclass
class KnownBugMatches:
    """Failures that a bug of the database explains."""

    known: KnownBug
    first: Sighting
    indexes: set[int] = field(default_factory=set)
    next_spot_check: int = 4


@dataclass
class Bug:
    """One bug that this campaign has reduced, with all the samples that showed it."""

    rules: IdentityRules
    signatures: tuple[Signature, ...]
    """These come from its first confirmed program. Only these attract other reductions, so that it cannot drift."""
    exemplar: Sighting
    reduction: Reduction
    """The best of its reductions: confirmed if any is, and then the shortest."""
    found_ms: int
    reductions: list[tuple[int, int]] = field(default_factory=list)
    """The index and the ordinal of each sighting that was reduced to it."""
    matched: set[int] = field(default_factory=set)
    """The indexes of the samples that only looked like it."""
    seen_signatures: list[Signature] = field(default_factory=list)
    """Each way in which its reduced programs have failed."""
    triggers: list[tuple[str, ...]] = field(default_factory=list)
    """For each of those programs, the constructs that it could not do without."""
    spot_checked_at: int = 1
    """How many sightings it had at its latest spot check."""
    known: KnownBug | None = None

    @property
    def reduced(self) -> set[int]:
        """Return the indexes of the samples that were reduced to it."""
        return {index for index, _ in self.reductions}

    def add_reduction(self, sighting: Sighting, reduction: Reduction) -> None:
        """Learn how the reduced program fails, and make it the exemplar if it is the best so far."""
        signatures = (reduction.signature, *reduction.aliases)
        if _rank(reduction) < _rank(self.reduction):
            is_only_shorter = _rank(reduction)[:-1] == _rank(self.reduction)[:-1]
            if not is_only_shorter:
                self.signatures = signatures
            self.exemplar, self.reduction = sighting, reduction
        self.reductions.append((sighting.index, sighting.ordinal))
        as_first_seen = replace(sighting.signature, constructs=reduction.signature.constructs)
        # A reduction may bring in a construct. The unreduced program must still count as this bug if it comes again.
        unreduced = [sighting.signature] if sighting.signature.constructs else []
        for signature in (*signatures, as_first_seen, *unreduced):
            if not self.explains(signature):
                self.seen_signatures.append(signature)
        if reduction.trigger and reduction.trigger not in self.triggers:
            self.triggers.append(reduction.trigger)

    def explains(self, signature: Signature, unrun: Collection[str] = ()) -> bool:
        return any(self.rules.explains(known, signature, unrun) for known in self.seen_signatures)

    def accounts_for(self, sighting: Sighting) -> bool:
        """Return whether the sighting counts as this bug. A regression and an old bug are never one."""
        own, seen = self.reduction.on_baseline, sighting.on_baseline
        is_as_old = own == seen or (own, seen) == ("passes", "unknown")
        return is_as_old and self.explains(sighting.signature, sighting.unrun)

    @property
    def sightings(self) -> int:
        return len(self.matched) + len(self.reductions)

    def is_due_a_spot_check(self) -> bool:
        """Return True at match 4, 16, 64 and so on, or at 2, 4, 8 for a wrong output, which has no message."""
        return self.sightings > self.spot_checked_at * (2 if self.reduction.signature.kind == "wrong-output" else 4)


class Buckets:
    def __init__(self, rules: IdentityRules, known_bugs: Sequence[KnownBug] = ()) -> None:
        self._rules = rules
        self.bugs: list[Bug] = []
        self.recognised: dict[str, KnownBugMatches] = {}
        self._known_bugs = known_bugs
        self.passed_over: set[int] = set()
        """The samples that found their shape's queue full."""
        self._waiting: dict[Shape, list[Sighting]] = {}
        self._given_up: dict[Shape, list[Sighting]] = {}
        self._spot_checks: list[Sighting] = []
        self._reducing: dict[tuple[int, int], Sighting] = {}
        self._reductions: Counter[Shape] = Counter()

    @property
    def reducing(self) -> int:
        return len(self._reducing)

    @property
    def confirmed(self) -> list[Bug]:
        return [bug for bug in self.bugs if bug.reduction.confirmed]

    @property
    def known(self) -> tuple[Signature, ...]:
        """Return the signatures of the confirmed bugs, except those cut short, which hold much besides their bug."""
        anchored = (bug for bug in self.confirmed if bug.reduction.is_minimal)
        return tuple(signature for bug in anchored for signature in bug.signatures)

    def unreduced(self) -> Iterator[list[Sighting]]:
        """Yield the failures that were not reduced, in one list for each shape."""
        shapes = self._waiting | self._given_up
        return filter(None, (self._given_up.get(shape, []) + self._waiting.get(shape, []) for shape in shapes))

    def has_reduced(self, shape: Shape) -> bool:
        return self._reductions[shape] > 0

    def see(self, sighting: Sighting) -> None:
        """Count a failure under the bug that explains it, or queue it for reduction."""
        known = self._known_bug(sighting)
        spot_checked = (bug for bug in self.bugs if known and bug.known is known and bug.reduction.confirmed)
        if bug := self._confirmed_bug(sighting) or next(spot_checked, None):
            bug.matched.add(sighting.index)
            if bug.is_due_a_spot_check() and not sighting.injected and sighting.on_baseline != "fails":
                bug.spot_checked_at = bug.sightings - 1
                self._spot_checks.append(sighting)
        elif known:
            alike = self.recognised.setdefault(known.id, KnownBugMatches(known, sighting))
            alike.indexes.add(sighting.index)
            if len(alike.indexes) >= alike.next_spot_check and sighting.on_baseline != "fails":
                alike.next_spot_check *= 4
                self._spot_checks.append(sighting)
        elif len(waiting := self._waiting.setdefault(sighting.shape, [])) < _MAX_WAITING_PER_SHAPE:
            waiting.append(sighting)
        else:
            self.passed_over.add(sighting.index)

    def take(self, *, with_spot_checks: bool) -> Sighting | None:
        """Begin and return the next failure to reduce. One of a shape runs at a time, as it may explain the rest."""
        busy = self._reducing.values()
        ready = (
            sighting
            for shape in sorted(self._waiting.keys() - {s.shape for s in busy}, key=self._urgency)
            if shape[1] != "fails"
            for sighting in self._waiting[shape]
            if all(sighting.index != other.index for other in busy)
        )
        chosen = next(ready, None) or (self._spot_checks[0] if with_spot_checks and self._spot_checks else None)
        if chosen:
            self.begin(chosen)
        return chosen

    def begin(self, sighting: Sighting) -> None:
        """Note that this failure's reduction is under way."""
        for queue in (self._waiting.get(sighting.shape, []), self._spot_checks):
            if sighting in queue:
                queue.remove(sighting)
        self._reducing[sighting.index, sighting.ordinal] = sighting

    def give_up(self, index: int, ordinal: int) -> None:
        """End a reduction that failed. It is not tried again, and its failure stays unreduced."""
        sighting = self._reducing.pop((index, ordinal))
        if bug := self._confirmed_bug(sighting):
            bug.matched.add(index)
        elif not self._known_bug(sighting):
            self._given_up.setdefault(sighting.shape, []).append(sighting)

    def reduced(self, index: int, ordinal: int, reduction: Reduction) -> Bug:
        """File a finished reduction under its bug, which may be a new one, and return that bug."""
        signatures = (reduction.signature, *reduction.aliases)
        sighting = self._reducing.pop((index, ordinal))
        self._reductions[sighting.shape] += 1
        for other in self.bugs:
            if other.explains(sighting.signature, sighting.unrun):
                other.matched.discard(index)
        # One that was cut short is no more than a smaller sighting: a known bug may explain it.
        smaller = replace_field(sighting, signature=signatures[0], on_baseline=reduction.on_baseline)
        bug = self._rules.closest(self.bugs, signatures) or (
            None if reduction.is_minimal else self._confirmed_bug(smaller)
        )
        if bug is None:
            known = self._rules.closest(self._known_bugs, signatures)
            bug = Bug(self._rules, signatures, sighting, reduction, reduction.recorded_ms, known=known)
            self.bugs.append(bug)
        bug.add_reduction(sighting, reduction)
        if bug.reduction.confirmed:
            self._match_waiting(bug)
        for alike in self.recognised.values():
            if index != alike.first.index and self._known_bug(sighting) is alike.known:
                alike.indexes.discard(index)
        if bug.known and bug.known.id in self.recognised:
            bug.matched |= self.recognised.pop(bug.known.id).indexes
        return bug

    def _urgency(self, shape: Shape) -> tuple[bool, int, int]:
        """Return a sort key that puts regressions first, then the least reduced shape, then the oldest."""
        first = min((s.index for s in self._waiting[shape][:1]), default=0)
        return shape[1] != "passes", self._reductions[shape], first

    def _known_bug(self, sighting: Sighting) -> KnownBug | None:
        """Return the database's bug that explains it, but none for a possible regression, which must be reduced."""
        if sighting.injected or sighting.on_baseline in ("passes", "unknown"):
            return None
        seen, unrun = sighting.signature, sighting.unrun
        fitting = (
            bug
            for bug in self._known_bugs
            if any(self._rules.explains(known, seen, unrun) for known in bug.seen_signatures)
        )
        return next(fitting, None)

    def _confirmed_bug(self, sighting: Sighting) -> Bug | None:
        """Return this campaign's bug that explains it. Of several, the commonest is the likeliest."""
        fitting = (bug for bug in self.confirmed if bug.accounts_for(sighting))
        return max(fitting, key=lambda bug: bug.sightings, default=None)

    def _match_waiting(self, bug: Bug) -> None:
        for waiting in self._waiting.values():
            bug.matched.update(sighting.index for sighting in waiting if bug.accounts_for(sighting))
            waiting[:] = [sighting for sighting in waiting if not bug.accounts_for(sighting)]


def _rank(reduction: Reduction) -> tuple[int, bool, bool, int]:
    """Return a sort key that puts a bug's best reduction first.

    In a gate, a bug is as new as the newest of its programs, or an old one would excuse them all.
    """
    age = (None, "passes", "unknown", "fails").index(reduction.on_baseline)
    return age, not reduction.confirmed, not reduction.is_minimal, reduction.reproducer_bytes
