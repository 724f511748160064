"""The worker as a function from a job to its answer. It needs no broker, so `farm replay` calls it too."""

import logging

from broker.errors import FarmError, Unfit
from broker.messages import (
    Answer,
    Declined,
    Examine,
    Failed,
    Job,
    MoonBitWork,
    Reduce,
    Replay,
    Replayed,
    ReplayPair,
    Survey,
)
from worker.aotjit import jobs as pairs
from worker.context import Abandoned, Context
from worker.differential.evidence import gather
from worker.differential.examine import examine
from worker.differential.execute import Runner
from worker.differential.shrink import reduce_case
from worker.survey import check_revision, survey
from worker.toolchains.protocol import Rigour

log = logging.getLogger(__name__)


def perform(job: Job, context: Context) -> Answer:
    """Raises only Abandoned: one job's error must not stop the others."""
    try:
        return _perform(job, context)
    except Unfit as error:
        return Declined(cause=error.cause, cure=error.cure)
    except FarmError as error:
        return Failed(cause=error.cause, cure=error.cure)
    except Abandoned:
        raise
    except Exception as error:
        log.exception("a job failed")
        return Failed(cause=f"internal error: {error!r:.500}", cure="this is a bug in moonfarm; please report it")


def _perform(job: Job, context: Context) -> Answer:
    if isinstance(job, Replay):
        return _replay(job, context)
    if isinstance(job, ReplayPair):
        return pairs.replay(job, context)
    work = job.work
    if isinstance(work, MoonBitWork):
        check_revision(work)
    match job:
        case Survey():
            return survey(work, context) if isinstance(work, MoonBitWork) else pairs.survey(work, context)
        case Examine():
            return examine(job, work, context) if isinstance(work, MoonBitWork) else pairs.examine(job, work, context)
        case Reduce():
            return (
                reduce_case(job, work, context) if isinstance(work, MoonBitWork) else pairs.reduce(job, work, context)
            )


def _replay(job: Replay, context: Context) -> Replayed:
    runner = Runner(context, context.toolchain(job.plan.toolchain), job.plan)
    evidence = gather(runner, job.subject, runner.run_all(job.subject, Rigour.STRICT), "replay")
    return Replayed(
        evidence=evidence.folder,
        attempts=tuple(evidence.attempts.values()),
        comparison=evidence.comparison,
        finding=evidence.finding,
        files=evidence.files,
    )
