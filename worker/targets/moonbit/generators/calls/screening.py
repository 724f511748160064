"""Run many sequences on one configuration. A trap or a time-out costs one: the program starts again after it."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from broker.model.programs import Program
from broker.model.records import Result
from worker.targets.moonbit.generators.calls.harness import BEGUN, MARK, Harness
from worker.targets.moonbit.generators.calls.operations import Operation
from worker.targets.moonbit.generators.calls.reading import Interface
from worker.targets.moonbit.generators.calls.sequences import Steps
from worker.targets.moonbit.generators.protocol import CompilerUnderTest

TRAPPED = "trap"
_LINE = re.compile(f"^{MARK}(.*)\n", re.MULTILINE)
_TOO_LARGE = re.compile(r"Invalid (typed )?array length|Maximum BigInt|too (large|big)|alloc", re.IGNORECASE)
_MOST_REPAIRS = 4
_MOST_SILENT_RUNS = 3


class Trace(NamedTuple):
    lines: tuple[str, ...]
    """One for each step that ran."""
    trap: str = ""
    """If the last step trapped, the engine's words."""


@dataclass
class Screened:
    """What one configuration made of a batch. Sequences are known by their places in it."""

    traces: dict[int, Trace] = field(default_factory=dict)
    exhausted: dict[int, int] = field(default_factory=dict)
    """For each sequence that ran out of time or memory, how many of its steps had finished."""
    unbuilt: tuple[Program, Result] | None = None


def has_run_out(result: Result) -> bool:
    """Return whether the run ended for want of memory or stack, of which each engine has its own measure."""
    said = result.diagnosis
    return said is not None and (said.is_exhaustion or bool(_TOO_LARGE.search(said.message)))


@dataclass(frozen=True)
class Screener:
    interface: Interface
    subject: Program
    compiler: CompilerUnderTest
    refused: set[Operation]
    """The operations that the compiler has refused. It grows."""

    def screen(self, batch: dict[int, Steps], configuration: str, seconds: float) -> Screened:
        """Run the sequences in their order, until they have had about that many seconds."""
        for _ in range(_MOST_REPAIRS):
            usable = [at for at, steps in batch.items() if self.refused.isdisjoint(step.operation for step in steps)]
            harness = Harness([batch[at] for at in usable], self.interface, self.subject)
            result = self.compiler.run(harness.program, configuration, 0)
            if result.status != "rejected" or not (
                blamed := harness.blamed_by(result.build.stderr + result.build.stdout)
            ):
                break
            if self.compiler.check(self.subject, configuration).status == "rejected":
                break  # The lines were those of a `main.mbt` of the module's own.
            self.refused.update(blamed)
        if result.run is None or result.status == "invalid-artifact":
            return Screened(unbuilt=(harness.program, result))
        # A toolchain that is slow to build is slow to start a program, too.
        return self._run_to_the_end(harness, usable, result, max(seconds, result.build.duration_ms / 1000))

    def _run_to_the_end(self, harness: Harness, places: Sequence[int], result: Result, seconds: float) -> Screened:
        found, start, silent_runs, deadline = Screened(), 0, 0, time.monotonic() + seconds
        while True:
            printed = _by_sequence(result.stdout or "")[: len(places) - start]
            found.traces |= {places[start + at]: Trace(lines) for at, lines in enumerate(printed)}
            start += len(printed)
            if result.status == "valid" or (silent_runs := 0 if printed else silent_runs + 1) == _MOST_SILENT_RUNS:
                return found
            if printed:
                last = places[start - 1]
                lines = found.traces.pop(last).lines
                if result.status == "runtime-crash" and result.diagnosis and not has_run_out(result):
                    found.traces[last] = Trace((*lines, TRAPPED), result.diagnosis.message)
                elif result.status == "output-limit" and len(printed) > 1:
                    start -= 1
                else:
                    found.exhausted[last] = len(lines)
            if start == len(places) or time.monotonic() > deadline:
                return found
            result = self.compiler.run(harness.program, result.configuration, harness.starts[start])


def _by_sequence(output: str) -> list[tuple[str, ...]]:
    sequences: list[list[str]] = []
    for line in _LINE.findall(output):
        if line == BEGUN:
            sequences.append([])
        elif sequences:
            sequences[-1].append(line)
    return list(map(tuple, sequences))
