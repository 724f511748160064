"""The `npm` toolchain: it chooses the compiler process, the library and the engine for each build."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace as changed
from functools import cached_property
from importlib import metadata

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.observations import Compiler, Execution, Observation
from broker.model.programs import Program
from broker.model.records import Notice
from broker.model.settings import CONFIGURATIONS, Configuration
from worker.targets.moonbit.project.packages import for_target, left_out
from worker.targets.moonbit.toolchains.npm import cache
from worker.targets.moonbit.toolchains.npm.building import Build, build
from worker.targets.moonbit.toolchains.npm.cache import cached_versions, compiler_version, unbuilt_packages
from worker.targets.moonbit.toolchains.npm.compiler_process import (
    COMPILER_SCRIPT,
    BuildProgram,
    CompilerProcess,
    Shortcuts,
)
from worker.targets.moonbit.toolchains.npm.engines import FULL_HEAP, Engines
from worker.targets.moonbit.toolchains.npm.entries import EntryPoint, entries_of
from worker.targets.moonbit.toolchains.npm.library import LIBRARY_SOURCE
from worker.targets.moonbit.toolchains.npm.running import run_entries, with_omissions
from worker.targets.moonbit.toolchains.outcomes import combined, limit_advice, worst_failure
from worker.targets.moonbit.toolchains.protocol import Limits, Strictness, host_error, unsupported, with_start
from worker.targets.moonbit.toolchains.readiness import (
    Availability,
    NodeJs,
    Progress,
    find_node,
    find_npm,
    system_versions,
)

NPM_CONFIGURATIONS = tuple(name for name in CONFIGURATIONS if Configuration.named(name).target != "native")

_TINY_PACKAGE_MS = 100
_CHARACTERS_OF_A_LARGE_BATCH = 60_000
_WITHOUT_JS_STRINGS = "`use-js-builtin-string` was ignored, since this release on npm does not take it"

BuiltEntries = list[tuple[EntryPoint, Build]]


class NpmToolchain:
    configurations = NPM_CONFIGURATIONS

    def __init__(
        self, version: str, progress: Progress | None = None, node_flags: Sequence[str] = (), *, as_it_is: bool = False
    ) -> None:
        """Open a release. `node_flags` are for the warm compiler's process.

        With `as_it_is`, a release that lacks its wasm libraries gets them only when a build needs them.
        """
        self._node = find_node()
        release = (cache.as_it_is if as_it_is else cache.prepare)(version, self._node, progress or _unseen)
        self._folder = release.folder
        self.library = release.folder / LIBRARY_SOURCE
        self.compiler = Compiler(
            f"npm@{version}", compiler_version(version), release.compiler_sha256, release.script_sha256
        )
        self._process = CompilerProcess(self._node, self._folder, flags=node_flags)
        self._engines: dict[int | None, Engines] = {}
        """By the memory that they give a program."""
        self._versions = {"moonc": self.compiler.version, **_engine_versions(self._node)}
        self._last: dict[str, tuple[Program, BuiltEntries]] = {}

    def notices(self) -> list[Notice]:
        name = self.compiler.toolchain
        notices = [
            Notice("refused", f"the package {package} of its library", name, why, (), "")
            for package, why in unbuilt_packages(self._folder).items()
        ]
        if self._process.takes_shortcuts is False:
            cost = "so every build links the whole library, and the hunt is several times slower"
            notices.append(
                Notice("skipped", "a script that the farm does not recognise", name, cost, ("shortcuts",), "")
            )
        return notices

    def versions(self) -> dict[str, str | None]:
        return self._versions

    def execute(self, program: Program, configuration: str, limits: Limits, strictness: Strictness) -> Execution:
        if configuration not in NPM_CONFIGURATIONS:
            return Execution(host_error(limits.build_timeout_ms, f"the npm toolchain cannot build {configuration}"))

        try:
            if Configuration.named(configuration).target != "js":
                cache.finish(self._folder.name, self._node, _unseen)  # No time limit has started yet.
        except FarmError as error:
            return Execution(host_error(limits.build_timeout_ms, f"{error.cause}; {error.cure}"))

        program = for_target(program, Configuration.named(configuration).target)
        if limits.start is not None:
            program = with_start(program, '= "moonfarm" "chosen"')
        if not (entries := list(entries_of(program, configuration, with_folders=not self._adds_folders))):
            return unsupported(limits.build_timeout_ms, "; ".join(left_out(program, configuration)))

        if program.judged_after == "link" and (count := len(program.packages)) > 1:
            # A build gets the limit once for each package. These are tiny, and one may never end.
            limits = changed(limits, build_timeout_ms=limits.build_timeout_ms // count + _TINY_PACKAGE_MS)

        def run(built: BuiltEntries, engines: Engines) -> Execution:
            engine = engines.of(Configuration.named(configuration).target)
            done = with_omissions(run_entries(built, engine, limits), program, configuration)
            if any(each.units[-1].link.use_js_builtin_string for each in entries) and not self._has_js_strings:
                return replace(done, skipped=(*done.skipped, _WITHOUT_JS_STRINGS))
            return done

        def on(compiler: CompilerProcess, engines: Engines, shortcuts: Shortcuts) -> Execution:
            if strictness is Strictness.CHECK or program.judged_after == "check":
                return _check_all(entries, compiler, configuration, shortcuts, limits)
            is_verdict = strictness is not Strictness.SEARCH
            built = build_all(entries, compiler, configuration, shortcuts, limits, repeats_failures=is_verdict)
            self._last[configuration] = program, built
            if compiler is not self._process:
                compiler.close()  # Its memory is then free for the engine.
            return run(built, engines)

        if limits.memory_mb not in self._engines:
            self._engines[limits.memory_mb] = Engines(self._node, limits.memory_mb)
        warm = self._engines[limits.memory_mb]
        if strictness is Strictness.CHECK:
            return on(self._process, warm, "pruned")
        if strictness is Strictness.AGAIN and (last := self._last.get(configuration)) and last[0] == program:
            return run(last[1], warm)
        if strictness is Strictness.STRICT:
            # The slot's memory peaks here. The engines start again when they are next used.
            self._process.make_room()
            warm.close()
            fresh = CompilerProcess(self._node, self._folder, tuning="one build")
            with closing(fresh) as compiler, closing(Engines(self._node, limits.memory_mb)) as engines:
                return on(compiler, engines, "none")
        if limits.memory_mb is None and sum(map(len, program.files.values())) > _CHARACTERS_OF_A_LARGE_BATCH:
            # The compiler needs some 250 MB more for such a build, which takes far longer than starting an engine.
            warm.close()
        execution = on(self._process, warm, "pruned")
        if limits.memory_mb and FULL_HEAP in execution.build.stderr:
            # Under `moon` the compiler has no such limit.
            heap = f"--max-old-space-size={limits.memory_mb}"
            with closing(CompilerProcess(self._node, self._folder, flags=[heap])) as compiler:
                return _with_advice_if_full(on(compiler, warm, "decoded"), limits.memory_mb)
        if limits.is_known(execution.diagnosis):
            return execution
        is_refused = execution.diagnosis is not None and execution.diagnosis.kind == "invalid-artifact"
        has_failed_check = program.judged_after == "check" and _may_have_failed_by_pruning(execution.build)
        if strictness is not Strictness.SEARCH and (is_refused or has_failed_check):
            return on(self._process, warm, "decoded")
        return execution

    @cached_property
    def _has_js_strings(self) -> bool:
        return b"useJsBuiltinString" in (self._folder / COMPILER_SCRIPT).read_bytes()

    @cached_property
    def _adds_folders(self) -> bool:
        """Return whether its library works out a `SourceLoc`'s folder from the package's name, as February's does."""
        source = self.library / "builtin" / "autoloc.mbt"
        return source.is_file() and b"  pkg : String" in source.read_bytes()

    def close(self) -> None:
        self._process.close()
        for engines in self._engines.values():
            engines.close()


