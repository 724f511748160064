"""A pair's answers to the pipeline's questions. Its two configurations are its sides, `aot` and `jit`."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from broker.errors import FarmError, Unfit
from broker.model.messages import Answer, Examine, PairReplayed, PairWork, Reduce, ReplayPair, SingleJob, Surveyed
from broker.model.observations import Compiler
from broker.model.pairs import Specimen
from broker.model.records import Purpose, Symptom
from broker.model.row_text import sides_of
from worker.context import Context
from worker.pipeline.baseline import Faults
from worker.pipeline.examine import observe_baseline
from worker.pipeline.observe import Effort, observe
from worker.pipeline.shrinker import SearchRules, Shrinker
from worker.pipeline.target import Evidence, Examination, GateFacts, Identification, SavedCase, Target
from worker.targets.pair import evidence, generators, judge, mlir, naming
from worker.targets.pair.baseline import change_in, faults_of
from worker.targets.pair.hashing import compiler_of, identify
from worker.targets.pair.permission import Permission
from worker.targets.pair.programs import folder
from worker.targets.pair.runner import PairRun, PairRunner
from worker.targets.pair.runs import PairRuns
from worker.targets.pair.shrink import PairShrinker
from worker.targets.pair.titles import title
from worker.targets.pair.triage import triage

_SAME_PROGRAMS = "give every worker the same programs"
_ONE_RELEASE = "run one release of moonfarm everywhere"


class PairTarget(Target[PairWork, Specimen, PairRun]):
    def __init__(self, work: PairWork, context: Context) -> None:
        super().__init__(work, context)
        self._runner = PairRunner(context, work.suite, 0)
        self._uncut: Specimen | None = None
        """The case that is being reduced."""

    @classmethod
    def survey(cls, work: PairWork, context: Context) -> Surveyed:
        programs = identify(work.suite, work.suite.cases, Permission(context.allowed))
        context.check_access(work.suite.allow.access, folder(work.suite.work_dir, Path.cwd()))
        settled = PairWork(
            suite=replace(work.suite, cases=()),
            programs=programs,
            compiler=compiler_of(programs, work.suite.toolchain),
            revision=mlir.REVISION if work.suite.generator else None,
            baseline=work.baseline,
            baseline_compiler=_baseline_compiler(work, context),
        )
        return Surveyed(work=settled, versions=dict(programs))

    @classmethod
    def perform(cls, job: SingleJob, context: Context) -> Answer:
        assert isinstance(job, ReplayPair)
        programs = identify(job.suite, [job.specimen.case], Permission(context.allowed))
        runner = PairRunner(context, job.suite, job.index)
        (ran,) = observe(PairRuns(runner, job.specimen, "replay"))
        saved, attempt = evidence.record(runner, job.specimen, ran, programs, "replay")
        return PairReplayed(evidence=saved.folder, attempt=attempt, files=saved.files)

    def generate(self, job: Examine) -> Specimen:
        return generators.completed(self._admit(job), self._runner)

    def runs(
        self, program: Specimen, effort: Effort, only: Sequence[str] = (), symptom: Symptom | None = None
    ) -> PairRuns:
        return PairRuns(self._runner, program, effort)

    def symptoms(self, program: Specimen, seen: Sequence[PairRun]) -> tuple[Symptom, ...]:
        found = judge.symptoms_of_pair(seen[0], program)
        return tuple(
            replace(each, signature=naming.with_operations(each.signature, program, self.work.suite)) for each in found
        )

    def shrinker(self, job: Reduce, rules: SearchRules[Specimen]) -> PairShrinker:
        self._uncut = self._admit(job)
        return PairShrinker(self._runner, self._uncut, job.symptom, rules)

    def identify(self, symptom: Symptom, smallest: Shrinker[Any, Specimen, PairRun], best: Evidence) -> Identification:
        specimen, (ran,), first = smallest.best, smallest.seen, symptom.signature
        message = first.message.removeprefix(f"{specimen.case.name}: ") if specimen.source is None else first.message
        digest = judge.signature(first.kind, message, specimen, ran.row).constructs
        signature = naming.reduced(replace(first, constructs=digest), specimen, self.work.suite)
        return Identification(
            signature=signature,
            title=title(signature, specimen, ran.row),
            triage=triage(signature, specimen, ran.row),
            reproducer=f"{best.folder}/{evidence.subject_file('main', specimen, self.work.suite)[0]}",
            expected=None if specimen.expected is None else f"{best.folder}/{evidence.EXPECTED}",
            is_unvalidated=self._original_to_keep(specimen, ran) is not None,
        )

    def record(self, program: Specimen, seen: Sequence[PairRun], purpose: Purpose) -> Evidence:
        original = self._original_to_keep(program, seen[0])
        return evidence.record(self._runner, program, seen[0], self.work.programs, purpose, original)[0]

    def save_case(self, program: Specimen, seen: Sequence[PairRun]) -> SavedCase:
        return evidence.saved_case(program, self.work.suite, seen[0])

    def baseline(self) -> Self | None:
        if self.work.baseline is None:
            return None
        older = copy.copy(self)
        older._runner = self._runner.on(self.work.baseline)
        return older

    def faults(
        self, program: Specimen, symptom: Symptom, new: Sequence[PairRun], old: Sequence[PairRun]
    ) -> list[tuple[Faults, Faults]]:
        return [(faults_of(new[0], program, self.work.suite), faults_of(old[0], program, self.work.suite))]

    def gate_facts(self, first: Examination[Specimen, PairRun], deepest: Examination[Specimen, PairRun]) -> GateFacts:
        specimen, (new,), baseline = first.program, first.seen, self.baseline()
        assert baseline
        if new.doubt or (new.is_right and specimen.expected is not None):
            return GateFacts(is_compared=new.is_right)
        (old,) = first.on_baseline or observe_baseline(specimen, (), baseline)
        trouble = judge.build_failure(old.builds)
        if first.symptoms:
            statuses = {judge.side_status(side) for _, side in sides_of(new.row)}
            has_run_through = statuses == {"valid"} and old.row is not None
            return GateFacts("passes" in first.verdicts or has_run_through, baseline_trouble=trouble)
        change = change_in(new, old, specimen, self._runner, baseline._runner)
        is_compared = old.is_right and (new.is_right or change is not None)
        return GateFacts(is_compared, (change,) if change else (), trouble)

    def _admit(self, job: Examine | Reduce) -> Specimen:
        """Return the order's case, if this worker has the very programs that the campaign began with."""
        work = self.work
        if job.specimen is None:
            raise FarmError("an AOT/JIT order has no case", _ONE_RELEASE)
        for name, digest in identify(work.suite, [job.specimen.case], Permission(self.context.allowed)).items():
            if work.programs.get(name) != digest:
                raise Unfit(f"has another `{name}` ({digest[:12]}) than the campaign began with", _SAME_PROGRAMS)
        if (work.revision or 0) > mlir.REVISION:
            raise Unfit(
                f"has revision {mlir.REVISION} of mlir, but the campaign began with {work.revision}", _ONE_RELEASE
            )
        if job.specimen.file_name and _baseline_compiler(work, self.context) != work.baseline_compiler:
            raise Unfit("has another baseline than the campaign began with", _SAME_PROGRAMS)
        self._runner = PairRunner(self.context, work.suite, job.index)
        return job.specimen

    def _original_to_keep(self, specimen: Specimen, ran: PairRun) -> str | None:
        """Return the uncut source, if nothing has checked that its language still defines the cut one."""
        suite, uncut = self.work.suite, self._uncut.source if self._uncut else None
        is_checked = bool(suite.validators or suite.generator)
        is_cut = uncut is not None and (specimen.source or "").split() != uncut.split()
        return uncut if is_cut and not is_checked and ran.finding != "compiler-crash" else None


def _baseline_compiler(work: PairWork, context: Context) -> Compiler | None:
    if work.baseline is None:
        return None
    suite = replace(work.suite, toolchain=work.baseline)
    return compiler_of(identify(suite, suite.cases, Permission(context.allowed)), work.baseline)
