"""Whether another program still shows the symptom that a reduction set out to keep."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from broker.messages import Subject
from broker.records import REFERENCE, Outcome, Result, ResultStatus, Symptom
from worker.differential.symptoms import symptoms_of
from worker.differential.wording import failure_message

_NO_EVIDENCE: tuple[ResultStatus, ...] = ("host-error", "timed-out", "output-limit")


def outcome(target: Symptom, expected: str | None, observe: Callable[[str], Result]) -> Outcome:
    """`observe` runs one result on demand, so a candidate that has lost the symptom costs one build."""
    result = observe(target.result)
    # The search has no time to prove each hang; the confirmation does.
    status = "hang" if (result.status, target.status) == ("timed-out", "hang") else result.status
    if status != target.status:
        return "undetermined" if status in _NO_EVIDENCE else "lost"
    if target.against is None:
        if failure_message(result) != target.signature.message:
            return "lost"
        return _controls_agree(target.controls, expected, observe)
    if target.against == REFERENCE:
        # One control keeps the search from sliding to a bug that every backend has.
        farthest = _by_nearness(target)[-1:]
        return "lost" if result.stdout == expected else _controls_agree(farthest, expected, observe)
    other = observe(target.against)
    if other.status != "valid":
        return "undetermined" if other.status in _NO_EVIDENCE else "lost"
    return "lost" if other.stdout == result.stdout else "kept"


def still_shows(symptom: Symptom, subject: Subject, results: Sequence[Result]) -> bool:
    by_name = {result.name: result for result in results}
    is_proven = by_name[symptom.result].status == symptom.status and bool(symptoms_of(results, subject))
    return is_proven and outcome(symptom, subject.expected, by_name.__getitem__) == "kept"


def with_one_control(target: Symptom) -> Symptom:
    """A cheaper target to search with. It keeps the control that a candidate is likeliest to break."""
    return target if target.against else replace(target, controls=_by_nearness(target)[:1])


def _by_nearness(target: Symptom) -> tuple[str, ...]:
    backend = target.result.rpartition("-")[0]
    return tuple(sorted(target.controls, key=lambda name: name.rpartition("-")[0] != backend))


def _controls_agree(controls: tuple[str, ...], right: str | None, observe: Callable[[str], Result]) -> Outcome:
    for name in controls:
        control = observe(name)
        if control.status in _NO_EVIDENCE:
            return "undetermined"
        if control.status != "valid" or right not in (None, control.stdout):
            return "lost"
        right = control.stdout
    return "kept"
