"""Run many probes in one build, and hand in the simplest form of one that fails in a new way."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from broker.model.programs import Program
from broker.model.records import GenerationFacts, Result, Signature
from broker.model.settings import Configuration, Generation
from worker.targets.moonbit.generators.chains.recipes import Linkage, ProbeCode, ProbeRecipe, printing_program
from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, failures_of
from worker.targets.moonbit.generators.splitting import halves, refused_lines
from worker.targets.moonbit.identity import constructs, explains, is_same_failure, key_constructs

_MOST_BUILDS = 14
"""For one batch: its own, those that follow a refusal, and those that halve it."""
_MOST_SUSPECTS = 4


class Driver(NamedTuple):
    """How a batch runs each of its probes, which prints one line."""

    declarations: str
    heading: str
    """The heading of a probe's function, and the statement that runs it. In both, `{}` is its name."""
    statement: str
    result_goes_to: str
    right_line: str
    """`{0}` is the probe's answer."""


PRINTING = Driver("", "fn {}() -> Unit", "{}()", "println", "{0}")


class ProbeFailure(NamedTuple):
    recipe: ProbeRecipe
    program: Program
    signature: Signature


ProgramsOf = Callable[[ProbeRecipe], Iterable[Program]]
"""The ways to run a probe by itself. The first that fails is its failure."""


@dataclass
class ProbeSearch:
    compiler: CompilerUnderTest
    known: Sequence[Signature]
    is_own: Callable[[Signature], bool]
    """Whether a known bug is of the sort that the source looks for. Probes with its key constructs are left out."""
    programs_of: ProgramsOf
    tried: list[ProbeRecipe] = field(default_factory=list)
    passed: list[ProbeRecipe] = field(default_factory=list)

    def worth_trying(self, recipes: Iterable[ProbeRecipe], configuration: str) -> list[ProbeRecipe]:
        target = Configuration.named(configuration).target
        own = (each for each in self.known if self.is_own(each) and target in _targets_of(each))
        # In a gate, a regression may lie beside an old bug.
        keys = [] if self.compiler.baseline else [key for each in own if (key := key_constructs(each))]

        def meets_a_known_bug(recipe: ProbeRecipe) -> bool:
            found = set(constructs(printing_program(recipe).linked_listing))
            return any(key <= found for key in keys)

        fitting = (each for each in recipes if target in (each.linkage.targets or (target,)))
        return [each for each in fitting if not (keys and meets_a_known_bug(each))]

    def among(self, batch: Sequence[ProbeRecipe], configuration: str, driver: Driver) -> ProbeFailure | None:
        """Return a new failure of a batch. Its probes may differ in their targets, but in no other part of linkage."""
        suspects = zip(range(_MOST_SUSPECTS), self._suspects(batch, configuration, driver), strict=False)
        return next(filter(None, (self._new_failure(recipe, configuration) for _, recipe in suspects)), None)

    def alone(self, recipe: ProbeRecipe, configuration: str) -> ProbeFailure | None:
        self.tried.append(recipe)
        return self._new_failure(recipe, configuration)

    def facts(self, seed: int, settings: Generation, revision: int | None) -> GenerationFacts:
        texts = (printing_program(each).listing for each in self.tried if settings.focus)
        in_focus = sum(is_in_focus(text, settings.focus) for text in texts)
        return GenerationFacts(
            seed=seed, settings=settings, revision=revision, tried=len(self.tried), in_focus=in_focus
        )

    def _suspects(self, batch: Sequence[ProbeRecipe], configuration: str, driver: Driver) -> Iterator[ProbeRecipe]:
        pending, builds = [list(batch)] if batch else [], 0
        while pending and (builds := builds + 1) <= _MOST_BUILDS and not (self.tried and self.compiler.is_late()):
            group = pending.pop()
            codes = [recipe.code(f"p{number}") for number, recipe in enumerate(group)]
            program, owners = _joined(codes, group[0].linkage, driver)
            result = self.compiler.run(program, configuration, start=0)
            if result.run and result.status != "invalid-artifact":
                self.tried += group
                right = [driver.right_line.format(code.answer) for code in codes]
                yield from self._misbehaving(group, right, program, result)
            elif refused := _refused(result, owners):
                pending += filter(None, [[each for number, each in enumerate(group) if number not in refused]])
            elif len(group) > 1:
                pending += reversed(halves(group))
            else:
                self.tried += group
                yield group[0]

    def _misbehaving(
        self, group: Sequence[ProbeRecipe], right: Sequence[str], program: Program, result: Result
    ) -> Iterator[ProbeRecipe]:
        """Yield the probes whose lines are wrong or missing. The run starts afresh after each, in clean memory."""
        lines = iter((result.stdout or "").splitlines())
        for number, recipe in enumerate(group):
            if next(lines, None) == right[number]:
                self.passed.append(recipe)
                continue
            yield recipe
            again = self.compiler.run(program, result.configuration, start=number + 1)
            lines = iter((again.stdout or "").splitlines())

    def _new_failure(self, recipe: ProbeRecipe, configuration: str) -> ProbeFailure | None:
        failure = self._failure(recipe, configuration)
        if failure is None or self._is_old(failure, configuration):
            return None
        while not self.compiler.is_late():
            simpler = (self._failure(each, configuration, failure.signature) for each in failure.recipe.simpler())
            if (smaller := next(filter(None, simpler), None)) is None:
                break
            failure = smaller
        return None if self._is_old(failure, configuration) else failure

    def _failure(self, recipe: ProbeRecipe, configuration: str, like: Signature | None = None) -> ProbeFailure | None:
        for program in self.programs_of(recipe):
            for seen in failures_of(program, [configuration], self.compiler):
                return ProbeFailure(recipe, program, seen) if like is None or seen.kind == like.kind else None
        return None

    def _is_old(self, failure: ProbeFailure, configuration: str) -> bool:
        if baseline := self.compiler.baseline:
            old = failures_of(failure.program, [configuration], baseline)
            return any(is_same_failure(each, failure.signature) for each in old)
        unrun = set(self.compiler.configurations) - {configuration}
        return any(explains(each, failure.signature, unrun) for each in self.known)


def _targets_of(signature: Signature) -> set[str]:
    return {Configuration.named(name).target for name in signature.configurations}


def _joined(codes: Sequence[ProbeCode], linkage: Linkage, driver: Driver) -> tuple[Program, list[int | None]]:
    """Return one program that runs the probes from `moonfarm_start()` on, and which probe owns each of its lines."""
    text, owners = driver.declarations, list[int | None]([None] * driver.declarations.count("\n"))
    for number, code in enumerate(codes):
        own = code.as_function(driver.heading.format(f"probe{number}"), driver.result_goes_to)
        text, owners = text + own, owners + [number] * own.count("\n")
    runs = "".join(f"  if start <= {at} {{ {driver.statement.format(f'probe{at}')} }}\n" for at in range(len(codes)))
    main = f"fn main {{\n  let start = moonfarm_start()\n{runs}}}\n"
    return linkage._replace(targets=None).program(text + main), owners


def _refused(result: Result, owners: Sequence[int | None]) -> set[int | None]:
    """Return the probes that the compiler's errors point at. Some holders cannot hold some types."""
    return {owners[line - 1] for line in refused_lines(result) if 0 < line <= len(owners)} - {None}
