"""A campaign's compiler, as a source sees it."""

from dataclasses import replace as changed
from pathlib import Path

from msgspec.structs import replace

from broker.errors import FarmError
from broker.programs import Program
from broker.records import Result
from worker.differential.execute import Runner
from worker.toolchains.protocol import Strictness


class RunnerLab:
    """It takes every shortcut, since whatever a source hands in is then judged afresh."""

    def __init__(self, runner: Runner) -> None:
        self._runner = changed(runner, plan=replace(runner.plan, inject_fault=None))
        self.configurations = runner.plan.configurations

    @property
    def library(self) -> Path:
        folder = self._runner.toolchain.library
        if not (folder / "builtin").is_dir():
            raise FarmError(
                f"the source of the standard library is not in {folder}",
                "set MOON_CORE_OVERRIDE to its folder on that worker, or use --set generation.generator=swarm",
            )
        return folder

    def check(self, program: Program, configuration: str) -> Result:
        return self._runner.run_one(program, configuration, Strictness.CHECK)

    def run(self, program: Program, configuration: str, start: int | None = None) -> Result:
        return self._runner.run_one(
            program, configuration, Strictness.AGAIN if start else Strictness.SEARCH, start=start
        )
