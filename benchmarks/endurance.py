"""A worker's memory after an hour of hunts, against its memory after five minutes."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import click
import psutil

from benchmarks.measure import own_redis, resident_bytes, run_farm, show

HUNT = Path(__file__).parent.parent / "examples" / "hunt.toml"
# A confirmation starts a second compiler for some seconds, so one reading says little.
WINDOW_SECONDS = 240


@click.command(context_settings={"show_default": True})
@click.option("--hunts", type=click.IntRange(1), default=2, help="Of 30 minutes each.")
@click.option("--output", type=click.Path(path_type=Path), default="runs", help="Their output directory.")
def main(hunts: int, output: Path) -> None:
    """One `farm worker` of two slots serves the hunts. The memory of it and its descendants is read every second."""
    readings: list[tuple[float, int]] = []
    with (
        own_redis() as (url, _),
        subprocess.Popen([sys.executable, "-m", "farm", "worker", "--jobs=2", "--broker", url]) as worker,
    ):
        started, process = time.monotonic(), psutil.Process(worker.pid)

        def watch(_coordinator: psutil.Process) -> None:
            family = [process, *process.children(recursive=True)]
            readings.append((time.monotonic() - started, sum(map(resident_bytes, family))))

        try:
            for _hunt in range(hunts):
                run_farm("submit", HUNT, "--broker", url, f"--set=output.directory={output}", watch=watch, pause=1)
        finally:
            worker.terminate()

    def median_until(end: float) -> float:
        return statistics.median(size for at, size in readings if end - WINDOW_SECONDS <= at <= end)

    minutes = readings[-1][0] / 60
    early, late = median_until(5 * 60 + WINDOW_SECONDS / 2), median_until(minutes * 60)
    show(
        {
            "worker after 5 minutes": f"{early / 1e9:.2f} GB",
            f"worker after {minutes:.0f} minutes": f"{late / 1e9:.2f} GB",
            "  ratio": f"{late / early:.2f}",
            "  peak": f"{max(size for _, size in readings) / 1e9:.2f} GB",
        }
    )


if __name__ == "__main__":
    main()
