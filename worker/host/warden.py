"""A script that kills a worker's process groups once the worker is gone, even by SIGKILL.

Each line of input is a group to watch, or its negative to forget it. The input ends when the worker does.
"""

import contextlib
import os
import signal
import sys


def main() -> None:
    groups: set[int] = set()
    for group in map(int, sys.stdin):
        if group > 0:
            groups.add(group)
        else:
            groups.discard(-group)
    for group in groups:
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)


if __name__ == "__main__":
    main()
