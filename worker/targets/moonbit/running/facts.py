"""Gather what a program and its results say of one failure, for its title and its triage."""

from collections.abc import Sequence

from broker.model.programs import Program
from broker.model.records import Result, Signature
from worker.pipeline.unfinished import is_unfinished
from worker.targets.moonbit.identity import FailureFacts
from worker.targets.moonbit.identity.ownership import ownership_of
from worker.targets.moonbit.project.portability import differs_by_mode
from worker.targets.moonbit.running.symptoms import signatures_of, symptom_like, symptoms_of
from worker.targets.moonbit.running.views import view


def facts_of(known: Signature, results: Sequence[Result], program: Program, source: str | None = None) -> FailureFacts:
    """Return the facts of the failure that is like the known one.

    A sample of a person's module has a test for each of several faults, and `source` is the text of the one meant.
    """
    symptoms = symptoms_of(results, program)
    files = {test.file for test in program.call_tests if program.files[test.file] == source}
    meant = [each for each in symptoms if (each.test or "").partition(": ")[0] in files]
    symptom = meant[0] if meant else symptom_like(known, symptoms)
    test = symptom.test if symptom else None
    views, call_test = [view(result, test) for result in results], program.call_test_named(test)
    return FailureFacts(
        signatures=signatures_of(symptom.signature if symptom else known, results, program),
        results=views,
        program=program,
        is_reduced=bool(known.essence) and not is_unfinished(known),
        is_of_a_test=test is not None,
        call_test=call_test,
        ownership=ownership_of(call_test, views, has_files_for_one_mode=differs_by_mode(program))
        if call_test
        else None,
    )
