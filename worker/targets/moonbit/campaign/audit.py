"""What each record's verdict must be, worked out again from its raw observations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from broker.model.messages import MoonBitWork
from broker.model.observations import Execution
from broker.model.programs import Program
from broker.model.records import Attempt, Case, Comparison, Group, Result, ResultDigest, Sample, sha256
from broker.model.reductions import Reduction
from worker.pipeline.judge import compare
from worker.planning.audit import AuditedRecord, CaseAudit, Fields, valid_count, with_constructs_of
from worker.planning.inspection import FILES, SOURCES, VERDICTS
from worker.targets.moonbit.running.judge import baseline_of, host_error, judged, status_of
from worker.targets.moonbit.running.preserving import still_shows
from worker.targets.moonbit.running.saving import EXPECTED, listing_name, restored
from worker.targets.moonbit.running.steadiness import differs
from worker.targets.moonbit.running.symptoms import finding_of, symptoms_of

_GROUP_SIZE = 3


@dataclass(frozen=True)
class _Judged(AuditedRecord):
    results: list[Result]
    program: Program


class ProgramAudit(CaseAudit[MoonBitWork, _Judged]):
    def check_verdict(self) -> None:
        self._inspection.expect(VERDICTS, self._sample_file, self._sample, of_sample(self._sample, self._work))

    def _readers(self) -> dict[str, Callable[[str, str], _Judged | None]]:
        return {"attempt": self._read_attempt, "group": self._read_group}

    def _read_attempt(self, path: str, file: str) -> _Judged | None:
        inspection = self._inspection
        if (attempt := inspection.load(FILES, file, Attempt)) is None:
            return None
        files = inspection.verify(FILES, file, path, attempt.files)
        if (listing := listing_name(attempt.program)) not in attempt.files:
            inspection.note(FILES, "names_no_source", file)
            return None
        expected = files[EXPECTED].decode(errors="replace") if EXPECTED in files else None
        program = restored(attempt, files.get(listing, b"").decode(errors="replace"), expected)
        results = rejudged(attempt)
        for stated, result in zip(attempt.results, results, strict=True):
            inspection.expect(VERDICTS, file, stated, {"status": result.status}, configuration=result.configuration)
        inspection.expect(
            VERDICTS, file, attempt.execution, {"configurations": tuple(r.configuration for r in results)}
        )
        inspection.expect(VERDICTS, file, attempt, of_results(results, program))
        return _Judged(file, attempt, attempt.files[listing], results, program)

    def _read_group(self, _path: str, file: str) -> _Judged | None:
        inspection = self._inspection
        if (group := inspection.load(FILES, file, Group)) is None:
            return None
        inspection.verify(FILES, file, self._case, group.files)
        members = {name: self._named_by(file, path, group.purpose) for name, path in group.members.items()}
        found = {name: member for name, member in members.items() if member}
        if not found or len(found) < len(members):
            inspection.note(FILES, "lacks_a_member", file)
            return None
        first = next(iter(found.values()))
        attempts = ((name, member.record) for name, member in found.items() if isinstance(member.record, Attempt))
        results = [result for name, attempt in attempts for result in rejudged(attempt, name)]
        inspection.expect(VERDICTS, file, group, of_results(results, first.program))
        return _Judged(file, group, first.source, results, first.program)

    def _check_original(self, original: _Judged, case_file: str) -> None:
        if case := self._inspection.load(FILES, case_file, Case):
            self._check_case(case_file, case.files, listing_name(original.program, "original"), original)
            self._inspection.expect(SOURCES, case_file, case, {"execution": self._work.plan})
            self._inspection.expect(SOURCES, case_file, case.generation, {"seed": self._sample.seed})
            right = of_kept_sample(self._sample, original.results, original.program, self._work)
            self._check_sample(original, right | {"generation": case.generation})

    def _shows(self, reduction: Reduction, again: _Judged) -> bool:
        if is_trimmed(again.results):
            return reduction.confirmed and again.record.finding is not None
        try:
            return still_shows(reduction.target, again.program, again.results)
        except KeyError:  # It lacks a result that the target names.
            return False

    def _check_origin(self, evidence: _Judged, *, is_campaigns: bool) -> None:
        if is_campaigns and isinstance(evidence.record, Attempt) and (compiler := self._work.compiler):
            self._inspection.expect(SOURCES, evidence.file, evidence.record.compiler, {"sha256": compiler.sha256})


def rejudged(attempt: Attempt, member: str | None = None) -> list[Result]:
    """Return an attempt's results, with the statuses that their observations give."""
    return [
        replace(
            r,
            member=member,
            status="varies"
            if r.repeat and differs(r.run, r.repeat)
            else status_of(Execution(r.build, r.run, r.diagnosis, r.tests), attempt.result_protocol, r.patient_retry),
        )
        for r in attempt.results
    ]


