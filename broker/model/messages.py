"""Orders, heartbeats and results. Any change to these shapes needs a new MESSAGE_VERSION."""

from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from broker.model.judgements import CONCLUSIONS, Judgement
from broker.model.observations import Compiler
from broker.model.origins import Origin
from broker.model.pair_records import PairAttempt
from broker.model.pairs import Specimen, Suite
from broker.model.programs import Program, Programs
from broker.model.records import (
    Attempt,
    Comparison,
    Files,
    FindingKind,
    GenerationFacts,
    Notice,
    OnBaseline,
    Sample,
    Signature,
    Symptom,
)
from broker.model.reductions import Reduction, StopReason, Trial
from broker.model.settings import Generation, Plan

MESSAGE_VERSION = 16
MAX_MESSAGE_BYTES = 16 * 1024 * 1024
HEARTBEAT_SECONDS = 2.0

Token = Annotated[str, Meta(pattern=r"^[0-9a-f]{12}\Z")]
"""Names one run of a coordinator or a worker. It is safe in a queue's name and in a file's."""


class Tagged(Struct, frozen=True, kw_only=True, tag=True):
    pass


class BaseWork(Tagged, frozen=True, kw_only=True):
    """What every order of a campaign carries. The survey sets the compilers and the revision."""

    compiler: Compiler | None = None
    """A worker that has another compiler refuses the order."""
    revision: int | None = None
    """The generator's revision. A worker that has an older one refuses the order."""
    baseline: str | None = None
    """In a gate, the toolchain that each failure is also tried on."""
    baseline_compiler: Compiler | None = None
    build_seconds: float = 0.0
    """What the survey measured a trivial program to take. The campaign's timetable goes by it."""
    subject_name: str | None = None
    """In a campaign that tests a person's module, that module's name."""
    is_early: bool = False
    """It is the part of a hunt that can be done while its compiler is still being installed."""

    @property
    def first_debug_build(self) -> str | None:
        """The configuration whose build says whether the compiler accepts a program."""
        return None


class MoonBitWork(BaseWork, frozen=True, kw_only=True):
    kind: ClassVar[str] = "moonbit"
    generation: Generation
    plan: Plan
    may_leave_out: bool = False
    """The configurations were not named, so the survey may drop those that cannot build any program."""
    broken: tuple[str, ...] = ()
    """In a gate, the configurations on which only the baseline can build a program."""

    @property
    def first_debug_build(self) -> str | None:
        return self.plan.baseline


class PairWork(BaseWork, frozen=True, kw_only=True):
    kind: ClassVar[str] = "aotjit"
    suite: Suite
    """It has cases only for the survey. After that, each order carries its own."""
    programs: dict[str, str] = {}
    """Their hashes by name, set by the survey. A worker that has other programs declines the order."""


class SimpleWork(BaseWork, frozen=True, kw_only=True):
    """The work of any target that has no settings of its own."""

    kind: str
    plan: Plan


Work = MoonBitWork | PairWork | SimpleWork


class Survey(Tagged, frozen=True, kw_only=True):
    """Prepare for a campaign, and say what is installed."""

    work: Work


class Searched(Struct, frozen=True):
    """What a seed's search has handed in."""

    programs: Programs
    facts: GenerationFacts


class Examine(Tagged, frozen=True, kw_only=True):
    work: Work
    index: int
    seed: int
    keep_consistent: bool
    source: str | None = None
    """Which part of a generator that has several."""
    turn: int | None = None
    """Rises by one with each order to the same source, so that it can go through its material in order."""
    known: tuple[Signature, ...] = ()
    """The bugs that a source should pass over."""
    suspects: tuple[str, ...] = ()
    """Library functions that recent samples saw fail, and did not hand in."""
    corpus: tuple[str, ...] = ()
    """The text of a few files from `generation.corpus`."""
    reproducers: tuple[str, ...] = ()
    """The programs of a few known bugs, to hunt beside. Fixed bugs are sent most."""
    kept: tuple[str, ...] = ()
    """A few of the programs that earlier samples of the same source asked to keep."""
    subject: Program | None = None
    """One package of `generation.module`, which alone is entered, and all that it imports."""
    seconds: float | None = None
    """How long a source may search. The verdict on what it hands in is extra."""
    searched: Searched | None = None
    """Set if the early hunt has searched this seed, so that only the verdict is left."""
    specimen: Specimen | None = None


class Checkpoint(Struct, frozen=True):
    """A reduction so far. The search is deterministic, so its trials are enough to carry on from."""

    best: Files
    trials: tuple[Trial, ...]
    step: str = ""
    """A replay or a survey sends only this: what it is doing now."""


class Reduce(Tagged, frozen=True, kw_only=True):
    work: Work
    index: int
    seed: int
    ordinal: int
    """Which of the sample's symptoms."""
    symptom: Symptom
    on_baseline: OnBaseline | None = None
    limit: int
    seconds: float | None = None
    """How long it may shrink. The confirmation is extra."""
    known: tuple[Signature, ...] = ()
    trials: tuple[Trial, ...] = ()
    programs: Programs = ()
    """As the sample saved them."""
    specimen: Specimen | None = None


