"""A campaign's totals, folded from its records as they arrive."""

from collections import defaultdict
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType, field

from broker.model.observations import Compiler
from broker.model.pairs import Diff
from broker.model.records import (
    UNFINISHED_SAMPLE,
    FindingKind,
    Hashes,
    Notice,
    OnBaseline,
    Record,
    Sample,
    Signature,
    exit_status,
)
from broker.model.reductions import Ownership, Reduction
from broker.model.task import BacklogItem
from broker.model.triage import Triage, triage_by_kind
from broker.text import plural
from farm.store.gate import GateResult
from farm.store.sources import FunctionCoverage, SourceCounts
from farm.store.timeline import TimeSlice

BLAME: dict[OnBaseline, str] = {
    "passes": "a regression",
    "fails": "on the baseline too",
    "unknown": "the baseline fails in another way",
}
FAILURE_WORDS: dict[FindingKind | None, str] = {
    "compiler-crash": "the compiler crashed",
    "invalid-artifact": "the compiler's output was invalid",
    "rejected-valid-program": "the compiler refused a valid program",
    "runtime-crash": "the program crashed",
    "hang": "a build or a run never ended",
}
"""What people are told in place of the verdict `incomplete`, where a bug is the reason."""


class TrackedAs(Struct, frozen=True):
    """The finding that the database had for this bug before the campaign."""

    id: str
    state: Literal["known", "ignored"]


class Finding(Struct, frozen=True, kw_only=True):
    """One bug in a campaign's summary. Its paths start from the task folder."""

    id: str
    kind: FindingKind
    title: str
    configurations: tuple[str, ...]
    seeds: tuple[int, ...]
    matched_seeds: tuple[int, ...]
    """Those of `seeds` that only looked like it, and were not reduced."""
    confirmed: bool
    reproducer: str
    expected: str | None
    evidence: str
    """The attempt or group to replay."""
    reduction: str | None
    reductions: tuple[str, ...] = ()
    """Every reduction that ended in this bug. `reduction` is the best of them."""
    worker: str | None
    signature: Signature
    found_ms: int = 0
    baseline: OnBaseline | UnsetType = UNSET
    """Only a gate sets this."""
    tracked: TrackedAs | None = None
    unvalidated: bool | UnsetType = UNSET
    """It is set for a pair's source that was cut with no `validate`, and so may be undefined."""
    off_focus: bool | UnsetType = UNSET
    """It is set if the campaign has a focus, and the reproducer does not use it."""
    ownership: Ownership | UnsetType = UNSET
    """Only a campaign that tests a person's module sets this."""
    triage: Triage | UnsetType = UNSET

    @property
    def shown_triage(self) -> Triage:
        """Return its triage. If it has none, its kind alone decides."""
        return self.triage or triage_by_kind(self.kind)

    @property
    def rank(self) -> tuple[int, bool, bool]:
        return self.shown_triage.rank(is_regression=self.baseline == "passes")

    @property
    def is_bug(self) -> bool:
        """Return whether it counts in a headline. A call outside its contract may rightly do anything."""
        return self.kind != "outside-contract"

    @property
    def state(self) -> str:
        if self.tracked:
            return self.tracked.state
        return "unconfirmed" if not self.confirmed else "unvalidated" if self.unvalidated else "confirmed"

    @property
    def state_and_blame(self) -> str:
        """Return its state, whether a gate's baseline has it too, whose fault it is, and whether it is off focus."""
        blame = [BLAME[self.baseline]] if self.baseline else []
        blame += [self.ownership.words] if self.ownership else []
        return ", ".join([self.state, *blame, *(["outside the focus"] if self.off_focus else [])])


class WorkerCounts(Struct):
    samples: int = 0
    reductions: int = 0
    busy_ms: int = 0


class Counts(Struct, kw_only=True):
    attempted: int = 0
    consistent: int = 0
    differences: int = 0
    incomplete: int = 0
    operation_errors: int = 0
    generated_valid: int = 0
    baseline_attempted: int = 0
    baseline_accepted: int = 0
    comparisons_complete: int = 0
    doubts: dict[str, int] = field(default_factory=dict)

    def add(self, sample: Sample) -> None:
        self.attempted += 1
        self.consistent += sample.outcome == "consistent"
        self.differences += sample.outcome == "difference"
        self.incomplete += sample.outcome == "incomplete"
        self.operation_errors += sample.error is not None
        self.generated_valid += sample.generation is not None
        self.baseline_attempted += sample.baseline is not None
        self.baseline_accepted += sample.baseline is not None and sample.baseline.accepted
        self.comparisons_complete += 0 < sample.planned_results == sample.valid_results
        if sample.doubt:
            self.doubts[sample.doubt] = self.doubts.get(sample.doubt, 0) + 1


