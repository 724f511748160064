"""Get exactly one answer to each job, from workers and a broker that may fail at any time."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.messages import (
    HEARTBEAT_SECONDS,
    Answer,
    Checkpoint,
    Declined,
    Examine,
    Examined,
    Failed,
    Heartbeat,
    Job,
    Order,
    Reduce,
    Reply,
)
from broker.model.routing import Needs, Offer, new_token, order_queue, shortfall
from broker.transport.link import BrokerDown, CampaignAnnouncement, CampaignStatus
from farm.cluster import Cluster
from farm.cluster.health import WorkerHealth
from farm.cluster.leases import LAPSE_SECONDS, MAX_STARTS, WINDOW_PER_SLOT, Lease, Leases

log = logging.getLogger(__name__)
AnswerCheck = Callable[[Job, Answer | Checkpoint], bool]

_IDLE_SECONDS = 0.02
_REPLIES_AT_ONCE = 400
_LONGEST_CAUSE = 1000


@dataclass(frozen=True)
class JobUpdate:
    """A job's answer, or a checkpoint of its progress, with the worker that sent it and how often it was started."""

    job: Job
    body: Answer | Checkpoint
    worker: str | None
    starts: int


def fault_of(body: Answer | Checkpoint) -> str | None:
    """Return what kept this answer's job from running properly, with the cure if it is known."""
    if isinstance(body, Failed):
        return f"{body.cause}; {body.cure}"
    return body.sample.error if isinstance(body, Examined) else None


