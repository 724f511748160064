"""A program that has run, and running it again, in words that fit every kind of campaign."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Literal, Protocol, TypeVar

from broker.config.load import FIELDS
from broker.config.schema import check_value
from broker.errors import FarmError
from broker.model.judgements import Judgement
from broker.model.messages import Answer, Checkpoint, Declined, Failed, Job, Reduce, Work
from broker.model.observations import Compiler
from broker.model.pair_records import PairAttempt
from broker.model.records import Attempt, Comparison, Files, FindingKind, Seal, Signature, exit_status, hashes, to_json
from broker.model.reductions import Ownership
from broker.model.routing import Needs, Offer
from broker.model.triage import Triage, triage_by_kind

AnyAttempt = Attempt | PairAttempt
A = TypeVar("A", bound=AnyAttempt)
OnProgress = Callable[[Checkpoint], None]
RIGHT = "right"


@dataclass(frozen=True)
class Behaviour:
    """What some configurations all did."""

    where: tuple[str, ...]
    output: str
    trouble: str | None = None
    injected: bool = False
    role: Literal["reference", "suspect"] | None = None
    tally: str | None = None
    """How its tests went."""
    unrun: str | None = None
    """If no `main` was run, what was done instead, such as "builds"."""


@dataclass(frozen=True)
class Description:
    source: str
    language: str
    expected: str | None
    behaviours: tuple[Behaviour, ...]
    notes: tuple[str, ...]
    recipe: tuple[str, ...]
    """The commands that show it without the farm. The last note leads into them."""
    reduction_note: str
    differences: tuple[str, ...] = ()
    addressee: Literal["crash", "compiler", "library"] | None = None
    """Which of MoonBit's trackers it is for, if any."""
    failing: tuple[str, ...] = ()
    versions: dict[str, str] = field(default_factory=dict)
    log: str = ""
    """All that the compiler said as it crashed."""
    original: str | None = None
    """The program that it was cut from, if nothing has checked that the cut one is still defined."""
    invalidity: str | None = None
    """Why its language may not define the program, if a check has refused it."""
    ownership: Ownership | None = None
    """It is set if the source is a test of a person's module, which no tracker can run as it is."""
    test_file: str | None = None
    """The file of that test, if the program also has tests of other faults."""

    @property
    def vendors_fault(self) -> Ownership | None:
        """The ownership, if it blames the compiler or the standard library."""
        return self.ownership if self.ownership and self.ownership.owner != "module" else None


@dataclass(frozen=True)
class Recording(ABC, Generic[A]):
    """One program, and how it ran."""

    attempt: A
    source: str
    expected: str | None
    note: str = ""

    @abstractmethod
    def description(self, failing_configuration: str) -> Description: ...

    @abstractmethod
    def statuses(self) -> dict[str, str]: ...

    @abstractmethod
    def failures_like(self, known: Signature) -> list[Signature]:
        """Return the ways in which it fails that are still the known failure."""

    @abstractmethod
    def saved(self, tonight: Work | None) -> "SavedProgram":
        """Prepare to run it again, with the compiler of that work if one is given."""

    def description_of(self, kind: str, failing: Sequence[str]) -> Description:
        """Describe a finding on the first configuration that shows its kind. The others may fail in other ways."""
        statuses = self.statuses()
        return self.description(next((name for name in failing if statuses.get(name) == kind), failing[0]))

    def invalidity(self) -> str | None:
        """Return why its language may not define the program, if a check has refused it."""
        return None

    def fingerprint(self) -> str:
        """Return all that tells its program from another. The database stores one program for each."""
        return self.source

    def title(self, known: Signature | None = None) -> str | None:
        """Return a title for its failure that is the known one, or else for its gravest. None leaves that to others."""
        return None

    def triage(self, known: Signature | None = None) -> Triage:
        """Return the severity and the component of that failure."""
        return triage_by_kind(known.kind if known else str(self.attempt.finding))

    def saved_original(self, tonight: Work | None) -> "SavedProgram | None":
        """Return the program that this was cut from, if the cut may have made it undefined."""
        return None

    def repeats_good_side(self, recorded: "Recording[A]") -> bool:
        """Return whether what worked in the recorded failure gives that result again. Agreement is no fix."""
        return True

    def fails_as_it_should(self, recorded: "Recording[A]") -> bool:
        """Return whether it is a faulty program that broke the compiler then, and gets a fair error now."""
        return False

    def refusal(self) -> str | None:
        """Return the compiler's error, if every configuration rejects the program."""
        return None

    def signatures(self, like: Signature | None = None) -> list[Signature]:
        """Identify it as a reduced program: by its failure that is `like` that one, or else by its gravest."""
        return [like] if like else []

    def judgements(self) -> tuple[Judgement, ...]:
        """Judge its build, its `main` and its tests one by one, if its language has such parts."""
        return ()

    def with_right_output_from(self, original: "Recording[Any]") -> "Recording[Any] | None":
        """Return this reduced program with the right output that its reduction lost, or None if none can be told."""
        return None

    def cells(self) -> dict[str, str]:
        """Return `right`, or what went wrong, for each configuration."""
        return {name: RIGHT if status == "valid" else status for name, status in self.statuses().items()}


