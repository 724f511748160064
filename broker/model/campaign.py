"""Every field of a campaign file, with its default and its range."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from broker.model.pairs import Suite
from broker.model.records import DEFAULT_KIND
from broker.model.settings import Access, Generation, Kilobytes, Megabytes, Seed, Timeout

Name = Annotated[str, Meta(min_length=1, max_length=200, description="a name of 1 to 200 characters")]
ToolchainName = Annotated[
    str,
    Meta(
        pattern=r"^(auto|moon(@[0-9A-Za-z][0-9A-Za-z.+_-]{0,60})?|npm(@latest|@[0-9][0-9A-Za-z.+-]{0,60})?|(moon@)?[/.~][^\x00]*)\Z",
        description='"auto", "moon", "moon@VERSION", "npm", "npm@PACKAGE_VERSION", or a path that starts with / or ./',
    ),
]
Duration = Annotated[
    str,
    Meta(
        pattern=r"^(?=.*[1-9])([0-9]{1,6}d)?([0-9]{1,6}h)?([0-9]{1,6}m)?([0-9]{1,6}s)?\Z",
        description='a time above zero in whole days, hours, minutes and seconds, such as "90s", "6h" or "1h30m"',
    ),
]
OWN_SECTIONS = {"moonbit": ("generation", "execution"), "aotjit": ("aotjit",)}
MANUALS = {"aotjit": "docs/reference.md"}
"""For the sections whose fields are too deep to describe in an error."""
LAST_SEED = 2**31 - 1
_ROOM_FOR_A_DURATION = 2**30
_UNIT_SECONDS = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class ExecutionSettings(Section, frozen=True, kw_only=True):
    toolchain: ToolchainName = "auto"
    configurations: tuple[str, ...] | Literal["all"] | None = None
    build_timeout_ms: Timeout | None = None
    run_timeout_ms: Timeout | None = None
    """A limit that is not set follows the toolchain's pace."""
    memory_limit_mb: Megabytes | None = None
    output_limit_kb: Kilobytes = 64
    equivalent_variants: bool = False
    inject_fault: str | None = None
    allow: Access = Access()


class ReductionBudget(Section, frozen=True, kw_only=True):
    candidate_limit: Annotated[int, Meta(ge=0, le=100_000)] = 2000


class Output(Section, frozen=True, kw_only=True):
    directory: Annotated[str, Meta(pattern=r"^[^\x00]+\Z", description="a folder's path")] = "runs"
    keep: Literal["all", "findings"] = "all"


class Gate(Section, frozen=True, kw_only=True):
    accepted: tuple[str, ...] = ()
    """The changes that the team meant, as the gate's message names them."""
    min_compared: Annotated[int, Meta(ge=1, le=2**32)] | None = None
    """A gate that compared fewer samples cannot pass."""


class Nightly(Section, frozen=True, kw_only=True):
    keep_days: Annotated[int, Meta(ge=0, le=36_500)] = 30


class Campaign(Section, frozen=True, kw_only=True):
    kind: Name = DEFAULT_KIND
    name: Name = "differential"
    seed_start: Seed | None = None
    sample_count: Annotated[int, Meta(ge=1, le=2**32)] | None = None
    duration: Duration | None = None
    baseline: Name | None = None
    gate: Gate = Gate()
    generation: Generation = Generation()
    execution: ExecutionSettings = ExecutionSettings()
    aotjit: Suite = Suite()
    reduction: ReductionBudget = ReductionBudget()
    output: Output = Output()
    nightly: Nightly = Nightly()

    @property
    def duration_seconds(self) -> int | None:
        if self.duration is None:
            return None
        return sum(int(number) * _UNIT_SECONDS[unit] for number, unit in re.findall(r"(\d+)(\D)", self.duration))

    @property
    def is_open_ended(self) -> bool:
        """Only its duration ends it."""
        return self.duration is not None and self.sample_count is None

    @property
    def has_named_cases(self) -> bool:
        """Whether each sample is a case that the user has listed, and not a seed's."""
        return bool(self.aotjit.sources or self.aotjit.cases)

    @property
    def most_samples(self) -> int:
        return _ROOM_FOR_A_DURATION if self.is_open_ended else self.sample_count or 1

    def seeds_from(self, start: int) -> range:
        """Return the seeds that may run. A duration can end the campaign before they have."""
        return range(start, min(start + self.most_samples, LAST_SEED + 1))
