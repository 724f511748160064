"""Say how bad a failure is, and put that together with its component. README.md here states the rules."""

import re

from broker.model.triage import Severity, Triage, triage_by_kind
from worker.targets.moonbit.identity.catalogue import Rank
from worker.targets.moonbit.identity.causes import rarest_form
from worker.targets.moonbit.identity.components import suspect_of
from worker.targets.moonbit.identity.crashes import crash_of
from worker.targets.moonbit.identity.facts import FailureFacts
from worker.targets.moonbit.identity.failures import hangs_the_compiler
from worker.targets.moonbit.identity.library_calls import suspect_call

_FAR_OUT_LITERAL = re.compile(r"\d{5}|\d[eE][-+]?\d\d|\\u|\binfinity\b|[^\x00-\x7f]")
_FOR_ANOTHER_BACKEND = re.compile(r"unsupported in \S+ backend")


def triage(facts: FailureFacts) -> Triage:
    suspect = suspect_of(facts)
    severity, doubt = _severity_of(facts)
    return Triage(
        severity=severity,
        is_ordinary=severity not in ("low", "trivial") and _is_ordinary(facts),
        component=suspect.component,
        is_guess=suspect.is_guess,
        why=f"{suspect.why} {doubt}".strip(),
    )


def _severity_of(facts: FailureFacts) -> tuple[Severity, str]:
    """Return the severity and, if it is a guess, a sentence that says so."""
    own = facts.own
    if own.kind == "compiler-crash" or hangs_the_compiler(own):
        return _severity_of_a_crash(facts)
    if own.kind == "wrong-output" and (facts.prints_without_end or (facts.is_disagreement and facts.is_only_a_trap)):
        return "high", ""
    # A generator has read the contract of what it tests, and a right output is a person's word for it.
    is_vouched_for = facts.program.subjects or facts.expected is not None or facts.program.known.passes_its_tests
    found = suspect_call(facts) if own.kind == "runtime-crash" and not is_vouched_for else None
    if found and found.negative_argument:
        return "trivial", f"The severity is a guess: `{found.negative_argument}` is probably outside the contract."
    return triage_by_kind(own.kind).severity, ""


def _severity_of_a_crash(facts: FailureFacts) -> tuple[Severity, str]:
    """Decide whether the program is well formed. A crash hides the errors that the compiler would have reported."""
    program = facts.program
    if program.known.is_valid or program.known.passes_its_tests or program.expected is not None:
        return "medium", ""
    errors = (each.diagnosis.message for each in facts.results if each.status == "rejected" and each.diagnosis)
    # A project may have files for single backends, so one backend's error says nothing of another.
    if program.is_one_file and not all(map(_FOR_ANOTHER_BACKEND.search, errors)):
        return "low", ""
    crash = crash_of(facts.showing[0]) if facts.showing else None
    ill_formed = "The severity is a guess: the program is probably ill formed, since"
    if crash and crash.meets_an_impossible_type and program.is_one_file:
        return "low", f"{ill_formed} a later step meets a type that the checker should have refused."
    if any(each.build.succeeded for each in facts.results) or (crash and crash.is_after_checking):
        return "medium", ""
    if not crash or facts.own.kind == "hang" or crash.is_stack_overflow or not program.is_one_file:
        return "medium", "The severity is a guess: nothing shows whether the program is well formed."
    return "low", f"{ill_formed} no build gets past checking it."


def _is_ordinary(facts: FailureFacts) -> bool:
    if facts.call_test:
        return True  # It is a call of code that somebody has written in earnest.
    return bool(facts.text) and rarest_form(facts) < Rank.RARE and not _FAR_OUT_LITERAL.search(facts.text)
