"""Decide from a sequence's traces whether it shows a fault, and which function is to blame."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from worker.targets.moonbit.generators.calls.harness import BROKEN, KEPT
from worker.targets.moonbit.generators.calls.operations import Operation, Role
from worker.targets.moonbit.generators.calls.reach import Reach, short_code
from worker.targets.moonbit.generators.calls.screening import TRAPPED, Trace
from worker.targets.moonbit.generators.calls.sequences import Step, Steps, functions_in, running, without_unused
from worker.targets.moonbit.generators.interfaces.functions import owner_of
from worker.targets.moonbit.identity.ownership import is_undefined_division
from worker.targets.moonbit.ir.types import FLOATS, INT

_SMALL, _GIANT = 2**7, 2**22
_LEAST_KEPT = 3


@dataclass(frozen=True)
class Failure:
    steps: Steps
    """The last of them shows it."""
    manner: Literal["trap", "result", "law"]
    witnesses: tuple[str, ...]
    """Two configurations that differ there, or one on which the law is broken."""
    is_everywhere: bool = False
    """Whether the law was broken on every configuration that tried it."""
    trap: str = ""


def failure_in(steps: Steps, traces: Mapping[str, Trace], reach: Reach) -> Failure | None:
    """Return the first thing that is wrong. A trap or an error that every configuration shares is nothing."""
    distinct = {trace.lines for trace in traces.values()}
    if not distinct or (len(distinct) == 1 and BROKEN not in next(iter(distinct))):
        return None
    for at, step in enumerate(running(steps)):
        lines = {name: trace.lines[at] for name, trace in traces.items() if at < len(trace.lines)}
        if len(set(lines.values())) < 2 and BROKEN not in lines.values():
            continue
        so_far = without_unused(steps[: steps.index(step) + 1])
        if broken := [name for name, line in lines.items() if line == BROKEN]:
            if reach.admits_overflow and _may_overflow(so_far):
                return None
            return Failure(so_far, "law", (broken[-1],), is_everywhere=len(broken) == len(lines))
        if not _must_be_alike(so_far, reach):
            return None
        ending = [name for name, line in lines.items() if line != TRAPPED]
        if trapping := [name for name, line in lines.items() if line == TRAPPED]:
            message = traces[trapping[0]].trap
            may_be_exhaustion = _has_a_giant(so_far) and not is_undefined_division(message)
            return None if may_be_exhaustion else Failure(so_far, "trap", (trapping[0], ending[-1]), trap=message)
        if step.operation.law:
            return None  # Its premise differs, which the calls in that premise show by themselves.
        other = next(name for name in ending if lines[name] != lines[ending[-1]])
        return Failure(so_far, "result", (other, ending[-1]))
    return None


def _must_be_alike(steps: Steps, reach: Reach) -> bool:
    functions = functions_in(steps)
    floats = (each for step in steps if FLOATS[0] in _types(step) or FLOATS[1] in _types(step) for each in _items(step))
    may_have_nan = not all(map(math.isfinite, floats))
    shows_nan = may_have_nan and any(map(reach.shows_float_bits, functions))
    return bool(functions) and all(map(reach.is_alike, functions)) and not shows_nan


def _types(step: Step) -> tuple[object, ...]:
    result = step.operation.result
    return (result, *result.args) if step.operation.role is Role.LITERAL else ()


def _items(step: Step) -> tuple[float, ...]:
    return step.value if isinstance(step.value, tuple) else (step.value,)


def _may_overflow(steps: Steps) -> bool:
    """Return whether a few products of its numbers could leave an Int's range."""
    literals = (each for step in steps if step.operation.role is Role.LITERAL for each in _items(step))
    return any(isinstance(each, int | float) and abs(each) >= _SMALL for each in literals)


def _has_a_giant(steps: Steps) -> bool:
    """Return whether an Int could be a size that one engine has room for, and another has not."""
    return any(abs(step.value) >= _GIANT for step in steps if _types(step) == (INT,))


class Blame(NamedTuple):
    subject: str
    """A function, or a type with a law."""
    suspect: str = ""
    """The last function called that reaches target-specific or unchecked code, if that is why it is blamed."""
    same_code: str = ""
    """The name of the code that is probably at fault. Failures that share it are one fault."""


def blame(failure: Failure, reach: Reach) -> Blame:
    last = failure.steps[-1].operation
    calls = [step.operation for step in reversed(failure.steps) if step.operation.functions]
    suspects = [name for each in calls for name in each.functions if reach.suspect_code(name)]
    evidence = (suspects[0], reach.suspect_code(suspects[0])) if suspects and not failure.is_everywhere else ()
    if last.law and failure.manner == "law":
        return Blame(f"{last.law.about} ({last.law.name})", *evidence)
    if is_undefined_division(failure.trap):
        # The methods of a type mostly share their arithmetic, so one division traps in many of them.
        function = calls[0].functions[0]
        owner = function.partition(" for ")[2] or owner_of(function)
        is_by_zero = "zero" in failure.trap
        return Blame(function, same_code=short_code((owner, is_by_zero)) if owner else "")
    if suspects:
        return Blame(suspects[0], *evidence)
    doing = [each for each in calls if failure.manner == "trap" or not each.only_reads]
    return Blame((doing or calls)[0].functions[0])


class LawTally:
    """How often each law held. A law that only names suggest is not claimed by a module that mostly breaks it."""

    def __init__(self) -> None:
        self._verdicts = Counter[tuple[Operation, tuple[bool, ...], str]]()

    def add(self, steps: Steps, traces: Iterable[Trace]) -> None:
        for trace in traces:
            if steps[-1].operation.law and trace.lines[-1:] in ((KEPT,), (BROKEN,)):
                self._verdicts[*_way_of(steps[-1]), trace.lines[-1]] += 1

    def is_claimed(self, step: Step) -> bool:
        if not (step.operation.law and step.operation.law.is_inferred):
            return True
        kept, broken = (self._verdicts[*_way_of(step), verdict] for verdict in (KEPT, BROKEN))
        return kept >= max(broken, _LEAST_KEPT)


def _way_of(step: Step) -> tuple[Operation, tuple[bool, ...]]:
    """Return a law with the optional arguments that it was given, since one of those may rightly undo it."""
    return step.operation, tuple(each is None for each in step.arguments)
