"""The state of one probe while it is generated, and the choice of a rule for each expression.

A rule is a function that makes an expression of a wanted type, of about a given size, or declines. It is
registered under the feature that it needs, so adding a construct is adding one function.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TypeVar

from msgspec.structs import replace

from worker.dice import Dice
from worker.targets.moonbit.generators.swarm.literals import literal
from worker.targets.moonbit.generators.swarm.names import NameSupply
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import integer, plain_function, println, then
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.definitions import Definitions
from worker.targets.moonbit.ir.features import Feature
from worker.targets.moonbit.ir.types import BOOL, FLOATS, INT, UNIT, Type, of, type_variables_in, variable

Make = Callable[["Builder", Type, Scope, int], ast.Expression | None]
X = TypeVar("X")
MakeT = TypeVar("MakeT", bound=Make)

T = variable("T")
"""What each generic function or type that `swarm` makes calls its one variable."""
_GENERIC_SHAPES: dict[Feature, Type] = {
    "option": of("Option", T), "arrays": of("Array", T), "tuples": of("Tuple", T, INT), "ref": of("Ref", T),
    "closures": of("Fn", T, T), "fixed-arrays": of("FixedArray", T),
}  # fmt: skip
_TRIES = 6
# Some rules give a part a least size, so sizes alone do not make a probe end.
_MAX_DEPTH, _MOST_EXPANSIONS = 16, 400
_FOCUS_WEIGHT = 7
_MOST_FOCUSED_ODDS = 0.6


@dataclass(frozen=True)
class ExpressionRule:
    make: Make
    feature: Feature
    weight: float
    least_size: int


RULES: list[ExpressionRule] = []


def rule(feature: Feature = "core", weight: float = 1.0, least_size: int = 3) -> Callable[[MakeT], MakeT]:
    def register(make: MakeT) -> MakeT:
        RULES.append(ExpressionRule(make, feature, weight, least_size))
        return make

    return register


class Builder:
    def __init__(
        self,
        dice: Dice,
        features: frozenset[Feature],
        names: NameSupply,
        leaf: Make,
        focus: frozenset[Feature] = frozenset(),
    ) -> None:
        self.dice = dice
        self.features = features
        self.focus = focus
        self.names = names
        self.widest_field = 64
        """In a bit pattern. One of over 32 bits has a 64-bit type."""
        self.definitions = Definitions()
        self.made: list[ast.Definition] = []
        self.type_pool: list[Type] = [INT, BOOL]
        """A few types, so that values flow from one place to another."""
        self.errors: list[Type] = []
        self.expansions = 0
        self.trace_odds = 0.0
        """How often an operand prints a number as it is evaluated."""
        self.is_async = False
        self.suspends = False
        """Whether its tasks have a scheduler."""
        self.tracers: dict[Type, ast.Function] = {}
        self._traces = self._depth = 0
        self._leaf = leaf
        self._literals: dict[Type, list[ast.Literal]] = {}
        # Each probe has its own biases, so that rare combinations come up.
        self._rules = [rule for rule in RULES if rule.feature in features]
        biases = (_FOCUS_WEIGHT if rule.feature in focus else dice.pick((0.2, 1, 1, 1, 4)) for rule in self._rules)
        self._weights = list(accumulate(rule.weight * bias for rule, bias in zip(self._rules, biases, strict=True)))

    def has(self, feature: Feature, odds: float = 1.0) -> bool:
        if feature in self.focus:
            odds = max(odds, min(2 * odds, _MOST_FOCUSED_ODDS))
        return feature in self.features and (odds >= 1 or self.dice.chance(odds))

    def favouring_focus(self, choices: Sequence[X], feature_of: Callable[[X], Feature | None]) -> Sequence[X]:
        """Return the choices, or often only those whose features are in focus."""
        focused = [each for each in choices if feature_of(each) in self.focus] if self.focus else []
        return focused if focused and self.dice.chance(_MOST_FOCUSED_ODDS) else choices

    def define(self, definition: ast.Definition) -> None:
        self.definitions.add(definition)
        self.made.append(definition)

    def expression(self, type_: Type, scope: Scope, size: int) -> ast.Expression:
        self.expansions += 1
        may_grow = size > 1 and self._depth < _MAX_DEPTH and self.expansions < _MOST_EXPANSIONS
        self._depth += 1
        node = self._compound(type_, scope, size) if may_grow else None
        self._depth -= 1
        return node or self.perhaps_traced(self.leaf(type_, scope))

    def _compound(self, type_: Type, scope: Scope, size: int) -> ast.Expression | None:
        for _ in range(_TRIES):
            chosen = self._rules[self.dice.weighted(self._weights)]
            if size >= chosen.least_size and (node := chosen.make(self, type_, scope, size - 1)):
                return node
        return None

    def trace(self) -> ast.Expression:
        self._traces += 1
        return println(integer(self._traces))

    def traced(self, value: ast.Expression) -> ast.Expression:
        """Return code that prints a number and gives the value. A backend may order blocks and calls differently."""
        is_generic = self.has("generics")
        if not self.has("functions", 0.5) or (type_variables_in(value.type) and not is_generic):
            return then(self.trace(), value)
        self._traces += 1
        return ast.Call(value.type, self._tracer(T if is_generic else value.type).name, (integer(self._traces), value))

    def perhaps_traced(self, value: ast.Expression) -> ast.Expression:
        return self.traced(value) if self.trace_odds and self.dice.chance(self.trace_odds) else value

    def _tracer(self, type_: Type) -> ast.Function:
        if type_ not in self.tracers:
            number, value = self.binder(INT), self.binder(type_)
            function = plain_function(self.names.plain("t"), (number, value), then(println(use(number)), use(value)))
            self.tracers[type_] = replace(function, generics=(ast.Generic(T),) * (type_ == T))
            self.define(self.tracers[type_])
        return self.tracers[type_]

    def task(self, body: ast.Expression, meanwhile: ast.Expression | None = None) -> ast.Async:
        return ast.Async(UNIT, body, (meanwhile or self.trace()) if self.suspends else None)

    def expressions(self, types: Sequence[Type], scope: Scope, size: int) -> tuple[ast.Expression, ...]:
        sizes = self.split(size, len(types))
        return tuple(self.expression(type_, scope, share) for type_, share in zip(types, sizes, strict=True))

    def function_body(self, type_: Type, scope: Scope, size: int) -> tuple[tuple[ast.Bind, ...], ast.Expression]:
        binders = tuple(map(self.binder, type_.parameters))
        inner = scope.binding_all(*binders).in_function_of(type_)
        return binders, self.expression(type_.result, inner, size)

    def leaf(self, type_: Type, scope: Scope) -> ast.Expression:
        node = self._leaf(self, type_, scope, 0)
        assert node is not None, type_
        return node

    def split(self, size: int, count: int) -> list[int]:
        shares = [self.dice.random() + 0.1 for _ in range(count)]
        total = sum(shares)
        return [round(size * share / total) for share in shares]

    def any_type(self, scope: Scope) -> Type:
        if scope.variables and self.dice.chance(0.3):
            return self.dice.pick(list(scope.variables.values()))
        if self.dice.chance(0.3) and T in scope.variables.values():
            return self.dice.pick(self.generic_types())
        return self.dice.pick(self.type_pool)

    def generic_types(self) -> list[Type]:
        own = [made.type for made in self.made if isinstance(made, ast.TypeDefinition) and made.type.args]
        return [T, T, *own, *(shape for feature, shape in _GENERIC_SHAPES.items() if self.has(feature))]

    def binder(self, type_: Type) -> ast.Bind:
        return ast.Bind(type_, self.names.fresh("v", odds=0.3))

    def literal(self, type_: Type) -> ast.Literal:
        """Draw a literal. It is often one that was used before, so that patterns match and comparisons hold."""
        used = self._literals.setdefault(type_, [])
        if len(used) > 1 and type_ != BOOL and self.dice.chance(0.45):
            return self.dice.pick(used)
        is_negative_zero = type_ in FLOATS and self.has("signed-zeros", 0.12)
        used.append(ast.Literal(type_, -0.0) if is_negative_zero else literal(self.dice, type_))
        return used[-1]


def use(binder: ast.Bind) -> ast.Variable:
    return ast.Variable(binder.type, binder.name)
