"""What the farm gets done, beside the last release, a loop that only calls the compiler, and a cold compiler.

Every campaign is a real `farm submit` of acceptance.toml on the embedded broker, timed from launch to exit. It uses
May's compiler, which both releases can load, on six configurations. It saves every case and reduces nothing.
A probe is judged on a configuration if its program ran to the end there, so that its output was compared.
"""

import json
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import median

import click
import msgspec
import psutil

from benchmarks import coordinator
from benchmarks.measure import LAST_RELEASE, CpuMeter, resident_by_slot, run_farm, show, unpacked
from broker.model.programs import Program
from broker.model.records import GenerationFacts
from broker.model.settings import Configuration, Plan
from farm.report.console import say
from worker.targets.moonbit.generators import source_named
from worker.targets.moonbit.ir.probes import outputs_by_probe
from worker.targets.moonbit.toolchains import NPM_CONFIGURATIONS
from worker.targets.moonbit.toolchains.npm.cache import prepare
from worker.targets.moonbit.toolchains.npm.compiler_process import CompilerProcess, Shortcuts, Tuning
from worker.targets.moonbit.toolchains.npm.engines import Engines
from worker.targets.moonbit.toolchains.npm.entries import entries_of
from worker.targets.moonbit.toolchains.npm.running import run_entries
from worker.targets.moonbit.toolchains.npm.toolchain import BuiltEntries, build_all
from worker.targets.moonbit.toolchains.protocol import Limits
from worker.targets.moonbit.toolchains.readiness import find_node

CLONE = Path(__file__).parents[1]
PLAN = Plan(toolchain="npm@0.1.202602255", configurations=NPM_CONFIGURATIONS, run_timeout_ms=1000)
LIMITS = Limits(PLAN.build_timeout_ms, PLAN.run_timeout_ms)
SETTINGS = (
    f"execution.toolchain={PLAN.toolchain}",
    f"execution.run_timeout_ms={PLAN.run_timeout_ms}",
    "reduction.candidate_limit=0",
    "output.keep=all",
)
SLOTS = 2


@dataclass(frozen=True)
class JudgedSample:
    """One saved sample, read as plain JSON so that every release's is counted alike."""

    generation: dict[str, object]
    probes: int
    nodes: int
    valid_results: int

    @classmethod
    def all_in(cls, task: Path) -> Iterator["JudgedSample"]:
        for path in sorted(task.glob("samples/**/*.json")):
            sample = json.loads(path.read_bytes())
            if sample["case"] is None:
                raise click.ClickException(f"seed {sample['seed']} ended in an error: {sample['error']}")
            expected = (task / sample["case"] / "expected.out").read_text(encoding="utf-8")
            facts = sample["generation"]
            yield cls(facts, len(outputs_by_probe(expected)) - 1, facts["nodes"], sample["valid_results"])


@dataclass(frozen=True)
class TimedCampaign:
    samples: Sequence[JudgedSample]
    seconds: float
    cpu_seconds: float
    """Of the command and all its descendants."""
    peak_slot_bytes: int

    @property
    def rate(self) -> float:
        return len(self.samples) / self.seconds

    @property
    def probes_judged(self) -> float:
        """Return how many probes a CPU-second judges on at least one configuration."""
        return sum(each.probes for each in self.samples if each.valid_results) / self.cpu_seconds

    @property
    def comparisons(self) -> float:
        """Return the same, but count a probe once for each configuration that judges it."""
        return sum(each.probes * each.valid_results for each in self.samples) / self.cpu_seconds

    @property
    def nodes_of_a_probe(self) -> float:
        return sum(each.nodes for each in self.samples) / sum(each.probes for each in self.samples)

    def programs(self) -> list[Program]:
        """Make its programs again, under the settings that its survey chose. It must be this clone's campaign."""
        made = (msgspec.convert(each.generation, GenerationFacts) for each in self.samples)
        return [source_named(each.settings.generator).make(each.seed, each.settings).programs[0] for each in made]


def campaign(release: Path, generator: str, seeds: range, jobs: int = SLOTS) -> TimedCampaign:
    cpu, peaks = CpuMeter(), [0]

    def watch(process: psutil.Process) -> None:
        cpu.read(process)
        peaks.extend(resident_by_slot(process).values())

    with tempfile.TemporaryDirectory(prefix="moonfarm-bench-") as output:
        own = (f"generation.generator={generator}", f"seed_start={seeds.start}", f"sample_count={len(seeds)}")
        flags = [f"--jobs={jobs}", *(f"--set={each}" for each in (*SETTINGS, *own, f"output.directory={output}"))]
        variables = {"PYTHONPATH": str(release)}
        measured = run_farm(
            "submit", "acceptance.toml", *flags, watch=watch, pause=0.25, cwd=release, variables=variables
        )
        samples = list(JudgedSample.all_in(next(Path(output).glob("task-*"))))
    if len(samples) != len(seeds):
        raise click.ClickException(f"a campaign of {len(seeds)} seeds saved {len(samples)} samples")
    return TimedCampaign(samples, measured.seconds, cpu.seconds, max(peaks))


def _compiler(tuning: Tuning = "many builds") -> closing[CompilerProcess]:
    release = prepare(PLAN.toolchain.removeprefix("npm@"), find_node(), lambda *_: None)
    return closing(CompilerProcess(find_node(), release.folder, tuning=tuning))


def _built(compiler: CompilerProcess, program: Program, configuration: str, shortcuts: Shortcuts) -> BuiltEntries:
    return build_all(list(entries_of(program, configuration)), compiler, configuration, shortcuts, LIMITS)


