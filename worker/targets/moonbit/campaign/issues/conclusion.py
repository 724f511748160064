"""Conclude from an issue's runs whether it fails today. A program that works is no proof of a fix."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from broker.model.programs import Program
from broker.model.settings import Configuration
from broker.text import compiler_words
from worker.planning.issues import IssueMatch, IssueTrial
from worker.targets.moonbit.campaign.issues.programs import DESCRIPTION, IssueProgram
from worker.targets.moonbit.campaign.issues.replaying import ProgramRun
from worker.targets.moonbit.campaign.issues.stated import StatedFailure

NO_PROGRAM = "It has no program."
_QUOTED = {"compiler-crash": "a crash of the compiler", "invalid-artifact": "invalid code", "runtime-crash": "a trap"}


@dataclass
class ProgramEvidence:
    """All that is known of one of an issue's programs."""

    source: IssueProgram
    spellings: Sequence[Program]
    today: ProgramRun | None = None
    older: list[ProgramRun] = field(default_factory=list)
    shows_a_finding: bool = False
    """Whether it has matched a finding on today's compiler."""

    @property
    def subject(self) -> str:
        return f"the {'call' if self.source.form == 'inline' else 'program'} in {self.source.place}"

    @property
    def fails_today(self) -> bool:
        return self.shows_a_finding or bool(self.today and self.today.symptoms)


@dataclass
class IssueEvidence:
    stated: StatedFailure
    programs: list[ProgramEvidence]
    skipped: list[str]
    matches: dict[str, IssueMatch] = field(default_factory=dict)

    @property
    def fails_today(self) -> bool:
        return any(each.fails_today for each in self.programs)


def on_compiler(run: ProgramRun) -> str:
    return f"On {compiler_words(run.compiler.toolchain, run.compiler.version)}"


def conclude(issue: IssueEvidence) -> IssueTrial:
    def trial(
        outcome: Literal["fails", "passes", "unknown"], reason: str, run: ProgramRun | None, as_stated: bool = True
    ) -> IssueTrial:
        program = run.program.listing if run else None
        matches, skipped = tuple(issue.matches.values()), tuple(dict.fromkeys(issue.skipped))
        return IssueTrial(outcome, reason[0].upper() + reason[1:], matches, program, as_stated, skipped)

    ran = [(each, each.today) for each in issue.programs if each.today]
    for each, run in ran:
        if run.symptoms:
            reason = f"{each.subject} {run.words_for(run.symptoms[0])}."
            return trial("fails", reason, run, _fails_as_stated(run, issue.stated))
        if each.shows_a_finding:
            return trial("fails", f"{each.subject} gives the wrong result of a finding.", run)
    # Inline code is often no program at all, so it says nothing unless it fails.
    blocks = [(each, run) for each, run in ran if each.source.form != "inline"]
    if not blocks:
        reason = "none of its inline code shows a bug." if ran else NO_PROGRAM
        return trial("unknown", "none of its programs was run." if issue.skipped else reason, None)
    for each, run in blocks:
        if not run.works and (not run.is_refused or not any(other.works for _, other in blocks)):
            return trial("unknown", f"{each.subject} {run.doubt()}.", run)
    working = [(each, run) for each, run in blocks if run.works]
    tried = {Configuration.named(result.configuration).target for _, run in working for result in run.results}
    if untried := sorted(issue.stated.backends - tried):
        return trial("unknown", f"it is about {' and '.join(untried)}, which did not run here.", None)
    for each, run in blocks:
        if not run.works and any(old.symptoms for old in each.older):
            return trial("unknown", f"{each.subject} {run.doubt()}.", run)
    for each, run in working:
        if then := _earlier_failure(each, issue.stated):
            return trial("passes", f"{each.subject} works now. {then}.", run)
    if doubt := _why_unseen(issue, blocks):
        return trial("unknown", doubt, None)
    quoted = " and ".join(sorted(_QUOTED[kind] for kind in issue.stated.kinds))
    return trial("passes", f"it quotes {quoted}, and its program now works on every backend.", working[0][1])


def _fails_as_stated(run: ProgramRun, stated: StatedFailure) -> bool:
    failing = {Configuration.named(name).target for each in run.symptoms for name in each.signature.configurations}
    # People say "wasm" for both of its backends.
    failing |= {"wasm"} if "wasm-gc" in failing else set()
    is_that_kind = not stated.kinds or any(each.signature.kind in stated.kinds for each in run.symptoms)
    return is_that_kind and (not stated.backends or bool(stated.backends & failing))


def _earlier_failure(program: ProgramEvidence, stated: StatedFailure) -> str | None:
    """Say how it fails on an older compiler, if that is the issue's own failure."""
    for run in program.older:
        if run.symptoms and _fails_as_stated(run, stated):
            return f"{on_compiler(run)} it {run.words_for(run.symptoms[0])}"
        # A test may also record the wrong result, and then it passes while the bug is there.
        if run.fails_its_tests and stated.has_failing_test and not stated.kinds:
            return f"{on_compiler(run)} its test fails, as the issue says"
    return None


def _why_unseen(issue: IssueEvidence, blocks: Sequence[tuple[ProgramEvidence, ProgramRun]]) -> str | None:
    """Say why the farm might not see the issue's failure, though its programs work."""
    stated = issue.stated
    forms = ("whole", "declarations") if stated.is_before_linking else ("whole",)
    if refused := next(((each, run) for each, run in blocks if not run.works), None):
        return f"{refused[0].subject} {refused[1].doubt()}."
    if not stated.kinds:
        return "its program runs alike on every backend, and nothing says what it should do."
    if stated.setting:
        return f"its program works, but the issue also names `{stated.setting}`, which the farm did not use."
    if issue.skipped:
        return "its program works, but a part of the issue was skipped."
    if not any(each.source.place == DESCRIPTION and each.source.form in forms for each, _ in blocks):
        return "its code works, but its description has no whole program."
    return None
