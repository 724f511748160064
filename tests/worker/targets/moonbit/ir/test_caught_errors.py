"""A handler may name a whole error type only where the compiler infers `Error`."""

from msgspec.structs import replace

from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import integer, plain_function
from worker.targets.moonbit.ir.check.errors import may_catch
from worker.targets.moonbit.ir.definitions import Definitions
from worker.targets.moonbit.ir.types import ERROR, INT, PASSED_ON, Type, function_of

OWN = Type("Own")
CALLBACK = function_of([], INT, ERROR)


def test_a_callback_that_is_only_a_jump_does_not_make_its_caller_raise_any_error():
    passing_on = plain_function("f", [ast.Bind(function_of([], INT, PASSED_ON), "g")], integer(0))
    definitions = Definitions([replace(passing_on, raises=PASSED_ON)])
    handlers = [ast.Arm(ast.AnyVariant(OWN), None, integer(0))]

    def is_allowed_with(callback):
        return may_catch(handlers, ast.Call(INT, "f", (callback,)), definitions)

    assert is_allowed_with(ast.Variable(CALLBACK, "h"))
    assert not is_allowed_with(ast.Raise(CALLBACK, ast.Construction(OWN, "A", ())))
