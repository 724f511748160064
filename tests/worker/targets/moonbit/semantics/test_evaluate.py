"""The reference evaluator and its library, on examples whose values follow from the language's rules."""

import math

import pytest

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import NOTHING, TRUE, block, integer, println, text
from worker.targets.moonbit.ir.check import check
from worker.targets.moonbit.ir.operations import INDEX, infix, method
from worker.targets.moonbit.ir.types import BOOL, BYTE, DOUBLE, FLOAT, INT, INT16, INT64, UINT, UINT64, UNIT, of
from worker.targets.moonbit.semantics.evaluate import evaluate
from worker.targets.moonbit.semantics.values import Undefined

MIN, MAX = -(2**31), 2**31 - 1


def output(main, *definitions):
    program = ast.ProgramTree(definitions, main)
    check(program)
    return evaluate(program).split()


def printed(operation, type_, operands, result=None):
    """The operands are of that type, but for a shift's count."""
    types = [type_, INT if operation.name in ("<<", ">>") else type_]
    return output(println(ast.Primitive(result or type_, operation, tuple(map(ast.Literal, types, operands)))))


def traced(number):
    return block([println(integer(number))], integer(number))


@pytest.mark.parametrize(
    ("type_", "left", "operator", "right", "expected"),
    [
        (INT, MAX, "+", 1, "-2147483648"),
        (INT, 65536, "*", 65537, "65536"),
        (UINT, 0, "-", 1, "4294967295"),
        (INT64, 2**63 - 1, "+", 1, "-9223372036854775808"),
        (UINT64, 2**63, "*", 2, "0"),
        (INT16, 32767, "+", 1, "-32768"),
        (INT, -7, "/", 2, "-3"),
        (INT, -7, "%", 2, "-1"),
        (INT, 7, "%", -2, "1"),
        (INT, 1, "<<", 31, "-2147483648"),
        (INT, 1, "<<", 33, "2"),
        (INT64, 1, "<<", 33, "8589934592"),
        (INT, -8, ">>", 1, "-4"),
        (UINT, 2**32 - 8, ">>", 1, "2147483644"),
        (DOUBLE, 0.1, "+", 0.2, "0.30000000000000004"),
        (DOUBLE, -1.0, "/", 0.0, "-Infinity"),
        (DOUBLE, 0.0, "/", 0.0, "NaN"),
        (FLOAT, 16777216.0, "+", 1.0, "16777216"),
    ],
)
def test_arithmetic(type_, left, operator, right, expected):
    assert printed(infix(operator), type_, (left, right)) == [expected]


@pytest.mark.parametrize(
    ("type_", "value", "name", "result", "expected"),
    [
        (DOUBLE, 2.5, "round", DOUBLE, "3"),
        (DOUBLE, -2.5, "round", DOUBLE, "-2"),
        (DOUBLE, math.nextafter(0.5, 0), "round", DOUBLE, "0"),
        (DOUBLE, -1.5, "floor", DOUBLE, "-2"),
        (DOUBLE, -1.5, "ceil", DOUBLE, "-1"),
        (DOUBLE, -1.9, "to_int", INT, "-1"),
        (DOUBLE, 1e10, "to_int", INT, "2147483647"),
        (INT64, 2**32 + 5, "to_int", INT, "5"),
        (INT, -1, "reinterpret_as_uint", UINT, "4294967295"),
        (BYTE, 255, "to_int", INT, "255"),
        (INT, -1, "popcnt", INT, "32"),
        (INT64, 1, "clz", INT, "63"),
        (INT, 0, "ctz", INT, "32"),
    ],
)
def test_rounding_conversions_and_bit_counts(type_, value, name, result, expected):
    assert printed(method(name), type_, (value,), result) == [expected]


@pytest.mark.parametrize(
    ("value", "expected"),
    [(100.0, "100"), (1e20, "100000000000000000000"), (1e21, "1e+21"), (1e-6, "0.000001"), (1.5e-7, "1.5e-7")],
)
def test_a_double_prints_as_in_ecmascript(value, expected):
    assert output(println(ast.Literal(DOUBLE, value))) == [expected]


def test_deferred_actions_run_last_first_and_after_the_returned_value():
    first, second = println(text("first")), println(text("second"))
    body = ast.Defer(INT, first, ast.Defer(INT, second, ast.Return(INT, traced(1))))
    assert output(println(ast.Call(INT, "f", ())), ast.Function("f", (), INT, body)) == ["1", "second", "first", "1"]