def _unseen(_step: str, _done: int, _total: int) -> None:
    """Drop the progress that nobody watches."""


def build_all(
    entries: list[EntryPoint],
    compiler: CompilerProcess,
    configuration: str,
    shortcuts: Shortcuts,
    limits: Limits,
    *,
    repeats_failures: bool = False,
) -> BuiltEntries:
    """Build each entry point. With `repeats_failures`, a new failure is repeated on the whole library."""
    built: BuiltEntries = []
    for entry in entries:
        done = build(compiler, BuildProgram.of(entry.units, configuration, shortcuts), limits.build_timeout_ms)
        is_in_doubt = _may_have_failed_by_pruning(done.observation) and not limits.is_known(done.diagnosis)
        if repeats_failures and shortcuts == "pruned" and is_in_doubt:
            done = build(compiler, BuildProgram.of(entry.units, configuration, "decoded"), limits.build_timeout_ms)
        built.append((entry, done))
        if not (done.observation.succeeded or (done.diagnosis and done.diagnosis.kind == "rejected")):
            break  # Nothing that follows could be worse.
    return built


def _check_all(
    entries: list[EntryPoint], compiler: CompilerProcess, configuration: str, shortcuts: Shortcuts, limits: Limits
) -> Execution:
    requests = (BuildProgram.of(entry.units, configuration, shortcuts) for entry in entries)
    checks = (build(compiler, replace(each, only_check=True), limits.build_timeout_ms) for each in requests)
    parts = [Execution(check.observation, None, check.diagnosis) for check in checks]
    return worst_failure(parts) or combined(parts)


def _with_advice_if_full(execution: Execution, memory_mb: int) -> Execution:
    if FULL_HEAP not in execution.build.stderr:
        return execution
    said = f"the compiler ran out of memory at {memory_mb} MB, {limit_advice('memory_limit_mb')}"
    return replace(execution, build=replace(execution.build, stderr=said))


def _may_have_failed_by_pruning(attempt: Observation) -> bool:
    # A build that timed out gets a patient retry, and waiting twice for each would prove no more.
    return not (attempt.succeeded or attempt.status == "timed-out")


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


def _engine_versions(node: NodeJs | None) -> dict[str, str | None]:
    try:
        wasmtime = metadata.version("wasmtime")
    except metadata.PackageNotFoundError:
        wasmtime = None
    return {"node": node.version if node else None, "wasmtime": wasmtime, **system_versions()}
