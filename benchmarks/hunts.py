"""One short hunt by this clone and one by the first release, each from an empty cache."""

import secrets
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import click

from benchmarks.harvest import reductions_of, reproducer_of
from benchmarks.identity import signatures_of
from benchmarks.measure import FIRST_RELEASE, first_release, run_farm, show
from broker import folder
from broker.model.records import Signature
from broker.model.reductions import Reduction
from farm.store.summary import Summary
from worker.targets.moonbit.identity import MoonBitIdentity

CLONE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Bug:
    signatures: Sequence[Signature]
    found_ms: int
    seconds: float
    """To reduce and confirm it."""
    size: int
    is_swarms: bool


def hunt(release: Path, output: Path, duration: str, seed: int) -> Path:
    settings = ("execution.toolchain=npm", f"duration={duration}", f"seed_start={seed}", f"output.directory={output}")
    with tempfile.TemporaryDirectory(prefix="moonfarm-bench-") as cache:
        flags = (f"--set={each}" for each in settings)
        variables = {"FARM_CACHE_DIR": cache, "PYTHONPATH": str(release)}
        run_farm("submit", "examples/hunt.toml", *flags, cwd=release, variables=variables, pause=1)
    return max(output.glob("task-*"))


def _confirmed(task: Path) -> Iterator[Bug]:
    for case, reduction in reductions_of(task):
        if reduction.confirmed and reduction.is_minimal:
            is_swarms = reduction.source in (None, "swarm") and reduction.expected is not None
            own = signatures_of(reproducer_of(case, reduction)) if is_swarms else [reduction.signature]
            yield Bug(own, reduction.recorded_ms, reduction.elapsed_ms / 1000, reduction.reproducer_bytes, is_swarms)


def bugs_of(task: Path) -> list[Bug]:
    """Today's rules say which are distinct, for both releases."""
    bugs: list[Bug] = []
    for bug in _confirmed(task):
        if not MoonBitIdentity().closest(bugs, bug.signatures):
            bugs.append(bug)
    if not bugs:
        raise click.ClickException(f"{task} has no confirmed bug; give a longer --duration")
    return bugs


def repeats_share(task: Path) -> float:
    """Of the slots' time: the reductions that ended in a bug which the hunt had already."""
    summary = folder.load(task / "summary.json", Summary)
    repeats = {task / path for finding in summary.findings for path in finding.reductions[1:]}
    spent = sum(folder.load(path, Reduction).elapsed_ms for path in repeats)
    return spent / sum(worker.busy_ms for worker in summary.workers.values())


def _ratio(now: float, first: float, unit: str = "") -> str:
    return f"{now / first:.2f} times: {now:.3g}{unit} against {first:.3g}{unit}"


@click.command(context_settings={"show_default": True})
@click.option("--duration", default="6m", help="Of each hunt. About a minute of it builds the standard library.")
@click.option("--output", type=click.Path(path_type=Path), default="runs/bench", help="For the two task folders.")
def main(duration: str, output: Path) -> None:
    """Every ratio is this clone's figure over the first release's."""
    seed, output = secrets.randbits(30), output.resolve() / secrets.token_hex(3)
    task = hunt(CLONE, output / "now", duration, seed)
    with first_release() as release:
        now, first = bugs_of(task), bugs_of(hunt(release, output / FIRST_RELEASE, duration, seed))
    shared = [
        (bug, same) for bug in now if bug.is_swarms and (same := MoonBitIdentity().closest(first, bug.signatures))
    ]
    figures = {
        "first confirmed bug": _ratio(now[0].found_ms / 1000, first[0].found_ms / 1000, " s"),
        "distinct bugs": _ratio(len(now), len(first)),
        "median reduction": _ratio(median(b.seconds for b in now), median(b.seconds for b in first), " s"),
        "reductions of known bugs": f"{repeats_share(task):.1%} of the slots' time",
        "bugs that both found": len(shared),
    }
    if shared:
        ours, theirs = zip(*shared, strict=True)
        figures["  their reductions"] = _ratio(sum(b.seconds for b in ours), sum(b.seconds for b in theirs), " s")
        figures["  their reproducers"] = _ratio(sum(b.size for b in ours), sum(b.size for b in theirs), " bytes")
    show({**figures, "task folders": output})


if __name__ == "__main__":
    main()
