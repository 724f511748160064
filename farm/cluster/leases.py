"""Who holds each order, and when to give up waiting for it. Pure: the caller supplies the time.

Delivery is at least once. An order goes out again when its heartbeat lapses, when its worker is gone, or
when it has left its worker's queue and never started. One that waits at a silent worker moves to an idle
one. Only the first answer to an order counts.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

LAPSE_SECONDS = 12.0
STALL_SECONDS = 20.0
MAX_STARTS = 4
MAX_FAULTS = 3
# One order running and one ready, so that no slot waits for the coordinator.
WINDOW_PER_SLOT = 2

Job = TypeVar("Job")


@dataclass
class Lease(Generic[Job]):
    id: int
    job: Job
    preferred: frozenset[str]
    is_long: bool = False
    """It never queues behind another long one, where the time that it was given would go stale."""
    worker: str | None = None
    delivery: int = 0
    """Rises with every sending of any order, so it also gives the order of a worker's queue."""
    starts: int = 0
    """Not counting those that ended in a fault, which are `retries`."""
    retries: int = 0
    faults: int = 0
    """The retries that count against it."""
    has_started: bool = False
    heard_at: float | None = None
    """Its last heartbeat, or when we learned that it had left the queue. None while it is queued."""
    shunned: frozenset[str] = frozenset()
    """The workers that let it lapse, wait or fail. It goes back to one only if there is no other."""

    @property
    def runs_alone(self) -> bool:
        """After two deaths it runs apart, so that a sample which kills workers takes no other with it."""
        return self.starts - self.has_started >= 2


class Leases(Generic[Job]):
    def __init__(self) -> None:
        self._leases: dict[int, Lease[Job]] = {}
        self._held: dict[str, dict[int, Lease[Job]]] = {}
        self._heard_from: dict[str, float] = {}
        self._last_id = 0
        self._last_delivery = 0

    def __len__(self) -> int:
        return len(self._leases)

    def __iter__(self) -> Iterator[Lease[Job]]:
        return iter(self._leases.values())

    def get(self, order: int) -> Lease[Job] | None:
        return self._leases.get(order)

    def add(self, job: Job, preferred: frozenset[str] = frozenset(), *, is_long: bool = False) -> None:
        """It goes to a preferred worker as long as there is one."""
        self._last_id += 1
        self._leases[self._last_id] = Lease(self._last_id, job, preferred, is_long)

    def assign(self, slots: Mapping[str, int]) -> list[Lease[Job]]:
        """Give waiting orders to the workers with most room. The caller sends those returned, in order."""
        load = Counter({worker: len(held) for worker, held in self._held.items()})
        reserved = {lease.worker for lease in self if lease.runs_alone}
        assigned = []
        waiting = [lease for lease in self if lease.worker is None]
        for lease in sorted(waiting, key=lambda lease: (not lease.runs_alone, not lease.is_long)):
            welcome = [worker for worker in slots if worker not in lease.shunned] or list(slots)
            choices = [
                worker for worker in sorted(lease.preferred.intersection(welcome)) or welcome if worker not in reserved
            ]
            if lease.is_long:
                choices = [worker for worker in choices if self._long_ones(worker) < slots[worker]]
            worker = min(choices, key=lambda choice: load[choice] / slots[choice], default=None)
            if worker is None:
                continue
            if lease.runs_alone:
                reserved.add(worker)  # If it is busy, it gets nothing more until it is not.
            if load[worker] < (1 if lease.runs_alone else slots[worker] * WINDOW_PER_SLOT):
                load[worker] += 1
                self._last_delivery += 1
                lease.worker, lease.delivery = worker, self._last_delivery
                self._held.setdefault(worker, {})[lease.id] = lease
                assigned.append(lease)
        return assigned

    def beat(self, order: int, delivery: int, now: float) -> None:
        lease = self._leases.get(order)
        if lease is None or lease.worker is None or lease.delivery != delivery:
            return
        if not lease.has_started:
            lease.starts += 1
            lease.has_started = True
            self.left_queue(lease.worker, now, before=delivery)
        lease.heard_at = self._heard_from[lease.worker] = now

    def left_queue(self, worker: str, now: float, before: float = float("inf")) -> None:
        """Queues are first in, first out: what was sent before an order that has started is no longer in one."""
        for lease in self._held.get(worker, {}).values():
            if lease.heard_at is None and lease.delivery < before:
                lease.heard_at = now

    def finish(self, order: int) -> Lease[Job] | None:
        """None if the order was answered before."""
        lease = self._leases.pop(order, None)
        if lease:
            self._take_back(lease)
        return lease

    def decline(self, order: int, delivery: int) -> str | None:
        """Its worker will not run it, so that was no start. Returns that worker, unless the news is stale."""
        lease = self._leases.get(order)
        if lease is None or lease.delivery != delivery:
            return None
        worker = lease.worker
        lease.starts -= lease.has_started
        self._take_back(lease)
        return worker

    def retry(self, lease: Lease[Job], *, is_workers_fault: bool) -> bool:
        """It ended in a fault, and goes out again, elsewhere if it can. False if that was its last try."""
        assert lease.worker is not None
        lease.faults += not is_workers_fault
        if lease.faults >= MAX_FAULTS:
            return False
        lease.retries += 1
        lease.shunned |= {lease.worker}
        self.decline(lease.id, lease.delivery)
        return True

    def excuse(self, now: float) -> None:
        """The broker was away, or we were, so silence until now proves nothing."""
        self._heard_from.clear()
        for lease in self:
            if lease.heard_at is not None:
                lease.heard_at = now

    def expire(self, now: float, slots: Mapping[str, int]) -> list[Lease[Job]]:
        """Take back what is lost. Returns, and forgets, the orders that have had all their starts."""
        spent, idle = [], slots.keys() - self._held.keys()
        for worker, held in list(self._held.items()):
            is_stalled = now - self._heard_from.setdefault(worker, now) > STALL_SECONDS
            for lease in list(held.values()):
                has_lapsed = lease.heard_at is not None and now - lease.heard_at > LAPSE_SECONDS
                may_move = worker not in slots or (is_stalled and bool(idle))
                if has_lapsed or (may_move and not lease.has_started):
                    # Once every worker has failed it, the others get another turn. This one may be deaf.
                    is_last = slots.keys() <= lease.shunned | {worker}
                    lease.shunned = frozenset([worker]) if is_last else lease.shunned | {worker}
                    self._take_back(lease)
                    if lease.starts >= MAX_STARTS:
                        spent.append(self._leases.pop(lease.id))
        return spent

    def _long_ones(self, worker: str) -> int:
        return sum(lease.is_long for lease in self._held.get(worker, {}).values())

    def _take_back(self, lease: Lease[Job]) -> None:
        if lease.worker is not None:
            del self._held[lease.worker][lease.id]
            if not self._held[lease.worker]:
                del self._held[lease.worker]
                self._heard_from.pop(lease.worker, None)
        lease.worker, lease.has_started, lease.heard_at = None, False, None
