"""Run what was saved again, and say how it went in words that fit every kind of campaign."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from broker.aotjit import SIDES, Row
from broker.errors import FarmError
from broker.messages import Answer, Declined, Failed, PairReplayed, Replay, Replayed, ReplayPair
from broker.observations import Compiler
from broker.records import Attempt, Comparison, Files, FindingKind, PairAttempt, Seal, hashes, to_json
from farm.collector.summary import exit_status
from farm.config.load import override_execution, override_suite
from farm.replay.places import Place
from farm.replay.saved import Replayable, SavedPair
from farm.report.dossier import Behaviour, behaviour_of, pair_behaviours
from worker.aotjit.judge import side_status
from worker.differential.judge import host_error


@dataclass(frozen=True)
class Rerun:
    comparison: Comparison
    finding: FindingKind | None
    behaviours: tuple[Behaviour, ...]
    results: tuple[dict[str, str | None], ...]
    """As `--json` shows them."""
    expected: str | None
    row: Row | None
    error: str | None
    attempt: Attempt | PairAttempt
    """Of a group, the first."""
    evidence: str
    files: Files

    @property
    def compiler(self) -> Compiler:
        return self.attempt.compiler

    @property
    def exit_status(self) -> int:
        verdict = self.comparison.verdict
        return exit_status(self.error is not None, verdict == "difference", verdict == "incomplete")

    @property
    def sealed_files(self) -> Files:
        own = {path.rpartition("/")[2]: text for path, text in self.files.items() if path.startswith(self.evidence)}
        return self.files | {f"{self.evidence}/seal.json": to_json(Seal(files=hashes(own)))}

    def version_notes(self, saved: dict[str, str | None] | None) -> Iterator[str]:
        for name, now in self.attempt.versions.items():
            then = (saved or {}).get(name)
            if now is None:
                yield f"the version of {name} is unknown"
            elif then not in (None, now):
                yield f"{name} has changed since this was saved: it was {then}, and is {now}"


def rerun(saved: Replayable | SavedPair, overrides: Sequence[str], place: Place) -> Rerun:
    job: Replay | ReplayPair
    if isinstance(saved, SavedPair):
        job = ReplayPair(suite=override_suite(saved.suite, overrides), specimen=saved.specimen, index=saved.index)
    else:
        job = Replay(plan=place.settle(override_execution(saved.execution, overrides)), subject=saved.subject)
    return read_answer(job, place.perform(job))


def read_answer(job: Replay | ReplayPair, answer: Answer) -> Rerun:
    match job, answer:
        case Replay(), Replayed() if len(answer.attempts) == len(job.subject.sources):
            return _of_program(job, answer)
        case ReplayPair(), PairReplayed():
            return _of_pair(answer)
        case _, Failed() | Declined():
            raise FarmError(answer.cause, answer.cure)
        case _:
            raise FarmError("the worker's answer does not fit its order", "run one release of moonfarm everywhere")


def _of_program(job: Replay, answer: Replayed) -> Rerun:
    pairs = zip(job.subject.sources, answer.attempts, strict=True)
    results = [replace(result, member=source.member) for source, attempt in pairs for result in attempt.results]
    return Rerun(
        comparison=answer.comparison,
        finding=answer.finding,
        behaviours=tuple(behaviour_of(result, [result.name]) for result in results),
        results=tuple({"configuration": r.name, "status": r.status, "stdout": r.stdout} for r in results),
        expected=job.subject.expected,
        row=None,
        error=host_error(results),
        attempt=answer.attempts[0],
        evidence=answer.evidence,
        files=answer.files,
    )


def _of_pair(answer: PairReplayed) -> Rerun:
    attempt, row = answer.attempt, answer.attempt.row
    sides = zip(SIDES, (row.aot, row.jit), strict=True) if row else ()
    unstarted = next((build.stderr for build in attempt.builds if build.status == "host-error"), None)
    return Rerun(
        comparison=attempt.comparison,
        finding=attempt.finding,
        behaviours=tuple(pair_behaviours(attempt)),
        results=tuple({"configuration": name, "status": side_status(s), "stdout": s.stdout} for name, s in sides),
        expected=None,
        row=row,
        error=row.error.message if row and row.error else unstarted,
        attempt=attempt,
        evidence=answer.evidence,
        files=answer.files,
    )
