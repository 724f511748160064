"""Run a stranger's program on one compiler, within short limits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from broker.model.campaign import ExecutionSettings
from broker.model.messages import GivenReduced, ReduceGiven, Replay, Replayed
from broker.model.observations import Compiler
from broker.model.programs import Program, one_file
from broker.model.records import BUILD_FAILURES, REFERENCE, Result, Signature, Symptom
from broker.text import clipped
from worker.planning.recording import Executor, refusal
from worker.targets.moonbit.campaign.plan import override_execution, plan_needs, settle
from worker.targets.moonbit.identity.ownership import is_undefined_division
from worker.targets.moonbit.identity.places import places
from worker.targets.moonbit.running.judge import complaint_of, judged
from worker.targets.moonbit.running.steadiness import without_noise
from worker.targets.moonbit.running.symptoms import signatures_of, symptoms_of
from worker.targets.moonbit.running.views import view

_SHORT_LIMITS = ExecutionSettings(
    configurations="all", build_timeout_ms=15_000, run_timeout_ms=2_000, memory_limit_mb=512
)
_MOST_CANDIDATES = 120
_LONGEST_MESSAGE = 160
_CANNOT_PRINT = re.compile(r"\b(?:Show|Debug|debug)\b")
_UNCHECKED_CALL = re.compile(r"\bunsafe_\w+")
_FAILURE_WORDS = {
    "compiler-crash": "crashes the compiler",
    "invalid-artifact": "gives invalid code",
    "rejected-valid-program": "is refused",
    "runtime-crash": "traps",
    "hang": "never ends",
}


@dataclass(frozen=True)
class ProgramRun:
    program: Program
    results: tuple[Result, ...]
    compiler: Compiler

    @cached_property
    def symptoms(self) -> list[Symptom]:
        """The failures that are the compiler's or the library's fault."""
        shown = symptoms_of(without_noise(self.results) or self.results, self.program)
        return [each for each in shown if each.status in BUILD_FAILURES or not self._may_differ_rightly(each)]

    @property
    def works(self) -> bool:
        return judged(self.results, self.program).verdict == "consistent"

    @property
    def is_refused(self) -> bool:
        return all(result.status in ("rejected", "unsupported") for result in self.results)

    @property
    def fails_its_tests(self) -> bool:
        return all(result.status == "failing-tests" for result in self.results)

    def signatures(self, symptom: Symptom) -> list[Signature]:
        return signatures_of(symptom.signature, self.results, self.program)

    def words_for(self, symptom: Symptom) -> str:
        """Say how it fails, as in "traps on js: TypeError"."""
        everywhere = {result.configuration for result in self.results}
        where = places(set(symptom.signature.configurations), everywhere)
        what = _FAILURE_WORDS.get(symptom.signature.kind, "gives a wrong or a differing result")
        message = self._message_of(symptom)
        return f"{what} on {where}" + (f": {_as_clause(message)}" if message else "")

    def doubt(self) -> str:
        """Say why a program that shows no bug has not worked either."""
        odd = next((result for result in self.results if result.status != "valid"), None)
        if self.is_refused:
            return f"does not compile: {_as_clause(complaint_of(self.results[0]))}"
        if self.fails_its_tests:
            return "fails its test on every backend, so the test itself may be wrong"
        if odd is None or symptoms_of(self.results, self.program):
            return "differs between backends, but it may use an operation whose result is not defined"
        return f"is `{odd.status}` on {odd.configuration}, and nothing shows that the compiler is at fault"

    def _message_of(self, symptom: Symptom) -> str:
        failed = view(next(result for result in self.results if result.name == symptom.result), symptom.test)
        return failed.diagnosis.message if failed.diagnosis else ""

    def _may_differ_rightly(self, symptom: Symptom) -> bool:
        is_undefined = _UNCHECKED_CALL.search(self.program.listing) or is_undefined_division(self._message_of(symptom))
        return bool(is_undefined) and not self.program.known.is_valid


def _as_clause(message: str) -> str:
    """Shorten a message, and drop its full stop, since the sentence that quotes it has its own."""
    return clipped(message.rstrip().rstrip("."), _LONGEST_MESSAGE)


class ConfinedRuns:
    """One compiler, on which programs are run and reduced."""

    def __init__(self, executor: Executor, overrides: Sequence[str], toolchain: str | None = None) -> None:
        settings = override_execution(_SHORT_LIMITS, overrides)
        settings = replace(settings, toolchain=toolchain or settings.toolchain)
        self._executor = executor
        self.plan = settle(settings, executor.offers(settings.toolchain))

    @cached_property
    def compiler(self) -> Compiler:
        return self.run(one_file("fn main { println(1) }\n"), self.plan.configurations[:1]).compiler

    def run(self, program: Program, configurations: tuple[str, ...] = ()) -> ProgramRun:
        """Run it on those configurations, or else on all. Raise FarmError if it cannot be run."""
        plan = replace(self.plan, configurations=configurations or self.plan.configurations)
        job = Replay(plan=plan, programs=(program,), is_strict=False, may_leave_out=not configurations)
        if not isinstance(answer := self._executor.perform(job, plan_needs(plan)), Replayed):
            raise refusal(answer)
        return ProgramRun(program, answer.attempts[0].results, answer.attempts[0].compiler)

    def run_first_accepted(self, spellings: Sequence[Program]) -> ProgramRun:
        """Run the first spelling that can print its values. One build is enough to turn old syntax away."""
        for program in spellings:
            trial = self.run(program, self.plan.configurations[:1])
            if not trial.is_refused or program.known.is_valid or "#cfg" in program.listing:
                return self.run(program)
            if not _CANNOT_PRINT.search(complaint_of(trial.results[0])):
                break
        return trial

    def reduced(self, run: ProgramRun, symptom: Symptom) -> ProgramRun | None:
        """Reduce a failure briefly. Return None unless a fresh compiler confirms the result."""
        symptom = replace(symptom, controls=symptom.controls[-1:])
        witnesses = () if symptom.status in BUILD_FAILURES[:2] else (symptom.against, *symptom.controls)
        needed = tuple(dict.fromkeys(name for name in (symptom.result, *witnesses) if name and name != REFERENCE))
        plan = replace(self.plan, configurations=needed)
        job = ReduceGiven(plan=plan, program=run.program, symptom=symptom, limit=_MOST_CANDIDATES)
        if not isinstance(answer := self._executor.perform(job, plan_needs(plan)), GivenReduced):
            raise refusal(answer)
        return self.run(answer.program) if answer.is_confirmed else None
