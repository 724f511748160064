"""The `npm` toolchain: which helper, which library and which engine each rigour gets."""

from contextlib import closing
from importlib import metadata

from broker.errors import FarmError
from broker.observations import Compiler, Execution, Observation
from worker.toolchains.npm.building import build
from worker.toolchains.npm.cache import cached_versions, prepare
from worker.toolchains.npm.engines import Engines
from worker.toolchains.npm.helper import BuildProgram, Helper, Shortcuts
from worker.toolchains.npm.releases import PINS
from worker.toolchains.protocol import OUTPUT_LIMIT, Limits, Rigour
from worker.toolchains.readiness import Availability, Node, Progress, find_node, find_npm, system_version

NPM_CONFIGURATIONS = (
    "wasm-gc-debug",
    "wasm-gc-release",
    "wasm-debug",
    "wasm-release",
    "js-debug",
    "js-release",
)


class NpmToolchain:
    configurations = NPM_CONFIGURATIONS

    def __init__(self, version: str, progress: Progress | None = None) -> None:
        self._node = find_node()
        release = prepare(version, self._node, progress or (lambda step, done, total: None))
        self._folder = release.folder
        known = PINS[version].compiler_version if version in PINS else None
        self.compiler = Compiler(f"npm@{version}", known, release.compiler_sha256)
        self._helper = Helper(self._node, self._folder)
        self._engines = Engines(self._node)

    def versions(self) -> dict[str, str | None]:
        return {"moonc": self.compiler.version, **_engine_versions(self._node)}

    def execute(self, source: str, configuration: str, limits: Limits, rigour: Rigour) -> Execution:
        if rigour is Rigour.STRICT:
            return self._execute_afresh(source, configuration, limits, is_tuned=True)
        execution = _execute(self._helper, self._engines, source, configuration, limits, "pruned")
        if rigour is Rigour.VERDICT and _has_no_usable_artifact(execution):
            return _execute(self._helper, self._engines, source, configuration, limits, "decoded")
        return execution

    def execute_cold(self, source: str, configuration: str, limits: Limits) -> Execution:
        """The benchmark's baseline: STRICT, with Node's default settings."""
        return self._execute_afresh(source, configuration, limits, is_tuned=False)

    def only_compile(self, source: str, configuration: str, limits: Limits) -> None:
        """The benchmark's ceiling: the warm compiler, and nothing else."""
        target, _, mode = configuration.rpartition("-")
        build(self._helper, BuildProgram(source, target, mode == "debug", "pruned"), limits.build_timeout_ms)

    def _execute_afresh(self, source: str, configuration: str, limits: Limits, *, is_tuned: bool) -> Execution:
        with (
            closing(Helper(self._node, self._folder, is_tuned=is_tuned)) as helper,
            closing(Engines(self._node)) as engines,
        ):
            return _execute(helper, engines, source, configuration, limits, "none")

    def close(self) -> None:
        self._helper.close()
        self._engines.close()


def _execute(
    helper: Helper, engines: Engines, source: str, configuration: str, limits: Limits, shortcuts: Shortcuts
) -> Execution:
    if configuration not in NPM_CONFIGURATIONS:
        return Execution(
            Observation(
                command=(),
                timeout_ms=limits.build_timeout_ms,
                output_limit=OUTPUT_LIMIT,
                status="host-error",
                stderr=f"the npm toolchain cannot build {configuration}",
            )
        )
    target, _, mode = configuration.rpartition("-")
    built = build(helper, BuildProgram(source, target, mode == "debug", shortcuts), limits.build_timeout_ms)
    if not built.observation.succeeded:
        return Execution(built.observation, None, built.diagnosis)
    return Execution(built.observation, *engines.of(target).run(built.artifact, limits.run_timeout_ms))


def _has_no_usable_artifact(execution: Execution) -> bool:
    refused = execution.diagnosis is not None and execution.diagnosis.kind == "invalid-artifact"
    return refused or not execution.build.succeeded


def npm_availability() -> Availability:
    cached = tuple(f"npm@{version}" for version in cached_versions())
    try:
        node = find_node()
    except FarmError as no_node:
        return Availability((), None, _engine_versions(None), (no_node,), cached)
    try:
        find_npm()
    except FarmError as no_npm:
        # npm only fetches, so the releases in the cache still run.
        usable = NPM_CONFIGURATIONS if cached else ()
        return Availability(usable, None, _engine_versions(node), (no_npm,), cached)
    return Availability(NPM_CONFIGURATIONS, None, _engine_versions(node), (), cached)


def _engine_versions(node: Node | None) -> dict[str, str | None]:
    try:
        wasmtime = metadata.version("wasmtime")
    except metadata.PackageNotFoundError:
        wasmtime = None
    return {"node": node.version if node else None, "wasmtime": wasmtime, "system": system_version()}
