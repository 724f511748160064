"""What `farm compare` adds a case to the two processes' own time.

Each round times the whole command on one case and on many, and then the same processes started bare. The difference
between the two calls leaves out Python's start, which is given apart. Rounds alternate, so load falls on both alike.
On a busy machine, processor time is the steadier figure.
"""

import json
import operator
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

TARGET_MS = 10
STDIN = "".join(f"line {number}\n" for number in range(100))


def processor_seconds() -> float:
    """Ours, and that of the children we have waited for."""
    return sum(os.times()[:4])


CLOCKS = {"wall": time.perf_counter, "processor": processor_seconds}


def timed(command: list[str], folder: Path, times: int = 1) -> dict[str, float]:
    """In milliseconds, by each clock."""
    started = {name: clock() for name, clock in CLOCKS.items()}
    for _ in range(times):
        subprocess.run(command, cwd=folder, input=STDIN.encode(), capture_output=True, check=True)
    return {name: (clock() - started[name]) * 1000 for name, clock in CLOCKS.items()}


def timed_call(program: str, cases: int, folder: Path) -> dict[str, float]:
    """With the request read, the result printed and the log written."""
    request = {
        "aotExe": program,
        "jitSpec": {"cmd": program},
        "maxCases": cases,
        "cases": [{"name": f"case {index}", "stdin": STDIN} for index in range(cases)],
    }
    (folder / "request.json").write_text(json.dumps(request), encoding="utf-8")
    return timed([sys.executable, "-m", "farm", "compare", "request.json", "--json"], folder)


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.1f} ms ({min(values):.1f} to {max(values):.1f})"


@click.command()
@click.option("--cases", type=click.IntRange(2, 1000), default=500, show_default=True)
@click.option("--rounds", type=click.IntRange(1), default=5, show_default=True)
def main(cases: int, rounds: int) -> None:
    """Time `farm compare` with `cat` on both sides."""
    program = shutil.which("cat")
    if program is None:
        raise click.ClickException("this benchmark needs `cat` on PATH")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        timings = [
            (timed_call(program, 1, folder), timed_call(program, cases, folder), timed([program], folder, 2 * cases))
            for _ in range(rounds)
        ]
    click.echo(f"{cases} cases, {rounds} rounds: median (least to most). The target is under {TARGET_MS} ms added.")
    for clock in CLOCKS:
        first = [one[clock] for one, _, _ in timings]
        each = [(many[clock] - one[clock]) / (cases - 1) for one, many, _ in timings]
        bare = [alone[clock] / cases for _, _, alone in timings]
        click.echo(f"{clock} time")
        click.echo(f"  a call with one case:     {spread(first)}")
        click.echo(f"  each further case:        {spread(each)}")
        click.echo(f"  its two processes, bare:  {spread(bare)}")
        click.echo(f"  added a case:             {spread(list(map(operator.sub, each, bare)))}")


if __name__ == "__main__":
    main()
