"""What a new campaign is told of the bugs that the database has already."""

from collections.abc import Iterator

from msgspec.structs import replace

from broker.model.campaign import Campaign
from broker.model.messages import Work
from broker.model.observations import Compiler
from broker.model.records import Signature
from broker.model.task import BugProgram, KnownBug
from farm.store.findings.database import Database
from farm.store.findings.programs import anchors
from farm.store.findings.rows import ProgramRow, Reproducer
from farm.store.findings.snapshot import FindingsSnapshot, TrackedFinding
from worker.pipeline.identity import IdentityRules
from worker.pipeline.unfinished import is_reduced
from worker.targets import planner_of

_MOST_PROGRAMS, _LARGEST_PROGRAM = 300, 2_000


def known_bugs(database: Database, snapshot: FindingsSnapshot, campaign: Campaign, work: Work) -> Iterator[KnownBug]:
    """Yield the bugs that this campaign need only count. Fixed, flaky and unconfirmed ones are left out."""
    planner = planner_of(work.kind)
    identities: dict[str, list[Signature]] = {}
    for anchor in anchors(database, planner.suite_name(campaign, work)):
        identities.setdefault(anchor.finding, []).extend(anchor.signatures)
    for name, tracked in snapshot.findings.items():
        is_open = tracked.history.is_confirmed and tracked.state not in ("fixed", "flaky")
        if name in identities and (is_open or tracked.state == "ignored"):
            best, is_here = tracked.best_reproducer, _is_on(tracked, work.compiler)
            trigger = planner.identity.trigger_of(_text_of(database, best)) if is_here and _is_small(best) else ()
            yield KnownBug(
                id=name,
                state="ignored" if tracked.state == "ignored" else "known",
                title=best.title,
                triage=tracked.triage,
                reproducer=best.id,
                signatures=tuple(identities[name]),
                seen_signatures=tuple(dict.fromkeys(_recognisable_signatures(tracked, is_here, planner.identity))),
                times=max(tracked.count, 1),
                triggers=(trigger,) if trigger else (),
            )


def bug_programs(database: Database, snapshot: FindingsSnapshot, campaign: Campaign, work: Work) -> list[BugProgram]:
    """List the small reproducers of confirmed bugs. If there are too many, the fixed and then the latest are taken."""
    suite = planner_of(work.kind).suite_name(campaign, work)
    wanted = [
        tracked
        for tracked in reversed(snapshot.findings.values())
        if tracked.history.is_confirmed and tracked.state != "ignored"
        if tracked.best_reproducer.suite == suite and _is_small(tracked.best_reproducer)
    ]
    wanted.sort(key=lambda tracked: tracked.state != "fixed")
    return [
        BugProgram(_text_of(database, each.best_reproducer), each.best_reproducer.signatures[0], each.state == "fixed")
        for each in wanted[:_MOST_PROGRAMS]
    ]


def _is_small(reproducer: Reproducer) -> bool:
    return reproducer.size <= _LARGEST_PROGRAM


def _text_of(database: Database, reproducer: Reproducer) -> str:
    return database.select(ProgramRow, id=reproducer.id)[0].source


def _is_on(tracked: TrackedFinding, compiler: Compiler | None) -> bool:
    """Return whether this compiler has shown the bug. An ignored bug counts as being on every compiler."""
    seen_on = {row.sha256 for failed in tracked.history.failing.values() for row in failed.values()}
    return tracked.state == "ignored" or (compiler is not None and compiler.sha256 in seen_on)


def _recognisable_signatures(
    tracked: TrackedFinding, is_on_this_compiler: bool, rules: IdentityRules
) -> Iterator[Signature]:
    """Yield the signatures by which an unreduced failure may be taken for this bug.

    On a compiler where it was never seen, a bug may be fixed, and a failure that looks like it may be new.
    """
    if not rules.explains_across_campaigns:
        return
    for signature in (each for reproducer in tracked.reproducers for each in reproducer.signatures):
        if rules.names_its_bug(signature) or (is_on_this_compiler and is_reduced(signature)):
            # Before it is reduced, nothing says in what manner an output is wrong.
            yield replace(signature, message="") if signature.kind == "wrong-output" else signature
