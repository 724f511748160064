"""Give a symptom the constructs of the program that shows it."""

from collections.abc import Sequence

from msgspec.structs import replace

from broker.messages import Subject
from broker.records import Result, Signature, Symptom
from broker.signatures import MISBEHAVIOUR, family, names_its_bug
from worker.differential.symptoms import symptoms_of
from worker.moonbit.constructs import constructs, essence
from worker.moonbit.probes import calling_only
from worker.moonbit.shrink.tidy import without_unused
from worker.moonbit.syntax import Program

LOST_EFFECT = "a side effect is lost"
REORDERED_EFFECTS = "side effects are reordered"
_LEFT_ON_THE_STACK = "values remaining on stack"


def provisional_symptoms(program: Program, results: Sequence[Result], subject: Subject) -> tuple[Symptom, ...]:
    return tuple(
        replace(symptom, signature=replace(symptom.signature, constructs=constructs(failing_part(program, symptom))))
        if _needs_constructs(symptom)
        else symptom
        for symptom in symptoms_of(results, subject)
    )


def final_signatures(target: Symptom, program: Program, results: Sequence[Result], subject: Subject) -> list[Signature]:
    """The target's own first. What else a minimal program shows is the same bug, as other backends meet it."""
    shown = provisional_symptoms(program, results, subject)
    configuration = target.result.rpartition("/")[2]
    own = [
        s for s in shown if s.signature.kind == target.signature.kind and configuration in s.signature.configurations
    ]
    if not own:
        return [target.signature]
    by_name = {result.name: result for result in results}
    manners = {symptom.result: manner(by_name[symptom.result], subject.expected or "") for symptom in shown}
    drops_wrongly = manners[own[0].result] == LOST_EFFECT or _LEFT_ON_THE_STACK in own[0].signature.message
    telling = essence(program, drops_wrongly=drops_wrongly)

    def final(symptom: Symptom) -> Signature:
        if not _needs_constructs(symptom):
            return symptom.signature
        signature = replace(symptom.signature, essence=telling)
        alike = [other.signature for other in shown if family(other.signature) == family(signature)]
        failing = {name for other in alike for name in other.configurations}
        if family(signature) == MISBEHAVIOUR:
            failing |= {result.configuration for result in results if result.status == "timed-out" and result.run}
        in_order = dict.fromkeys(result.configuration for result in results if result.configuration in failing)
        return replace(signature, configurations=tuple(in_order), message=signature.message or manners[symptom.result])

    return [final(symptom) for symptom in (own[0], *(other for other in shown if other is not own[0]))]


def manner(result: Result, expected: str) -> str:
    """How a reduced program's output is wrong, where that tells one bug from another."""
    right, printed = expected.splitlines(), (result.stdout or "").splitlines()
    if result.status != "valid":
        return ""
    if len(printed) < len(right):
        return LOST_EFFECT
    return REORDERED_EFFECTS if sorted(printed) == sorted(right) else ""


def failing_part(program: Program, symptom: Symptom) -> Program:
    return without_unused(calling_only(program, symptom.probe)) if symptom.probe else program


def _needs_constructs(symptom: Symptom) -> bool:
    return not symptom.injected and not names_its_bug(symptom.signature)
