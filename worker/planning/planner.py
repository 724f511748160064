"""What the coordinator asks of a target. Only the abstract methods must be written."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from broker import folder
from broker.errors import FarmError
from broker.model.campaign import Campaign
from broker.model.messages import Examine, Reduce, Work
from broker.model.records import Files, Notice, Sample, Signature
from broker.model.routing import Needs, Offer
from broker.model.task import Task
from worker.pipeline.identity import IdentityRules
from worker.pipeline.target import Target
from worker.planning.audit import CaseAudit
from worker.planning.export import Entry, Exported
from worker.planning.progress import CampaignProgress
from worker.planning.recording import AnyAttempt, Executor, Recording, ReplayResult, SavedProgram

W = TypeVar("W", bound=Work)


@dataclass(frozen=True)
class CodeUnderTest:
    """A person's own code that a campaign tests. It is read once, so that a resume tests the same code."""

    name: str
    files: Files
    """The copy that the task folder keeps."""
    functions: tuple[str, ...]
    """Its public functions that can be called."""
    notices: tuple[Notice, ...]
    """What of it is left out."""


@dataclass(frozen=True)
class CampaignPolicy:
    """How the coordinator treats a campaign's samples and their failures."""

    passes_on_sightings: bool = False
    """Each sample is told how those before it failed. None waits in a queue, where that would grow stale."""
    reduction_weight: float = 1.0
    """How much of the reductions' time counts against their share."""
    confirms_to_the_deadline: bool = False
    """Seeds go out for as long as they can, and a reduction may start however little time is left."""
    trusts_past_failures: bool = True
    """A failure that an earlier campaign saw is taken for the same bug, and is not confirmed anew."""


_FOR_A_MODULE = CampaignPolicy(
    passes_on_sightings=True,
    reduction_weight=0.5,  # One sample may find many faults, each of which must be confirmed.
    confirms_to_the_deadline=True,  # Most failures need only be confirmed, which is quick.
    trusts_past_failures=False,  # The module may have changed since.
)


class Planner(ABC, Generic[W]):
    target: type[Target[Any, Any, Any]]
    """What a worker runs."""
    attempt: type[AnyAttempt]
    recording: type[Recording[Any]]
    audit: type[CaseAudit[W, Any]]
    label: str
    """How a message names its campaigns, with the article."""
    replay_section = "execution"
    """The table of the fields that `--set` may change in a replay."""

    @property
    def identity(self) -> IdentityRules:
        return self.target.identity

    # From a campaign file to its work.

    def check_fields(self, campaign: Campaign) -> None:
        """Raise FarmError for a setting that this target cannot use."""
        return

    def prepare(
        self, campaign: Campaign, file: Path | None, base_of: Callable[[str], Path]
    ) -> tuple[Campaign, dict[str, Path]]:
        """Complete a campaign that was just read, and find its named cases. `base_of` says where a path starts."""
        return campaign, {}

    def code_under_test(self, campaign: Campaign) -> CodeUnderTest | None:
        """Read the person's own code that a prepared campaign names, if it names any."""
        return None

    def suite_name(self, campaign: Campaign, work: W) -> str | None:
        """Return the name under which the database keeps its findings apart from others."""
        return campaign.kind

    def toolchains(self, campaign: Campaign) -> tuple[str, ...]:
        """Name the toolchains that a local worker must fetch and offer."""
        return ()

    @abstractmethod
    def work_for(self, campaign: Campaign, offers: Sequence[Offer], *, is_local: bool) -> W: ...

    def early_work(self, campaign: Campaign, work: W) -> W | None:
        """Return the work that this machine can do while it installs the toolchain, if it must and there is any."""
        return None

    def needs_of(self, work: W) -> Needs:
        return Needs()

    def policy_for(self, work: W) -> CampaignPolicy:
        return _FOR_A_MODULE if work.subject_name else CampaignPolicy()

    def in_force(self, campaign: Campaign, work: W) -> Campaign:
        """Return the campaign with what the survey has settled."""
        return campaign

    @abstractmethod
    def runs_with(self, work: W, version: str) -> str:
        """Say in one line what a campaign runs on."""

    def check_something_is_left(self, work: W, root: Path, notices: Sequence[Notice]) -> None:
        """Raise NothingLeftToTest if the samples' notices have left out all of the code under test."""
        return

    # Orders, completed with what they need beyond a seed.

    def to_examine(self, job: Examine, work: W, root: Path, task: Task, progress: CampaignProgress) -> Examine:
        """Complete a sample's order just before it is sent, as with what the campaign has found so far."""
        return job

    @abstractmethod
    def to_reduce(self, job: Reduce, work: W, root: Path, task: Task, sample: Sample) -> Reduce: ...

    # What is saved.

    def file_to_save(self, file: Path) -> bytes:
        """Return the campaign file as its task folder may hold it."""
        return folder.read_bytes(file)

    def task_to_save(self, task: Task) -> Task:
        """Return the task without its secrets."""
        return task

    def task_to_resume(self, saved: Task) -> Task:
        """Return the task with its secrets again."""
        return saved

    @abstractmethod
    def failing_source(self, root: Path, sample: Sample, ordinal: int) -> str:
        """Return the path, from the case folder, of the program that shows one of a sample's symptoms."""

    def unreduced_title(self, signature: Signature, work: W) -> str:
        return f"{signature.kind} on {', '.join(signature.configurations)}: {signature.message or 'not reduced'}"

    @abstractmethod
    def open_saved(self, case: Path, record: Path | None) -> SavedProgram:
        """Open the attempt or group that has this record or, with none, the case's original."""

    def open_own_program(self, path: Path, expect: Path | None, should_pass: bool) -> SavedProgram | None:
        """Open a person's file or project. Return None if the path holds none."""
        return None

    # Exports.

    def exported(self, entry: Entry, recording: Any, executor: Executor) -> Exported:
        """Turn a finding into a regression test. The entry still lacks its folder."""
        raise FarmError(f"{self.label} finding cannot be exported", "name other findings by their ids")

    def shared_export_files(self, entries: Sequence[Entry]) -> Files:
        return {}

    def rerun_exported(self, root: Path, entry: Entry, overrides: Sequence[str], executor: Executor) -> ReplayResult:
        raise FarmError(f"{self.label} finding cannot be replayed from an export", "export the findings again")
