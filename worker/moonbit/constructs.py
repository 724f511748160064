"""What a program is made of, in words that ignore its names and literals."""

from worker.moonbit import syntax as s
from worker.moonbit.build import PRINT
from worker.moonbit.tree import walk

_UNREMARKABLE = (
    s.Program,
    s.Literal,
    s.Variable,
    s.Bind,
    s.Wildcard,
    s.Then,
    s.Arm,
    s.Field,
    s.Variant,
    s.Parameter,
)


def constructs(program: s.Program) -> tuple[str, ...]:
    found = {
        node.operation.format(*"abcde") if isinstance(node, s.Primitive) else type(node).__name__.lower()
        for node in walk(program)
        if not isinstance(node, _UNREMARKABLE) and not (isinstance(node, s.Primitive) and node.operation == PRINT)
    }
    return tuple(sorted(found))
