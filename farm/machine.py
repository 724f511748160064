"""This machine as a worker, for the commands that run things here."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from broker.address import Address
from broker.errors import FarmError
from broker.routing import Offer
from broker.settings import Plan
from farm.config.campaign import ExecutionSettings
from farm.kinds.moonbit import settle
from farm.report import notices, progress
from worker.context import Context
from worker.offer import make_offer
from worker.settings import WorkerSettings
from worker.toolchains import DEFAULT_NPM, availability, open_toolchain

Where = Address | WorkerSettings
"""A cluster, or this machine."""


def local_offer(settings: WorkerSettings, toolchain: str | None) -> Offer:
    """If the toolchain is not here at all, raises what to install."""
    offer = make_offer(settings, with_moonbit=toolchain is not None)
    if toolchain is None:
        return offer
    family: Literal["moon", "npm"] = "moon" if toolchain == "moon" else "npm"
    if family not in offer.toolchains and not (toolchain == "auto" and offer.toolchains):
        if missing := availability(family, settings.moon_path).missing:
            raise missing[0]
        return local_offer(settings, toolchain)  # Something killed the first probe.
    return offer


def worker_offer(settings: WorkerSettings) -> Offer:
    """A worker that allows programs is of use without MoonBit."""
    try:
        offer = local_offer(settings, "auto")
        if "npm" in offer.toolchains and "moon" not in offer.toolchains:
            prepare_toolchain(DEFAULT_NPM, settings)
    except FarmError as error:
        if settings.moon:
            raise
        if not settings.allowed:
            raise FarmError(
                error.cause, f"{error.cure}\n  for AOT/JIT campaigns, give --allow DIR_OR_PROGRAM"
            ) from None
        notices.say(f"note: {error.cause}, so this worker takes only AOT/JIT campaigns")
        return local_offer(settings, None)
    return offer


def prepare_toolchain(name: str, settings: WorkerSettings) -> None:
    """Here rather than in the worker, where nobody would see the progress bar."""
    with progress.preparation() as report:
        open_toolchain(name, settings.moon_path, report).close()


def settle_here(execution: ExecutionSettings, settings: WorkerSettings) -> Plan:
    plan = settle(execution, [local_offer(settings, execution.toolchain)])
    prepare_toolchain(plan.toolchain, settings)
    return plan


@contextmanager
def run_here(execution: ExecutionSettings, settings: WorkerSettings) -> Iterator[tuple[Plan, Context]]:
    plan = settle_here(execution, settings)
    context = Context(settings.name, settings.moon_path)
    try:
        yield plan, context
    finally:
        context.close()
