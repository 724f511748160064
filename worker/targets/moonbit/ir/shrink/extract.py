"""The boldest passes: keep a few of main's statements, or one expression, and nothing else."""

from collections.abc import Iterator

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import NOTHING, block, println, then
from worker.targets.moonbit.ir.shrink.context import EditContext
from worker.targets.moonbit.ir.shrink.scoping import free_variables, subexpressions
from worker.targets.moonbit.ir.traversal import children, size, walk
from worker.targets.moonbit.ir.types import PRINTABLE, UNIT, type_variables_in

_SMALL = 12


def keep_some_statements(context: EditContext) -> Iterator[ast.ProgramTree]:
    statements = _statements(context.program.main)
    if len(statements) > 3:
        half = len(statements) // 2
        for kept in (statements[:half], statements[half:]):
            yield ast.ProgramTree(context.program.definitions, block(kept))


def drop_statements(context: EditContext, count: int) -> Iterator[ast.ProgramTree]:
    """Yield the program without `count` neighbouring statements of `main`.

    This is for a bug that takes two probes, as when their instances of one generic function collide.
    """
    statements = _statements(context.program.main)
    for start in range(0, len(statements) if len(statements) > 2 * count else 0, count):
        yield ast.ProgramTree(context.program.definitions, block(statements[:start] + statements[start + count :]))


def _statements(main: ast.Expression) -> list[ast.Expression]:
    statements = []
    while isinstance(main, ast.Then):
        statements.append(main.first)
        main = main.rest
    return [*statements, main]


def make_it_main(context: EditContext) -> Iterator[ast.ProgramTree]:
    """Yield programs whose `main` is one expression of this one.

    Those nearest to a third of its size come first, so that either answer tells much.
    """
    total = size(context.program)
    sized = [(size(node), node) for node in _all_expressions(context.program)]
    worthwhile = [pair for pair in sized if pair[0] > 1 and (total <= 8 * _SMALL or pair[0] >= total // 8)]
    for _, node in sorted(worthwhile, key=lambda pair: abs(pair[0] - total // 3)):
        if not type_variables_in(node.type) and not isinstance(node, ast.Jump | ast.Omitted):
            main = println(node) if node.type in PRINTABLE else then(node, NOTHING)
            yield ast.ProgramTree(context.program.definitions, _started(_closed(main, context), context))


def _started(main: ast.Expression, context: EditContext) -> ast.Expression:
    """Return the code, run as a task if it calls what is `async`."""
    if not _waits(main, context):
        return main
    return ast.Async(UNIT, main, NOTHING if any(isinstance(n, ast.Suspend) for n in walk(context.program)) else None)


def _waits(node: ast.Node, context: EditContext) -> bool:
    match node:
        case ast.Lambda() | ast.Function() | ast.Async():
            return False
        case ast.Call():
            is_async = context.definitions.functions[node.function].is_async
        case ast.Apply():
            is_async = node.callee.type.is_async
        case ast.TraitCall():
            is_async = any(method.signature.is_async for method in context.definitions.traits[node.trait].methods)
        case _:
            is_async = isinstance(node, ast.Suspend)
    return is_async or any(_waits(child, context) for child in children(node))


def _all_expressions(node: ast.Node) -> Iterator[ast.Expression]:
    for inner in subexpressions(node):
        yield inner
        yield from _all_expressions(inner)


def _closed(main: ast.Expression, context: EditContext) -> ast.Expression:
    top_level = context.definitions.globals.keys() | context.definitions.functions.keys()
    for variable in free_variables(main):
        if variable.name not in top_level and (value := context.value_of(variable) or context.simplest_value(variable)):
            main = ast.Let(UNIT, ast.Bind(variable.type, variable.name), value, main)
    return main
