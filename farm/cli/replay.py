"""`farm replay`."""

from pathlib import Path

import click

from farm.cli import options


@click.command(
    epilog="""\b
Examples:
  farm replay runs/task-*/cases/case-000007
  farm replay bug.mbt --expect bug.out
  farm replay bug.mbt --set execution.toolchain=npm@0.1.202602253"""
)
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--expect", type=click.Path(path_type=Path), help="A file with the program's right output.")
@options.overrides
@options.moon
@options.as_json
def replay(path: Path, expect: Path | None, overrides: tuple[str, ...], moon: Path | None, as_json: bool) -> int:
    """Run a saved case, attempt or group again, or any .mbt file."""
    from broker.records import to_json
    from farm.collector.folder import save_all
    from farm.replay.run import rerun
    from farm.replay.saved import open_file, open_folder
    from farm.report.progress import say
    from farm.report.terminal import replay_summary

    if expect and path.is_dir():
        raise click.UsageError("--expect goes with a .mbt file; a saved case has its own expected output")
    saved = open_folder(path) if path.is_dir() else open_file(path, expect)
    done = rerun(saved, overrides, options.worker_settings(1, moon))
    say(f"toolchain: {done.compiler.toolchain} ({done.compiler.version or 'version unknown'})")
    for note in done.version_notes(saved.versions):
        say(f"note: {note}")
    if as_json:
        answer = {"verdict": done.comparison.verdict, "finding": done.finding, "results": done.results}
        click.echo(to_json(answer | ({"row": done.row} if done.row else {})), nl=False)
    else:
        click.echo("\n".join(replay_summary(done)))
    # After the verdict is out, so that a folder which cannot be written hides no difference.
    if saved.case:
        save_all(saved.case, done.files)
        say(f"saved as {saved.case / done.evidence}")
    return done.exit_status
