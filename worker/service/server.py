"""A Celery worker that serves its own queue and keeps its offer on the board."""

import logging
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import warnings
from contextlib import suppress
from functools import partial

from celery import signals
from celery.exceptions import SecurityWarning
from celery.worker import state
from msgspec.structs import replace

from broker.errors import FarmError
from broker.model.messages import HEARTBEAT_SECONDS
from broker.model.routing import Offer
from broker.transport.address import Address
from broker.transport.app import make_app
from broker.transport.link import Link, worker_queue
from worker.sandbox import SECRETS, scratch_folder
from worker.service import tasks
from worker.settings import WorkerSettings

log = logging.getLogger(__name__)


def serve(address: Address, settings: WorkerSettings, offer: Offer) -> int:
    """Run a worker until a signal stops it, and return its exit status."""
    # Celery's own temporary files go there too, so that a killed worker leaves none.
    with scratch_folder() as scratch:
        tempfile.tempdir = str(scratch)
        # Otherwise multiprocessing would make a folder in there, and at exit fail to remove it, with a traceback.
        multiprocessing.current_process()._config["tempdir"] = str(scratch)  # type: ignore[attr-defined]
        return _serve(address, settings, offer)


def _serve(address: Address, settings: WorkerSettings, offer: Offer) -> int:
    leaving = threading.Event()
    _quieten_celery(leaving)
    _forget_secrets()
    app = make_app(address)
    app.conf.task_queues = [worker_queue(offer.id)]
    tasks.configure(app, address, settings)

    announcer = threading.Thread(target=_announce_until, args=(leaving, address, offer), daemon=True)
    signals.worker_ready.connect(lambda **_: announcer.start(), weak=False)
    signals.worker_shutting_down.connect(lambda **_: leaving.set(), weak=False)
    signals.worker_shutting_down.connect(_ignore_further_sigterms)
    worker = app.Worker(
        hostname=f"{offer.name}@{offer.id}",
        concurrency=settings.jobs,
        # Prefork does not work on Windows. A slot there only waits for other programs, so a thread will do.
        pool_cls="threads" if os.name == "nt" else "worker.service.pool:Pool",
        loglevel=logging.WARNING,
        quiet=True,
        without_mingle=True,
        without_gossip=True,
    )
    worker.start()
    leaving.set()
    with suppress(FarmError), Link(address) as link:
        link.withdraw(offer)
        link.sweep()
    return int(worker.exitcode or 0)


def _ignore_further_sigterms(**_details: object) -> None:
    """Keep Celery from announcing the shutdown again. SIG_IGN would pass to the programs that a slot starts."""
    signal.signal(signal.SIGTERM, lambda *_: None)


def _as_a_plain_stop(leaving: threading.Event, record: logging.LogRecord) -> bool:
    """Reword the loss of a slot during a shutdown. A signal to the whole process group ends the slots too."""
    if leaving.is_set() and "exited with 'signal 15" in record.getMessage():
        return False
    if leaving.is_set() and "WorkerLostError" in record.getMessage():
        record.msg, record.args = "stopped in the middle of an order, which its campaign will send out again", ()
        record.levelno, record.levelname = logging.WARNING, "WARNING"
    return True


def _quieten_celery(leaving: threading.Event) -> None:
    # Its warning about root is for pickle, which we never accept. The docs say what a worker must be trusted with.
    warnings.simplefilter("ignore", SecurityWarning)
    os.environ["C_FORCE_ROOT"] = "1"
    # This warning asks for a setting that we have made, and Celery undoes any filter of `warnings` for it.
    logging.getLogger("py.warnings").addFilter(lambda record: "CPendingDeprecationWarning" not in record.getMessage())
    for name in ("celery.worker.request", "multiprocessing"):
        logging.getLogger(name).addFilter(partial(_as_a_plain_stop, leaving))
    for name in ("celery.worker.consumer.consumer", "celery.worker.request"):
        logging.getLogger(name).addFilter(_in_one_line)


def _forget_secrets() -> None:
    for secret in SECRETS:
        os.environ.pop(secret, None)
    # Wherever setproctitle is installed, Celery would show these in `ps`, with the password of `--broker`.
    del sys.argv[1:]


def _in_one_line(record: logging.LogRecord) -> bool:
    """Shorten a log record to one line. A lost child or connection is routine, and needs no traceback."""
    record.msg, record.args, record.exc_info = " ".join(record.getMessage()[:300].split()), (), None
    return True


def _running_jobs() -> tuple[str, ...]:
    with suppress(RuntimeError):  # The set changed under us. The next announcement will do.
        return tuple(sorted(str(request.argsrepr)[:200] for request in list(state.active_requests)))
    return ()


def _announce_until(leaving: threading.Event, address: Address, offer: Offer) -> None:
    with Link(address) as link:
        has_warned = False
        while not leaving.is_set():
            try:
                link.announce(replace(offer, running=_running_jobs()))
                has_warned = False
            except FarmError as error:
                if not has_warned:
                    log.warning("cannot announce this worker yet: %s", error)
                has_warned = True
            leaving.wait(HEARTBEAT_SECONDS)
        with suppress(FarmError):
            link.withdraw(offer)
