"""`farm submit`, and `farm run`, which is MoonSmith's spelling of it."""

from pathlib import Path

import click

from farm.cli import options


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
@options.as_json
def submit(
    file: Path,
    overrides: tuple[str, ...],
    broker: str | None,
    jobs: int | None,
    moon: Path | None,
    as_json: bool,
) -> int:
    """Run the campaign in FILE, here or on a cluster."""
    if broker and (jobs or moon):
        raise click.UsageError("--jobs and --moon are for a local run; on a cluster, give them to `farm worker`")
    return _run_campaign(file, overrides, broker, jobs, moon, as_json)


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
@options.as_json
def run(file: Path | None, overrides: tuple[str, ...], jobs: int | None, moon: Path | None, as_json: bool) -> int:
    """Run a campaign on this machine."""
    return _run_campaign(file, overrides, None, jobs, moon, as_json)


def _run_campaign(
    file: Path | None,
    overrides: tuple[str, ...],
    broker: str | None,
    jobs: int | None,
    moon: Path | None,
    as_json: bool,
) -> int:
    from broker.address import Address
    from broker.records import to_json
    from farm.config.load import load
    from farm.coordinator import submit as coordinator
    from farm.report.terminal import campaign_summary

    submission = load(file, overrides)
    where = Address.of_redis(broker) if broker else options.worker_settings(jobs, moon)
    finished = coordinator.submit(submission, where)
    if as_json:
        click.echo(to_json(finished.summary), nl=False)
    else:
        click.echo("\n".join(campaign_summary(finished.root, finished.summary)))
    return finished.summary.exit_status
