"""`lexmatch`, regular expressions and JSON. The compiler has a small compiler of its own for each."""

import json
import re
from functools import partial

from worker.moonbit.features import Feature
from worker.moonbit.library.table import define
from worker.moonbit.operations import ARG, Operation
from worker.moonbit.types import BOOL, INT, STRING, of
from worker.moonbit.values import Items, utf16

# Python reads each as MoonBit does. None matches the empty text.
_EXPRESSIONS = (
    "[a-z]+", "a|ab|abc", "[^a]", "(a|b)*b", "[0-9]{1,2}", "[^a-z][^0-9]?", "a?b?[ ,]", "[a-c]{2}|[A-Z]", "[^ ]+ ",
    "(ab?)+",
)  # fmt: skip
_ARM = 1000


def _template(feature: Feature, text: str) -> Operation:
    return Operation("template", (ARG,) * text.count("$"), feature, text=text)


def _longest(expressions: tuple[str, ...], text: str) -> int:
    for end in range(len(text), 0, -1):
        for at, expression in enumerate(expressions):
            if re.fullmatch(expression, text[:end]):
                return _ARM * at + len(utf16(text[end:]))
    return -1


def _first(expression: str, text: str) -> int:
    found = re.search(expression, text)
    return _ARM * len(utf16(text[: found.start()])) + len(utf16(text[found.end() :])) if found else -1


def _as_json(number: int, flag: bool) -> str:
    return json.dumps({"a": number, "b": [flag, None]}, separators=(",", ":"))


def _second(numbers: Items) -> int:
    return int(numbers.values[1]) if len(numbers.values) > 1 else -len(numbers.values)


def define_all() -> None:
    for start, expression in enumerate(_EXPRESSIONS):
        three = (_EXPRESSIONS * 2)[start : start + 6 : 2]
        arms = "".join(f'("{each}", rest) => {_ARM * at} + rest.length(); ' for at, each in enumerate(three))
        lexmatch = _template("lexmatch", f"(lexmatch $ with longest {{ {arms}_ => -1 }})")
        define("lexmatch", lexmatch, [STRING], INT, partial(_longest, three))
        test = f'$ =~ (re"{expression}", before~, after~)'
        search = _template("regex", f"(if {test} {{ {_ARM} * before.length() + after.length() }} else {{ -1 }})")
        define("regex", search, [STRING], INT, partial(_first, expression))
    literal = '({ "a": $.to_json(), "b": [$.to_json(), Json::null()] } : Json)'
    define("json", _template("json", f"{literal}.stringify()"), [INT, BOOL], STRING, _as_json)
    by_key = f'(match {literal} {{ {{ "a": String(found), "b": [true, Null], "c"? : None, .. }} => found; _ => "" }})'
    define("json", _template("json", by_key), [STRING, BOOL], STRING, lambda text, flag: text if flag else "")
    by_place = "(match $.to_json() { [_, Number(found, ..), ..] => found.to_int(); [_] => -1; _ => 0 })"
    define("json", _template("json", by_place), [of("Array", INT)], INT, _second)
