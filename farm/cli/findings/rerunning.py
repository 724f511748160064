"""`farm findings add` and `recheck`, which run programs."""

from pathlib import Path

import click

from broker.errors import FarmError
from farm.cli import options
from farm.cli.refreshing import refreshes_pages


@click.command()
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


@click.command()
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
