"""A program as the files of a folder, and back.

One file is saved as `main.mbt`. Several are saved as a module that `moon` can build, with `main.txt` to read.
"""

from msgspec.structs import replace

from broker.model.programs import MAIN_FILE, Program
from broker.model.records import Attempt, Files
from worker.targets.moonbit.project.manifests import manifests

EXPECTED = "expected.out"


def listing_name(program: Program, stem: str = "main") -> str:
    return f"{stem}.mbt" if program.is_one_file else f"{stem}.txt"


def attempt_files(program: Program) -> Files:
    module = {} if program.is_one_file else program.files | manifests(program)
    return module | listing_files(program, "main")


def module_files(program: Program) -> Files:
    return program.files | manifests(program) | ({} if program.expected is None else {EXPECTED: program.expected})


def case_files(program: Program) -> Files:
    return listing_files(program, "original") | (manifests(program) if program.is_one_file else {})


def as_recorded(program: Program) -> Program:
    """Return the program as `attempt.json` holds it, which leaves the text of a single file to `main.mbt`."""
    files = dict.fromkeys(program.files, "") if program.is_one_file else program.files
    return replace(program, files=files, expected=None, steps=None, member=None)


def restored(attempt: Attempt, listing: str, expected: str | None) -> Program:
    files = {MAIN_FILE: listing} if attempt.program.is_one_file else attempt.program.files
    return replace(attempt.program, files=files, expected=expected, protocol=attempt.result_protocol)


def listing_files(program: Program, stem: str = "main") -> Files:
    expected = {} if program.expected is None else {EXPECTED: program.expected}
    return {listing_name(program, stem): shown_listing(program)} | expected


def shown_listing(program: Program) -> str:
    """Return the text that reports show. Of a person's module, that is only the tests that the farm has added."""
    return "\n".join(program.files[test.file] for test in program.call_tests) or program.listing
