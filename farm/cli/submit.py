"""`farm submit`, and `farm run`, which is MoonSmith's spelling of it."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from farm.cli import options

if TYPE_CHECKING:
    from farm.cluster import Cluster
    from farm.cluster.machine import Where
    from farm.triage.conclusion import Finished


@click.command(
    epilog="""\b
Examples:
  farm submit acceptance.toml
  farm submit acceptance.toml --set sample_count=50 --json
  farm submit acceptance.toml --broker redis://127.0.0.1:6379"""
)
@click.argument("file", type=click.Path(path_type=Path))
@options.overrides
@options.broker
@options.jobs
@options.moon
@options.database
@options.as_json
@click.option("--monitor", is_flag=True, help="Show it in Flower, on 127.0.0.1, while it runs.")
def submit(
    file: Path,
    overrides: tuple[str, ...],
    broker: str | None,
    jobs: int | None,
    moon: Path | None,
    db: Path | None,
    as_json: bool,
    monitor: bool,
) -> int:
    """Run the campaign in FILE, here or on a cluster."""
    return print_summary(_submit(file, overrides, options.where(broker, jobs, moon), db, monitor), as_json)


def _submit(
    file: Path | None, overrides: tuple[str, ...], where: "Where", db: Path | None, monitor: bool
) -> "Finished":
    from farm.submission import load
    from farm.triage.conclusion import Filing
    from farm.triage.submit import submit

    def watch(cluster: "Cluster") -> None:
        if monitor:
            from farm.monitor import start_beside

            start_beside(cluster.link.address)

    return submit(load(file, overrides), where, Filing(db), watch)


@click.command(
    epilog="""\b
Examples:
  farm run
  farm run --config acceptance.toml --set seed_start=1000"""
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
    return print_summary(_submit(file, overrides, options.where(None, jobs, moon), db, monitor=False), as_json)


def print_summary(finished: "Finished", as_json: bool) -> int:
    from broker.records import to_json
    from farm.report.terminal import campaign_summary

    if as_json:
        click.echo(to_json(finished.summary), nl=False)
    else:
        click.echo("\n".join(campaign_summary(finished.root, finished.summary)))
    return finished.summary.exit_status
