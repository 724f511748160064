"""Rules that build values, take them apart, and call the library."""

from functools import lru_cache

from worker.targets.moonbit.generators.swarm.builder import Builder, rule
from worker.targets.moonbit.generators.swarm.leaves import fresh_value
from worker.targets.moonbit.generators.swarm.type_pool import is_allowed
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import binary, integer
from worker.targets.moonbit.ir.check.expressions import LISTED_TYPES, SPREADING_TYPES, fits_interpolation
from worker.targets.moonbit.ir.check.program import CONSTANT_OPERATIONS, only_builds
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.features import Feature
from worker.targets.moonbit.ir.library import OVERLOADS, Overload, table
from worker.targets.moonbit.ir.numbers import bit_width
from worker.targets.moonbit.ir.operations import ARG, INDEX, PRINT, infix, method
from worker.targets.moonbit.ir.types import (
    BIGINT,
    BOOL,
    ERROR,
    INT,
    PRINTABLE,
    SCALARS,
    STRING,
    UNIT,
    Type,
    element,
    is_object,
    of,
    parts,
    substitute,
    type_variables_in,
    unify,
)

_MAX_TYPE_PARTS = 8
_GROWING = (infix("<<"), infix(">>"), method("pow", ARG))


@lru_cache(maxsize=4)
def usable_overloads(features: frozenset[Feature]) -> list[Overload]:
    return [
        overload
        for operation, overloads in OVERLOADS.items()
        for overload in overloads
        if operation != PRINT
        and overload.feature in features
        and all(type_ == UNIT or is_allowed(type_, features) for type_ in (*overload.parameters, overload.result))
    ]


@lru_cache(maxsize=256)
def _overloads_giving(type_: Type, features: frozenset[Feature]) -> tuple[list[Overload], list[Overload]]:
    """Return the rows that give this very type, and those that give any type."""
    fitting = [overload for overload in usable_overloads(features) if unify(overload.result, type_, {})]
    generic = [overload for overload in fitting if type_variables_in(overload.result) == {overload.result}]
    return [overload for overload in fitting if overload not in generic], generic


def library_call(b: Builder, overload: Overload, result: Type | None, scope: Scope, size: int) -> ast.Primitive | None:
    if overload.raises and scope.raises != ERROR:
        return None
    found: dict[Type, Type] = {}
    if result:
        unify(overload.result, result, found)
    if owned := [t for t in scope.variables.values() if unify(overload.parameters[0], t, dict(found))]:
        unify(overload.parameters[0], b.dice.pick(owned), found)
    for variable in sorted(type_variables_in(*overload.parameters) - found.keys()):
        found[variable] = b.any_type(scope)
    if overload.bound and not b.definitions.implements(found[table.T], overload.bound, scope.bounds):
        return None
    types = [substitute(parameter, found) for parameter in overload.parameters]
    if any(len(list(parts(type_))) > _MAX_TYPE_PARTS for type_ in types):
        return None
    args = list(b.expressions(types, scope, size))
    for position, parameter in enumerate(overload.parameters):
        if overload.takes_positions and parameter == INT:
            args[position] = b.perhaps_traced(_position(b, position, scope))
        elif position and overload.result == BIGINT and overload.operation in _GROWING:
            counts = (0, 1, 2, 3, 7) if parameter == BIGINT else (0, 1, 31, 32, 33, 64, 100)
            args[position] = ast.Literal(parameter, b.dice.pick(counts))
    return ast.Primitive(substitute(overload.result, found), overload.operation, tuple(args))


def _position(b: Builder, place: int, scope: Scope) -> ast.Expression:
    """Draw an index or a count. Later arguments tend to be larger, as the end of a range must be."""
    number = integer(b.dice.pick((0, 0, 1) if place == 1 else (0, 1, 1, 2, 2, 3)))
    return opaque(number) if b.has("opaque-values", 0.3) else number


def opaque(value: ast.Expression) -> ast.Expression:
    return ast.Primitive(value.type, INDEX, (ast.Collection(of("Array", value.type), (value,)), integer(0)))


