"""Where a replay runs: in this process, or on a cluster's worker."""

from contextlib import ExitStack

from msgspec.structs import replace

from broker.address import Address
from broker.errors import FarmError
from broker.messages import Answer, Replay, ReplayPair
from broker.routing import Offer, why_none_fits
from broker.settings import Plan
from farm.config.campaign import ExecutionSettings
from farm.coordinator.cluster import remote_cluster
from farm.coordinator.dispatcher import Dispatcher
from farm.kinds import aotjit, moonbit
from farm.machine import Where, settle_here
from worker.context import Context
from worker.jobs import perform
from worker.settings import WorkerSettings


class Here(ExitStack):
    def __init__(self, settings: WorkerSettings) -> None:
        super().__init__()
        self._settings = settings
        self._context = Context(settings.name, settings.moon_path)
        self._plans: dict[ExecutionSettings, Plan] = {}
        self.callback(self._context.close)

    def settle(self, execution: ExecutionSettings) -> Plan:
        if execution not in self._plans:
            self._plans[execution] = settle_here(execution, self._settings)
        return self._plans[execution]

    def perform(self, job: Replay | ReplayPair) -> Answer:
        return perform(job, self._context)


class OnCluster(ExitStack):
    def __init__(self, address: Address, worker: str | None = None) -> None:
        """With no name, any worker that fits."""
        super().__init__()
        self._cluster = self.enter_context(remote_cluster(address))
        self._worker = worker

    def settle(self, execution: ExecutionSettings) -> Plan:
        return moonbit.settle(execution, self._offers())

    def perform(self, job: Replay | ReplayPair) -> Answer:
        needs = moonbit.plan_needs(job.plan) if isinstance(job, Replay) else aotjit.needs_of(job.suite)
        if told := why_none_fits(self._offers(), needs):
            raise FarmError(f"no worker can run this: {told}", "`farm status` shows what each can run")
        with Dispatcher(self._cluster, "replay", replace(needs, worker=self._worker)) as dispatcher:
            return dispatcher.ask(job)

    def _offers(self) -> list[Offer]:
        offers = self._cluster.link.offers()
        if chosen := [offer for offer in offers if self._worker in (None, offer.name)]:
            return chosen
        named = f" named `{self._worker}`" if self._worker else ""
        others = f", or name one of {', '.join(offer.name for offer in offers)}" if offers else ""
        raise FarmError(f"{self._cluster.link.address} has no worker{named}", f"start it with `farm worker`{others}")


Place = Here | OnCluster


def open_place(where: Where) -> Place:
    return OnCluster(where) if isinstance(where, Address) else Here(where)
