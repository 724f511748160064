"""`farm reduce`."""

from contextlib import closing
from pathlib import Path

import click

from broker.errors import FarmError
from broker.programs import one_file
from farm.cli import options


@click.command(
    epilog="""\b
Examples:
  farm reduce bug.mbt > small.mbt
  farm reduce bug.mbt --set reduction.candidate_limit=10000

\b
It needs a crash, or configurations that disagree. Ctrl-C prints the best so far.
Exit status: 0 if the result is confirmed, and 1 if not."""
)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.overrides
@options.moon
def reduce(file: Path, overrides: tuple[str, ...], moon: Path | None) -> int:
    """Shrink any failing .mbt file, and print the result."""
    from farm.cluster.machine import local_offer
    from farm.config.campaign import ExecutionSettings
    from farm.kinds.moonbit.plan import override_execution, settle
    from farm.report.notices import say
    from farm.submission import load
    from farm.text import one_line, plural
    from farm.text_files import read_text
    from worker.context import Context
    from worker.differential.shrink_text import TextReduction

    execution = override_execution(ExecutionSettings(), overrides, sections=("execution", "reduction"))
    limit = load(None, overrides).campaign.reduction.candidate_limit
    text = read_text(file)

    def say_size(tried: int) -> None:
        say(f"{plural(len(reduction.best.listing.encode()), 'byte')} after {plural(tried, 'candidate')}")

    here = options.worker_settings(1, moon)
    plan = settle(execution, [local_offer(here, execution.toolchain)])
    options.where(None, 1, moon).prepare(plan.toolchain)
    with closing(Context(here.name, here.moon_path)) as context:
        reduction = TextReduction(one_file(text if text.endswith("\n") else f"{text}\n"), plan, context)
        try:
            target = reduction.target.signature
            detail = f": {one_line(target.message)}" if target.message else ""
            say(f"reducing {len(text.encode())} bytes: {target.kind} on {', '.join(target.configurations)}{detail}")
            stop_reason, tried = reduction.shrink(limit, say_size)
            if stop_reason == "candidate-limit":
                say(f"note: stopped at the limit of {limit}; raise `reduction.candidate_limit` to go further")
            say(f"confirming, after {plural(tried, 'candidate')}")
            is_confirmed = reduction.confirm()
        except KeyboardInterrupt:
            click.echo(reduction.best.listing.encode(), nl=False)
            raise FarmError(
                "interrupted: the best so far is on standard output, unconfirmed",
                "check it with `farm replay`, or go on from it with `farm reduce`",
            ) from None
    if not is_confirmed:
        say(reduction.best.listing)
        raise FarmError(
            "the result above is unconfirmed: with a fresh compiler it does not fail in the same way",
            "run `farm replay` on the original a few times, to see whether its failure comes and goes",
        )
    say(f"confirmed: {plural(len(reduction.best.listing.encode()), 'byte')}")
    # As bytes, so that no console's encoding or line ends change the program that was confirmed.
    click.echo(reduction.best.listing.encode(), nl=False)
    return 0
