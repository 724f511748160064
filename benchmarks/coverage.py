"""How many of the compiler's functions each source reaches, and whether guiding mutants by that would pay."""

import json
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import click
import psutil

from benchmarks.measure import FIRST_RELEASE, show, unpacked
from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import Program, one_file
from broker.model.records import Result
from broker.model.settings import Generation, Plan
from worker.context import Context
from worker.dice import Dice
from worker.settings import default_jobs
from worker.targets.moonbit.generators import source_named
from worker.targets.moonbit.generators.protocol import build_failure
from worker.targets.moonbit.running.runner import Runner
from worker.targets.moonbit.running.searching import SearchingCompiler
from worker.targets.moonbit.toolchains import DEFAULT_NPM, NPM_CONFIGURATIONS
from worker.targets.moonbit.toolchains.npm.toolchain import NpmToolchain
from worker.targets.moonbit.toolchains.protocol import Strictness

_PLAN = Plan(toolchain=DEFAULT_NPM, configurations=NPM_CONFIGURATIONS, run_timeout_ms=100)
_SOURCES = ("swarm", "library", "mutate")
_GUIDED = "mutate, guided"
_MUTANTS_A_READING = 25


@dataclass
class Reach:
    functions: set[int] = field(default_factory=set)
    crashes: set[str] = field(default_factory=set)
    seeds: int = 0


class _WatchedCompiler(SearchingCompiler):
    def __init__(self, runner: Runner, folder: Path, *, is_guided: bool) -> None:
        super().__init__(runner)
        self.reach, self._folder, self._is_guided = Reach(), folder, is_guided
        self.promising: list[str] = []
        """Accepted mutants, from the batches that reached something new."""
        self._batch: list[tuple[Program, Result]] = []

    def check(self, program: Program, configuration: str) -> Result:
        self._batch.append((program, result := self._noted(super().check(program, configuration))))
        if len(self._batch) == _MUTANTS_A_READING:
            if self._is_guided and self.read():
                self.promising += [each.listing for each, result in self._batch if result.status == "valid"]
            self._batch.clear()
        return result

    def run(self, program: Program, configuration: str, start: int | None = None) -> Result:
        return self._noted(super().run(program, configuration, start))

    def _noted(self, result: Result) -> Result:
        if failure := build_failure(result):
            self.reach.crashes.add(failure.message)
        return result

    def read(self) -> bool:
        """Whether anything new was reached. A compiler that has just ended takes its last reading with it."""
        pid, answer = int((self._folder / "pid").read_text()), self._folder / "reached"
        if not (compilers := [child for child in psutil.Process().children(recursive=True) if child.pid == pid]):
            return False
        compilers[0].send_signal(signal.SIGUSR2)
        while not answer.exists() and compilers[0].status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.005)
        new = set(json.loads(answer.read_text())) - self.reach.functions
        answer.unlink()
        self.reach.functions |= new
        return bool(new)


@contextmanager
def _watched(*, is_guided: bool) -> Iterator[tuple[_WatchedCompiler, Runner]]:
    with tempfile.TemporaryDirectory() as folder:
        preload = shutil.copy(Path(__file__).with_suffix(".cjs"), folder)
        with closing(NpmToolchain(DEFAULT_NPM.removeprefix("npm@"), node_flags=("--require", preload))) as toolchain:
            runner = Runner(Context("benchmark"), toolchain, _PLAN)
            yield _WatchedCompiler(runner, Path(folder), is_guided=is_guided), runner


def _first_swarm(release: Path, seed: int) -> Program:
    command = [sys.executable, "-m", "farm", "generate", "--seed", str(seed), "--set", "generation.generator=swarm"]
    return one_file(subprocess.run(command, cwd=release, capture_output=True, encoding="utf-8", check=True).stdout)


def reach_of(name: str, seconds: int, release: Path) -> Reach:
    with _watched(is_guided=name == _GUIDED) as (compiler, runner):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            seed, compiler.reach.seeds = compiler.reach.seeds, compiler.reach.seeds + 1
            if name == FIRST_RELEASE:
                started = time.monotonic()
                program = _first_swarm(release, seed)
                deadline += time.monotonic() - started
            else:
                work = MoonBitWork(generation=Generation(generator=name.partition(",")[0]), plan=_PLAN)
                corpus = tuple(Dice(seed).some(compiler.promising, 6))
                job = Examine(work=work, index=seed, seed=seed, keep_consistent=False, corpus=corpus)
                (program,) = source_named(work.generation.generator).search(job, work, compiler).programs
            for configuration in _PLAN.configurations:
                runner.run_one(program, configuration, Strictness.SEARCH)
            compiler.read()
        return compiler.reach


@click.command(context_settings={"show_default": True})
@click.option("--seconds", type=click.IntRange(1), default=120, help="For each source.")
@click.option("--guided", is_flag=True, help="Instead, compare `mutate` with a `mutate` that coverage guides.")
def main(seconds: int, guided: bool) -> None:
    """Each source gets the same time, and a compiler of its own."""
    names = ("mutate", _GUIDED) if guided else (FIRST_RELEASE, *_SOURCES)
    with unpacked(FIRST_RELEASE) as release, ProcessPoolExecutor(default_jobs()) as pool:
        found = dict(zip(names, pool.map(partial(reach_of, seconds=seconds, release=release), names), strict=True))
    figures = {name: f"{len(each.functions):,} functions, from {each.seeds} seeds" for name, each in found.items()}
    if guided:
        show({name: f"{text}; {len(found[name].crashes)} messages of failure" for name, text in figures.items()})
        return
    together = len(set().union(*(found[name].functions for name in _SOURCES)))
    ratio = together / len(found[FIRST_RELEASE].functions)
    first = {f"swarm at {FIRST_RELEASE}": figures.pop(FIRST_RELEASE)}
    show(first | figures | {"the three together": f"{together:,} functions, {ratio:.2f} times the first"})


if __name__ == "__main__":
    main()
