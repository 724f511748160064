"""Sort failing samples into bugs, and choose which to reduce next. Pure.

A failure that a reduced bug explains is only counted, though now and then one is reduced all the same, in
case it hides another. Of the rest, the kind of failure that has had the fewest reductions goes first.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from broker.records import Reduction, Sample, Signature
from worker.identity import closest, explains

_MAX_WAITING_PER_SHAPE = 200


@dataclass(frozen=True)
class Sighting:
    """One symptom of one sample."""

    index: int
    ordinal: int
    signature: Signature
    injected: bool = False

    @property
    def shape(self) -> Signature:
        """What can be told of a failure without reducing it."""
        signature = replace(self.signature, constructs=())
        return replace(signature, configurations=()) if signature.message else signature


def sightings_of(sample: Sample) -> list[Sighting]:
    return [Sighting(sample.index, at, seen.signature, seen.injected) for at, seen in enumerate(sample.symptoms)]


@dataclass
class Bug:
    signatures: tuple[Signature, ...]
    """Those of its first confirmed program. Only these attract other reductions, so that it cannot drift."""
    exemplar: Sighting
    reduction: Reduction
    """The best of its reductions: confirmed if any is, and then the shortest."""
    found_ms: int
    reductions: list[tuple[int, int]] = field(default_factory=list)
    """The index and the ordinal of each."""
    matched: set[int] = field(default_factory=set)
    looks: list[Signature] = field(default_factory=list)
    """Each way in which its reduced programs have failed."""
    doubted_at: int = 1
    """Which of its matches was last reduced."""

    @property
    def reduced(self) -> set[int]:
        return {index for index, _ in self.reductions}

    def explains(self, signature: Signature) -> bool:
        return any(explains(known, signature) for known in self.looks)

    @property
    def sightings(self) -> int:
        return len(self.matched) + len(self.reductions)

    def is_due_a_doubt(self) -> bool:
        """At match 4, 16, 64... A wrong output has no message to go by, so for that it is 2, 4, 8..."""
        return self.sightings > self.doubted_at * (2 if self.reduction.signature.kind == "wrong-output" else 4)


class Buckets:
    def __init__(self) -> None:
        self.bugs: list[Bug] = []
        self.passed_over: set[int] = set()
        self._waiting: dict[Signature, list[Sighting]] = {}
        self._given_up: dict[Signature, list[Sighting]] = {}
        self._doubted: list[Sighting] = []
        self._reducing: dict[tuple[int, int], Sighting] = {}
        self._reductions: Counter[Signature] = Counter()

    @property
    def reducing(self) -> int:
        return len(self._reducing)

    @property
    def has_confirmed(self) -> bool:
        return any(bug.reduction.confirmed for bug in self.bugs)

    @property
    def known(self) -> tuple[Signature, ...]:
        """Not those whose reduction was cut short: they hold much besides their bug."""
        anchored = (bug for bug in self.bugs if bug.reduction.confirmed and bug.reduction.is_minimal)
        return tuple(signature for bug in anchored for signature in bug.signatures)

    def unreduced(self) -> Iterator[list[Sighting]]:
        """By shape."""
        shapes = self._waiting | self._given_up
        return filter(None, (self._given_up.get(shape, []) + self._waiting.get(shape, []) for shape in shapes))

    def has_reduced(self, shape: Signature) -> bool:
        return self._reductions[shape] > 0

    def see(self, sighting: Sighting) -> None:
        if bug := self._confirmed_bug(sighting.signature):
            bug.matched.add(sighting.index)
            if bug.is_due_a_doubt() and not sighting.injected:
                bug.doubted_at = bug.sightings - 1
                self._doubted.append(sighting)
        elif len(waiting := self._waiting.setdefault(sighting.shape, [])) < _MAX_WAITING_PER_SHAPE:
            waiting.append(sighting)
        else:
            self.passed_over.add(sighting.index)

    def take(self, *, with_doubted: bool) -> Sighting | None:
        """The next to reduce. One of a shape at a time, since its result may explain the others."""
        busy = self._reducing.values()
        ready = (
            sighting
            for shape in sorted(self._waiting.keys() - {s.shape for s in busy}, key=self._urgency)
            for sighting in self._waiting[shape]
            if all(sighting.index != other.index for other in busy)
        )
        chosen = next(ready, None) or (self._doubted[0] if with_doubted and self._doubted else None)
        if chosen:
            self.begin(chosen)
        return chosen

    def begin(self, sighting: Sighting) -> None:
        for queue in (self._waiting.get(sighting.shape, []), self._doubted):
            if sighting in queue:
                queue.remove(sighting)
        self._reducing[sighting.index, sighting.ordinal] = sighting

    def give_up(self, index: int, ordinal: int) -> None:
        """It is not tried again, and stays a failure that was not reduced."""
        sighting = self._reducing.pop((index, ordinal))
        if bug := self._confirmed_bug(sighting.signature):
            bug.matched.add(index)
        else:
            self._given_up.setdefault(sighting.shape, []).append(sighting)

    def reduced(self, index: int, ordinal: int, reduction: Reduction, signatures: tuple[Signature, ...] = ()) -> Bug:
        """`signatures` are today's, for a reduction that an earlier release may have saved."""
        signatures = signatures or (reduction.signature, *reduction.aliases)
        sighting = self._reducing.pop((index, ordinal))
        self._reductions[sighting.shape] += 1
        for other in self.bugs:
            if other.explains(sighting.signature):
                other.matched.discard(index)
        # One that was cut short is no more than a smaller sighting: a known bug may explain it.
        bug = closest(self.bugs, signatures) or (None if reduction.is_minimal else self._confirmed_bug(signatures[0]))
        if bug is None:
            self.bugs.append(bug := Bug(signatures, sighting, reduction, reduction.recorded_ms))
        elif _rank(reduction) < _rank(bug.reduction):
            bug.signatures = bug.signatures if _rank(reduction)[:2] == _rank(bug.reduction)[:2] else signatures
            bug.exemplar, bug.reduction = sighting, reduction
        bug.reductions.append((index, ordinal))
        as_first_seen = replace(sighting.signature, constructs=signatures[0].constructs)
        for signature in (*signatures, as_first_seen):
            bug.looks += [] if bug.explains(signature) else [signature]
        if bug.reduction.confirmed:
            self._match_waiting(bug)
        return bug

    def _urgency(self, shape: Signature) -> tuple[int, int]:
        return self._reductions[shape], min((s.index for s in self._waiting[shape][:1]), default=0)

    def _confirmed_bug(self, signature: Signature) -> Bug | None:
        """Of several that would explain it, the commonest is the likeliest."""
        fitting = (bug for bug in self.bugs if bug.reduction.confirmed and bug.explains(signature))
        return max(fitting, key=lambda bug: bug.sightings, default=None)

    def _match_waiting(self, bug: Bug) -> None:
        for waiting in self._waiting.values():
            bug.matched.update(sighting.index for sighting in waiting if bug.explains(sighting.signature))
            waiting[:] = [sighting for sighting in waiting if not bug.explains(sighting.signature)]


def _rank(reduction: Reduction) -> tuple[bool, bool, int]:
    return not reduction.confirmed, not reduction.is_minimal, reduction.reproducer_bytes
