"""`farm reduce`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from broker.errors import FarmError
from broker.model.records import Files
from farm.cli import options
from farm.cli.refreshing import refreshes_pages
from farm.store.findings import DEFAULT_DATABASE
from worker.settings import WorkerSettings

if TYPE_CHECKING:
    from worker.planning.recording import Executor
    from worker.targets.moonbit.campaign.given import Failure, Request, Shrunk

FINDING_ID = re.compile(r"[0-9a-f]{1,10}(-\d*)*")


@click.command(
    epilog="""\b
Examples:
  farm reduce my-project --output report
  farm reduce bug.mbt > small.mbt
  farm reduce bug.mbt --expect bug.out
  farm reduce my-project --should-pass --test rounding
  farm reduce my-project --baseline npm@0.1.202602255
  farm reduce 3f9a1c07be

\b
It needs a crash, configurations that disagree, --expect, --should-pass or --baseline.
Afterwards it names the lines of your code that set the bug off, and says where your code works.
Ctrl-C keeps the best so far. Exit status: 0 if the result is confirmed, and 1 if not."""
)
@click.argument("path", metavar="PATH_OR_ID", type=click.Path(path_type=Path))
@click.option("--output", type=click.Path(path_type=Path), help="A new folder for the result and its report.")
@options.expect
@options.should_pass
@click.option("--test", metavar="TEXT", help="Reduce the failure of the test that has this in its name.")
@click.option(
    "--baseline",
    metavar="TOOLCHAIN",
    callback=options.checked_as("baseline"),
    help="Reduce what works on this older compiler, and is broken on the current one.",
)
@click.option("--skip-releases", is_flag=True, help="Do not try your code on the other installed releases afterwards.")
@click.option(
    "--db",
    type=click.Path(path_type=Path),
    help="The findings database that has ID, or in which to track PATH's result.",
)
@click.option("--jobs", type=click.IntRange(1, 1024), help="Candidates at once.  [default: one for each core]")
@options.on
@options.overrides
@options.broker
@options.moon
@refreshes_pages
def reduce(
    path: Path,
    output: Path | None,
    expect: Path | None,
    should_pass: bool,
    test: str | None,
    baseline: str | None,
    skip_releases: bool,
    db: Path | None,
    jobs: int | None,
    worker: str | None,
    overrides: tuple[str, ...],
    broker: str | None,
    moon: Path | None,
) -> int:
    """Shrink a failing program or a finding. It takes a module, a package, a .mbt file, a .mbtx script or an ID."""
    from broker.config.load import assemble, flags_within
    from farm.cli.reduce_results import Destination, report_confirmed, report_workaround
    from farm.report.console import say
    from farm.report.steps import StepDisplay
    from farm.store.findings.database import check_usable
    from farm.workflows.output import require_empty_folder
    from farm.workflows.replay import WithSteps, open_place
    from worker.targets.moonbit.campaign.given import SECTIONS, Request, first_failure
    from worker.targets.moonbit.campaign.given_regression import first_regression
    from worker.targets.moonbit.campaign.saved import open_program
    from worker.targets.moonbit.campaign.workaround import installed_releases, offered_releases

    if not path.exists():
        if not FINDING_ID.fullmatch(str(path)):
            raise FarmError(f"{path} does not exist", "name a module, a package, a file, or a finding by its id")
        if expect or should_pass or test or baseline:
            raise click.UsageError("--expect, --should-pass, --test and --baseline go with a PATH, and not a finding")
        location = options.location_on(worker, broker, moon, jobs)
        with open_place(location, worker) as place:
            return _reduce_finding(str(path), db or DEFAULT_DATABASE, place, overrides, output)
    if baseline and (expect or should_pass):
        raise click.UsageError("--baseline says what is right, so leave out --expect and --should-pass")
    limit = assemble(flags_within(SECTIONS, overrides)).reduction.candidate_limit
    location = options.location_on(worker, broker, moon, jobs)
    with StepDisplay() as display:

        def announce(step: str) -> None:
            display.step = step
            display.say(step)

        announce(f"reading {path}")
        given = open_program(path, expect, should_pass)
        if db:
            check_usable(db)
        if output:
            require_empty_folder(output)
        display.step = ""
        with open_place(location, worker) as place:
            request = Request(given, overrides, limit, test, WithSteps(place, display), say, announce)
            failure = first_regression(request, baseline) if baseline else first_failure(request)
            say(f"reducing {len(failure.job.program.listing.encode())} bytes: {failure.words}")
            display.step = "trying smaller programs, and then confirming the smallest"
            shrunk = _shrink(request, failure, output)
            report_confirmed(path, failure, shrunk, Destination(output, db))
            is_here = isinstance(location.workers, WorkerSettings)
            releases = [] if skip_releases else installed_releases() if is_here else offered_releases(place)
            report_workaround(path, failure, shrunk, releases, request, output)
    return 0


def _shrink(request: "Request", failure: "Failure", output: Path | None) -> "Shrunk":
    """Return the confirmed result. If there is none, write out the best so far, and raise FarmError."""
    from broker.model.messages import Checkpoint
    from broker.text import plural
    from farm.cli.reduce_results import unconfirmed
    from farm.report.console import say
    from worker.targets.moonbit.campaign.given import as_text, shrink

    best: Files = {}
    has_shrunk = False

    def on_progress(progress: Checkpoint) -> None:
        nonlocal best, has_shrunk
        best, has_shrunk = progress.best, bool(progress.trials)
        if has_shrunk:
            say(f"{plural(len(as_text(best).encode()), 'byte')} after {plural(len(progress.trials), 'candidate')}")

    try:
        shrunk = shrink(request, failure.job, on_progress)
    except KeyboardInterrupt:
        if not best:
            raise
        cure = "check it with `farm replay`, or go on from it with `farm reduce`"
        raise unconfirmed(FarmError("interrupted", cure), best, output) from None
    except FarmError as error:
        if not has_shrunk:
            raise
        raise unconfirmed(error, best, output) from None
    if shrunk.stop_reason == "candidate-limit":
        say(f"note: stopped at the limit of {request.limit}; raise `reduction.candidate_limit` to go further")
    if not (shrunk.is_confirmed and (shrunk.rerun.finding or shrunk.on_baseline)):
        why = FarmError(
            "with a fresh compiler, the result does not fail in the same way",
            "run `farm replay` on the original a few times, to see whether its failure comes and goes",
        )
        raise unconfirmed(why, shrunk.files, output)
    return shrunk


def _reduce_finding(name: str, db: Path, place: "Executor", overrides: tuple[str, ...], output: Path | None) -> int:
    from broker.config.load import assemble, flags_within
    from broker.text import one_line, plural
    from farm.report.console import say
    from farm.report.findings import report_of
    from farm.store.findings.database import reading
    from farm.store.findings.lookup import track_in
    from farm.workflows.backlog import FindingReducer
    from farm.workflows.output import UNCONFIRMED, require_empty_folder, write_files
    from worker.targets import planner_of

    (tracked,) = track_in(db, [name])
    sections = (planner_of(tracked.best_reproducer.target).replay_section, "reduction")
    limit = assemble(flags_within(sections, overrides)).reduction.candidate_limit
    if output:
        require_empty_folder(output)
    reproducer = tracked.reproducer_named(name)
    say(f"reducing {plural(reproducer.size, 'byte')}: {one_line(reproducer.title)}")
    done = FindingReducer(db, place, limit, overrides).reduce(tracked, reproducer)
    click.echo(done.recording.source.encode(), nl=False)
    if output:
        with reading(db) as database:
            report = report_of(database, done.finding) if done.reduction.confirmed else UNCONFIRMED
        write_files(output, {Path(done.reduction.reproducer).name: done.recording.source, "report.md": report})
    if not done.reduction.confirmed:
        raise FarmError(
            "the result, which is on standard output, is unconfirmed: it did not fail again in the same way",
            f"run `farm findings recheck {tracked.row.id}` a few times, to see whether its failure comes and goes",
        )
    say(f"{done.finding}  {one_line(done.reduction.title)}")
    return 0
