"""Operands that an optimiser is tempted to drop, merge or read late."""

from collections.abc import Callable, Iterator

from worker.targets.moonbit.generators.swarm.builder import Builder, rule, use
from worker.targets.moonbit.generators.swarm.data import opaque
from worker.targets.moonbit.generators.swarm.leaves import fresh_value
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import binary, called_at_once, integer, then
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.numbers import bit_width, wrap
from worker.targets.moonbit.ir.operations import INDEX
from worker.targets.moonbit.ir.traversal import children, values_in_fields, with_child
from worker.targets.moonbit.ir.types import BOOL, BOUNDS, FLOATS, PASSED_ON, UNIT, Type, of, type_variables_in

Rebuild = Callable[[ast.Node], ast.Node]

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_TRIES = 3
# Their operands may be moved in front of them. The others have just one first operand, and then code of their own.
_CALLS = ast.Primitive | ast.Call | ast.Apply | ast.TraitCall | ast.Construction | ast.Collection | ast.Assign
_HEADED = ast.Match | ast.ForIn | ast.Update | ast.Comprehension | ast.SetPayload | ast.If | ast.Let


@rule(weight=3, least_size=3)
def identity(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    """Make an operation that has a shortcut, or seems to: `x * 0`, `x / 8`, `x - x` or `x >= 0U`."""
    numbers = [each for each in b.type_pool if each in BOUNDS or each in FLOATS]
    operand_type = b.dice.pick(numbers) if type_ == BOOL else type_
    if operand_type not in BOUNDS and operand_type not in FLOATS:
        return None
    operator = b.dice.pick(_COMPARISONS if type_ == BOOL else _operators(b, type_))
    value = b.expression(operand_type, scope, size - 1)
    value = opaque(value) if isinstance(value, ast.Literal) and b.has("opaque-values", 0.6) else value
    if operator in ("<<", ">>"):
        width = bit_width(type_)
        return binary(value, operator, integer(b.dice.pick((0, 1, width - 1, width, 32, 64))))
    if isinstance(value, ast.Variable | ast.Project | ast.Call) and b.dice.chance(0.2):
        return binary(value, operator, value)
    special = _special(b, operand_type)
    return binary(value, operator, special) if b.dice.chance(0.65) else binary(special, operator, value)


def _operators(b: Builder, type_: Type) -> list[str]:
    if type_ in FLOATS:
        return [*"+-*/"]
    return [*"+-*", *"/%" * b.has("division"), *("&", "|", "^", "<<", ">>") * b.has("bits")]


def _special(b: Builder, type_: Type) -> ast.Literal:
    if type_ in FLOATS:
        return ast.Literal(type_, b.dice.pick((0.0, 0.0, 1.0, -1.0, 2.0, 0.5, 3.0)))
    power = 1 << b.dice.below(bit_width(type_))
    return ast.Literal(type_, wrap(b.dice.pick((0, 0, 1, 1, -1, 2, power, -power, power - 1, *BOUNDS[type_])), type_))


@rule("assignment", 3.5, least_size=3)
def overwritten_operand(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    tries = (with_an_overwritten_operand(b, b.expression(type_, scope, max(size - 2, 3))) for _ in range(_TRIES))
    return next(filter(None, tries), None)


def with_an_overwritten_operand(b: Builder, node: ast.Expression) -> ast.Expression | None:
    """Make the node read an operand from some place, to which a later operand then writes."""
    operands = [each for each, _ in _operands(node)] if isinstance(node, _CALLS | _HEADED) else []
    early = b.dice.below(len(operands) - 1) if isinstance(node, _CALLS) and len(operands) > 1 else 0
    later = [at for at in range(early + 1, len(operands)) if _may_be_wrapped(operands[at])]
    if not later or not _may_be_wrapped(operands[early]) or type_variables_in(operands[early].type):
        return None
    late = b.dice.pick(later)
    binder, first, place = _place(b, operands[early])
    edited = _with_operand(node, late, then(_write(b, place), operands[late]))
    return ast.Let(node.type, binder, first, _with_operand(edited, early, place))


def with_traced_operands(b: Builder, node: ast.Expression) -> ast.Expression:
    for at, (operand, _) in enumerate(list(_operands(node))):
        node = _with_operand(node, at, b.traced(operand)) if _may_be_wrapped(operand) else node
    return node


def has_several_operands(node: ast.Expression) -> bool:
    """Return whether it is one call, construction or the like, in which there is an order to get wrong."""
    return isinstance(node, _CALLS | ast.Update) and len(list(_operands(node))) > 1


def _may_be_wrapped(operand: ast.Expression) -> bool:
    """Return whether any other expression of its type could stand in its place."""
    binds_names = isinstance(operand, ast.Is | ast.Logic)
    return not binds_names and not isinstance(operand, ast.Omitted) and operand.type.raises != PASSED_ON


def _operands(node: ast.Node) -> Iterator[tuple[ast.Expression, Rebuild]]:
    """Yield the nearest expressions inside the node, each with a function that puts another in its place."""
    patterns = list(values_in_fields(node, ast.Wildcard))
    for position, child in enumerate(children(node)):

        def rebuild(new: ast.Node, position: int = position) -> ast.Node:
            return with_child(node, position, new)

        is_assigned_to = isinstance(node, ast.Assign) and position == 0
        if any(child is pattern for pattern in patterns):
            continue
        if isinstance(child, ast.Expression) and not (is_assigned_to or isinstance(child, ast.Range)):
            yield child, rebuild
        else:
            yield from ((inner, _composed(rebuild, put)) for inner, put in _operands(child))


def _composed(outer: Rebuild, inner: Rebuild) -> Rebuild:
    return lambda new: outer(inner(new))


def _with_operand(node: ast.Expression, index: int, new: ast.Expression) -> ast.Expression:
    edited = list(_operands(node))[index][1](new)
    assert isinstance(edited, ast.Expression)
    return edited


def _place(b: Builder, value: ast.Expression) -> tuple[ast.Bind, ast.Expression, ast.Expression]:
    """Return a new variable, its first value, and the place in it that holds this value."""
    if b.has("ref", 0.25):
        binder = b.binder(of("Ref", value.type))
        return binder, ast.Construction(binder.type, "", (value,)), ast.Project(value.type, use(binder), 0)
    if b.has("arrays", 0.2):
        binder = b.binder(of("FixedArray" if b.has("fixed-arrays", 0.5) else "Array", value.type))
        return (
            binder,
            ast.Collection(binder.type, (value,)),
            ast.Primitive(value.type, INDEX, (use(binder), integer(0))),
        )
    binder = b.binder(value.type)
    return binder, value, use(binder)


def _write(b: Builder, place: ast.Expression) -> ast.Expression:
    """Return code that assigns to the place, or to a part of what is there."""
    target, type_ = place, place.type
    if b.definitions.has_mutable_fields(type_) and b.dice.chance(0.5):
        index, field = b.dice.pick(list(enumerate(b.definitions.fields(type_))))
        target = ast.Project(field.type, place, index)
    elif type_.name in ("Array", "FixedArray") and b.dice.chance(0.4):
        target = ast.Primitive(type_.args[0], INDEX, (place, integer(0)))
    write = ast.Assign(UNIT, target, "", fresh_value(b, target.type, Scope()))
    return called_at_once(write) if b.has("closures", 0.15) else write
