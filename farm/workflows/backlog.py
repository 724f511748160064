"""Reduce a finding of the database: one that its campaign had no time for, or one that a person names."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.campaign import Campaign
from broker.model.messages import Reduced, Work
from broker.model.reductions import Reduction
from broker.model.task import BacklogItem
from broker.text import one_line, plural
from broker.transport.link import BrokerDown
from farm.report.console import say
from farm.store.findings.database import Database, reading, timestamp, writing
from farm.store.findings.merging import supersede
from farm.store.findings.programs import anchors, extent_of, program_of, reduction_note, stored_recording
from farm.store.findings.rows import Check, ProgramRow, Reproducer
from farm.store.findings.snapshot import FindingsSnapshot, TrackedFinding
from farm.workflows import corrections
from farm.workflows.recheck import Rechecker, own_overrides, require_trust
from worker.pipeline.unfinished import is_unfinished, unfinished
from worker.planning.recording import Executor, Recording, refusal
from worker.targets import planner_of

_SHARE_OF_A_CAMPAIGN = 1 / 3
_SECONDS_WITH_NO_DURATION = 600.0
_SHORTEST_REDUCTION = 30.0


@dataclass(frozen=True)
class ReducedFinding:
    finding: str
    """Its id now, which is a known finding's if it has turned out to be that bug."""
    reduction: Reduction
    recording: Recording[Any]


@dataclass(frozen=True)
class FindingReducer:
    database: Path
    place: Executor
    limit: int
    overrides: Sequence[str] = ()
    campaign_work: Work | None = None
    """What the campaign runs on, if this reduces at the start of one."""
    is_nightly: bool = False

    def reduce(self, tracked: TrackedFinding, old: Reproducer, seconds: float | None = None) -> ReducedFinding:
        """Reduce one of a finding's reproducers and store the result. Raise FarmError if it no longer fails."""
        planner = planner_of(old.target)
        require_trust(old)
        with reading(self.database) as database:
            recorded = stored_recording(database, old)
            case = database.real_path(old.evidence).parent.parent if old.evidence else None
        saved, overrides = recorded.saved(self.campaign_work), own_overrides(planner, self.overrides)
        done = saved.rerun(overrides, self.place)
        check = Rechecker(self.database, self.place, is_nightly=self.is_nightly).record(tracked, old, recorded, done)
        if check.outcome != "fails":
            raise FarmError(
                f"{tracked.row.id} does not fail in the same way on {done.compiler.toolchain}:"
                f" {check.detail or 'it passes'}",
                f"choose the compiler that has the bug, with --set {planner.replay_section}.toolchain=NAME",
            )
        job = saved.order_reduction(done.recording, old.signatures[0], overrides, case)
        answer = self.place.perform(replace(job, limit=self.limit, seconds=seconds), planner.needs_of(job.work))
        if not isinstance(answer, Reduced):
            raise refusal(answer)
        reduction, recording = answer.reduction, _recording_of(answer, old)
        if reduction.confirmed and (answered := recording.with_right_output_from(done.recording)):
            reduction, recording = _described_anew(reduction, answered), answered
        with writing(self.database) as database:
            return ReducedFinding(self._store(database, old, reduction, recording), reduction, recording)

    def _store(self, database: Database, old: Reproducer, reduction: Reduction, recording: Recording[Any]) -> str:
        """Store a confirmed reduction, merge its finding into a known one if it is that bug, and return its id."""
        if not reduction.confirmed:
            database.update(Reproducer, old.id, reduction="none" if old.reduction == "awaited" else old.reduction)
            return old.finding
        program = program_of(recording, reduction.signature.kind, old.suite)
        signatures = (reduction.signature, *reduction.aliases)
        same = next(iter(database.select(Reproducer, id=program.id)), None)
        others = [each for each in anchors(database, old.suite) if each.id != old.id]
        same_bug = same or planner_of(old.target).identity.closest(others, signatures)
        changed = {
            "title": reduction.title,
            "triage": reduction.triage,
            "signatures": signatures,
            "reduction": extent_of(reduction),
        }
        if same is None:
            size = len(program.source.encode())
            database.insert(
                replace(old, id=program.id, is_anchor=same_bug is None, size=size, evidence=None, **changed)
            )
            database.insert(program)
        elif program.expected is not None and stored_recording(database, same).expected is None:
            database.update(ProgramRow, same.id, expected=program.expected, attempt=program.attempt)
            database.update(Reproducer, same.id, **changed)
        elif same.id == old.id:
            database.update(Reproducer, old.id, **changed)
        database.insert(
            Check(
                reproducer=program.id,
                compiler=database.compiler_id(recording.attempt.compiler),
                at=timestamp(),
                outcome="fails",
                is_confirmation=True,
                is_nightly=self.is_nightly,
                cells=recording.cells(),
            )
        )
        if same_bug and same_bug.finding != old.finding:
            findings = FindingsSnapshot(database).findings
            corrections.merge(database, findings[same_bug.finding], [findings[old.finding]])
        if old.reduction == "awaited":
            supersede(database, old.id, program.id)
        return same_bug.finding if same_bug else old.finding


