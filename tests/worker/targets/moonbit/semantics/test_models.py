"""The one model of the library, at the edges where it is easy to get wrong, against the real compilers."""

import pytest

from broker.model.settings import CONFIGURATIONS
from tests.releases import FEBRUARY, MAY
from worker.targets.moonbit.generators.swarm.data import opaque
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import block, integer, println, text
from worker.targets.moonbit.ir.library import OVERLOADS
from worker.targets.moonbit.ir.operations import ARG, infix, method
from worker.targets.moonbit.ir.render import as_program
from worker.targets.moonbit.ir.types import (
    BIGINT,
    BOOL,
    BYTE,
    CHAR,
    INT,
    INT16,
    INT64,
    STRING,
    UINT,
    UINT16,
    UINT64,
    UNIT,
    of,
)
from worker.targets.moonbit.semantics.evaluate import evaluate, right_output
from worker.targets.moonbit.semantics.evaluate.calls import meaning_of
from worker.targets.moonbit.semantics.models import OPERATOR_NAMES, model_named
from worker.targets.moonbit.semantics.models.shapes import as_type
from worker.targets.moonbit.toolchains import DEFAULT_NPM
from worker.targets.moonbit.toolchains.protocol import Limits, Strictness

LIMITS = Limits(build_timeout_ms=120_000, run_timeout_ms=20_000)
ON_NPM = [name for name in CONFIGURATIONS if not name.startswith("native")]
SHIFTS = [
    (INT, 7, "<<", 32, 7),
    (INT, 1, "<<", -1, -(2**31)),
    (INT, -8, ">>", 33, -4),
    (INT, -8, ">>", -1, -1),
    (UINT, 1, "<<", 33, 2),
    (UINT, 0xFF000000, ">>", 32, 0xFF000000),
    (UINT, 2**31, ">>", -1, 1),
    (INT64, 1, "<<", 32, 2**32),
    (INT64, 7, "<<", 64, 7),
    (INT64, -8, ">>", 65, -4),
    (UINT64, 1, "<<", -1, 2**63),
    (UINT64, 8, ">>", 66, 2),
    # A narrow type shifts as an Int does, so its own width is not the mask.
    (BYTE, 1, "<<", 8, 0),
    (BYTE, 1, "<<", 33, 2),
    (BYTE, 255, ">>", 8, 0),
    (INT16, 1, "<<", 16, 0),
    (INT16, -8, ">>", 33, -4),
    (UINT16, 1, "<<", 32, 1),
]


def call(result, name, *args):
    return ast.Primitive(result, method(name, *[ARG] * len(args[1:])), args)


def shift(type_, number, symbol, count):
    return ast.Primitive(type_, infix(symbol), (ast.Literal(type_, number), count))


def is_none(option):
    return ast.Is(BOOL, option, ast.Destructure(option.type, "None", ()))


def printing(values):
    return ast.ProgramTree((), block([println(value) for value in values]))


EMPTY = ast.Collection(of("Array", INT), ())
EDGES = [
    (is_none(call(of("Option", CHAR), "get_char", text("😀"), integer(1))), "true"),
    (call(INT, "ctz", ast.Literal(BIGINT, 0)), "0"),
    (block([call(UNIT, "fill", EMPTY, integer(1))], text("filled")), "filled"),
    (call(STRING, "pad_start", text("😀"), integer(3), ast.Literal(CHAR, ord("a"))), "a😀"),
    (is_none(call(of("Option", UNIT), "last", ast.Collection(of("Array", UNIT), (ast.Literal(UNIT, None),)))), "false"),
]


@pytest.mark.parametrize(("type_", "number", "symbol", "count", "expected"), SHIFTS)
def test_the_count_of_a_shift_is_masked(type_, number, symbol, count, expected):
    model = model_named(type_.name, OPERATOR_NAMES[symbol], type_)
    assert as_type(model(number, count), type_) == expected


@pytest.mark.parametrize(("value", "printed"), EDGES)
def test_the_evaluator_knows_the_answer_at_an_edge(value, printed):
    assert right_output(printing([value])) == f"{printed}\n"


@pytest.mark.parametrize(
    "release", [DEFAULT_NPM, *(pytest.param(each, marks=pytest.mark.full) for each in (MAY, FEBRUARY))]
)
def test_every_configuration_gives_these_answers_whether_or_not_it_can_fold_them(toolchain_of, release):
    folded = [shift(*row[:3], integer(row[3])) for row in SHIFTS]
    computed = [shift(*row[:3], opaque(integer(row[3]))) for row in SHIFTS]
    tree = printing([*folded, *computed, *(value for value, _ in EDGES)])
    toolchain = toolchain_of(release)
    runs = {name: toolchain.execute(as_program(tree), name, LIMITS, Strictness.SEARCH) for name in ON_NPM}
    assert {name: each.run.stdout for name, each in runs.items()} == dict.fromkeys(runs, evaluate(tree))


def test_every_row_of_the_table_has_a_meaning():
    assert all(callable(meaning_of(row)) for rows in OVERLOADS.values() for row in rows)


def test_an_array_that_is_appended_to_itself_doubles():
    array = ast.Variable(of("Array", INT), "a")
    body = block([call(UNIT, "append", array, array), println(call(INT, "length", array))])
    main = ast.Let(UNIT, ast.Bind(array.type, "a"), ast.Collection(array.type, (integer(1), integer(2))), body)
    assert right_output(ast.ProgramTree((), main)) == "4\n"
