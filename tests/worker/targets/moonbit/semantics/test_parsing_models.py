"""The models of what reads text, on inputs whose answers a standard or the documentation fixes."""

import math

import pytest

from worker.targets.moonbit.ir.types import DOUBLE
from worker.targets.moonbit.semantics.models import json_values, mathematics, regex_matching
from worker.targets.moonbit.semantics.models.contract import MustRaise, Undecided
from worker.targets.moonbit.semantics.models.numerals import PARSERS
from worker.targets.moonbit.semantics.models.regex_matching import PatternTest, compiled, execute
from worker.targets.moonbit.semantics.models.shapes import as_characters, as_units

parse = json_values.MODELS["@json.parse"]


@pytest.mark.parametrize(
    ("pattern", "subject", "captures"),
    [
        ("a*?(b|bc)", "xaabc", ("aab", "b")),
        ("(?i:[^a])", "aAb", ("b",)),
        (r"[\v]", "v\v", ("\v",)),
        ("^.$", "😀", ("😀",)),
        ("a$", "a\n", None),
        (r"\B", "", ("",)),
        (r"\b[[:alpha:]]+", "1a éb", ("b",)),
        ("(a)|(b)", "b", ("b", None, "b")),
    ],
)
def test_a_pattern_matches_as_in_perl_but_by_characters(pattern, subject, captures):
    found = execute(compiled(as_units(pattern)), as_units(subject))
    assert (found and tuple(each and as_characters(each) for each in found.captures)) == captures


@pytest.mark.parametrize(
    ("pattern", "outcome"),
    [("(a", MustRaise), ("a{2,1}", MustRaise), (r"\d", MustRaise), ("(|a)*", Undecided), (r"[\q]", Undecided)],
)
def test_a_pattern_is_malformed_or_left_open(pattern, outcome):
    with pytest.raises(outcome):
        compiled(pattern)


def test_a_group_that_a_later_round_passes_by_is_left_open():
    with pytest.raises(Undecided):
        regex_matching.MODELS["MatchResult::group"](execute(compiled("(?:(a)|b)*"), "ab"), 1)


def test_lexmatch_takes_the_first_arm_or_else_the_longest():
    answers = [PatternTest(form, ("a", "a|ab", "ab"))("abc") for form in ("lexmatch", "lexmatch with longest")]
    assert answers == ["0|a", "1|ab"]


def test_json_is_printed_with_its_keys_in_order_and_compared_without():
    value = parse('{"b": [1.0, "\\u00e9/"], "a": {}, "b": [true, "/"]}')
    assert json_values.stringify(value, escape_slash=True, indent=1) == '{\n "b": [\n  true,\n  "\\/"\n ],\n "a": {}\n}'
    assert value == parse('{"a": {}, "b": [true, "/"]}') != parse('{"a": {}, "b": [1, "/"]}')


@pytest.mark.parametrize("text", ["NaN", "01", "[1,]", '"\t"', "\u00a01", "[" * 1025 + "]" * 1025])
def test_what_is_not_json_must_raise(text):
    with pytest.raises(MustRaise):
        parse(text)


@pytest.mark.parametrize(
    ("name", "args", "answer"),
    [
        ("parse_int", ("-0x80000000",), -(2**31)),
        ("parse_int", ("0b1", 16), 0xB1),
        ("parse_uint64", ("1_0",), 10),
        ("parse_double", ("25" + "0" * 803 + "e-803",), 25.0),
        ("parse_double", ("9007199254740993",), 2.0**53),
        ("parse_int", ("2147483648",), MustRaise),
        ("parse_int", ("٣",), MustRaise),
        ("parse_double", ("1e400",), MustRaise),
        ("parse_uint", ("+1",), Undecided),
    ],
)
def test_a_numeral(name, args, answer):
    if isinstance(answer, type):
        with pytest.raises(answer):
            PARSERS[name](*args)
    else:
        assert PARSERS[name](*args) == answer


@pytest.mark.parametrize(
    ("name", "args", "answer"),
    [
        ("ln", (-0.0,), -math.inf),
        ("sin", (math.inf,), math.nan),
        ("pow", (-0.0, -3.0), -math.inf),
        ("pow", (-0.0, -2.0), math.inf),
        ("pow", (1.5, 1e300), math.inf),
        ("atan2", (-1.0, math.inf), -0.0),
        ("tanh", (-0.0,), -0.0),
    ],
)
def test_a_special_case_of_mathematics(name, args, answer):
    got = mathematics.models(DOUBLE)[name](*args)
    assert repr(getattr(got, "value", got)) == repr(answer)
