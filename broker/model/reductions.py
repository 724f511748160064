"""What is stored of a reduction. These shapes outlive releases: add fields with defaults, and change none."""

from typing import Literal

from msgspec import Struct

from broker.model.records import Hashes, OnBaseline, Record, Result, Signature, Symptom
from broker.model.triage import Triage

Outcome = Literal["kept", "lost", "undetermined"]
StopReason = Literal["minimal", "candidate-limit", "deadline", "already-known"]


class Ownership(Struct, frozen=True):
    """Whose fault a finding in a person's module probably is."""

    owner: Literal["module", "library", "compiler"]
    why: str
    """The evidence, in whole sentences."""

    @property
    def words(self) -> str:
        return f"probably the {'standard library' if self.owner == 'library' else self.owner}'s fault"


class Trial(Struct, frozen=True):
    digest: str
    cost: tuple[int, ...]
    outcome: Outcome


class Confirmation(Struct, frozen=True):
    evidence: str
    confirmed: bool


class Reduction(Record, frozen=True, kw_only=True):
    """`reduction.json`. Its paths start from the case folder."""

    target: Symptom
    worker: str
    cost_model: tuple[str, ...]
    cost_before: tuple[int, ...]
    cost_after: tuple[int, ...]
    limit: int
    trials: tuple[Trial, ...]
    stop_reason: StopReason
    elapsed_ms: float
    best: str
    confirmation: Confirmation | None
    """None when the bug turned out to be one that the campaign has confirmed already."""
    signature: Signature
    aliases: tuple[Signature, ...] = ()
    """How other backends word the same failure of the reduced program."""
    trigger: tuple[str, ...] = ()
    """The constructs whose meeting a generator could avoid, to get past this bug."""
    title: str
    reproducer: str
    reproducer_bytes: int
    expected: str | None
    injected: bool
    files: Hashes
    on_baseline: OnBaseline | None = None
    baseline_results: tuple[Result, ...] = ()
    """Those two only in a gate: the reduced program on the baseline toolchain."""
    source: str | None = None
    """The generator that made the sample."""
    is_unvalidated: bool = False
    """The cut may have made the program undefined, so its attempts keep the original."""
    is_off_focus: bool = False
    """The campaign has a focus, and the reduced program does not use it."""
    ownership: Ownership | None = None
    """Only in a campaign that tests a person's module."""
    triage: Triage | None = None
    """None if a release before triage wrote it."""
    starts: int = 1
    recorded_ms: int = 0

    @property
    def evidence(self) -> str:
        return self.confirmation.evidence if self.confirmation else self.best

    @property
    def is_bug(self) -> bool:
        return not self.injected and self.signature.kind != "outside-contract"

    @property
    def is_minimal(self) -> bool:
        return self.stop_reason in ("minimal", "already-known")

    @property
    def confirmed(self) -> bool:
        return self.confirmation is not None and self.confirmation.confirmed
