"""Read a compiler's crash: in which step it came, and in which of the compiler's own files."""

import re
from typing import NamedTuple

from broker.model.records import Result

_STEP = re.compile(r"(build|check|link): ")
_PLACE = re.compile(r'(?<![\w/])((?:\w++/)*+)(\w++\.ml)"?,? (?:line )?(\d+)')
_CHECKING_FOLDERS = ("typing", "parsing", "lex", "mbtp")
# A compiler that keeps its files in one folder has only their names to go by.
_CHECKING_FILE = re.compile(r"\w*typer\.ml|(parsing|lex|patmatch|check)\w*\.ml|typeutil\.ml")
_FILES_THAT_FILL_IN_TYPES = ("type_subst.ml", "type_args.ml", "mtype.ml")


class Crash(NamedTuple):
    step: str
    """It is `build` or `check` while one package is compiled, `link` after that, and "" if it is not known."""
    exception: str
    folder: str = ""
    file: str = ""
    line: str = ""

    @property
    def is_in_the_checker(self) -> bool:
        return self.folder in _CHECKING_FOLDERS or _CHECKING_FILE.fullmatch(self.file) is not None

    @property
    def is_after_checking(self) -> bool:
        return not self.is_in_the_checker and (self.step == "link" or bool(self.file))

    @property
    def meets_an_impossible_type(self) -> bool:
        """Return whether it came while generic code was given its types, which trusts the type checker."""
        return self.file in _FILES_THAT_FILL_IN_TYPES

    @property
    def is_stack_overflow(self) -> bool:
        return "Stack_overflow" in self.exception or "call stack size" in self.exception


def crash_of(result: Result) -> Crash:
    message = result.diagnosis.message if result.diagnosis else ""
    step = _STEP.match(message)
    crash = Crash(step[1], message[step.end() :]) if step else Crash("", message)
    if place := _PLACE.search(message):
        return crash._replace(folder=place[1].rstrip("/").rpartition("/")[2], file=place[2], line=place[3])
    return crash
