"""Check the models against the examples and tests of the library under test, which say what it means to do."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from worker.targets.moonbit.generators.interfaces.functions import bare_name_of
from worker.targets.moonbit.generators.library.catalogue import Catalogue
from worker.targets.moonbit.generators.library.examples.assertions import CheckedExample, examples_in
from worker.targets.moonbit.generators.library.examples.blocks import blocks_of
from worker.targets.moonbit.generators.library.examples.expressions import SYMBOLS, Vocabulary
from worker.targets.moonbit.generators.library.signatures import read_signatures


class Examples:
    """A library's examples. To read them all takes seconds, so only those that name a function are read for it."""

    def __init__(self, library: Path) -> None:
        self._functions = [each for each in Catalogue(library, ()).functions if each.model_name]
        vocabulary = Vocabulary(
            functions={each.name: each for each in self._functions if not each.template},
            operators={each.name: each for each in self._functions if each.template},
            types=read_signatures(library).types,
        )
        self._blocks = list(blocks_of(library))
        self._read = cache(lambda block: list(examples_in(block, vocabulary)))
        self.of = cache(self._of)

    @property
    def modelled(self) -> set[str]:
        return {each.names[0] for each in self._functions}

    def every(self) -> list[CheckedExample]:
        return [example for block in self._blocks for example in self._read(block)]

    def contradict(self, name: str) -> bool:
        """Return whether an example contradicts that function's model.

        An example may need several models. Of those, the ones with the greatest share of such examples are blamed.
        """
        against = [example for example in self.of(name) if not example.agrees]
        return any(self._share_against(name) == max(map(self._share_against, each.models)) for each in against)

    def _share_against(self, name: str) -> float:
        return sum(not example.agrees for example in self.of(name)) / max(len(self.of(name)), 1)

    def _of(self, name: str) -> list[CheckedExample]:
        mention = re.compile("|".join(self._spellings(name)) or r"(?!)")
        blocks = (block for block in self._blocks if mention.search(block.code))
        return [example for block in blocks for example in self._read(block) if name in example.models]

    def _spellings(self, name: str) -> Iterable[str]:
        for function in (each for each in self._functions if each.names[0] == name):
            own = bare_name_of(function.name)
            yield from (re.escape(f" {symbol} ") for symbol in SYMBOLS.get(own, ()) if function.template)
            yield {"at": r"\w\[|at\(", "neg": r"-[a-z(]|neg\("}.get(own, rf"{own}\(")


@lru_cache(maxsize=2)
def examples_of(library: Path) -> Examples:
    return Examples(library)
