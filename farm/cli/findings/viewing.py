"""`farm findings list` and `show`, which only read the database."""

import sys
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

import click

from broker.model.triage import SEVERITIES
from farm.cli import options

if TYPE_CHECKING:
    from farm.store.findings.snapshot import TrackedFinding

_STATES = ("new", "known", "fixed", "regressed", "flaky", "unreduced", "ignored")


@click.command("list")
@click.option("--state", type=click.Choice(_STATES), help="Only those in this state.")
@click.option("--severity", "severities", multiple=True, type=click.Choice(list(SEVERITIES)), help="Repeatable.")
@click.option("--component", metavar="NAME", help="Such as js or core/json. `core` takes all its packages.")
@click.option("--backend", metavar="NAME", help="Only those that fail on it, such as wasm-gc.")
@click.option("--owner", metavar="NAME", help="Only this person's. Empty gives those with no owner.")
@options.findings_database
@options.as_json
def list_findings(
    state: str | None,
    severities: tuple[str, ...],
    component: str | None,
    backend: str | None,
    owner: str | None,
    db: Path,
    as_json: bool,
) -> None:
    """List the findings, the worst first."""
    from broker.model.records import to_json
    from farm.report.console import say
    from farm.report.findings import finding_json, sorted_by_urgency, table_lines
    from farm.store.findings.database import reading
    from farm.store.findings.snapshot import FindingsSnapshot

    with reading(db) as database:
        everything = sorted_by_urgency(FindingsSnapshot(database))
    chosen = [each for each in everything if state in (None, each.state)]
    chosen = [each for each in chosen if not severities or each.triage.severity in severities]
    for name, wanted in {"component": component, "backend": backend, "owner": owner}.items():
        if wanted is None:
            continue
        chosen = [each for each in chosen if wanted.casefold() in map(str.casefold, _values_of(each, name))]
        in_use = sorted({value for each in everything for value in _values_of(each, name) if value})
        if wanted and wanted.casefold() not in map(str.casefold, in_use):
            say(f"note: no finding has the {name} `{wanted}`; in use: {', '.join(in_use) or 'none'}")
    if as_json:
        click.echo(to_json(list(map(finding_json, chosen))), nl=False)
    else:
        click.echo("\n".join(table_lines(chosen)) or "no findings")


def _values_of(tracked: "TrackedFinding", name: str) -> list[str]:
    """Return the values of a filter that take this finding. `core` takes `core/json`, and `native` `native+c`."""
    if name == "component":
        return list(accumulate(tracked.triage.component.split("/"), "{}/{}".format))
    if name == "backend":
        return [*tracked.backends, *(each.partition("+")[0] for each in tracked.backends)]
    return [tracked.row.owner or ""]


@click.command()
@click.argument("finding", metavar="ID")
@click.option(
    "--format",
    "form",
    type=click.Choice(("text", "markdown")),
    help="Text to read, or Markdown for a tracker.  [default: text in a terminal]",
)
@options.findings_database
@options.as_json
def show(finding: str, form: str | None, db: Path, as_json: bool) -> None:
    """Print one finding, ready for its tracker. A link opens the issue, filled in. Nothing is sent."""
    from broker.model.records import to_json
    from farm.report.findings import json_of, report_of
    from farm.store.findings.database import reading

    is_markdown = form == "markdown" if form else not sys.stdout.isatty()
    with reading(db) as database:
        if as_json:
            click.echo(to_json(json_of(database, finding)), nl=False)
        else:
            click.echo(report_of(database, finding, is_for_a_tracker=is_markdown))
