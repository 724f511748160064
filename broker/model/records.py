"""What a task folder stores. These shapes outlive releases: add fields with defaults, and change none."""

import hashlib
from typing import Literal

import msgspec
from msgspec import Struct, field

from broker import __version__
from broker.model.observations import Compiler, Diagnosis, Execution, Observation, Tested
from broker.model.pairs import Row
from broker.model.programs import EVERYTHING, MAIN_FILE, Program, Protocol
from broker.model.settings import Generation, Plan
from broker.text import first_few

FORMAT_VERSION = 1
PRODUCER = f"moonfarm {__version__}"
_FIRST_PRODUCER = "moonfarm 0.1.0"
DEFAULT_KIND = "moonbit"
REFERENCE = "reference"
VARIES = "output varies between runs"
MACHINE_TROUBLE = "the machine was at fault"
UNFINISHED_SAMPLE = "unfinished when the time was up"

Verdict = Literal["consistent", "difference", "incomplete"]
FindingKind = Literal[
    "compiler-crash",
    "wrong-output",
    "invalid-artifact",
    "rejected-valid-program",
    "runtime-crash",
    "hang",
    "memory-fault",
    "outside-contract",
]
"""The gravest comes first. Symptoms and reports are sorted by this order."""
ResultStatus = Literal[
    "valid",
    "malformed-output",
    "rejected",
    "compiler-crash",
    "invalid-artifact",
    "runtime-crash",
    "timed-out",
    "hang",
    "output-limit",
    "host-error",
    "unsupported",
    "varies",
    "failing-tests",
    "incomplete-tests",
]
BUILD_FAILURES: tuple[ResultStatus, ...] = ("compiler-crash", "invalid-artifact", "rejected")
Purpose = Literal["original", "best", "confirmation", "replay"]
NoticeKind = Literal["refused", "changed", "fails", "unusable", "skipped"]
OnBaseline = Literal["passes", "fails", "unknown"]

Files = dict[str, str]
"""Text by relative path, in the order in which it must be written."""
Hashes = dict[str, str]
"""SHA-256 by relative path."""


def sha256(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def hashes(files: Files) -> Hashes:
    return {path: sha256(text) for path, text in files.items()}


def to_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=1).decode() + "\n"


def exit_status(has_error: bool, has_difference: bool, is_incomplete: bool) -> int:
    return 1 if has_error else 2 if has_difference else 3 if is_incomplete else 0


def result_name(member: str | None, configuration: str) -> str:
    return f"{member}/{configuration}" if member else configuration


def split_name(name: str) -> tuple[str | None, str]:
    """Split a result's name into its member of a group, and its configuration."""
    member, _, configuration = name.rpartition("/")
    return member or None, configuration


