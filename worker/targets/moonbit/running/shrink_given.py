"""The job of reducing a program that a person brought, and confirming the result."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any

from msgspec.structs import replace

from broker.model.messages import GivenReduced, ReduceGiven
from broker.model.programs import Program
from broker.model.records import REFERENCE, Files, Result, Symptom
from broker.model.reductions import Outcome
from worker.context import Context
from worker.pipeline.shrinker import SearchRules
from worker.targets.moonbit.generators.protocol import Form
from worker.targets.moonbit.generators.text_reduction import text_form
from worker.targets.moonbit.reduce import COST_MODEL, OutputMismatch, TextCandidate, conservative_space
from worker.targets.moonbit.reduce.tracing import origins_of
from worker.targets.moonbit.running.call_tests import expects_a_guess
from worker.targets.moonbit.running.preserving import Observe, outcome, still_shows
from worker.targets.moonbit.running.replay import replayed
from worker.targets.moonbit.running.runner import Runner
from worker.targets.moonbit.running.runs import run_all
from worker.targets.moonbit.running.saving import module_files
from worker.targets.moonbit.running.shrink_regression import reduce_regression
from worker.targets.moonbit.running.shrinker import ProgramShrinker
from worker.targets.moonbit.running.slot import warm_toolchain
from worker.targets.moonbit.running.views import view
from worker.targets.moonbit.toolchains.protocol import Strictness

_SELF_EVIDENT = ("compiler-crash", "invalid-artifact")


class _ModuleShrinker(ProgramShrinker[Any]):
    def best_files(self) -> Files:
        """Return the best so far as a module that `moon` can build."""
        return module_files(replace(self.failing, expected=None))


def reduce_given(job: ReduceGiven, context: Context) -> GivenReduced:
    if job.baseline:
        return reduce_regression(job, context)
    program, target = job.program, job.symptom
    if target.status in _SELF_EVIDENT:
        target = replace(target, controls=())
    is_claimed = program.known.passes_its_tests if target.test else program.expected is not None
    is_careful = is_claimed and not target.controls and target.status not in _SELF_EVIDENT
    with _runners(job, context) as runners:
        runner = runners[0]
        claim, form = None, text_form((program,), target)
        if is_careful and not target.test:
            printed = runner.run_one(program, target.configuration, Strictness.SEARCH, frozenset()).stdout
            claim = OutputMismatch(_lines(program.expected), _lines(printed))
        if is_careful:
            # What is expected of a part is worked out from what it prints.
            start = TextCandidate(program if claim else replace(program, expected=None))
            form = Form(start, conservative_space(target, claim), lambda draft: (draft.program,), COST_MODEL)

        shrinker = _ModuleShrinker(
            runners,
            form,
            target,
            SearchRules(job.limit, on_improvement=context.save_checkpoint),
            is_noisy=job.is_noisy,
            judge=partial(_by_claim, claim) if claim else outcome,
            must_stay_well_typed=runner.is_well_typed(program, target.configuration),
        )
        shrinker.run()
        best = _with_expectation(shrinker.failing, target, claim, shrinker.seen)
        results = run_all(runner, (best,), Strictness.STRICT if len(best.files) == 1 else Strictness.VERDICT)
        return GivenReduced(
            program=best,
            replayed=replayed(runner, (best,), results),
            is_confirmed=still_shows(target, best, results),
            stop_reason=shrinker.stop_reason,
            candidates=len(shrinker.search.trials),
            origins=origins_of([step.program for step in shrinker.search.steps]),
        )


@contextmanager
def _runners(job: ReduceGiven, context: Context) -> Iterator[list[Runner]]:
    """Open a runner, with a compiler of its own, for each core that the job may use."""
    with ExitStack() as stack:
        more = [stack.enter_context(closing(context.sibling())) for _ in range(context.cores - 1)]
        yield [Runner(each, warm_toolchain(each, job.plan.toolchain), job.plan) for each in (context, *more)]


def _lines(output: str | None) -> list[str]:
    return [f"{line}\n" for line in (output or "").split("\n")[:-1]]


def _by_claim(claim: OutputMismatch, target: Symptom, program: Program, observe: Observe) -> Outcome:
    expected = claim.for_part(_lines(observe(target.result).stdout))
    return "lost" if expected is None else outcome(target, replace(program, expected="".join(expected)), observe)


def _with_expectation(
    best: Program, target: Symptom, claim: OutputMismatch | None, results: Sequence[Result]
) -> Program:
    """Give the result a right output, if the original said which side is right. A majority might be wrong."""
    by_name = {result.name: result for result in results}
    if claim:
        return replace(best, expected="".join(claim.for_part(_lines(by_name[target.result].stdout)) or ()))
    if expects_a_guess(target):
        return best
    failing = by_name[target.result]
    right = (by_name[name] for name in target.controls if view(by_name[name], None).status == "valid")
    other = next((each.stdout for each in right if each.stdout != failing.stdout), None)
    return replace(best, expected=other) if target.against == REFERENCE and other is not None else best
