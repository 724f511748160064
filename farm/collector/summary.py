"""A campaign's totals, folded from its records as they arrive."""

from msgspec import UNSET, Struct, UnsetType, field
from msgspec.structs import replace

from broker.aotjit import Diff
from broker.observations import Compiler
from broker.records import FindingKind, Hashes, Record, Sample, Signature
from farm.collector.timeline import Step

_MOST_DIFFS = 5


class Finding(Struct, frozen=True, kw_only=True):
    """Its paths start from the task folder."""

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
    """Every one that ended in this bug. `reduction` is the best of them."""
    worker: str | None
    signature: Signature
    found_ms: int = 0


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


class Rows:
    """What an AOT/JIT campaign adds. Rows arrive in any order, and count in the order of their cases."""

    def __init__(self) -> None:
        self._first_mismatch: Sample | None = None
        self._started = 0
        self._start_error: str | None = None

    def add(self, sample: Sample) -> None:
        first, error = self._first_mismatch, sample.row and sample.row.error
        if sample.name and sample.outcome != "consistent" and (first is None or sample.index < first.index):
            self._first_mismatch = sample
        self._started += not error
        self._start_error = f"{error.code}: no case could start: {error.message}; {error.hint}" if error else None

    @property
    def none_started(self) -> bool:
        return self._start_error is not None and not self._started

    def complete(self, summary: "Summary") -> "Summary":
        first = self._first_mismatch
        return replace(
            summary,
            all_match=summary.consistent == summary.sample_count,
            first_mismatch_case=first.name if first else None,
            first_mismatch_field=(first.row.first_mismatch if first.row else "build") if first else None,
            first_mismatch_diffs=first.row.diffs[:_MOST_DIFFS] if first and first.row else (),
            errors=(self._start_error,) if self._start_error and self.none_started else summary.errors,
        )


class Summary(Record, frozen=True, kw_only=True):
    """`summary.json`."""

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
    """Of samples only."""
    reduction_errors: int = 0
    generated_valid: int
    baseline_configuration: str | None
    baseline_attempted: int
    baseline_accepted: int
    comparisons_complete: int
    elapsed_ms: int
    compiler: Compiler | None
    revision: int | None = None
    rejected_features: tuple[str, ...] = ()
    """Features of `swarm` that were left out because the compiler rejected their canaries."""
    findings: tuple[Finding, ...]
    injected: tuple[Finding, ...]
    """What a controlled fault injection showed. These are no findings."""
    unreduced_seeds: tuple[int, ...]
    """Samples that fail in a way like some finding, but that were neither reduced nor matched to it."""
    errors: tuple[str, ...]
    """The first few operation errors, of samples and of reductions."""
    workers: dict[str, WorkerCounts]
    timeline: tuple[Step, ...] = ()
    files: Hashes = field(default_factory=dict)
    """The records that no other vouches for: the task's, and each reduction's."""
    declined: dict[str, str] = field(default_factory=dict)
    """The workers that took no part, each with its reason."""
    all_match: bool | UnsetType = field(name="allMatch", default=UNSET)
    first_mismatch_case: str | UnsetType | None = field(name="firstMismatchCase", default=UNSET)
    first_mismatch_field: str | UnsetType | None = field(name="firstMismatchField", default=UNSET)
    first_mismatch_diffs: tuple[Diff, ...] | UnsetType = field(name="firstMismatchDiffs", default=UNSET)
    """Those four only in an AOT/JIT campaign."""

    @property
    def unanswered(self) -> str | None:
        """Says so if most samples neither agreed nor showed a bug, as when every build is refused."""
        failing = {seed for finding in (*self.findings, *self.injected) for seed in finding.seeds}
        count = self.sample_count - self.consistent - len(failing.union(self.unreduced_seeds))
        if 2 * count <= self.sample_count:
            return None
        return f"{count} of {self.sample_count} samples gave no answer; `farm replay` on one of their cases shows why"

    @property
    def exit_status(self) -> int:
        return exit_status(bool(self.errors), bool(self.differences), bool(self.incomplete))


def exit_status(has_error: bool, has_difference: bool, is_incomplete: bool) -> int:
    return 1 if has_error else 2 if has_difference else 3 if is_incomplete else 0
