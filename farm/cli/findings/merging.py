"""`farm findings merge`, `split` and `import`."""

from pathlib import Path

import click

from broker.errors import FarmError
from farm.cli import options
from farm.cli.findings.table import print_table
from farm.cli.refreshing import refreshes_pages


@click.command()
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
    print_table(db, [kept.row.id])


@click.command()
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
    print_table(db, [old.row.id, new])


@click.command("import")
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