@rule(weight=7, least_size=2)
def operation(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    exact, generic = _overloads_giving(type_, b.features)
    choices = b.favouring_focus(generic if b.dice.chance(0.2) else exact, lambda overload: overload.feature)
    if not choices:
        return None
    # Of a few, the one whose operands are at hand.
    overload = max((b.dice.pick(choices) for _ in range(3)), key=lambda o: o.parameters[0] in (table.T, *b.type_pool))
    return library_call(b, overload, type_, scope, size)


@rule("raising-callbacks", 3, least_size=5)
def raising_callback(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    choices = [overload for some in _overloads_giving(type_, b.features) for overload in some if overload.raises]
    return library_call(b, b.dice.pick(choices), type_, scope, size) if choices else None


@rule("opaque-values", 1, least_size=2)
def hidden_constant(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression:
    return opaque(b.expression(type_, scope, size // 2))


@rule(weight=5, least_size=2)
def construct(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    if is_object(type_):
        return ast.AsObject(type_, b.expression(b.dice.pick(b.definitions.owners(type_.name)), scope, size))
    if not (variants := b.definitions.variants(type_)):
        return _collection(b, type_, scope, size)
    name, fields = b.dice.pick(list(variants.items()))
    is_piped = bool(fields) and type_.name != "Tuple" and not fields[0].label and b.has("pipes", 0.12)
    return ast.Construction(type_, name, b.expressions([field.type for field in fields], scope, size), is_piped)


def _collection(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    item = element(type_)
    if item is None or type_.name not in LISTED_TYPES or (type_ in SCALARS and not b.has("spreads", 0.4)):
        return None
    sources = [t for t in (type_, of("Array", item), *b.type_pool) if element(t) == item]
    may_spread = type_.name in SPREADING_TYPES and b.has("spreads")
    items = (
        ast.Spread(b.expression(b.dice.pick(sources), scope, share))
        if may_spread and b.dice.chance(0.3)
        else b.expression(item, scope, share)
        for share in b.split(size, b.dice.between(1, 3))
    )
    return ast.Collection(type_, tuple(items))


@rule("derive-default", 2, least_size=2)
def default(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    is_worthwhile = b.definitions.is_own(type_) or b.dice.chance(0.15)
    return ast.Default(type_) if is_worthwhile and b.definitions.implements(type_, "Default") else None


def holders(b: Builder, type_: Type, scope: Scope) -> list[tuple[Type, int]]:
    """Return the tuples and structs that have a field of this type, each with the field's index."""
    known = dict.fromkeys((*b.type_pool, *scope.variables.values()))
    return [(own, at) for own in known for at, field in enumerate(b.definitions.fields(own)) if field.type == type_]


@rule(weight=2)
def project(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    places = holders(b, type_, scope)
    if b.has("tuples", 0.25) and len(list(parts(type_))) < _MAX_TYPE_PARTS:
        other = b.any_type(scope)
        places = [(of("Tuple", type_, other), 0), (of("Tuple", other, type_), 1)]
    if not places:
        return None
    holder, index = b.dice.pick(places)
    return ast.Project(type_, b.expression(holder, scope, size), index)


@rule("structs", 1.5)
def update(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    fields = b.definitions.fields(type_)
    if len(fields) < 2 or not fields[0].label:
        return None
    index = b.dice.below(len(fields))
    base, value = b.expressions([type_, fields[index].type], scope, size)
    return ast.Update(type_, base, index, value)


@rule(weight=2)
def logic(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    if type_ != BOOL:
        return None
    return ast.Logic(BOOL, "&&" if b.dice.chance(0.5) else "||", *b.expressions([BOOL, BOOL], scope, size))


@rule("interpolation", 5, least_size=2)
def interpolation(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    if type_ != STRING:
        return None
    types = [b.dice.pick([t for t in b.type_pool if t in PRINTABLE]) for _ in range(b.dice.between(1, 3))]
    pieces = [
        value if fits_interpolation(value) else b.literal(STRING) for value in b.expressions(types, scope, min(size, 6))
    ]
    return ast.Interpolation(STRING, tuple(pieces))


@rule("globals", 1.2, least_size=2)
def global_value(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    """Read a global of this type, and define one if there is none."""
    if existing := [name for name, known in b.definitions.globals.items() if known.value.type == type_]:
        return ast.Variable(type_, b.dice.pick(existing))
    if type_variables_in(type_) or any(map(is_object, parts(type_))):
        return None
    value = fresh_value(b, type_, Scope())
    # The compiler may drop an unused global, so working out its value must have no effect.
    if not only_builds(value):
        return None
    is_constant = type_ in SCALARS and type_ not in (UNIT, BIGINT) and b.dice.chance(0.5)
    if is_constant and type_ == INT:
        value = binary(value, b.dice.pick("+-*&|^"), b.literal(INT))
    definition = ast.Global(b.names.plain("K") if is_constant else b.names.fresh("g"), value, is_constant)
    b.define(definition)
    return ast.Variable(type_, definition.name)


@rule("constant-expressions", 1.5, least_size=3)
def computed_constant(b: Builder, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
    """Define a `const` by arithmetic, which the type checker works out with code of its own."""
    if type_ not in CONSTANT_OPERATIONS or not b.has("globals"):
        return None
    value: ast.Expression = b.literal(type_)
    for _ in range(b.dice.between(1, 3)):
        operator = b.dice.pick(CONSTANT_OPERATIONS[type_])
        operand = integer(b.dice.below(bit_width(type_))) if operator in ("<<", ">>") else b.literal(type_)
        if operator in "/%" and operand.value == 0:
            return None
        value = binary(value, operator, operand)
    b.define(constant := ast.Global(b.names.plain("K"), value, is_constant=True))
    return ast.Variable(type_, constant.name)
