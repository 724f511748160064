"""`farm findings`, and the list of its subcommands."""

import click

from farm.cli.findings import export, upstream
from farm.cli.findings.marking import mark
from farm.cli.findings.merging import import_findings, merge, split
from farm.cli.findings.rerunning import add, recheck
from farm.cli.findings.viewing import list_findings, show


@click.group(
    commands=[export.export, upstream.upstream, list_findings, show, add, recheck, mark, merge, split, import_findings],
    epilog="""\b
Examples:
  farm findings list --severity critical --backend js
  farm findings show 3f9a1c07be
  farm findings add bug.mbt --expect bug.out
  farm findings recheck --set execution.toolchain=npm
  farm findings export regressions
  farm findings import theirs.db
  farm findings mark 3f9a 7be0 --owner ann --note 'after the release'
  farm findings mark 3f9a1c07be --ignore 'will not fix'""",
)
def findings() -> None:
    """List and manage the bugs that campaigns have found."""
