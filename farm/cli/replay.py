"""`farm replay`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from broker.text import compiler_words
from farm.cli import options
from farm.cli.findings.export import is_export, replay_export
from farm.cli.reduce import FINDING_ID

if TYPE_CHECKING:
    from farm.store.replay_summary import ReplaySummary
    from worker.planning.recording import ReplayResult, SavedProgram


@click.command(
    epilog="""\b
Examples:
  farm replay my-module
  farm replay my-module --baseline npm@0.1.202602255
  farm replay modules/* --baseline npm@0.1.202602255 --junit results.xml
  farm replay bug.mbt --expect bug.out
  farm replay 3f9a1c07be
  farm replay runs/task-*/cases/case-000007 --on lab-1

\b
Exit status with --baseline: 0 no regression, 2 a regression, 3 could not tell."""
)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@click.option(
    "--baseline",
    metavar="TOOLCHAIN",
    callback=options.checked_as("execution.toolchain"),
    help="Also run on this older compiler, and say what got worse.",
)
@click.option("--test", metavar="TEXT", help="Run only the tests that have this in their names.")
@click.option(
    "--junit", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path), help="Also write JUnit XML there."
)
@click.option(
    "--jobs", type=click.IntRange(1, 1024), help="Builds at once.  [default: as many as the cores and memory allow]"
)
@options.expect
@options.should_pass
@options.on
@options.overrides
@options.broker
@options.moon
@options.findings_database
@options.as_json
def replay(
    paths: tuple[Path, ...],
    baseline: str | None,
    test: str | None,
    junit: Path | None,
    jobs: int | None,
    expect: Path | None,
    should_pass: bool,
    worker: str | None,
    overrides: tuple[str, ...],
    broker: str | None,
    moon: Path | None,
    db: Path,
    as_json: bool,
) -> int:
    """Run your code on every backend, or on two compilers.

    PATH is a module, a package, a .mbt file or a .mbtx script. By itself, it may also be an export, a saved case,
    attempt or group, or a finding's id.
    """
    from farm.report.junit import check_junit_path
    from farm.report.steps import StepDisplay
    from farm.workflows.replay import WithSteps, open_path, open_place

    is_finding = len(paths) == 1 and FINDING_ID.fullmatch(str(paths[0])) and not paths[0].exists()
    if is_finding and (expect or should_pass or baseline):
        raise click.UsageError(
            "--expect, --should-pass and --baseline go with a PATH; for a finding, use `farm bisect`"
        )
    if len(paths) == 1 and not is_finding:
        click.Path(exists=True).convert(paths[0], None, None)
    if expect and (baseline or len(paths) > 1):
        raise click.UsageError("--expect goes with one PATH, and without --baseline")
    if should_pass and baseline:
        raise click.UsageError("--should-pass does not go with --baseline, which says what should pass")
    if junit:
        check_junit_path(junit)

    if baseline or len(paths) > 1:
        from farm.workflows.modules import ModulesRequest, replay_modules
        from worker.targets.moonbit.campaign.modules import MoonBitModules

        request = ModulesRequest(
            paths=paths,
            baseline=baseline,
            overrides=overrides,
            should_pass=should_pass,
            test=test,
            junit=junit,
            worker=worker,
            moon=moon,
        )
        location = options.location_on(worker, broker, moon, jobs) if worker else options.location(broker, jobs, moon)
        return print_modules_summary(replay_modules(request, location, MoonBitModules()), as_json)

    (path,) = paths
    if is_export(path):
        if test is not None:
            raise click.UsageError("--test does not go with an export; name one finding's folder in it")
        with open_place(options.location_on(worker, broker, moon, jobs), worker) as place:
            return replay_export(path, overrides, place, as_json, junit)
    saved = _open_finding(db, str(path)) if is_finding else open_path(path, expect, should_pass)
    if test is not None:
        saved = saved.with_only_tests(test)
    with open_place(options.location_on(worker, broker, moon, jobs), worker) as place, StepDisplay() as display:
        done = saved.rerun(overrides, WithSteps(place, display))
    _report_one(path, saved, done, as_json, junit)
    return done.exit_status


def _open_finding(db: Path, name: str) -> "SavedProgram":
    from farm.report.console import say
    from farm.report.findings import reproducer_line
    from farm.workflows.recheck import open_reproducer

    reproducer, recorded = open_reproducer(db, name)
    say(reproducer_line(reproducer))
    return recorded.saved(None)


def _report_one(path: Path, saved: "SavedProgram", done: "ReplayResult", as_json: bool, junit: Path | None) -> None:
    from broker.model.records import to_json
    from farm.report.console import say
    from farm.report.junit import cases_of_replay, write_junit
    from farm.report.terminal import replay_summary
    from farm.workflows.replay import record

    say(f"toolchain: {compiler_words(done.compiler.toolchain, done.compiler.version)}")
    for note in done.version_notes(saved.versions):
        say(f"note: {note}")
    if as_json:
        answer = {"verdict": done.comparison.verdict, "finding": done.finding, "results": done.results}
        click.echo(to_json(answer | done.extras), nl=False)
    else:
        click.echo("\n".join(replay_summary(done)))
    # After the verdict is out, so that a folder which cannot be written hides no difference.
    if junit:
        write_junit(junit, cases_of_replay(str(path), done))
    if saved.case:
        record(saved.case, done)
        say(f"saved as {saved.case / done.evidence}")


def print_modules_summary(summary: "ReplaySummary", as_json: bool) -> int:
    """Print how a replay of whole modules went, and return its exit status."""
    from broker.model.records import to_json
    from farm.report.replays import terminal_lines

    click.echo(to_json(summary) if as_json else "\n".join(terminal_lines(summary)) + "\n", nl=False)
    return summary.exit_status
