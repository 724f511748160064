"""Write out a reduced program: as a finding with its report, and as a folder."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from broker.errors import FarmError
from broker.model.records import Files
from farm.report.filing import Readiness, why_unfit
from farm.report.issues import Issue, issue_for
from farm.report.markdown import escaped
from farm.store.findings.database import writing
from farm.store.findings.rows import ReductionExtent
from farm.workflows import corrections
from worker.planning.recording import Description, ReplayResult

UNCONFIRMED = "This program is unconfirmed, so do not file it yet. Check it with `farm replay`.\n"


def report_as_finding(
    origin: Path, done: ReplayResult, db: Path | None, note: str, remarks: Sequence[str], extent: ReductionExtent
) -> tuple[str, str, str]:
    """Return the program's finding id, title and report. It is tracked only if a database is named."""
    with tempfile.TemporaryDirectory() as scratch, writing(db or Path(scratch, "findings.db")) as database:
        finding = corrections.add(database, origin, done, note, extent)
    failure = done.recording.signatures()[0]
    description = done.recording.description_of(failure.kind, failure.configurations)
    title = done.recording.title() or str(done.finding)
    issue = issue_for(title, replace(description, notes=(*remarks, *description.notes)), is_generated=False)
    go_on = "`farm reduce` on this folder"
    ending = why_unfit(Readiness(str(done.finding), description, extent, True), go_on, go_on) or issue.invitation
    return finding, title, _report(issue, ending)


def report_as_change(title: str, description: Description, warning: str, extent: ReductionExtent) -> str:
    """Return the report of a program that a new compiler treats otherwise. The warning comes before the link."""
    issue = issue_for(title, description, is_generated=False)
    go_on = "`farm reduce` on this folder, with the same --baseline"
    ending = why_unfit(Readiness("change", description, extent, True), go_on, go_on) or issue.invitation
    return _report(issue, f"{warning}\n\n{ending}")


def _report(issue: Issue, ending: str) -> str:
    return f"# {escaped(issue.title)}\n\n{issue.body}\n\n---\n\n{ending}\n"


def require_empty_folder(output: Path, label: str = "--output: ") -> None:
    """Make the folder, and check that it is empty and writable, before work that would otherwise be lost."""
    try:
        output.mkdir(parents=True, exist_ok=True)
        if any(output.iterdir()):
            raise FarmError(f"{label}{output} is not empty", "name a new folder")
        tempfile.TemporaryFile(dir=output).close()
    except OSError as error:
        raise FarmError(f"{label}cannot write in {output}: {error.strerror}", "name a new folder") from None


def write_files(output: Path, files: Files) -> None:
    for name, text in files.items():
        if not (output / name).resolve().is_relative_to(output.resolve()):
            raise FarmError("the worker's answer names a file outside the folder", "run one release everywhere")
        (output / name).parent.mkdir(parents=True, exist_ok=True)
        (output / name).write_bytes(text.encode())
