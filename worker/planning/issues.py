"""What a target is told of a tracker's issues and of the known findings, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from broker.model.observations import Compiler
from broker.model.records import Signature
from worker.planning.recording import Recording


@dataclass(frozen=True)
class IssueText:
    """What people have written in one issue, in Markdown."""

    title: str = ""
    body: str = ""
    comments: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class KnownReproducer:
    id: str
    finding: str
    signatures: tuple[Signature, ...]
    recording: Recording[Any]
    failed_on: frozenset[str]
    """The hashes of the compilers that have shown its finding."""


class OtherRelease(NamedTuple):
    toolchain: str
    is_older: bool
    """Whether it is known to be older than today's compiler."""


class IssueMatch(NamedTuple):
    finding: str
    reproducer: str
    """The one of its programs that the issue is like."""
    evidence: str


@dataclass(frozen=True)
class IssueTrial:
    """What became of one issue's programs."""

    outcome: Literal["fails", "passes", "unknown"]
    """On today's compiler. It has passed only if the farm would have seen the issue's failure."""
    reason: str
    matches: tuple[IssueMatch, ...] = ()
    program: str | None = None
    """The program that decided the outcome."""
    fails_as_stated: bool = True
    """It is false if the issue quotes another kind of failure, or is about another backend."""
    skipped: tuple[str, ...] = ()


class IssueReplayer(Protocol):
    def compiler(self) -> Compiler:
        """Return today's compiler."""

    def installed(self) -> Sequence[str]:
        """Return the toolchains that open without a download."""

    def try_all(
        self, issues: Sequence[IssueText], known: Sequence[KnownReproducer], others: Sequence[OtherRelease]
    ) -> list[IssueTrial]:
        """Replay each issue on today's compiler. Try those that do not fail there on the others, in their order."""
