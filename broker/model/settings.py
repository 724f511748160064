"""The settings that decide what a MoonBit sample is. They travel in orders and are saved with each case."""

from typing import Annotated, Literal, NamedTuple, get_args

from msgspec import Meta, Struct

TARGETS = ("native", "wasm-gc", "wasm", "js")
CONFIGURATIONS = tuple(f"{target}-{mode}" for target in TARGETS for mode in ("debug", "release"))
_VARIANTS = {
    "native+c": {"MOONBIT_NEW_NATIVE": "0"},
    "native+malloc": {"MOONBIT_ALLOCATOR": "system"},
    "native+cycles": {"MOON_COLLECT_REF_CYCLE": "1"},
    "wasm+cycles": {"MOON_COLLECT_REF_CYCLE": "1"},
    "wasm+new-allocator": {"MOON_WASM_NEW_ALLOCATOR": "1"},
}
NAMED_CONFIGURATIONS = (*CONFIGURATIONS, *(f"{each}-{mode}" for each in _VARIANTS for mode in ("debug", "release")))
"""With those that run only when they are named: a target with one of `moon`'s switches on."""

Seed = Annotated[int, Meta(ge=-(2**31), le=2**31 - 1)]
Timeout = Annotated[int, Meta(ge=1, le=600_000)]
Megabytes = Annotated[int, Meta(ge=64, le=262_144)]
Kilobytes = Annotated[int, Meta(ge=1, le=16_384)]
Folder = Annotated[str, Meta(pattern=r"^[^\x00]+\Z", description="a folder's path")]
Limit = Literal["build_timeout_ms", "run_timeout_ms"]
Spelling = Literal[
    "derive-attribute", "method-fn", "guard-bang", "to-owned", "errdefer", "try-catch", "qualified-calls"
]

MEMORY_UNDER_MOON_MB = 4096
"""All that a wasm program can address, and the heap that Node takes on a large machine."""
LIMITS: tuple[Limit, ...] = get_args(Limit)


class Configuration(NamedTuple):
    """What a name such as `js-debug` or `native+c-release` says."""

    target: str
    mode: str

    @classmethod
    def named(cls, name: str) -> "Configuration":
        return cls(backend_of(name).partition("+")[0], name.rpartition("-")[2])

    @property
    def name(self) -> str:
        return f"{self.target}-{self.mode}"


def backend_of(configuration: str) -> str:
    """Return a configuration's name without its mode, such as `native+c`. A pair's side has no mode."""
    return configuration.rpartition("-")[0] or configuration


def switches_of(configuration: str) -> dict[str, str]:
    """Return the environment variables that a configuration such as `native+c-debug` sets."""
    return _VARIANTS.get(backend_of(configuration), {})


class Generation(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    generator: str = "template-rules-v2"
    """A name in the table of sources."""
    avoid: tuple[str, ...] = ()
    avoid_together: tuple[Annotated[tuple[str, ...], Meta(min_length=1)], ...] = ()
    """A probe is left out if it has all the constructs of one of these."""
    avoid_calls: tuple[str, ...] = ()
    """Library calls, by the names that the survey gives them, such as `Bool.to_int16()`."""
    focus: tuple[str, ...] = ()
    favour: tuple[str, ...] = ()
    """The source's topics that one sample combines. With `adapt`, they are those that have met least so far."""
    corpus: tuple[str, ...] = ()
    """Folders of MoonBit files to build on, on the coordinator's machine."""
    module: Folder | None = None
    """A person's module or package to test, on the coordinator's machine."""
    dialect: tuple[Spelling, ...] = ()
    """Settled by the survey."""
    adapt: bool = False
    draw: Annotated[int, Meta(ge=0, le=100)] = 0
    """Which of a seed's programs `swarm` makes."""
    skip_probes: tuple[int, ...] = ()
    """The probes that `swarm` leaves out, by their numbers. A gate sets it, to look behind an old bug."""
    max_nodes: Annotated[int, Meta(ge=1, le=2048)] = 128
    max_depth: Annotated[int, Meta(ge=0, le=16)] = 6
    max_attempts: Annotated[int, Meta(ge=1, le=8192)] = 256


class Access(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What a campaign's programs may use besides the system, their toolchain and their own folder."""

    read: tuple[Folder, ...] = ()
    write: tuple[Folder, ...] = ()
    network: bool = False
    """Whether they may open connections."""
    pre_build: bool = False
    """Whether the commands in a project's manifests are run."""


class Plan(Struct, frozen=True, kw_only=True):
    """The `execution` settings, with nothing left to choose."""

    toolchain: str
    configurations: tuple[str, ...]
    build_timeout_ms: Timeout = 30_000
    run_timeout_ms: Timeout = 2_000
    memory_limit_mb: Megabytes | None = None
    """None is for generated programs, which get little memory and little stack."""
    output_limit_kb: Kilobytes = 64
    equivalent_variants: bool = False
    inject_fault: str | None = None
    allow: Access = Access()
    scaled_limits: tuple[Limit, ...] = ()
    """The limits that the user did not set. They grow on a toolchain that is slow."""

    @property
    def baseline(self) -> str | None:
        """The configuration whose build says whether the compiler accepts a program."""
        debug = [name for name in self.configurations if Configuration.named(name).mode == "debug"]
        return "native-debug" if "native-debug" in debug else next(iter(debug), None)
