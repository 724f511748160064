"""What the farm asks of a MoonBit toolchain."""

from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from broker.model.observations import Compiler, Diagnosis, Execution, Observation
from broker.model.programs import MAIN_FILE, Program
from broker.model.records import Notice
from broker.model.settings import Access
from worker.pipeline.messages import normalise

OUTPUT_LIMIT = 64 * 1024
LITTLE_MEMORY_MB = 256
# Since Node 24, V8 reserves over 500 MB of this before it runs anything.
_ENGINE_MEMORY = 1280 << 20


class Strictness(Enum):
    """Which shortcuts a toolchain may take."""

    CHECK = auto()
    """Only check the types. Nothing is linked or run."""
    SEARCH = auto()
    """Take any. This is for the reducer's candidates, whose winner is confirmed afterwards."""
    VERDICT = auto()
    """Take those that cannot change a verdict: a build that fails in a new way is repeated without them."""
    AGAIN = auto()
    """Run it again. Its last build will do, if the toolchain has kept that."""
    STRICT = auto()
    """Take none: use a new folder, a new compiler process and the whole library."""


@dataclass(frozen=True)
class Limits:
    build_timeout_ms: int
    run_timeout_ms: int
    """The limit for `main`, and for each test."""
    tests: frozenset[str] | None = None
    """The tests that matter, if not all do. A toolchain may run others too."""
    start: int | None = None
    """What `moonfarm_start()` gives the code in `main.mbt`, so that it can carry on past a trap."""
    is_hasty: bool = False
    """The program ends at once or never. A toolchain that can time it apart from its start may give up early."""
    access: Access = field(default_factory=Access)
    memory_mb: int | None = None
    """What one run may use. None is for generated programs, which get little memory and little stack."""
    output_limit: int = OUTPUT_LIMIT
    instructions: int | None = None
    """A toolchain may stop `main` after this many wasm instructions, or after about as much work in JavaScript."""
    known_failures: frozenset[tuple[str, str]] = frozenset()
    """The kinds and normalised messages of failed builds that are known to be the compiler's, and no shortcut's."""

    def is_known(self, failure: Diagnosis | None) -> bool:
        return failure is not None and (failure.kind, normalise(failure.message)) in self.known_failures


def process_memory(memory_mb: int | None) -> int:
    """Return the limit in bytes for an engine whose program may use that much."""
    return _ENGINE_MEMORY + ((memory_mb or LITTLE_MEMORY_MB) << 20)


def host_error(timeout_ms: int, why: str) -> Observation:
    """Return the observation of a fault that is ours or the machine's, and says nothing about the compiler."""
    return Observation(command=(), timeout_ms=timeout_ms, output_limit=OUTPUT_LIMIT, status="host-error", stderr=why)


def with_start(program: Program, body: str) -> Program:
    """Add `moonfarm_start()`, which gives the program `Limits.start`, with this body."""
    main = f"{program.files[MAIN_FILE]}fn moonfarm_start() -> Int {body}\n"
    return replace(program, files=program.files | {MAIN_FILE: main})


def unsupported(timeout_ms: int, why: str) -> Execution:
    """Return the execution of a program that has nothing to build in this configuration."""
    refusal = Observation(command=(), timeout_ms=timeout_ms, output_limit=OUTPUT_LIMIT, status="exited", code=1)
    return Execution(refusal, None, Diagnosis("unsupported", why))


class Toolchain(Protocol):
    """One installed compiler, used by one thread at a time."""

    @property
    def compiler(self) -> Compiler: ...

    @property
    def configurations(self) -> tuple[str, ...]:
        """Return the configurations that this machine can build and run."""

    @property
    def library(self) -> Path:
        """Return the folder of its standard library's source, which may be missing."""

    def notices(self) -> list[Notice]:
        """Say what the farm does without, because it does not understand that part of this release."""

    def versions(self) -> dict[str, str | None]:
        """Return the versions of the compiler, the engines and the system. One that would not tell is None."""

    def execute(self, program: Program, configuration: str, limits: Limits, strictness: Strictness) -> Execution:
        """Build, then run. Never raises: a fault of ours or of the machine is a host error."""

    def close(self) -> None:
        """Stop every process and remove every temporary folder."""
