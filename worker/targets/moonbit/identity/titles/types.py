"""Name a type so that a reader need not see its declaration."""

import re

from broker.text import listed
from worker.targets.moonbit.identity.titles.outline import Outline
from worker.targets.moonbit.syntax.declarations import Declaration

_MANY_CONSTRUCTORS, _MOST_PARTS = 16, 2
_PART = re.compile(r"[:(,] ?(&?[A-Z]\w*)")
_KINDS = {"struct": "struct", "enum": "enum", "suberror": "error type", "type": "type"}


def words_for_type(spelled: str, outline: Outline, *, depth: int = 2) -> str:
    """Return words such as "a `#valtype` struct of `Double`". The language's own types are quoted."""
    if spelled.startswith("&"):
        return "a trait object"
    if spelled.startswith("FuncRef"):
        return "an optional `FuncRef`" if spelled.endswith("?") else "a `FuncRef`"
    if (declared := outline.type_named(spelled)) is None:
        return f"`{' '.join(spelled.split())}`"
    if "#external" in declared.attributes:
        return f"a {'null ' * outline.has('ref.null')}value of an `#external` type"
    if declared.kind == "type" and "=" in declared.text and depth:
        return f"an alias of {words_for_type(declared.text.partition('=')[2].strip(), outline, depth=0)}"
    kind = _kind_of(declared)
    if declared.kind == "enum" and len(declared.other_names) >= _MANY_CONSTRUCTORS:
        return f"{kind} of {len(declared.other_names)} constructors"
    members = re.sub(r"FuncRef\[.*\]|derive\(.*", lambda found: "FuncRef" * (found[0][0] == "F"), declared.text)
    parts = list(dict.fromkeys(_PART.findall(members)))
    if not depth or not 0 < len(parts) <= _MOST_PARTS:
        return kind
    return f"{kind} of {listed([words_for_type(each, outline, depth=depth - 1) for each in parts])}"


def _kind_of(declared: Declaration) -> str:
    is_tuple = declared.kind == "struct" and "{" not in declared.text
    kind = "`#valtype` " * ("#valtype" in declared.attributes) + "tuple " * is_tuple + _KINDS[declared.kind]
    return f"an {kind}" if kind.startswith("e") else f"a {kind}"