@pytest.mark.parametrize(("passing", "style"), [("positional", "plain"), ("labelled", "reordered")])
def test_arguments_are_evaluated_in_the_order_of_the_parameters(passing, style):
    function = ast.Function("f", tuple(ast.Parameter(ast.Bind(INT, name), passing) for name in "ab"), UNIT, NOTHING)
    assert output(ast.Call(UNIT, "f", (traced(1), traced(2)), style), function) == ["1", "2"]


@pytest.mark.parametrize(("operator", "expected"), [("||", ["true"]), ("&&", ["1", "true"])])
def test_the_right_of_a_logical_operator_runs_only_if_needed(operator, expected):
    assert output(println(ast.Logic(BOOL, operator, TRUE, block([println(integer(1))], TRUE)))) == expected


@pytest.mark.parametrize(("left", "operator", "right"), [(1, "/", 0), (1, "%", 0), (MIN, "/", -1), (MIN, "%", -1)])
def test_a_division_that_traps_is_undefined(left, operator, right):
    with pytest.raises(Undefined):
        printed(infix(operator), INT, (left, right))


@pytest.mark.parametrize(("left", "operator", "right"), [(0.0, "/", -1.0), (-2.0, "*", 0.0), (-4.0, "%", 2.0)])
def test_the_sign_of_a_computed_zero_is_undefined(left, operator, right):
    with pytest.raises(Undefined):
        printed(infix(operator), DOUBLE, (left, right))


@pytest.mark.parametrize("index", [-1, 1])
def test_an_index_out_of_bounds_is_undefined(index):
    array = ast.Collection(of("Array", INT), (integer(7),))
    with pytest.raises(Undefined):
        output(println(ast.Primitive(INT, INDEX, (array, integer(index)))))


def test_a_program_that_never_ends_is_undefined():
    call = ast.Call(UNIT, "f", ())
    with pytest.raises(Undefined):
        output(call, ast.Function("f", (), UNIT, call))
    with pytest.raises(Undefined):
        output(ast.For(UNIT, "", (), TRUE, NOTHING, None))


def test_a_scheduler_runs_between_a_suspension_and_its_value():
    body = println(ast.Suspend(INT, traced(1)))
    assert output(ast.Async(UNIT, body, println(text("meanwhile")))) == ["1", "meanwhile", "1"]
    with pytest.raises(Undefined):
        output(ast.Async(UNIT, body))


def test_an_option_that_is_forwarded_says_whether_the_default_is_used():
    optional = ast.Parameter(ast.Bind(INT, "a"), "optional", integer(7))
    function = ast.Function("f", (optional, ast.Parameter(ast.Bind(INT, "b"))), INT, ast.Variable(INT, "a"))
    maybe = of("Option", INT)
    firsts = (
        ast.Omitted(INT),
        integer(1),
        ast.Construction(maybe, "None", ()),
        ast.Construction(maybe, "Some", (integer(2),)),
    )
    calls = [println(ast.Call(INT, "f", (first, integer(0)))) for first in firsts]
    assert output(block(calls), function) == ["7", "1", "7", "2"]


@pytest.mark.parametrize(("written", "holds", "expected"), [("a", True, "0"), ("b", False, "2"), ("a", False, None)])
def test_a_guard_may_write_unless_a_later_arm_could_read_what_it_changed(written, holds, expected):
    ref = of("Ref", INT)
    write = ast.Assign(UNIT, ast.Project(INT, ast.Variable(ref, written), 0), "", integer(1))
    first = ast.Destructure(ref, "", (ast.Bind(INT, "n"),))
    arms = (
        ast.Arm(first, block([write], ast.Literal(BOOL, holds)), ast.Variable(INT, "n")),
        ast.Arm(ast.Wildcard(ref), None, integer(2)),
    )
    main = println(ast.Match(INT, ast.Variable(ref, "a"), arms))
    for name in "ab":
        main = ast.Let(UNIT, ast.Bind(ref, name), ast.Construction(ref, "", (integer(0),)), main)
    if expected:
        assert output(main) == [expected]
    else:
        with pytest.raises(Undefined):
            output(main)


def test_a_constant_whose_division_overflows_is_undefined_though_nothing_reads_it():
    with pytest.raises(Undefined):
        quotient = ast.Primitive(INT, infix("/"), (integer(-(2**31)), integer(-1)))
        output(NOTHING, ast.Global("K", quotient, is_constant=True))
