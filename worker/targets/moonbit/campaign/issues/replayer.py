"""Put a tracker's issues through the compilers, one compiler after another, since each is slow to start."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from broker.errors import FarmError
from broker.model.observations import Compiler
from broker.model.programs import Program, one_file
from worker.planning.issues import IssueMatch, IssueText, IssueTrial, KnownReproducer, OtherRelease
from worker.planning.recording import Executor
from worker.targets.moonbit.campaign.issues.conclusion import IssueEvidence, ProgramEvidence, conclude, on_compiler
from worker.targets.moonbit.campaign.issues.programs import programs_in
from worker.targets.moonbit.campaign.issues.replaying import ConfinedRuns, ProgramRun
from worker.targets.moonbit.campaign.issues.same_call import matches_by_call
from worker.targets.moonbit.campaign.issues.same_failure import matches_by_failure
from worker.targets.moonbit.campaign.issues.stated import stated_failure
from worker.targets.moonbit.campaign.saved import ProgramRecording
from worker.targets.moonbit.campaign.workaround import installed_releases
from worker.targets.moonbit.project.portability import foreign_part
from worker.targets.moonbit.syntax import tokenize


@dataclass(frozen=True)
class MoonBitIssues:
    executor: Executor
    overrides: Sequence[str]
    show_step: Callable[[str], None]

    @cached_property
    def _today(self) -> ConfinedRuns:
        return ConfinedRuns(self.executor, self.overrides)

    def compiler(self) -> Compiler:
        return self._today.compiler

    def installed(self) -> Sequence[str]:
        return installed_releases()

    def try_all(
        self, issues: Sequence[IssueText], known: Sequence[KnownReproducer], others: Sequence[OtherRelease]
    ) -> list[IssueTrial]:
        by_code = {_code_of(each.recording.source): each for each in known if _program_of(each).is_one_file}
        gathered = [_read(issue, by_code) for issue in issues]
        self._replay(gathered, self._today, known, None)
        for release in others:
            if undecided := [each for each in gathered if _may_gain_from_another_compiler(each)]:
                self._replay(undecided, ConfinedRuns(self.executor, self.overrides, release.toolchain), known, release)
        return list(map(conclude, gathered))

    def _replay(
        self,
        issues: Sequence[IssueEvidence],
        runs: ConfinedRuns,
        known: Sequence[KnownReproducer],
        release: OtherRelease | None,
    ) -> None:
        """Run the issues' programs on today's compiler, or else on that release, and note what they show."""
        with_programs = [issue for issue in issues if issue.programs]
        which = "issues that do not fail today" if release else "issues that have a program"
        for number, issue in enumerate(with_programs, 1):
            self.show_step(f"replaying the {which} on {runs.plan.toolchain}: {number} of {len(with_programs)}")
            for program in issue.programs:
                try:
                    run = runs.run_first_accepted(program.spellings)
                    if release is None:
                        program.today = run
                    elif release.is_older:
                        program.older.append(run)
                    matches = _matches(run, self._possible(known, program) if release else known, runs)
                except FarmError as error:
                    issue.skipped.append(
                        f"{program.subject} met an error on {runs.plan.toolchain}: {error.cause.rstrip('.')}"
                    )
                    continue
                program.shows_a_finding |= bool(matches) and release is None
                for finding, reproducer, words in matches:
                    evidence = f"{on_compiler(run)}, {program.subject} {words}"
                    issue.matches.setdefault(finding, IssueMatch(finding, reproducer, evidence))

    def _possible(self, known: Sequence[KnownReproducer], program: ProgramEvidence) -> list[KnownReproducer]:
        """Leave out the findings that fail today if this program works today. What cured it has not cured them."""
        is_cured = program.today is not None and program.today.works
        return [each for each in known if not (is_cured and self.compiler().sha256 in each.failed_on)]


def _read(issue: IssueText, known_by_code: dict[tuple[str, ...], KnownReproducer]) -> IssueEvidence:
    programs, skipped = programs_in(issue)
    evidence = IssueEvidence(stated_failure(issue), [], skipped)
    for source in programs:
        program = ProgramEvidence(source, list(map(one_file, source.spellings)))
        code = _code_of(source.spellings[0])
        if same := known_by_code.get(code):
            # The finding knows its right output, which the issue's text does not give.
            program.spellings = [_program_of(same)]
            words = f"The program in {source.place} is the finding's own reproducer."
            evidence.matches[same.finding] = IssueMatch(same.finding, same.id, words)
        if "extern" in code or foreign_part(program.spellings[0]):
            evidence.skipped.append(f"{program.subject} has foreign code, which is never run")
        else:
            evidence.programs.append(program)
    return evidence


def _matches(run: ProgramRun, known: Sequence[KnownReproducer], runs: ConfinedRuns) -> list[IssueMatch]:
    if run.is_refused:
        return []
    return [*matches_by_call(run.program, known, runs)] or [*matches_by_failure(run, known, runs)]


def _may_gain_from_another_compiler(issue: IssueEvidence) -> bool:
    has_failed_before = any(run.symptoms for each in issue.programs for run in each.older)
    return bool(issue.programs) and not issue.fails_today and not (has_failed_before and issue.matches)


def _program_of(known: KnownReproducer) -> Program:
    assert isinstance(known.recording, ProgramRecording)
    return known.recording.program


def _code_of(text: str) -> tuple[str, ...]:
    return tuple(token.text for token in tokenize(text) if not token.is_layout)
