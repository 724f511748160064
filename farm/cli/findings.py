"""`farm findings`."""

import sys
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

import click

from broker.errors import FarmError
from broker.model.triage import COMPONENTS, SEVERITIES
from broker.text import one_line, printable
from farm.cli import options
from farm.cli.export import export
from farm.cli.refreshing import refreshes_pages
from farm.cli.upstream import upstream

if TYPE_CHECKING:
    from farm.store.findings.snapshot import TrackedFinding

_STATES = ("new", "known", "fixed", "regressed", "flaky", "unreduced", "ignored")
_SHORT_MARK, _LONGEST_NOTE = 100, 2000


def _print_table(db: Path, names: Sequence[str]) -> None:
    from farm.report.findings import table_lines
    from farm.store.findings.database import reading
    from farm.store.findings.snapshot import FindingsSnapshot

    with reading(db) as database:
        click.echo("\n".join(table_lines(list(map(FindingsSnapshot(database).find, names)))))


@click.group(
    epilog="""\b
Examples:
  farm findings list --severity critical --backend js
  farm findings show 3f9a1c07be
  farm findings add bug.mbt --expect bug.out
  farm findings recheck --set execution.toolchain=npm
  farm findings export regressions
  farm findings import theirs.db
  farm findings mark 3f9a 7be0 --owner ann --note 'after the release'
  farm findings mark 3f9a1c07be --ignore 'will not fix'"""
)
def findings() -> None:
    """List and manage the bugs that campaigns have found."""


findings.add_command(export)
findings.add_command(upstream)


@findings.command("list")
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


@findings.command()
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


@findings.command()
@click.argument("file", metavar="PATH", type=click.Path(exists=True, path_type=Path))
@options.expect
@options.should_pass
@options.on
@options.overrides
@options.broker
@options.moon
@options.findings_database
@refreshes_pages
def add(
    file: Path,
    expect: Path | None,
    should_pass: bool,
    worker: str | None,
    overrides: tuple[str, ...],
    broker: str | None,
    moon: Path | None,
    db: Path,
) -> None:
    """Track a bug that was found elsewhere. It must fail now."""
    from farm.report.findings import table_lines
    from farm.store.findings.database import check_usable, writing
    from farm.store.findings.snapshot import FindingsSnapshot
    from farm.workflows import corrections
    from farm.workflows.replay import open_place
    from worker.targets.moonbit.campaign.saved import open_program

    check_usable(db)
    saved = open_program(file, expect, should_pass)
    location = options.location_on(worker, broker, moon) if worker else options.location(broker, None, moon)
    with open_place(location, worker) as place:
        done = saved.rerun(overrides, place)
    if done.finding is None:
        raise FarmError(
            f"{file} shows no compiler bug on {done.compiler.toolchain}: it is {done.comparison.verdict}",
            "`farm replay` shows what it does; a wrong output that all backends share needs --expect, or --should-pass",
        )
    with writing(db) as database:
        finding = corrections.add(database, file, done)
        tracked = FindingsSnapshot(database).find(finding)
    if len(tracked.checks) > 1:
        click.echo("note: this bug was tracked already", err=True)
    click.echo("\n".join(table_lines([tracked])))


