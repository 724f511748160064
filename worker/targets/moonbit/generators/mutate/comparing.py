"""Link accepted mutants together, run them on several configurations, and compare what each one does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from broker.model.programs import Program
from broker.model.records import Result
from broker.model.settings import backend_of
from worker.targets.moonbit.generators.mutate.failures import NewFailures
from worker.targets.moonbit.generators.mutate.fuel import OUT_OF_FUEL, with_fuel
from worker.targets.moonbit.generators.mutate.joining import can_join, joined
from worker.targets.moonbit.generators.mutate.programs import as_program
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, build_failure
from worker.targets.moonbit.generators.splitting import halves
from worker.targets.moonbit.identity import names_its_bug
from worker.targets.moonbit.ir.probes import outputs_by_probe
from worker.targets.moonbit.reduce.hazards import hazards_in

_MOST_HALVINGS = 14
_MOST_SECOND_LOOKS = 3


class MutantRun(NamedTuple):
    """What a mutant did. What it printed before a trap is kept, but the text of the trap is not."""

    stdout: str
    has_trapped: bool


@dataclass
class Comparer:
    compiler: CompilerUnderTest
    failures: NewFailures
    parent_of: Mapping[str, str] = field(default_factory=dict)
    compared: list[str] = field(default_factory=list)
    """The mutants that ran to their end, and printed the same, on each configuration that they were given."""
    _parent_fails: dict[str, bool] = field(default_factory=dict)
    _bounded: dict[str, Program] = field(default_factory=dict)

    def compare(self, texts: Sequence[str], configurations: Sequence[str]) -> None:
        """Note the mutants that fail to link, or that differ between the configurations."""
        group = [text for text in texts if can_join(as_program(text))]
        for at, text in enumerate(text for text in texts if text not in group):
            if not self.compiler.is_late():
                self._link_alone(text, configurations[at % len(configurations)])
        runs = [self._runs_of(group, configuration) for configuration in configurations]
        differing = []
        for text in group:
            seen = [each[text] for each in runs if text in each]
            has_ended = any(not each.has_trapped for each in seen)
            if has_ended and len(set(seen)) > 1 and not hazards_in(text):
                outputs = {
                    name: each[text].stdout for name, each in zip(configurations, runs, strict=True) if text in each
                }
                if self.failures.is_a_known_loss_of_effects(outputs):
                    continue
                differing.append((text, any(OUT_OF_FUEL in each.stdout for each in seen)))
            elif has_ended and len(set(seen)) == 1 and len(seen) == len(configurations):
                self.compared.append(text)
        for text, needs_fuel in sorted(differing, key=lambda each: len(each[0]))[:_MOST_SECOND_LOOKS]:
            self._look_again(text, needs_fuel)

    def try_again(self, text: str, configuration: str) -> None:
        """Note how a program fails that an earlier sample had no turn to hand in, unless its bug is known by now."""
        if configuration not in self.compiler.configurations or self.compiler.is_late(0.5):
            return
        program = as_program(text)
        result = self.compiler.run(program, configuration)
        if failure := build_failure(result):
            self.failures.add_of_build(failure, program, is_accepted=False)
        elif result.status == "valid" and program.judged_after == "link" and not hazards_in(text):
            self.failures.add_of_run(replace(program, judged_after="run"))

    def failing_backends(self, text: str) -> frozenset[str]:
        """Return the backends on which a program does not build, does not end, or prints what most others do not."""
        program = self._with_fuel(text)
        program, start = (joined([program]), 0) if can_join(program) else (program, None)
        results = [self.compiler.run(program, name, start) for name in self.compiler.configurations]
        outputs = [result.stdout for result in results if result.status == "valid"]
        working = (each for each in results if each.status == "valid" and 2 * outputs.count(each.stdout) > len(outputs))
        return frozenset(map(backend_of, set(self.compiler.configurations) - {each.configuration for each in working}))

    def _look_again(self, text: str, needs_fuel: bool) -> None:
        """Run a mutant alone. It keeps its fuel only if it ran out of that, or does not fail without."""
        if self._has_failing_parent(text):
            return
        plain, bounded = as_program(text), self._with_fuel(text)
        for program in [bounded] if needs_fuel or bounded == plain else [plain, bounded]:
            if self.compiler.is_late() or self.failures.add_of_run(replace(program, judged_after="run")):
                return

    def _runs_of(self, group: list[str], configuration: str) -> dict[str, MutantRun]:
        """Link the mutants together, and halve a group that fails until one of each way to fail is found."""
        runs: dict[str, MutantRun] = {}
        pending, explained = [group] * bool(group), set[str]()
        for _ in range(1 + _MOST_HALVINGS):
            if not pending or self.compiler.is_late():
                break
            part = pending.pop()
            program = joined([self._with_fuel(text) for text in part])
            result = self.compiler.run(program, configuration, 0)
            failure = build_failure(result)
            if "probe_0" in outputs_by_probe(result.stdout or ""):
                runs |= self._to_the_end(part, program, result)
            elif failure and (failure.message in explained or self.failures.is_known_by_its_message(failure)):
                continue
            elif len(part) > 1:
                pending += reversed(halves(part))
            elif failure:
                explained.add(failure.message)
                self._link_alone(part[0], configuration)
        return runs

    def _to_the_end(self, group: list[str], program: Program, result: Result) -> dict[str, MutantRun]:
        """Read each mutant's run from the joined program's, which is started again after each that stops it."""
        runs: dict[str, MutantRun] = {}
        start = 0
        while True:
            outputs = outputs_by_probe(result.stdout or "")
            begun = [at for at in range(start, len(group)) if f"probe_{at}" in outputs]
            # What `init` prints can be told from the other mutants' only if there are none.
            before = outputs[None] if len(group) == 1 else ""
            runs |= {group[at]: MutantRun(before + outputs[f"probe_{at}"], False) for at in begun}
            if result.status == "valid" or not begun:
                return runs
            stopped, start = runs.pop(group[begun[-1]]), begun[-1] + 1
            if result.status == "runtime-crash" and not (result.diagnosis and result.diagnosis.is_exhaustion):
                runs[group[begun[-1]]] = stopped._replace(has_trapped=True)
            if start == len(group) or self.compiler.is_late():
                return runs
            result = self.compiler.run(program, result.configuration, start)

    def _link_alone(self, text: str, configuration: str) -> None:
        for program in dict.fromkeys((text, self._with_fuel(text).listing)):
            if failure := build_failure(self.compiler.run(as_program(program), configuration)):
                if names_its_bug(failure) or not self._has_failing_parent(text):
                    self.failures.add_of_build(failure, as_program(program), is_accepted=True)
                return

    def _has_failing_parent(self, text: str) -> bool:
        """Return whether a mutant's parent fails too. That failure is noted instead, since it is always the same."""
        parent = self.parent_of.get(text, text)
        if parent == text or as_program(parent).judged_after != "link" or not can_join(as_program(parent)):
            return False
        if parent not in self._parent_fails:
            program = replace(self._with_fuel(parent), judged_after="link" if hazards_in(parent) else "run")
            self._parent_fails[parent] = self.failures.add_of_run(program)
        return self._parent_fails[parent]

    def _with_fuel(self, text: str) -> Program:
        """Return the mutant with fuel, or as it is if the compiler refuses that. A time limit then stops it."""
        if text not in self._bounded:
            plain, bounded = as_program(text), as_program(with_fuel(text))
            is_usable = (
                bounded == plain or self.compiler.check(bounded, self.compiler.configurations[0]).status == "valid"
            )
            self._bounded[text] = bounded if is_usable else plain
        return self._bounded[text]
