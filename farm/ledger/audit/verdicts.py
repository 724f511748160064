"""What each record's verdict must be, worked out again from its raw observations. Pure."""

from collections.abc import Sequence
from itertools import chain, repeat

from msgspec.structs import replace

from broker.aotjit import SIDES, Row, Suite
from broker.messages import MoonBitWork, Subject
from broker.observations import Execution
from broker.records import Attempt, Comparison, PairAttempt, Protocol, Result, ResultDigest, Sample, Symptom, sha256
from worker.aotjit import judge as pair_judge
from worker.aotjit.diffs import differences
from worker.aotjit.judge import side_status, symptoms_of_pair
from worker.differential.judge import baseline_of, compare, host_error, status_of
from worker.differential.symptoms import finding_of, symptoms_of

Fields = dict[str, object]
_GROUP_SIZE = 3


def subject_of(protocol: Protocol, expected: str | None) -> Subject:
    return Subject(sources=(), expected=expected, protocol=protocol, known_valid=True)


def rejudged(attempt: Attempt, member: str | None = None) -> list[Result]:
    """Its results, with the statuses that their observations give."""
    return [
        replace(
            r,
            member=member,
            status=status_of(Execution(r.build, r.run, r.diagnosis), attempt.result_protocol, r.patient_retry),
        )
        for r in attempt.results
    ]


def digests(results: Sequence[Result]) -> tuple[ResultDigest, ...]:
    return tuple(
        ResultDigest(r.name, r.status, (r.run.whole_stdout_sha256 or sha256(r.run.stdout)) if r.run else None)
        for r in results
    )


def of_results(results: Sequence[Result], subject: Subject) -> Fields:
    """For an attempt or a group."""
    fields: Fields = {"comparison": _compared(digests(results), _digest(subject.expected))}
    if not is_trimmed(results):
        fields["finding"] = finding_of(results, subject)
    return fields


def of_kept_sample(sample: Sample, results: Sequence[Result], subject: Subject, work: MoonBitWork) -> Fields:
    fields: Fields = {
        "results": digests(results),
        "reference_sha256": _digest(subject.expected),
        "baseline": baseline_of(results, work.plan.baseline),
    }
    if not is_trimmed(results):
        fields |= {"symptoms": with_constructs_of(sample, symptoms_of(results, subject)), "error": host_error(results)}
    return fields


def is_trimmed(results: Sequence[Result]) -> bool:
    """Then only the digests are whole."""
    return any(result.build.trimmed or (result.run and result.run.trimmed) for result in results)


def pair_symptoms(attempt: PairAttempt) -> tuple[Symptom, ...]:
    return symptoms_of_pair(attempt, replace(attempt.specimen, source="" if attempt.specimen.file_name else None))


def with_constructs_of(sample: Sample, symptoms: Sequence[Symptom]) -> tuple[Symptom, ...]:
    """Constructs come from the generator's tree, which is not saved."""
    stated = chain((symptom.signature.constructs for symptom in sample.symptoms), repeat(()))
    return tuple(replace(s, signature=replace(s.signature, constructs=next(stated))) for s in symptoms)


def of_sample(sample: Sample, work: MoonBitWork) -> Fields:
    """From its own statuses and digests, which is all that is left of a case that was dropped."""
    comparison = _compared(sample.results, sample.reference_sha256)
    planned = len(work.plan.configurations) * (_GROUP_SIZE if work.plan.equivalent_variants else 1)
    outcome = comparison.verdict if len(sample.results) == planned else "incomplete"
    fields = {"outcome": outcome, "pair": comparison.pair, "planned_results": planned} | _valid(sample.results)
    if outcome != "consistent":
        return fields
    baseline = replace(sample.baseline, accepted=True) if sample.baseline and work.plan.baseline else None
    return fields | {"finding": None, "symptoms": (), "error": None, "baseline": baseline}


def of_row(row: Row, suite: Suite) -> Fields:
    """Side effects are compared on the worker and not saved, so those diffs stand as they are."""
    effects = tuple(diff for diff in row.diffs if diff.field == "sideEffects")
    diffs = row.diffs if row.trimmed else (*differences(row.aot, row.jit, suite), *effects)
    fields: Fields = {"diffs": diffs, "match": not diffs, "first_mismatch": diffs[0].name if diffs else None}
    for name, side in zip(SIDES, (row.aot, row.jit), strict=True):
        if side.stdout_encoding == "utf8" and not (row.trimmed or side.stdout_truncated):
            fields[name] = replace(side, stdout_sha256=sha256(side.stdout), stdout_bytes=len(side.stdout.encode()))
    return fields


def of_pair_attempt(attempt: PairAttempt) -> Fields:
    if attempt.row is None and not attempt.builds:
        return {"row": "a row, or the build that failed"}
    finding = pair_judge.finding(attempt.builds, attempt.row, attempt.patient_retry)
    return {"comparison": _pair_comparison(attempt.row), "finding": finding}


def of_pair_sample(sample: Sample) -> Fields:
    row, comparison = sample.row, _pair_comparison(sample.row)
    sides = zip(SIDES, (row.aot, row.jit), strict=True) if row else ()
    results = tuple(ResultDigest(name, side_status(side), side.stdout_sha256) for name, side in sides)
    fields = {"outcome": comparison.verdict, "pair": comparison.pair, "results": results} | _valid(results)
    return fields | {"planned_results": len(SIDES)} | ({"finding": None} if comparison.verdict == "consistent" else {})


def _pair_comparison(row: Row | None) -> Comparison:
    verdict = pair_judge.verdict(row)
    return Comparison(verdict, SIDES if verdict == "difference" else None)


def _compared(results: Sequence[ResultDigest], reference: str | None) -> Comparison:
    return compare([(r.name, r.stdout_sha256 if r.status == "valid" else None) for r in results], reference)


def _valid(results: Sequence[ResultDigest]) -> Fields:
    return {"valid_results": sum(result.status == "valid" for result in results)}


def _digest(text: str | None) -> str | None:
    return None if text is None else sha256(text)
