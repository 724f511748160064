"""One program in one folder and one configuration: what `moon` is asked to build there."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from broker.model.observations import Diagnosis, Execution, Observation
from broker.model.programs import Package, Program
from broker.model.settings import Access, Configuration, switches_of
from worker.sandbox import Confinement, in_folder, observe
from worker.targets.moonbit.project.commands import directs_its_build
from worker.targets.moonbit.project.doc_tests import as_written
from worker.targets.moonbit.project.manifests import Style, as_on_disk
from worker.targets.moonbit.project.modules import with_source_folder
from worker.targets.moonbit.project.packages import entered, role_of
from worker.targets.moonbit.project.portability import foreign_part
from worker.targets.moonbit.project.tests import tests_of
from worker.targets.moonbit.toolchains.moon.confining import confinement_for, environment_for_moon, unless_denied
from worker.targets.moonbit.toolchains.moon.diagnostics import diagnose_build, readable
from worker.targets.moonbit.toolchains.moon.installation import Installation
from worker.targets.moonbit.toolchains.protocol import OUTPUT_LIMIT

# Without it, moon would join a workspace in any enclosing folder.
_ALONE = {"moon.work": 'members = ["."]\n'}
_SUFFIXES = {"native": "exe", "wasm-gc": "wasm", "wasm": "wasm", "js": "js"}
_READABLE = {"NO_COLOR": "1", "LC_ALL": "C", "RUST_BACKTRACE": "0"}
_BUILD_OUTPUT_LIMIT = 8 * OUTPUT_LIMIT


@dataclass(frozen=True)
class Workspace:
    installation: Installation
    folder: Path
    program: Program
    configuration: str
    """With its switches, as in `native+c-debug`."""
    access: Access = field(default_factory=Access)

    @property
    def target(self) -> str:
        return Configuration.named(self.configuration).target

    @property
    def plain_configuration(self) -> str:
        return Configuration.named(self.configuration).name

    @property
    def entered(self) -> list[Package]:
        return entered(self.program, self.plain_configuration)

    @property
    def environment(self) -> dict[str, str]:
        return self.installation.environment | switches_of(self.configuration) | _READABLE

    @property
    def confined_environment(self) -> dict[str, str]:
        """Return the environment for a `moon` that runs the program's own code."""
        own = environment_for_moon(self.installation) | switches_of(self.configuration) | _READABLE
        return in_folder(own, self.folder)

    @cached_property
    def confinement(self) -> Confinement:
        return confinement_for(self.installation, self.folder, self.access)

    def write(self, style: Style) -> None:
        """Write the program and its manifests, and delete old artifacts.

        A manifest that is unchanged keeps its time.
        """
        manifests, files = as_on_disk(self.program, style)
        described = _ALONE | manifests
        for name, content in (described | files).items():
            path = self.folder / name
            if not path.resolve().is_relative_to(self.folder):
                raise OSError(f"{name} is outside it")
            path.parent.mkdir(parents=True, exist_ok=True)
            if not (name in described and path.exists() and path.read_bytes() == content.encode()):
                path.write_bytes(content.encode())
        for package in self.entered:
            for output in filter(None, (self.artifact(package), self._output(package, "core"))):
                (self.folder / output).unlink()

    def artifact(self, package: Package) -> str | None:
        """Return the path of the package's executable from the folder, if it has been built."""
        return self._output(package, _SUFFIXES[self.target])

    def place_of(self, path: str) -> str:
        """Return where a file or a folder of the program is written, as `moon` takes it."""
        return f"./{with_source_folder(self.program, path)}"

    def has_tests(self) -> bool:
        files = (name for each in self.entered for name in self.program.files_of(each, self.plain_configuration))
        return any(role_of(name) != "source" for name in files) or any(
            tests_of(self.program, each, self.plain_configuration) for each in self.entered
        )

    def moon(self, action: str, *arguments: str, runs_tests: bool = False) -> tuple[str, ...]:
        """Return the command line for one of `moon`'s actions."""
        target, mode = Configuration.named(self.configuration)
        is_confined = runs_tests or directs_its_build(self.program)
        moon = self.installation.real_moon if is_confined else self.installation.moon
        return moon, action, "--target", target, f"--{mode}", "--warn-list", "-a", *arguments

    def compile(self, action: str, timeout_ms: int) -> Execution:
        """Run `moon check` or `moon build`, as `action` says."""
        build = self.start(self.moon(action), timeout_ms)
        are_compiled = action == "build" and all(self._output(each, "core") for each in self.entered)
        return self.diagnosed(build, is_linking=are_compiled)

    def compile_tests(self, timeout_ms: int) -> Execution:
        """Build the tests, but not those of a package that is only imported, since their imports were left behind."""
        is_whole = all(each.is_entered for each in self.program.packages)
        chosen = () if is_whole else (self.place_of(each.folder) for each in self.entered)
        return self.diagnosed(self.start(self.moon("test", "--build-only", *chosen), timeout_ms))

    def start(self, command: Sequence[str], timeout_ms: int) -> Observation:
        """Run one command of a build. It is confined if it may run, or read, what the program's manifests choose."""
        is_confined = directs_its_build(self.program)
        build = observe(
            command,
            timeout_ms=timeout_ms,
            output_limit=_BUILD_OUTPUT_LIMIT,
            env=self.confined_environment if is_confined else self.environment,
            cwd=self.folder,
            kill_on_overflow=False,
            confinement=self.confinement if is_confined else None,
        )
        return unless_denied(build, self.program) if is_confined else build

    def diagnosed(self, build: Observation, *, is_linking: bool = False) -> Execution:
        build = readable(build)
        build = replace(build, stdout=as_written(build.stdout), stderr=as_written(build.stderr))
        diagnosis = diagnose_build(build, is_linking=is_linking)
        if diagnosis and diagnosis.kind == "invalid-artifact" and foreign_part(self.program):
            # The C that does not compile, or the symbol that is missing, may be the program's own.
            diagnosis = replace(diagnosis, kind="rejected")
        return Execution(build, None, self.without_folder(diagnosis))

    def without_folder(self, diagnosis: Diagnosis | None) -> Diagnosis | None:
        """Take the folder's path out of a message, so that one bug gives one message wherever it was built."""
        return diagnosis and replace(diagnosis, message=diagnosis.message.replace(str(self.folder), "."))

    def _output(self, package: Package, suffix: str) -> str | None:
        """Find a file that was built. Among several modules, a package's place is its full name and not its folder."""
        target, mode = Configuration.named(self.configuration)
        name = PurePosixPath(self.program.name_of(package))
        places = (PurePosixPath("_build", target, mode, "build", each) for each in (package.folder, name))
        paths = (f"./{place}/{name.name}.{suffix}" for place in places)
        return next((path for path in paths if (self.folder / path).is_file()), None)
