"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from broker.errors import FarmError
from broker.transport.address import Address
from farm.store.findings import DEFAULT_DATABASE
from worker.settings import WorkerSettings, default_jobs, default_name

if TYPE_CHECKING:
    from farm.cluster.location import RunLocation


def _fields(_context: click.Context, _option: click.Parameter, begun: str) -> list[str]:
    from broker.config.load import FIELDS

    return [f"{name}=" for name in FIELDS if name.startswith(begun)]


def checked_as(field: str) -> Callable[[click.Context, click.Parameter, str | None], str | None]:
    """Return a callback that checks a flag's value as this campaign field, so that an error names the flag."""

    def check(_context: click.Context, option: click.Parameter, value: str | None) -> str | None:
        from broker.config.load import FIELDS
        from broker.config.schema import check_value

        if value is not None:
            check_value(field, value, FIELDS[field], option.opts[0])
        return value

    return check


overrides = click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="FIELD=VALUE",
    shell_complete=_fields,
    help="Set one field, in TOML syntax. Repeatable.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
jobs = click.option(
    "--jobs", type=click.IntRange(1, 1024), help="Samples at once.  [default: as many as the cores and memory allow]"
)
moon = click.option(
    "--moon",
    type=click.Path(exists=True, path_type=Path),
    help="Your own build of `moon`, instead of PATH's.",
)
broker = click.option(
    "--broker",
    envvar="FARM_BROKER_URL",
    show_envvar=True,
    metavar="URL",
    help="The cluster's Redis: redis://... or rediss://...",
)
database = click.option(
    "--db",
    type=click.Path(path_type=Path),
    help="The findings database.  [default: findings.db in the output directory]",
)
findings_database = click.option(
    "--db",
    type=click.Path(path_type=Path),
    default=DEFAULT_DATABASE.as_posix(),
    show_default=True,
    help="The findings database.",
)
expect = click.option("--expect", type=click.Path(path_type=Path), help="A file with the program's right output.")
should_pass = click.option(
    "--should-pass", is_flag=True, help="The program's tests are right, so one that fails everywhere is a finding."
)
on = click.option("--on", "worker", metavar="WORKER", help="Run it on this worker of the cluster, rather than here.")
task_folder = click.argument("task_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))


def required_address(broker: str | None) -> Address:
    if not broker:
        raise FarmError("this command needs a cluster's Redis", "give --broker URL, or set FARM_BROKER_URL")
    return Address.of_redis(broker)


def location(broker: str | None, jobs: int | None, moon: Path | None) -> "RunLocation":
    from farm.cluster.location import RunLocation
    from farm.report.progress import StderrReporter

    if broker and (jobs or moon):
        raise click.UsageError("--jobs and --moon are for a local run; on a cluster, give them to `farm worker`")
    return RunLocation(Address.of_redis(broker) if broker else worker_settings(jobs, moon), StderrReporter())


def location_on(worker: str | None, broker: str | None, moon: Path | None, jobs: int | None = None) -> "RunLocation":
    """Return this machine, unless `--on` names a worker. An embedded run's worker has the host's name."""
    if worker is None or (worker == default_name() and not broker):
        return location(None, jobs, moon)
    if moon:
        raise click.UsageError("--moon is for a replay here; with --on, the worker's own is used")
    required_address(broker)
    return location(broker, jobs, None)


def worker_settings(jobs: int | None, moon: Path | None, name: str | None = None) -> WorkerSettings:
    return WorkerSettings(
        name=name or default_name(),
        jobs=jobs or default_jobs(),
        has_default_jobs=jobs is None,
        moon=str(moon.absolute()) if moon else None,
    )
