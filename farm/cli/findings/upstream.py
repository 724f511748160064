"""`farm findings upstream`."""

from pathlib import Path

import click

from farm.cli import options
from farm.cli.refreshing import refreshes_pages


@click.command(
    epilog="""\b
Examples:
  gh issue list --repo moonbitlang/core --state all --limit 1000 \\
    --json number,title,body,state,stateReason,url,comments > issues.json
  farm findings upstream issues.json
  farm findings upstream issues.json pulls.json --accept"""
)
@click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(readable=False, allow_dash=True, path_type=Path),
)
@click.option("--accept", is_flag=True, help="Store every suggested link. A finding that has a link keeps it.")
@click.option("--allow-unconfined", is_flag=True, help="Run the issues' programs even if they cannot be confined.")
@options.overrides
@options.moon
@options.findings_database
@options.as_json
@refreshes_pages
def upstream(
    files: tuple[Path, ...],
    accept: bool,
    allow_unconfined: bool,
    overrides: tuple[str, ...],
    moon: Path | None,
    db: Path,
    as_json: bool,
) -> None:
    """Replay a tracker's issues, and suggest links to findings.

    FILE is what `gh issue list --json` or `gh pr list --json` writes, or - for standard input. It also tells which
    open issues no longer fail, and which closed ones fail again.
    """
    from broker.model.records import to_json
    from farm.report.steps import StepDisplay
    from farm.report.upstream import upstream_lines
    from farm.store.findings.database import check_usable, require
    from farm.workflows.replay import open_place
    from farm.workflows.upstream.comparison import accept_links, compare_with_tracker, require_confinement
    from farm.workflows.upstream.tracker import read_tracker
    from worker.targets.moonbit.campaign.issues.replayer import MoonBitIssues

    tracker = read_tracker(files)
    require(db)
    check_usable(db)
    if not allow_unconfined:
        require_confinement()
    with open_place(options.location(None, 1, moon)) as place, StepDisplay("starting the compiler") as display:

        def show_step(step: str) -> None:
            display.step = step

        report = compare_with_tracker(tracker, db, MoonBitIssues(place, overrides, show_step))
    if accept and report.links:
        report = accept_links(report, db)
    click.echo(to_json(report) if as_json else "\n".join(upstream_lines(report)), nl=not as_json)