@dataclass(frozen=True)
class ReplayResult:
    comparison: Comparison
    finding: FindingKind | None
    behaviours: tuple[Behaviour, ...]
    results: tuple[dict[str, str | None], ...]
    """As `--json` shows them."""
    error: str | None
    recording: Recording[Any]
    """Of a group, the first."""
    evidence: str
    files: Files
    details: tuple[str, ...] = ()
    extras: dict[str, object] = field(default_factory=dict)
    """The kind's own lines, and its own fields for `--json`."""

    @property
    def compiler(self) -> Compiler:
        compiler: Compiler = self.recording.attempt.compiler
        return compiler

    @property
    def exit_status(self) -> int:
        verdict = self.comparison.verdict
        return exit_status(self.error is not None, verdict == "difference", verdict == "incomplete")

    @property
    def sealed_files(self) -> Files:
        own = {
            path.removeprefix(f"{self.evidence}/"): text
            for path, text in self.files.items()
            if path.startswith(self.evidence)
        }
        entry = f"replays/{Path(self.evidence).name}.json"
        seal = {f"{self.evidence}/seal.json": to_json(Seal(files=hashes(own), entry=entry))}
        return self.files | seal | {entry: to_json(Seal(files=hashes(seal)))}

    def version_notes(self, saved: dict[str, str | None] | None) -> Iterator[str]:
        for name, now in self.recording.attempt.versions.items():
            then = (saved or {}).get(name)
            if now is None:
                yield f"the version of {name} is unknown"
            elif then not in (None, now):
                yield f"{name} has changed since this was saved: it was {then}, and is {now}"


class Executor(Protocol):
    """Where a replay runs."""

    def offers(self, toolchain: str) -> Sequence[Offer]: ...

    def perform(self, job: Job, needs: Needs, on_progress: OnProgress = ...) -> Answer: ...


@dataclass(frozen=True, kw_only=True)
class SavedProgram(ABC):
    case: Path | None = None
    """Where the new attempt goes."""
    versions: dict[str, str | None] | None = None
    """As they were when it was saved."""

    @abstractmethod
    def rerun(self, overrides: Sequence[str], executor: Executor) -> ReplayResult: ...

    @abstractmethod
    def order_reduction(
        self, fresh: Recording[Any], failure: Signature, overrides: Sequence[str], case: Path | None
    ) -> Reduce:
        """Order the reduction of a failure that `fresh`, its latest run, shows. The caller sets the limits."""

    def on_toolchain(self, name: str, executor: Executor) -> str:
        """Return the override that runs it on that toolchain. Raise FarmError if there is no such toolchain."""
        check_value("execution.toolchain", name, FIELDS["execution.toolchain"], "a toolchain's name")
        executor.offers(name)
        return f"execution.toolchain={json.dumps(name, ensure_ascii=False)}"

    def vouched_for(self) -> "SavedProgram":
        """Return the same program, with the claim that a compiler must accept it."""
        return self

    def with_only_tests(self, text: str) -> "SavedProgram":
        """Return the same program, to run only the tests that have this text in their names."""
        raise no_such_test(text)


def no_such_test(text: str) -> FarmError:
    return FarmError(
        f"--test: no test has `{text}` in its name",
        'give a part of a name such as lib/a_test.mbt: "rounding", which is a file and a title.'
        " `farm replay --json` lists the tests",
    )


def refusal(answer: Answer) -> FarmError:
    if isinstance(answer, Failed | Declined):
        return FarmError(answer.cause, answer.cure)
    return FarmError("the worker's answer does not fit its order", "run one release of moonfarm everywhere")