@findings.command()
@click.argument("names", metavar="[ID]...", nargs=-1)
@options.overrides
@options.broker
@options.moon
@options.findings_database
@refreshes_pages
def recheck(names: tuple[str, ...], overrides: tuple[str, ...], broker: str | None, moon: Path | None, db: Path) -> int:
    """Run the reproducers again, here or on a cluster. With no ID, all that are not ignored."""
    from farm.report.findings import recheck_line
    from farm.store.findings.database import reading
    from farm.store.findings.lookup import track_in
    from farm.store.findings.rows import Check
    from farm.store.findings.snapshot import FindingsSnapshot
    from farm.workflows.recheck import Rechecker, check_one_pair, check_overrides
    from farm.workflows.replay import open_place

    check_overrides(overrides)
    named = track_in(db, names)
    with reading(db) as database:
        snapshot, before = FindingsSnapshot(database), database.last_id(Check)
    chosen = named or [t for t in snapshot.findings.values() if t.state != "ignored"]
    check_one_pair(chosen, overrides)
    outcomes = set()
    with open_place(options.location(broker, None, moon)) as place:
        for tracked in chosen:
            check = Rechecker(db, place, overrides).recheck(tracked)
            with reading(db) as database:
                snapshot = FindingsSnapshot(database)
            click.echo(recheck_line(snapshot.find(tracked.row.id), check))
            outcomes.add(check.outcome)
    has_regressed = any(change.kind == "regressed" for _, change in snapshot.changes(before))
    return 2 if has_regressed else 3 if "could not check" in outcomes else 0


@findings.command()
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
    _print_table(db, [tracked.row.id for tracked in chosen])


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
    from farm.store.findings.foreign import WEB_ADDRESS

    value, longest = value.strip(), _LONGEST_NOTE if name in ("note", "upstream") else _SHORT_MARK
    if len(value) > longest:
        raise click.BadParameter(f"give at most {longest} characters", param_hint=f"--{name}")
    if name == "upstream" and value and not WEB_ADDRESS.fullmatch(value):
        raise click.BadParameter("give an http:// or https:// URL", param_hint="--upstream")
    return (printable(value.replace("\r\n", "\n")) if name == "note" else one_line(value)) or None


@findings.command()
@click.argument("finding", metavar="ID")
@click.argument("others", metavar="OTHER_ID...", nargs=-1, required=True)
@options.findings_database
@refreshes_pages
def merge(finding: str, others: tuple[str, ...], db: Path) -> None:
    """Say that the others are the same bug as the first."""
    from farm.report.console import say
    from farm.store.findings.database import require, writing
    from farm.store.findings.lookup import track
    from farm.store.findings.merging import OVERRULINGS
    from farm.workflows import corrections

    require(db)
    with writing(db) as database:
        kept, *absorbed = track(database, (finding, *others))
        corrections.merge(database, kept, absorbed)
    for name in OVERRULINGS:
        if value := getattr(kept.row, name):
            say(f"note: {kept.row.id} keeps the {name} that a person gave it: {value}")
        for other in absorbed:
            if (theirs := getattr(other.row, name)) not in (None, value):
                say(
                    f"note: {other.row.id} was marked `--{name} {theirs}`; the merged finding has that only in its note"
                )
    _print_table(db, [kept.row.id])


@findings.command()
@click.argument("finding", metavar="ID")
@click.argument("reproducers", metavar="REPRODUCER...", nargs=-1)
@options.findings_database
@refreshes_pages
def split(finding: str, reproducers: tuple[str, ...], db: Path) -> None:
    """Say that some of a finding's reproducers are another bug. `show` lists them."""
    from farm.store.findings.database import require, writing
    from farm.store.findings.lookup import track
    from farm.workflows import corrections

    require(db)
    with writing(db) as database:
        (old,) = track(database, [finding])
        new = corrections.split(database, old.snapshot, old, reproducers)
    _print_table(db, [old.row.id, new])


@findings.command("import")
@click.argument("other", metavar="OTHER.db", type=click.Path(path_type=Path))
@options.findings_database
@refreshes_pages
def import_findings(other: Path, db: Path) -> None:
    """Join another person's database into this one. Theirs is only read, and doing it twice changes nothing."""
    from farm.report.findings import join_lines
    from farm.store.findings.database import writing
    from farm.store.findings.foreign import read_foreign
    from farm.store.findings.joining import join

    theirs = read_foreign(other)
    if db.exists() and db.samefile(other):
        raise FarmError(f"{other} is this database itself", "name the other person's file, or yours with --db")
    with writing(db) as database:
        outcome = join(database, theirs)
    click.echo("\n".join(join_lines(outcome)))
