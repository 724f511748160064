"""Judge and reduce the tests that `calls` hands in. Each shows one fault, and was made small when it was found."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from broker.model.programs import CallTest, Program
from broker.model.records import REFERENCE, Result, Signature, Symptom, sha256
from worker.reduce.search import Space
from worker.targets.moonbit.generators.protocol import Form
from worker.targets.moonbit.identity import of_function, same_code_as
from worker.targets.moonbit.identity.ownership import short_name

# A law's test has the law after its subject, in brackets.
_NAME_OF_A_COMPARISON = re.compile(r': "moonfarm: (?!.* \().*"$')


def symptoms_of_test(test: CallTest, views: Sequence[Result]) -> Iterator[Symptom]:
    """Yield its one symptom, if it has any. Targets must agree here, even where they run different code."""
    passed = tuple(each.name for each in views if each.status == "valid")
    ended = [each for each in views if not (each.diagnosis and each.diagnosis.is_exhaustion)]
    wrong = [each for each in ended if each.status in ("failing-tests", "runtime-crash")]
    asserted = [each for each in wrong if each.status == "failing-tests"]
    if (wrong and passed) or (asserted and test.is_law):
        first, where = (asserted or wrong)[0], tuple(each.configuration for each in wrong)
        yield Symptom(
            signature=Signature("wrong-output" if asserted else "runtime-crash", where, short_name(test.subject)),
            result=first.name,
            status=first.status,
            against=REFERENCE if asserted else None,
            controls=passed,
        )


def expects_a_guess(symptom: Symptom) -> bool:
    """Return whether the failing test is a hunt's, which expects only what most configurations gave.

    It goes by the test's name, since that is all that is left once the test is a file of a module.
    """
    return symptom.status == "failing-tests" and _NAME_OF_A_COMPARISON.search(symptom.test or "") is not None


def blaming(test: CallTest, bare: Signature) -> Signature:
    return of_function(bare, (test.subject, *[same_code_as(test.same_code)] * bool(test.same_code)))


def form_of_test(program: Program, test: CallTest) -> Form[Program]:
    """Return the program with only that test, which is all that is left to reduce."""
    others = {each.file for each in program.call_tests if each != test}
    alone = replace(
        program, files={path: text for path, text in program.files.items() if path not in others}, call_tests=(test,)
    )
    space = Space[Program]([], lambda each: (len(each.files[test.file]),), lambda each: sha256(each.listing)[:16])
    return Form(alone, space, lambda each: (each,), ("characters",))
