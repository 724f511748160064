"""Run a replayable again, and append the new evidence to its case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from broker.errors import FarmError
from broker.messages import Failed, Replay, Replayed
from broker.records import Result
from farm.collector import folder
from farm.collector.summary import exit_status
from farm.config.load import override_execution
from farm.machine import run_here
from farm.replay.saved import Replayable
from worker.differential.examine import host_error
from worker.jobs import perform
from worker.settings import WorkerSettings


@dataclass(frozen=True)
class Rerun:
    saved: Replayable
    replayed: Replayed

    @property
    def results(self) -> list[Result]:
        pairs = zip(self.saved.subject.sources, self.replayed.attempts, strict=True)
        return [replace(result, member=source.member) for source, attempt in pairs for result in attempt.results]

    @property
    def exit_status(self) -> int:
        verdict = self.replayed.comparison.verdict
        return exit_status(host_error(self.results) is not None, verdict == "difference", verdict == "incomplete")

    def version_notes(self) -> Iterator[str]:
        for name, now in self.replayed.attempts[0].versions.items():
            then = (self.saved.versions or {}).get(name)
            if now is None:
                yield f"the version of {name} is unknown"
            elif then not in (None, now):
                yield f"{name} has changed since this was saved: it was {then}, and is {now}"

    def append_to_case(self) -> None:
        if self.saved.case:
            folder.save_all(self.saved.case, self.replayed.files)


def rerun(saved: Replayable, overrides: Sequence[str], settings: WorkerSettings) -> Rerun:
    with run_here(override_execution(saved.execution, overrides), settings) as (plan, context):
        answer = perform(Replay(plan=plan, subject=saved.subject), context)
    if isinstance(answer, Failed):
        raise FarmError(answer.cause, answer.cure)
    assert isinstance(answer, Replayed)
    return Rerun(saved, answer)
