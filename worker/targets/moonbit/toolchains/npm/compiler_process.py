"""Our end of `node/helper.cjs`, the process that hosts the compiler."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from broker.model.settings import Configuration
from worker.sandbox import ProcessEnded, WarmProcess, minimal_environment
from worker.targets.moonbit.toolchains.readiness import NodeJs

COMPILER_SCRIPT = "moonc-worker.js"
_BYTECODE = "bytecode"
NODE_SCRIPTS = Path(__file__).with_name("node")

_EVERY_HEAP = (
    "--max-old-space-size=1024",
    "--no-flush-bytecode",
    # The other cores have slots of their own, and threads that share a collection cost more in all.
    "--single-threaded-gc",
)
_WARM_HEAP = (
    *_EVERY_HEAP,
    # The compiler makes short-lived garbage very fast, so a large young generation halves its time.
    "--min-semi-space-size=64",
    "--max-semi-space-size=64",
    "--heap-growing-percent=100",
    # With it, node/heap.cjs collects garbage between two builds, when almost nothing is alive.
    "--expose-gc",
    # The library is decoded by the same code as each program, so V8 would learn to keep a program's garbage too.
    "--no-allocation-site-pretenuring",
)
# A compiler for one build stands beside a warm one, and most of what it makes is the library, which stays alive.
_SMALL_HEAP = (*_EVERY_HEAP, "--min-semi-space-size=16", "--max-semi-space-size=16", "--heap-growing-percent=100")
# So large a program has few hot functions. Left to itself, V8 spends more on optimising than on running it.
_LATE_OPTIMISING = {"v20": ("--interrupt-budget=2000000",)}

_LOAD_TIMEOUT_MS = 120_000

Shortcuts = Literal["none", "decoded", "pruned"]
"""Each adds to the last: the library is decoded once; it is pruned."""
Tuning = Literal["none", "one build", "many builds"]
"""What Node's flags are chosen for."""


class Load(msgspec.Struct, tag="load"):
    """Get ready for a build, so that its timeout measures the build alone."""

    target: str
    shortcuts: Shortcuts


class MakeRoom(msgspec.Struct, tag="room"):
    """Give back memory, since a second compiler is about to start."""


class LinkOptions(msgspec.Struct, frozen=True, rename="kebab"):
    """The part of a manifest's `link` that this compiler takes, for one target."""

    exports: tuple[str, ...] = ()
    use_js_builtin_string: bool = False


class PackageSource(msgspec.Struct):
    """One package of a program."""

    name: str
    files: list[tuple[str, str]]
    imports: dict[str, str]
    is_main: bool = False
    link: LinkOptions = LinkOptions()
    module: str = ""
    """The name of the module that holds it."""


class BuildProgram(msgspec.Struct, tag="program"):
    packages: list[PackageSource]
    target: str
    debug: bool
    shortcuts: Shortcuts
    only_check: bool = False

    @classmethod
    def of(cls, units: list[PackageSource], configuration: str, shortcuts: Shortcuts) -> "BuildProgram":
        target, mode = Configuration.named(configuration)
        return cls(units, target, mode == "debug", shortcuts)


class BuildPackage(msgspec.Struct, tag="package"):
    """One package of the standard library, written to `output` with `.mi` and `.core`."""

    target: str
    name: str
    origin: str
    files: list[str]
    imports: list[tuple[str, str]]
    output: str


class CompilerReply(msgspec.Struct):
    outcome: Literal["loaded", "built", "rejected", "crashed", "fault"]
    artifact: bytes = b""
    message: str = ""
    detail: str = ""
    exit_code: int | None = None
    """Set if the compiler ended the process."""
    spent: bool = False
    """The process should not be used again."""
    is_instrumented: bool = False


class CompilerProcess:
    """A warm compiler. Its methods raise what a Service does, and msgspec.DecodeError for a garbled reply."""

    def __init__(
        self, node: NodeJs, release: Path, *, tuning: Tuning = "many builds", flags: Sequence[str] = ()
    ) -> None:
        late = _LATE_OPTIMISING.get(node.version.partition(".")[0], ())
        tuned = {"none": (), "one build": (*_SMALL_HEAP, *late), "many builds": (*_WARM_HEAP, *late)}[tuning]
        script = str(NODE_SCRIPTS / "helper.cjs")
        command = (node.path, "--stack-size=7000", *tuned, *flags, script, str(release / COMPILER_SCRIPT))
        # A flag may ask V8 to count calls, which it cannot do in bytecode that it has loaded.
        bytecode = () if flags or tuning == "none" else (str(release / _BYTECODE),)
        self._service = WarmProcess((*command, *bytecode), minimal_environment())
        self._loaded: dict[tuple[str, Shortcuts], int | None] = {}
        """The process in which each library was loaded."""
        self.takes_shortcuts: bool | None = None
        """Whether it could patch the compiler's script. None until it has been asked for a shortcut."""

    def load(self, target: str, shortcuts: Shortcuts) -> CompilerReply:
        if self._service.pid and self._loaded.get((target, shortcuts)) == self._service.pid:
            return CompilerReply("loaded")
        reply = self.ask(Load(target, shortcuts), _LOAD_TIMEOUT_MS)
        if reply.outcome == "loaded":
            self._loaded[target, shortcuts] = self._service.pid
            if shortcuts != "none":
                self.takes_shortcuts = reply.is_instrumented
        return reply

    def make_room(self) -> None:
        """Shrink a running process, or end it if it cannot shrink enough. It starts again when it is next asked."""
        if self._service.pid:
            with suppress(ProcessEnded, msgspec.DecodeError):
                self.ask(MakeRoom(), _LOAD_TIMEOUT_MS)

    def ask(self, request: Load | MakeRoom | BuildProgram | BuildPackage, timeout_ms: int) -> CompilerReply:
        line = self._service.ask(msgspec.json.encode(request), timeout_ms)
        try:
            reply = msgspec.json.decode(line, type=CompilerReply)
        except msgspec.DecodeError:
            self.close()
            raise
        if reply.spent:
            self.close()
        return reply

    def close(self) -> None:
        self._service.stop()
