"""Where a command's work runs: on a cluster, or on this machine."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from broker.transport.address import Address
from worker.service.offer import install_toolchain
from worker.settings import WorkerSettings

OnSetupProgress = Callable[[str, int, int], None]


class SetupReporter(Protocol):
    """Tells the user what a command waits for, and how a toolchain's installation goes."""

    def waiting(self, what: str) -> None: ...

    def preparation(self) -> AbstractContextManager[OnSetupProgress]: ...


@dataclass(frozen=True)
class RunLocation:
    workers: Address | WorkerSettings
    """The address of a cluster, or the settings of a worker to start on this machine."""
    reporter: SetupReporter

    def prepare(self, toolchain: str | None, *, is_whole: bool = True) -> None:
        """For a local run, install the toolchain now. In the worker, nobody would see the progress."""
        if toolchain and isinstance(self.workers, WorkerSettings):
            with self.reporter.preparation() as report:
                install_toolchain(self.workers, toolchain, report, is_whole=is_whole)
