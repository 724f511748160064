"""Reduce a program of unknown origin as text. Edited text has no reference, so the backends judge each other."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from broker.errors import FarmError
from broker.messages import Source, Subject
from broker.records import Result, StopReason, Symptom
from broker.settings import Plan
from worker.context import Context
from worker.differential.execute import Runner
from worker.differential.judge import host_error
from worker.differential.shrink import try_candidate
from worker.differential.symptoms import symptoms_of
from worker.differential.target import still_shows
from worker.reduce.search import Search
from worker.reduce.text import space_around
from worker.toolchains.protocol import Rigour


def text_subject(text: str) -> Subject:
    return Subject(sources=(Source(text=text),), expected=None, protocol="text-v1", known_valid=False)


def text_symptoms(text: str, results: Sequence[Result]) -> list[Symptom]:
    """The gravest first. Controls that a second bug sets at odds are left out, or no candidate could be kept."""
    printed = {result.name: result.stdout for result in results}
    return [
        replace(found, controls=tuple(name for name in found.controls if printed[name] == printed[found.controls[0]]))
        for found in symptoms_of(results, text_subject(text))
    ]


class TextReduction:
    """Of the gravest symptom. `best` is there to be read even after an interruption."""

    def __init__(self, text: str, plan: Plan, context: Context) -> None:
        """Runs the program, and raises FarmError unless it fails."""
        self.best = text if text.endswith("\n") else f"{text}\n"
        self._runner = Runner(context, context.toolchain(plan.toolchain), plan)
        results = self._runner.run_all(text_subject(self.best), Rigour.VERDICT)
        if not (symptoms := text_symptoms(self.best, results)):
            raise _nothing_to_reduce(results)
        self.target = symptoms[0]

    def shrink(self, limit: int, on_improvement: Callable[[int], None]) -> tuple[StopReason, int]:
        """Why it stopped. That and `on_improvement` come with the number of candidates tried."""

        def keep(search: Search[str]) -> None:
            self.best = search.best
            on_improvement(len(search.trials))

        search = Search(
            self.best,
            space_around(self.best),
            lambda text: try_candidate(self._runner, self.target, text_subject(text)),
            limit=limit,
            on_improvement=keep,
        )
        return search.run(), len(search.trials)

    def confirm(self) -> bool:
        subject = text_subject(self.best)
        return still_shows(self.target, subject, self._runner.run_all(subject, Rigour.STRICT))


def _nothing_to_reduce(results: Sequence[Result]) -> FarmError:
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
