"""A reproducer's own copy of its program: how it is made, read, and run again."""

import msgspec
from msgspec.structs import asdict, replace

from broker.aotjit import SIDES
from broker.messages import Source, Subject
from broker.records import Attempt, PairAttempt, Signature, sha256, to_json
from farm.config.campaign import ExecutionSettings
from farm.findings.rows import Program, Reproducer
from farm.replay.saved import Replayable, SavedPair
from farm.report.dossier import Dossier, Exhibit, dossier_of
from worker.aotjit.judge import side_status
from worker.differential.symptoms import symptoms_of

RIGHT = "right"


def program_of(exhibit: Exhibit, kind: str, suite: str | None, *, known_valid: bool = True) -> Program:
    return Program(
        id=sha256(to_json((kind, suite, exhibit.source)))[:10],
        source=exhibit.source,
        expected=exhibit.expected,
        known_valid=known_valid,
        attempt=msgspec.json.encode(exhibit.attempt).decode(),
        note=exhibit.note,
    )


def attempt_of(reproducer: Reproducer, program: Program) -> Attempt | PairAttempt:
    if reproducer.suite is None:
        return msgspec.json.decode(program.attempt, type=Attempt)
    return msgspec.json.decode(program.attempt, type=PairAttempt)


def stored_dossier(reproducer: Reproducer, program: Program) -> Dossier:
    exhibit = Exhibit(attempt_of(reproducer, program), program.source, program.expected, program.note)
    return dossier_of(exhibit, reproducer.signatures[0].configurations[0])


def replayable(reproducer: Reproducer, program: Program) -> Replayable | SavedPair:
    attempt = attempt_of(reproducer, program)
    if isinstance(attempt, PairAttempt):
        specimen = replace(attempt.specimen, source=program.source) if attempt.specimen.file_name else attempt.specimen
        return SavedPair(attempt.suite, specimen, attempt.row.index - 1 if attempt.row else 0, None, attempt.versions)
    execution = replace(ExecutionSettings(**asdict(attempt.execution)), toolchain="auto", equivalent_variants=False)
    return Replayable(_subject(attempt, program), execution)


def failures_of(attempt: Attempt, program: Program) -> list[Signature]:
    return [symptom.signature for symptom in symptoms_of(attempt.results, _subject(attempt, program))]


def cells_of(attempt: Attempt | PairAttempt, program: Program) -> dict[str, str]:
    """For each configuration, `right` or what went wrong."""
    statuses: dict[str, str]
    if isinstance(attempt, Attempt):
        statuses = {result.configuration: result.status for result in attempt.results}
        statuses |= {name: failure.kind for failure in failures_of(attempt, program) for name in failure.configurations}
    elif attempt.row:
        statuses = dict(zip(SIDES, map(side_status, (attempt.row.aot, attempt.row.jit)), strict=True))
        statuses |= dict.fromkeys(SIDES, "differs") if attempt.finding == "wrong-output" else {}
    else:
        statuses = {"aot": attempt.finding or "rejected"}
    return {name: RIGHT if status == "valid" else status for name, status in statuses.items()}


def _subject(attempt: Attempt, program: Program) -> Subject:
    sources = (Source(text=program.source),)
    return Subject(
        sources=sources, expected=program.expected, protocol=attempt.result_protocol, known_valid=program.known_valid
    )
