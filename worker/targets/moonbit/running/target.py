"""MoonBit's answers to the pipeline's questions."""

import copy
import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from broker.model.messages import (
    Answer,
    Examine,
    MoonBitWork,
    Reduce,
    ReduceGiven,
    Replay,
    ReplayPackage,
    SingleJob,
    Surveyed,
)
from broker.model.programs import Program, Programs
from broker.model.records import REFERENCE, Purpose, Result, Symptom, split_name
from worker.context import Context
from worker.pipeline.baseline import Faults
from worker.pipeline.examine import examination_of
from worker.pipeline.observe import Effort
from worker.pipeline.shrinker import SearchRules, Shrinker
from worker.pipeline.target import Evidence, Examination, GateFacts, Identification, SavedCase, Target
from worker.pipeline.unfinished import unfinished
from worker.settings import cache_folder
from worker.targets.moonbit.generators import source_named
from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.protocol import Generated
from worker.targets.moonbit.generators.text_reduction import text_form, tidied
from worker.targets.moonbit.identity import MoonBitIdentity, as_found_in, title, triage, trigger
from worker.targets.moonbit.identity.ownership import ownership_of_build, ownership_of_rewrite
from worker.targets.moonbit.running.call_tests import form_of_test
from worker.targets.moonbit.running.changes import confirmed_changes
from worker.targets.moonbit.running.clipping import fitted
from worker.targets.moonbit.running.evidence import gather, saved_case
from worker.targets.moonbit.running.facts import facts_of
from worker.targets.moonbit.running.faults import faults_of
from worker.targets.moonbit.running.fitness import decline_if_unusable
from worker.targets.moonbit.running.known_failures import KnownFailures
from worker.targets.moonbit.running.preserving import with_one_control
from worker.targets.moonbit.running.replay import replay, replay_package
from worker.targets.moonbit.running.runner import runners_for
from worker.targets.moonbit.running.runs import ProgramRuns
from worker.targets.moonbit.running.saving import EXPECTED, listing_name
from worker.targets.moonbit.running.searching import SearchingCompiler, symptoms_seen
from worker.targets.moonbit.running.shrink_given import reduce_given
from worker.targets.moonbit.running.shrinker import ProgramShrinker
from worker.targets.moonbit.running.slot import refuse_foreign_code
from worker.targets.moonbit.running.survey import open_campaign
from worker.targets.moonbit.running.symptoms import signatures_of
from worker.targets.moonbit.running.unmasking import stops_among, without_stopping_probes
from worker.targets.moonbit.toolchains.protocol import Strictness

Subject = Generated | Programs
"""A sample's programs with what their generator knows of them, or a reduction's programs by themselves."""


