"""The `moon` toolchain. It has no shortcuts: every rigour gets a new project and new processes."""

from pathlib import Path

from msgspec.structs import replace

from broker.observations import Execution
from broker.programs import Program
from worker.host import scratch_folder
from worker.projects.packages import entered, left_out
from worker.toolchains.moon.installation import find_installation
from worker.toolchains.moon.workspace import Workspace
from worker.toolchains.protocol import Limits, Rigour, host_error, unsupported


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
        skipped = tuple(left_out(program, configuration))
        if not entered(program, configuration):
            return unsupported(limits.build_timeout_ms, "; ".join(skipped))
        try:
            with scratch_folder() as folder:
                workspace = Workspace(self._installation, folder.resolve(), program, configuration, limits)
                workspace.write()
                if rigour is Rigour.CHECK:
                    return workspace.check()
                return replace(workspace.build_and_run(), skipped=skipped)
        except (OSError, UnicodeError) as error:
            return Execution(host_error(limits.build_timeout_ms, f"cannot write the project: {error}"))

    def close(self) -> None:
        """Nothing outlives `execute`."""
