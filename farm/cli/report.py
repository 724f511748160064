"""`farm report`."""

from pathlib import Path

import click

from farm.cli import options


@click.command(
    epilog="""\b
Examples:
  farm report runs/task-20260131-020000-1a2b3c --junit results.xml
  farm report runs"""
)
@click.argument("directory", metavar="TASK_DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Also write JUnit XML to this file.")
@options.database
def report(directory: Path, junit: Path | None, db: Path | None) -> None:
    """Write a campaign's report.html. Given an output directory, write the page across all its campaigns."""
    from broker import folder
    from broker.errors import FarmError
    from broker.text import command_line, one_line
    from farm.report.junit import junit_xml
    from farm.report.page import write_campaign_page, write_overview
    from farm.store.findings.database import FILE_NAME, require
    from farm.store.opening import how_to_finish_a_campaign_in, open_summary

    if db:
        require(db)
    if not (directory / "task.json").exists():
        has_database = db or (directory / FILE_NAME).exists()
        if not has_database and (cure := how_to_finish_a_campaign_in(directory)):
            raise FarmError(f"{directory} has nothing to report yet", cure)
        if junit or not has_database:
            raise FarmError(
                f"{directory} has no task.json", f"name a task folder or, without --junit, one that holds {FILE_NAME}"
            )
        click.echo(one_line(str(write_overview(db or directory / FILE_NAME, directory))))
        return
    if not (directory / "summary.json").exists():
        raise FarmError(f"{directory} has not finished", f"finish it with: {command_line('farm', 'resume', directory)}")
    summary = open_summary(directory)
    page = write_campaign_page(directory, summary, db or directory.resolve().parent / FILE_NAME)
    if junit:
        folder.save(junit, junit_xml(directory, summary, page.cards), replace=True)
    click.echo("\n".join(one_line(str(path)) for path in (directory / "report.html", junit) if path))
