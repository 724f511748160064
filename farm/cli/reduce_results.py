"""What `farm reduce PATH` prints and saves once its search has ended. `reduce` imports this only when it runs."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import click

from broker.errors import FarmError
from broker.model.records import Files
from broker.text import one_line, plural
from farm.report.console import say
from farm.report.markdown import block
from farm.report.terminal import replay_summary
from farm.store.findings.rows import ReductionExtent
from farm.workflows.output import UNCONFIRMED, report_as_change, report_as_finding, write_files
from worker.planning.recording import RIGHT
from worker.targets.moonbit.campaign.given import Failure, Request, Shrunk, as_text
from worker.targets.moonbit.campaign.given_regression import MAY_BE_INTENDED, change_sentences, described_as_change
from worker.targets.moonbit.campaign.project import real_paths
from worker.targets.moonbit.campaign.workaround import ReleaseTrial, origin_lines, trial_lines, trials_of
from worker.targets.moonbit.running.call_tests import expects_a_guess

_WORKAROUND = "workaround.md"
_WORKAROUND_HEADING = (
    "# Getting round this bug\n\n"
    "This page is for you. It names and quotes your own files, so leave it out of a bug report.\n"
)
_EITHER_SIDE = "The results differ, but which is right has not been checked. Most backends may share one fault."


@dataclass(frozen=True)
class Destination:
    output: Path | None
    db: Path | None


def unconfirmed(why: FarmError, best: Files, output: Path | None) -> FarmError:
    """Write out the best program so far, and return an error that says where it is and that it is unconfirmed."""
    _write_program(best, output)
    if output:
        write_files(output, {"UNCONFIRMED.md": UNCONFIRMED})
    where = f"in {output}" if output else "on standard output"
    return FarmError(f"{why.cause}: the best so far is {where}, unconfirmed", why.cure)


def report_confirmed(path: Path, failure: Failure, shrunk: Shrunk, to: Destination) -> None:
    text = as_text(shrunk.files)
    say(f"confirmed: {plural(len(text.encode()), 'byte')}, after {plural(shrunk.candidates, 'candidate')}")
    _write_program(shrunk.files, to.output)
    changes = change_sentences(shrunk.rerun, shrunk.on_baseline) if shrunk.on_baseline else []
    for line in (*(replay_summary(shrunk.rerun) if shrunk.rerun.finding else ()), *changes):
        say(line)
    if re.search(r'unsafe_|"%', text):
        say("note: the result uses an unsafe function or an intrinsic; check that it keeps to that function's rules")
    report = _as_finding(path, failure, shrunk, changes, to.db) if shrunk.rerun.finding else _as_change(shrunk, to.db)
    if to.output:
        write_files(to.output, {"report.md": report})
        say(f"report: {to.output / 'report.md'}")


def _as_finding(path: Path, failure: Failure, shrunk: Shrunk, changes: list[str], db: Path | None) -> str:
    failed, cells = failure.job.symptom.signature.configurations, shrunk.rerun.recording.cells()
    lost = ", ".join(name for name in failed if cells[name] == RIGHT)
    caveats = [f"The program that this was reduced from also fails in this way on {lost}."] if lost else []
    if expects_a_guess(failure.job.symptom):
        caveats.append(_EITHER_SIDE)
    for caveat in caveats:
        say(f"note: {caveat}")
    size = len(failure.job.program.listing.encode())
    note = f"reduced from {size} bytes in {plural(shrunk.candidates, 'candidate')}"
    finding, title, report = report_as_finding(
        path.resolve(), shrunk.rerun, db, note, (*changes, *caveats), _extent(shrunk)
    )
    # With no database, no command could find it by its id.
    say(f"{finding}  {one_line(title)}" if db else one_line(title))
    return report


def _as_change(shrunk: Shrunk, db: Path | None) -> str:
    """Report a program that only the baseline speaks for. That is no finding, since the change may be meant."""
    assert shrunk.on_baseline
    say(f"note: {MAY_BE_INTENDED}")
    if db:
        say(f"note: so it is no finding, and was not added to {db}")
    return report_as_change(*described_as_change(shrunk.rerun, shrunk.on_baseline), MAY_BE_INTENDED, _extent(shrunk))


def _extent(shrunk: Shrunk) -> ReductionExtent:
    return "minimal" if shrunk.stop_reason == "minimal" else "partial"


def report_workaround(
    path: Path, failure: Failure, shrunk: Shrunk, releases: list[str], request: Request, output: Path | None
) -> None:
    """Name the person's own lines, and say where their code works. Ctrl-C leaves out the releases still to try."""
    paths = {file: _as_typed(real) for file, real in real_paths(path, [each.file for each in shrunk.origins]).items()}
    origins = list(origin_lines(shrunk.origins, failure.job.program, paths))
    for line in ("", *origins, ""):
        say(line)
    trials: list[ReleaseTrial] = []
    try:
        for trial in trials_of(failure, releases, request):
            trials.append(trial)
    except KeyboardInterrupt:
        say("interrupted: the other releases were not tried")
    outcomes = list(trial_lines(failure, trials, request.test)) if trials else []
    for line in outcomes:
        say(line)
    if output:
        blocks = (block("\n".join(lines)) for lines in (origins, outcomes) if lines)
        write_files(output, {_WORKAROUND: "\n".join((_WORKAROUND_HEADING, *(f"{each}\n" for each in blocks)))})
        say(f"saved for you, and not for the tracker: {output / _WORKAROUND}")


def _as_typed(path: Path) -> Path:
    """Return the path from the working directory, if it is inside that."""
    whole = Path(os.path.abspath(path))  # noqa: PTH100 (resolving would follow the person's links)
    return whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole


def _write_program(files: Files, output: Path | None) -> None:
    # As bytes, so that no console's encoding or line ends change the program that was confirmed.
    click.echo(as_text(files).encode(), nl=False)
    if output:
        write_files(output, files)
