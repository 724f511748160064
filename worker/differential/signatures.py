"""Give a symptom the constructs of the program that shows it, and a title."""

from collections.abc import Sequence

from msgspec.structs import replace

from broker.messages import Subject
from broker.records import Result, Signature, Symptom
from worker.differential.symptoms import symptoms_of
from worker.moonbit.constructs import constructs
from worker.moonbit.probes import calling_only
from worker.moonbit.shrink.tidy import without_unused
from worker.moonbit.syntax import Program


def provisional_symptoms(program: Program, results: Sequence[Result], subject: Subject) -> tuple[Symptom, ...]:
    return tuple(
        replace(symptom, signature=with_constructs(symptom.signature, failing_part(program, symptom)))
        for symptom in symptoms_of(results, subject)
    )


def failing_part(program: Program, symptom: Symptom) -> Program:
    return without_unused(calling_only(program, symptom.probe)) if symptom.probe else program


def with_constructs(signature: Signature, program: Program) -> Signature:
    """A compiler's crash names its own place; any other failure is known by what the program does."""
    if signature.kind == "compiler-crash":
        return signature
    return replace(signature, constructs=constructs(program))


def title(signature: Signature) -> str:
    where = ", ".join(signature.configurations)
    return f"{signature.kind} on {where}: {signature.message or ', '.join(signature.constructs)}"
