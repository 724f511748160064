"""The one way to visit and replace a node's children, whatever the node."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from msgspec.structs import astuple

from worker.moonbit.syntax import Node
from worker.moonbit.types import Type

N = TypeVar("N", bound=Node)


def children(node: Node) -> list[Node]:
    found: list[Node] = []
    for value in astuple(node):
        if isinstance(value, Node):
            found.append(value)
        elif type(value) is tuple and value and isinstance(value[0], Node):
            found += value
    return found


def walk(root: Node) -> Iterator[Node]:
    """Parents first, in source order."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(children(node))


def size(root: Node) -> int:
    return sum(1 for _ in walk(root))


def map_children(node: N, change: Callable[[Any], Node], retype: Callable[[Type], Type] | None = None) -> N:
    def mapped(value: object) -> object:
        if isinstance(value, Node):
            return change(value)
        if type(value) is tuple:
            return tuple(map(mapped, value))
        return retype(value) if retype and type(value) is Type else value

    return cast("Callable[..., N]", type(node))(*map(mapped, astuple(node)))


def rewrite(root: N, change: Callable[[Any], Node]) -> N:
    """Children first."""
    return cast("N", change(map_children(root, lambda child: rewrite(child, change))))


def map_types(root: N, retype: Callable[[Type], Type]) -> N:
    return map_children(root, lambda child: map_types(child, retype), retype)


def with_child(node: N, position: int, new: Node) -> N:
    """`position` counts as `children` does."""
    replacements = iter([new if at == position else child for at, child in enumerate(children(node))])
    return map_children(node, lambda _: next(replacements))


def sites(root: N) -> Iterator[tuple[Node, Callable[[Node], N]]]:
    """Each node in `walk`'s order, with a function that gives the tree with another node in its place."""
    pending: list[tuple[Node, tuple[tuple[Node, int], ...]]] = [(root, ())]
    while pending:
        node, path = pending.pop()

        def rebuild(new: Node, path: tuple[tuple[Node, int], ...] = path) -> N:
            for parent, position in reversed(path):
                new = with_child(parent, position, new)
            return cast("N", new)

        yield node, rebuild
        pending += reversed([(child, (*path, (node, at))) for at, child in enumerate(children(node))])
