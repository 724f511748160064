"""`library`: call the toolchain's own public functions, and judge each answer by a model or by the other backends."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import Program, Programs, one_file
from broker.model.records import GenerationFacts, Notice, Signature, sha256
from broker.model.settings import Generation
from worker.dice import Dice
from worker.reduce.search import Space
from worker.targets.moonbit.generators.library.budget import BudgetedCompiler
from worker.targets.moonbit.generators.library.cases import ANSWERED, HANG, LibraryCase, program_of
from worker.targets.moonbit.generators.library.catalogue import catalogue_of
from worker.targets.moonbit.generators.library.choosing import program_to_hand_in
from worker.targets.moonbit.generators.library.drawing import draw, unbuildable
from worker.targets.moonbit.generators.library.focusing import has_functions_in, is_function_in_focus
from worker.targets.moonbit.generators.library.gaps import notices_of
from worker.targets.moonbit.generators.library.gating import drop_old_faults, still_new, take_changes
from worker.targets.moonbit.generators.library.same_code import same_code_of
from worker.targets.moonbit.generators.library.screening import Screened, screen_sample
from worker.targets.moonbit.generators.library.self_checks import drop_contradicted_models
from worker.targets.moonbit.generators.library.terms import calls_in
from worker.targets.moonbit.generators.protocol import (
    CompilerUnderTest,
    Form,
    Generated,
    Screening,
    SuspectedChange,
    one_for_each_target,
)
from worker.targets.moonbit.identity import functions_with_its_code, is_outside_contract
from worker.targets.moonbit.ir.probes import outputs_by_probe

_PROBE = re.compile(r"^fn (probe_\d+)\(\) -> Unit (\{\n.*?^\}\n)", re.MULTILINE | re.DOTALL)


def _functions_of(bugs: Iterable[Signature]) -> frozenset[str]:
    return frozenset(name for bug in bugs for name in functions_with_its_code(bug))


def _subject_of(case: LibraryCase) -> str:
    return case.call.function.aspect or case.call.function.names[0]


def _for_a_gate(
    new: Screened,
    cases: Sequence[LibraryCase],
    configurations: Sequence[str],
    compiler: CompilerUnderTest,
    baseline: CompilerUnderTest,
    dice: Dice,
) -> tuple[Program, tuple[SuspectedChange, ...]]:
    compilers = BudgetedCompiler(compiler), BudgetedCompiler(baseline)
    old = screen_sample(list(dict.fromkeys((*cases, *new.outputs))), compilers[1], configurations)
    changes = take_changes(new, old, compiler.library)
    drop_contradicted_models(new)
    drop_contradicted_models(old)
    drop_old_faults(new, old)
    if changes and not new.outputs:
        return program_of(['println("no call")'], "no call\n"), changes
    return still_new(program_to_hand_in(new, compilers[0], dice, ()), new, compilers), changes


class Library(Screening):
    revision = 6

    def serves(self, focus: tuple[str, ...]) -> bool:
        return not focus or has_functions_in(focus)

    def search(self, job: Examine, work: MoonBitWork, compiler: CompilerUnderTest) -> Generated:
        dice, budget = Dice(job.seed), BudgetedCompiler(compiler)
        # A gate calls what the baseline has, since only that can have got worse.
        library = (compiler.baseline or compiler).library
        catalogue = catalogue_of(library, _functions_of(bug for bug in job.known if not is_outside_contract(bug)))
        focus = work.generation.focus
        drawn = draw(catalogue, dice, job.seed if job.turn is None else job.turn, job.suspects, focus)
        # A function that fails outside its contract is still tested inside it.
        misused = _functions_of(filter(is_outside_contract, job.known))
        cases = [case for case in drawn.cases if not (_subject_of(case) in misused and case.breach)]
        configurations = one_for_each_target(compiler.configurations, dice)
        screened = screen_sample(cases, budget, configurations)
        # Nothing promises that a call on something giant is quick.
        for case in (each for each in drawn.giants if HANG in screened.outputs.get(each, {}).values()):
            del screened.outputs[case]
        called = {each.function.name for case in screened.outputs for each in calls_in(case.call)}
        calls = Counter(case.call.function for case in screened.outputs)
        judged = sum(case.expected is not None for case in screened.outputs)
        if compiler.baseline:
            program, changes = _for_a_gate(screened, cases, configurations, compiler, compiler.baseline, dice)
        else:
            drop_contradicted_models(screened)
            program, changes = program_to_hand_in(screened, budget, dice, job.known), ()
        handed_in = {name for subject in program.subjects for name in same_code_of(library).group_of(subject)}
        faulty = (case for case in screened.outputs if screened.wrong_on(case))
        names = ((case.call.function.names[0], case.aspects) for case in faulty)
        suspects = {name for name, aspects in names if handed_in.isdisjoint(aspects or [name])}
        facts = GenerationFacts(
            seed=job.seed,
            settings=work.generation,
            revision=self.revision,
            tried=calls.total(),
            judged=judged,
            in_focus=sum(count for function, count in calls.items() if is_function_in_focus(function, focus)),
            called=tuple(sorted(called & catalogue.public)),
            public_functions=len(catalogue.public),
            suspects=tuple(sorted(suspects)),
            notices=tuple(notices_of([*drawn.gaps, *screened.gaps], compiler.toolchain)),
        )
        return Generated((program,), facts, suspected_changes=changes)

    def gaps(self, settings: Generation, compiler: CompilerUnderTest) -> list[Notice]:
        catalogue = catalogue_of((compiler.baseline or compiler).library, frozenset())
        return notices_of([*catalogue.gaps, *unbuildable(catalogue)], compiler.toolchain)

    def form(self, saved: Programs, seed: int, settings: Generation, probe: str | None) -> Form[Any] | None:
        """Return a way to keep one probe of a program of constant calls.

        A faulty call was made small when it was found. Of the constant calls, one is kept.
        """
        (start,) = saved
        if not (start.subjects or _PROBE.search(start.listing)):
            return None

        def keep_one_probe(current: Program, _position: int) -> Iterator[tuple[int, Program]]:
            outputs = outputs_by_probe(current.expected or "")
            for label, body in sorted(_PROBE.findall(current.listing), key=lambda each: each[0] != probe):
                yield 0, replace(one_file(f"fn main {body}"), expected=outputs[label], known=ANSWERED)

        space = Space([[keep_one_probe]], lambda each: (len(each.listing),), lambda each: sha256(each.listing)[:16])
        return Form(start, space, lambda program: (program,), ("characters",))
