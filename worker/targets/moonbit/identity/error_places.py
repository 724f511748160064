"""Find the file and line that a compiler's error is about."""

import re

from broker.model.records import Result

_PLACE = re.compile(r"(?<![^\s/])[^\s/]+\.mbt(?:\.md)?:\d+:\d+")
_START_OF_A_MESSAGE = 15


def with_place(said: str, result: Result) -> str:
    """Put a compiler's error after its place, unless only later errors have one."""
    log = result.build.stderr
    before_it = log.partition(said[:_START_OF_A_MESSAGE])[0] if said else log
    place = _PLACE.search(before_it) if result.status == "rejected" else None
    return f"{place[0]}: {said}" if place else said
