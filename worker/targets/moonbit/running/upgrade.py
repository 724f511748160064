"""Run one package on a baseline and on the compiler under test, and repeat what has changed before blaming it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from broker.model.judgements import BUILD, MAIN, Judgement, merged
from broker.model.programs import Program
from broker.model.records import Result
from worker.targets.moonbit.project.packages import entered
from worker.targets.moonbit.project.pieces import without_test_files
from worker.targets.moonbit.project.tests import tests_of
from worker.targets.moonbit.running.chosen_tests import with_only_tests
from worker.targets.moonbit.running.endings import Ending, ending_of, endings_of
from worker.targets.moonbit.running.fitness import as_unsupported, unusable_among
from worker.targets.moonbit.running.runner import Runner
from worker.targets.moonbit.running.two_compilers import as_too_slow, judge_change
from worker.targets.moonbit.toolchains.protocol import Strictness

# A test that fails at random passes nine times on one compiler and fails nine times on the other once in 260,000.
_REPEATS = 8


@dataclass
class _RunsOnCompiler:
    """Every run of one program on one compiler, in one configuration."""

    runner: Runner
    program: Program
    configuration: str
    is_baseline: bool = False
    endings: dict[str, list[Ending]] = field(default_factory=dict)
    slow: set[str] = field(default_factory=set)
    """The subjects that outran their first time limit."""
    skipped: tuple[str, ...] = ()

    def run(self, strictness: Strictness, tests: frozenset[str] | None) -> dict[str, Ending]:
        """Run it once. Whatever runs out of time gets a second try, with a limit that proves a hang."""
        result = self.runner.run_one(self.program, self.configuration, strictness, tests)
        if result.status == "timed-out":
            self.slow.add(MAIN if result.run else BUILD)
            result = self.runner.retry_patiently(self.program, result, strictness)
        result = with_only_tests(result, tests)
        late = {test.name for test in result.tests if test.outcome == "timed-out"}
        self.slow |= late
        self.skipped = result.skipped
        return endings_of(self.program, self._unless_unusable(self.runner.retry_late_tests(self.program, result, late)))

    def repeat(self, subjects: Collection[str], strictness: Strictness = Strictness.AGAIN) -> None:
        again = self.run(strictness, frozenset(subjects) - {BUILD, MAIN})
        for subject in subjects:
            self.endings[subject].append(ending_of(subject, again))

    def _unless_unusable(self, result: Result) -> Result:
        """Take no word from a baseline that builds nothing at all, since every package would then look mended."""
        unusable = unusable_among(self.runner, [result]) if self.is_baseline else {}
        return as_unsupported(result, unusable[result.configuration]) if unusable else result


@dataclass
class UpgradeCheck:
    """One package, with the two compilers to compare."""

    baseline: Runner
    runner: Runner
    tests: frozenset[str] | None
    skipped: dict[str, None] = field(default_factory=dict)
    _confirmed_crashes: set[str] = field(default_factory=set)

    def judge(self, program: Program, configurations: Collection[str]) -> tuple[Judgement, ...]:
        return merged(each for name in configurations for each in self._behind_broken_tests(program, name))

    def _behind_broken_tests(self, program: Program, configuration: str) -> Iterator[Judgement]:
        """Judge the package. If its tests are what the baseline cannot build, also judge its code without them."""
        judged = self._on(program, configuration)
        if judged[BUILD].conclusion in ("fails", "mended") and (bare := without_test_files(program)) != program:
            behind = self._on(bare, configuration) if self.baseline.is_well_typed(bare, configuration) else {}
            judged |= {
                subject: each
                for subject, each in behind.items()
                if each.conclusion == "regression" or (each.conclusion == "passes" and subject != BUILD)
            }
        yield from judged.values()

    def _on(self, program: Program, configuration: str) -> dict[str, Judgement]:
        old = _RunsOnCompiler(self.baseline, program, configuration, is_baseline=True)
        new = _RunsOnCompiler(self.runner, program, configuration)
        before, now = (side.run(Strictness.VERDICT, self.tests) for side in (old, new))
        self.skipped |= dict.fromkeys((*old.skipped, *new.skipped))
        subjects = dict.fromkeys((*before, *now, *self._declared_tests(program, configuration)))
        old.endings = {subject: [ending_of(subject, before)] for subject in subjects}
        new.endings = {subject: [ending_of(subject, now)] for subject in subjects}

        def judged() -> dict[str, Judgement]:
            return {
                name: judge_change(name, configuration, old.endings[name], new.endings[name]) for name in old.endings
            }

        _excuse_slow_runs(old, new)
        changed = [name for name, each in judged().items() if each.conclusion in ("regression", "mended")]
        unbuilt = [name for name in changed if new.endings[name][0].is_of_build and now[BUILD].kind != "works"]
        ran = [name for name in changed if not any(side.endings[name][0].is_of_build for side in (old, new))]
        _repeat_runs(ran, old, new)
        if unbuilt and now[BUILD].kind == "fails":
            new.repeat(unbuilt, self._strictness_to_confirm(now[BUILD]))
        return judged()

    def _declared_tests(self, program: Program, configuration: str) -> list[str]:
        """Name the tests that should have a result, so that one which neither compiler reaches is counted too."""
        declared = (test for each in entered(program, configuration) for test in tests_of(program, each, configuration))
        return [test.name for test in declared if self.tests is None or test.name in self.tests]

    def _strictness_to_confirm(self, failure: Ending) -> Strictness:
        """Ask for a fresh compiler the first time that a crash, or invalid code, is met."""
        if failure.status == "rejected" or failure.cause in self._confirmed_crashes:
            return Strictness.VERDICT
        self._confirmed_crashes.add(failure.cause)
        return Strictness.STRICT


def _excuse_slow_runs(old: _RunsOnCompiler, new: _RunsOnCompiler) -> None:
    """Call nothing a hang that also needed its second try on the other compiler. It may be only a little slower."""
    for late, other in ((old, new), (new, old)):
        for subject, (ending,) in late.endings.items():
            if ending.kind == "hangs" and (BUILD if ending.is_of_build else subject) in other.slow:
                late.endings[subject] = [as_too_slow(ending)]


def _repeat_runs(subjects: list[str], old: _RunsOnCompiler, new: _RunsOnCompiler) -> None:
    """Repeat in turns, so that a clock which ticked between the compilers also ticks between the runs of one."""
    for _ in range(_REPEATS):
        if subjects:
            old.repeat(subjects)
            new.repeat(subjects)
        # Each further run of a hang would cost its whole time limit.
        subjects = [name for name in subjects if not all(each.kind == "hangs" for each in _worse(name, old, new))]


def _worse(subject: str, old: _RunsOnCompiler, new: _RunsOnCompiler) -> list[Ending]:
    return new.endings[subject] if old.endings[subject][0].kind == "works" else old.endings[subject]
