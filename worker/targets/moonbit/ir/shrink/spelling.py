"""Say the same thing more plainly."""

import math
from collections.abc import Iterator

from msgspec.structs import replace

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import NOTHING, then
from worker.targets.moonbit.ir.operations import IGNORE
from worker.targets.moonbit.ir.shrink.context import EditContext
from worker.targets.moonbit.ir.simplest import zero
from worker.targets.moonbit.ir.traversal import map_children, rewrite, with_child, without
from worker.targets.moonbit.ir.types import CHAR, ERROR, PASSED_ON, UNIT, Type


def use_plain_form(node: ast.Node, context: EditContext) -> Iterator[ast.Node | None]:
    match node:
        case ast.Call():
            yield replace(node, style="plain")
        case ast.Construction():
            yield replace(node, is_piped=False)
        case ast.TraitCall():
            yield replace(node, is_dotted=True)
        case ast.Lambda():
            yield replace(node, is_arrow=not node.is_arrow)
            yield replace(node, is_partial=False)
        case ast.Comprehension():
            yield ast.Collection(node.type, (node.item,))
        case ast.Suspend():
            yield node.value
        case ast.Try():
            yield ast.Try(node.body.type, node.body, ())
            yield replace(node, style="postfix", noraise=())
            yield replace(node, style="try")
        case ast.Assign():
            yield replace(node, operator="")
        case ast.Parameter():
            yield ast.Parameter(node.binder)
        case ast.Function():
            yield replace(node, raises=None)
            yield replace(node, raises=node.raises and ERROR)
            yield replace(node, attribute="")
            yield replace(node, is_async=False)
            yield replace(node, generics=tuple(ast.Generic(generic.variable) for generic in node.generics))
            yield replace(node, is_method=False)
            yield replace(node, is_constructor=False)
            yield replace(node, is_nocancel=False)
            yield replace(node, is_autofilled=False)
            yield replace(node, result=UNIT, body=then(node.body, NOTHING))
        case ast.Defer():
            yield replace(node, is_for_errors=False)
        case ast.Implementation():
            yield replace(node, is_extended=False)
        case ast.Trait():
            yield replace(node, parent=None)
        case ast.Field():
            yield ast.Field(node.type)
        case ast.Variant():
            yield replace(node, is_extension=False)
            yield replace(node, fields=tuple(ast.Field(field.type) for field in node.fields))
        case ast.TypeDefinition():
            yield replace(node, is_valtype=False)
            yield replace(node, derives=())
            yield from (replace(node, derives=without(node.derives, at)) for at in range(len(node.derives)))
        case ast.Primitive() if node.operation == IGNORE:
            yield node.args[0]
        case ast.Then(rest=rest) if rest == NOTHING:
            yield node.first
        case _:
            pass


def declare_plainly(context: EditContext) -> Iterator[ast.ProgramTree]:
    """Yield the program without its other packages, its aliases and the like: all at once, and then one at a time."""
    program = context.program
    edits = (_in_one_package, _without_alias, _in_two_packages, _closed, _without_suspension, _without_async, _raising)
    yield from (plain for edit in edits if (plain := rewrite(program, edit)) != program)
    for at, definition in enumerate(program.definitions):
        yield from (with_child(program, at, new) for edit in edits[:4] if (new := edit(definition)) != definition)


def _in_one_package(node: ast.Node) -> ast.Node:
    return replace(node, package=0) if isinstance(node, ast.Named) else node


def _in_two_packages(node: ast.Node) -> ast.Node:
    return replace(node, package=min(node.package, 1)) if isinstance(node, ast.Named) else node


def _closed(node: ast.Node) -> ast.Node:
    return replace(node, form="enum") if isinstance(node, ast.TypeDefinition) and node.form == "extenum" else node


def _without_suspension(node: ast.Node) -> ast.Node:
    if isinstance(node, ast.Suspend):
        return node.value
    return replace(node, meanwhile=None) if isinstance(node, ast.Async) else node


def _raising(node: ast.Node) -> ast.Node:
    """Make `raise?` a plain `raise`."""

    def plain(type_: Type) -> Type:
        return ERROR if type_ == PASSED_ON else type_._replace(raises=type_.raises and plain(type_.raises))

    return map_children(node, lambda child: child, plain)


def _without_alias(node: ast.Node) -> ast.Node:
    return replace(node, is_aliased=False) if isinstance(node, ast.Function | ast.TypeDefinition) else node


def _without_async(node: ast.Node) -> ast.Node:
    def plain(type_: Type) -> Type:
        return type_._replace(args=tuple(map(plain, type_.args)), kind="named" if type_.is_async else type_.kind)

    if isinstance(node, ast.Async | ast.Suspend):
        return node.body if isinstance(node, ast.Async) else node.value
    node = map_children(node, lambda child: child, plain)
    return replace(node, is_async=False, is_nocancel=False) if isinstance(node, ast.Function) else node


def lower_literal(node: ast.Node, context: EditContext) -> Iterator[ast.Node | None]:
    if not isinstance(node, ast.Literal):
        return
    yield zero(node.type)
    yield replace(node, spelling="plain")
    for value in _lower(node):
        yield ast.Literal(node.type, value)


def _lower(node: ast.Literal) -> Iterator[ast.Scalar]:
    match value := node.value:
        case bool() | None:
            yield value is not None or None
        case int() if node.type != CHAR:
            magnitude, sign = abs(value), -1 if value < 0 else 1
            bits = magnitude.bit_length()
            # By bits rather than by halves, which would take a trial for each of a thousand.
            powers = (1 << bits // 2, 1 << max(bits - 1, 0), (1 << max(bits - 1, 0)) - 1)
            yield from (1, sign, *(sign * power for power in powers), sign * (magnitude // 10))
        case float():
            yield from (1.0, math.copysign(1.0, value), 0.5, float(f"{value:.1g}"), float(f"{value:.3g}"))
        case str() | bytes():
            half = len(value) // 2
            yield from (value[:half], value[half:], value[1:], value[:-1])
            yield "a" * len(value) if isinstance(value, str) else b"a" * len(value)
        case int():
            yield ord("b")
