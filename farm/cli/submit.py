"""`farm submit`, `farm hunt`, which needs no file, and `farm run`, which is MoonSmith's spelling of it."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from farm.cli import options

if TYPE_CHECKING:
    from farm.cluster import Cluster
    from farm.cluster.location import RunLocation
    from farm.workflows.conclusion import FinishedCampaign
    from farm.workflows.submission import Submission


_HUNT = (
    "name=hunt",
    "generation.generator=all",
    "generation.adapt=true",
    "execution.configurations=all",
    "output.keep=findings",
)
_HUNT_IN_A_MODULE = ("generation.generator=module", "generation.adapt=false")
_baseline = click.option(
    "--baseline",
    metavar="TOOLCHAIN",
    callback=options.checked_as("baseline"),
    help="Gate: exit 2 if anything is worse than on this older toolchain, and 3 if it cannot tell.",
)
_monitor = click.option("--monitor", is_flag=True, help="Show it in Flower, on 127.0.0.1, while it runs.")


@click.command(
    epilog="""\b
Examples, after `farm init` has written campaign.toml:
  farm submit campaign.toml
  farm submit campaign.toml --set sample_count=50 --json
  farm submit campaign.toml --baseline npm@0.1.202602253
  farm submit campaign.toml --broker redis://127.0.0.1:6379"""
)
@click.argument("file", type=click.Path(path_type=Path))
@options.overrides
@_baseline
@options.broker
@options.jobs
@options.moon
@options.database
@options.as_json
@_monitor
def submit(
    file: Path,
    overrides: tuple[str, ...],
    baseline: str | None,
    broker: str | None,
    jobs: int | None,
    moon: Path | None,
    db: Path | None,
    as_json: bool,
    monitor: bool,
) -> int:
    """Run a campaign file, here or on a cluster."""
    from farm.workflows.submission import load

    location, flags = options.location(broker, jobs, moon), (*overrides, *_as_flags(baseline=baseline))
    return print_summary(_submit(load(file, flags), location, db, monitor), as_json)


@click.command(
    epilog="""\b
Examples:
  farm hunt --duration 2m
  farm hunt path/to/your/module --duration 2m
  farm hunt --set 'generation.focus=["patterns"]'
  farm hunt --baseline npm@0.1.202602253"""
)
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option(
    "--duration",
    default="10m",
    show_default=True,
    metavar="D",
    callback=options.checked_as("duration"),
    help="Such as 90s, 2m or 1h30m.",
)
@options.overrides
@_baseline
@options.broker
@options.jobs
@options.moon
@options.database
@options.as_json
@_monitor
def hunt(
    path: Path | None,
    duration: str,
    overrides: tuple[str, ...],
    baseline: str | None,
    broker: str | None,
    jobs: int | None,
    moon: Path | None,
    db: Path | None,
    as_json: bool,
    monitor: bool,
) -> int:
    """Look for compiler bugs, with every generator on every backend. Needs no file.

    With PATH, look for faults in that MoonBit module or package instead.
    """
    from farm.workflows.campaign.setup import fetch_compilers
    from farm.workflows.submission import load

    of_module = (*_HUNT_IN_A_MODULE, *_as_flags(**{"generation.module": str(path)})) if path else ()
    flags = (*_HUNT, *of_module, *_as_flags(duration=duration), *overrides, *_as_flags(baseline=baseline))
    location, submission = options.location(broker, jobs, moon), load(None, flags)
    fetch_compilers(submission, location)
    return print_summary(_submit(submission, location, db, monitor), as_json)


def _as_flags(**fields: str | None) -> list[str]:
    return [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in fields.items() if value is not None]


def _submit(submission: "Submission", location: "RunLocation", db: Path | None, monitor: bool) -> "FinishedCampaign":
    from farm.workflows.campaign.submit import submit
    from farm.workflows.conclusion import FindingsDestination

    def watch(cluster: "Cluster") -> None:
        if monitor:
            from farm.workflows.monitor import start_beside

            start_beside(cluster.link.address)

    return submit(submission, location, FindingsDestination(db), watch)


@click.command(
    epilog="""\b
Examples:
  farm run
  farm run --config campaign.toml --set seed_start=1000"""
)
@click.option("--config", "file", type=click.Path(path_type=Path), help="A campaign file. Without one: one sample.")
@options.overrides
@options.jobs
@options.moon
@options.database
@options.as_json
def run(
    file: Path | None, overrides: tuple[str, ...], jobs: int | None, moon: Path | None, db: Path | None, as_json: bool
) -> int:
    """Run a campaign on this machine."""
    from farm.workflows.submission import load

    location = options.location(None, jobs, moon)
    return print_summary(_submit(load(file, overrides), location, db, monitor=False), as_json)


def print_summary(finished: "FinishedCampaign", as_json: bool) -> int:
    from broker.model.records import to_json
    from farm.report.terminal import campaign_summary

    if as_json:
        click.echo(to_json(finished.summary), nl=False)
    else:
        click.echo("\n".join(campaign_summary(finished.root, finished.ranked_summary())))
    return finished.summary.exit_status
