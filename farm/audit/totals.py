"""Check that `summary.json` follows from the records."""

from msgspec.structs import asdict

from broker.model.records import Sample
from broker.model.reductions import Reduction
from broker.model.task import Task
from farm.audit.inspection import Inspection
from farm.store.rows_tally import tally_for
from farm.store.sources import SourceTally
from farm.store.summary import Finding, Summary, finding_fields
from worker.planning.inspection import CONFIRMATIONS, COUNTS
from worker.targets import planner_of

FILE = "summary.json"


class Totals:
    """Adds up the samples again, to compare the result with the summary."""

    def __init__(self, inspection: Inspection, task: Task, summary: Summary, seeds: range) -> None:
        self._inspection = inspection
        self._task = task
        self._summary = summary
        self._seeds = seeds
        self._tally = tally_for(task.work)
        self._sources = SourceTally()
        self._failing: set[int] = set()
        findings = (*summary.findings, *summary.injected)
        self._by_reduction = {path: finding for finding in findings for path in finding.reductions}
        self._reduced_seeds: dict[str, int] = {}

    def add(self, sample: Sample, reductions: dict[str, Reduction]) -> None:
        self._tally.add(sample)
        self._sources.add(sample)
        if sample.symptoms:
            self._failing.add(sample.seed)
        for path, reduction in reductions.items():
            self._tally.add_reduction(reduction)
            self._reduced_seeds[path] = sample.seed
            if (finding := self._by_reduction.get(path)) is None:
                self._inspection.note(COUNTS, "in_no_finding", FILE, reduction=path)
            elif finding.reduction == path:
                self._check_exemplar(finding, str(sample.case), reduction)

    def check(self) -> None:
        summary, work, inspection = self._summary, self._task.work, self._inspection
        right: dict[str, object] = asdict(self._tally.counts) | {
            "name": self._task.campaign.name,
            "kind": self._task.campaign.kind,
            "seed_start": self._seeds.start,
            "sample_count": len(self._seeds),
            "compiler": work.compiler,
            "workers": self._tally.workers,
            "functions": self._sources.coverage(self._task),
        }
        completed = self._tally.complete(summary)
        right |= {name: getattr(completed, name) for name in summary.__struct_fields__ if "match" in name}
        inspection.expect(COUNTS, FILE, summary, right)
        should_list_errors = bool(summary.operation_errors or summary.reduction_errors or self._tally.none_started)
        if bool(summary.errors) != should_list_errors:
            inspection.note(COUNTS, "does_not_follow", FILE, field="errors")
        self._check_findings()

    def _check_findings(self) -> None:
        summary, inspection = self._summary, self._inspection
        findings = (*summary.findings, *summary.injected)
        listed = {seed for finding in findings for seed in finding.seeds}.union(summary.unreduced_seeds)
        if mismatched := listed ^ self._failing:
            inspection.note(COUNTS, "findings_do_not_cover_the_failing_seeds", FILE, seed=min(mismatched))
        for finding in findings:
            reduced = {self._reduced_seeds.get(path) for path in finding.reductions}
            matched = tuple(seed for seed in sorted(set(finding.seeds)) if seed not in reduced)
            inspection.expect(COUNTS, FILE, finding, {"matched_seeds": matched}, finding=finding.id)
            if not reduced <= set(finding.seeds):
                inspection.note(COUNTS, "lacks_a_reduced_seed", FILE, finding=finding.id)
            if finding.confirmed and finding.reduction not in finding.reductions:
                inspection.note(CONFIRMATIONS, "confirmed_without_a_reduction", FILE, finding=finding.id)

    def _check_exemplar(self, finding: Finding, case: str, reduction: Reduction) -> None:
        """Check that a finding says what its best reduction says."""
        facts = {"finding": finding.id, "reduction": finding.reduction}
        from_reduction = finding_fields(reduction, case)
        right: dict[str, object] = {"kind": reduction.signature.kind}
        if not reduction.is_from_an_earlier_release:  # Its ids went by other rules.
            right["id"] = planner_of(self._task.work.kind).identity.id_of(reduction.signature)
        names = ["signature", "reproducer", "evidence", "baseline", "ownership"]
        # A reduction from before triage gets today's title and triage when its campaign is resumed.
        names += ["title", "triage"] if reduction.triage else [] if finding.triage else ["title"]
        right |= {name: from_reduction[name] for name in names}
        self._inspection.expect(COUNTS, FILE, finding, right, **facts)
        self._inspection.expect(CONFIRMATIONS, FILE, finding, {"confirmed": reduction.confirmed}, **facts)
