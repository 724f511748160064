"""Where things run, and this machine as a worker."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal, Protocol

from broker.address import Address
from broker.routing import Offer
from worker.offer import make_offer
from worker.settings import WorkerSettings
from worker.toolchains import availability, open_toolchain

Progress = Callable[[str, int, int], None]


class Listener(Protocol):
    def waiting(self, what: str) -> None: ...

    def preparation(self) -> AbstractContextManager[Progress]: ...


@dataclass(frozen=True)
class Where:
    workers: Address | WorkerSettings
    """A cluster, or this machine."""
    listener: Listener

    def prepare(self, toolchain: str | None) -> None:
        """Here rather than in a local worker, where nobody would see the progress."""
        if toolchain and isinstance(self.workers, WorkerSettings):
            with self.listener.preparation() as report:
                open_toolchain(toolchain, self.workers.moon_path, report).close()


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
