"""Print the findings that a command has changed."""

from collections.abc import Sequence
from pathlib import Path

import click


def print_table(db: Path, names: Sequence[str]) -> None:
    from farm.report.findings import table_lines
    from farm.store.findings.database import reading
    from farm.store.findings.snapshot import FindingsSnapshot

    with reading(db) as database:
        click.echo("\n".join(table_lines(list(map(FindingsSnapshot(database).find, names)))))
