"""The files of a case and of one attempt. The collector writes them."""

import re
from pathlib import PurePath

import msgspec
from msgspec.structs import replace

from broker.model.layout import new_id
from broker.model.pair_records import PairAttempt, PairCase
from broker.model.pairs import SIDES, Request, Row, Side, Specimen, Suite
from broker.model.records import Files, Purpose, ResultDigest, hashes, sha256, to_json
from broker.model.row_text import sides_of
from worker.pipeline.target import Evidence, SavedCase
from worker.targets.pair import judge
from worker.targets.pair.hashing import compiler_of
from worker.targets.pair.runner import PairRun, PairRunner

EXPECTED = "expected.out"
_ROW_BYTES = 2**20
_KEPT_CHARACTERS = 16_384
_KEPT_DIFFS = 100


def subject_file(stem: str, specimen: Specimen, suite: Suite) -> tuple[str, str]:
    """Return a case's file, by name and text: its source, or a request that `farm compare` takes."""
    if specimen.source is not None:
        return stem + re.sub(r"[^A-Za-z0-9.]", "_", PurePath(str(specimen.file_name)).suffix)[:20], specimen.source
    given, usual = (
        msgspec.to_builtins(replace(suite, cases=(specimen.case,)).withheld()),
        msgspec.to_builtins(Request()),
    )
    return f"{stem}.json", to_json({name: given[name] for name in usual if given[name] != usual[name]})


def record(
    runner: PairRunner,
    specimen: Specimen,
    ran: PairRun,
    programs: dict[str, str],
    purpose: Purpose,
    original: str | None = None,
) -> tuple[Evidence, PairAttempt]:
    name, text = subject_file("main", specimen, runner.suite)
    own = {name: text} | expected_file(specimen)
    attempt = PairAttempt(
        purpose=purpose,
        worker=runner.context.worker,
        compiler=compiler_of(programs, runner.suite.toolchain),
        versions=dict(programs),
        suite=runner.suite.withheld(),
        specimen=specimen.as_recorded(),
        subject=name,
        builds=ran.builds,
        row=ran.row and fitted(ran.row),
        patient_retry=ran.patient_retry and fitted(ran.patient_retry),
        doubt=ran.doubt,
        variation=ran.variation,
        error=ran.error,
        original=original,
        invalidity=runner.invalidity(specimen) if ran.finding and purpose != "original" else None,
        comparison=judge.comparison(ran.row, ran.doubt),
        finding=ran.finding,
        files=hashes(own),
    )
    folder = f"attempts/run-{new_id()}"
    files = {f"{folder}/{path}": content for path, content in (own | {"attempt.json": to_json(attempt)}).items()}
    return Evidence(folder, f"{folder}/attempt.json", files, attempt.comparison, attempt.finding), attempt


def saved_case(specimen: Specimen, suite: Suite, ran: PairRun) -> SavedCase:
    name, text = subject_file("original", specimen, suite)
    files = {name: text} | expected_file(specimen)
    case = PairCase(specimen=specimen.as_recorded(), subject=name, files=hashes(files))
    results = tuple(ResultDigest(name, judge.side_status(side), side.stdout_sha256) for name, side in sides_of(ran.row))
    fields = {
        "error": ran.error,
        "doubt": ran.doubt,
        "build_failure": judge.build_failure(ran.builds),
        "reference_sha256": None if specimen.expected is None else sha256(specimen.expected),
        "planned_results": len(SIDES),
        "valid_results": sum(result.status == "valid" for result in results),
        "results": results,
        "name": specimen.case.name,
        "row": ran.row and fitted(ran.row),
    }
    return SavedCase(files | {"case.json": to_json(case)}, fields)


def expected_file(specimen: Specimen) -> Files:
    return {} if specimen.expected is None else {EXPECTED: specimen.expected}


def fitted(row: Row) -> Row:
    if len(msgspec.json.encode(row)) <= _ROW_BYTES:
        return row
    return replace(row, aot=_cut(row.aot), jit=_cut(row.jit), diffs=row.diffs[:_KEPT_DIFFS], trimmed=True)


def _cut(side: Side) -> Side:
    return replace(side, stdout=side.stdout[:_KEPT_CHARACTERS], stderr=side.stderr[:_KEPT_CHARACTERS])
