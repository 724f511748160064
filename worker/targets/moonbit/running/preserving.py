"""Whether another program still shows the symptom that a reduction set out to keep."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from broker.model.programs import Program
from broker.model.records import REFERENCE, Result, ResultStatus, Symptom, result_name, split_name
from broker.model.reductions import Outcome
from broker.model.settings import Configuration
from worker.targets.moonbit.identity import are_one_message, failure_message, manner
from worker.targets.moonbit.running.symptoms import as_hang, as_subject, symptoms_of
from worker.targets.moonbit.running.views import view

Observe = Callable[[str], Result]
"""Runs one result on demand, so a candidate that has lost the symptom costs one build."""

_NO_EVIDENCE: tuple[ResultStatus, ...] = ("host-error", "timed-out", "output-limit")


def outcome(target: Symptom, program: Program, observe: Observe) -> Outcome:
    return _outcome(target, as_subject(program, target.test), lambda name: view(observe(name), target.test))


def _has_status(target: Symptom, status: ResultStatus) -> bool:
    """Return whether a status fits the symptom.

    A failed assertion counts as a wrong line, so a test can become a `main`.
    """
    return status == target.status or (bool(target.test) and {status, target.status} == {"failing-tests", "valid"})


def _outcome(target: Symptom, program: Program, observe: Observe) -> Outcome:
    result = observe(target.result)
    # The search has no time to prove each hang; the confirmation does.
    status = "hang" if (result.status, target.status) == ("timed-out", "hang") else result.status
    if not _has_status(target, status):
        return "undetermined" if status in _NO_EVIDENCE else "lost"
    if program.call_test_named(target.test):
        return _controls_agree(target.controls, None, observe)
    if target.against is None:
        is_alike = are_one_message(failure_message(result), target.signature.message)
        if not is_alike or not (target.controls or _is_wrong(result, program)):
            return "lost"
        return _controls_agree(target.controls, program.expected, observe)
    if status == "failing-tests" and not target.controls and program.known.passes_its_tests:
        return "kept"
    # One control keeps the search from sliding to a bug that every backend has.
    farthest = _by_nearness(target)[-1:]
    if program.expected is not None:
        return "lost" if result.stdout == program.expected else _controls_agree(farthest, program.expected, observe)
    # An edited text has lost its reference, so only another backend can show that it is wrong.
    for name in farthest if target.against == REFERENCE else (target.against,):
        if (other := observe(name)).status in _NO_EVIDENCE:
            return "undetermined"
        if other.status == "valid" and other.stdout != result.stdout:
            # That backend may have gone wrong in its turn, by another bug. A control on a third one then says so.
            elsewhere = tuple(each for each in target.controls if _backend(each) != _backend(name))
            return _controls_agree(elsewhere[-1:], other.stdout, observe)
    return "lost"


def exact_outcome(target: Symptom, how: str | None, program: Program, observe: Observe) -> Outcome:
    """Judge a candidate strictly: it must be wrong on just the same backends and, given `how`, in that manner."""
    if (first := outcome(target, program, observe)) != "kept":
        return first
    wrong = {_backend(name): result_name(target.member, name) for name in reversed(target.signature.configurations)}
    right = {_backend(name): name for name in target.controls if _backend(name) not in wrong}
    if how not in (None, manner(observe(target.result), program.expected)) or any(
        observe(name).stdout == program.expected for name in wrong.values()
    ):
        return "lost"
    return _controls_agree(tuple(right.values()), program.expected, observe)


def still_shows(symptom: Symptom, program: Program, results: Sequence[Result]) -> bool:
    by_name = {result.name: result for result in results}
    is_proven = _has_status(symptom, view(by_name[symptom.result], symptom.test).status) and bool(
        symptoms_of(results, program)
    )
    return is_proven and outcome(symptom, program, by_name.__getitem__) == "kept"


def with_one_control(target: Symptom) -> Symptom:
    """Return a cheaper symptom to search with, which keeps only the control that is likeliest to break."""
    return target if target.against else replace(target, controls=_by_nearness(target)[:1])


def _is_wrong(failure: Result, program: Program) -> bool:
    """Return whether a failure is the compiler's fault, with no other configuration to go by."""
    return bool(symptoms_of([as_hang(failure)], program))


def _backend(result: str) -> str:
    return Configuration.named(split_name(result)[1]).target


def _by_nearness(target: Symptom) -> tuple[str, ...]:
    def distance(name: str) -> bool:
        return (split_name(name)[0], _backend(name)) != (target.member, _backend(target.result))

    return tuple(sorted(target.controls, key=distance))


def _controls_agree(controls: tuple[str, ...], right: str | None, observe: Observe) -> Outcome:
    for name in controls:
        control = observe(name)
        if control.status in _NO_EVIDENCE:
            return "undetermined"
        if control.status != "valid" or right not in (None, control.stdout):
            return "lost"
        right = control.stdout
    return "kept"
