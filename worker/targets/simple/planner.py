"""The coordinator's side of any simple target: its orders, its reports, its replays and its audit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from broker import folder
from broker.errors import FarmError
from broker.model.campaign import Campaign
from broker.model.messages import Reduce, Replay, Replayed, SimpleWork, Work
from broker.model.programs import Program
from broker.model.records import Attempt, Case, Sample, Signature
from broker.model.reductions import Reduction
from broker.model.routing import Needs, Offer
from broker.model.settings import Plan
from broker.model.task import Task
from worker.pipeline.judge import compare
from worker.planning.audit import AuditedRecord, CaseAudit, valid_count
from worker.planning.inspection import FILES, VERDICTS
from worker.planning.planner import Planner
from worker.planning.recording import Behaviour, Description, Executor, Recording, ReplayResult, SavedProgram, refusal
from worker.targets.simple import judge
from worker.targets.simple.judge import LISTING
from worker.targets.simple.target import SimpleTarget

_ORIGINAL = "original.txt"


@dataclass(frozen=True)
class SavedText(SavedProgram):
    work: SimpleWork
    text: str

    def rerun(self, overrides: Sequence[str], executor: Executor) -> ReplayResult:
        job = Replay(kind=self.work.kind, plan=self.work.plan, programs=_programs(self.text))
        if not isinstance(answer := executor.perform(job, Needs()), Replayed):
            raise refusal(answer)
        (attempt,) = answer.attempts
        recording = TextRecording(attempt, self.text, None)
        return ReplayResult(
            comparison=answer.comparison,
            finding=answer.finding,
            behaviours=recording.behaviours(),
            results=tuple({"configuration": r.name, "status": r.status, "stdout": r.stdout} for r in attempt.results),
            error=next((f"{r.name} could not be run" for r in attempt.results if r.status == "host-error"), None),
            recording=recording,
            evidence=answer.evidence,
            files=answer.files,
        )

    def order_reduction(
        self, fresh: Recording[Attempt], failure: Signature, overrides: Sequence[str], case: Path | None
    ) -> Reduce:
        symptom = next(each for each in judge.symptoms_of(fresh.attempt.results) if each.signature.kind == failure.kind)
        return Reduce(
            work=self.work, index=0, seed=0, ordinal=0, symptom=symptom, limit=0, programs=_programs(self.text)
        )


class TextRecording(Recording[Attempt]):
    def behaviours(self) -> tuple[Behaviour, ...]:
        return tuple(
            Behaviour((each.name,), each.stdout or "", None if each.status == "valid" else each.status)
            for each in self.attempt.results
        )

    def description(self, failing_configuration: str) -> Description:
        notes = ("To see it again, give its case folder to:",)
        return Description(self.source, "text", None, self.behaviours(), notes, ("farm replay",), self.note)

    def statuses(self) -> dict[str, str]:
        answer = "differs" if self.attempt.comparison.verdict == "difference" else "valid"
        return {each.name: answer if each.status == "valid" else each.status for each in self.attempt.results}

    def failures_like(self, known: Signature) -> list[Signature]:
        return [known] if judge.is_shown(known, self.attempt.results) else []

    def saved(self, tonight: Work | None) -> SavedText:
        return SavedText(SimpleWork(kind=self.attempt.kind, plan=self.attempt.execution), self.source)


class TextAudit(CaseAudit[SimpleWork, AuditedRecord]):
    def check_verdict(self) -> None:
        results = self._sample.results
        verdict = compare([(r.name, r.stdout_sha256 if r.status == "valid" else None) for r in results], None).verdict
        self._inspection.expect(VERDICTS, self._sample_file, self._sample, {"outcome": verdict} | valid_count(results))

    def _readers(self) -> dict[str, Callable[[str, str], AuditedRecord | None]]:
        return {"attempt": self._read_attempt}

    def _read_attempt(self, path: str, file: str) -> AuditedRecord | None:
        if (attempt := self._inspection.load(FILES, file, Attempt)) is None:
            return None
        self._inspection.verify(FILES, file, path, attempt.files)
        self._inspection.expect(VERDICTS, file, attempt, {"comparison": judge.comparison_of(attempt.results)})
        return AuditedRecord(file, attempt, attempt.files.get(LISTING, ""))

    def _check_original(self, original: AuditedRecord, case_file: str) -> None:
        if case := self._inspection.load(FILES, case_file, Case):
            results = original.record.results
            self._check_case(case_file, case.files, _ORIGINAL, original)
            self._check_sample(original, {"results": judge.digests_of(results), "symptoms": judge.symptoms_of(results)})

    def _shows(self, reduction: Reduction, again: AuditedRecord) -> bool:
        return judge.is_shown(reduction.target.signature, again.record.results)


class SimplePlanner(Planner[SimpleWork]):
    attempt = Attempt
    recording = TextRecording
    audit = TextAudit

    def __init__(self, target: type[SimpleTarget]) -> None:
        self.target = target
        self.label = f"a {target.__name__}"
        self._configurations = target.configurations

    def work_for(self, campaign: Campaign, offers: Sequence[Offer], *, is_local: bool) -> SimpleWork:
        if campaign.baseline:
            raise FarmError(f"`{campaign.kind}` has no older toolchain to compare with", "leave out the baseline")
        return SimpleWork(kind=campaign.kind, plan=Plan(toolchain=campaign.kind, configurations=self._configurations))

    def runs_with(self, work: SimpleWork, version: str) -> str:
        return f"{work.kind} ({version}) on {', '.join(work.plan.configurations)}"

    def to_reduce(self, job: Reduce, work: SimpleWork, root: Path, task: Task, sample: Sample) -> Reduce:
        return replace(job, programs=_programs(self.open_saved(root / str(sample.case), None).text))

    def failing_source(self, root: Path, sample: Sample, ordinal: int) -> str:
        return _ORIGINAL

    def open_saved(self, case: Path, record: Path | None) -> SavedText:
        saved = folder.load(record, Attempt) if record else folder.load(case / "case.json", Case)
        base, name = (record.parent, LISTING) if record else (case, _ORIGINAL)
        text = folder.verified_text(base, name, saved.files.get(name))
        return SavedText(SimpleWork(kind=saved.kind, plan=saved.execution), text, case=case)


def _programs(text: str) -> tuple[Program, ...]:
    return (Program(files={LISTING: text}),)
