"""Make patterns say less."""

from collections.abc import Iterator

from worker.moonbit import syntax as s
from worker.moonbit.shrink.passes import Facts
from worker.moonbit.tree import children, map_children
from worker.moonbit.types import ERROR


def loosen(node: s.Node, facts: Facts) -> Iterator[s.Node | None]:
    """Works from the parent, since a literal or a name alone does not say that it is a pattern."""
    for pattern in _patterns_in(node):
        looser: list[s.Node] = [s.Wildcard(ERROR if facts.definitions.is_error(pattern.type) else pattern.type)]
        looser += [inner for inner in children(pattern) if isinstance(inner, s.Typed) and inner.type == pattern.type]
        for new in looser:
            yield _swapped(node, pattern, new)


def _swapped(node: s.Node, old: s.Node, new: s.Node) -> s.Node:
    return map_children(node, lambda child: new if child is old else child)


def _patterns_in(node: s.Node) -> list[s.Typed]:
    match node:
        case s.Arm() | s.Let() | s.Is() | s.Alias() | s.Rest() | s.Bits():
            return [node.pattern]
        case s.Destructure() | s.Between() | s.Either() | s.Elements():
            return [child for child in children(node) if isinstance(child, s.Typed)]
        case s.ForIn() | s.Comprehension():
            return [node.binder]
        case s.Lambda():
            return list(node.parameters)
        case _:
            return []
