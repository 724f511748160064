"""`farm compare`."""

from pathlib import Path

import click

from broker.errors import FarmError
from farm.cli import options

_MAX_REQUEST_CHARACTERS = 64 * 2**20


@click.command(
    epilog="""\b
Example:
  farm compare request.json --json

\b
The least request: {"aotExe": "build/add", "jitSpec": {"cmd": "lli", "args": ["add.ll"]}, "cases": [{"name": "add"}]}

\b
Exit status: 0 all match, 1 an error, 2 a difference, 3 a timeout, truncation or a case that did not really run."""
)
@click.argument("request", type=click.Path(path_type=Path))
@options.as_json
def compare(request: Path, as_json: bool) -> int:
    """Compare a compiled program with a JIT, on this machine. Each case in REQUEST.json runs on both."""
    from broker.model.records import to_json
    from broker.model.row_text import difference_line, row_lines
    from broker.text import one_line
    from broker.text_files import read_text
    from farm.report.console import say
    from worker.targets.pair import compare as call
    from worker.targets.pair.campaign.logs import with_logs
    from worker.targets.pair.problems import problem

    try:
        text = read_text(request, _MAX_REQUEST_CHARACTERS)
    except FarmError as error:
        result = call.refused(problem("INVALID_CASE", error.cause, error.cure))
    else:
        started, run_id, result = call.compare(text)
        result = with_logs(started, run_id, result) if started else result
    if as_json:
        click.echo(to_json(result), nl=False)
        return result.exit_status
    if result.rows:
        click.echo("\n".join(line for row in result.rows for line in row_lines(row, difference_line)))
        first = f"; the first mismatch is {result.first_mismatch_case}, in {result.first_mismatch_field}"
        doubt = "" if result.all_match or result.error else ", but not every case has run properly"
        click.echo(one_line(f"{result.matched} of {result.total} match{first if result.mismatched else doubt}"))
    for warning in result.warnings:
        say(one_line(f"warning: {warning}"))
    if result.log_path:
        say(f"log: {result.log_path}")
    if result.error:
        raise FarmError(one_line(f"{result.error.code}: {result.error.message}"), result.error.hint)
    if result.hint:
        say(f"hint: {result.hint}")
    return result.exit_status
