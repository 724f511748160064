"""Find the constructs that a program has in its foreign code and its link options, which no flattened text shows."""

import json
import re
from collections.abc import Iterator

from broker.model.programs import LINK_MARK
from broker.model.records import Signature
from worker.targets.moonbit.identity.catalogue import IN_FOREIGN_CODE, IN_LINK_OPTIONS

_FINDERS = {code: re.compile(spelling) for code, spelling in IN_FOREIGN_CODE.items()}
_LINK = re.compile(rf"^{re.escape(LINK_MARK)}(.*)", re.MULTILINE)


def linkage_codes(text: str) -> Iterator[str]:
    if "extern" in text:
        yield from (code for code, finder in _FINDERS.items() if finder.search(text))
    for line in _LINK.findall(text):
        yield from _from_options(line)


def is_of_linkage(signature: Signature) -> bool:
    return not {*IN_FOREIGN_CODE, *IN_LINK_OPTIONS}.isdisjoint(signature.constructs)


def _from_options(line: str) -> Iterator[str]:
    try:
        options = json.loads(line)
    except (ValueError, RecursionError):
        return
    if not isinstance(options, dict):
        return
    if options.get("use-js-builtin-string"):
        yield "js-strings"
    if isinstance(exports := options.get("exports"), list) and exports:
        functions = [str(each).partition(":")[0] for each in exports]
        names = [str(each).split(":", 1)[-1] for each in exports]
        yield "exports"
        if len(set(functions)) < len(functions):
            yield "export-twice"
        if not all(name.replace("$", "_").isidentifier() for name in names):
            yield "export-symbols"
        if not all(name.isascii() for name in names):
            yield "non-ascii-name"
