"""Traits of several methods and functions of several type variables, which no generator writes yet."""

import pytest
from msgspec.structs import replace

from broker.model.programs import one_file
from worker.reduce.search import Search, Space
from worker.targets.moonbit.generators.tree_reduction import STAGES, cost
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import TRUE, binary, block, integer, plain_function, println
from worker.targets.moonbit.ir.check import IllTyped, check
from worker.targets.moonbit.ir.render import render
from worker.targets.moonbit.ir.types import BOOL, DOUBLE, ERROR, INT, SELF, function_of, object_of, variable
from worker.targets.moonbit.semantics.evaluate import evaluate, right_output
from worker.targets.moonbit.toolchains.protocol import Limits, Strictness

A, B, N = variable("A"), variable("B"), ast.Variable(INT, "n")
SHAPE = ast.Trait(
    "Shape", (ast.Method("sides", function_of([SELF], INT)), ast.Method("scaled", function_of([SELF, INT], INT)))
)


def implementation(owner, number):
    receiver = ast.Bind(owner, "own")
    sides = plain_function("sides", [receiver], integer(number))
    scaled = plain_function("scaled", [receiver, ast.Bind(INT, "n")], binary(N, "*", integer(number + 1)))
    return ast.Implementation("Shape", owner, (sides, scaled))


def calling(method, *args):
    return ast.TraitCall(INT, "Shape", method, args)


FOR_INT, FOR_BOOL = implementation(INT, 3), implementation(BOOL, 5)
BOTH = ast.Function(
    "both",
    (ast.Parameter(ast.Bind(A, "a")), ast.Parameter(ast.Bind(B, "b"))),
    INT,
    calling("scaled", ast.Variable(A, "a"), calling("sides", ast.Variable(B, "b"))),
    generics=(ast.Generic(A, "Shape"), ast.Generic(B, "Shape")),
)
CALLS = (
    ast.Call(INT, "both", (integer(0), TRUE)),
    ast.Call(INT, "both", (TRUE, integer(0))),
    calling("scaled", ast.AsObject(object_of("Shape"), TRUE), integer(7)),
)
PROGRAM = ast.ProgramTree((SHAPE, FOR_INT, FOR_BOOL, BOTH), block([println(call) for call in CALLS]))


def test_each_call_reaches_its_own_method_of_its_own_type(npm):
    check(PROGRAM)
    limits = Limits(build_timeout_ms=120_000, run_timeout_ms=20_000)
    execution = npm.execute(one_file(render(PROGRAM)), "js-release", limits, Strictness.SEARCH)
    assert execution.run.stdout == evaluate(PROGRAM) == "20\n18\n42\n"


FAULTS = {
    "a missing method": (FOR_INT, replace(FOR_INT, functions=FOR_INT.functions[:1])),
    "a method that raises more": (
        FOR_INT,
        replace(FOR_INT, functions=tuple(replace(function, raises=ERROR) for function in FOR_INT.functions)),
    ),
    "an unknown method": (BOTH, replace(BOTH, body=calling("corners", ast.Variable(A, "a")))),
    "an undeclared variable": (BOTH, replace(BOTH, generics=BOTH.generics[:1])),
    "a bound on the other variable only": (BOTH, replace(BOTH, generics=(ast.Generic(A, "Shape"), ast.Generic(B)))),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_checker_rejects(fault):
    right, wrong = FAULTS[fault]
    with pytest.raises(IllTyped):
        check(replace(PROGRAM, definitions=tuple(wrong if each == right else each for each in PROGRAM.definitions)))


@pytest.mark.parametrize("zero", [0.0, -0.0])
def test_a_constant_may_not_divide_by_zero(zero):
    def dividing_by(number):
        quotient = binary(ast.Literal(DOUBLE, 1.0), "/", ast.Literal(DOUBLE, number))
        return ast.ProgramTree((ast.Global("K", quotient, is_constant=True),), println(ast.Variable(DOUBLE, "K")))

    check(dividing_by(2.0))
    with pytest.raises(IllTyped):
        check(dividing_by(zero))


def test_the_reducer_drops_the_method_and_the_parameter_that_a_failure_does_not_need():
    space = Space(STAGES, cost, lambda program: None if right_output(program) is None else render(program))
    search = Search(PROGRAM, space, lambda candidate: "kept" if " as &" in render(candidate) else "lost", limit=500)
    assert search.run() == "minimal"
    trait, _ = search.best.definitions
    assert [method.signature.parameters for method in trait.methods] == [(SELF,)]
