"""Save each result once, and keep the totals that follow from what is saved."""

from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path

from msgspec import UNSET
from msgspec.structs import asdict, replace

from broker import folder
from broker.model.layout import case_path, checkpoint_path, reduction_name, sample_path
from broker.model.messages import Checkpoint, Examine, Examined, Failed, Reduce, Reduced
from broker.model.records import UNFINISHED_SAMPLE, Files, FindingKind, Sample, Signature, sha256, to_json
from broker.model.reductions import Reduction
from broker.model.task import BugProgram, Planned, Task
from farm.campaign.buckets import Buckets, Bug, Sighting, sightings_of
from farm.store.gate import GateResult, GateTally
from farm.store.lessons import Lessons
from farm.store.opening import triaged
from farm.store.rows_tally import tally_for
from farm.store.sources import SourceTally
from farm.store.summary import Finding, Summary, TrackedAs, finding_fields
from farm.store.timeline import Timeline
from worker.pipeline.unfinished import unreduced
from worker.targets import planner_of

_MAX_ERRORS_SHOWN = 10
_MOST_KEPT_UNREDUCED = 100
_MOST_SIGHTED = 1000


class Collector:
    """The only writer of a running campaign's task folder."""

    def __init__(self, root: Path, task: Task) -> None:
        self.root = root
        self.task = task
        self.planner = planner_of(task.work.kind)
        self.policy = self.planner.policy_for(task.work)
        self._tally = tally_for(task.work)
        self.counts = self._tally.counts
        self.buckets = Buckets(self.planner.identity, task.known_bugs)
        self.errors: list[str] = []
        self.reduction_errors = 0
        self.unfinished_reductions = 0
        self.planned: range | None = None
        self.timeline = Timeline()
        self.sources = SourceTally()
        self.lessons = Lessons()
        self.bug_programs = list(task.bug_programs)
        self.sighted: dict[Signature, None] = {}
        """The ways in which its samples have failed, if the policy passes those on."""
        self._gate = GateTally(task.campaign.gate)
        self._stopped_by = Counter[FindingKind]()
        self.search_ms = 0.0
        self.reduction_ms = 0.0
        self.repeat_ms = 0.0
        """The time of the reductions that ended in a bug that the campaign had already."""
        self._batch = folder.Batch()
        self._staged: deque[Sample] = deque()

    @property
    def is_below_gate_floor(self) -> bool:
        return self.task.work.baseline is not None and self._gate.is_below_floor(self.counts.attempted)

    def sample(self, index: int) -> Sample:
        return folder.load(self.root / sample_path(index), Sample)

    def fix_plan(self, seeds: range) -> None:
        """Record which seeds a timed campaign has settled on, so that a resume runs the same ones."""
        folder.save(self.root / "planned.json", to_json(Planned(seed_start=seeds.start, sample_count=len(seeds))))
        self.planned = seeds

    def add_sample(self, job: Examine, answer: Examined, starts: int, now_ms: int) -> None:
        self._stage(replace(answer.sample, starts=starts, recorded_ms=now_ms), answer.files)

    def add_sample_error(self, job: Examine, failure: Failed, worker: str | None, starts: int, now_ms: int) -> None:
        error = f"{failure.cause}; {failure.cure}"
        sample = Sample(index=job.index, seed=job.seed, worker=worker, outcome="error", error=error)
        self._stage(replace(sample, starts=starts, recorded_ms=now_ms), {})

    def add_unfinished_sample(self, job: Examine, starts: int, now_ms: int) -> None:
        sample = Sample(index=job.index, seed=job.seed, worker=None, outcome="incomplete", doubt=UNFINISHED_SAMPLE)
        self._stage(replace(sample, starts=starts, recorded_ms=now_ms), {})

    def add_checkpoint(self, job: Reduce, checkpoint: Checkpoint) -> None:
        files = checkpoint.best | {"trials.json": to_json(checkpoint.trials)}
        folder.save_all(self._checkpoint_folder(job), files, replace=True)

    def add_reduction(self, job: Reduce, answer: Reduced, starts: int, now_ms: int) -> Bug:
        reduction = replace(answer.reduction, starts=starts, recorded_ms=now_ms)
        folder.save_all(self.root / case_path(job.index), answer.files)
        folder.save(self.root / self._reduction_path(job.index, job.ordinal), to_json(reduction))
        folder.remove(self._checkpoint_folder(job))
        return self.count_reduction(job.index, job.ordinal, reduction)

    def count_reduction(self, index: int, ordinal: int, reduction: Reduction) -> Bug:
        """Add a saved reduction to the totals, and return its bug."""
        self.reduction_ms += reduction.elapsed_ms
        self.timeline.add(reduction.recorded_ms, reduction.elapsed_ms, samples=0)
        self._tally.add_reduction(reduction)
        bug = self.buckets.reduced(index, ordinal, reduction)
        if len(bug.reductions) > 1:
            self.repeat_ms += reduction.elapsed_ms
        elif self.task.campaign.generation.adapt and reduction.confirmed and reduction.is_minimal and not bug.known:
            text = folder.text_of(self.root / case_path(index) / reduction.reproducer)
            self.bug_programs.append(BugProgram(text, reduction.signature))
        self.sources.add_reduction(reduction, is_new=len(bug.reductions) == 1, is_known=bug.known is not None)
        return bug

    def add_reduction_error(self, job: Reduce, failure: Failed, elapsed_ms: float) -> None:
        self.reduction_errors += 1
        self.reduction_ms += elapsed_ms
        self.buckets.give_up(job.index, job.ordinal)
        self._note_error(f"reducing seed {job.seed}: {failure.cause}; {failure.cure}")

    def add_unfinished_reduction(self, job: Reduce, elapsed_ms: float) -> None:
        """Leave a failure unreduced, with a checkpoint so that `farm resume` takes it up whatever the time."""
        self.unfinished_reductions += 1
        self.reduction_ms += elapsed_ms
        self.buckets.give_up(job.index, job.ordinal)
        if not (self._checkpoint_folder(job) / "trials.json").exists():
            self.add_checkpoint(job, Checkpoint({}, ()))

    def summarise(self, seeds: range, elapsed_ms: int, declined: dict[str, str]) -> Summary:
        self.commit()
        found = sorted(self._findings(seeds), key=lambda pair: _report_order(pair[1]))
        similar = (s for alike in self.buckets.unreduced() if not self._is_listed(alike[0]) for s in alike)
        unlisted = self.buckets.passed_over | {sighting.index for sighting in similar}
        findings = tuple(finding for is_injected, finding in found if not is_injected)
        notices = (*self._gate.changes, *self.sources.with_notices(self.task.notices))
        work = self.task.work
        hashed_records = ["task.json", "planned.json"] if self.planned else ["task.json"]
        hashed_records += (path for _, finding in found for path in finding.reductions)
        summary = Summary(
            name=self.task.campaign.name,
            kind=self.task.campaign.kind,
            task=self.root.resolve().name,
            seed_start=seeds.start,
            sample_count=len(seeds),
            **asdict(self.counts),
            reduction_errors=self.reduction_errors,
            unfinished_reductions=self.unfinished_reductions,
            baseline_configuration=work.first_debug_build,
            elapsed_ms=elapsed_ms,
            compiler=work.compiler,
            revision=work.revision,
            rejected_features=self.task.rejected_features,
            notices=notices,
            stopped_by=dict(sorted(self._stopped_by.items())),
            baseline_compiler=work.baseline_compiler or UNSET,
            findings=findings,
            injected=tuple(finding for is_injected, finding in found if is_injected),
            unreduced_seeds=tuple(seeds[index] for index in sorted(unlisted)),
            errors=tuple(self.errors),
            workers=dict(sorted(self._tally.workers.items())),
            sources=self.sources.counts,
            functions=self.sources.coverage(self.task),
            focus=self.task.campaign.generation.focus,
            files={name: sha256(folder.read_bytes(self.root / name)) for name in hashed_records},
            declined=declined,
            timeline=tuple(self.timeline.steps),
        )
        summary = self._tally.complete(summary)
        return replace(summary, gate=self._gate_result(summary)) if summary.baseline_compiler else summary

    def awaiting_reduction(self, seeds: range) -> list[Finding]:
        """List the failures that no time was left to reduce, one of each shape in turn, for a later campaign."""
        interleaved = (each for row in zip_longest(*self.buckets.unreduced()) for each in row if each)
        chosen = islice(filter(self._awaits_reduction, interleaved), _MOST_KEPT_UNREDUCED)
        return [self._unreduced_finding([sighting], seeds) for sighting in chosen]

    def _awaits_reduction(self, sighting: Sighting) -> bool:
        """Return whether a later campaign should reduce it. One whose message names its bug needs no reduction."""
        is_wanted = not sighting.injected and sighting.on_baseline != "fails"
        is_reduction_on = self.task.campaign.reduction.candidate_limit > 0
        return is_wanted and is_reduction_on and not self.planner.identity.names_its_bug(sighting.signature)

    def _may_be_a_regression(self, unreduced: Sighting) -> bool:
        """Return whether it needs an id of its own, so that accepting it excuses no other bug that looks like it."""
        may_be_new = unreduced.on_baseline in ("passes", "unknown")
        return may_be_new and not self.planner.identity.names_its_bug(unreduced.signature)

    def _is_listed(self, unreduced: Sighting) -> bool:
        """Return whether it is a finding, and not only a count beside a reduced one that it looks like."""
        return unreduced.on_baseline in ("passes", "unknown") or not self.buckets.has_reduced(unreduced.shape)

    def _gate_result(self, summary: Summary) -> GateResult:
        def ids(verdict: str) -> list[str]:
            return [finding.id for finding in summary.findings if finding.baseline == verdict and finding.is_bug]

        finished = summary.attempted - summary.unfinished_samples
        return self._gate.result(
            [*ids("passes"), *(notice.regression for notice in summary.notices if notice.regression)],
            ids("unknown"),
            finished=finished,
            ran_every_seed=finished == self.task.campaign.sample_count,
            has_errors=bool(summary.errors),
        )

    def count_sample(self, sample: Sample) -> None:
        self._tally.add(sample)
        self.sources.add(sample)
        self.lessons.add(sample)
        self._gate.add(sample)
        if self.policy.passes_on_sightings and len(self.sighted) < _MOST_SIGHTED:
            self.sighted |= dict.fromkeys(symptom.signature for symptom in sample.symptoms)
        if sample.outcome == "incomplete" and sample.finding:
            self._stopped_by[sample.finding] += 1
        self.search_ms += sample.elapsed_ms
        self.timeline.add(sample.recorded_ms, sample.elapsed_ms, samples=1)
        if sample.error:
            self._note_error(f"seed {sample.seed}: {sample.error}")

    def commit(self) -> None:
        """Write the staged samples, each case before its record, and only then count them."""
        self._batch.commit()
        while self._staged:
            self.count_sample(sample := self._staged.popleft())
            for sighting in sightings_of(sample):
                self.buckets.see(sighting)

    def _stage(self, sample: Sample, files: Files) -> None:
        case = self.root / case_path(sample.index)
        # Without its record a case was never part of the campaign: this one was cut off while being saved.
        folder.remove(case)
        if files:
            self._batch.add_folder(case, files)
        self._batch.add(self.root / sample_path(sample.index), to_json(sample))
        self._staged.append(sample)

    def _note_error(self, error: str) -> None:
        if len(self.errors) < _MAX_ERRORS_SHOWN:
            self.errors.append(error)

    def _checkpoint_folder(self, job: Reduce) -> Path:
        return self.root / checkpoint_path(job.index, job.ordinal)

    def _reduction_path(self, index: int, ordinal: int) -> str:
        return f"{self.sample(index).evidence}/{reduction_name(ordinal)}"

    def _findings(self, seeds: range) -> Iterator[tuple[bool, Finding]]:
        """Yield each finding, after whether it was injected."""
        for bug in self.buckets.bugs:
            yield bug.reduction.injected, self.reduced_finding(bug, seeds)
        for recognised in self.buckets.recognised.values():
            known, own_seeds = recognised.known, tuple(seeds[index] for index in sorted(recognised.indexes))
            finding = replace(
                self._unreduced_finding([recognised.first], seeds), seeds=own_seeds, matched_seeds=own_seeds
            )
            finding = replace(finding, triage=known.triage or finding.triage)
            yield False, replace(finding, id=known.id, title=known.title, tracked=TrackedAs(known.id, known.state))
        for alike in self.buckets.unreduced():
            if self._is_listed(alike[0]):
                # In a suite, each source is somebody's own test, and must not hide behind another.
                is_one_by_one = self.task.sources or self._may_be_a_regression(alike[0])
                for group in ([sighting] for sighting in alike) if is_one_by_one else [alike]:
                    yield group[0].injected, self._unreduced_finding(group, seeds)

    def reduced_finding(self, bug: Bug, seeds: range) -> Finding:
        reduction = bug.reduction
        return Finding(
            id=self.planner.identity.id_of(reduction.signature),
            kind=reduction.signature.kind,
            configurations=tuple(
                dict.fromkeys(name for s in (reduction.signature, *reduction.aliases) for name in s.configurations)
            ),
            seeds=tuple(seeds[index] for index in sorted(bug.reduced | bug.matched)),
            matched_seeds=tuple(seeds[index] for index in sorted(bug.matched - bug.reduced)),
            reduction=self._reduction_path(bug.exemplar.index, bug.exemplar.ordinal),
            reductions=tuple(self._reduction_path(*place) for place in bug.reductions),
            found_ms=bug.found_ms,
            tracked=TrackedAs(bug.known.id, bug.known.state) if bug.known else None,
            **finding_fields(reduction, case_path(bug.exemplar.index)),
        )

    def _unreduced_finding(self, alike: list[Sighting], seeds: range) -> Finding:
        first, sample = alike[0], self.sample(alike[0].index)
        signature = replace(first.signature, constructs=())
        title = self.planner.unreduced_title(signature, self.task.work)
        if self.task.sources:
            signature = replace(first.signature, essence=first.signature.constructs)
            title = f"{sample.name}: {signature.message}"
        reproducer = f"{sample.case}/{self.planner.failing_source(self.root, sample, first.ordinal)}"
        if self._awaits_reduction(first) or self._may_be_a_regression(first):
            signature = unreduced(sample.symptoms[first.ordinal], folder.text_of(self.root / reproducer))
        own_seeds = tuple(sorted({seeds[sighting.index] for sighting in alike}))
        finding = Finding(
            id=self.planner.identity.id_of(signature),
            kind=signature.kind,
            title=title,
            configurations=signature.configurations,
            seeds=own_seeds,
            matched_seeds=own_seeds,
            confirmed=False,
            reproducer=reproducer,
            expected=f"{sample.case}/expected.out" if sample.reference_sha256 else None,
            evidence=str(sample.evidence),
            reduction=None,
            worker=sample.worker,
            signature=signature,
            found_ms=sample.recorded_ms,
            baseline=first.on_baseline or UNSET,
        )
        return triaged(self.root, finding)


def _report_order(finding: Finding) -> tuple[int, ...]:
    is_old = finding.baseline != "passes", finding.tracked is not None
    matters_less = bool(finding.off_focus), not finding.confirmed, finding.kind != "compiler-crash"
    return not finding.is_bug, *is_old, *matters_less, finding.seeds[0]