class Replay(Tagged, frozen=True, kw_only=True):
    kind: str = MoonBitWork.kind
    plan: Plan
    programs: Programs
    is_strict: bool = True
    may_leave_out: bool = False
    """The configurations were not named, so those that fail on every program may be dropped."""
    test: str | None = None
    """Only the tests that have this in their names are run."""


class ReplayPackage(Tagged, frozen=True, kw_only=True):
    """One package of a person's module. With no configurations, it only asks which compilers a worker has."""

    kind: ClassVar[str] = MoonBitWork.kind
    plan: Plan
    program: Program
    test: str | None = None
    baseline: str | None = None
    """The toolchain to compare with. With none, the configurations are compared with each other."""
    compiler: Compiler | None = None
    baseline_compiler: Compiler | None = None
    """A worker that has other compilers than those two declines the order."""


class ReduceGiven(Tagged, frozen=True, kw_only=True):
    """A program that a person brought."""

    kind: ClassVar[str] = MoonBitWork.kind
    plan: Plan
    program: Program
    symptom: Symptom
    limit: int
    is_noisy: bool = False
    baseline: str | None = None
    """For a regression, the toolchain on which every candidate must still be right."""


class ReplayPair(Tagged, frozen=True, kw_only=True):
    kind: ClassVar[str] = PairWork.kind
    suite: Suite
    specimen: Specimen
    index: int


CampaignJob = Survey | Examine | Reduce
SingleJob = Replay | ReplayPackage | ReduceGiven | ReplayPair
"""A job that brings its own program, and belongs to no campaign."""
Job = CampaignJob | SingleJob


class Order(Struct, frozen=True, kw_only=True):
    version: int = MESSAGE_VERSION
    coordinator: Token
    campaign: str
    id: int
    delivery: int
    job: Job


class Heartbeat(Tagged, frozen=True, kw_only=True):
    checkpoint: Checkpoint | None = None


class Surveyed(Tagged, frozen=True, kw_only=True):
    work: Work
    """The work as it can be done here, which every order of the campaign then carries."""
    versions: dict[str, str | None]
    rejected_features: tuple[str, ...] = ()
    """Those whose canaries the compiler rejected. The work avoids them."""
    notices: tuple[Notice, ...] = ()


class Examined(Tagged, frozen=True, kw_only=True):
    sample: Sample
    files: Files
    """From the case folder, as are those of the other results."""
    build_seconds: float | None = None
    """What its quickest configuration took to build and run. It keeps the campaign's timetable up to date."""


class Reduced(Tagged, frozen=True, kw_only=True):
    reduction: Reduction
    files: Files


class Replayed(Tagged, frozen=True, kw_only=True):
    evidence: str
    attempts: tuple[Attempt, ...]
    comparison: Comparison
    finding: FindingKind | None
    files: Files
    left_out: dict[str, str] = {}
    """The configurations that were dropped from the plan, each with the reason."""


class PackageReplayed(Tagged, frozen=True, kw_only=True):
    compiler: Compiler
    baseline_compiler: Compiler | None = None
    judgements: tuple[Judgement, ...] = ()
    skipped: tuple[str, ...] = ()
    """A sentence for each part of the package that was left out."""


class GivenReduced(Tagged, frozen=True, kw_only=True):
    program: Program
    replayed: Replayed
    is_confirmed: bool
    stop_reason: StopReason
    candidates: int
    origins: tuple[Origin, ...] = ()
    on_baseline: Replayed | None = None


class Failed(Tagged, frozen=True, kw_only=True):
    cause: str
    cure: str


class PairReplayed(Tagged, frozen=True, kw_only=True):
    evidence: str
    attempt: PairAttempt
    files: Files


class Declined(Tagged, frozen=True, kw_only=True):
    """The worker takes no part in this campaign, and the order should go to another."""

    cause: str
    cure: str


Answer = Surveyed | Examined | Reduced | Replayed | PackageReplayed | GivenReduced | PairReplayed | Failed | Declined


class Reply(Struct, frozen=True, kw_only=True):
    version: int = MESSAGE_VERSION
    order: int
    delivery: int
    worker: str
    body: Heartbeat | Answer


def describe(job: Job) -> str:
    """Describe a job in a few words, for Flower and for `farm status`."""
    verb = type(job).__name__.lower()
    return f"{verb} seed {job.seed}" if isinstance(job, Examine | Reduce) else verb


def outcome_of(answer: Answer) -> str:
    match answer:
        case Examined(sample=Sample(outcome="incomplete", finding="compiler-crash")):
            return "the compiler crashed"
        case Examined(sample=sample):
            return f"{sample.outcome} ({sample.finding})" if sample.finding else sample.outcome
        case Reduced(reduction=reduction):
            return reduction.title
        case Replayed() | PairReplayed():
            replay = answer.attempt if isinstance(answer, PairReplayed) else answer
            return f"{replay.comparison.verdict} ({replay.finding})" if replay.finding else replay.comparison.verdict
        case PackageReplayed(judgements=judgements) if judgements:
            return min((each.conclusion for each in judgements), key=CONCLUSIONS.index)
        case GivenReduced(replayed=replayed):
            return outcome_of(replayed)
        case Failed(cause=cause):
            return f"error: {cause}"
        case Declined(cause=cause):
            return f"declined: {cause}"
        case _:
            return "done"
