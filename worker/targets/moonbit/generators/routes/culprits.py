"""The shrunk probes that have failed so far, and how they keep a known bug from costing more builds."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from broker.model.programs import Known, Program
from broker.model.records import FindingKind, Result, ResultStatus, Signature
from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.protocol import CompilerUnderTest
from worker.targets.moonbit.generators.routes.batches import ProbeFailure
from worker.targets.moonbit.generators.routes.probes import Probe
from worker.targets.moonbit.generators.text_reduction import tidied
from worker.targets.moonbit.identity import (
    are_one_message,
    failure_message,
    identify,
    is_same_bug,
    names_its_bug,
)

_KINDS: dict[ResultStatus, FindingKind] = {
    "valid": "wrong-output", "output-limit": "wrong-output", "compiler-crash": "compiler-crash",
    "invalid-artifact": "invalid-artifact", "runtime-crash": "runtime-crash", "timed-out": "hang",
}  # fmt: skip
_MOST_CULPRITS = 2000


@dataclass(frozen=True)
class Culprit:
    """A shrunk probe that fails by itself."""

    program: Program
    text: str
    """The probe's own text, before it was laid out."""
    ingredients: frozenset[tuple[str, str]]
    constructs: frozenset[str]
    signatures: tuple[Signature, ...]
    """Its own signature, and then its other ways to fail."""
    spoils: frozenset[str]
    """The configurations on which it would stop a whole batch."""

    def is_in(self, probe: Probe) -> bool:
        return self.ingredients <= probe.recipe.ingredients

    def in_the_shape_of(self, probe: Probe) -> "Culprit":
        return dataclasses.replace(self, ingredients=probe.recipe.ingredients, constructs=probe.constructs)

    def is_one_of(self, bugs: Sequence[Signature]) -> bool:
        return any(is_same_bug(bug, own) for own in self.signatures for bug in bugs)


def examined(failure: ProbeFailure, compiler: CompilerUnderTest, configuration: str) -> Culprit | None:
    """Run a failing probe by itself on every configuration. Return None if it failed only in company."""
    for program in (tidied(failure.probe.alone), failure.probe.alone, failure.probe.in_a_function):
        first = compiler.run(program, configuration)
        if first.status == failure.status and has_failed(first, program):
            break
    else:
        return None
    results = [first if name == configuration else compiler.run(program, name) for name in compiler.configurations]
    failing: dict[tuple[FindingKind, str], list[str]] = {(_KINDS[first.status], failure_message(first)): []}
    for result in (each for each in results if has_failed(each, program)):
        failing.setdefault((_KINDS[result.status], failure_message(result)), []).append(result.configuration)
    shown = [Signature(kind, tuple(names), message) for (kind, message), names in failing.items()]
    signatures = identify(shown, program.listing, program.expected, results)
    if failure.is_of_the_build:
        # Its output is beside the point, and without it the reducer may edit the text.
        program = replace(program, expected=None, known=Known(), judged_after="link")
    spoils = frozenset(each.configuration for each in results if each.status not in ("valid", "rejected"))
    return Culprit(
        program,
        failure.probe.alone.listing,
        failure.probe.recipe.ingredients,
        failure.probe.constructs,
        tuple(signatures),
        spoils,
    )


def has_failed(result: Result, program: Program) -> bool:
    return result.status in _KINDS and (result.status != "valid" or result.stdout != program.expected)


def is_explained(failure: ProbeFailure, configuration: str, bugs: Sequence[Signature]) -> bool:
    """Return whether some bug fails here in the same way, and has no construct that this probe lacks."""
    message = failure.message or failure.manner
    alike = [bug for bug in bugs if bug.kind == _KINDS[failure.status] and are_one_message(bug.message, message)]
    return any(
        names_its_bug(bug)
        or (configuration in bug.configurations and failure.probe.constructs.issuperset(bug.constructs))
        for bug in alike
    )


@dataclass
class Culprits:
    """What one process has met in one campaign. It only saves time: to lose it loses no finding."""

    met: list[Culprit] = field(default_factory=list)
    waiting: list[Culprit] = field(default_factory=list)
    """Those that seemed new, and have not been handed in. A sample hands in only one."""

    @property
    def signatures(self) -> list[Signature]:
        return [signature for culprit in self.met for signature in culprit.signatures]

    def add(self, culprit: Culprit) -> None:
        if not culprit.is_one_of(self.signatures):
            self.waiting.append(culprit)
        if culprit not in self.met:
            self.met = [*self.met[-_MOST_CULPRITS:], culprit]

    def with_the_program_of(self, probe: Probe) -> Culprit | None:
        return next((each for each in self.met if each.text == probe.alone.listing), None)

    def would_spoil(self, probe: Probe, configuration: str, *, is_wary: bool) -> bool:
        """Return whether the probe has a spoiling culprit's choices or, for a wary batch, only its constructs."""
        spoilers = (each for each in self.met if configuration in each.spoils)
        return any(each.is_in(probe) or (is_wary and each.constructs <= probe.constructs) for each in spoilers)

    def has_met(self, failure: ProbeFailure, configuration: str) -> bool:
        """Return whether the probe has all the choices of a culprit that fails here."""
        failing_here = (
            each for each in self.met if any(configuration in own.configurations for own in each.signatures)
        )
        return not failure.spoils_a_batch and any(each.is_in(failure.probe) for each in failing_here)

    def next_new(self, known: Sequence[Signature], focus: tuple[str, ...] = ()) -> Culprit | None:
        """Take a waiting culprit that is no known bug. Wrong outputs go first, since no other source may meet them.

        One that has lost the focus as it was shrunk has another cause, and is passed over.
        """
        self.waiting = [each for each in self.waiting if not focus or is_in_focus(each.text, focus)]
        self.waiting = [each for each in self.waiting if not each.is_one_of(known)]
        self.waiting.sort(key=lambda each: (each.signatures[0].kind != "wrong-output", len(each.program.listing)))
        return self.waiting.pop(0) if self.waiting else None
