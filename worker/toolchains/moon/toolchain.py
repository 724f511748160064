"""The `moon` toolchain. It has no shortcuts: every rigour gets a new project and new processes."""

from pathlib import Path

from msgspec.structs import replace

from broker.observations import Diagnosis, Execution
from broker.programs import Program
from broker.settings import Configuration
from worker.host import minimal_environment, observe, scratch_folder, without_secrets
from worker.projects.manifests import manifests
from worker.toolchains.moon.diagnostics import diagnose_build, diagnose_run
from worker.toolchains.moon.installation import find_installation
from worker.toolchains.protocol import OUTPUT_LIMIT, PROCESS_MEMORY, Limits, Rigour, host_error

# Without it, moon would join a workspace in any enclosing folder.
_WORKSPACE = {"moon.work": 'members = ["."]\n'}
_SUFFIXES = {"native": "exe", "wasm-gc": "wasm", "wasm": "wasm", "js": "js"}


class MoonToolchain:
    def __init__(self, moon_path: Path | None = None) -> None:
        self._installation = find_installation(moon_path)
        self.compiler = self._installation.compiler
        self.configurations = self._installation.configurations

    def versions(self) -> dict[str, str | None]:
        return dict(self._installation.versions)

    def execute(self, program: Program, configuration: str, limits: Limits, rigour: Rigour) -> Execution:
        if configuration not in self.configurations:
            return Execution(host_error(limits.build_timeout_ms, f"this machine cannot run {configuration}"))
        try:
            with scratch_folder() as folder:
                project = folder.resolve()
                for name, content in (_WORKSPACE | manifests(program) | program.files).items():
                    if not (project / name).resolve().is_relative_to(project):
                        raise OSError(f"{name} is outside it")
                    (project / name).parent.mkdir(parents=True, exist_ok=True)
                    (project / name).write_bytes(content.encode())
                return self._build_and_run(project, program, configuration, limits)
        except (OSError, UnicodeError) as error:
            return Execution(host_error(limits.build_timeout_ms, f"cannot write the project: {error}"))

    def _build_and_run(self, project: Path, program: Program, configuration: str, limits: Limits) -> Execution:
        target, mode = Configuration.named(configuration)
        build = observe(
            (self._installation.moon, "build", "--target", target, f"--{mode}"),
            timeout_ms=limits.build_timeout_ms,
            output_limit=OUTPUT_LIMIT,
            env={**without_secrets(), "NO_COLOR": "1", "LC_ALL": "C"},  # so that the diagnostics can be read
            cwd=project,
        )
        if not build.succeeded:
            return Execution(build, None, _without_folder(diagnose_build(build), project))
        main = next(package for package in program.packages if package.is_main)
        stem = Path("_build", target, mode, "build", main.folder, Path(program.name_of(main)).name)
        artifact = f"./{stem}.{_SUFFIXES[target]}"
        if not (project / artifact).is_file():
            return Execution(build, host_error(limits.run_timeout_ms, f"moon left no {artifact}"))
        run = observe(
            (*self._installation.executors[target], artifact),
            timeout_ms=limits.run_timeout_ms,
            output_limit=OUTPUT_LIMIT,
            env=minimal_environment() | {"TMPDIR": str(project)},
            cwd=project,
            memory_limit=PROCESS_MEMORY,
            writable=(project,),
        )
        return Execution(build, run, _without_folder(diagnose_run(run), project))

    def close(self) -> None:
        """Nothing outlives `execute`."""


def _without_folder(diagnosis: Diagnosis | None, project: Path) -> Diagnosis | None:
    """One bug must give one message, whichever folder it was built in."""
    return diagnosis and replace(diagnosis, message=diagnosis.message.replace(str(project), "."))
