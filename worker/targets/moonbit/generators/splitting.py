"""Narrow down a batch that fails: by the lines that the compiler's errors name, or else by halves."""

import re
from collections.abc import Sequence
from typing import Any, TypeVar, cast

from broker.model.programs import MAIN_FILE
from broker.model.records import Result

S = TypeVar("S", bound=Sequence[Any])

_LINE_OF_AN_ERROR = re.compile(rf"{re.escape(MAIN_FILE)}:(\d+):")


def error_lines(errors: str) -> list[int]:
    """Return the lines of the main file that the compiler's errors name. The first line is 1."""
    return [int(line) for line in _LINE_OF_AN_ERROR.findall(errors)]


def refused_lines(result: Result) -> list[int]:
    """Return the lines for which the compiler refused a program. There are none if it did not refuse it."""
    return error_lines(f"{result.build.stderr}\n{result.build.stdout}") if result.status == "rejected" else []


def halves(batch: S) -> list[S]:
    middle = len(batch) // 2
    return cast(list[S], [batch[:middle], batch[middle:]])
