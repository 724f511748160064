"""`farm init`."""

import os
import shutil
import sys
from pathlib import Path

import click

from broker.text import command_line, printable

_CAMPAIGN = Path("campaign.toml")


@click.command(
    epilog="""\b
Examples:
  farm init             writes campaign.toml
  farm init --deploy    also writes deploy/, and says how to start a cluster"""
)
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--deploy", is_flag=True, help="Write the files for a cluster, cron and CI into the folder PATH.")
def init(path: Path | None, deploy: bool) -> None:
    """Write a commented campaign file, or the files for a cluster."""
    from farm.workflows.starter import write_campaign, write_deployment
    from worker.targets.moonbit.toolchains import availability

    campaign = _CAMPAIGN if deploy else path or _CAMPAIGN
    deploy_folder = path or Path("deploy")
    lines = []
    if deploy:
        write_deployment(deploy_folder)
    if not (deploy and campaign.exists()):
        write_campaign(campaign, "moon" if availability("moon").configurations else "auto")
        lines.append(f"Wrote {campaign}.")
    submit = command_line("farm", "submit", campaign)
    if deploy:
        lines += _cluster_steps(deploy_folder, submit)
    else:
        lines += [f"Run it here:          {submit}", "Or set up a cluster:  farm init --deploy"]
    click.echo(printable("\n".join(lines)))


def _cluster_steps(folder: Path, submit: str) -> list[str]:
    from farm.workflows.starter import own_command

    is_root = sys.platform != "win32" and os.geteuid() == 0
    lines = [
        f"Wrote {folder}. To start a cluster on this machine:\n",
        f"  {command_line('redis-server', folder / 'local/redis.conf')} > redis.log &",
        f"  {command_line('.', folder / 'local/broker.env')}",
        "  farm worker &",
        f"  {submit}\n",
        "To stop the worker and then Redis, if they are this shell's only jobs: kill %2; wait %2; kill %1",
        "`farm status` lists its workers, and `farm monitor` shows it in Flower.",
        f"For more machines, see {folder / 'README.md'}.",
    ]
    if is_root:
        lines.append(
            "A worker refuses to start as root. Start it as a user of its own;"
            " or, in a machine or container that holds nothing else, add --allow-root."
        )
    if not shutil.which("redis-server"):
        lines.append("First install Redis: `sudo apt-get install redis-server`, or `brew install redis`.")
    if own_command().is_relative_to(Path.home()):
        lines.append(
            "The systemd units hide home folders, so to use them, install moonfarm elsewhere, such as in /opt."
        )
    return lines
