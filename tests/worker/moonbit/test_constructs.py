from worker.moonbit import syntax as s
from worker.moonbit.build import NOTHING, binary, integer, println, then
from worker.moonbit.constructs import constructs, essence
from worker.moonbit.operations import infix, method
from worker.moonbit.types import BIGINT, BOOL, DOUBLE, INT, UINT, UINT64, UNIT, object_of, of


def loop(type_, operator, name="a", end=0):
    bounds = s.Range(of("Range", type_), operator, s.Literal(type_, 0), s.Literal(type_, end))
    return s.Program((), s.ForIn(UNIT, "", None, s.Bind(type_, name), bounds, NOTHING, None))


def test_widths_literals_and_plain_names_do_not_count():
    assert constructs(loop(UINT, ">..")) == constructs(loop(UINT64, ">=..", "x12", 7))
    assert essence(loop(UINT, ">..")) == ("a range that counts down",) != essence(loop(UINT, "..<"))


def test_a_name_that_the_reducer_had_to_keep_outranks_the_rest():
    assert essence(loop(INT, "..<", "undefined")) == ("a name that a backend uses",)
    assert essence(loop(INT, "..<", "aé")) == ("a name that is not ASCII",)


def test_operators_count_by_family():
    programs = [s.Program((), println(binary(integer(1), symbol, integer(2)))) for symbol in ("<", "==", "+")]
    assert [essence(program) for program in programs] == [("comparison",), ("comparison",), ("arithmetic",)]


def calling(operation, result, *operands):
    return s.Program((), println(s.Primitive(result, operation, operands)))


def test_the_width_in_a_librarys_name_does_not_count():
    big = s.Literal(BIGINT, 1)
    narrow, wide = calling(method("to_int"), INT, big), calling(method("to_uint64"), UINT64, big)
    assert essence(narrow) == essence(wide) == ("BigInt conversion to an integer",)
    assert essence(calling(method("to_int"), INT, s.Literal(DOUBLE, 1.0))) != essence(narrow)


def test_a_test_of_a_float_is_a_comparison():
    one = s.Literal(DOUBLE, 1.0)
    assert essence(calling(method("is_nan"), BOOL, one)) == essence(calling(infix("<"), BOOL, one, one))


def test_a_variable_that_is_only_overwritten_is_an_unused_value():
    def assigning(rest):
        overwrite = s.Assign(UNIT, s.Variable(INT, "a"), "", integer(1))
        return s.Program((), s.Let(UNIT, s.Bind(INT, "a"), integer(0), then(overwrite, rest)))

    assert essence(assigning(NOTHING)) == ("an unused value",)
    assert essence(assigning(println(s.Variable(INT, "a")))) == ("an assignment",)


def test_what_held_a_dropped_value_is_ignored_when_its_effect_is_lost():
    dropped = s.Program((), then(s.AsObject(object_of("S"), integer(0)), NOTHING))
    assert essence(dropped) == ("a trait object",)
    assert essence(dropped, drops_wrongly=True) == ("an unused value",)


def test_a_trait_object_counts_inside_another_type():
    objects = s.Collection(of("Array", object_of("S")), ())
    assert essence(s.Program((), then(objects, NOTHING))) == ("a trait object",)


def test_a_method_that_ignores_its_receiver_drops_no_value():
    function = s.Function("f", (s.Parameter(s.Bind(INT, "a")),), INT, integer(0))
    assert "an unused value" in constructs(s.Program((function,), NOTHING))
    assert "an unused value" not in constructs(s.Program((s.Implementation("S", INT, (function,)),), NOTHING))
