"""What the pipeline asks of a target. Nothing else in it knows which language, or which compiler, it is testing."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Self, TypeVar

from broker.model.messages import Answer, Examine, Reduce, SingleJob, Surveyed, Work
from broker.model.records import Comparison, Files, FindingKind, Notice, OnBaseline, Purpose, Result, Signature, Symptom
from broker.model.reductions import Ownership
from broker.model.triage import Triage
from worker.context import Context
from worker.pipeline.baseline import Faults
from worker.pipeline.identity import IdentityRules
from worker.pipeline.observe import Effort, Runs
from worker.pipeline.shrinker import SearchRules, Shrinker

W = TypeVar("W", bound=Work)
P = TypeVar("P")
"""A target's program."""
S = TypeVar("S")
"""What was seen when a program ran on one configuration."""


@dataclass(frozen=True)
class Evidence:
    """One attempt, judged and ready to save. Its paths start from the case folder."""

    folder: str
    record: str
    files: Files
    comparison: Comparison
    finding: FindingKind | None


@dataclass(frozen=True)
class Identification:
    """What a reduced program is known by."""

    signature: Signature
    title: str
    reproducer: str
    expected: str | None
    """Those two are paths in its evidence: of the program that fails, and of its right output."""
    aliases: tuple[Signature, ...] = ()
    trigger: tuple[str, ...] = ()
    generator: str | None = None
    is_unvalidated: bool = False
    is_off_focus: bool = False
    ownership: Ownership | None = None
    triage: Triage | None = None
    """None leaves it to the failure's kind."""


@dataclass(frozen=True)
class Examination(Generic[P, S]):
    program: P
    seen: Sequence[S]
    symptoms: tuple[Symptom, ...]
    on_baseline: Sequence[S] = ()
    verdicts: tuple[OnBaseline, ...] = ()
    """In a gate, what the baseline made of each symptom."""

    @property
    def has_only_old_bugs(self) -> bool:
        return all(verdict == "fails" for verdict in self.verdicts)


@dataclass(frozen=True)
class GateFacts:
    is_compared: bool
    changes: tuple[Notice, ...] = ()
    baseline_trouble: str | None = None


@dataclass(frozen=True)
class SavedCase:
    files: Files
    """They include `case.json`."""
    sample_fields: dict[str, Any] = field(default_factory=dict)
    """The fields of the sample's record that only this target can fill."""
    build_seconds: float | None = None


class Target(ABC, Generic[W, P, S]):
    """One campaign's compiler, opened on a worker for one order."""

    identity: ClassVar[IdentityRules] = IdentityRules()

    def __init__(self, work: W, context: Context) -> None:
        self.work = work
        self.context = context

    @classmethod
    @abstractmethod
    def survey(cls, work: W, context: Context) -> Surveyed:
        """Prepare for a campaign, and pin the compiler that all its orders must use."""

    @classmethod
    @abstractmethod
    def perform(cls, job: SingleJob, context: Context) -> Answer:
        """Run a program that a person has brought, or one that was saved."""

    # Which program does this seed give?

    @abstractmethod
    def generate(self, job: Examine) -> P: ...

    # What does this program do on each configuration?

    @abstractmethod
    def runs(self, program: P, effort: Effort, only: Sequence[str] = (), symptom: Symptom | None = None) -> Runs[S]:
        """Prepare to run it on all configurations, or on `only` some. A confirmation names its symptom."""

    # Which parts of what was seen differ?

    @abstractmethod
    def symptoms(self, program: P, seen: Sequence[S]) -> tuple[Symptom, ...]: ...

    # Which smaller programs are worth trying?

    @abstractmethod
    def shrinker(self, job: Reduce, rules: SearchRules[P]) -> Shrinker[Any, P, S]: ...

    # What identifies this failure?

    @abstractmethod
    def identify(self, symptom: Symptom, smallest: Shrinker[Any, P, S], best: Evidence) -> Identification: ...

    # How is it saved?

    @abstractmethod
    def record(self, program: P, seen: Sequence[S], purpose: Purpose) -> Evidence: ...

    @abstractmethod
    def save_case(self, program: P, seen: Sequence[S]) -> SavedCase: ...

    # The rest is needed only for a gate.

    def baseline(self) -> Self | None:
        """Return the same target on the older toolchain, or None if this campaign is no gate."""
        return None

    def faults(self, program: P, symptom: Symptom, new: Sequence[S], old: Sequence[S]) -> list[tuple[Faults, Faults]]:
        """For each configuration of a symptom, return what is wrong there now, and what was wrong on the baseline."""
        raise NotImplementedError

    def without_old_bugs(self, examination: Examination[P, S]) -> P | None:
        """Return the program without the parts at which an old bug stops it, if it has such parts."""
        return None

    def gate_facts(self, first: Examination[P, S], deepest: Examination[P, S]) -> GateFacts:
        """Say whether a regression could have shown, and what has changed on every configuration alike."""
        raise NotImplementedError

    def baseline_results(self, old: Sequence[S]) -> tuple[Result, ...]:
        """Return what a reduction's record keeps of the baseline's runs."""
        return ()
