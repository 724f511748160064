"""Short hunts by this clone and by the last release, on a compiler that both can load, each from an empty cache."""

import os
import re
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path
from statistics import median

import click

from benchmarks.harvest import reductions_of
from benchmarks.measure import LAST_RELEASE, show, unpacked
from broker import folder
from broker.model.campaign import Campaign
from broker.model.layout import EARLY
from broker.model.records import Attempt, Signature
from broker.model.reductions import Reduction
from farm.cli.options import checked_as
from worker.targets.moonbit.campaign.saved import open_evidence
from worker.targets.moonbit.identity import MoonBitIdentity, as_found_in
from worker.targets.moonbit.running.symptoms import signatures_of

CLONE = Path(__file__).parents[1]
MAYS_COMPILER = "npm@0.1.202602255"
_SHOWN = re.compile(r"\[[^]]+\] found\b")
_SHOWN_ON_THE_WHOLE_PLAN = re.compile(r"\[\d[^]]*\] (found|completed)\b")


@dataclass(frozen=True)
class DistinctBug:
    signatures: Sequence[Signature]


@dataclass(frozen=True)
class HuntFigures:
    first_shown: float
    """The seconds from the launch to the first line that announces a confirmed bug. Infinite if there was none."""
    first_on_the_whole_plan: float
    distinct_bugs: float

    def __str__(self) -> str:
        return (
            f"first bug shown after {self.first_shown:.1f} s, on the whole plan after"
            f" {self.first_on_the_whole_plan:.1f} s; {self.distinct_bugs:g} distinct bugs"
        )


def hunt(release: Path, output: Path, toolchain: str, seconds: float, seed: int) -> HuntFigures:
    """Run a release's `farm hunt`, and stop it so many seconds after its launch.

    A hunt's own clock leaves out the installation, so it is given a longer duration, and never winds down.
    """
    settings = (f"execution.toolchain={toolchain}", f"seed_start={seed}", "output.directory=runs")
    command = [sys.executable, "-m", "farm", "hunt", f"--duration={round(2 * seconds)}s"]
    command += (f"--set={each}" for each in settings)
    output.mkdir(parents=True)
    with tempfile.TemporaryDirectory(prefix="moonfarm-bench-", ignore_cleanup_errors=True) as cache:
        environment = {name: value for name, value in os.environ.items() if name != "FARM_BROKER_URL"}
        environment |= {"FARM_CACHE_DIR": cache, "PYTHONPATH": str(release)}
        lines = list(_timed_lines(command, environment, output, seconds))

    def first(pattern: re.Pattern[str]) -> float:
        return next((at for at, line in lines if pattern.match(line)), inf)

    tasks = (task for task in output.glob("runs/task-*") if not task.name.endswith(EARLY))
    return HuntFigures(first(_SHOWN), first(_SHOWN_ON_THE_WHOLE_PLAN), sum(map(count_distinct_bugs, tasks)))


def _timed_lines(
    command: Sequence[str], environment: dict[str, str], output: Path, seconds: float
) -> Iterator[tuple[float, str]]:
    """Yield each line that the command prints in so many seconds, after its time, and keep them in a log."""
    launched, log = time.monotonic(), output / "hunt.log"
    with (
        log.open("w", encoding="utf-8", buffering=1) as file,
        subprocess.Popen(
            command, env=environment, cwd=output, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        ) as farm,
    ):
        assert farm.stdout is not None
        timer = threading.Timer(seconds, farm.kill)
        timer.start()
        try:
            # The worker shares the pipe, so this ends only when it has left too.
            for line in farm.stdout:
                file.write(f"{(at := time.monotonic() - launched):6.1f} {line}")
                yield at, line
        finally:
            timer.cancel()
            farm.kill()
    if time.monotonic() - launched < seconds:
        raise click.ClickException(f"the hunt ended early, with status {farm.returncode}; see {log}")


def count_distinct_bugs(task: Path) -> int:
    """Count the bugs that were fully reduced and confirmed on the whole plan. Today's rules tell them apart."""
    bugs: list[DistinctBug] = []
    for case, reduction in reductions_of(task):
        if reduction.confirmed and reduction.is_minimal and reduction.signature.kind != "outside-contract":
            signatures = _todays_signatures(case, reduction)
            if not MoonBitIdentity().closest(bugs, signatures):
                bugs.append(DistinctBug(signatures))
    return len(bugs)


def _todays_signatures(case: Path, reduction: Reduction) -> list[Signature]:
    (program,) = open_evidence(case, case / reduction.best).programs
    results = folder.load(case / reduction.best / "attempt.json", Attempt).results
    target = reduction.target.signature
    return [as_found_in(target, each) for each in signatures_of(target, results, program)]


def _medians(hunts: Sequence[HuntFigures]) -> HuntFigures:
    return HuntFigures(
        median(each.first_shown for each in hunts),
        median(each.first_on_the_whole_plan for each in hunts),
        median(each.distinct_bugs for each in hunts),
    )


def _ratio(now: float, last: float, unit: str = "") -> str:
    ratio = f"{now / last:.2f} times" if 0 < last < inf else "no ratio"
    return f"{ratio}: {now:.3g}{unit} against {last:.3g}{unit}"


@click.command(context_settings={"show_default": True})
@click.option("--duration", default="5m", callback=checked_as("duration"), help="Of each hunt, from its launch.")
@click.option("--rounds", type=click.IntRange(min=1), default=3, help="Each is one hunt by each release.")
@click.option("--output", type=click.Path(path_type=Path), default="runs/bench", help="For the logs and task folders.")
def main(duration: str, rounds: int, output: Path) -> None:
    """Every ratio is this clone's median over the last release's."""
    seconds, output = Campaign(duration=duration).duration_seconds, output.resolve() / secrets.token_hex(3)
    assert seconds is not None
    hunts: dict[str, list[HuntFigures]] = {"now": [], LAST_RELEASE: []}
    with unpacked(LAST_RELEASE) as last_release:
        for number in range(1, rounds + 1):
            seed = secrets.randbits(30)
            for name, release in (("now", CLONE), (LAST_RELEASE, last_release)):
                hunts[name].append(hunt(release, output / f"{number}-{name}", MAYS_COMPILER, seconds, seed))
                click.echo(f"round {number}, seed {seed}, {name}: {hunts[name][-1]}")
    now, last = map(_medians, hunts.values())
    show(
        {
            "first bug shown": _ratio(now.first_shown, last.first_shown, " s"),
            "first bug on the whole plan": _ratio(now.first_on_the_whole_plan, last.first_on_the_whole_plan, " s"),
            f"distinct bugs in {duration}": _ratio(now.distinct_bugs, last.distinct_bugs),
            "logs and task folders": output,
        }
    )


if __name__ == "__main__":
    main()