class Dispatcher:
    """Sends a campaign's jobs to the workers that can run them, and sends again those that get lost."""

    def __init__(self, cluster: Cluster, campaign: str, needs: Needs, *, installs_whole: bool = True) -> None:
        self.needs = needs
        self._installs_whole = installs_whole
        self.waiting_for: str | None = None
        self.status: Callable[[], CampaignStatus] = CampaignStatus
        self._cluster = cluster
        self._link = cluster.link
        self._announcement = CampaignAnnouncement(id=new_token(), campaign=campaign)
        self._leases: Leases[Job] = Leases()
        self._health = WorkerHealth()
        self._workers: dict[str, Offer] = {}
        self._declines: dict[str, tuple[str, Declined]] = {}
        self._workers_with_queues: set[str] = set()
        self._refreshed_at = float("-inf")

    def __enter__(self) -> Self:
        self._cluster.location.prepare(self.needs.toolchain, is_whole=self._installs_whole)
        if self.needs.also:
            self._cluster.location.prepare(self.needs.also.toolchain)
        return self

    def __exit__(self, *_exception: object) -> None:
        with suppress(FarmError):
            self._link.withdraw(self._announcement)
            self._link.sweep()

    @property
    def slots(self) -> int:
        return sum(self._slots_by_worker().values())

    @property
    def room(self) -> int:
        """Return how many more jobs may be submitted now.

        A long order takes its slot's whole window, so that the next one finds no queue of seeds before it.
        """
        running = sum(lease.is_long and lease.worker is not None for lease in self._leases)
        return self.slots * WINDOW_PER_SLOT - len(self._leases) - running * (WINDOW_PER_SLOT - 1)

    @property
    def free_slots(self) -> int:
        return self.slots - len(self._leases)

    @property
    def is_working(self) -> bool:
        """Return whether some worker is running an order, and sending its heartbeats."""
        return self.waiting_for is None and any(lease.has_started for lease in self._leases)

    @property
    def is_idle(self) -> bool:
        return not self._leases

    @property
    def declined(self) -> dict[str, str]:
        """Return the name of each worker that has refused the campaign, with its reason."""
        return {name: answer.cause for name, answer in self._declines.values()}

    def require(self, needs: Needs) -> None:
        self.needs, self._refreshed_at = needs, float("-inf")

    def submit(self, job: Job, near: str | None = None, *, is_long: bool = False) -> None:
        """Queue a job. `near` names the worker that should take it, for as long as that one is there."""
        if near and not self._workers:
            with suppress(BrokerDown):
                self._refresh_workers()
        preferred = frozenset(token for token, offer in self._workers.items() if offer.name == near)
        self._leases.add(job, preferred, is_long=is_long)

    def give_up(self, failure: Failed) -> Iterator[JobUpdate]:
        """Answer every open order with this failure."""
        for lease in list(self._leases):
            self._leases.finish(lease.id)
            yield JobUpdate(lease.job, failure, None, lease.starts + lease.retries)

    def ask(self, job: Job, on_progress: Callable[[Checkpoint], None] = lambda _: None) -> Answer:
        """Run one job, such as a survey or a replay, and wait for its answer. A failure is raised."""
        self.submit(job)
        while (answer := self.answer(on_progress)) is None:
            pass
        return answer

    def answer(self, on_progress: Callable[[Checkpoint], None] = lambda _: None) -> Answer | None:
        """Poll once for the answer to the only open job. A failure is raised."""
        for update in self.poll():
            if isinstance(update.body, Failed):
                raise FarmError(update.body.cause, update.body.cure)
            if not isinstance(update.body, Checkpoint):
                return update.body
            on_progress(update.body)
        self._stop_if_all_decline()
        if self.waiting_for:
            self._cluster.location.reporter.waiting(self.waiting_for)
        return None

    def poll(
        self, refresh: Callable[[Job], Job] = lambda job: job, is_valid_answer: AnswerCheck = lambda *_: True
    ) -> Iterator[JobUpdate]:
        """Send what can go, and yield what has come. If nothing has, sleep briefly.

        `refresh` brings a job up to date each time that it goes out. An answer that is not sound is dropped, and its
        order stays open.
        """
        try:
            if time.monotonic() - self._refreshed_at >= (HEARTBEAT_SECONDS if self._workers else 0.1):
                self._refresh_workers()
            self._send(refresh)
            for count in range(_REPLIES_AT_ONCE):
                reply = self._link.next_reply(self._announcement.id)
                if reply is None:
                    # Only now: a heartbeat that is waiting in the queue has not lapsed.
                    yield from self._expire()
                    time.sleep(0 if count else _IDLE_SECONDS)
                    break
                yield from self._receive(reply, is_valid_answer)
        except BrokerDown as error:
            self.waiting_for = f"the broker ({error.cause})"
            self._refreshed_at = float("-inf")
            time.sleep(0.5)

    def _stop_if_all_decline(self) -> None:
        if self._declines and not self._workers:
            reasons = "; ".join(f"{name}: {reason}" for name, reason in self.declined.items())
            raise FarmError(f"no worker can run this: {reasons}", next(iter(self._declines.values()))[1].cure)

    def _refresh_workers(self) -> None:
        """Announce the campaign, read the workers' offers, and look at their queues."""
        self._cluster.check_alive()
        self._link.announce(
            replace(self._announcement, status=self.status(), waiting_for=self.waiting_for, set_aside=self._set_aside())
        )
        now = time.monotonic()
        if self._was_away(now):
            self._leases.forgive_silence(now)
        self._refreshed_at = now
        offers = self._link.offers()
        self._workers = {offer.id: offer for offer in offers if not self._shortfall(offer)}
        usable = self._workers.keys() - self._set_aside().keys()
        self.waiting_for = None if usable else self._describe_absence(offers)
        is_embedded = self._link.address.folder is not None
        if is_embedded and offers and not self._workers:  # No other worker can join an embedded run.
            self._stop_if_all_decline()
            raise FarmError(
                f"this machine {self._shortfall(offers[0])}", "give --broker, for a cluster that can run it"
            )
        self._check_queues(offers, now)

    def _check_queues(self, offers: list[Offer], now: float) -> None:
        """Discard the queues of workers that are gone, and note which orders are no longer in a queue."""
        for gone in self._workers_with_queues - {offer.id for offer in offers}:
            self._link.discard(order_queue(gone))
            self._workers_with_queues.discard(gone)
        for worker in {lease.worker for lease in self._leases if lease.worker and lease.heard_at is None}:
            if not self._link.queued_for(worker):
                self._leases.left_queue(worker, now)

    def _shortfall(self, offer: Offer) -> str | None:
        return self._declines[offer.id][1].cause if offer.id in self._declines else shortfall(offer, self.needs)

    def _describe_absence(self, offers: list[Offer]) -> str:
        if not offers:
            return "a worker (start one with `farm worker`)"
        reasons = (f"{offer.name} {self._shortfall(offer) or 'is set aside'}" for offer in offers)
        return f"a worker that fits ({'; '.join(reasons)})"

    def _set_aside(self) -> dict[str, str]:
        return self._health.set_aside(self._workers, time.monotonic())

    def _slots_by_worker(self) -> dict[str, int]:
        return self._health.usable({token: offer.slots for token, offer in self._workers.items()}, time.monotonic())

    def _send(self, refresh: Callable[[Job], Job]) -> None:
        orders = []
        for lease in self._leases.assign(self._slots_by_worker()):
            assert lease.worker is not None
            order = Order(
                coordinator=self._announcement.id,
                campaign=self._announcement.campaign,
                id=lease.id,
                delivery=lease.delivery,
                job=refresh(lease.job),
            )
            self._workers_with_queues.add(lease.worker)
            orders.append((order, lease.worker))
        # If the broker fails midway, the rest are found to be in no queue, and go out again.
        if orders:
            self._link.send(orders)

    def _receive(self, reply: Reply, is_valid_answer: AnswerCheck) -> Iterator[JobUpdate]:
        self._leases.beat(reply.order, reply.delivery, time.monotonic())
        lease = self._leases.get(reply.order)
        body = reply.body.checkpoint if isinstance(reply.body, Heartbeat) else reply.body
        if lease is None or body is None:
            return
        if isinstance(body, Declined):
            if worker := self._leases.decline(reply.order, reply.delivery):
                self._declines[worker] = reply.worker, body
                self._workers.pop(worker, None)
        elif not is_valid_answer(lease.job, body):
            log.warning("dropped an answer from %.80r that does not fit its order", reply.worker)
        elif isinstance(body, Checkpoint) or self._finish_or_retry(lease, reply, fault_of(body)):
            yield JobUpdate(lease.job, body, reply.worker, max(lease.starts, 1) + lease.retries)

    def _finish_or_retry(self, lease: Lease[Job], reply: Reply, fault: str | None) -> bool:
        """End the order with this answer and return True, or return False if it is to have another try."""
        worker = lease.worker if lease.delivery == reply.delivery else None
        if fault is None:
            if worker:
                self._health.succeeded(worker, time.monotonic())
        elif worker is None or self._retry(lease, worker, fault):  # With no worker, it has moved on already.
            return False
        self._leases.finish(lease.id)
        return True

    def _retry(self, lease: Lease[Job], worker: str, fault: str) -> bool:
        """Count a fault against the worker, and return whether the order will go out again."""
        was_aside = worker in self._set_aside()
        self._health.failed(worker, fault[:_LONGEST_CAUSE], time.monotonic())
        is_aside = worker in self._set_aside()
        if is_aside and not was_aside:
            log.warning("worker %.80r is set aside, and will be tried again: %.500r", self._workers[worker].name, fault)
        # Somebody is waiting for a survey or a replay, and the same worker would only say the same again.
        is_waited_for = not isinstance(lease.job, Examine | Reduce)
        has_failed_everywhere = self._workers.keys() <= lease.avoided_workers | {worker}
        if is_waited_for and has_failed_everywhere:
            return False
        return self._leases.retry(lease, is_workers_fault=is_aside)

    def _was_away(self, now: float) -> bool:
        """Return whether the coordinator has not been listening. The workers' silence is then not their fault."""
        return now - self._refreshed_at > LAPSE_SECONDS / 2

    def _expire(self) -> Iterator[JobUpdate]:
        """Take back the lost orders, and yield a failure for each that has had all its starts."""
        now = time.monotonic()
        if self._was_away(now):
            return
        for lease in self._leases.expire(now, self._slots_by_worker()):
            failure = Failed(
                cause=f"its worker died, or gave no usable answer, each of the {MAX_STARTS} times that it started",
                cure="see the workers' logs, and check their memory",
            )
            yield JobUpdate(lease.job, failure, None, lease.starts + lease.retries)
