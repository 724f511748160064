"""Match an issue's failure with a finding by identity. A wrong link is worse than none, so this asks for more."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from broker.model.records import Signature, Symptom
from broker.text import first_few
from worker.planning.issues import IssueMatch, KnownReproducer
from worker.targets.moonbit.campaign.issues.replaying import ConfinedRuns, ProgramRun
from worker.targets.moonbit.campaign.saved import ProgramRecording
from worker.targets.moonbit.identity import (
    MoonBitIdentity,
    are_one_message,
    functions_with_its_code,
    is_same_bug,
    is_same_failure,
    names_its_bug,
)
from worker.targets.moonbit.identity.catalogue import Rank
from worker.targets.moonbit.identity.constructs import Construct
from worker.targets.moonbit.identity.failures import backends_of, makeup_of
from worker.targets.moonbit.identity.messages import is_syntax_error

_LEAST_LIKENESS = 0.5


def matches_by_failure(run: ProgramRun, known: Sequence[KnownReproducer], runs: ConfinedRuns) -> Iterator[IssueMatch]:
    """Yield the finding that each of the program's failures shows. Both must fail on this very compiler."""
    for symptom in {each.signature: each for each in reversed(run.symptoms)}.values():
        seen = run.signatures(symptom)
        possible = [each for each in known if any(_may_become(new, old) for new in seen for old in each.signatures)]
        candidates = [(each, old) for each in possible for old in _signatures_here(each, runs)]
        if not candidates:
            continue
        readings = seen if _names_a_place(seen[0]) else _reduced_signatures(run, symptom, runs)
        alike = [(each, old, new) for each, old in candidates for new in readings if is_surely_same_bug(old, new)]
        if alike:
            reproducer, _, new = max(alike, key=lambda each: _likeness(each[1], each[2]))
            yield IssueMatch(reproducer.finding, reproducer.id, f"{run.words_for(symptom)}. {_what_they_share(new)}")


def is_surely_same_bug(old: Signature, new: Signature) -> bool:
    """Return whether two reduced programs are one bug by the rules of identity, and also alike in every respect."""
    if not (is_same_bug(old, new) and old.kind == new.kind and are_one_message(old.message, new.message)):
        return False
    if _names_a_place(old):
        return True
    if is_syntax_error(old):
        return _likeness(old, new) >= _LEAST_LIKENESS
    if backends_of(old) != backends_of(new):
        return False
    if functions_with_its_code(old):
        return True
    if old.essence != new.essence:
        return False
    if any(each.rank >= Rank.RARE for each in makeup_of(old).essence):
        return _likeness(old, new) >= _LEAST_LIKENESS
    # Many bugs have a general message and ordinary constructs, so nothing may differ.
    return len(_telling(old)) > 1 and _telling(old) == _telling(new) and old.configurations == new.configurations


def _names_a_place(signature: Signature) -> bool:
    return signature.kind == "compiler-crash" and names_its_bug(signature)


def _may_become(unreduced: Signature, old: Signature) -> bool:
    """Return whether a reduction could show that it is the old bug. Most failures need none, since no bug fits."""
    fails_alike = is_same_failure(old, unreduced) or are_one_message(old.message, unreduced.message)
    has_its_key_constructs = set(old.essence) <= set(unreduced.constructs)
    calls_its_function = is_same_bug(old, replace(unreduced, essence=unreduced.constructs))
    return old.kind == unreduced.kind and fails_alike and (has_its_key_constructs or calls_its_function)


def _signatures_here(known: KnownReproducer, runs: ConfinedRuns) -> Sequence[Signature]:
    """Return how a reproducer fails on this compiler. It is run if the database does not say."""
    if runs.compiler.sha256 in known.failed_on:
        return known.signatures
    assert isinstance(known.recording, ProgramRecording)
    run = runs.run(known.recording.program)
    now = (run.signatures(symptom)[0] for symptom in run.symptoms)
    return [each for each in now if is_same_failure(known.signatures[0], each)]


def _reduced_signatures(run: ProgramRun, symptom: Symptom, runs: ConfinedRuns) -> Sequence[Signature]:
    small = runs.reduced(run, symptom)
    alike = [each for each in small.symptoms if each.signature.kind == symptom.signature.kind] if small else []
    return MoonBitIdentity().readings(small.signatures(alike[0])) if small and alike else []


def _telling(signature: Signature) -> set[Construct]:
    return {each for each in makeup_of(signature).constructs if each.rank > Rank.SCAFFOLDING}


def _likeness(one: Signature, other: Signature) -> float:
    either = _telling(one) | _telling(other)
    return len(_telling(one) & _telling(other)) / len(either) if either else 1.0


def _what_they_share(signature: Signature) -> str:
    if _names_a_place(signature):
        return "The finding crashes that compiler at the same place."
    if is_syntax_error(signature):
        return "The finding gives the same syntax error there, and once reduced the two programs are alike."
    needed = first_few([f"`{code}`" for code in signature.essence])
    return f"The finding fails in the same way there, and once reduced both programs need {needed}."
