"""Say what an expression is, and what it should be."""

import re

from worker.targets.moonbit.identity.titles.quoting import quoted
from worker.targets.moonbit.syntax.expressions import expression_of
from worker.targets.moonbit.syntax.statements import source_of

_BOUND = re.compile(r"\(?(-?\d[\w.+-]*)(?: : \w+\))?")
_RELATIONS = {"<": "less than", "<=": "at most", ">": "more than", ">=": "at least"}
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def claim_about(value: str, wrong: str, right: str) -> str:
    """Return words such as "`1 + 1` is 3, but should be 2", or "" if the value cannot be quoted."""
    node = expression_of(value)
    if node and node.kind == "operation" and len(node.children) == 2 and right in ("true", "false"):
        measured, limit = (source_of(value, child.run) for child in node.children)
        operator = value[node.children[0].end : node.children[1].start].strip()
        bound = _BOUND.fullmatch(limit)
        if bound and node.children[0].kind == "call" and operator in _RELATIONS and quoted(measured):
            wanted = operator if right == "true" else _OPPOSITES[operator]
            said = f"{quoted(measured)} gives a result that is too {'high' if wanted.startswith('<') else 'low'}"
            # A floating-point bound lies anywhere between the right result and the wrong one, so it tells nothing.
            return said + f" (it should be {_RELATIONS[wanted]} {bound[1]})" * ("." not in bound[1])
    return f"{quoted(value)} is {wrong}, but should be {right}" if quoted(value) else ""
