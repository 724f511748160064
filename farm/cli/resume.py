"""`farm resume` and `farm cancel`."""

from pathlib import Path

import click

from farm.cli import options
from farm.cli.replay import print_modules_summary
from farm.cli.submit import print_summary

_CANCEL_SECONDS = 30.0


@click.command(
    epilog="""\b
Examples:
  farm resume runs/task-20260131-020000-1a2b3c
  farm resume runs/task-20260131-020000-1a2b3c --retry-errors"""
)
@options.task_folder
@options.broker
@options.jobs
@options.moon
@options.database
@options.as_json
@click.option("--retry-errors", is_flag=True, help="Also run again what ended in an operation error.")
def resume(
    task_dir: Path,
    broker: str | None,
    jobs: int | None,
    moon: Path | None,
    db: Path | None,
    as_json: bool,
    retry_errors: bool,
) -> int:
    """Finish a stopped campaign or replay, here or on a cluster. Only what is unfinished runs."""
    from farm.store.replays import is_replay_folder
    from farm.workflows.campaign.resume import resume
    from farm.workflows.conclusion import FindingsDestination
    from farm.workflows.modules import resume_modules
    from worker.targets.moonbit.campaign.modules import MoonBitModules

    if is_replay_folder(task_dir):
        if db:
            raise click.UsageError("--db is for a campaign; a replay tracks no findings")
        location = options.location(broker, jobs, moon)
        summary = resume_modules(task_dir, location, MoonBitModules(), retries_errors=retry_errors)
        return print_modules_summary(summary, as_json)
    finished = resume(
        task_dir, options.location(broker, jobs, moon), FindingsDestination(db), retries_errors=retry_errors
    )
    return print_summary(finished, as_json)


@click.command()
@options.task_folder
@options.broker
def cancel(task_dir: Path, broker: str | None) -> None:
    """Stop a running campaign or replay. `farm resume` can finish it later."""
    from broker.text import command_line, one_line
    from broker.transport.address import Address
    from broker.transport.link import Link
    from farm.campaign import lock
    from farm.store.opening import open_task
    from farm.store.replays import is_replay_folder

    if not is_replay_folder(task_dir):
        open_task(task_dir)
    was_running = not (task_dir / "summary.json").exists() and lock.cancel(task_dir, _CANCEL_SECONDS)
    if (task_dir / "summary.json").exists():
        click.echo("It has finished already.")
        return
    if broker and not was_running:  # Its coordinator was killed, and could not tidy up.
        with Link(Address.of_redis(broker)) as link:
            link.withdraw_campaign(task_dir.resolve().name)
            link.sweep()
    state = "Cancelled." if was_running else "It was not running."
    click.echo(one_line(f"{state} Finish it with: {command_line('farm', 'resume', task_dir)}"))
