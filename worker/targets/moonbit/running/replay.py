"""Given programs through a plan. A single file gets fresh compilers."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import product
from multiprocessing.pool import ThreadPool
from queue import SimpleQueue

from msgspec.structs import replace

from broker.model.judgements import BUILD, Judgement
from broker.model.messages import Checkpoint, MoonBitWork, PackageReplayed, Replay, Replayed, ReplayPackage
from broker.model.programs import Program, Programs
from broker.model.records import Result
from broker.model.settings import Generation
from worker.context import Context
from worker.pipeline.observe import observe
from worker.targets.moonbit.project.packages import entered, left_out
from worker.targets.moonbit.project.pieces import tests_named
from worker.targets.moonbit.running.backends import compare_backends
from worker.targets.moonbit.running.chosen_tests import with_only_tests
from worker.targets.moonbit.running.evidence import gather
from worker.targets.moonbit.running.fitness import as_unsupported, unusable_among
from worker.targets.moonbit.running.runner import Runner, runners_for
from worker.targets.moonbit.running.runs import ProgramRuns
from worker.targets.moonbit.running.slot import warm_toolchain
from worker.targets.moonbit.running.upgrade import UpgradeCheck
from worker.targets.moonbit.toolchains.protocol import Strictness

# Below this, starting another compiler takes longer than the builds that it would take over.
_CHARACTERS_WORTH_A_SECOND_COMPILER = 50_000


@dataclass
class _ReplayRuns(ProgramRuns):
    """It says what it is doing, may run only some tests, and shares a large project's configurations among cores."""

    tests: frozenset[str] | None = None

    def once_each(self) -> list[Result]:
        steps = list(product(self.programs, self.runner.plan.configurations))
        done: list[Result] = []
        idle: SimpleQueue[Runner] = SimpleQueue()

        def run(program: Program, configuration: str) -> Result:
            runner = idle.get()
            self._say(f"building and running on {configuration} ({len(done)} of {len(steps)} done)")
            try:
                is_hasty = any(each.status == "timed-out" for each in done)
                result = runner.run_one(program, configuration, self.strictness, self.tests, is_hasty=is_hasty)
            finally:
                idle.put(runner)
            done.append(result)
            return with_only_tests(result, self.tests)

        is_large = sum(map(len, self.programs[0].files.values())) > _CHARACTERS_WORTH_A_SECOND_COMPILER
        cores = min(self.runner.context.cores, len(steps)) if is_large else 1
        idle.put(self.runner)
        if cores == 1:
            return [run(*step) for step in steps]
        with ExitStack() as stack:
            for _ in range(cores - 1):
                context, plan = stack.enter_context(closing(self.runner.context.sibling())), self.runner.plan
                idle.put(Runner(context, warm_toolchain(context, plan.toolchain), plan))
            # Unlike an executor's, this pool's threads do not make Ctrl-C wait for them.
            return stack.enter_context(ThreadPool(cores)).starmap(run, steps, chunksize=1)

    def second_try(self, late: Result) -> Result:
        self._say(f"giving {late.configuration} more time")
        return with_only_tests(super().second_try(late), self.tests)

    def repeat(self, run: Result) -> Result:
        self._say(f"repeating what differs on {run.configuration}, to see whether it varies by itself")
        return super().repeat(run)

    def _say(self, step: str) -> None:
        self.runner.context.save_checkpoint(Checkpoint({}, (), step))


def replay(job: Replay, context: Context) -> Replayed:
    runner = Runner(context, warm_toolchain(context, job.plan.toolchain), job.plan)
    # A project has a link for each package's tests, and each would take seconds in a cold compiler.
    strictness = Strictness.STRICT if job.is_strict and len(job.programs[0].files) == 1 else Strictness.VERDICT
    results = observe(_ReplayRuns(runner, job.programs, strictness, tests=_chosen_tests(job.programs[0], job.test)))
    unusable = unusable_among(runner, results)
    working = tuple(name for name in job.plan.configurations if name not in unusable)
    if job.may_leave_out and len(working) > 1:
        runner = Runner(context, runner.toolchain, replace(job.plan, configurations=working))
        kept = [result for result in results if result.configuration in working]
        return replace(replayed(runner, job.programs, kept), left_out=unusable)
    return replayed(runner, job.programs, _marked(results, unusable))


def replayed(runner: Runner, programs: Programs, results: Sequence[Result]) -> Replayed:
    evidence, attempts = gather(runner, programs, results, "replay")
    return Replayed(
        evidence=evidence.folder,
        attempts=attempts,
        comparison=evidence.comparison,
        finding=evidence.finding,
        files=evidence.files,
    )


def replay_package(job: ReplayPackage, context: Context) -> PackageReplayed:
    """Judge one package: against the baseline if there is one, and otherwise its configurations against each other."""
    program, asked = job.program, job.plan.configurations
    plan = replace(job.plan, configurations=tuple(name for name in asked if entered(program, name)))
    work = MoonBitWork(
        generation=Generation(),
        plan=plan,
        compiler=job.compiler,
        baseline=job.baseline,
        baseline_compiler=job.baseline_compiler,
    )
    runner, baseline = runners_for(work, context)
    tests, skipped = _chosen_tests(program, job.test), [line for name in asked for line in left_out(program, name)]
    judgements: tuple[Judgement, ...]
    if not plan.configurations:
        why = "it supports none of the configurations"
        judgements = (Judgement(conclusion="unknown", cause=why, now=why, subjects=(BUILD,), configurations=asked),)
    elif baseline:
        check = UpgradeCheck(baseline, runner, tests)
        judgements = check.judge(program, plan.configurations)
        skipped += check.skipped
    else:
        results = observe(_ReplayRuns(runner, (program,), Strictness.VERDICT, tests=tests))
        judgements = compare_backends(program, _marked(results, unusable_among(runner, results)))
        skipped += [line for result in results for line in result.skipped]
    return PackageReplayed(
        compiler=runner.toolchain.compiler,
        baseline_compiler=baseline.toolchain.compiler if baseline else None,
        judgements=judgements,
        skipped=tuple(dict.fromkeys(skipped)),
    )


def _chosen_tests(program: Program, text: str | None) -> frozenset[str] | None:
    return None if text is None else tests_named(program, text)


def _marked(results: Sequence[Result], unusable: dict[str, str]) -> list[Result]:
    return [as_unsupported(r, unusable[r.configuration]) if r.configuration in unusable else r for r in results]
