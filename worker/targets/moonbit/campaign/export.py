"""Findings as a module of regression tests, and running such a module again."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.campaign import ExecutionSettings
from broker.model.programs import MAIN_FILE, Known, Package, Program
from broker.model.records import Files, FindingKind
from broker.model.settings import MEMORY_UNDER_MOON_MB
from broker.text import plural
from worker.planning.export import Entry, Exported
from worker.planning.recording import RIGHT, Executor, ReplayResult
from worker.targets.moonbit.campaign.saved import ProgramRecording, SavedMoonBit, open_program
from worker.targets.moonbit.project.manifests import library_imports, manifests
from worker.targets.moonbit.running.as_test import as_test
from worker.targets.moonbit.running.saving import EXPECTED, module_files

_APART, _AS_TEST = "apart/", "finding_"
_UNCHANGED = "the reproducer itself and not a test"
_MANIFEST = 'name = "moonfarm/regressions"\nversion = "0.0.0"\n'
# Any other kind stops `moon test` before it comes to the next package.
_HARMLESS: tuple[FindingKind, ...] = ("wrong-output", "runtime-crash")


def exported(entry: Entry, recording: ProgramRecording, executor: Executor) -> Exported:
    """Export a finding as a test if it still fails as one, and otherwise as it was found."""
    name, title, kind = entry.id, entry.title, entry.kind
    program, remark = recording.program, _UNCHANGED
    right = [configuration for configuration, cell in recording.cells().items() if cell == RIGHT]
    expected = program.expected if program.expected is not None else recording.output_on(right)
    if program.is_one_file and (text := as_test(recording.source, f"{name}: {title}", expected)):
        test = Program(
            files={MAIN_FILE: text},
            packages=(Package(imports=library_imports(text)),),
            known=_claims(kind, should_pass=True),
        )
        remark = _checked(test, recording, executor) or f"{_UNCHANGED}, since it does not fail as a test"
        program = program if remark.startswith(_UNCHANGED) else test
    is_test = not remark.startswith(_UNCHANGED)
    if is_test and kind in _HARMLESS:
        folder, files = (
            f"{_AS_TEST}{name.replace('-', '_')}",
            program.files | {"moon.pkg": manifests(program)["moon.pkg"]},
        )
    else:
        folder, files = f"{_APART}{name}", module_files(program)
    entry = replace(entry, folder=folder, should_pass=program.known.passes_its_tests)
    return Exported(entry, {f"{folder}/{path}": text for path, text in files.items()} | {"moon.mod": _MANIFEST}, remark)


def reminder(entries: Sequence[Entry]) -> Files:
    """Write a test that tells of the findings which `moon test` does not run. It fails if there are no others."""
    if not (apart := sum(entry.folder.startswith(_APART) for entry in entries)):
        return {}
    words = f"`moon test` does not run what is under {_APART} ({plural(apart, 'finding')}). `farm replay .` does."
    call = "println" if any(entry.folder.startswith(_AS_TEST) for entry in entries) else "fail"
    return {
        "not_run/moon.pkg": "",
        "not_run/main.mbt": f'test "findings that were not run" {{\n  {call}("{words}")\n}}\n',
    }


def rerun(root: Path, entry: Entry, overrides: Sequence[str], executor: Executor) -> ReplayResult:
    expect = root / entry.folder / EXPECTED
    (program,) = open_program(root / entry.folder, expect if expect.exists() else None).programs
    program = replace(program, known=_claims(entry.kind, should_pass=entry.should_pass))
    as_under_moon = ExecutionSettings(configurations="all", memory_limit_mb=MEMORY_UNDER_MOON_MB)
    return SavedMoonBit((program,), as_under_moon, is_strict=False).rerun(overrides, executor)


def _claims(kind: FindingKind, *, should_pass: bool) -> Known:
    """Say what is known of an exported program.

    A later compiler may rightly refuse old syntax, so a rejection counts only where it was the bug.
    """
    return Known(is_valid=kind == "rejected-valid-program", passes_its_tests=should_pass)


def _checked(test: Program, recording: ProgramRecording, executor: Executor) -> str | None:
    """Run the test on the compiler that has the bug. Return a remark, or None if it passes there."""
    then, cells = recording.attempt, recording.cells()
    failing_first = sorted(cells, key=lambda name: cells[name] == RIGHT)
    settings = ExecutionSettings(
        toolchain=then.compiler.toolchain, configurations=(failing_first[0], failing_first[-1])
    )
    try:
        done = SavedMoonBit((test,), settings, is_strict=False).rerun((), executor)
    except FarmError as error:
        return f"a test, not checked: {error.cause}"
    if done.compiler.sha256 != then.compiler.sha256:
        return f"a test, not checked: {then.compiler.toolchain} is another compiler now"
    if any(cells.get(name) == RIGHT != cell for name, cell in done.recording.cells().items()):
        return f"{_UNCHANGED}, since as a test it also fails where the compiler is right"
    return f"a test, which fails on {then.compiler.toolchain}" if done.finding else None
