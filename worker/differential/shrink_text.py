"""Reduce a program of unknown origin as text. Edited text has no reference, so the backends judge each other."""

from collections.abc import Callable, Sequence

from broker.errors import FarmError
from broker.programs import Program
from broker.records import Result, StopReason, Trial
from broker.settings import Plan
from worker.context import Context
from worker.differential.execute import Runner
from worker.differential.judge import host_error
from worker.differential.shrinker import Shrinker
from worker.differential.steadiness import without_noise
from worker.differential.symptoms import symptoms_of
from worker.differential.target import still_shows
from worker.sources.as_text import text_form
from worker.toolchains.protocol import Rigour


class TextReduction:
    """Of the gravest symptom. `best` is there to be read even after an interruption."""

    def __init__(self, program: Program, plan: Plan, context: Context) -> None:
        """Runs the program, and raises FarmError unless it fails."""
        self.best = program
        self._runner = Runner(context, context.toolchain(plan.toolchain), plan)
        results = self._runner.run_all((program,), Rigour.VERDICT)
        self._is_noisy = any(result.repeat for result in results)
        if not (symptoms := symptoms_of(without_noise(results) or results, program)):
            raise _nothing_to_reduce(results)
        self.target = symptoms[0]

    def shrink(self, limit: int, on_improvement: Callable[[int], None]) -> tuple[StopReason, int]:
        """Why it stopped. That and `on_improvement` come with the number of candidates tried."""

        def keep(best: Program, trials: Sequence[Trial]) -> None:
            self.best = best
            on_improvement(len(trials))

        shrinker = Shrinker(
            self._runner,
            text_form((self.best,)),
            self.target,
            limit=limit,
            is_noisy=self._is_noisy,
            on_improvement=keep,
        )
        return shrinker.run(), len(shrinker.search.trials)

    def confirm(self) -> bool:
        return still_shows(self.target, self.best, self._runner.run_all((self.best,), Rigour.STRICT))


def _nothing_to_reduce(results: Sequence[Result]) -> FarmError:
    if any(result.repeat for result in results):
        return FarmError(
            "nothing to reduce: its output varies between runs", "take out what prints the time or random values"
        )
    if error := host_error(results):
        return FarmError(f"the program could not be run: {error}", "run `farm doctor`")
    if all(result.status == "valid" for result in results):
        return FarmError(
            "nothing to reduce: every configuration prints the same",
            "it takes a crash, or configurations that disagree; try --set execution.configurations=all",
        )
    statuses = ", ".join(f"{result.name}: {result.status}" for result in results)
    return FarmError(
        f"nothing to reduce: no failure is clearly the compiler's ({statuses})",
        "run `farm replay` on the file to see what each configuration says",
    )
