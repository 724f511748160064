"""What each AOT/JIT record's verdict must be, worked out again from its raw observations."""

from collections.abc import Callable

from msgspec import UNSET
from msgspec.structs import replace

from broker.model.messages import PairWork
from broker.model.observations import CONTROL_C_EXIT, KILLING_SIGNALS
from broker.model.pair_records import PairAttempt, PairCase
from broker.model.pairs import DLL_NOT_FOUND, SIDES, Row, Suite
from broker.model.records import MACHINE_TROUBLE, ResultDigest, Sample, sha256
from broker.model.reductions import Reduction
from broker.model.row_text import sides_of
from worker.planning.audit import AuditedRecord, CaseAudit, Fields, valid_count, with_constructs_of
from worker.planning.inspection import FILES, SOURCES, VERDICTS
from worker.targets.pair import judge
from worker.targets.pair.diffs import differences, with_wrong_sides


class PairAudit(CaseAudit[PairWork, AuditedRecord]):
    def check_verdict(self) -> None:
        if row := self._sample.row:
            self._inspection.expect(VERDICTS, self._sample_file, row, _of_row(row, self._work.suite))
        self._inspection.expect(VERDICTS, self._sample_file, self._sample, _of_sample(self._sample))

    def _readers(self) -> dict[str, Callable[[str, str], AuditedRecord | None]]:
        return {"attempt": self._read_attempt}

    def _read_attempt(self, path: str, file: str) -> AuditedRecord | None:
        inspection = self._inspection
        if (attempt := inspection.load(FILES, file, PairAttempt)) is None:
            return None
        attempt = _converted(attempt) if attempt.is_from_an_earlier_release else attempt
        inspection.verify(FILES, file, path, attempt.files)
        if attempt.subject not in attempt.files:
            inspection.note(FILES, "names_no_source", file)
            return None
        if row := attempt.row:
            right = _of_row(row, attempt.suite)
            if not row.trimmed:
                judged = with_wrong_sides(replace(row, wrong=UNSET), attempt.specimen.expected, attempt.suite)
                right["wrong"] = judged.wrong
            inspection.expect(VERDICTS, file, row, right)
        inspection.expect(VERDICTS, file, attempt, _of_attempt(attempt))
        return AuditedRecord(file, attempt, attempt.files[attempt.subject])

    def _check_original(self, original: AuditedRecord, case_file: str) -> None:
        if case := self._inspection.load(FILES, case_file, PairCase):
            self._check_case(case_file, case.files, case.subject, original)
            attempt, specimen = original.record, original.record.specimen
            symptoms = judge.symptoms_of_pair(attempt, replace(specimen, source="" if specimen.file_name else None))
            symptoms = with_constructs_of(self._sample, symptoms)
            right: Fields = {"row": attempt.row, "doubt": attempt.doubt, "name": specimen.case.name}
            self._check_sample(original, right | {"symptoms": symptoms})

    def _shows(self, reduction: Reduction, again: AuditedRecord) -> bool:
        """Return whether the confirmation has that finding. Only the worker could run the validator."""
        return again.record.finding == reduction.target.signature.kind and reduction.confirmed

    def _check_origin(self, evidence: AuditedRecord, *, is_campaigns: bool) -> None:
        self._inspection.expect(SOURCES, evidence.file, evidence.record.specimen, {"seed": self._sample.seed})

    def _may_differ(self, replay: AuditedRecord) -> bool:
        """Allow a listed case's file to differ, since it is a request, which a replay's settings change."""
        return replay.record.specimen.file_name is None


def _converted(attempt: PairAttempt) -> PairAttempt:
    """Note that the machine spoiled a run. The first release only gave such a run no finding."""
    builds = [build for build in attempt.builds if build.was_killed or build.status == "host-error"]
    sides = [side for _, side in sides_of(attempt.row) if side.signal in KILLING_SIGNALS and not side.timed_out]
    exits = {side.exit_code for _, side in sides_of(attempt.row)} & {CONTROL_C_EXIT, DLL_NOT_FOUND}
    return replace(attempt, error=attempt.error or MACHINE_TROUBLE) if builds or sides or exits else attempt


def _of_row(row: Row, suite: Suite) -> Fields:
    """Return the fields that a row must have. Side effects are not saved, so their diffs stand as they are."""
    effects = tuple(diff for diff in row.diffs if diff.field == "sideEffects")
    diffs = row.diffs if row.trimmed else (*differences(row.aot, row.jit, suite), *effects)
    fields: Fields = {"diffs": diffs, "match": not diffs, "first_mismatch": diffs[0].name if diffs else None}
    for name, side in sides_of(row):
        if side.stdout_encoding == "utf8" and not (row.trimmed or side.stdout_truncated):
            fields[name] = replace(side, stdout_sha256=sha256(side.stdout), stdout_bytes=len(side.stdout.encode()))
    return fields


def _of_attempt(attempt: PairAttempt) -> Fields:
    if attempt.row is None and not attempt.builds:
        return {"row": "a row, or the build that failed"}
    finding = (
        None if attempt.doubt or attempt.error else judge.finding(attempt.builds, attempt.row, attempt.patient_retry)
    )
    return {"comparison": judge.comparison(attempt.row, attempt.doubt), "finding": finding}


def _of_sample(sample: Sample) -> Fields:
    row, comparison = sample.row, judge.comparison(sample.row, sample.doubt)
    results = tuple(ResultDigest(name, judge.side_status(side), side.stdout_sha256) for name, side in sides_of(row))
    fields = {"outcome": comparison.verdict, "pair": comparison.pair, "results": results} | valid_count(results)
    return fields | {"planned_results": len(SIDES)} | ({"finding": None} if comparison.verdict == "consistent" else {})
