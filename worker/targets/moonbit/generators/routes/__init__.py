"""`routes`: many tiny probes whose right output is known by construction, to find silent wrong results."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from itertools import islice
from typing import Any

from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import Program, Programs
from broker.model.records import GenerationFacts, Signature, Symptom
from worker.dice import Dice
from worker.reduce.search import Space
from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, Form, Generated, Screening, SuspectedChange
from worker.targets.moonbit.generators.routes.batches import Batches, ProbeFailure
from worker.targets.moonbit.generators.routes.choices import Choices
from worker.targets.moonbit.generators.routes.culprits import Culprits, examined, has_failed, is_explained
from worker.targets.moonbit.generators.routes.kinds import drawn, options_by_topic, probe_of
from worker.targets.moonbit.generators.routes.probes import Probe
from worker.targets.moonbit.generators.routes.round_trips import round_trip
from worker.targets.moonbit.generators.routes.shrinking import shrunk, shrunk_elsewhere

__all__ = ["Routes", "round_trip"]

_PROBES_IN_A_BATCH = 100
_BATCHES = 6
_SHORT_ENOUGH = 120
_MOST_LINES_TO_EDIT = 200
_SHARE_OF_GUESSES_CHECKED = 0.1
_MOST_SUSPECTED_CHANGES = 3


class Routes(Screening):
    revision = 2

    def topics(self) -> tuple[str, ...]:
        return tuple(options_by_topic())

    def serves(self, focus: tuple[str, ...]) -> bool:
        return not focus or _has_probes_in(focus)

    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated:
        dice, settings = Dice(job.seed), work.generation
        remembers = settings.adapt and not compiler.baseline
        culprits = _culprits_of(compiler.toolchain, job.seed - job.index) if remembers else Culprits()
        sample = _Sample(compiler, culprits, job.known, dice)
        # A gate may pass over no regression, whatever its focus.
        needed = () if compiler.baseline else settings.focus
        for configuration in (dice.some(compiler.configurations, _BATCHES) * _BATCHES)[:_BATCHES]:
            sample.run(drawn(dice, _PROBES_IN_A_BATCH, settings.focus, settings.favour), configuration)
            if (new := culprits.next_new(job.known, needed)) or compiler.is_late(0.5):
                break
        facts = GenerationFacts(
            seed=job.seed,
            settings=settings,
            revision=self.revision,
            tried=len(sample.judged),
            in_focus=sum(is_in_focus(each.alone.listing, settings.focus) for each in sample.judged),
        )
        return Generated((new.program if new else sample.harmless(),), facts, suspected_changes=sample.newly_refused())

    def form_on(self, compiler: CompilerUnderTest, saved: Programs, symptom: Symptom) -> Form[Any] | None:
        """Leave a probe as it is, since it was shrunk when it was found, and an edit would lose its right output.

        A long one is still shrunk as text if most configurations get it right, for they then show what is right.
        """
        is_outvoted = 2 * len(symptom.controls) > len(compiler.configurations)
        # Only a wide type takes so many lines, and its width is what it needs.
        is_worth_editing = len(saved[0].listing) > _SHORT_ENOUGH and saved[0].listing.count("\n") < _MOST_LINES_TO_EDIT
        if saved[0].expected is None or (is_outvoted and is_worth_editing):
            return None
        space = Space[Program]([], lambda program: (len(program.listing),), lambda _: None)
        return Form(saved[0], space, lambda program: (program,), ("characters",))


@cache
def _has_probes_in(focus: tuple[str, ...]) -> bool:
    return any(is_in_focus(probe.alone.listing, focus) for probe in drawn(Dice(0), _PROBES_IN_A_BATCH, focus)[:1])


@lru_cache(maxsize=4)
def _culprits_of(_toolchain: str, _first_seed: int) -> Culprits:
    """Return this process's memory of one campaign."""
    return Culprits()


@dataclass
class _Sample:
    """The batches of one seed."""

    compiler: CompilerUnderTest
    culprits: Culprits
    known: Sequence[Signature]
    dice: Dice
    judged: list[Probe] = field(default_factory=list)
    passed: list[Probe] = field(default_factory=list)
    refused: list[Probe] = field(default_factory=list)

    def run(self, probes: Sequence[Probe], configuration: str) -> None:
        """Run a batch, and shrink each failure that may be a new bug."""
        is_wary = not (self.compiler.baseline or self.dice.chance(_SHARE_OF_GUESSES_CHECKED))
        would_spoil = partial(self.culprits.would_spoil, configuration=configuration, is_wary=is_wary)
        batches = Batches(self.compiler, configuration, lambda probe: not would_spoil(probe))
        for failure in batches.failures(probes):
            if self._is_worth_shrinking(failure, configuration):
                self._learn_from(failure, configuration)
        self.judged += batches.judged
        self.passed += batches.passed
        self.refused += batches.refused

    def _learn_from(self, failure: ProbeFailure, configuration: str) -> None:
        """Add a failure to the culprits: in its simplest shape, and with just the choices that it needed itself."""
        core, smallest = shrunk(failure, self.compiler, configuration)
        if self._is_old(smallest, configuration):
            # A regression must not turn into an old bug on the way down.
            core = smallest = failure
        if not self.culprits.with_the_program_of(smallest.probe):
            smallest, configuration = shrunk_elsewhere(smallest, self.compiler, configuration)
        culprit = self.culprits.with_the_program_of(smallest.probe) or examined(smallest, self.compiler, configuration)
        if culprit:
            self.culprits.add(culprit)
            self.culprits.add(culprit.in_the_shape_of(core.probe))

    def _is_worth_shrinking(self, failure: ProbeFailure, configuration: str) -> bool:
        if self.culprits.has_met(failure, configuration) or (self.culprits.waiting and self.compiler.is_late()):
            return False
        if self.compiler.baseline:
            return not self._is_old(failure, configuration)
        is_familiar = is_explained(failure, configuration, [*self.known, *self.culprits.signatures])
        return not is_familiar or self.dice.chance(_SHARE_OF_GUESSES_CHECKED)

    def _is_old(self, failure: ProbeFailure, configuration: str) -> bool:
        """Return whether a gate's baseline does no better, so that this would only take a regression's place."""
        if self.compiler.baseline is None:
            return False
        program = failure.probe.in_a_function
        result = self.compiler.baseline.run(program, configuration)
        return result.status == "rejected" or has_failed(result, program)

    def harmless(self) -> Program:
        """Return the shortest probe that passed. A long one might fail elsewhere, and would not be shrunk."""
        return min(self.passed or [probe_of(Choices())], key=lambda probe: len(probe.alone.listing)).alone

    def newly_refused(self) -> tuple[SuspectedChange, ...]:
        """Return a few probes that a gate's baseline accepts, and the new compiler does not."""
        if not (baseline := self.compiler.baseline):
            return ()
        programs = sorted((each.alone for each in self.refused), key=lambda program: len(program.listing))
        accepted = (each for each in programs if baseline.check(each, baseline.configurations[0]).status == "valid")
        return tuple(map(SuspectedChange, islice(accepted, _MOST_SUSPECTED_CHANGES)))
