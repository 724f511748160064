"""The foreign code that the farm's own sources write. A worker that refuses a stranger's still runs this.

It is a closed list of bodies, which a program's word cannot add to. Each only computes with its arguments. So under
any signature it can do no more than plain MoonBit, which may cast a value with `%identity`.
"""

from functools import cache

from worker.targets.moonbit.syntax.declarations import Declaration, declarations
from worker.targets.moonbit.syntax.tokens import tokenize


def is_own_foreign_code(function: Declaration) -> bool:
    return _foreign_words(function) in _own_words()


@cache
def _own_words() -> frozenset[tuple[str, ...]]:
    # Few commands need these sources, so they are loaded late.
    from worker.targets.moonbit.generators.linking.exporting import EXPORTABLE, ExportedFunction
    from worker.targets.moonbit.generators.linking.foreign import foreign_texts
    from worker.targets.moonbit.generators.memory.harness import PAGES

    exported = (text for row in EXPORTABLE for text in ExportedFunction(row, "f", ()).code().declarations)
    texts = {PAGES, *foreign_texts(), *exported}
    return frozenset(_foreign_words(each) for text in texts for each in declarations(text) if each.is_foreign)


def _foreign_words(function: Declaration) -> tuple[str, ...]:
    """Return all of a function that decides which foreign code runs: its attributes, `extern`, and every string."""
    tokens = (token for token in tokenize(function.text) if not token.is_layout)
    telling = (token.text for token in tokens if token.kind in ("string", "attribute") or token.text == "extern")
    return (*function.attributes, *telling)
