"""Run many probes in one build, and find those that fail. One that is refused or stops the program costs no other."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from broker.model.records import Result, ResultStatus
from worker.targets.moonbit.generators.protocol import CompilerUnderTest
from worker.targets.moonbit.generators.routes.probes import Probe, batch_of, label
from worker.targets.moonbit.generators.splitting import halves, refused_lines
from worker.targets.moonbit.identity import are_one_message, failure_message, manner
from worker.targets.moonbit.ir.probes import outputs_by_probe

_STOPS: tuple[ResultStatus, ...] = ("runtime-crash", "timed-out", "output-limit")
_OF_THE_BUILD: tuple[ResultStatus, ...] = ("compiler-crash", "invalid-artifact")
_FAULTS = (*_OF_THE_BUILD, *_STOPS)


@dataclass(frozen=True)
class ProbeFailure:
    probe: Probe
    status: ResultStatus
    """`valid` if it ran, and printed the wrong lines."""
    message: str = ""
    manner: str = ""
    """How the lines are wrong, if some are lost or out of order."""

    @property
    def spoils_a_batch(self) -> bool:
        return self.status != "valid"

    @property
    def is_of_the_build(self) -> bool:
        return self.status in _OF_THE_BUILD

    def is_like(self, other: "ProbeFailure") -> bool:
        """Return whether a simpler probe keeps this failure. A trap may give way to the wrong value behind it."""
        if self.status in _STOPS and other.status == "valid":
            return not other.manner
        return self.status == other.status and are_one_message(self.message, other.message)


@dataclass
class Batches:
    """Runs probes on one configuration. When the sample's time is up, it stops as soon as it has judged any."""

    compiler: CompilerUnderTest
    configuration: str
    is_worth_running: Callable[[Probe], bool] = lambda _: True
    """It is asked before every build, since the caller learns from each failure."""
    judged: list[Probe] = field(default_factory=list)
    passed: list[Probe] = field(default_factory=list)
    refused: list[Probe] = field(default_factory=list)

    def failures(self, probes: Sequence[Probe]) -> Iterator[ProbeFailure]:
        """Yield the failures as they are found, so that a caller who needs only one saves the other builds."""
        pending = [list(probes)]
        while pending and not (self.judged and self.compiler.is_late()):
            if not (group := list(filter(self.is_worth_running, pending.pop()))):
                continue
            program, users_by_line = batch_of(group)
            result = self.compiler.run(program, self.configuration)
            if result.status == "rejected" and (refused := _blamed(result, users_by_line)):
                self.refused += [group[number] for number in refused]
                pending.append([probe for number, probe in enumerate(group) if number not in refused])
            elif result.status == "valid" or (result.status in _STOPS and f"== {label(0)}\n" in (result.stdout or "")):
                outputs = outputs_by_probe(result.stdout or "")
                pending.append(group[len(outputs) - 1 :])
                yield from self._wrong(group, outputs, result)
            elif result.status in (*_FAULTS, "rejected") and len(group) > 1:
                pending += reversed(halves(group))
            elif result.status in _FAULTS:
                self.judged += group
                yield ProbeFailure(group[0], result.status, failure_message(result))

    def _wrong(self, group: Sequence[Probe], outputs: dict[str | None, str], result: Result) -> Iterator[ProbeFailure]:
        started = group[: len(outputs) - 1]
        self.judged += started
        for number, probe in enumerate(started):
            printed = outputs.get(label(number), "")
            if result.status != "valid" and number == len(started) - 1:
                yield ProbeFailure(probe, result.status, failure_message(result))
            elif printed != probe.output:
                own = replace(result, status="valid", run=result.run and replace(result.run, stdout=printed))
                yield ProbeFailure(probe, "valid", manner=manner(own, probe.output))
            else:
                self.passed.append(probe)


def _blamed(refusal: Result, users_by_line: Sequence[Sequence[int]]) -> set[int]:
    """Return the numbers of the probes in whose lines the compiler found errors."""
    lines = refused_lines(refusal)
    return {number for line in lines if line <= len(users_by_line) for number in users_by_line[line - 1]}
