"""What the farm asks of a source of programs. Only `make` must be written."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from broker.programs import Program, Programs
from broker.records import GenerationFacts, Notice
from broker.settings import Generation
from worker.reduce.search import Space
from worker.sources.canaries import Try

T = TypeVar("T")


@dataclass(frozen=True)
class Made:
    programs: Programs
    facts: GenerationFacts
    probe_text: Callable[[str], str] | None = None
    """For a program of probes: the part of it that one probe uses."""


@dataclass(frozen=True)
class Form(Generic[T]):
    """A program as something that can be shrunk, such as a typed tree."""

    start: T
    space: Space[T]
    programs: Callable[[T], Programs]
    cost_model: tuple[str, ...]
    tidy: Callable[[Program], Program] | None = None
    """Lays the result out for people to read."""


class Source(ABC):
    revision: ClassVar[int | None] = None
    """Rises whenever a seed's program changes. None if that never happens."""
    features: ClassVar[dict[str, str]] = {}
    """What `generation.avoid` can leave out, each with its description."""
    groups: ClassVar[dict[str, tuple[str, ...]]] = {}
    """Sets of features, which `generation.focus` can also name."""

    @abstractmethod
    def make(self, seed: int, settings: Generation, *, with_equivalents: bool = False) -> Made:
        """The same arguments always give the same programs."""

    def form(self, saved: Programs, seed: int, settings: Generation, probe: str | None) -> Form[Any] | None:
        """Its own way to shrink what it made. With None, the text is shrunk."""
        return None

    def settle(self, settings: Generation, attempt: Try) -> tuple[Generation, list[Notice]]:
        """Tries its canaries, and returns the settings under which its programs suit a campaign's compilers."""
        return settings, []
