"""Tell which of a program's failures are the compiler's fault, and group those that look alike."""

from collections.abc import Iterator, Sequence
from typing import get_args

from broker.messages import Subject
from broker.records import REFERENCE, FindingKind, Result, ResultStatus, Signature, Symptom
from worker.differential.wording import failure_message

INJECTED = "injected fault"

_KINDS: dict[ResultStatus, FindingKind] = {
    "compiler-crash": "compiler-crash",
    "invalid-artifact": "invalid-artifact",
    "rejected": "rejected-valid-program",
    "runtime-crash": "runtime-crash",
    "hang": "hang",
}


def symptoms_of(results: Sequence[Result], subject: Subject) -> tuple[Symptom, ...]:
    """The gravest first."""
    found = [*_failures(results, subject), *_wrong_outputs(results, subject)]
    return tuple(sorted(found, key=lambda symptom: get_args(FindingKind).index(symptom.signature.kind)))


def finding_of(results: Sequence[Result], subject: Subject) -> FindingKind | None:
    """An injected fault is never a finding."""
    genuine = symptoms_of([result for result in results if not result.injected], subject)
    return genuine[0].signature.kind if genuine else None


def _standard(results: Sequence[Result], subject: Subject) -> tuple[str, str | None] | None:
    """The name and the output that the others are held against."""
    if subject.expected is not None:
        return REFERENCE, subject.expected
    return next(((result.name, result.stdout) for result in results if result.status == "valid"), None)


def _agreeing(results: Sequence[Result], stdout: str | None) -> tuple[str, ...]:
    return tuple(result.name for result in results if result.status == "valid" and result.stdout == stdout)


def _configurations(results: Sequence[Result]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(result.configuration for result in results))


def _wrong_outputs(results: Sequence[Result], subject: Subject) -> Iterator[Symptom]:
    if (standard := _standard(results, subject)) is None:
        return
    against, right = standard
    alike: dict[tuple[ResultStatus, bool], list[Result]] = {}
    for result in results:
        if result.status in ("valid", "malformed-output", "output-limit") and _contradicts(result, right):
            alike.setdefault((result.status, result.injected), []).append(result)
    for (status, injected), wrong in alike.items():
        yield Symptom(
            signature=Signature("wrong-output", _configurations(wrong), INJECTED if injected else ""),
            result=wrong[0].name,
            status=status,
            against=against,
            controls=_agreeing(results, right),
            injected=injected,
        )


def _contradicts(result: Result, right: str | None) -> bool:
    if result.stdout is None or right is None:
        return False
    if result.status == "output-limit":
        # The cut may have split the last character.
        return not right.startswith(result.stdout[:-1])
    return result.stdout != right


def _failures(results: Sequence[Result], subject: Subject) -> Iterator[Symptom]:
    alike: dict[tuple[FindingKind, str], list[Result]] = {}
    for result in results:
        if result.status in _KINDS and _is_compilers_fault(result, results, subject):
            alike.setdefault((_KINDS[result.status], failure_message(result)), []).append(result)
    standard = _standard(results, subject)
    for (kind, message), failed in alike.items():
        yield Symptom(
            signature=Signature(kind, _configurations(failed), message),
            result=failed[0].name,
            status=failed[0].status,
            controls=_agreeing(results, standard[1]) if standard else (),
        )


def _is_compilers_fault(result: Result, results: Sequence[Result], subject: Subject) -> bool:
    """A program of unknown origin may well be wrong, abort or loop: something must show that it does not."""
    if result.status == "rejected":
        return subject.known_valid or any(other.build.succeeded for other in results)
    if result.status in ("runtime-crash", "hang") and result.run:
        return _standard(results, subject) is not None
    return True
