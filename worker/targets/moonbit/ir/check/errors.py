"""Which error types the handlers of a `try` may name. The compiler infers that from what its body raises."""

from collections.abc import Iterator, Sequence

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.check.patterns import alternatives
from worker.targets.moonbit.ir.definitions import Definitions
from worker.targets.moonbit.ir.library import overload_of
from worker.targets.moonbit.ir.traversal import children
from worker.targets.moonbit.ir.types import ERROR, PASSED_ON, Type


def may_catch(handlers: Sequence[ast.Arm], body: ast.Expression, definitions: Definitions) -> bool:
    patterns = [each for arm in handlers for each in alternatives(arm.pattern)]
    named = {each.type for each in patterns} - {ERROR}
    raised = set(filter(None, _raised(body, definitions))) if named else set()
    if PASSED_ON in raised:
        return False
    if ERROR in raised or len(raised) > 1:
        return True
    return len(named | raised) <= 1 and not any(isinstance(each, ast.AnyVariant) for each in patterns)


def _raised(node: ast.Node, definitions: Definitions) -> Iterator[Type | None]:
    match node:
        case ast.Lambda() | ast.Function() | ast.Async():
            return
        case ast.Raise():
            yield node.error.type
        case ast.Call() | ast.Primitive() if any(map(_is_untyped_callback, node.args)):
            yield PASSED_ON
        case ast.Call():
            yield definitions.functions[node.function].raises_with(node.args)
        case ast.Apply():
            yield node.callee.type.raises
        case ast.TraitCall():
            yield next(m.signature.raises for m in definitions.traits[node.trait].methods if m.name == node.method)
        case ast.Primitive() if overload_of(node).raises:
            yield ERROR
        case _:
            pass
    for child in children(node)[isinstance(node, ast.Try) :]:
        yield from _raised(child, definitions)


def _is_untyped_callback(node: ast.Expression) -> bool:
    """Return whether it should raise, but its text may not say so, as when it is a jump."""
    return node.type.raises is not None and not isinstance(node, ast.Lambda | ast.Variable)
