"""Keep an order's lease alive while it runs, and hand in its answer."""

import logging
import threading
import time
from contextlib import suppress
from typing import Self

from kombu.exceptions import EncodeError

from broker.errors import FarmError
from broker.link import Link
from broker.messages import HEARTBEAT_SECONDS, Answer, Checkpoint, Failed, Heartbeat, Order, Reply

log = logging.getLogger(__name__)

# A Redis that has lost its data shows no campaigns until their coordinators post again.
_GRACE_SECONDS = 6.0
_HAND_IN_SECONDS = 60.0


class Pulse:
    def __init__(self, link: Link, order: Order, worker: str) -> None:
        self.is_abandoned = False
        self._link = link
        self._order = order
        self._worker = worker
        self._checkpoint: Checkpoint | None = None
        self._awaited_at = time.monotonic()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._beat_until_stopped, daemon=True)

    def __enter__(self) -> Self:
        # Before any work, so that a sample which kills its worker at once still counts as started.
        self._beat()
        self._thread.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._stop.set()
        self._thread.join()

    def save_checkpoint(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint

    def hand_in(self, answer: Answer) -> None:
        """Waits out a short outage. If the answer is lost after all, the lease brings the order back."""
        deadline = time.monotonic() + _HAND_IN_SECONDS
        while not self.is_abandoned and time.monotonic() < deadline:
            try:
                if self._send(answer):
                    return
            except EncodeError as error:
                answer = Failed(cause=f"its result cannot be sent: {error}", cure="make the case or its output smaller")
            except FarmError as error:
                log.warning("cannot hand in a result yet: %s", error.cause)
            time.sleep(0.5)

    def _beat_until_stopped(self) -> None:
        while not self._stop.wait(HEARTBEAT_SECONDS):
            self._beat()

    def _beat(self) -> None:
        checkpoint, self._checkpoint = self._checkpoint, None
        with suppress(FarmError, EncodeError):
            self._send(Heartbeat(checkpoint=checkpoint))

    def _send(self, body: Heartbeat | Answer) -> bool:
        """Only to a coordinator that is there, or its queue would be left behind."""
        order = self._order
        try:
            is_awaited = self._link.is_awaited(order)
        except FarmError:
            self._awaited_at = time.monotonic()
            raise
        if not is_awaited:
            self.is_abandoned = time.monotonic() - self._awaited_at > _GRACE_SECONDS
            return False
        self._awaited_at = time.monotonic()
        self._link.reply(
            order.coordinator, Reply(order=order.id, delivery=order.delivery, worker=self._worker, body=body)
        )
        return True
