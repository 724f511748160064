"""Find the probes at which a program fails, so that one which stops the program hides none of the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from broker.model.records import Result
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, Generated, Source
from worker.targets.moonbit.generators.splitting import halves
from worker.targets.moonbit.ir.probes import outputs_by_probe

Numbers = tuple[int, ...]
"""Some probes, by their numbers in the seed's whole program."""


def failing_parts(
    source: Source, whole: Generated, configurations: Sequence[str], compiler: CompilerUnderTest
) -> Iterator[tuple[Generated, Result]]:
    """Yield each probe that fails by itself, as a program, with its result. Probes that fail only together stay so."""
    skipped = whole.facts.settings.skip_probes
    count = len(outputs_by_probe(whole.programs[0].expected or "")) - 1 if whole.probe_text else 0
    numbers = tuple(number for number in range(count + len(skipped)) if number not in skipped)
    isolator, found = _Isolator(source, whole, numbers, compiler), set[int]()
    for configuration in configurations:
        others = tuple(number for number in numbers if number not in found)
        for failing, part, result in isolator.failures(others, configuration) if others or not numbers else ():
            found.update(failing)
            yield part, result


@dataclass(frozen=True)
class _Isolator:
    source: Source
    whole: Generated
    numbers: Numbers
    compiler: CompilerUnderTest

    def failures(self, numbers: Numbers, configuration: str) -> Iterator[tuple[Numbers, Generated, Result]]:
        part = self._only(numbers)
        expected, result = part.programs[0].expected, self.compiler.run(part.programs[0], configuration)
        if result.status == "host-error" or (result.status == "valid" and expected in (None, result.stdout)):
            return
        is_isolated = False
        if len(numbers) > 1 and not self.compiler.is_late():
            for group in _suspects(numbers, result, expected or ""):
                for failure in self.failures(group, configuration):
                    is_isolated = True
                    yield failure
        if not is_isolated:
            yield numbers, part, result

    def _only(self, numbers: Numbers) -> Generated:
        if numbers == self.numbers:
            return self.whole
        facts = self.whole.facts
        skipped = {*facts.settings.skip_probes, *self.numbers}.difference(numbers)
        return self.source.make(facts.seed, replace(facts.settings, skip_probes=tuple(sorted(skipped))))


def _suspects(numbers: Numbers, result: Result, expected: str) -> list[Numbers]:
    """Return the groups to try next: each probe that printed wrongly and those that never ran, or else the halves."""
    _, *right = outputs_by_probe(expected).values()
    _, *printed = outputs_by_probe(result.run.stdout if result.run else "").values()
    if not printed:
        return halves(numbers)
    wrong = [number for number, one, other in zip(numbers, right, printed, strict=False) if one != other]
    last = [] if result.status == "valid" else list(numbers[len(printed) - 1 : len(printed)])
    return [*((number,) for number in dict.fromkeys([*wrong, *last])), *filter(None, [numbers[len(printed) :]])]
