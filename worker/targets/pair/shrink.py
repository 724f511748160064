"""Shrink a mismatch: a source and its passes, or a listed case's stdin and arguments."""

import dataclasses
from collections.abc import Sequence

from msgspec.structs import replace

from broker.errors import stop_if_spoiled
from broker.model.pairs import Specimen
from broker.model.records import Files, Symptom
from broker.model.reductions import Outcome
from worker.pipeline.observe import observe
from worker.pipeline.shrinker import SearchRules, Shrinker
from worker.targets.pair import evidence, judge
from worker.targets.pair.problems import Refusal
from worker.targets.pair.runner import PairRun, PairRunner
from worker.targets.pair.runs import PairRuns
from worker.targets.pair.spaces import PairCandidate, candidates_of

# Cutting code makes many endless loops, and each would cost the campaign's whole timeout.
_SLOWER_AT_MOST = 10
_LEAST_TRIAL_MS = 500


class PairShrinker(Shrinker[PairCandidate, Specimen, PairRun]):
    def __init__(self, runner: PairRunner, specimen: Specimen, symptom: Symptom, rules: SearchRules[Specimen]) -> None:
        needs_right_output = symptom.signature.message.startswith(judge.BOTH_WRONG)
        super().__init__(symptom, candidates_of(specimen, runner.suite, needs_right_output=needs_right_output), rules)
        self._runner = runner
        original = runner.run(specimen)
        if original.has_one_late_side and symptom.signature.kind != "hang":
            runner = runner.patient()
            original = runner.run(specimen)
        self._hasty = _with_short_limit(runner, original)

    def test(self, program: Specimen) -> Outcome:
        runs = PairRuns(self._hasty, program, "search")
        try:
            (ran,) = runs.first()
            for _ in range(runs.repeats_needed([ran]) if self._fails_alike(ran, program) else 0):
                ran = runs.repeat(ran)
            if ran.error:
                # If the best still runs, the trouble is the candidate's own.
                stop_if_spoiled(self._runner.run(self.best).error)
                return "undetermined"
            # Validation goes last: it may run the candidate, and only the hasty runner gives up early on a loop.
            is_kept = not ran.variation and self._fails_alike(ran, program) and not self._runner.invalidity(program)
            return "kept" if is_kept else "lost"
        except Refusal:
            return "undetermined"

    def observe_best(self) -> Sequence[PairRun]:
        return observe(PairRuns(self._runner, self.best, "best"))

    def is_confirmed_by(self, seen: Sequence[PairRun]) -> bool:
        (ran,) = seen
        is_same_failure = ran.finding == self.symptom.signature.kind and self._fails_alike(ran, self.best)
        return is_same_failure and not self._runner.invalidity(self.best)

    def best_files(self) -> Files:
        return dict([evidence.subject_file("main", self.best, self._runner.suite)])

    def _fails_alike(self, ran: PairRun, specimen: Specimen) -> bool:
        wanted, found = self.symptom.signature, judge.failure(ran.builds, ran.row)
        own = found and judge.signature(*found, specimen, ran.row)
        if not own or own.message != wanted.message:
            return False
        return specimen.expected is None or own.configurations == wanted.configurations


def _with_short_limit(runner: PairRunner, original: PairRun) -> PairRunner:
    finished = [side for side in (original.row.aot, original.row.jit) if not side.timed_out] if original.row else []
    enough = max([_LEAST_TRIAL_MS, *(_SLOWER_AT_MOST * side.duration_ms for side in finished)])
    suite = replace(runner.suite, timeout_ms=min(runner.suite.timeout_ms, enough), grace_ms=0)
    return dataclasses.replace(runner, suite=suite)
