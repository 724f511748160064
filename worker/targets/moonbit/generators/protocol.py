"""What the farm asks of a source of programs. Only `make` must be written."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from broker.errors import FarmError
from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import Program, Programs
from broker.model.records import GenerationFacts, Notice, Result, Signature, Symptom
from broker.model.settings import Generation, backend_of
from worker.dice import Dice
from worker.reduce.search import Space
from worker.targets.moonbit.generators.canaries import RunCanaries
from worker.targets.moonbit.identity import failure_message

T = TypeVar("T")


@dataclass(frozen=True)
class SuspectedChange:
    """In a gate: a valid program that the new compiler seems to refuse, or to answer otherwise on every backend."""

    program: Program
    function: str | None = None
    """The library function that has changed, if that is known."""


@dataclass(frozen=True)
class Generated:
    programs: Programs
    facts: GenerationFacts
    probe_text: Callable[[str], str] | None = None
    """For a program of probes: the part of it that one probe uses."""
    suspected_changes: tuple[SuspectedChange, ...] = ()


@dataclass(frozen=True)
class Inventory:
    """What a source can do with one package of a person's module."""

    size: int
    """How much there is to test. Packages take turns by it, and one of size 0 gets none."""
    functions: tuple[str, ...] = ()
    """The public functions that it can call."""
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True)
class Form(Generic[T]):
    """A program as something that can be shrunk, such as a typed tree."""

    start: T
    space: Space[T]
    programs: Callable[[T], Programs]
    cost_model: tuple[str, ...]
    tidy: Callable[[Program], Program] | None = None
    """Lays the result out for people to read."""


class CompilerUnderTest(Protocol):
    """The compiler under test, for a source that tries many small programs and hands in one."""

    @property
    def library(self) -> Path:
        """The folder of its standard library's source."""

    @property
    def toolchain(self) -> str: ...

    @property
    def configurations(self) -> tuple[str, ...]: ...

    @property
    def baseline(self) -> "CompilerUnderTest | None":
        """In a gate, the older compiler. A source hands in a failure that it shares only if there is no other."""

    def is_late(self, share: float = 1.0) -> bool:
        """Return whether this share of the search's time is used. A slow compiler leaves time for fewer programs."""

    def check(self, program: Program, configuration: str) -> Result: ...

    def run(self, program: Program, configuration: str, start: int | None = None) -> Result:
        """Build and run a program. `start` is what the program's `moonfarm_start()` gives."""

    def failures(self, made: Generated, configurations: Sequence[str]) -> list[Signature]:
        """Find its failures quickly, counting a slow run as a hang."""


class Source(ABC):
    revision: ClassVar[int | None] = None
    """Rises whenever a seed's program changes. None if that never happens."""
    features: ClassVar[dict[str, str]] = {}
    """What `generation.avoid` can leave out, each with its description."""
    groups: ClassVar[dict[str, tuple[str, ...]]] = {}
    """Sets of features, which `generation.focus` can also name."""

    needs_a_compiler: ClassVar[bool] = False
    parts: ClassVar[tuple[str, ...]] = ()
    """The other sources that it hands its seeds to."""
    builds_on_programs: ClassVar[bool] = False
    """Whether its orders carry `corpus`, `reproducers` and `kept`."""
    tests_a_module: ClassVar[bool] = False
    """Whether it needs `generation.module`. Each of its orders then has one package of that as its `subject`."""
    needs_tests: ClassVar[bool] = False
    """Whether the subject comes with its test files, and with what they import."""

    def inventory(self, subject: Program) -> Inventory:
        """Say what it can test in the subject's package. The coordinator asks, and may have no compiler."""
        return Inventory(0)

    def topics(self) -> tuple[str, ...]:
        """Name the things that it can combine. A campaign counts their pairs, and sets `generation.favour` by that."""
        return ()

    def serves(self, focus: tuple[str, ...]) -> bool:
        """Return whether it has anything to try in this focus. If not, a hunt gives it no time."""
        return True

    @abstractmethod
    def make(self, seed: int, settings: Generation, *, with_equivalents: bool = False) -> Generated:
        """Make a seed's programs. The same arguments always give the same programs."""

    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated:
        """Make the programs for one sample of a campaign, which may mean trying many on the compiler."""
        return self.make(job.seed, work.generation, with_equivalents=work.plan.equivalent_variants)

    def form(self, saved: Programs, seed: int, settings: Generation, probe: str | None) -> Form[Any] | None:
        """Return this generator's own way to shrink what it made, or None to have the text shrunk."""
        return None

    def form_on(self, compiler: CompilerUnderTest, saved: Programs, symptom: Symptom) -> Form[Any] | None:
        """Return a way to shrink that needs the compiler, say to learn each candidate's right output. It goes first."""
        return None

    def settle(self, settings: Generation, attempt: RunCanaries) -> tuple[Generation, list[Notice]]:
        """Try its canaries, and return the settings under which its programs suit a campaign's compilers."""
        return settings, []

    def gaps(self, settings: Generation, compiler: CompilerUnderTest) -> list[Notice]:
        """Say what it cannot test of this compiler's library."""
        return []


class Screening(Source):
    """Its material is the compiler's own library. A seed stands for a batch, of which the likeliest to fail is kept."""

    needs_a_compiler = True

    @abstractmethod
    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated: ...

    def make(self, seed: int, settings: Generation, *, with_equivalents: bool = False) -> Generated:
        raise FarmError(
            f"the generator `{settings.generator}` needs a compiler to make a program",
            f"use `farm run --set generation.generator={settings.generator} --set seed_start={seed}`",
        )


def failures_of(program: Program, configurations: Sequence[str], compiler: CompilerUnderTest) -> list[Signature]:
    """Return how a program fails that is not yet any seed's sample."""
    return compiler.failures(Generated((program,), GenerationFacts(seed=0, settings=Generation())), configurations)


def build_failure(result: Result) -> Signature | None:
    where = (result.configuration,)
    if result.status == "compiler-crash" or result.status == "invalid-artifact":
        return Signature(result.status, where, failure_message(result))
    return Signature("hang", where, "build") if result.build.status == "timed-out" else None


def one_for_each_target(configurations: Sequence[str], dice: Dice) -> list[str]:
    """Pick one configuration of each backend, or all of them if that would leave nothing to compare."""
    by_target: dict[str, list[str]] = {}
    for name in configurations:
        by_target.setdefault(backend_of(name), []).append(name)
    turn = dice.below(2)
    chosen = [names[(turn + target.startswith("wasm")) % len(names)] for target, names in by_target.items()]
    return chosen if len(chosen) > 1 else list(configurations)
