"""The typed reducer, with predicates that need no compiler."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from broker.model.settings import Generation
from tests.worker.targets.moonbit.ir.trees import tree_of
from worker.dice import Dice
from worker.reduce.search import Search, Space
from worker.targets.moonbit.generators.swarm.builder import Builder, use
from worker.targets.moonbit.generators.swarm.leaves import leaf
from worker.targets.moonbit.generators.swarm.names import NameSupply
from worker.targets.moonbit.generators.swarm.observe import observe
from worker.targets.moonbit.generators.tree_reduction import STAGES, cost, on_each_node
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import TRUE, block, integer, println
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.library import OVERLOADS
from worker.targets.moonbit.ir.library.table import T
from worker.targets.moonbit.ir.operations import ARG, Operation
from worker.targets.moonbit.ir.probes import calling_only
from worker.targets.moonbit.ir.render import render
from worker.targets.moonbit.ir.shrink.inline import unfold_macro
from worker.targets.moonbit.ir.shrink.tidy import without_unused
from worker.targets.moonbit.ir.simplest import zero
from worker.targets.moonbit.ir.traversal import size, walk
from worker.targets.moonbit.ir.types import BOOL, INT, UNIT, substitute
from worker.targets.moonbit.semantics.evaluate import evaluate, right_output

SEEDS = st.integers(-(2**31), 2**31 - 1)
SPACE = Space(STAGES, cost, lambda program: None if right_output(program) is None else render(program))
IDIOMS = [
    row
    for rows in OVERLOADS.values()
    for row in rows
    if row.unfold or (row.operation.has_macro and row.operation.form != "template")
]


def showing(row):
    """A program that calls the row once, on variables, and prints its result and its first operand."""
    b = Builder(Dice(1), frozenset(["core"]), NameSupply(Dice(1), is_awkward=False), leaf)
    result, *types = (substitute(type_, {T: INT}) for type_ in (row.result, *row.parameters))
    binders, scope = [b.binder(type_) for type_ in types], Scope()
    call = ast.Primitive(result, row.operation, tuple(map(use, binders)))
    main = block([observe(b, call, scope), observe(b, use(binders[0]), scope)])
    for position, binder in enumerate(binders):
        main = ast.Let(UNIT, binder, sample(binder.type, position), main)
    return ast.ProgramTree((), main)


def sample(type_, number):
    if type_.name in ("Array", "FixedArray"):
        return ast.Collection(type_, tuple(sample(type_.args[0], at) for at in range(3)))
    if type_.args:
        return ast.Construction(
            type_, "Some" * (type_.name == "Option"), tuple(sample(arg, number) for arg in type_.args)
        )
    return integer(number) if type_ == INT else TRUE if type_ == BOOL else zero(type_)


@cache
def first_probe(seed):
    return without_unused(calling_only(tree_of(seed, Generation(generator="swarm")), "probe_0"))


def kinds(program):
    return {type(node) for node in walk(program)}


def reduced(start, fails):
    search = Search(start, SPACE, lambda candidate: "kept" if fails(candidate) else "lost", limit=2000)
    assert search.run() == "minimal"
    return search.best


@pytest.mark.parametrize("kind", [ast.Defer, ast.Match, ast.ForIn, ast.Try, ast.TraitCall, ast.Lambda, ast.Assign])
def test_a_failure_that_needs_one_kind_of_node_ends_with_little_else(kind):
    start = next(probe for probe in map(first_probe, range(200)) if kind in kinds(probe) and size(probe) > 45)
    assert size(reduced(start, lambda candidate: kind in kinds(candidate))) <= 16


@pytest.mark.parametrize("row", IDIOMS, ids=lambda row: row.parameters[0].name)
def test_a_macro_unfolds_into_a_cheaper_program_that_prints_the_same(row):
    program = showing(row)
    unfolded = [candidate for _, candidate in on_each_node(unfold_macro)(program, 0)]
    assert [right_output(candidate) for candidate in unfolded] == [evaluate(program)]
    assert cost(unfolded[0]) < cost(program)
    assert not any(isinstance(node, ast.Primitive) and node.operation.has_macro for node in walk(unfolded[0]))


@pytest.mark.parametrize(("needed", "gone"), [("let ", "panic"), ("panic()", "let "), ("if ", "panic")])
def test_only_the_needed_part_of_a_macro_is_left(needed, gone):
    wrapped = ast.Primitive(INT, Operation("or panic", (ARG, ARG)), (integer(7), TRUE))
    source = render(reduced(ast.ProgramTree((), println(wrapped)), lambda candidate: needed in render(candidate)))
    assert gone not in source


@settings(max_examples=8)
@given(SEEDS)
def test_a_failure_that_needs_only_some_output_ends_as_one_call(seed):
    start = tree_of(seed, Generation(generator="template-rules-v2"))
    search = Search(start, SPACE, lambda candidate: "kept" if evaluate(candidate) else "lost", limit=500)
    assert search.run() == "minimal"
    assert [type(node) for node in walk(search.best)] == [ast.ProgramTree, ast.Primitive, ast.Literal]
