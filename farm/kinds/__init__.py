"""A campaign kind says what its orders carry and need."""

from collections.abc import Sequence
from pathlib import Path

from broker.messages import PairWork, Work
from broker.routing import Needs, Offer
from farm.collector.task import Task
from farm.config.campaign import Campaign
from farm.kinds import aotjit, moonbit
from farm.kinds.aotjit import SampleJob


def work_for(campaign: Campaign, offers: Sequence[Offer]) -> Work:
    return aotjit.work_for(campaign, offers) if campaign.kind == "aotjit" else moonbit.work_for(campaign, offers)


def needs_of(work: Work) -> Needs:
    return aotjit.needs_of(work.suite) if isinstance(work, PairWork) else moonbit.needs_of(work)


def in_force(campaign: Campaign, work: Work) -> Campaign:
    return aotjit.in_force(campaign, work) if isinstance(work, PairWork) else moonbit.in_force(campaign, work)


def completed(job: SampleJob, root: Path, task: Task) -> SampleJob:
    """With what it needs beyond its seed."""
    return aotjit.completed(job, job.work, root, task) if isinstance(job.work, PairWork) else job
