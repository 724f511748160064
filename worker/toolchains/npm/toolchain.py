"""The `npm` toolchain: which helper, which library and which engine each rigour gets."""

from contextlib import closing
from importlib import metadata

from broker.errors import FarmError
from broker.observations import Compiler, Execution
from broker.programs import Program
from broker.settings import CONFIGURATIONS, Configuration
from worker.toolchains.npm.building import build
from worker.toolchains.npm.cache import cached_versions, prepare
from worker.toolchains.npm.engines import Engines
from worker.toolchains.npm.helper import BuildProgram, Helper, Shortcuts
from worker.toolchains.npm.releases import PINS
from worker.toolchains.protocol import Limits, Rigour, host_error
from worker.toolchains.readiness import Availability, Node, Progress, find_node, find_npm, system_version

NPM_CONFIGURATIONS = tuple(name for name in CONFIGURATIONS if Configuration.named(name).target != "native")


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

    def execute(self, program: Program, configuration: str, limits: Limits, rigour: Rigour) -> Execution:
        if rigour is Rigour.STRICT:
            with closing(Helper(self._node, self._folder)) as helper, closing(Engines(self._node)) as engines:
                return build_and_run(helper, engines, program, configuration, limits, "none")
        execution = build_and_run(self._helper, self._engines, program, configuration, limits, "pruned")
        if rigour is Rigour.VERDICT and _has_no_usable_artifact(execution):
            return build_and_run(self._helper, self._engines, program, configuration, limits, "decoded")
        return execution

    def close(self) -> None:
        self._helper.close()
        self._engines.close()


def build_and_run(
    helper: Helper, engines: Engines, program: Program, configuration: str, limits: Limits, shortcuts: Shortcuts
) -> Execution:
    if configuration not in NPM_CONFIGURATIONS:
        return Execution(host_error(limits.build_timeout_ms, f"the npm toolchain cannot build {configuration}"))
    request = BuildProgram.of(program, configuration, shortcuts)
    built = build(helper, request, limits.build_timeout_ms)
    if not built.observation.succeeded:
        return Execution(built.observation, None, built.diagnosis)
    return Execution(built.observation, *engines.of(request.target).run(built.artifact, limits.run_timeout_ms))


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
