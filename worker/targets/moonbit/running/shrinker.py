"""Shrink one symptom of a program from any source, without letting it become another bug."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from msgspec.structs import replace

from broker.errors import stop_if_spoiled
from broker.model.programs import Program, Programs
from broker.model.records import Files, Result, Signature, Symptom, split_name
from broker.model.reductions import Outcome
from worker.pipeline.shrinker import Candidates, SearchRules, Shrinker
from worker.targets.moonbit.generators.protocol import Form
from worker.targets.moonbit.identity import is_same_bug, manner
from worker.targets.moonbit.ir.probes import outputs_by_probe
from worker.targets.moonbit.running.judge import host_error
from worker.targets.moonbit.running.preserving import Observe, exact_outcome, outcome, still_shows, with_one_control
from worker.targets.moonbit.running.runner import Runner
from worker.targets.moonbit.running.runs import repeated, run_all
from worker.targets.moonbit.running.saving import listing_files
from worker.targets.moonbit.running.steadiness import in_doubt, without_noise
from worker.targets.moonbit.running.symptoms import signatures_of
from worker.targets.moonbit.toolchains.protocol import Strictness

_TRIAL_ROUNDS = 2

T = TypeVar("T")
Test = Callable[[Program, Observe], Outcome]


Judge = Callable[[Symptom, Program, Observe], Outcome]


class ProgramShrinker(Shrinker[T, Programs, Result]):
    """Its search is hasty at first, and becomes strict only if that has led it astray."""

    def __init__(
        self,
        runners: Sequence[Runner],
        form: Form[T],
        symptom: Symptom,
        rules: SearchRules[Any],
        *,
        is_noisy: bool = False,
        judge: Judge = outcome,
        must_stay_well_typed: bool = False,
    ) -> None:
        """Each runner tries one candidate at a time."""
        self._runner, self._tidy = runners[0], form.tidy
        self._idle = SimpleQueue[Runner]()
        for runner in runners:
            self._idle.put(runner)
        self._pool = ThreadPoolExecutor(len(runners))
        self._is_noisy = is_noisy
        self._hasty_test = partial(judge, with_one_control(symptom))
        self._must_stay_well_typed = must_stay_well_typed
        candidates = Candidates(form.start, form.space, form.programs, form.cost_model)
        map_tests = self._pool.map if len(runners) > 1 else map
        super().__init__(symptom, candidates, rules, width=len(runners), map_tests=map_tests)

    @property
    def best(self) -> Programs:
        return tuple(map(self._tidy, super().best)) if self._tidy else super().best

    @property
    def failing(self) -> Program:
        """The member of the best that fails."""
        return next(program for program in self.best if program.member == self.symptom.member)

    def run(self, known: Sequence[Signature] = ()) -> None:
        with self._pool:
            super().run()
            if stricter := self._stricter_test(known):
                self.stop_reason = self.search.run(self.trial_by(partial(self._try, stricter)))
                self.seen = self.observe_best()

    def test(self, program: Programs) -> Outcome:
        return self._try(self._hasty_test, program)

    def observe_best(self) -> Sequence[Result]:
        results = run_all(self._runner, self.best, Strictness.VERDICT)
        if self._tidy and not still_shows(with_one_control(self.symptom), self.failing, results):
            self._tidy = None  # The bug may turn on the layout.
            return self.observe_best()
        return results

    def is_confirmed_by(self, seen: Sequence[Result]) -> bool:
        return still_shows(self.symptom, self.failing, seen)

    def best_files(self) -> Files:
        return listing_files(self.failing)

    def _stricter_test(self, known: Sequence[Signature]) -> Test | None:
        """Return a test to search with again, if the best has broken a control or turned into a known bug."""
        if not self.is_confirmed_by(self.seen):
            has_broken_a_control = still_shows(with_one_control(self.symptom), self.failing, self.seen)
            return partial(outcome, self.symptom) if has_broken_a_control else None
        signature = signatures_of(self.symptom.signature, self.seen, self.failing)[0]
        is_wrong_output = self.symptom.against is not None and self.failing.expected is not None
        if not (is_wrong_output and any(is_same_bug(other, signature) for other in known)):
            return None
        by_name = {result.name: result for result in self.seen}
        tests = (partial(exact_outcome, self.symptom, how) for how in (None, self._first_manner()))
        return next((test for test in tests if test(self.failing, by_name.__getitem__) == "lost"), None)

    def _try(self, test: Test, programs: Programs) -> Outcome:
        runner = self._idle.get()
        try:
            return self._try_on(runner, test, programs)
        finally:
            self._idle.put(runner)

    def _try_on(self, runner: Runner, test: Test, programs: Programs) -> Outcome:
        if self._must_stay_well_typed and not runner.is_well_typed(programs[0], self.symptom.configuration):
            return "lost"
        # An engine refuses the artifact of a package's tests only when it is asked to run one.
        tests = None if self.symptom.test or self.symptom.status == "invalid-artifact" else frozenset[str]()
        members, seen = {program.member: program for program in programs}, dict[str, Result]()
        run = partial(runner.run_one, strictness=Strictness.SEARCH, tests=tests, is_hasty=self.symptom.status == "hang")

        def observe(name: str) -> Result:
            member, configuration = split_name(name)
            if name not in seen:
                seen[name] = run(members[member], configuration)
                if seen[name].status == "host-error":
                    # If the best still runs, the trouble has passed or is the candidate's own.
                    stop_if_spoiled(host_error([run(self.failing, configuration)]))
                    seen[name] = run(members[member], configuration)
            return seen[name]

        first = test(programs[0], observe)
        if first != "kept" or not (doubts := in_doubt(programs[0], list(seen.values()))):
            return first
        results = list(seen.values())
        for _ in range(_TRIAL_ROUNDS):
            results = [repeated(runner, members[result.member], result, doubts) for result in results]
        has_varied = any(result.repeat for result in results)
        if has_varied and not self._is_noisy:
            return "lost"
        if self.symptom.test and test(programs[0], {result.name: result for result in results}.__getitem__) != "kept":
            return "lost"
        # While the best still prints noise, its other lines must keep the failure.
        if (steady := without_noise(results)) is None:
            return "lost"
        seen.update((result.name, result) for result in steady)
        if (second := test(programs[0], observe)) == "kept":
            self._is_noisy = has_varied
        return second

    def _first_manner(self) -> str:
        """Say in what manner the failing probe of the original program is wrong."""
        original, probe = self.candidates.program_of(self.candidates.start), self.symptom.probe
        program = next(each for each in original if each.member == self.symptom.member)

        def part(output: str | None) -> str:
            return outputs_by_probe(output or "").get(probe, "") if probe else output or ""

        result = self._runner.run_one(program, self.symptom.configuration, Strictness.SEARCH)
        run = result.run and replace(result.run, stdout=part(result.stdout))
        return manner(replace(result, run=run), part(program.expected))
