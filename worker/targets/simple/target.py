"""A target that needs only two methods: one that writes a seed's program, and one that runs it."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from msgspec.structs import replace

from broker.errors import Unfit
from broker.model.layout import new_id
from broker.model.messages import Answer, Examine, Reduce, Replay, Replayed, SimpleWork, SingleJob, Surveyed
from broker.model.observations import Compiler, Execution, Observation
from broker.model.programs import Program
from broker.model.records import (
    VARIES,
    Attempt,
    Case,
    Files,
    GenerationFacts,
    Purpose,
    Result,
    Symptom,
    hashes,
    sha256,
    to_json,
)
from broker.model.reductions import Outcome
from broker.model.settings import Generation
from worker.context import Context
from worker.pipeline.observe import Effort, observe, patient_limit
from worker.pipeline.shrinker import Candidates, SearchRules, Shrinker
from worker.pipeline.target import Evidence, Identification, SavedCase, Target
from worker.pipeline.words import WORD
from worker.reduce import text as text_passes
from worker.targets.simple import judge
from worker.targets.simple.judge import LISTING

_REPEATS: dict[Effort, int] = {"original": 6, "replay": 6, "confirmation": 16}
_NO_BUILD = Observation(command=(), timeout_ms=0, output_limit=0, status="exited", code=0)


class SimpleTarget(Target[SimpleWork, str, Result]):
    configurations: ClassVar[tuple[str, ...]]
    """The two or more ways to run a program, which must all print the same."""
    version: ClassVar[str]
    """Change it with the compilers under test. The database calls a bug fixed only on a later version."""

    @abstractmethod
    def program(self, seed: int) -> str:
        """Write a seed's program. The same seed must always give the same text."""

    @abstractmethod
    def run(self, program: str, configuration: str, timeout_ms: int) -> Observation: ...

    def __init__(self, work: SimpleWork, context: Context) -> None:
        super().__init__(work, context)
        self._compiler = Compiler(work.kind, self.version, sha256(f"{work.kind} {self.version}"))
        self._seed = 0
        if work.compiler not in (None, self._compiler):
            raise Unfit("has another version than the campaign began with", "run one release of moonfarm everywhere")

    @classmethod
    def survey(cls, work: SimpleWork, context: Context) -> Surveyed:
        return Surveyed(work=replace(work, compiler=cls(work, context)._compiler), versions={work.kind: cls.version})

    @classmethod
    def perform(cls, job: SingleJob, context: Context) -> Answer:
        assert isinstance(job, Replay)
        target, text = cls(SimpleWork(kind=job.kind, plan=job.plan), context), job.programs[0].files[LISTING]
        evidence, attempt = target._attempt(text, observe(target.runs(text, "replay")), "replay")
        return Replayed(
            evidence=evidence.folder,
            attempts=(attempt,),
            comparison=evidence.comparison,
            finding=evidence.finding,
            files=evidence.files,
        )

    def generate(self, job: Examine) -> str:
        self._seed = job.seed
        return self.program(job.seed)

    def runs(
        self, program: str, effort: Effort, only: Sequence[str] = (), symptom: Symptom | None = None
    ) -> "TextRuns":
        return TextRuns(self, program, effort)

    def symptoms(self, program: str, seen: Sequence[Result]) -> tuple[Symptom, ...]:
        return judge.symptoms_of(seen)

    def shrinker(self, job: Reduce, rules: SearchRules[str]) -> "TextShrinker":
        return TextShrinker(self, job.programs[0].files[LISTING], job.symptom, rules)

    def identify(self, symptom: Symptom, smallest: Shrinker[Any, str, Result], best: Evidence) -> Identification:
        signature = judge.with_words(symptom.signature, smallest.best)
        words = [f"`{code.removeprefix(WORD)}`" for code in signature.essence if code.startswith(WORD)]
        title = f"{' and '.join(signature.configurations)}: {signature.kind} with {', '.join(words) or 'a program'}"
        return Identification(signature, title, reproducer=f"{best.folder}/{LISTING}", expected=None)

    def record(self, program: str, seen: Sequence[Result], purpose: Purpose) -> Evidence:
        return self._attempt(program, seen, purpose)[0]

    def save_case(self, program: str, seen: Sequence[Result]) -> SavedCase:
        files = {"original.txt": program}
        case = Case(
            kind=self.work.kind,
            generation=GenerationFacts(seed=self._seed, settings=Generation(generator=self.work.kind)),
            result_protocol="text-v1",
            execution=self.work.plan,
            injected=False,
            files=hashes(files),
        )
        fields = {
            "error": self.runs(program, "original").trouble(seen),
            "doubt": VARIES if any(result.repeat for result in seen) else None,
            "planned_results": len(seen),
            "valid_results": sum(result.status == "valid" for result in seen),
            "results": judge.digests_of(seen),
        }
        return SavedCase(files | {"case.json": to_json(case)}, fields)

    def _attempt(self, text: str, seen: Sequence[Result], purpose: Purpose) -> tuple[Evidence, Attempt]:
        attempt = Attempt(
            kind=self.work.kind,
            purpose=purpose,
            worker=self.context.worker,
            compiler=self._compiler,
            versions={self.work.kind: self.version},
            result_protocol="text-v1",
            program=Program(files={LISTING: ""}),
            execution=self.work.plan,
            results=tuple(seen),
            comparison=judge.comparison_of(seen),
            finding=next((symptom.signature.kind for symptom in judge.symptoms_of(seen)), None),
            injected=False,
            files=hashes({LISTING: text}),
        )
        folder = f"attempts/run-{new_id()}"
        files = {f"{folder}/{LISTING}": text, f"{folder}/attempt.json": to_json(attempt)}
        return Evidence(folder, f"{folder}/attempt.json", files, attempt.comparison, attempt.finding), attempt