def reduce_backlog(
    database_path: Path, place: Executor, campaign: Campaign, work: Work, *, is_nightly: bool
) -> tuple[BacklogItem, ...]:
    """Before a campaign's first seed, reduce what earlier ones had no time for, and return how each ended."""
    is_hunt = campaign.reduction.candidate_limit and not campaign.baseline
    waiting = _unreduced_findings(database_path, campaign, work) if is_hunt and database_path.exists() else []
    if not waiting:
        return ()
    say(f"reducing {plural(len(waiting), 'failure')} that an earlier campaign had no time for")
    duration = campaign.duration_seconds
    deadline = time.monotonic() + (duration * _SHARE_OF_A_CAMPAIGN if duration else _SECONDS_WITH_NO_DURATION)
    reducer = FindingReducer(
        database_path, place, campaign.reduction.candidate_limit, campaign_work=work, is_nightly=is_nightly
    )
    return tuple(_reduce_in_time(reducer, tracked, deadline - time.monotonic()) for tracked in waiting)


def _reduce_in_time(reducer: FindingReducer, tracked: TrackedFinding, seconds: float) -> BacklogItem:
    item = BacklogItem(id=tracked.row.id, outcome="waiting", title=tracked.best_reproducer.title)
    if seconds <= 0:
        return item
    try:
        done = reducer.reduce(tracked, tracked.best_reproducer, max(seconds, _SHORTEST_REDUCTION))
    except BrokerDown:
        raise
    except FarmError as error:
        say(f"note: {item.id} was not reduced: {one_line(error.cause)}")
        return replace(item, outcome="not reduced", detail=error.cause)
    title = done.reduction.title
    say(f"{'reduced' if done.reduction.confirmed else 'unconfirmed'}: {done.finding} {one_line(title)}")
    if not done.reduction.confirmed:
        return replace(item, outcome="unconfirmed")
    if done.finding == item.id:
        return replace(item, outcome="new", title=title)
    return replace(item, outcome="duplicate", title=title, detail=done.finding)


def _unreduced_findings(database_path: Path, campaign: Campaign, work: Work) -> list[TrackedFinding]:
    """List the unreduced findings, oldest first, without those that this compiler has already failed to show."""
    suite = planner_of(work.kind).suite_name(campaign, work)
    with reading(database_path) as database:
        snapshot = FindingsSnapshot(database)
    ours = {row.id for row in snapshot.compilers.values() if work.compiler and row.sha256 == work.compiler.sha256}
    return [
        tracked
        for tracked in snapshot.findings.values()
        if tracked.state == "unreduced" and tracked.best_reproducer.suite == suite
        if not tracked.best_reproducer.is_untrusted
        if all(check.outcome == "fails" for check in tracked.checks if check.compiler in ours)
    ]


def _described_anew(reduction: Reduction, recording: Recording[Any]) -> Reduction:
    """Name the failure again, now that its right output is known."""
    signatures = recording.signatures()
    if is_unfinished(reduction.signature):
        signatures = [unfinished(each, recording.source) for each in signatures]
    own, *aliases = signatures
    title = recording.title(own) or reduction.title
    return replace(reduction, signature=own, aliases=tuple(aliases), title=title, triage=recording.triage(own))


def _recording_of(answer: Reduced, old: Reproducer) -> Recording[Any]:
    reduction, files, planner = answer.reduction, answer.files, planner_of(old.target)
    # A group has no record of that name. Its failing member's is beside the reproducer.
    beside = f"{reduction.reproducer.rpartition('/')[0]}/attempt.json"
    attempt = msgspec.json.decode(
        files.get(f"{reduction.evidence}/attempt.json") or files[beside], type=planner.attempt
    )
    expected = files[reduction.expected] if reduction.expected else None
    return planner.recording(attempt, files[reduction.reproducer], expected, reduction_note(reduction))
