"""Which variables an expression uses, and putting something else in their place."""

from collections.abc import Iterator

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.traversal import N, children, rewrite, values_in_fields, walk


def subexpressions(node: ast.Node) -> Iterator[ast.Expression]:
    """Yield the nearest expressions inside the node. It looks through arms and the like, but not into patterns."""
    patterns = list(values_in_fields(node, ast.Wildcard))
    for child in children(node):
        if any(child is pattern for pattern in patterns):
            continue
        if isinstance(child, ast.Expression) and not isinstance(child, ast.Range | ast.Omitted):
            yield child
        else:
            yield from subexpressions(child)


def free_variables(node: ast.Expression) -> list[ast.Variable]:
    """Return each free variable's first use.

    Names are unique in a generated program, so scopes need not be followed.
    """
    nodes = list(walk(node))
    bound = {inner.name for inner in nodes if isinstance(inner, ast.Bind | ast.Function)}
    uses = [inner for inner in nodes if isinstance(inner, ast.Variable) and inner.name not in bound]
    return list({use.name: use for use in reversed(uses)}.values())


def uses(node: ast.Node, name: str) -> int:
    return sum(isinstance(inner, ast.Variable) and inner.name == name for inner in walk(node))


def substituted(node: N, name: str, value: ast.Expression) -> N:
    return rewrite(node, lambda inner: value if isinstance(inner, ast.Variable) and inner.name == name else inner)
