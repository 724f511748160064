"""A name for each row of the library, such as `Bool.to_int16()`, so that a campaign can do without one."""

from functools import cache

from worker.moonbit import syntax as s
from worker.moonbit.build import println
from worker.moonbit.library import Overload, overload_of
from worker.moonbit.render.operations import written
from worker.moonbit.render.types import spelled
from worker.moonbit.tree import walk


@cache
def call_name(row: Overload) -> str:
    operands = map(spelled, row.parameters)
    return written(row.operation, lambda _: next(operands))


def calls_in(root: s.Node) -> set[str]:
    """To interpolate a value counts as printing it."""
    nodes = list(walk(root))
    shown = (println(part) for node in nodes if isinstance(node, s.Interpolation) for part in node.parts)
    return {call_name(overload_of(node)) for node in (*nodes, *shown) if isinstance(node, s.Primitive)}
