"""Keep our secrets from the programs that we start, and say what protects this machine."""

import ctypes
import os
import re
import sys
from pathlib import Path

from worker.host import landlock

_GET_DUMPABLE, _SET_DUMPABLE = 3, 4
_BROKER_ARGUMENT = re.compile(rb"\0--broker[\0=]([^\0]+)")
# In /proc/self/stat, counted from the field after the process's name.
_ARGUMENTS_START = 45


def hide_secrets() -> None:
    """Close this process's environment and memory to its own user, and blank `--broker`. Forks inherit both."""
    if sys.platform != "linux":
        return
    landlock.call_libc("prctl", _SET_DUMPABLE, 0, 0, 0, 0)
    # A command line stays readable to all. Python works from a copy, so the original can be overwritten.
    for found in _BROKER_ARGUMENT.finditer(Path("/proc/self/cmdline").read_bytes()):
        start = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[_ARGUMENTS_START])
        ctypes.memset(start + found.start(1), ord("*"), len(found[1]))


def protections() -> dict[str, str]:
    """What is in force for this process, in words."""
    return {"secrets": _secrets(), "writes": _writes()}


def _secrets() -> str:
    if sys.platform != "linux":
        return "NOT protected: on this system, a program can read the other processes of its user"
    if os.geteuid() == 0:
        return "NOT protected: root's programs can read any process; run the worker as another user"
    if landlock.call_libc("prctl", _GET_DUMPABLE, 0, 0, 0, 0):
        return "NOT protected: this process is open to its user"
    return "programs cannot read the farm's environment, memory or --broker"


def _writes() -> str:
    version = landlock.version()
    if not version:
        return "NOT confined on `moon`, for want of Linux's Landlock; on `npm`, only the engines' own checks hold"
    if version < landlock.COMPLETE_VERSION:
        return f"Landlock {version} confines MoonBit programs, but before Linux 6.2 they can still empty a file"
    return f"Landlock {version} keeps MoonBit programs to their scratch folder"
