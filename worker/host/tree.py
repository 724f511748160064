"""This platform's way to hold a process and its descendants."""

import sys

if sys.platform == "win32":
    from worker.host.windows import Tree, was_killed
else:
    from worker.host.posix import Tree, was_killed

__all__ = ["Tree", "was_killed"]