class Summary(Record, frozen=True, kw_only=True):
    """The content of `summary.json`."""

    name: str
    kind: str
    task: str
    seed_start: int
    sample_count: int
    attempted: int
    consistent: int
    differences: int
    incomplete: int
    operation_errors: int
    """This counts only the errors of samples."""
    reduction_errors: int = 0
    unfinished_reductions: int = 0
    generated_valid: int
    baseline_configuration: str | None
    baseline_attempted: int
    baseline_accepted: int
    comparisons_complete: int
    doubts: dict[str, int] = field(default_factory=dict)
    """How many samples show nothing, by the reason."""
    stopped_by: dict[FindingKind, int] = field(default_factory=dict)
    """How many of the incomplete samples a bug made so, by its kind."""
    failed_builds: int = 0
    first_build_failure: str | None = None
    """Those two count only in an AOT/JIT campaign."""
    elapsed_ms: int
    compiler: Compiler | None
    revision: int | None = None
    rejected_features: tuple[str, ...] = ()
    """Features of `swarm` that were left out because the compiler rejected their canaries."""
    notices: tuple[Notice, ...] = ()
    baseline_compiler: Compiler | UnsetType = UNSET
    gate: GateResult | UnsetType = UNSET
    """Only a gate sets those two."""
    findings: tuple[Finding, ...]
    injected: tuple[Finding, ...]
    """What a controlled fault injection showed. These are no findings."""
    unreduced_seeds: tuple[int, ...]
    """Samples that fail in a way like some finding, but that were neither reduced nor matched to it."""
    backlog: tuple[BacklogItem, ...] = ()
    """What became of the failures that earlier campaigns had left unreduced."""
    errors: tuple[str, ...]
    """The first few operation errors, of samples and of reductions."""
    workers: dict[str, WorkerCounts]
    sources: dict[str, SourceCounts] = field(default_factory=dict)
    """What each generator found for its time."""
    functions: FunctionCoverage | UnsetType = UNSET
    """Only a campaign that tests a person's module sets this."""
    focus: tuple[str, ...] = ()
    timeline: tuple[TimeSlice, ...] = ()
    files: Hashes = field(default_factory=dict)
    """The hashes of the records that no other record lists: the task's, and each reduction's."""
    declined: dict[str, str] = field(default_factory=dict)
    """The workers that took no part, each with its reason."""
    all_match: bool | UnsetType = field(name="allMatch", default=UNSET)
    first_mismatch_case: str | UnsetType | None = field(name="firstMismatchCase", default=UNSET)
    first_mismatch_field: str | UnsetType | None = field(name="firstMismatchField", default=UNSET)
    first_mismatch_diffs: tuple[Diff, ...] | UnsetType = field(name="firstMismatchDiffs", default=UNSET)
    """Only an AOT/JIT campaign sets those four."""

    @property
    def unfinished_samples(self) -> int:
        return self.doubts.get(UNFINISHED_SAMPLE, 0)

    @property
    def unfinished(self) -> str | None:
        """Say what was still under way when the time was up, if anything was."""
        counts = {"sample": self.unfinished_samples, "reduction": self.unfinished_reductions}
        return " and ".join(plural(count, noun) for noun, count in counts.items() if count) or None

    @property
    def unanswered(self) -> str | None:
        """Return a warning if most samples neither agreed nor showed a bug, as when every build is refused."""
        failing = {seed for finding in (*self.findings, *self.injected) for seed in finding.seeds}
        finished = self.sample_count - self.unfinished_samples
        count = finished - self.consistent - len(failing.union(self.unreduced_seeds))
        if 2 * count <= finished:
            return None
        # A sample that ended in an error may have saved no case.
        cure = "the errors say" if count <= self.operation_errors else "`farm replay` on one of their cases shows"
        return f"{count} of {finished} samples gave no answer; {cure} why"

    @property
    def busy_ms(self) -> int:
        return sum(counts.busy_ms for counts in self.workers.values())

    @property
    def headline(self) -> str:
        bugs = sum(finding.is_bug for finding in self.findings)
        others = len(self.findings) - bugs
        return plural(bugs, "finding") + (f" (and {plural(others, 'call')} outside a contract)" if others else "")

    @property
    def gate_verdict(self) -> str | None:
        if not (self.gate and self.baseline_compiler):
            return None
        return self.gate.in_words(self.baseline_compiler.toolchain, has_errors=bool(self.errors))

    @property
    def exit_status(self) -> int:
        if self.gate:
            if self.gate.verdict == "regression":
                return 2
            return exit_status(bool(self.errors), False, self.gate.verdict == "inconclusive")
        return exit_status(bool(self.errors), bool(self.differences), bool(self.incomplete))


class Tally:
    """The totals that the collector keeps, and that the audit works out again. A kind may add its own."""

    def __init__(self) -> None:
        self.counts = Counts()
        self.workers: dict[str, WorkerCounts] = defaultdict(WorkerCounts)

    def add(self, sample: Sample) -> None:
        self.counts.add(sample)
        if sample.worker:
            self.workers[sample.worker].samples += 1
            self.workers[sample.worker].busy_ms += round(sample.elapsed_ms)

    def add_reduction(self, reduction: Reduction) -> None:
        self.workers[reduction.worker].reductions += 1
        self.workers[reduction.worker].busy_ms += round(reduction.elapsed_ms)

    @property
    def none_started(self) -> bool:
        return False

    def complete(self, summary: Summary) -> Summary:
        return summary


def finding_fields(reduction: Reduction, case: str) -> dict[str, Any]:
    """Return the fields of a finding that come from one of its reductions."""
    return {
        "signature": reduction.signature,
        "title": reduction.title,
        "reproducer": f"{case}/{reduction.reproducer}",
        "evidence": f"{case}/{reduction.evidence}",
        "confirmed": reduction.confirmed,
        "expected": reduction.expected and f"{case}/{reduction.expected}",
        "worker": reduction.worker,
        "baseline": reduction.on_baseline or UNSET,
        "unvalidated": reduction.is_unvalidated or UNSET,
        "off_focus": reduction.is_off_focus or UNSET,
        "ownership": reduction.ownership or UNSET,
        "triage": reduction.triage or UNSET,
    }