def digests(results: Sequence[Result]) -> tuple[ResultDigest, ...]:
    return tuple(
        ResultDigest(r.name, r.status, (r.run.whole_stdout_sha256 or sha256(r.run.stdout)) if r.run else None)
        for r in results
    )


def of_results(results: Sequence[Result], program: Program) -> Fields:
    """Return the fields that an attempt or a group with these results must have."""
    if not is_trimmed(results):
        return {"comparison": judged(results, program), "finding": finding_of(results, program)}
    has_tests = any(result.tests for result in results)
    return {} if has_tests else {"comparison": _compared(digests(results), _digest(program.expected))}


def of_kept_sample(sample: Sample, results: Sequence[Result], program: Program, work: MoonBitWork) -> Fields:
    fields: Fields = {
        "results": digests(results),
        "reference_sha256": _digest(program.expected),
        "baseline": baseline_of(results, work.plan.baseline),
    }
    if _was_judged_by_tests(sample) and not is_trimmed(results):
        comparison = judged(results, program)
        fields |= {"outcome": comparison.verdict, "pair": comparison.pair}
    if not is_trimmed(results):
        fields |= {"symptoms": with_constructs_of(sample, symptoms_of(results, program)), "error": host_error(results)}
    return fields


def is_trimmed(results: Sequence[Result]) -> bool:
    """Return whether an output was cut to fit in a message, so that only its digest is whole."""
    return any(result.build.trimmed or (result.run and result.run.trimmed) for result in results)


def of_sample(sample: Sample, work: MoonBitWork) -> Fields:
    comparison = _compared(sample.results, sample.reference_sha256)
    planned = len(work.plan.configurations) * (_GROUP_SIZE if work.plan.equivalent_variants else 1)
    outcome = comparison.verdict if len(sample.results) == planned else "incomplete"
    fields = {"outcome": outcome, "pair": comparison.pair, "planned_results": planned} | valid_count(sample.results)
    if _was_judged_by_tests(sample):
        # The digests say nothing of tests. Such a sample keeps its case, whose attempt is judged again.
        del fields["outcome"], fields["pair"]
        return fields | ({"outcome": "incomplete"} if sample.outcome == "consistent" or not sample.case else {})
    if outcome != "consistent":
        return fields
    baseline = replace(sample.baseline, accepted=True) if sample.baseline and work.plan.baseline else None
    return fields | {"finding": None, "symptoms": (), "error": None, "baseline": baseline}


def _was_judged_by_tests(sample: Sample) -> bool:
    has_failing_tests = any(result.status in ("failing-tests", "incomplete-tests") for result in sample.results)
    return has_failing_tests or any(symptom.test for symptom in sample.symptoms)


def _compared(results: Sequence[ResultDigest], reference: str | None) -> Comparison:
    return compare([(r.name, r.stdout_sha256 if r.status == "valid" else None) for r in results], reference)


def _digest(text: str | None) -> str | None:
    return None if text is None else sha256(text)
