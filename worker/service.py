"""A Celery worker that serves its own queue and keeps its offer on the board."""

import logging
import os
import threading
from contextlib import suppress

from celery import signals

from broker.address import Address
from broker.app import make_app
from broker.errors import FarmError
from broker.link import Link, worker_queue
from broker.messages import HEARTBEAT_SECONDS
from broker.routing import Offer, order_queue
from worker import tasks
from worker.settings import WorkerSettings


def serve(address: Address, settings: WorkerSettings, offer: Offer, log_level: int = logging.WARNING) -> int:
    """Returns the exit status once a signal has stopped the worker."""
    app = make_app(address)
    app.conf.task_queues = [worker_queue(offer.id)]
    tasks.configure(app, address, settings)

    leaving = threading.Event()
    announcer = threading.Thread(target=_announce_until, args=(leaving, address, offer), daemon=True)
    signals.worker_ready.connect(lambda **_: announcer.start(), weak=False)
    signals.worker_shutting_down.connect(lambda **_: leaving.set(), weak=False)
    worker = app.Worker(
        hostname=f"{offer.name}@{offer.id}",
        concurrency=settings.jobs,
        # Prefork does not work on Windows. A slot there only waits for other programs, so a thread will do.
        pool_cls="threads" if os.name == "nt" else "prefork",
        loglevel=log_level,
        quiet=True,
        without_mingle=True,
        without_gossip=True,
    )
    worker.start()
    leaving.set()
    with suppress(FarmError), Link(address) as link:
        link.withdraw(offer)
        link.discard(order_queue(offer.id))
    return int(worker.exitcode or 0)


def _announce_until(leaving: threading.Event, address: Address, offer: Offer) -> None:
    with Link(address) as link:
        while not leaving.is_set():
            with suppress(FarmError):
                link.announce(offer)
            leaving.wait(HEARTBEAT_SECONDS)
        with suppress(FarmError):
            link.withdraw(offer)
