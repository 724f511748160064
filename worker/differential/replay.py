"""Given programs through a plan, in fresh compilers."""

from broker.messages import Replay, Replayed
from worker.context import Context
from worker.differential.evidence import gather
from worker.differential.execute import Runner
from worker.toolchains.protocol import Rigour


def replay(job: Replay, context: Context) -> Replayed:
    runner = Runner(context, context.toolchain(job.plan.toolchain), job.plan)
    evidence = gather(runner, job.programs, runner.run_all(job.programs, Rigour.STRICT), "replay")
    return Replayed(
        evidence=evidence.folder,
        attempts=tuple(evidence.attempts.values()),
        comparison=evidence.comparison,
        finding=evidence.finding,
        files=evidence.files,
    )
