"""The failures of one batch that no known bug explains."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from broker.model.programs import Program
from broker.model.records import Signature
from broker.model.settings import backend_of
from worker.targets.moonbit.generators.focus import without_focus
from worker.targets.moonbit.generators.mutate.programs import as_program
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, build_failure, failures_of
from worker.targets.moonbit.identity import explains, is_same_failure, names_its_bug, with_constructs_of
from worker.targets.moonbit.identity.failures import backends_of, hangs_the_compiler
from worker.targets.moonbit.identity.messages import LOST_EFFECT


class FailingProgram(NamedTuple):
    signature: Signature
    program: Program


@dataclass
class NewFailures:
    compiler: CompilerUnderTest
    known: Sequence[Signature]
    focus: tuple[str, ...] = ()
    found: list[FailingProgram] = field(default_factory=list)

    def add_of_build(self, bare: Signature, program: Program, *, is_accepted: bool) -> None:
        """Note that a build has failed. `is_accepted` says whether the program had passed the type check."""
        if self.is_known_by_its_message(bare):
            return
        signature = with_constructs_of(bare, program.listing)
        if not (self._is_known(signature) or self._fails_on_baseline(signature, program, is_accepted)):
            self._add_if_it_needs_the_focus(signature, program)

    def add_of_run(self, program: Program) -> bool:
        """Run a program on every configuration, note how it fails there, and return whether it does."""
        seen = failures_of(program, self.compiler.configurations, self.compiler)
        if (new := [each for each in seen if not self._is_known(each)]) and not self._is_old(program, new[0]):
            self._add_if_it_needs_the_focus(new[0], program)
        return bool(seen)

    def is_known_by_its_message(self, bare: Signature) -> bool:
        """Return whether the failure is known whatever the program. After one hang, all are: proof is slow."""
        if hangs_the_compiler(bare):
            return any(map(hangs_the_compiler, (*self.known, *(each.signature for each in self.found))))
        return names_its_bug(bare) and self._is_known(bare)

    def is_a_known_loss_of_effects(self, outputs: Mapping[str, str]) -> bool:
        """Return whether one configuration only prints fewer lines, on a backend that alone is known to lose effects.

        A backend that drops the effects of an unused value does so for values of every shape.
        """
        longest = max(outputs.values(), key=len)
        others = [name for name, output in outputs.items() if output != longest]
        lossy = [backends_of(each) for each in self.known if each.message == LOST_EFFECT]
        if len(others) != 1 or {backend_of(others[0])} not in lossy:
            return False
        remaining = iter(longest.splitlines())
        return all(line in remaining for line in outputs[others[0]].splitlines())

    def rarest_first(self) -> list[FailingProgram]:
        """Return the smallest program for each way to fail. A common failure can wait, since it will come again."""
        times = Counter(each.signature.message for each in self.found)
        ranked = sorted(self.found, key=lambda each: (times[each.signature.message], len(each.program.listing)))
        by_way: dict[object, FailingProgram] = {}
        for each in ranked:
            by_way.setdefault(each.signature.message or each.signature.configurations, each)
        return list(by_way.values())

    def _add_if_it_needs_the_focus(self, signature: Signature, program: Program) -> None:
        """Pass over a failure that has nothing to do with the focus, unless it may be a gate's regression."""
        rest = without_focus(program.listing, self.focus)
        if rest != program.listing and not self.compiler.baseline:
            still = failures_of(as_program(rest), signature.configurations[:1], self.compiler)
            if any(is_same_failure(each, signature) for each in still):
                return
        self.found.append(FailingProgram(signature, program))

    def _is_known(self, seen: Signature) -> bool:
        return any(explains(known, seen) for known in self.known)

    def _fails_on_baseline(self, signature: Signature, program: Program, is_accepted: bool) -> bool:
        """Return whether a gate's baseline does no better, so that this would only take a regression's place."""
        if self.compiler.baseline is None:
            return False
        result = self.compiler.baseline.run(program, signature.configurations[0])
        if result.status == "rejected":
            # If the new compiler accepts it, it uses what the baseline lacks, and so cannot have got worse.
            return is_accepted
        return (then := build_failure(result)) is not None and is_same_failure(then, signature)

    def _is_old(self, program: Program, signature: Signature) -> bool:
        """Return whether a gate's baseline refuses a program that runs wrongly, or runs it as wrongly."""
        if (baseline := self.compiler.baseline) is None:
            return False
        if baseline.check(program, signature.configurations[0]).status != "valid":
            return True
        return any(is_same_failure(then, signature) for then in failures_of(program, baseline.configurations, baseline))
