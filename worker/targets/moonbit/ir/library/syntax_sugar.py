"""Syntax that the compiler expands into other code, such as `lexmatch`, JSON literals and patterns with defaults.

Each row is a piece of MoonBit in which `$` stands for the next operand. Operands are evaluated once, in order.
"""

from worker.targets.moonbit.ir.features import Feature
from worker.targets.moonbit.ir.library.table import ARRAY, MAYBE, T, U, define
from worker.targets.moonbit.ir.operations import template
from worker.targets.moonbit.ir.types import BOOL, BYTES, CHAR, INT, INT64, STRING, UINT, Type, of

POSITION_WEIGHT = 1000
"""A match gives one number: this times its arm or its start, plus the length of the text that is left."""

# Python reads each as MoonBit does. None matches the empty text.
_REGEXES = (
    "[a-z]+", "a|ab|abc", "[^a]", "(a|b)*b", "[0-9]{1,2}", "[^a-z][^0-9]?", "a?b?[ ,]", "[a-c]{2}|[A-Z]", "[^ ]+ ",
    "(ab?)+",
)  # fmt: skip


def define_all() -> None:
    _define_regexes()
    _define_json()
    _define_iterator_literals()
    _define_pattern_defaults()
    _define_loop_patterns()
    _define_interpolations()
    _define_derived_laws()


def _row(feature: Feature, text: str, parameters: list[Type], result: Type, meaning: str, *built_in: object) -> None:
    define(feature, template(feature, text), parameters, result, meaning, built_in=built_in)


def _define_regexes() -> None:
    for start, regex in enumerate(_REGEXES):
        _define_lexers((_REGEXES * 2)[start : start + 6 : 2])
        test = f'$ =~ (re"{regex}", before~, after~)'
        search = f"(if {test} {{ {POSITION_WEIGHT} * before.length() + after.length() }} else {{ -1 }})"
        _row("regex", search, [STRING], INT, "regex search", regex)


def _define_lexers(regexes: tuple[str, ...]) -> None:
    arms = [(POSITION_WEIGHT * at, f're"^" + re"{each}"') for at, each in enumerate(regexes)]
    matching = "".join(f"({regex}, after=rest) => {arm} + rest.length(); " for arm, regex in arms)
    scanning = "".join(f"{regex} => {arm} + input.data.length() - input.cursor; " for arm, regex in arms)
    scanner = "let input = @lexbuf.StringScanner::{ data: $, cursor: 0 }"
    for strategy in ("longest", "first"):
        lexmatch = f"(lexmatch $ with {strategy} {{ {matching}_ => -1 }})"
        _row("lexmatch", lexmatch, [STRING], INT, f"{strategy} match", regexes)
        lexscan = f"({{ {scanner}; lexscan input with {strategy} {{ {scanning}_ => -1 }} }})"
        _row("lexscan", lexscan, [STRING], INT, f"{strategy} match", regexes)


def _define_json() -> None:
    literal = '({ "a": $.to_json(), "b": [$.to_json(), Json::null()] } : Json)'
    _row("json", f"{literal}.stringify()", [INT, BOOL], STRING, "json literal")
    by_key = f'(match {literal} {{ {{ "a": String(found), "b": [true, Null], "c"? : None, .. }} => found; _ => "" }})'
    _row("json", by_key, [STRING, BOOL], STRING, "json object pattern")
    by_place = "(match $.to_json() { [_, Number(found, ..), ..] => found.to_int(); [_] => -1; _ => 0 })"
    _row("json", by_place, [of("Array", INT)], INT, "json array pattern")


def _define_iterator_literals() -> None:
    _row("iterator-literals", "([|$, $|].to_array())", [T, T], ARRAY, "array of operands")
    around = "({ let item = $; let all = $; [|item, ..all, ..[|item|]|].to_array() })"
    _row("iterator-literals", around, [T, ARRAY], ARRAY, "item at both ends")
    every_other = "({ let all = $; [|for at, item in all if at % 2 == 0 => item|].to_array() })"
    _row("iterator-literals", every_other, [ARRAY], ARRAY, "every other item")


def _define_pattern_defaults() -> None:
    for pattern, matched, meaning in (
        ("Some(kept) | (None with kept = spare)", MAYBE, "unwrap_or"),
        ("([] with kept = spare) | [.., kept]", ARRAY, "last or default"),
        ("[_, kept, ..] | [kept] | (_ with kept = spare)", ARRAY, "second, first or default"),
    ):
        text = f"({{ let given = $; let spare = $; match given {{ {pattern} => kept }} }})"
        _row("pattern-defaults", text, [matched, T], T, meaning)


def _define_loop_patterns() -> None:
    pairs = of("Array", of("Tuple", T, U))
    swapped = "({ let all = $; [for (left, right) in all => (right, left)] })"
    _row("loop-patterns", swapped, [pairs], of("Array", of("Tuple", U, T)), "swapped pairs")
    last = "({ let all = $; let mut last = $; for _, (left, _) in all { last = left }; last })"
    _row("loop-patterns", last, [pairs, T], T, "last left or default")


def _define_interpolations() -> None:
    bindings, quoted = "let text = $; let value = $", '"<\\{text}|\\{value}>"'
    into_builder = f"({{ {bindings}; let out = StringBuilder::new(); out <+ {quoted}; out.to_string() }})"
    for type_ in (BOOL, CHAR, INT, UINT, INT64):
        _row("template-writing", into_builder, [STRING, type_], STRING, "filled template", type_)
        _row("bytes-interpolation", f"({{ {bindings}; b{quoted} }})", [STRING, type_], BYTES, "filled bytes", type_)


def _define_derived_laws() -> None:
    """Test derived traits by what they promise, since a hash and the form of JSON may change between releases."""
    lookup = template("derive-hash", "Map::from_array([($, 0)]).contains($)")
    define("derive-hash", lookup, [T, T], BOOL, "same key", bound="Hash")
    read_back = "try kept == @json.from_json(ToJson::to_json(kept)) catch { _ => false }"
    round_trip = template("derive-json", f"({{ let kept = $; {read_back} }})")
    define("derive-json", round_trip, [T], BOOL, "law", bound="FromJson")
