"""`farm replay`."""

from pathlib import Path

import click

from farm.cli import options
from worker.settings import default_name


@click.command(
    epilog="""\b
Examples:
  farm replay runs/task-*/cases/case-000007
  farm replay runs/task-*/cases/case-000007 --on lab-1
  farm replay bug.mbt --expect bug.out
  farm replay bug.mbt --set execution.toolchain=npm@0.1.202602253"""
)
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@options.expect
@click.option("--on", "worker", metavar="WORKER", help="Run it on this worker of the cluster, rather than here.")
@options.overrides
@options.broker
@options.moon
@options.as_json
def replay(
    path: Path,
    expect: Path | None,
    worker: str | None,
    overrides: tuple[str, ...],
    broker: str | None,
    moon: Path | None,
    as_json: bool,
) -> int:
    """Run a saved case, attempt or group again, or any .mbt file."""
    from broker.records import to_json
    from farm.kinds import open_file
    from farm.replay import open_folder, open_place, record
    from farm.report.notices import say
    from farm.report.terminal import replay_summary

    if expect and path.is_dir():
        raise click.UsageError("--expect goes with a .mbt file; a saved case has its own expected output")
    saved = open_folder(path) if path.is_dir() else open_file(path, expect)
    if worker is None or (worker == default_name() and not broker):  # An embedded run's worker has the host's name.
        broker = None
    elif moon:
        raise click.UsageError("--moon is for a replay here; with --on, the worker's own is used")
    else:
        options.required_address(broker)
    with open_place(options.where(broker, None, moon), worker) as place:
        done = saved.rerun(overrides, place)
    say(f"toolchain: {done.compiler.toolchain} ({done.compiler.version or 'version unknown'})")
    for note in done.version_notes(saved.versions):
        say(f"note: {note}")
    if as_json:
        answer = {"verdict": done.comparison.verdict, "finding": done.finding, "results": done.results}
        click.echo(to_json(answer | done.extras), nl=False)
    else:
        click.echo("\n".join(replay_summary(done)))
    # After the verdict is out, so that a folder which cannot be written hides no difference.
    if saved.case:
        record(saved.case, done)
        say(f"saved as {saved.case / done.evidence}")
    return done.exit_status
