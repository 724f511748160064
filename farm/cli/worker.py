"""`farm worker`."""

import re
from pathlib import Path

import click

from farm.cli import options


@click.command(
    epilog="""\b
Example:
  FARM_BROKER_URL=redis://127.0.0.1:6379 farm worker --jobs 4 --name lab-1"""
)
@options.broker
@options.jobs
@click.option("--name", help="How reports name it.  [default: the host's name]")
@options.moon
def worker(broker: str | None, jobs: int | None, name: str | None, moon: Path | None) -> int:
    """Serve a cluster's campaigns until stopped."""
    from broker.address import Address
    from broker.link import Link
    from farm.machine import local_offer, prepare_toolchain
    from farm.report.progress import say
    from worker.service import serve
    from worker.toolchains import DEFAULT_NPM

    if not broker:
        raise click.UsageError("a worker needs --broker URL or FARM_BROKER_URL; `farm submit` alone runs locally")
    if name is not None and not re.fullmatch(r"\w[\w.-]{0,62}", name):
        raise click.BadParameter("use up to 63 letters, digits, dots and dashes", param_hint="--name")
    address, settings = Address.of_redis(broker), options.worker_settings(jobs, moon, name)
    with Link(address) as link:
        link.offers()  # A wrong URL or password should fail now, not be retried for ever.
    offer = local_offer(settings, "auto")
    if "npm" in offer.toolchains and "moon" not in offer.toolchains:
        prepare_toolchain(DEFAULT_NPM, settings)
    say(f"worker {settings.name}: {settings.jobs} at once, with {', '.join(offer.toolchains)}, on {address}")
    return serve(address, settings, offer)