@dataclass(frozen=True)
class TextRuns:
    target: SimpleTarget
    text: str
    effort: Effort

    def first(self) -> list[Result]:
        plan = self.target.work.plan
        return [self._run(configuration, plan.run_timeout_ms) for configuration in plan.configurations]

    def is_late(self, run: Result, all_runs: Sequence[Result]) -> bool:
        return run.status == "timed-out" and any(other.status == "valid" for other in all_runs)

    def second_try(self, late: Result) -> Result:
        again = self._run(late.configuration, patient_limit(self.target.work.plan.run_timeout_ms))
        if again.status != "timed-out":
            return again
        return replace(late, status="hang", patient_retry=Execution(again.build, again.run))

    def has_hung(self, run: Result) -> bool:
        return run.status == "hang"

    def repeats_needed(self, all_runs: Sequence[Result]) -> int:
        return _REPEATS.get(self.effort, 0) if judge.symptoms_of(all_runs) else 0

    def repeat(self, run: Result) -> Result:
        if run.status not in ("valid", "runtime-crash") or run.run is None:
            return run
        again = self._run(run.configuration, run.run.timeout_ms)
        has_varied = (again.status, again.stdout) != (run.status, run.stdout)
        return replace(run, status="varies", repeat=again.run) if has_varied else run

    def trouble(self, all_runs: Sequence[Result]) -> str | None:
        spoiled = (run for run in all_runs if run.status == "host-error")
        return next((f"{run.name}: {run.run.stderr[:500] or 'it was killed'}" for run in spoiled if run.run), None)

    def _run(self, configuration: str, timeout_ms: int) -> Result:
        self.target.context.stop_if_abandoned()
        run = self.target.run(self.text, configuration, timeout_ms)
        return Result(configuration=configuration, status=judge.status_of(run), build=_NO_BUILD, run=run)


class TextShrinker(Shrinker[str, str, Result]):
    def __init__(self, target: SimpleTarget, text: str, symptom: Symptom, rules: SearchRules[str]) -> None:
        super().__init__(symptom, Candidates(text, text_passes.space_around(text), str, text_passes.COST_MODEL), rules)
        self._target = target

    def test(self, program: str) -> Outcome:
        results = self._target.runs(program, "search").first()
        # The search has no time to prove each hang. The confirmation does.
        hasty = [replace(each, status="hang") if each.status == "timed-out" else each for each in results]
        return "kept" if self.is_confirmed_by(hasty) else "lost"

    def observe_best(self) -> Sequence[Result]:
        return observe(self._target.runs(self.best, "best"))

    def is_confirmed_by(self, seen: Sequence[Result]) -> bool:
        return judge.is_shown(self.symptom.signature, seen)

    def best_files(self) -> Files:
        return {LISTING: self.best}