class Record(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    producer: str = PRODUCER

    @property
    def is_from_an_earlier_release(self) -> bool:
        """Whether it must be converted as it is opened."""
        return self.producer == _FIRST_PRODUCER


class Result(Struct, frozen=True, kw_only=True):
    """One program in one configuration."""

    configuration: str
    member: str | None = None
    status: ResultStatus
    build: Observation
    run: Observation | None = None
    diagnosis: Diagnosis | None = None
    patient_retry: Execution | None = None
    """After a timeout, the same again with a much longer limit: only that can show a hang."""
    repeat: Observation | None = None
    """A later run of the same program, if it did something else."""
    tests: tuple[Tested, ...] = ()
    skipped: tuple[str, ...] = ()
    injected: bool = False

    @property
    def name(self) -> str:
        return result_name(self.member, self.configuration)

    @property
    def stdout(self) -> str | None:
        return self.run.stdout if self.run else None


class Comparison(Struct, frozen=True):
    verdict: Verdict
    pair: tuple[str, str] | None = None
    """The first valid result, and the first that differs from it."""


class Signature(Struct, frozen=True):
    """What a failure looks like once its names, literals and seed are forgotten."""

    kind: FindingKind
    configurations: tuple[str, ...]
    message: str = ""
    constructs: tuple[str, ...] = ()
    essence: tuple[str, ...] = ()
    """The most telling of its constructs. Only a reduced program has any."""


class Symptom(Struct, frozen=True, kw_only=True):
    """One way in which a program fails, and so one target for a reduction."""

    signature: Signature
    result: str
    """The first result that shows it."""
    status: ResultStatus
    against: str | None = None
    """For a wrong output, the result that it differs from."""
    controls: tuple[str, ...] = ()
    """The results that worked."""
    probe: str | None = None
    test: str | None = None
    """The test that shows it, unless `main` or the build does."""
    injected: bool = False

    @property
    def member(self) -> str | None:
        return split_name(self.result)[0]

    @property
    def configuration(self) -> str:
        return split_name(self.result)[1]


class Notice(Struct, frozen=True):
    """Something that the generator writes, and that a compiler does not treat as expected. It is no finding."""

    kind: NoticeKind
    """`changed` is the same on every backend. `fails` is a crash, or backends that disagree.

    `unusable` is of configurations that cannot build any program.
    `skipped` names functions of the library that a source cannot test, or cannot test fully.
    """
    subject: str
    toolchain: str
    detail: str
    left_out: tuple[str, ...]
    """Features, library calls or configurations."""
    program: str
    regression: str | None = None
    """In a gate, if the baseline gets that program right: the name by which `gate.accepted` can list this change."""

    @property
    def evidence(self) -> str:
        return self.program or "".join(f"{name}\n" for name in self.left_out)

    @property
    def words(self) -> str:
        if self.regression:
            verb = {"refused": "refuses", "changed": "has changed"}.get(self.kind, "fails on")
            return f"{self.toolchain} {verb} {self.subject}, unlike the baseline: {self.detail}"
        return {
            "skipped": f"{self.toolchain} has {self.subject}, {self.detail}: {first_few(self.left_out)}",
            "refused": f"{self.toolchain} refuses {self.subject}, so this run does not test it. It said: {self.detail}",
            "changed": f"{self.toolchain} has changed {self.subject} on every backend, so it is left out."
            f" Judge whether that is a bug: {self.detail}",
            "fails": f"{self.toolchain} has a bug in {self.subject}, which stays in the hunt: {self.detail}",
            "unusable": f"{self.toolchain} cannot build even a program that only prints on {self.subject}, so this"
            f" run goes without. It said: {self.detail}",
        }[self.kind]


class GenerationFacts(Struct, frozen=True, kw_only=True):
    seed: int
    settings: Generation
    revision: int | None = None
    features: tuple[str, ...] = ()
    construction_attempts: int = 0
    nodes: int = 0
    depth: int = 0
    tried: int = 1
    """How many small programs or calls the seed stands for."""
    in_focus: int = 0
    """How many of those use a feature of `generation.focus`."""
    judged: int = 0
    """How many of those calls a model or a law judged, and not only the other backends."""
    keep: tuple[str, ...] = ()
    """A few small programs that later samples, and later campaigns, should build on."""
    called: tuple[str, ...] = ()
    public_functions: int = 0
    """The library functions whose calls ran, and how many of the library's may be called."""
    suspects: tuple[str, ...] = ()
    """The other functions that failed in its batch."""
    notices: tuple[Notice, ...] = ()
    """What its batch had to leave out."""


class Case(Record, frozen=True, kw_only=True):
    """`case.json`."""

    kind: str = DEFAULT_KIND
    generation: GenerationFacts
    result_protocol: Protocol
    execution: Plan
    injected: bool
    files: Hashes


class Attempt(Record, frozen=True, kw_only=True):
    """`attempt.json`: one program, run through a plan."""

    kind: str = DEFAULT_KIND
    purpose: Purpose
    worker: str
    compiler: Compiler
    versions: dict[str, str | None]
    result_protocol: Protocol
    program: Program = field(default_factory=lambda: Program(files={MAIN_FILE: ""}, known=EVERYTHING))
    """The text of a single file is left to `main.mbt`."""
    execution: Plan
    results: tuple[Result, ...]
    comparison: Comparison
    finding: FindingKind | None
    injected: bool
    files: Hashes


class Group(Record, frozen=True, kw_only=True):
    """`group.json`: equivalent programs, compared all together."""

    purpose: Purpose
    relation: str
    members: dict[str, str]
    """Each member's attempt, from the case folder."""
    comparison: Comparison
    finding: FindingKind | None
    injected: bool
    files: Hashes


class Seal(Record, frozen=True, kw_only=True):
    """`seal.json`: vouches for the record of a later replay, which no other record names."""

    files: Hashes
    entry: str | None = None
    """From the case folder: the record that names this one, so that deleting the replay's folder is noticed."""


class ResultDigest(Struct, frozen=True):
    name: str
    status: ResultStatus
    stdout_sha256: str | None


class BaselineBuild(Struct, frozen=True):
    configuration: str
    accepted: bool


class Sample(Record, frozen=True, kw_only=True):
    """`samples/<index>.json`. With an error and no verdict, the sample did not run."""

    index: int
    seed: int
    worker: str | None
    outcome: Verdict | Literal["error"]
    error: str | None = None
    doubt: str | None = None
    """Why it is incomplete whatever its results say: one of a few fixed phrases, such as `VARIES`."""
    build_failure: str | None = None
    """In an AOT/JIT campaign, what the build that failed said."""
    pair: tuple[str, str] | None = None
    finding: FindingKind | None = None
    symptoms: tuple[Symptom, ...] = ()
    on_baseline: tuple[OnBaseline, ...] = ()
    """In a gate, what the baseline toolchain made of each symptom."""
    is_compared: bool = False
    """In a gate, whether a regression could have shown in it. An old bug may have stopped every configuration."""
    baseline_trouble: str | None = None
    """In a gate, what the baseline did, if it gave no answer to compare with."""
    changes: tuple[Notice, ...] = ()
    """In a gate, the programs that the new compiler refuses, or answers otherwise on every configuration."""
    generation: GenerationFacts | None = None
    baseline: BaselineBuild | None = None
    planned_results: int = 0
    valid_results: int = 0
    reference_sha256: str | None = None
    results: tuple[ResultDigest, ...] = ()
    name: str | None = None
    row: Row | None = None
    """Those two only in an AOT/JIT campaign."""
    case: str | None = None
    evidence: str | None = None
    """Its original attempt or group, from the task folder."""
    files: Hashes = {}
    injected: bool = False
    starts: int = 1
    elapsed_ms: float = 0.0
    recorded_ms: int = 0
    """When it was saved, on the campaign's clock."""

    @property
    def is_unfinished(self) -> bool:
        return self.doubt == UNFINISHED_SAMPLE
