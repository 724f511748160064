"""Tell which of a program's failures are the compiler's fault, and group those that look alike."""

from collections.abc import Iterator, Sequence
from typing import get_args

from msgspec.structs import replace

from broker.model.programs import Program
from broker.model.records import BUILD_FAILURES, REFERENCE, FindingKind, Result, ResultStatus, Signature, Symptom
from broker.model.settings import TARGETS, Configuration
from worker.targets.moonbit.identity import DISAGREEMENT, INJECTED, failure_message, identify, of_function
from worker.targets.moonbit.identity.memory import fault_shown_by
from worker.targets.moonbit.ir.probes import outputs_by_probe
from worker.targets.moonbit.project.portability import differs_by_mode, is_portable
from worker.targets.moonbit.running.call_tests import blaming, symptoms_of_test
from worker.targets.moonbit.running.judge import majority, should_end
from worker.targets.moonbit.running.views import view, views_of

FINDING_KINDS: dict[ResultStatus, FindingKind] = {
    "compiler-crash": "compiler-crash",
    "invalid-artifact": "invalid-artifact",
    "rejected": "rejected-valid-program",
    "runtime-crash": "runtime-crash",
    "hang": "hang",
}


def symptoms_of(results: Sequence[Result], program: Program) -> tuple[Symptom, ...]:
    """Return the ways in which the compiler fails on a program, the gravest first."""
    found = [symptom for test, views in views_of(results).items() for symptom in _of_subject(views, program, test)]
    if program.outside_contract:
        found = [each if each.status in BUILD_FAILURES or each.injected else _outside_contract(each) for each in found]
    return tuple(sorted(found, key=lambda symptom: get_args(FindingKind).index(symptom.signature.kind)))


def _outside_contract(symptom: Symptom) -> Symptom:
    return replace(symptom, signature=replace(symptom.signature, kind="outside-contract"))


def as_hang(result: Result) -> Result:
    """Count a timeout as a hang. A search has no time to prove each one, and the verdict on its choice does that."""
    return replace(result, status="hang") if result.status == "timed-out" else result


def as_subject(program: Program, test: str | None) -> Program:
    """Return the program with what is known of one test, rather than of `main`."""
    if test is None:
        return program
    return replace(program, expected=None, known=replace(program.known, ends=program.known.passes_its_tests))


def _of_subject(views: Sequence[Result], program: Program, test: str | None) -> list[Symptom]:
    if call_test := program.call_test_named(test):
        return [replace(symptom, test=test) for symptom in symptoms_of_test(call_test, views)]
    subject = as_subject(program, test)

    def among(results: Sequence[Result]) -> list[Symptom]:
        if program.subjects and program.expected is None:
            built = [result for result in results if result.status != "runtime-crash"]
            return [*_failures(built, subject), *_disagreement(results, with_traps=True)]
        return [*_failures(results, subject), *_wrong_outputs(results, subject), *_failed_test(results, subject)]

    found = among(views)
    is_claimed = subject.known.passes_its_tests if test else subject.expected is not None
    if any(each.status not in BUILD_FAILURES for each in found) and not (is_claimed or is_portable(program, test)):
        # Its targets run different code, so only a debug build and a release build must agree.
        by_target = (among([each for each in views if _target(each) == target]) for target in TARGETS)
        of_runs = [each for symptoms in by_target for each in symptoms if each.status not in BUILD_FAILURES]
        found = [*(each for each in found if each.status in BUILD_FAILURES), *of_runs]
    return [replace(symptom, test=test) for symptom in found] if test else found


def _target(result: Result) -> str:
    return Configuration.named(result.configuration).target


def _failed_test(views: Sequence[Result], subject: Program) -> Iterator[Symptom]:
    """Report a test that fails, unless it fails everywhere and so may simply be wrong."""
    failed = [result for result in views if result.status == "failing-tests"]
    passed = tuple(result.name for result in views if result.status == "valid")
    if failed and (passed or subject.known.passes_its_tests):
        yield Symptom(
            signature=Signature("wrong-output", _configurations(failed)),
            result=failed[0].name,
            status="failing-tests",
            against=REFERENCE,
            controls=passed,
        )


def finding_of(results: Sequence[Result], program: Program) -> FindingKind | None:
    """Return the kind of the gravest symptom. An injected fault is never a finding."""
    genuine = symptoms_of([result for result in results if not result.injected], program)
    return genuine[0].signature.kind if genuine else None


def _standard(results: Sequence[Result], program: Program) -> tuple[str, str | None] | None:
    """Return the name and the output that the others are held against."""
    if program.expected is not None:
        return REFERENCE, program.expected
    return (most.name, most.stdout) if (most := majority(results)) else None


def _agreeing(results: Sequence[Result], stdout: str | None, probe: str | None) -> tuple[str, ...]:
    """Name the results that agree with this output: on one probe's part of it, or on all of it."""

    def relevant(output: str | None) -> str | None:
        return outputs_by_probe(output or "").get(probe) if probe else output

    return tuple(r.name for r in results if r.status == "valid" and relevant(r.stdout) == relevant(stdout))


def _configurations(results: Sequence[Result]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(result.configuration for result in results))


