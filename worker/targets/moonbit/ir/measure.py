"""How large a program is, and what it has."""

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.operations import PRINT
from worker.targets.moonbit.ir.traversal import children, size, walk


def _prints_one_value(program: ast.ProgramTree) -> bool:
    return isinstance(program.main, ast.Primitive) and program.main.operation == PRINT


def nodes(program: ast.ProgramTree) -> int:
    """Return how many nodes it has. The frame that every program has, `fn main { println(...) }`, does not count."""
    return size(program) - 1 - _prints_one_value(program)


def depth(program: ast.ProgramTree) -> int:
    """Return how deeply its expressions are nested. A leaf has depth 0."""
    roots = [*program.definitions, *(children(program.main) if _prints_one_value(program) else [program.main])]
    return max(map(_levels, roots)) - 1


def _levels(node: ast.Node) -> int:
    is_expression = isinstance(node, ast.Typed) and not isinstance(node, ast.Bind | ast.Wildcard | ast.Destructure)
    return is_expression + max(map(_levels, children(node)), default=0)


def has_negative_zero(root: ast.Node) -> bool:
    """Return whether it has the literal `-0.0`, which one release takes for `0.0`."""
    return any(isinstance(node, ast.Literal) and repr(node.value) == "-0.0" for node in walk(root))
