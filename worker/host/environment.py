"""What a generated program may know about the machine."""

import os

_HARMLESS = (
    "PATH", "TMPDIR", "TEMP", "TMP", "LD_LIBRARY_PATH", "LANG", "LC_ALL",
    # Windows, and its C compilers.
    "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "PATHEXT", "INCLUDE", "LIB", "LIBPATH",
)  # fmt: skip


def minimal_environment() -> dict[str, str]:
    """Enough to start an engine, and none of the worker's secrets."""
    return {name: os.environ[name] for name in _HARMLESS if name in os.environ}
