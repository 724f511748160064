"""`farm generate`."""

import click

from farm.cli import options


@click.command(
    epilog="""\b
Examples:
  farm generate --seed 7
  farm generate --seed 7 --expected --set generation.generator=template-rules-v1"""
)
@click.option("--seed", type=click.IntRange(-(2**31), 2**31 - 1), required=True, metavar="N", help="Which program.")
@click.option("--expected", is_flag=True, help="Print the output that the program must give.")
@options.overrides
def generate(seed: int, expected: bool, overrides: tuple[str, ...]) -> None:
    """Print one seed's program. Needs no compiler."""
    from farm.config.load import load
    from worker.moonbit import generate as generators
    from worker.moonbit.evaluate import evaluate
    from worker.moonbit.render import render

    program = generators.generate(seed, load(None, overrides).campaign.generation).program
    # As bytes, so that it is UTF-8 with LF on every platform.
    click.echo((evaluate(program) if expected else render(program)).encode(), nl=False)
