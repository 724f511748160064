"""Add a finished campaign's findings to the database, each beside what is already known of it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from broker.model.records import Signature
from broker.model.reductions import Reduction
from broker.model.task import Task
from farm.store.findings.database import Database
from farm.store.findings.programs import anchors, extent_of, open_recording, program_of
from farm.store.findings.rows import (
    CampaignRow,
    Check,
    FindingRow,
    ProgramRow,
    ReductionExtent,
    Reproducer,
    SightingRow,
)
from farm.store.findings.snapshot import FindingsSnapshot
from farm.store.opening import open_reduction
from farm.store.summary import Finding, Summary, finding_fields
from worker.planning.recording import AnyAttempt, Recording
from worker.targets import planner_of

# This many are enough to split a finding, and few enough to recheck.
_MOST_REPRODUCERS = 8


def import_campaign(
    database: Database, root: Path, task: Task, summary: Summary, awaiting: Sequence[Finding] = (), *, is_nightly: bool
) -> None:
    """Store the campaign and its findings. One that ends again, as after --retry-errors, replaces its old counts."""
    earlier = next(iter(database.select(CampaignRow, task=summary.task)), None)
    row = CampaignRow(
        task=summary.task,
        name=summary.name,
        started=task.started,
        compiler=database.compiler_id(summary.compiler) if summary.compiler else None,
        samples=summary.attempted,
        busy_ms=summary.busy_ms,
    )
    if earlier:
        database.update(CampaignRow, earlier.id, samples=row.samples, busy_ms=row.busy_ms)
        _delete_sightings(database, earlier)
    importer = _CampaignImport(
        database,
        root,
        earlier or replace(row, id=database.insert(row)),
        task,
        is_nightly,
        is_repeat=earlier is not None,
    )
    for finding in summary.findings:
        # What was never reduced may be any known bug, unless its message names it or nothing is ever reduced.
        is_identified = finding.reduction or importer.rules.names_its_bug(finding.signature)
        if finding.tracked and not finding.reduction:
            importer.count(finding)
        elif is_identified or not task.campaign.reduction.candidate_limit:
            importer.add(finding)
    for finding in awaiting:
        importer.keep_for_later(finding)
    note_shared_seeds(database, importer.campaign, summary)
    if not earlier:
        database.update(CampaignRow, importer.campaign.id, last_check=database.last_id(Check))


def note_shared_seeds(database: Database, campaign: CampaignRow, summary: Summary) -> None:
    """Store which samples showed several findings, so that each still counts once if those are merged."""
    times_shown = Counter(seed for finding in summary.findings for seed in set(finding.seeds))
    for finding in summary.findings:
        if shared := [seed for seed in dict.fromkeys(finding.seeds) if times_shown[seed] > 1]:
            for first in database.select(SightingRow, campaign=campaign.id, bucket=finding.id)[:1]:
                database.update(SightingRow, first.id, shared_seeds=shared)


def add_unreduced(database: Database, root: Path, task: Task, campaign: CampaignRow, finding: Finding) -> None:
    """Store a failure that its campaign left in the task folder."""
    _CampaignImport(database, root, campaign, task, is_nightly=False, is_repeat=False).keep_for_later(finding)


def add_from_early_hunt(database: Database, root: Path, task: Task, campaign: str, finding: Finding) -> None:
    """Store a bug of the early hunt in this folder, under the stored campaign that the hunt began."""
    (row,) = database.select(CampaignRow, task=campaign)
    _CampaignImport(database, root, row, task, is_nightly=False, is_repeat=True).add(finding)


def _delete_sightings(database: Database, campaign: CampaignRow) -> None:
    """Delete a campaign's sightings, and the unreduced reproducers that only those named."""
    for sighting in database.select(SightingRow, campaign=campaign.id):
        database.delete(SightingRow, sighting.id)
        for reproducer in database.select(Reproducer, id=sighting.reproducer, reduction="awaited"):
            if not database.select(SightingRow, reproducer=reproducer.id):
                delete_reproducer(database, reproducer)


