"""Find what a new compiler has broken in a program that a person brought, and describe it once it is reduced."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from broker.errors import FarmError
from broker.model.judgements import BUILD, MAIN, Judgement
from broker.model.messages import PackageReplayed, ReduceGiven, ReplayPackage
from broker.model.records import Signature, Symptom
from broker.model.routing import Offer
from broker.text import clipped, compiler_words, known_as, one_line
from worker.planning.recording import Description, Executor, ReplayResult, refusal
from worker.targets.moonbit.campaign.given import SECTIONS, Failure, Request, entered_names
from worker.targets.moonbit.campaign.plan import override_execution, plan_needs, settle_gate
from worker.targets.moonbit.campaign.saved import ProgramRecording
from worker.targets.moonbit.running.symptoms import FINDING_KINDS
from worker.targets.moonbit.running.two_compilers import regressions

_LONGEST_CAUSE = 300
MAY_BE_INTENDED = (
    "This may be an intended change of the language or its library. The farm cannot tell, so read the release notes"
    " before you file it."
)


def first_regression(request: Request, baseline: str) -> Failure:
    """Return the first regression of the first package that has one. Raise FarmError if none has."""
    execution = override_execution(request.given.execution, request.overrides, SECTIONS, 1)
    plan, baseline = settle_gate(execution, baseline, _offers_of_both(request.executor, execution.toolchain, baseline))
    if baseline == plan.toolchain:
        raise FarmError(f"the baseline is {baseline}, and so is the compiler under test", "name an older release")
    doubts: list[str] = []
    old_faults: list[str] = []
    for program in request.parts():
        order = ReplayPackage(plan=plan, program=program, test=request.test, baseline=baseline)
        answer = request.executor.perform(order, plan_needs(plan).with_baseline(baseline))
        if not isinstance(answer, PackageReplayed):
            raise refusal(answer)
        if found := _gravest([each for each in answer.judgements if each.conclusion == "regression"]):
            symptom = _as_symptom(found)
            job = ReduceGiven(plan=plan, program=program, symptom=symptom, limit=request.limit, baseline=baseline)
            subject = f"{one_line(symptom.test)}: " if symptom.test else ""
            return Failure(job, f"a regression on {', '.join(found.configurations)}: {subject}{_short(found.now)}")
        unknown = (each for each in answer.judgements if each.conclusion == "unknown")
        doubts += (f"{entered_names(program)}: {_short(each.cause)}" for each in unknown)
        old_faults += (_short(each.before) for each in answer.judgements if each.conclusion == "fails")
    if doubts:
        cause = f"nothing to reduce: no regression was found, but not everything could be compared ({doubts[0]})"
    else:
        cause = f"nothing to reduce: nothing that works on {baseline} is broken on {plan.toolchain}"
        cause += f". Something fails on both; on the baseline it {old_faults[0]}" if old_faults else ""
    raise FarmError(cause, "`farm replay` with the same --baseline shows what each compiler does")


def _offers_of_both(executor: Executor, toolchain: str, baseline: str) -> list[Offer]:
    """Return each worker's offer with both toolchains in it. This machine looks only for the one that is asked for."""
    older = {offer.name: offer.toolchains for offer in executor.offers(baseline)}
    return [
        structs.replace(offer, toolchains=offer.toolchains | older.get(offer.name, {}))
        for offer in executor.offers(toolchain)
    ]


def _gravest(found: Sequence[Judgement]) -> Judgement | None:
    """Choose a crash of the compiler before an error, and an error before what goes wrong when the program runs."""
    return min(found, key=lambda each: (each.status != "compiler-crash", BUILD not in each.subjects), default=None)


def _as_symptom(regression: Judgement) -> Symptom:
    """Tell the worker which regression to keep: by its configuration, its status, its cause and its test."""
    status, subjects = regression.status or "valid", regression.subjects
    return Symptom(
        signature=Signature(FINDING_KINDS.get(status, "wrong-output"), regression.configurations, regression.cause),
        result=regression.configurations[0],
        status=status,
        test=None if {BUILD, MAIN}.intersection(subjects) else subjects[0],
    )


def _short(words: str) -> str:
    return clipped(one_line(words), _LONGEST_CAUSE)


def changes_in(now: ReplayResult, before: ReplayResult) -> list[Judgement]:
    """Return the regressions of a reduced program."""
    assert isinstance(now.recording, ProgramRecording)
    return regressions(now.recording.program, before.recording.attempt.results, now.recording.attempt.results)


def change_sentences(now: ReplayResult, before: ReplayResult) -> list[str]:
    """Say what a reduced program did on the baseline, and what it does now."""
    old, new = (compiler_words(each.compiler.toolchain, each.compiler.version) for each in (before, now))
    changes = changes_in(now, before)
    # If the build has failed, `main` and the tests only repeat that.
    telling = [each for each in changes if BUILD in each.subjects] or changes
    return [
        f"On {', '.join(each.configurations)}: with {old} it {_short(each.before)}. With {new} it {_short(each.now)}"
        for each in telling
    ]


def described_as_change(now: ReplayResult, before: ReplayResult) -> tuple[str, Description]:
    """Return a title and a description for a regression that nothing but the baseline shows to be a fault."""
    change = _gravest(changes_in(now, before))
    assert change, "it was confirmed"
    description = now.recording.description(change.configurations[0])
    question = "Is this change intended? If so, a note on how to update such code would help."
    notes = (*change_sentences(now, before), question, *description.notes)
    title = f"A program that works on {known_as(before.compiler.version)} now {change.cause}"
    return title, replace(description, notes=notes, failing=change.configurations)
