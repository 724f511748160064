"""Decide which findings of another database are findings of this one. What they keep apart stays apart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from farm.store.findings.rows import Reproducer
from farm.store.findings.snapshot import FindingsSnapshot, TrackedFinding


@dataclass(eq=False)
class Match:
    """One of their findings, and the reproducers of ours that it has to do with."""

    theirs: TrackedFinding
    new: list[Reproducer]
    """Its reproducers that we lack."""
    shared: list[str]
    """Ours that are the same program or the same sample."""
    alike: list[str]
    """Ours that have its id, or are the same bug by the rules of identity."""
    moved: list[str] = field(default_factory=list)
    """Ours that leave their finding here for this one."""


def keep_apart(matches: Sequence[Match], ours: FindingsSnapshot) -> None:
    """Change the matches so that each finding of ours joins only one of theirs, unless it was merged here."""
    for tracked in ours.findings.values():
        own = {each.id for each in tracked.reproducers}
        sharing: dict[Match, list[Reproducer]] = defaultdict(list)
        for match in (each for each in matches if not own.isdisjoint(each.shared)):
            sharing[match] += [each for each in tracked.reproducers if each.id in match.shared]
        alike = [each for each in matches if not own.isdisjoint(each.alike)]
        if sharing:
            closest = _release_what_a_rule_joined(tracked, sharing)
        elif alike:
            closest = _most_alike(tracked, alike)
        else:
            continue
        for match in (each for each in alike if each is not closest):
            match.alike = [name for name in match.alike if name not in own]


def likeness(ones: Iterable[Reproducer], others: Sequence[Reproducer]) -> float:
    """Return the share of constructs that the two most alike programs have in common."""
    pairs = (
        (set(one.signatures[0].constructs), set(other.signatures[0].constructs)) for one in ones for other in others
    )
    return max(len(one & other) / len(one | other) if one | other else 1.0 for one, other in pairs)


def _most_alike(tracked: TrackedFinding, matches: Sequence[Match]) -> Match:
    return max(
        matches,
        key=lambda each: (likeness(each.theirs.reproducers, tracked.reproducers), each.theirs.row.id == tracked.row.id),
    )


def _release_what_a_rule_joined(tracked: TrackedFinding, sharing: dict[Match, list[Reproducer]]) -> Match:
    """Return the match that keeps the finding. The others take their programs away, unless one is an anchor."""
    keeper = max(
        sharing,
        key=lambda match: (tracked.best_reproducer in sharing[match], any(each.is_anchor for each in sharing[match])),
    )
    for match, reproducers in sharing.items():
        theirs = {each.id for each in match.theirs.reproducers}
        is_free_to_go = all(each.id in theirs and not each.is_anchor for each in reproducers)
        if match is not keeper and is_free_to_go:
            match.moved += [each.id for each in reproducers]
            match.shared = [name for name in match.shared if name not in match.moved]
    return keeper