def delete_reproducer(database: Database, reproducer: Reproducer) -> None:
    """Remove a reproducer that no sighting names, and its finding if that has no other."""
    for check in database.select(Check, reproducer=reproducer.id):
        database.delete(Check, check.id)
    database.delete(ProgramRow, reproducer.id)
    database.delete(Reproducer, reproducer.id)
    if not database.select(Reproducer, finding=reproducer.finding):
        database.delete(FindingRow, reproducer.finding)


def move_evidence(database: Database, cases: dict[Path, Path]) -> None:
    """Point the reproducers that came from these case folders to their copies."""
    moves = {database.stored_path(old): database.stored_path(new) for old, new in cases.items()}
    for reproducer in database.select(Reproducer):
        case, *inside = (reproducer.evidence or "").rsplit("/", 2)
        if case in moves:
            database.update(Reproducer, reproducer.id, evidence="/".join([moves[case], *inside]))


class _CampaignImport:
    def __init__(
        self, database: Database, root: Path, campaign: CampaignRow, task: Task, is_nightly: bool, *, is_repeat: bool
    ) -> None:
        self.campaign = campaign
        self._is_repeat = is_repeat
        self._database = database
        self._root = root
        self._task = task
        self._is_nightly = is_nightly
        self._suite = planner_of(task.work.kind).suite_name(task.campaign, task.work)
        self.rules = planner_of(task.work.kind).identity
        self._register = FindingsSnapshot(database)
        known = [reproducer for tracked in self._register.findings.values() for reproducer in tracked.reproducers]
        self._anchors = anchors(database, self._suite)
        self._by_id = {reproducer.id: reproducer for reproducer in known}

    def add(self, finding: Finding) -> None:
        others = [path for path in finding.reductions if path != finding.reduction][:_MOST_REPRODUCERS]
        lead = self._add_reproducer(finding, None, max(len(finding.seeds) - len(others), 1))
        for counted, path in enumerate(others, 1):
            # One sample may have been reduced several times.
            self._add_reproducer(self._as_reduced_by(finding, path), lead, int(counted < len(finding.seeds)))

    def keep_for_later(self, finding: Finding) -> None:
        """Store an unreduced failure as a finding of its own. It may be any known bug, until it is reduced."""
        met_before = self._database.select(SightingRow, bucket=finding.id)
        reproducer = met_before[-1].reproducer if met_before else finding.id
        if not met_before:
            recording = open_recording(self._root, finding)
            program = replace(program_of(recording, finding.kind, self._suite), id=finding.id)
            self._database.insert(FindingRow(id=finding.id))
            self._database.insert(self._reproducer_row(finding, (finding.signature,), program, finding.id, "awaited"))
            self._database.insert(program)
            self._record_checks(program, recording, self._database.compiler_id(recording.attempt.compiler), None)
        self._database.insert(
            SightingRow(campaign=self.campaign.id, bucket=finding.id, reproducer=reproducer, samples=1)
        )

    def count(self, finding: Finding) -> None:
        """Count the samples of a bug that the campaign was told of, if this database has that bug."""
        reproducer = next(known.reproducer for known in self._task.known_bugs if known.id == finding.id)
        if reproducer in self._by_id:
            self._database.insert(
                SightingRow(
                    campaign=self.campaign.id, bucket=finding.id, reproducer=reproducer, samples=len(finding.seeds)
                )
            )

    def _as_reduced_by(self, finding: Finding, path: str) -> Finding:
        reduction, case = open_reduction(self._root / path), "/".join(path.split("/")[:2])
        return replace(finding, reduction=path, **finding_fields(reduction, case))

    def _add_reproducer(self, finding: Finding, lead: Reproducer | None, samples: int) -> Reproducer:
        """Count the samples under the bug's reproducer and return it. This program is stored if it is needed."""
        reduction = open_reduction(self._root / finding.reduction) if finding.reduction else None
        recording = open_recording(self._root, finding)
        signatures = (finding.signature, *(reduction.aliases if reduction else ()))
        program = program_of(recording, finding.signature.kind, self._suite)
        same_bug = self._by_id.get(program.id) or self.rules.closest(self._anchors, signatures) or lead
        compiler = self._database.compiler_id(recording.attempt.compiler)
        if same_bug is None or (
            same_bug.id != program.id and reduction and self._needs_another_reproducer(same_bug.finding, compiler)
        ):
            same_bug = self._store_reproducer(finding, signatures, program, same_bug, extent_of(reduction))
        if same_bug.id == program.id:
            self._record_checks(program, recording, compiler, reduction)
        self._database.insert(
            SightingRow(campaign=self.campaign.id, bucket=finding.id, reproducer=same_bug.id, samples=samples)
        )
        return same_bug

    def _needs_another_reproducer(self, finding: str, compiler: int) -> bool:
        """Return whether the finding has room for one more, or has none that is known to fail on this compiler."""
        tracked = self._register.findings.get(finding)
        if tracked is None or len(self._database.select(Reproducer, finding=finding)) < _MOST_REPRODUCERS:
            return True
        return tracked.state == "fixed" or not any(compiler in failed for failed in tracked.history.failing.values())

    def _store_reproducer(
        self,
        finding: Finding,
        signatures: tuple[Signature, ...],
        program: ProgramRow,
        same_bug: Reproducer | None,
        extent: ReductionExtent,
    ) -> Reproducer:
        owner = (
            same_bug.finding
            if same_bug
            else program.id
            if self._database.select(FindingRow, id=finding.id)
            else finding.id
        )
        reproducer = replace(
            self._reproducer_row(finding, signatures, program, owner, extent), is_anchor=same_bug is None
        )
        self._by_id[program.id] = reproducer
        if same_bug is None:
            self._database.insert(FindingRow(id=owner))
            self._anchors.append(reproducer)
        self._database.insert(reproducer)
        self._database.insert(program)
        return reproducer

    def _reproducer_row(
        self,
        finding: Finding,
        signatures: tuple[Signature, ...],
        program: ProgramRow,
        owner: str,
        extent: ReductionExtent,
    ) -> Reproducer:
        return Reproducer(
            id=program.id,
            finding=owner,
            is_anchor=False,
            target=self._task.work.kind,
            suite=self._suite,
            kind=finding.signature.kind,
            title=finding.title,
            signatures=signatures,
            size=len(program.source.encode()),
            added=self.campaign.started,
            reduction=extent,
            seed=self._task.seeds[int(finding.evidence.split("/")[1].removeprefix("case-"))],
            worker=finding.worker,
            evidence=self._database.stored_path(self._root / finding.evidence),
            triage=finding.triage or None,
        )

    def _record_checks(
        self, program: ProgramRow, recording: Recording[AnyAttempt], compiler: int, reduction: Reduction | None
    ) -> None:
        is_confirmed = reduction is not None and reduction.confirmed
        failure = Check(
            reproducer=program.id,
            compiler=compiler,
            at=self.campaign.started,
            outcome="fails",
            is_confirmation=is_confirmed,
            is_nightly=self._is_nightly,
            cells=recording.cells(),
        )
        if self._is_repeat and self._database.select(
            Check, reproducer=program.id, compiler=compiler, at=failure.at, is_confirmation=is_confirmed
        ):
            return
        self._database.insert(failure)
        if reduction and reduction.confirmation and not is_confirmed and _was_right(recording):
            self._database.insert(replace(failure, outcome="passes", is_confirmation=True))


def _was_right(recording: Recording[AnyAttempt]) -> bool:
    """Return whether the program ran correctly. A timeout, or another failure, is no pass."""
    return recording.attempt.comparison.verdict == "consistent"
