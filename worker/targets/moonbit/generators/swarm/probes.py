"""One probe: a small program of its own, which shares nothing with the others."""

from collections.abc import Sequence

from msgspec.structs import replace

from worker.targets.moonbit.generators.swarm import (
    closures,
    data,
    functions,
    jumps,
    loops,
    matches,
    operands,
    statements,
    tables,
    tasks,
    traits,
    type_pool,
)
from worker.targets.moonbit.generators.swarm.builder import Builder, use
from worker.targets.moonbit.generators.swarm.value_tests import right_values, shown
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import block, called_at_once
from worker.targets.moonbit.ir.check import check
from worker.targets.moonbit.ir.check.scope import IllTyped, Scope
from worker.targets.moonbit.ir.definitions import Definitions
from worker.targets.moonbit.ir.probes import joined
from worker.targets.moonbit.ir.shrink.tidy import without_unused
from worker.targets.moonbit.ir.simplest import simplest_value
from worker.targets.moonbit.ir.traversal import sites
from worker.targets.moonbit.ir.types import UNIT
from worker.targets.moonbit.semantics.evaluate.machine import Machine
from worker.targets.moonbit.semantics.evaluate.matching import Environment
from worker.targets.moonbit.semantics.values import Undefined, Value

RULE_MODULES = (closures, data, functions, jumps, loops, matches, operands, statements, tasks, traits)
"""Importing one registers its rules."""

_STEPS = 4000
_MAX_REPAIRS = 8
_SIZES = (4, 6, 9, 13, 18, 28)


def probe(b: Builder) -> tuple[ast.ProgramTree, str] | None:
    """Return a probe and its output, or None if it could not be rid of behaviour that the language leaves open."""
    b.trace_odds = b.dice.pick((0, 0.15, 0.4, 0.8)) if b.has("effects") else 0
    b.is_async = b.has("async", 0.3)
    b.suspends = b.is_async and b.has("suspension", 0.5)
    type_pool.choose(b)
    if b.has("library-tables", 0.12):
        body = tables.value_table(b)
    elif b.has("effects", 0.25):
        body = tables.order_table(b)
    else:
        body = matches.match_table(b) if b.has("match", 0.12) else _computation(b)
    used = without_unused(ast.ProgramTree(tuple(b.made), body)).definitions
    return _without_undefined_behaviour(ast.ProgramTree(_declared(b, used), body))


def _declared(b: Builder, definitions: Sequence[ast.Definition]) -> tuple[ast.Definition, ...]:
    """Return the definitions, some behind an alias, in another package or with an `extend`. None changes a meaning."""
    may_export, may_alias = b.has("packages", 0.7), b.has("aliases", 0.5)
    constructed = {each.result for each in definitions if isinstance(each, ast.Function) and each.is_constructor}

    def marked(definition: ast.Definition) -> ast.Definition:
        if isinstance(definition, ast.Implementation):
            return replace(definition, is_extended=b.definitions.is_own(definition.owner) and b.has("extend", 0.6))
        if may_export and b.dice.chance(0.4):
            definition = replace(definition, package=1 + b.has("re-exports", 0.5))
        if isinstance(definition, ast.TypeDefinition):
            is_plain = not (
                definition.is_tuple_struct or definition.form == "extenum" or definition.type in constructed
            )
            return replace(definition, is_aliased=may_alias and is_plain and b.dice.chance(0.5))
        if isinstance(definition, ast.Function):
            return replace(definition, is_aliased=may_alias and not definition.is_constructor and b.dice.chance(0.5))
        return definition

    return tuple(map(marked, definitions))


def _computation(b: Builder) -> ast.Expression:
    """Make some variables, work out a value from them, and then show it and them."""
    scope, bindings = Scope(returns=UNIT if b.dice.chance(0.15) else None, is_async=b.is_async), []
    for _ in range(b.dice.pick((0, 0, 1, 1, 2))):
        binder = b.binder(b.dice.pick(b.type_pool))
        bindings.append((binder, b.expression(binder.type, scope, b.dice.pick((1, 1, 1, 4)))))
        scope = scope.binding_all(binder).allowing_assignment(binder.name)
    values = [b.expression(b.any_type(scope), scope, b.dice.pick(_SIZES))]
    values += (use(binder) for binder, _ in bindings if b.dice.chance(0.6))

    def whole(steps: Sequence[ast.Expression]) -> ast.Expression:
        body = block(steps)
        for binder, value in reversed(bindings):
            body = ast.Let(UNIT, binder, value, body)
        return b.task(body) if b.is_async else body

    right = right_values(b, whole(values))
    return whole([shown(b, value, right, scope) for value in values])


class _CulpritFinder(Machine):
    """Remembers the innermost expression that had no defined value."""

    culprit: ast.Expression | None = None

    def value(self, node: ast.Expression, env: Environment) -> Value:
        try:
            return super().value(node, env)
        except Undefined:
            self.culprit = self.culprit or node
            raise


def _without_undefined_behaviour(program: ast.ProgramTree) -> tuple[ast.ProgramTree, str] | None:
    for _ in range(_MAX_REPAIRS):
        definitions = Definitions(program.definitions)
        finder = _CulpritFinder(definitions, _STEPS)
        try:
            return program, finder.output_of(called_at_once(program.main))
        except Undefined:
            culprit = finder.culprit
        if culprit is None or finder.is_exhausted or isinstance(culprit, ast.Variable):
            return None
        rebuild = next((rebuild for node, rebuild in sites(program) if node is culprit), None)
        if rebuild is None or (plain := simplest_value(culprit.type, definitions)) is None:
            return None
        program = rebuild(plain)
        try:
            check(joined([program]))
        except IllTyped:  # What was replaced may have been all that raised an error which is caught.
            return None
    return None
