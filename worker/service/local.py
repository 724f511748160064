"""The worker of an embedded run: `python -m worker.service.local FOLDER`.

Its settings are the first line of its standard input. When that input ends, the coordinator has finished
or died, and the worker removes its processes and the broker's folder.
"""

import gc
import logging
import os
import shutil
import sys
import threading
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil

from broker.model.routing import Offer
from broker.transport.address import Address
from worker.settings import WorkerSettings


def _exit_with_coordinator(folder: Path) -> None:
    # The raw descriptor, since a forked pool child would inherit the buffer's lock, held.
    while os.read(sys.stdin.fileno(), 4096):
        pass
    logging.disable()  # The pool would report each child that we kill.
    end_later_children()
    while alive := [child for child in psutil.Process().children(recursive=True) if _kill(child)]:
        psutil.wait_procs(alive, timeout=0.05)
    remove_in_use(folder)
    os._exit(0)


def end_later_children() -> None:
    """Make each child that is forked from now on exit at once.

    The pool replaces the children that it loses. One that outlived us would hold the command's output open for ever.
    """
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=lambda: os._exit(0))


def remove_in_use(folder: Path) -> None:
    """Remove a folder that our other threads may still write. A heartbeat during one pass makes that pass fail."""
    for _ in range(3):
        shutil.rmtree(folder, ignore_errors=True)


def _kill(process: psutil.Process) -> bool:
    """Kill the process, and return whether it was still alive."""
    with suppress(psutil.Error):
        if process.status() != psutil.STATUS_ZOMBIE:
            process.kill()
            return True
    return False


def main() -> int:
    # As in the `farm` command. It comes before the largest import, which makes many objects and no garbage.
    gc.set_threshold(20_000)
    from worker.service.server import serve

    folder = Path(sys.argv[1])
    settings, offer = msgspec.json.decode(sys.stdin.buffer.readline(), type=tuple[WorkerSettings, Offer])
    threading.Thread(target=_exit_with_coordinator, args=(folder,), daemon=True).start()
    return serve(Address.of_folder(folder), settings, offer)


if __name__ == "__main__":
    sys.exit(main())
