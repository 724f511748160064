"""`farm generate`."""

import click

from farm.cli import options


@click.command(
    epilog="""\b
Examples:
  farm generate --seed 7
  farm generate --seed 7 --expected --set generation.generator=template-rules-v1
  farm generate --features"""
)
@click.option("--seed", type=click.IntRange(-(2**31), 2**31 - 1), metavar="N", help="Which program.")
@click.option("--expected", is_flag=True, help="Print the output that the program must give.")
@click.option("--features", is_flag=True, help="List the features of swarm, which generation.avoid can name.")
@options.overrides
def generate(seed: int | None, expected: bool, features: bool, overrides: tuple[str, ...]) -> None:
    """Print one seed's program. Needs no compiler."""
    from farm.submission import load
    from worker.moonbit.evaluate import evaluate
    from worker.moonbit.render import render
    from worker.sources import generate as program_for
    from worker.sources.swarm.features import FEATURES

    generation = load(None, overrides).campaign.generation
    if features:
        if seed is not None or expected:
            raise click.UsageError("--features lists them all, and takes no --seed or --expected")
        width = max(map(len, FEATURES))
        click.echo("\n".join(f"{name:<{width}}  {feature.description}" for name, feature in FEATURES.items()))
        return
    if seed is None:
        raise click.UsageError("give --seed N for a program, or --features for the list of features")
    program = program_for(seed, generation).program
    # As bytes, so that it is UTF-8 with LF on every platform.
    click.echo((evaluate(program) if expected else render(program)).encode(), nl=False)
