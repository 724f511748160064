"""Hand a reduced program over: as a finding with its report, and as a folder."""

import tempfile
from pathlib import Path

from broker.errors import FarmError
from broker.records import Files
from farm.findings.database import writing
from farm.findings.register import Register
from farm.kinds.exhibit import Rerun
from farm.report.tracked import report_of
from farm.triage import corrections


def as_finding(origin: Path, done: Rerun, db: Path | None, note: str) -> tuple[str, str, str]:
    """Its id, its title and its report. It is tracked only if a database is named."""
    with tempfile.TemporaryDirectory() as scratch, writing(db or Path(scratch, "findings.db")) as database:
        finding = corrections.add(database, origin, done, note)
        return finding, Register(database).find(finding).lead.title, report_of(database, finding)


def check_output(output: Path, label: str = "--output") -> None:
    """Before the work starts, so that none of it is lost."""
    try:
        output.mkdir(parents=True, exist_ok=True)
        if any(output.iterdir()):
            raise FarmError(f"{label}: {output} is not empty", "name a new folder")
        tempfile.TemporaryFile(dir=output).close()
    except OSError as error:
        raise FarmError(f"{label}: cannot write in {output}: {error.strerror}", "name a new folder") from None


def write_module(output: Path, files: Files) -> None:
    for name, text in files.items():
        if not (output / name).resolve().is_relative_to(output.resolve()):
            raise FarmError("the worker's answer names a file outside the folder", "run one release everywhere")
        (output / name).parent.mkdir(parents=True, exist_ok=True)
        (output / name).write_bytes(text.encode())
