"""Run Shrink Ray on a predicate that stays in this process, where the compiler is warm and calls are counted."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from broker.errors import FarmError

_OPTIONS = ("--ui=basic", "--no-history", "--formatter=none", "--parallelism=1", "--input-type=stdin", "--timeout=120")
_CLIENT = """\
#!{python} -IS
import socket, sys
with socket.socket(socket.AF_UNIX) as link:
    link.connect({address!r})
    link.sendall(sys.stdin.buffer.read())
    link.shutdown(socket.SHUT_WR)
    sys.exit(0 if link.recv(1) == b"y" else 1)
"""


def run_shrink_ray(command: str, source: str, fails: Callable[[str], bool], is_spent: Callable[[], bool]) -> int:
    """Until it ends or `is_spent`. Returns how many answers it did not wait for, which count against fairness."""
    with tempfile.TemporaryDirectory() as name, socket.socket(socket.AF_UNIX) as server:
        folder = Path(name)
        test, program, log = folder / "test", folder / "main.mbt", folder / "log"
        server.bind(str(folder / "socket"))
        server.listen()
        server.settimeout(0.5)
        test.write_text(_CLIENT.format(python=sys.executable, address=str(folder / "socket")))
        test.chmod(0o700)
        program.write_bytes(source.encode())
        with log.open("wb") as output:
            peer = subprocess.Popen(
                [command, *_OPTIONS, "--no-python-reducer", "--seed=0", test, program],
                cwd=folder,
                env=os.environ | {"TMPDIR": name},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        missed = 0
        try:
            while peer.poll() is None and not is_spent():
                with suppress(TimeoutError):
                    missed += not _answer(server, fails)
            if peer.returncode:
                raise FarmError(f"{command} exited with {peer.returncode}", log.read_text(errors="replace")[-2000:])
        finally:
            if peer.poll() is None:
                os.killpg(peer.pid, signal.SIGKILL)
                peer.wait()
        return missed


def _answer(server: socket.socket, fails: Callable[[str], bool]) -> bool:
    link, _ = server.accept()
    with link, link.makefile("rb") as stream:
        try:
            text = stream.read().decode()
        except UnicodeDecodeError:
            text = None
        try:
            link.sendall(b"y" if text is not None and fails(text) else b"n")
        except BrokenPipeError:
            return False
    return True
