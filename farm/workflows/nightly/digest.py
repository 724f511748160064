"""Write a night's digest of what changed. It waits in the database until the webhook has taken it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from broker.text import clipped, command_line, one_line
from farm.report.ranking import triage_words
from farm.store.findings.database import timestamp, writing
from farm.store.findings.history import Change
from farm.store.findings.rows import Check, DigestRow
from farm.store.findings.snapshot import FindingsSnapshot, TrackedFinding, compiler_label
from farm.workflows.nightly.webhook import MAX_POST_CHARACTERS, Webhook

_ORDER = ("regressed", "new", "fixed")
_UNREDUCED_ADVICE = "An unreduced failure may be a known bug. The next night reduces it first, or this does:"


@dataclass(frozen=True)
class Digest:
    text: str
    """It is empty on a quiet night."""
    is_alarming: bool


def compose(database_path: Path, name: str, troubles: Sequence[str], report: Path | None, *, is_queued: bool) -> Digest:
    """Write and store the digest of all that changed since the last one. `is_queued` keeps it for the webhook."""
    with writing(database_path) as database:
        last_reported_check = max((digest.last_check for digest in database.select(DigestRow)), default=0)
        snapshot = FindingsSnapshot(database)
        bugs = _changed_bugs(snapshot, last_reported_check)
        unreduced = [
            tracked for tracked in snapshot.findings.values() if _is_newly_unreduced(tracked, last_reported_check)
        ]
        unreduced.sort(key=lambda tracked: tracked.rank)
        kinds: list[str] = sorted((change.kind for _, change in bugs), key=_ORDER.index)
        kinds += ["unreduced"] * len(unreduced) + ["broken"] * len(troubles)
        if not kinds:
            return Digest("", is_alarming=False)
        reduce = command_line("farm", "reduce", "ID", "--db", database_path.resolve())
        lines = [
            f"{name}, {timestamp()[:10]}: {', '.join(f'{kinds.count(kind)} {kind}' for kind in dict.fromkeys(kinds))}",
            *(f"broken: {clipped(trouble, 600)}" for trouble in troubles),
            *(_line(tracked, change) for tracked, change in bugs),
            *(f"unreduced: {_named(tracked)}" for tracked in unreduced),
            *([f"{_UNREDUCED_ADVICE} {reduce}"] if unreduced else []),
            *([f"Report: {report.resolve()}"] if report else []),
        ]
        text = "\n".join(map(one_line, lines))
        database.insert(DigestRow(last_check=database.last_id(Check), text=text, is_sent=not is_queued))
    return Digest(text, is_alarming=bool({"new", "regressed"} & set(kinds)))


def deliver(database_path: Path, webhook: Webhook) -> None:
    """Post the waiting digests as one, the latest first. Those that do not fit wait for another night."""
    with writing(database_path) as database:
        waiting = database.select(DigestRow, is_sent=False)[::-1]
    while len(waiting) > 1 and len(_joined(waiting)) > MAX_POST_CHARACTERS:
        waiting.pop()
    if waiting:
        webhook.post(_joined(waiting))
        with writing(database_path) as database:
            for digest in waiting:
                database.update(DigestRow, digest.id, is_sent=True)


def _changed_bugs(snapshot: FindingsSnapshot, last_reported_check: int) -> list[tuple[TrackedFinding, Change]]:
    """List each bug's latest change that no person has seen, the worst first and the fixed last."""
    changes: dict[str, tuple[TrackedFinding, Change]] = {}
    for tracked, change in snapshot.changes(last_reported_check):
        earlier = changes.pop(tracked.row.id, None)
        if earlier and change.kind == "regressed":
            # What is new stays new, and a fix that did not last is no news.
            if earlier[1].kind != "fixed":
                changes[tracked.row.id] = earlier
        elif change.check.is_nightly:
            changes[tracked.row.id] = tracked, change
    ordered = sorted(changes.values(), key=lambda pair: (pair[1].kind == "fixed", pair[0].rank))
    return [(tracked, change) for tracked, change in ordered if tracked.best_reproducer.kind != "outside-contract"]


def _is_newly_unreduced(tracked: TrackedFinding, last_reported_check: int) -> bool:
    is_bug = tracked.best_reproducer.kind != "outside-contract"
    return (
        is_bug
        and tracked.state == "unreduced"
        and tracked.checks[0].id > last_reported_check
        and tracked.checks[0].is_nightly
    )


def _joined(digests: Sequence[DigestRow]) -> str:
    return "\n\n".join(digest.text for digest in digests)


def _line(tracked: TrackedFinding, change: Change) -> str:
    compiler = compiler_label(tracked.snapshot.compilers[change.check.compiler or 0])
    return f"{change.kind} in {compiler}: {_named(tracked)}"


def _named(tracked: TrackedFinding) -> str:
    owner = f"; owner {tracked.row.owner}" if tracked.row.owner else ""
    return f"{tracked.row.id} [{triage_words(tracked.triage)}{owner}] {clipped(tracked.best_reproducer.title, 200)}"
