"""A worker's memory at the end of a long hunt, against its memory after five minutes."""

import statistics
import time
from pathlib import Path

import click
import psutil

from benchmarks.measure import resident_bytes, run_farm, show

HUNT = Path(__file__).parent.parent / "examples" / "hunt.toml"
# A compiler grows until it is replaced, and a confirmation starts a second, so one reading says little.
WINDOW_SECONDS = 240


@click.command(context_settings={"show_default": True})
@click.option("--minutes", type=click.IntRange(12), default=60, help="How long to hunt.")
@click.option("--output", type=click.Path(path_type=Path), default="runs", help="The hunt's output directory.")
def main(minutes: int, output: Path) -> None:
    """Hunt on one slot, and read the memory of the worker and all its descendants every second."""
    readings: list[tuple[float, int]] = []
    started = time.monotonic()

    def watch(coordinator: psutil.Process) -> None:
        readings.append((time.monotonic() - started, sum(map(resident_bytes, coordinator.children(recursive=True)))))

    def median_around(middle: float) -> float:
        return statistics.median(size for at, size in readings if abs(at - middle) <= WINDOW_SECONDS / 2)

    settings = f"--set=duration={minutes + 4}m", f"--set=output.directory={output}"
    run_farm("submit", HUNT, "--jobs=1", *settings, watch=watch, pause=1)
    early, late = median_around(5 * 60), median_around(minutes * 60)
    show(
        {
            "worker after 5 minutes": f"{early / 1e9:.2f} GB",
            f"worker after {minutes} minutes": f"{late / 1e9:.2f} GB",
            "  ratio": f"{late / early:.2f}",
            "  peak": f"{max(size for _, size in readings) / 1e9:.2f} GB",
        }
    )


if __name__ == "__main__":
    main()
