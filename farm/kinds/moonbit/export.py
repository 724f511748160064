"""Findings as a module of regression tests, and running such a module again."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from broker.errors import FarmError
from broker.programs import MAIN_FILE, Known, Package, Program
from broker.records import Files, FindingKind, to_json
from farm.config.campaign import ExecutionSettings
from farm.kinds.exhibit import RIGHT, Place, Rerun
from farm.kinds.moonbit.saved import ProgramExhibit, Replayable, open_program
from farm.text_files import read_text
from worker.differential.regression import as_test
from worker.differential.saving import EXPECTED, module_files

INDEX = "findings.json"
_MODULE = "moonfarm/regressions"
# Any other kind stops `moon test` before it comes to the next package.
_HARMLESS: tuple[FindingKind, ...] = ("wrong-output", "runtime-crash")

Outcome = Literal["fails", "passes", "could not check"]


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    title: str
    kind: FindingKind
    folder: str
    should_pass: bool


@dataclasses.dataclass(frozen=True)
class Exported:
    entry: Entry
    files: Files
    remark: str


def exported(name: str, title: str, kind: FindingKind, exhibit: ProgramExhibit, place: Place) -> Exported:
    """As a test if it still fails as one, and otherwise as it was found."""
    program, remark = exhibit.program, "as it was found"
    right = [r.stdout for r in exhibit.attempt.results if exhibit.cells()[r.configuration] == RIGHT]
    expected = program.expected if program.expected is not None else next(iter(right), None)
    if program.is_one_file and (text := as_test(exhibit.source, f"{name}: {title}", expected)):
        test = Program(files={MAIN_FILE: text}, packages=(Package(),), known=_claims(kind, should_pass=True))
        remark = _checked(test, exhibit, place) or "as it was found, since it does not fail as a test"
        program = program if remark.startswith("as it was") else test
    is_test = not remark.startswith("as it was")
    if is_test and kind in _HARMLESS:
        folder, files = f"finding_{name.replace('-', '_')}", program.files | {"moon.pkg": ""}
    else:
        folder, files = f"apart/{name}", module_files(program)
    entry = Entry(id=name, title=title, kind=kind, folder=folder, should_pass=program.known.passes_its_tests)
    return Exported(entry, {f"{folder}/{path}": text for path, text in files.items()}, remark)


def module_of(findings: Sequence[Exported]) -> Files:
    files = {path: text for each in findings for path, text in each.files.items()}
    manifest = f'name = {json.dumps(_MODULE)}\nversion = "0.0.0"\n'
    return files | {"moon.mod": manifest, INDEX: to_json([each.entry for each in findings])}


def entries_of(root: Path) -> list[Entry]:
    try:
        entries = msgspec.json.decode(read_text(root / INDEX), type=list[Entry])
    except (msgspec.DecodeError, RecursionError) as error:
        raise FarmError(f"cannot read {root / INDEX}: {error}", "mend it, or export the findings again") from None
    if not entries:
        raise FarmError(f"{root / INDEX} lists no finding", "export the findings again")
    for entry in entries:
        if not ((root / entry.folder).is_dir() and (root / entry.folder).resolve().is_relative_to(root.resolve())):
            raise FarmError(f"{root} has no folder {entry.folder}", f"restore it, or take its entry out of {INDEX}")
    return entries


def rerun(root: Path, entry: Entry, overrides: Sequence[str], place: Place) -> tuple[Outcome, Rerun]:
    expect = root / entry.folder / EXPECTED
    (program,) = open_program(root / entry.folder, expect if expect.exists() else None).programs
    program = replace(program, known=_claims(entry.kind, should_pass=entry.should_pass))
    done = Replayable((program,), ExecutionSettings(configurations="all"), is_strict=False).rerun(overrides, place)
    is_right = done.comparison.verdict == "consistent"
    return "fails" if done.finding else "passes" if is_right else "could not check", done


def _claims(kind: FindingKind, *, should_pass: bool) -> Known:
    """A later compiler may rightly refuse old syntax, so a rejection counts only where it was the bug."""
    return Known(is_valid=kind == "rejected-valid-program", passes_its_tests=should_pass)


def _checked(test: Program, exhibit: ProgramExhibit, place: Place) -> str | None:
    """A remark on the test, or None if it passes on the very compiler that has the bug."""
    then, cells = exhibit.attempt, exhibit.cells()
    failing_first = sorted(cells, key=lambda name: cells[name] == RIGHT)
    settings = ExecutionSettings(
        toolchain=then.compiler.toolchain, configurations=(failing_first[0], failing_first[-1])
    )
    try:
        done = Replayable((test,), settings, is_strict=False).rerun((), place)
    except FarmError as error:
        return f"a test, not checked: {error.cause}"
    if done.compiler.sha256 != then.compiler.sha256:
        return f"a test, not checked: {then.compiler.toolchain} is another compiler now"
    return f"a test, which fails on {then.compiler.toolchain}" if done.finding else None