def cold_rate(programs: Sequence[Program]) -> float:
    """Return the samples a second of one build after another, each in a new compiler with no shortcut."""
    compiler, engines = _compiler("none"), closing(Engines(find_node()))
    started = time.monotonic()
    for program in programs:
        for configuration in PLAN.configurations:
            # Each starts new processes when it is used after being closed.
            with compiler as cold, engines as fresh:
                built = _built(cold, program, configuration, "none")
                engine = fresh.of(Configuration.named(configuration).target)
                if run_entries(built, engine, LIMITS).build.status != "exited":
                    raise click.ClickException("a build of the baseline did not end; use an idle machine")
    return len(programs) / (time.monotonic() - started)


def _only_compile(programs: Sequence[Program]) -> None:
    working = set[str]()
    with _compiler() as compiler:
        for program, configuration in product(programs, PLAN.configurations):
            if all(done.observation.succeeded for _, done in _built(compiler, program, configuration, "pruned")):
                working.add(configuration)
    if not working:
        raise click.ClickException("the bare loop could build nothing; run `farm doctor`")


def bare_rate(programs: Sequence[Program]) -> float:
    """Return the samples a second of as many compilers as slots, on programs that are given and never run."""
    started = time.monotonic()
    with ProcessPoolExecutor(SLOTS) as pool:
        list(pool.map(_only_compile, [programs[first::SLOTS] for first in range(SLOTS)]))
    return len(programs) / (time.monotonic() - started)


def _ratios(pairs: Sequence[tuple[float, float]]) -> str:
    rounds = ", ".join(f"{one:.3g} / {other:.3g}" for one, other in pairs)
    return f"{median(one / other for one, other in pairs):.2f} times, the median of {rounds}"


def measure_swarm(samples: int, rounds: int) -> dict[str, object]:
    """Run this clone, the bare loop and the last release on the same seeds. Each round has seeds of its own."""
    now, bare, last = list[TimedCampaign](), list[float](), list[TimedCampaign]()
    with unpacked(LAST_RELEASE) as release:
        say("swarm: one seed for each release, which fills the cache and is not counted")
        for each in (CLONE, release):
            campaign(each, "swarm", range(1), jobs=1)
        for number in range(rounds):
            seeds = range(number * samples, (number + 1) * samples)
            now.append(campaign(CLONE, "swarm", seeds))
            bare.append(bare_rate(now[-1].programs()))
            last.append(campaign(release, "swarm", seeds))
            times = f"{now[-1].seconds:.0f} s now, {samples / bare[-1]:.0f} s bare, {last[-1].seconds:.0f} s before"
            say(f"swarm, round {number + 1} of {rounds}: {times}")
    pairs = list(zip(now, last, strict=True))
    return {
        "settings of both releases": f"{samples} seeds a round, --jobs={SLOTS}, {', '.join(SETTINGS)}",
        f"swarm / {LAST_RELEASE}": "for each CPU-second",
        "  probes judged": _ratios([(new.probes_judged, old.probes_judged) for new, old in pairs]),
        "  once for each configuration": _ratios([(new.comparisons, old.comparisons) for new, old in pairs]),
        "  size of a probe, in nodes": _ratios([(new.nodes_of_a_probe, old.nodes_of_a_probe) for new, old in pairs]),
        "swarm / bare, samples a second": _ratios([(new.rate, rate) for new, rate in zip(now, bare, strict=True)]),
        "swarm's largest slot": f"{max(each.peak_slot_bytes for each in now) / 1e9:.2f} GB",
    }


def measure_templates(samples: int, cold_samples: int) -> tuple[dict[str, object], float]:
    """Return the figures, and the samples a second of each slot."""
    say("templates: the farm, the cold baseline, the bare loop, and the farm on one slot")
    farm = campaign(CLONE, "template-rules-v2", range(samples))
    programs = farm.programs()
    cold, bare = cold_rate(programs[:cold_samples]), bare_rate(programs)
    # Half the seeds, so that the slot warms up over as many as each of the two did.
    one = campaign(CLONE, "template-rules-v2", range(samples // SLOTS), jobs=1).rate
    figures: dict[str, object] = {
        "templates": f"{farm.rate:.2f} samples/s on {SLOTS} slots, of at most {farm.peak_slot_bytes / 1e9:.2f} GB each",
        "  templates / cold": f"{farm.rate / cold:.1f} times {cold:.3f}/s",
        "  templates / bare": f"{farm.rate / bare:.2f} times {bare:.2f}/s",
        f"  {SLOTS} slots / 1": f"{farm.rate / one:.2f} times {one:.2f}/s",
    }
    return figures, farm.rate / SLOTS


@click.command(context_settings={"show_default": True})
@click.option("--only-swarm", is_flag=True, help="Leave out the templates and the coordinator.")
@click.option("--rounds", type=click.IntRange(1), default=3, help="Of swarm. Its ratios are their medians.")
@click.option("--swarm-samples", type=click.IntRange(2), default=80, help="Seeds of swarm in each round.")
@click.option("--samples", type=click.IntRange(2), default=600, help="Seeds of template-rules-v2.")
@click.option("--cold-samples", type=click.IntRange(1), default=2, help="The first of those, for the cold baseline.")
@click.option("--records", type=click.IntRange(1000), default=100_000, help="For the coordinator.")
def main(only_swarm: bool, rounds: int, swarm_samples: int, samples: int, cold_samples: int, records: int) -> None:
    """Time the farm against its baselines, on the same seeds."""
    figures = measure_swarm(swarm_samples, rounds)
    if not only_swarm:
        templates, slot_rate = measure_templates(samples, cold_samples)
        say("the coordinator, with stand-in workers")
        figures |= templates | coordinator.measure(records, slot_rate)
    show(figures)


if __name__ == "__main__":
    main()
