"""One program in one folder and one configuration: what `moon` is asked to do there."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from broker.observations import Diagnosis, Execution, Observation, Tested
from broker.programs import Package, Program
from broker.settings import Configuration
from worker.host import minimal_environment, observe
from worker.projects.listing import tests_of
from worker.projects.manifests import manifests
from worker.projects.packages import entered, has_main, role_of
from worker.projects.portability import foreign_part
from worker.toolchains.moon.diagnostics import diagnose_build, diagnose_run
from worker.toolchains.moon.installation import Installation
from worker.toolchains.moon.testing import tested, was_stopped, why_unrun
from worker.toolchains.outcomes import gravest, joined
from worker.toolchains.protocol import OUTPUT_LIMIT, PROCESS_MEMORY, Limits, host_error

# Without it, moon would join a workspace in any enclosing folder.
_WORKSPACE = {"moon.work": 'members = ["."]\n'}
_SUFFIXES = {"native": "exe", "wasm-gc": "wasm", "wasm": "wasm", "js": "js"}
_READABLE = {"NO_COLOR": "1", "LC_ALL": "C"}
# Before it runs a test, moon looks for anything to build again.
_MOON_START_MS = 3_000
_BUILD_OUTPUT_LIMIT = 8 * OUTPUT_LIMIT


@dataclass(frozen=True)
class Workspace:
    installation: Installation
    folder: Path
    program: Program
    configuration: str
    limits: Limits
    switches: dict[str, str]

    def write(self) -> None:
        """In a folder that is used again, a manifest that has not changed keeps its time, and no artifact survives."""
        described = _WORKSPACE | manifests(self.program, self.installation.manifest_style)
        for name, content in (described | self.program.files).items():
            path = self.folder / name
            if not path.resolve().is_relative_to(self.folder):
                raise OSError(f"{name} is outside it")
            path.parent.mkdir(parents=True, exist_ok=True)
            if not (name in described and path.exists() and path.read_bytes() == content.encode()):
                path.write_bytes(content.encode())
        for package in self.program.packages:
            (self.folder / self._artifact(package)).unlink(missing_ok=True)

    def check(self) -> Execution:
        return self._compile("check")

    def build_and_run(self) -> Execution:
        packages, built = entered(self.program, self.configuration), self._compile("build")
        parts = [built]
        if built.build.succeeded:
            parts += [self._run_main(each, built.build) for each in packages if has_main(self.program, each)]
        if (built.build.succeeded or _is_rejected(built)) and any(map(self._has_tests, packages)):
            parts.append(self._run_tests(packages))
        whole = gravest(parts) or replace(joined(parts), build=built.build)
        return replace(whole, tests=parts[-1].tests)

    def _has_tests(self, package: Package) -> bool:
        roles = map(role_of, self.program.files_of(package, self.configuration))
        return any(role != "source" for role in roles) or bool(tests_of(self.program, package, self.configuration))

    def _moon(self, action: str, *arguments: str) -> tuple[str, ...]:
        target, mode = Configuration.named(self.configuration)
        return self.installation.moon, action, "--target", target, f"--{mode}", "--warn-list", "-a", *arguments

    @property
    def _environment(self) -> dict[str, str]:
        return self.installation.environment | self.switches | _READABLE

    def _artifact(self, package: Package) -> str:
        target, mode = Configuration.named(self.configuration)
        stem = Path("_build", target, mode, "build", package.folder, Path(self.program.name_of(package)).name)
        return f"./{stem}.{_SUFFIXES[target]}"

    def _compile(self, action: str, *arguments: str) -> Execution:
        build = observe(
            self._moon(action, *arguments),
            timeout_ms=self.limits.build_timeout_ms,
            output_limit=_BUILD_OUTPUT_LIMIT,
            env=self._environment,
            cwd=self.folder,
            kill_on_overflow=False,
        )
        diagnosis = diagnose_build(build)
        if diagnosis and diagnosis.kind == "invalid-artifact" and foreign_part(self.program):
            # The C that does not compile, or the symbol that is missing, may be the program's own.
            diagnosis = replace(diagnosis, kind="rejected")
        return Execution(build, None, self._without_folder(diagnosis))

    def _run_main(self, package: Package, build: Observation) -> Execution:
        target, artifact = Configuration.named(self.configuration).target, self._artifact(package)
        if not (self.folder / artifact).is_file():
            return Execution(build, host_error(self.limits.run_timeout_ms, f"moon left no {artifact}"))
        run = self._confined((*self.installation.executors[target], artifact), minimal_environment())
        return Execution(build, run, self._without_folder(diagnose_run(run)))

    def _run_tests(self, packages: Sequence[Package]) -> Execution:
        built = self._compile("test", "--build-only")
        if not built.build.succeeded:
            return built
        tests = []
        for test, run in self._each_test(packages):
            diagnosis = diagnose_run(run) if run else None
            if run and (run.status == "host-error" or (diagnosis and diagnosis.kind == "invalid-artifact")):
                return Execution(built.build, run, self._without_folder(diagnosis))
            if run and (run.was_killed or was_stopped(run)):
                return Execution(built.build, host_error(run.timeout_ms, f"the system stopped the test {test.name}"))
            tests.append(replace(test, message=test.message.replace(str(self.folder), ".")))
        return replace(built, tests=tuple(tests))

    def _each_test(self, packages: Sequence[Package]) -> Iterator[tuple[Tested, Observation | None]]:
        """Each in a process of its own, so that a trap or a hang costs one test, and its output is its own."""
        for package in packages:
            for test in tests_of(self.program, package, self.configuration):
                if reason := why_unrun(test, Configuration.named(self.configuration).target):
                    yield Tested(test.name, "skipped", reason), None
                elif self.limits.tests is None or test.name in self.limits.tests:
                    path = posixpath.join(".", package.folder, test.file)
                    command = self._moon("test", "--frozen", "--test-failure-json", "--index", str(test.index), path)
                    run = self._confined(command, self._environment, _MOON_START_MS)
                    yield tested(test, run), run

    def _confined(self, command: Sequence[str], env: dict[str, str], more_ms: int = 0) -> Observation:
        return observe(
            command,
            timeout_ms=self.limits.run_timeout_ms + more_ms,
            output_limit=OUTPUT_LIMIT,
            env=env | {"TMPDIR": str(self.folder)},
            cwd=self.folder,
            memory_limit=PROCESS_MEMORY,
            writable=(self.folder,),
        )

    def _without_folder(self, diagnosis: Diagnosis | None) -> Diagnosis | None:
        """One bug must give one message, whichever folder it was built in."""
        return diagnosis and replace(diagnosis, message=diagnosis.message.replace(str(self.folder), "."))


def _is_rejected(built: Execution) -> bool:
    return built.diagnosis is not None and built.diagnosis.kind == "rejected"
