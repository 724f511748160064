"""Replace one type by a plainer one, everywhere at once."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.definitions import Definitions
from worker.targets.moonbit.ir.shrink.context import EditContext
from worker.targets.moonbit.ir.simplest import simplest_value, zero
from worker.targets.moonbit.ir.traversal import retyped, rewrite, size, values_in_fields, walk
from worker.targets.moonbit.ir.types import (
    ARRAYS,
    BOUNDS,
    DOUBLE,
    ERROR,
    FLOAT,
    INT,
    PASSED_ON,
    SCALARS,
    SELF,
    UNIT,
    Type,
    parts,
)


def types_in(program: ast.ProgramTree) -> list[Type]:
    """Return every type in the program, the largest first."""
    found = dict.fromkeys(
        part for node in walk(program) for type_ in values_in_fields(node, Type) for part in parts(type_)
    )
    return sorted(found, key=lambda type_: -len(list(parts(type_))))


def simplify(context: EditContext) -> Iterator[ast.ProgramTree]:
    for old in types_in(context.program):
        if old in (INT, UNIT, ERROR, PASSED_ON, SELF) or old.name == "Range":
            continue
        for new, edit in _simpler(old, context.definitions):
            if old not in parts(new):
                edited = rewrite(context.program, partial(edit, old, new))
                yield retyped(edited, {old: new})
    for type_ in types_in(context.program):
        if type_.name == "Tuple" or (type_.name in ARRAYS or type_.name == "Option"):
            yield from _simpler_arguments(type_, context)


def _simpler(old: Type, definitions: Definitions) -> Iterator[tuple[Type, Any]]:
    for name, fields in definitions.variants(old).items():
        for index, field in enumerate(fields):
            yield field.type, partial(_unwrap, name, index)
        if definitions.is_own(old) and len(fields) > 1:
            yield Type("Tuple", tuple(field.type for field in fields)), partial(_as_tuple, name)
    if old.name in ARRAYS:
        yield old.args[0], _first_item
        if old.name != "Array":
            yield Type("Array", old.args), _convert
    if old.raises:
        yield old._replace(raises=None), _convert
    if old.is_async:
        yield old._replace(kind="named"), _convert
    if old == FLOAT:
        yield DOUBLE, _convert
    yield INT, _convert


def _simpler_arguments(old: Type, context: EditContext) -> Iterator[ast.ProgramTree]:
    """Yield the program with one argument of a type replaced by Int.

    Where a type as a whole must stay, such as Unit, it can still go from inside another.
    """
    for index, argument in enumerate(old.args):
        if argument != INT and argument.kind != "variable":
            new = Type(old.name, (*old.args[:index], INT, *old.args[index + 1 :]))
            edited = rewrite(context.program, partial(_retype_argument, old, index))
            yield retyped(edited, {old: new})


def _retype_argument(old: Type, index: int, node: ast.Node) -> ast.Node:
    def as_int(value: Any) -> Any:
        return (
            zero(INT)
            if isinstance(value, ast.Spread) or size(value) == 1
            else ast.Let(INT, ast.Wildcard(value.type), value, zero(INT))
        )

    if isinstance(node, ast.Construction) and node.type == old and node.args:
        return replace(node, args=(*node.args[:index], as_int(node.args[index]), *node.args[index + 1 :]))
    if isinstance(node, ast.Collection) and node.type == old:
        return replace(node, items=tuple(map(as_int, node.items)))
    return node


def _convert(old: Type, new: Type, node: ast.Node) -> ast.Node:
    """Convert one node to the new type. What else has the old type is left for the checker to find and replace."""
    if isinstance(node, ast.Literal) and node.type == old and new in SCALARS:
        low, high = BOUNDS[INT]
        fits = new == DOUBLE or (new == INT and type(node.value) is int and low <= node.value <= high)
        return replace(node, type=new) if fits else zero(new)
    if isinstance(node, ast.Destructure | ast.Elements) and node.type == old and new == INT:
        return ast.Wildcard(new)
    if isinstance(node, ast.ProgramTree):
        kept = (d for d in node.definitions if not isinstance(d, ast.TypeDefinition) or d.type != old)
        return replace(node, definitions=tuple(kept))
    return node


def _unwrap(variant: str, index: int, old: Type, new: Type, node: ast.Node) -> ast.Node:
    match node:
        case ast.Construction() if node.type == old:
            return node.args[index] if node.variant == variant else simplest_value(new, Definitions()) or node
        case ast.Destructure() if node.type == old:
            return node.fields[index] if node.variant == variant else ast.Wildcard(new)
        case ast.Project() if node.target.type in (old, new) and node.index == index and node.type == new:
            return node.target
        case _:
            return _convert(old, new, node)


def _as_tuple(variant: str, old: Type, new: Type, node: ast.Node) -> ast.Node:
    if isinstance(node, ast.Construction) and node.type == old and node.variant == variant:
        return replace(node, variant="", is_piped=False)
    if isinstance(node, ast.Destructure) and node.type == old:
        return replace(node, variant="") if node.variant == variant else ast.Wildcard(new)
    return _convert(old, new, node)


def _first_item(old: Type, new: Type, node: ast.Node) -> ast.Node:
    if (
        isinstance(node, ast.Collection)
        and node.type == old
        and node.items
        and not isinstance(node.items[0], ast.Spread)
    ):
        return node.items[0]
    if isinstance(node, ast.Primitive) and node.type == new and node.args and node.args[0].type == new:
        return node.args[0]
    return _convert(old, new, node)
