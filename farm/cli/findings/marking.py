"""`farm findings mark`."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

import click

from broker.model.triage import COMPONENTS, SEVERITIES
from broker.text import WEB_ADDRESS, one_line, printable
from farm.cli import options
from farm.cli.findings.table import print_table
from farm.cli.refreshing import refreshes_pages

if TYPE_CHECKING:
    from farm.store.findings.snapshot import TrackedFinding

_SHORT_MARK, _LONGEST_NOTE = 100, 2000


@click.command()
@click.argument("names", metavar="ID...", nargs=-1, required=True)
@click.option("--owner", metavar="NAME", help="Who works on it.")
@click.option("--note", metavar="TEXT", help="Anything that the team should know.")
@click.option(
    "--severity",
    metavar="LEVEL",
    type=click.Choice([*SEVERITIES, ""]),
    help=f"Overrule the farm: {', '.join(SEVERITIES)}.",
)
@click.option("--component", metavar="NAME", help="Overrule the farm, as with optimiser or core/json.")
@click.option("--upstream", metavar="URL", help="Its issue in the compiler's tracker.")
@click.option("--ignore", "reason", metavar="REASON", help="Count it, and keep it quiet.")
@click.option("--unignore", is_flag=True, help="Take that back.")
@click.option("--trust", is_flag=True, help="Agree to run the commands that it was imported with.")
@options.findings_database
@refreshes_pages
def mark(
    names: tuple[str, ...], reason: str | None, unignore: bool, trust: bool, db: Path, **marks: str | None
) -> None:
    """Assign, annotate, overrule, link or ignore findings. An empty value, as in --owner '', takes a mark back."""
    from farm.store.findings.database import require, writing
    from farm.store.findings.lookup import track
    from farm.store.findings.rows import FindingRow, Reproducer

    if reason is not None and (unignore or not reason.strip()):
        raise click.UsageError("--ignore needs a reason, and does not go with --unignore")
    changes = {name: _checked_mark(name, value) for name, value in marks.items() if value is not None}
    changes |= {"ignored": reason and one_line(reason)} if reason or unignore else {}
    if not (changes or trust):
        raise click.UsageError(
            "give --owner, --note, --severity, --component, --upstream, --ignore, --unignore or --trust"
        )
    require(db)
    with writing(db) as database:
        chosen = track(database, names)
        if component := changes.get("component"):
            _check_component(component, chosen[0].snapshot.findings.values())
        for tracked in chosen:
            if changes:
                database.update(FindingRow, tracked.row.id, **changes)
            for reproducer in tracked.reproducers if trust else ():
                database.update(Reproducer, reproducer.id, is_untrusted=False)
    print_table(db, [tracked.row.id for tracked in chosen])


def _check_component(name: str, findings: Iterable["TrackedFinding"]) -> None:
    """Refuse a misspelling of one of the farm's components. A team may have its own, so any other gets a note."""
    from farm.report.console import say

    in_use = {each.triage.component for each in findings}
    if name in COMPONENTS or name in in_use:
        return
    if meant := get_close_matches(name.casefold(), COMPONENTS, n=1, cutoff=0.8):
        raise click.BadParameter(
            f"there is no component `{name}`; did you mean `{meant[0]}`?", param_hint="--component"
        )
    say(f"note: `{name}` is a new component; in use: {', '.join(sorted(in_use))}")


def _checked_mark(name: str, value: str) -> str | None:
    """Return the value to store, which is None if it is empty."""
    value, longest = value.strip(), _LONGEST_NOTE if name in ("note", "upstream") else _SHORT_MARK
    if len(value) > longest:
        raise click.BadParameter(f"give at most {longest} characters", param_hint=f"--{name}")
    if name == "upstream" and value and not WEB_ADDRESS.fullmatch(value):
        raise click.BadParameter("give an http:// or https:// URL", param_hint="--upstream")
    return (printable(value.replace("\r\n", "\n")) if name == "note" else one_line(value)) or None
