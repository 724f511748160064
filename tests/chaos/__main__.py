"""`make chaos`."""

import shutil
import tempfile
from pathlib import Path

import click

from tests.chaos import network, trial


@click.command()
@click.option("--seed", default=0, show_default=True, help="Chooses the faults, their order and their lengths.")
@click.option(
    "--cheap", type=(int, int), default=(9800, 108), show_default=True, help="AOT/JIT samples, and their faults."
)
@click.option(
    "--moonbit", type=(int, int), default=(200, 14), show_default=True, help="MoonBit samples, and their faults."
)
def main(seed, cheap, moonbit):
    if not network.is_possible():
        raise click.ClickException("it makes network namespaces: run it as root, with iproute2 and redis-server")
    folder = Path(tempfile.mkdtemp(prefix="chaos-"))
    click.echo(f"seed {seed}; the logs are in {folder}, and stay there if a check fails")
    tally = trial.run(folder, seed, cheap, moonbit if moonbit[0] else None)
    for name, count in tally.dealt.most_common():
        click.echo(f"  {count:3} {name.replace('_', ' ')}")
    share = tally.repeated / tally.samples
    click.echo(f"{tally.samples} samples under {tally.dealt.total()} faults and one sample that kills its worker")
    click.echo("no false finding")
    click.echo("one record each; the other verdicts equal an undisturbed run's; the audit passes; nothing is left")
    click.echo(f"{tally.repeated} ({share:.1%}) ran more than once")
    if share >= 0.03:
        raise click.ClickException("3% or more ran more than once")
    shutil.rmtree(folder)


main()