class MoonBitTarget(Target[MoonBitWork, Subject, Result]):
    identity = MoonBitIdentity()

    def __init__(self, work: MoonBitWork, context: Context) -> None:
        super().__init__(work, context)
        context.check_access(work.plan.allow, Path.cwd())
        self._source = source_named(work.generation.generator, work.revision)
        self._runner, self._baseline_runner = runners_for(work, context)

    @classmethod
    def survey(cls, work: MoonBitWork, context: Context) -> Surveyed:
        context.check_access(work.plan.allow, Path.cwd())
        return open_campaign(work, context, cache_folder() / "canaries")

    @classmethod
    def perform(cls, job: SingleJob, context: Context) -> Answer:
        assert isinstance(job, Replay | ReplayPackage | ReduceGiven)
        context.check_access(job.plan.allow, Path.cwd())
        refuse_foreign_code(context, job.programs if isinstance(job, Replay) else (job.program,))
        if isinstance(job, ReplayPackage):
            return replay_package(job, context)
        return replay(job, context) if isinstance(job, Replay) else reduce_given(job, context)

    def generate(self, job: Examine) -> Generated:
        if job.searched:
            refuse_foreign_code(self.context, job.searched.programs)
            return Generated(job.searched.programs, job.searched.facts)
        refuse_foreign_code(self.context, (job.subject,) if job.subject else ())
        # A gate repeats every failed build, since it may not pass on a guess.
        if self._baseline_runner is None:
            known = self.context.kept(KnownFailures)
            for bug in job.known:
                known.add(self._runner.toolchain.compiler, bug.kind, bug.message)
            self._runner = dataclasses.replace(self._runner, known_failures=known)
        return self._source.search(job, self.work, SearchingCompiler(self._runner, job.seconds, self._baseline_runner))

    def runs(
        self, program: Subject, effort: Effort, only: Sequence[str] = (), symptom: Symptom | None = None
    ) -> ProgramRuns:
        programs = _programs(program)
        if effort == "confirmation":
            # Running out of steps is only a suspicion. The clock settles it.
            programs = tuple(replace(each, steps=None) for each in programs)
        runs = ProgramRuns(
            self._runner, programs, Strictness.SEARCH if effort == "search" else Strictness.VERDICT, only
        )
        if symptom:
            runs.witnesses = (symptom.result, symptom.against, *symptom.controls)
        if symptom and effort == "confirmation":
            runs.without_shortcuts = _decisive_configurations(symptom, _member(programs, symptom))
        return runs

    def symptoms(self, program: Subject, seen: Sequence[Result]) -> tuple[Symptom, ...]:
        assert isinstance(program, Generated)
        symptoms = symptoms_seen(program, seen)
        decline_if_unusable(
            self._runner, seen, [each for each in symptoms if each.configuration not in self.work.broken]
        )
        return symptoms

    def shrinker(self, job: Reduce, rules: SearchRules[Subject]) -> Shrinker[Any, Any, Result]:
        refuse_foreign_code(self.context, job.programs)
        if call_test := job.programs[0].call_test_named(job.symptom.test):
            return ProgramShrinker([self._runner], form_of_test(job.programs[0], call_test), job.symptom, rules)
        programs = tuple(replace(each, call_tests=()) for each in job.programs)
        form = self._source.form_on(SearchingCompiler(self._runner), programs, job.symptom)
        form = form or self._source.form(programs, job.seed, self.work.generation, job.symptom.probe)
        form = form or dataclasses.replace(text_form(programs, job.symptom), tidy=tidied)
        return ProgramShrinker([self._runner], form, job.symptom, rules)

    def identify(self, symptom: Symptom, smallest: Shrinker[Any, Subject, Result], best: Evidence) -> Identification:
        programs, results = _programs(smallest.best), smallest.seen
        program = _member(programs, symptom)
        found = signatures_of(symptom.signature, results, program)
        signatures = [as_found_in(symptom.signature, each) for each in found]
        records = [path for path in best.files if path.endswith("/attempt.json")]
        attempt = records[programs.index(program)].removesuffix("/attempt.json")
        is_minimal, focus = smallest.stop_reason == "minimal", self.work.generation.focus
        known = signatures[0] if is_minimal else unfinished(signatures[0], program.listing)
        facts = facts_of(known, results, program)
        of_any_code = ownership_of_build(symptom) or ownership_of_rewrite(program)
        return Identification(
            signature=signatures[0],
            aliases=tuple(signatures[1:]),
            trigger=() if program.call_tests else trigger(program.listing),
            title=title(facts),
            triage=triage(facts),
            reproducer=f"{attempt}/{listing_name(program)}",
            expected=None if program.expected is None else f"{attempt}/{EXPECTED}",
            generator=self.work.generation.generator,
            is_off_focus=bool(focus) and not is_in_focus(program.listing, focus),
            ownership=facts.ownership or (of_any_code if self.work.subject_name else None),
        )

    def record(self, program: Subject, seen: Sequence[Result], purpose: Purpose) -> Evidence:
        return gather(self._runner, _programs(program), seen, purpose)[0]

    def save_case(self, program: Subject, seen: Sequence[Result]) -> SavedCase:
        assert isinstance(program, Generated)
        return saved_case(self.work.plan, program, seen)

    def baseline(self) -> Self | None:
        if self._baseline_runner is None:
            return None
        older = copy.copy(self)
        older._runner, older._baseline_runner = self._baseline_runner, None
        return older

    def faults(
        self, program: Subject, symptom: Symptom, new: Sequence[Result], old: Sequence[Result]
    ) -> list[tuple[Faults, Faults]]:
        return faults_of(_member(_programs(program), symptom), symptom, new, old)

    def without_old_bugs(self, examination: Examination[Subject, Result]) -> Generated | None:
        def is_stopped(generated: Generated, configuration: str) -> bool:
            alone = examination_of(generated, self, [configuration])
            return bool(stops_among(alone.symptoms)) and alone.has_only_old_bugs

        assert isinstance(examination.program, Generated)
        return without_stopping_probes(examination.program, examination.symptoms, is_stopped)

    def gate_facts(self, first: Examination[Subject, Result], deepest: Examination[Subject, Result]) -> GateFacts:
        assert isinstance(first.program, Generated) and self._baseline_runner
        has_two_answers = sum(result.status == "valid" for result in deepest.seen) > 1
        # A batch has compared other programs than the one that it hands in.
        is_batch = source_named(first.program.facts.settings.generator).needs_a_compiler
        return GateFacts(
            is_compared=has_two_answers or is_batch or "passes" in deepest.verdicts,
            changes=confirmed_changes(first.program.suspected_changes, self._runner, self._baseline_runner),
        )

    def baseline_results(self, old: Sequence[Result]) -> tuple[Result, ...]:
        return fitted(old)


def _programs(subject: Subject) -> Programs:
    return subject.programs if isinstance(subject, Generated) else subject


def _member(programs: Programs, symptom: Symptom) -> Program:
    return next(program for program in programs if program.member == symptom.member)


def _decisive_configurations(symptom: Symptom, program: Program) -> set[str]:
    """Return those whose word makes the finding: one that fails and, if no right output is known, another."""
    others = () if program.expected is not None else (symptom.against, *with_one_control(symptom).controls[:1])
    return {split_name(name)[1] for name in (symptom.result, *others) if name and name != REFERENCE}
