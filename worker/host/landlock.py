"""Forbid a process to write, with Linux's Landlock."""

import ctypes
import os
import struct
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_SET_NO_NEW_PRIVS = 38
_WRITE_FILE = 1 << 1
_REMOVE_AND_MAKE = 0b1_1111_1111 << 4
_MOVE = 1 << 13
_TRUNCATE = 1 << 14
_RIGHTS_SINCE = {1: _WRITE_FILE | _REMOVE_AND_MAKE, 2: _MOVE, 3: _TRUNCATE}
COMPLETE_VERSION = max(_RIGHTS_SINCE)


def call_libc(function: str, *arguments: int | bytes) -> int:
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function} {arguments[0]!r}: {os.strerror(ctypes.get_errno())}")
    return result


def version() -> int:
    """0 where there is no Landlock."""
    try:
        return call_libc("syscall", _CREATE_RULESET, 0, 0, _ASK_VERSION) if sys.platform == "linux" else 0
    except OSError:
        return 0


def confined(start: Callable[[], T], writable: Sequence[Path] | None) -> T:
    """What `start` starts can write only below `writable`. None is no restriction."""
    if writable is None or not version():
        return start()
    # Landlock binds one thread and its children for good. A thread to throw away costs far less than a fork.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(_restrict_this_thread, writable).result()
        return thread.submit(start).result()


def _restrict_this_thread(writable: Sequence[Path]) -> None:
    assert sys.platform == "linux"
    rights = sum(added for since, added in _RIGHTS_SINCE.items() if since <= version())
    ruleset = call_libc("syscall", _CREATE_RULESET, struct.pack("=Q", rights), 8, 0)
    try:
        for path, allowed in ({Path(os.devnull): _WRITE_FILE} | dict.fromkeys(writable, rights)).items():
            place = os.open(path, os.O_PATH)
            try:
                call_libc("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", allowed, place), 0)
            finally:
                os.close(place)
        call_libc("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        call_libc("syscall", _RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)
