"""Whether two failures are one bug. These rules suit any language, and a target may replace them by its own."""

from collections.abc import Collection, Iterable, Sequence
from typing import Protocol, TypeVar

from broker.model.records import Signature, sha256
from worker.pipeline.words import has_words, have_one_cause


class HasSignatures(Protocol):
    @property
    def signatures(self) -> Sequence[Signature]:
        """The ways in which the first reduced program of this bug failed."""


AnyBug = TypeVar("AnyBug", bound=HasSignatures)


class IdentityRules:
    explains_across_campaigns = False
    """Whether a failure says enough, before it is reduced, to be counted as a bug of an earlier campaign."""

    @staticmethod
    def id_of(signature: Signature) -> str:
        """Return a finding's id. People keep ids, so what goes into one never changes."""
        kind, message, configurations = signature.kind, signature.message, signature.configurations
        if has_words(signature):
            symptom = (kind, message, *configurations)
        elif not signature.essence:
            symptom = (kind, message, *(() if message else configurations))
        elif kind == "runtime-crash":
            symptom = ("misbehaviour", *sorted(configurations))
        else:
            symptom = (f"{kind}: {message}", *(sorted(configurations) if kind == "wrong-output" else ()))
        return sha256("\n".join((*symptom, *signature.essence)))[:10]

    @staticmethod
    def is_same_bug(one: Signature, other: Signature) -> bool:
        """Return whether two reduced programs show the same bug."""
        if has_words(one) and has_words(other):
            return have_one_cause(one, other)
        return IdentityRules.id_of(one) == IdentityRules.id_of(other)

    @staticmethod
    def explains(known: Signature, seen: Signature, unrun: Collection[str] = ()) -> bool:
        """Return whether a reduced bug accounts for a failure that is not reduced.

        `unrun` are the configurations on which that program did not run to its end.
        """
        fails_alike = (known.kind, known.message, known.configurations) == (
            seen.kind,
            seen.message,
            seen.configurations,
        )
        return fails_alike and set(known.constructs) <= set(seen.constructs)

    @staticmethod
    def names_its_bug(signature: Signature) -> bool:
        """Return whether the failure's message is enough to tell its bug, so that it needs no reduction for that."""
        return signature.kind == "compiler-crash"

    @staticmethod
    def trigger_of(program: str) -> tuple[str, ...]:
        """Return the parts of a reduced program that a generator could avoid, to get past its bug."""
        return ()

    def readings(self, signatures: Sequence[Signature]) -> Sequence[Signature]:
        """Return those of a program's ways of failing by which it may join a known bug."""
        return signatures

    def closest(self, known: Iterable[AnyBug], signatures: Sequence[Signature]) -> AnyBug | None:
        """Return the known bug that a newly reduced program shows. Of several, the one whose program is most alike."""
        readings = self.readings(signatures)
        alike = (bug for bug in known if any(self.is_same_bug(old, new) for old in bug.signatures for new in readings))
        return max(alike, key=lambda bug: _likeness(bug.signatures[0], signatures[0]), default=None)


def _likeness(one: Signature, other: Signature) -> float:
    ours, theirs = set(one.constructs), set(other.constructs)
    return len(ours & theirs) / max(len(ours | theirs), 1)
