"""Find the expressions and the statements of a well-formed program, where code that runs can be put."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from worker.targets.moonbit.syntax.declarations import located
from worker.targets.moonbit.syntax.expressions import SyntaxNode, body_of

_NO_VALUES = ("binding", "field", "arm", "annotated", "block", "unknown")
_NO_START_OF_A_VALUE = ("..", "_", "guard", "defer", "errdefer", "proof_assert", "\\{}", "fn", "async", "letrec", "let")
_NO_OPERATORS_OF_A_VALUE = {"..<", "..=", "..<=", ">..", ">=..", "~", ":"}


class Place(NamedTuple):
    start: int
    end: int
    declaration_start: int


@lru_cache(maxsize=32)
def expressions_in(text: str) -> list[Place]:
    return [place for place, node in _nodes(text) if _is_a_value(node)]


@lru_cache(maxsize=32)
def statements_in(text: str) -> list[Place]:
    return [place for place, node in _nodes(text) if node.role == "statement" and node.kind != "arm"]


def operands_in(text: str) -> list[tuple[Place, list[Place]]]:
    """Return each expression that has several operands, with those operands. A labelled one is only its value."""
    found = []
    for place, node in _nodes(text):
        values = (each.children[-1] if each.kind in ("binding", "field") else each for each in node.children)
        shift = place.start - node.start
        operands = [
            place._replace(start=shift + each.start, end=shift + each.end) for each in values if _is_a_value(each)
        ]
        found += [(place, operands)] if len(operands) > 1 and node.kind in ("call", "operation", "list") else []
    return found


def _nodes(text: str) -> Iterator[tuple[Place, SyntaxNode]]:
    for start, declaration in located(text):
        body = body_of(declaration.text) if declaration.kind in ("fn", "impl", "test") else None
        for node in body.walk() if body else ():
            yield Place(start + node.start, start + node.end, start), node


def _is_a_value(node: SyntaxNode) -> bool:
    texts = node.words
    return (
        node.kind not in _NO_VALUES
        and texts[0] not in _NO_START_OF_A_VALUE
        and not _NO_OPERATORS_OF_A_VALUE & set(texts)
    )
