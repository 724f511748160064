"""A program as the files of a folder, and back.

One file is saved as `main.mbt`. Several are saved as a module that `moon` can build, with `main.txt` to read.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from broker.programs import Program
from broker.records import Attempt, Files
from worker.moonbit.manifests import manifests

EXPECTED = "expected.out"


def listing_name(program: Program, stem: str = "main") -> str:
    return f"{stem}.mbt" if program.is_one_file else f"{stem}.txt"


def attempt_files(program: Program) -> Files:
    module = {} if program.is_one_file else program.files | manifests(program)
    return module | _listing_files(program, "main")


def case_files(program: Program) -> Files:
    return _listing_files(program, "original") | (manifests(program) if program.is_one_file else {})


def outline(program: Program) -> Program:
    """What the files do not say."""
    return Program(files=dict.fromkeys(program.files, ""), module=program.module, packages=program.packages, known=program.known)


def restored(attempt: Attempt, texts: Mapping[str, str]) -> Program:
    """Raises KeyError, with its name, for a file that is not among `texts`."""
    files = {path: texts[path] for path in attempt.program.files}
    return replace(attempt.program, files=files, expected=texts.get(EXPECTED), protocol=attempt.result_protocol)


def _listing_files(program: Program, stem: str) -> Files:
    expected = {} if program.expected is None else {EXPECTED: program.expected}
    return {listing_name(program, stem): program.listing} | expected