def _wrong_outputs(results: Sequence[Result], program: Program) -> Iterator[Symptom]:
    """Yield a symptom for each probe that goes wrong, so that one program can show two bugs."""
    if (standard := _standard(results, program)) is None:
        yield from _disagreement(results)
        return
    against, right = standard
    right_parts = outputs_by_probe(right or "")
    alike: dict[tuple[str | None, ResultStatus, bool], list[Result]] = {}
    for result in results:
        if result.status in ("valid", "malformed-output", "output-limit"):
            for probe in _wrong_probes(result, right_parts):
                alike.setdefault((probe, result.status, result.injected), []).append(result)
    for (probe, status, injected), wrong in alike.items():
        signature = Signature("wrong-output", _configurations(wrong), INJECTED if injected else "")
        if not injected and (fault := fault_shown_by(wrong[0].stdout)):
            signature = replace(signature, kind="memory-fault", message=fault)
        yield Symptom(
            signature=signature,
            result=wrong[0].name,
            status=status,
            against=against,
            controls=_agreeing(results, right, probe),
            probe=probe,
            injected=injected,
        )


def _disagreement(results: Sequence[Result], *, with_traps: bool = False) -> Iterator[Symptom]:
    """Report that the outputs differ, with no side blamed. Backends share library code, so a majority may be wrong."""
    statuses = ("valid", "runtime-crash") if with_traps else ("valid",)
    ended = [r for r in results if r.status in statuses and not (r.diagnosis and r.diagnosis.is_exhaustion)]
    valid = next((result for result in ended if result.status == "valid"), None)
    if valid and (other := next((result for result in ended if result.stdout != valid.stdout), None)):
        is_injected = any(result.injected for result in ended)
        signature = Signature("wrong-output", _configurations(ended), INJECTED if is_injected else DISAGREEMENT)
        yield Symptom(
            signature=signature, result=other.name, status=other.status, against=valid.name, injected=is_injected
        )


def _wrong_probes(result: Result, right: dict[str | None, str]) -> list[str | None]:
    parts = outputs_by_probe(result.stdout or "")
    if result.status == "output-limit":
        # The cut may have split the last character.
        probe, last = list(parts.items())[-1]
        return [] if right.get(probe, "").startswith(last[:-1]) else [probe]
    if list(parts) != list(right):
        return [None]
    return [probe for probe in right if parts[probe] != right[probe]]


def _failures(results: Sequence[Result], program: Program) -> Iterator[Symptom]:
    alike: dict[tuple[FindingKind, str], list[Result]] = {}
    for result in results:
        if result.status in FINDING_KINDS and _is_compilers_fault(result, results, program):
            alike.setdefault((FINDING_KINDS[result.status], failure_message(result)), []).append(result)
        elif result.status == "timed-out" and ("hang", failure_message(result)) in alike:
            alike["hang", failure_message(result)].append(result)
    standard = _standard(results, program)
    # Controls that a second bug sets at odds are left out, or no candidate could be kept.
    working = tuple(result.name for result in results if result.status == "valid")[:1]
    for (kind, message), failed in alike.items():
        probe = list(outputs_by_probe(failed[0].stdout or ""))[-1]
        yield Symptom(
            signature=Signature(kind, _configurations(failed), message),
            result=failed[0].name,
            status=failed[0].status,
            controls=_agreeing(results, standard[1], probe) if standard else working,
            probe=probe,
        )


def _is_compilers_fault(result: Result, results: Sequence[Result], program: Program) -> bool:
    if result.status == "rejected":
        # Another target has other foreign functions, and another library.
        is_built = any(other.build.succeeded and _target(other) == _target(result) for other in results)
        return program.known.is_valid or (is_built and not differs_by_mode(program))
    if result.diagnosis and result.diagnosis.is_exhaustion:
        return program.known.ends
    if result.status in ("runtime-crash", "hang") and result.run:
        return should_end(program, results)
    return True


def symptom_like(target: Signature, symptoms: Sequence[Symptom]) -> Symptom | None:
    """Return the symptom that is most like a known failure. Of several tests that fail alike, it is the last one's."""
    by_signature = {symptom.signature: symptom for symptom in symptoms}
    where = set(target.configurations)
    own = min(
        (each for each in by_signature if each.kind == target.kind and where & set(each.configurations)),
        key=lambda each: (each.message != target.message, target.configurations[0] not in each.configurations),
        default=None,
    )
    return by_signature[own] if own else None


def signatures_of(target: Signature, results: Sequence[Result], program: Program) -> list[Signature]:
    """Identify a reduced program: first by the wanted failure, and then as other backends meet the same bug."""
    symptoms = symptoms_of(results, program)
    tests = {symptom.signature: symptom.test for symptom in symptoms}
    own = alike.signature if (alike := symptom_like(target, symptoms)) else None
    if own is None or own.message == INJECTED:
        return [own or target]
    if call_test := program.call_test_named(tests[own]):
        return [blaming(call_test, own)]
    if program.subjects:
        failing = {name for each in tests for name in each.configurations}
        in_order = tuple(name for name in _configurations(results) if name in failing)
        return [of_function(replace(own, configurations=in_order), program.subjects)]
    others = (each for each, test in tests.items() if each != own and test == tests[own])
    views = [view(result, tests[own]) for result in results]
    return identify([own, *others], program.linked_listing, as_subject(program, tests[own]).expected, views)
