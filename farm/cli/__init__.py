"""The `farm` command. It imports next to nothing until it is ready for Ctrl-C."""

import atexit
import gc
import signal
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        gc.set_threshold(20_000)  # At Python's own threshold, a tenth of a short command goes to collecting.
        atexit.register(gc.freeze)  # Otherwise the exit would search every object for garbage.
        from farm.cli.group import dispatch

        return dispatch(arguments)
    except (KeyboardInterrupt, Exception) as error:
        # A Ctrl-C that lands while a class is made, or an extension loads, comes wrapped in another error.
        if not isinstance(error.__cause__ or error, KeyboardInterrupt):
            raise
        print("error: interrupted", file=sys.stderr)
        return 1
