"""The farm's samples a second beside a cold, sequential baseline's, and the memory of a worker slot.

docs/performance.md describes the method.
"""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import click
import msgspec
import psutil

from broker.errors import FarmError
from broker.settings import Plan
from farm.collector.summary import Summary
from farm.config.load import load
from farm.report.progress import preparation, say
from worker.differential.judge import status_of
from worker.moonbit.evaluate import evaluate
from worker.moonbit.generate import generate
from worker.moonbit.render import render
from worker.settings import default_jobs
from worker.toolchains import DEFAULT_NPM, NPM_CONFIGURATIONS
from worker.toolchains.npm.toolchain import NpmToolchain
from worker.toolchains.protocol import Limits

CAMPAIGN = Path(__file__).parent.parent / "acceptance.toml"
PLAN = Plan(toolchain=DEFAULT_NPM, configurations=NPM_CONFIGURATIONS)
SAMPLING_SECONDS = 0.2


@dataclass(frozen=True)
class Timing:
    samples: int
    seconds: float

    @property
    def rate(self) -> float:
        return self.samples / self.seconds

    def __str__(self) -> str:
        return f"{self.rate:.3f} samples/s ({self.samples} in {self.seconds:.1f} s)"


@dataclass(frozen=True)
class FarmRun:
    timing: Timing
    summary: Summary
    peak_bytes_by_slot: list[int]

    @property
    def peaks(self) -> str:
        return ", ".join(f"{peak / 1e9:.2f} GB" for peak in self.peak_bytes_by_slot)


def run_farm(overrides: Sequence[str], jobs: int) -> FarmRun:
    """A real `farm submit` on the embedded broker, from launch to exit."""
    environment = {name: value for name, value in os.environ.items() if name != "FARM_BROKER_URL"}
    peaks: dict[int, int] = {}
    with tempfile.TemporaryDirectory(prefix="moonfarm-bench-") as output:
        flags = [f"--set={override}" for override in (*overrides, f"output.directory={output}")]
        command = [sys.executable, "-m", "farm", "submit", str(CAMPAIGN), f"--jobs={jobs}", *flags]
        started = time.monotonic()
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as farm:
            while farm.poll() is None:
                for slot, resident in resident_by_slot(farm.pid):
                    peaks[slot] = max(resident, peaks.get(slot, 0))
                with suppress(subprocess.TimeoutExpired):
                    farm.wait(SAMPLING_SECONDS)
        seconds = time.monotonic() - started
        if farm.returncode not in (0, 2, 3):
            raise FarmError(f"`farm submit` ended with status {farm.returncode}", "run it by itself to see why")
        (saved,) = Path(output).glob("task-*/summary.json")
        summary = msgspec.json.decode(saved.read_bytes(), type=Summary)
    return FarmRun(Timing(summary.attempted, seconds), summary, sorted(peaks.values(), reverse=True))


def resident_by_slot(coordinator: int) -> Iterator[tuple[int, int]]:
    """Each pool child's id, with its resident bytes and those of all its descendants."""
    with suppress(psutil.Error):
        for child in psutil.Process(coordinator).children():
            if "worker.local" in child.cmdline():
                for slot in child.children():
                    yield slot.pid, sum(map(resident_bytes, [slot, *slot.children(recursive=True)]))


def resident_bytes(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0


def run_baseline(toolchain: NpmToolchain, overrides: Sequence[str], seeds: range) -> tuple[Timing, list[str]]:
    """One build after another, each in a new compiler process. Also lists the results that were not right."""
    generation = load(CAMPAIGN, overrides).campaign.generation
    limits = Limits(PLAN.build_timeout_ms, PLAN.run_timeout_ms)
    wrong = []
    started = time.monotonic()
    for seed in seeds:
        generated = generate(seed, generation)
        source, expected = render(generated.program), evaluate(generated.program)
        for configuration in PLAN.configurations:
            execution = toolchain.execute_cold(source, configuration, limits)
            status = status_of(execution, generated.protocol)
            if status in ("host-error", "timed-out"):
                raise FarmError(f"the baseline's seed {seed} on {configuration}: {status}", "use an idle machine")
            if status != "valid" or execution.run is None or execution.run.stdout != expected:
                wrong.append(f"seed {seed} on {configuration}: {'wrong-output' if status == 'valid' else status}")
    return Timing(len(seeds), time.monotonic() - started), wrong


def run_reduction(overrides: Sequence[str]) -> FarmRun:
    """A confirmation starts a second compiler beside the warm one, so this is when a slot is largest."""
    run = run_farm([*overrides, "execution.inject_fault=js-release"], jobs=1)
    if not any(finding.confirmed for finding in run.summary.injected):
        raise FarmError(
            "the injected fault was not confirmed", "run `farm run --set execution.inject_fault=js-release`"
        )
    return run


def measure(samples: int, baseline_samples: int, reduction_samples: int, generator: str, jobs: int) -> dict[str, str]:
    common = [
        "seed_start=0",
        f"generation.generator={generator}",
        f"execution.toolchain={PLAN.toolchain}",
        "execution.configurations=all",
    ]
    with preparation() as progress:
        toolchain = NpmToolchain(PLAN.toolchain.removeprefix("npm@"), progress)
    with closing(toolchain):
        say("the cold baseline")
        baseline, wrong = run_baseline(toolchain, common, range(baseline_samples))
        versions = ", ".join(f"{name} {version}" for name, version in toolchain.versions().items())
    say("the farm")
    farm = run_farm([*common, f"sample_count={samples}"], jobs)
    say("the farm, with a reduction")
    reduction = run_reduction([*common, f"sample_count={reduction_samples}"])

    summary, results = farm.summary, baseline.samples * len(PLAN.configurations)
    return {
        "machine": f"{default_jobs()} cores, {psutil.virtual_memory().total / 1e9:.1f} GB, {platform.machine()}",
        "software": f"Python {platform.python_version()}, {versions}",
        "work": f"{generator} from seed 0, {len(PLAN.configurations)} configurations, {PLAN.toolchain}",
        "cold baseline": str(baseline),
        "  right outputs": "; ".join([f"{results - len(wrong)} of {results}", *wrong]),
        f"farm, --jobs {jobs}": str(farm.timing),
        "  verdicts": f"{summary.consistent} consistent, {summary.differences} different, "
        f"{summary.incomplete} incomplete",
        "ratio": f"{farm.timing.rate / baseline.rate:.1f}",
        "peak of each slot": farm.peaks,
        "  with a confirmation": reduction.peaks,
    }


@click.command(context_settings={"show_default": True})
@click.option("--samples", type=click.IntRange(1), default=500, help="Seeds for the farm.")
@click.option("--baseline-samples", type=click.IntRange(1), default=5, help="The first of those, for the baseline.")
@click.option("--reduction-samples", type=click.IntRange(1), default=30, help="Seeds for the run with a fault.")
@click.option("--generator", default="template-rules-v2", help="As `generation.generator`.")
@click.option("--jobs", type=click.IntRange(1), default=default_jobs(), help="The farm's worker slots.")
def main(samples: int, baseline_samples: int, reduction_samples: int, generator: str, jobs: int) -> None:
    """Time the farm and a cold, sequential baseline on the same seeds."""
    try:
        figures = measure(samples, min(baseline_samples, samples), reduction_samples, generator, jobs)
    except FarmError as error:
        sys.exit(f"error: {error}")
    for name, value in figures.items():
        click.echo(f"{name:<23}{value}")


if __name__ == "__main__":
    main()
