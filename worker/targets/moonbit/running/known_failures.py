"""Remember how builds have failed with the whole library, so that a slot repeats each such failure only once.

A verdict repeats a failed build with the whole library, in case pruning was at fault. That is the slowest kind of
build, and a compiler's commonest bugs come back in every few samples. A confirmation still takes no shortcut.
"""

from collections import defaultdict

from broker.model.observations import Compiler
from worker.context import Context

_KINDS = ("compiler-crash", "invalid-artifact")
_MOST_KEPT = 1000


class KnownFailures:
    def __init__(self, _context: Context) -> None:
        self._by_compiler = defaultdict[Compiler, frozenset[tuple[str, str]]](frozenset)

    def add(self, compiler: Compiler, kind: str, message: str) -> None:
        """Note a failure that no shortcut has caused. Only those of a build are kept."""
        if kind in _KINDS and message and len(self.of(compiler)) < _MOST_KEPT:
            self._by_compiler[compiler] |= {(kind, message)}

    def of(self, compiler: Compiler) -> frozenset[tuple[str, str]]:
        return self._by_compiler[compiler]

    def close(self) -> None:
        self._by_compiler.clear()
