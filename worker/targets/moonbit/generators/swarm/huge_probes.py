"""The feature `giants`: probes with hundreds of parts, at sizes just past what a byte or a short encoding can count."""

from worker.targets.moonbit.generators.swarm.builder import Builder, use
from worker.targets.moonbit.generators.swarm.data import opaque
from worker.targets.moonbit.generators.swarm.observe import observe
from worker.targets.moonbit.generators.swarm.type_pool import is_allowed
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import block, integer, plain_function, println
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.types import INT, PRINTABLE, STRING, UNIT, Type, of

_SIZES = (33, 65, 129, 257, 300)


def huge_probe(b: Builder) -> ast.ProgramTree:
    count = b.dice.pick(_SIZES)
    kinds = b.dice.some([type_ for type_ in PRINTABLE if is_allowed(type_, b.features)], 3)
    types = [b.dice.pick(kinds) for _ in range(count)]
    shown = sorted({0, count // 2, count - 2, count - 1, b.dice.below(count)})
    main = b.dice.pick((_struct, _enum, _function, _table))(b, types, shown)
    return ast.ProgramTree(tuple(b.made), main)


def _struct(b: Builder, types: list[Type], shown: list[int]) -> ast.Expression:
    own, fields = Type(b.names.plain("S")), tuple(ast.Field(type_, b.names.plain("a")) for type_ in types)
    b.define(ast.TypeDefinition("struct", own, (ast.Variant("", fields),)))
    binder, whole = b.binder(own), ast.Construction(own, "", tuple(map(b.literal, types)))
    updated = ast.Update(own, opaque(whole), shown[1], b.literal(types[shown[1]]))
    return ast.Let(UNIT, binder, updated, block([println(ast.Project(types[at], use(binder), at)) for at in shown]))


def _enum(b: Builder, types: list[Type], shown: list[int]) -> ast.Expression:
    own, odds = Type(b.names.plain("E")), b.dice.pick((0, 0.1, 1))
    variants = [ast.Variant(b.names.plain("C"), (ast.Field(type_),) * b.dice.chance(odds)) for type_ in types]
    b.define(ast.TypeDefinition("enum", own, tuple(variants)))
    values = (
        ast.Construction(own, variants[at].name, tuple(b.literal(f.type) for f in variants[at].fields)) for at in shown
    )
    return observe(b, ast.Collection(of("Array", own), tuple(values)), Scope())


def _function(b: Builder, types: list[Type], shown: list[int]) -> ast.Expression:
    binders = [b.binder(type_) for type_ in types]
    b.define(
        function := plain_function(b.names.plain("f"), binders, block([println(use(binders[at])) for at in shown]))
    )
    return block([ast.Call(UNIT, function.name, tuple(map(b.literal, types))) for _ in range(2)])


def _table(b: Builder, types: list[Type], shown: list[int]) -> ast.Expression:
    step, is_text = b.dice.pick((1, 3, 1000)), STRING in types
    numbers = [step * (at - 2) for at in range(len(types))]
    keys = [ast.Literal(STRING, str(number)) if is_text else integer(number) for number in numbers]
    binder = b.binder(keys[0].type)
    arms = [ast.Arm(key, None, integer(at)) for at, key in enumerate(keys)]
    found = ast.Match(INT, use(binder), (*arms, ast.Arm(ast.Wildcard(binder.type), None, integer(-1))))
    asked = ast.Collection(of("Array", binder.type), (*(keys[at] for at in shown), b.literal(binder.type)))
    return ast.ForIn(UNIT, b.names.plain("l"), None, binder, asked, (), println(found), None)
