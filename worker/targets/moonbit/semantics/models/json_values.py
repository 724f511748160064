"""JSON, as RFC 8259 defines it."""

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import NoReturn

from worker.targets.moonbit.ir.types import BIGINT, BOOL, BOUNDS, DOUBLE, FLOATS, INT64, UINT64, Type
from worker.targets.moonbit.semantics.models.contract import Models, MustRaise, known_if, natural
from worker.targets.moonbit.semantics.models.shapes import ARRAYS, TEXTS, Value, as_units, is_well_formed
from worker.targets.moonbit.semantics.models.showing import show

JSON = Type("Json")
_DEEPEST = 1024
# Python's own parser recurses.
_DEEPEST_MODELLED = 100
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_LARGEST_EXACT_INTEGER = 2**53 - 1

Replacer = Callable[[str, "JsonValue"], "JsonValue | None"]


@dataclass(frozen=True, eq=False)
class JsonValue:
    content: "bool | float | str | list[JsonValue] | dict[str, JsonValue] | None"

    def __eq__(self, other: object) -> bool:
        """Compare the kinds too, since in Python `True` equals 1."""
        if not isinstance(other, JsonValue):
            return False
        return type(self.content) is type(other.content) and self.content == other.content


def _refuse(_: str) -> NoReturn:
    raise MustRaise


def _loaded(units: str, max_nesting_depth: int = _DEEPEST) -> Value:
    """Parse the text into Python's values, but leave each number as its text in a tuple."""
    brackets = re.findall(r"[][{}]", _STRING.sub("", units))
    depth = max(accumulate(1 if each in "[{" else -1 for each in brackets), default=0)
    if depth > natural(max_nesting_depth):
        raise MustRaise
    known_if(depth <= _DEEPEST_MODELLED)
    try:
        loaded = json.loads(units, parse_int=lambda n: (n,), parse_float=lambda n: (n,), parse_constant=_refuse)
    except ValueError:
        raise MustRaise from None
    # Releases differ on the escape of half a surrogate pair.
    known_if(all(is_well_formed(json.loads(each)) for each in _STRING.findall(units)))
    return loaded


def _as_value(loaded: Value) -> JsonValue:
    match loaded:
        case tuple():
            (numeral,) = loaded
            # The library keeps the text of a number that a Double cannot hold, and prints that.
            limit = _LARGEST_EXACT_INTEGER if numeral.lstrip("-").isdigit() else math.inf
            return JsonValue(known_if(abs(float(numeral)) < limit, float(numeral)))
        case str():
            return JsonValue(as_units(loaded))
        case list():
            return JsonValue([_as_value(each) for each in loaded])
        case dict():
            return JsonValue({as_units(key): _as_value(each) for key, each in loaded.items()})
        case _:
            return JsonValue(loaded)


def _is_valid(units: str) -> bool:
    try:
        _loaded(units)
    except MustRaise:
        return False
    return True


def _number_in(units: str) -> float:
    loaded = _loaded(units)
    known_if(isinstance(loaded, tuple) and math.isfinite(float(loaded[0])))
    return float(loaded[0])


def _transformed(value: JsonValue, replacer: Replacer) -> JsonValue:
    match value.content:
        case list(items):
            return JsonValue([_transformed(each, replacer) for each in items])
        case dict(members):
            kept = ((key, replacer(key, each)) for key, each in members.items())
            return JsonValue({key: _transformed(each, replacer) for key, each in kept if each is not None})
        case _:
            return value


def stringify(value: JsonValue, escape_slash: bool = False, indent: int = 0, replacer: Replacer | None = None) -> str:
    # How an object is laid out when a replacer has emptied it is left open.
    known_if(not (replacer and indent) and natural(indent) < 300)

    def quoted(units: str) -> str:
        return json.dumps(units, ensure_ascii=False).replace("/", "\\/" if escape_slash else "/")

    def enclosed(opening: str, items: list[str], closing: str, level: int) -> str:
        inside, outside = ("\n" + " " * indent * each if indent and items else "" for each in (level + 1, level))
        return opening + inside + f",{inside}".join(items) + outside + closing

    def written(one: JsonValue, level: int) -> str:
        match one.content:
            case list(items):
                return enclosed("[", [written(each, level + 1) for each in items], "]", level)
            case dict(members):
                colon = ": " if indent else ":"
                pairs = [quoted(key) + colon + written(each, level + 1) for key, each in members.items()]
                return enclosed("{", pairs, "}", level)
            case float(number):
                return show(number, DOUBLE)
            case str(units):
                return quoted(units)
            case other:
                return json.dumps(other)

    return written(_transformed(value, replacer) if replacer else value, 0)


def converter(type_: Type) -> Callable[[Value], JsonValue] | None:
    """Return the model of `to_json` for that type, if every release encodes the type alike."""
    if type_ in (INT64, UINT64, BIGINT):
        return lambda number: JsonValue(show(number, type_))
    if type_ in (*BOUNDS, *FLOATS):
        return lambda number: JsonValue(known_if(math.isfinite(number), float(number)))
    if type_ == BOOL or type_.name in TEXTS:
        return lambda plain: JsonValue(plain)
    if type_.name in (*ARRAYS, "Iter") and type_.args and (inner := converter(type_.args[0])):
        return lambda items: JsonValue([inner(each) for each in items])
    return None


def _content_if(kind: type) -> Callable[[JsonValue], Value]:
    return lambda value: value.content if type(value.content) is kind else None


def _item(value: JsonValue, at: int) -> JsonValue | None:
    return value.content[at] if isinstance(value.content, list) and 0 <= at < len(value.content) else None


MODELS: Models = {
    "@json.parse": lambda units, max_nesting_depth=_DEEPEST: _as_value(_loaded(units, max_nesting_depth)),
    "@json.parse (numbers)": _number_in,
    "@json.valid": _is_valid,
    "Json::stringify": stringify,
    "Json::transform": _transformed,
    "Json::equal": lambda a, b: a == b,
    "Json::null": lambda: JsonValue(None),
    "Json::empty_object": lambda: JsonValue({}),
    "Json::number": lambda number: JsonValue(known_if(math.isfinite(number), number)),
    "Json::string": lambda units: JsonValue(units),
    "Json::boolean": lambda truth: JsonValue(truth),
    "Json::array": lambda items: JsonValue(list(items)),
    "Json::object": lambda pairs: JsonValue(dict(pairs)),
    "Json::as_bool": _content_if(bool),
    "Json::as_number": _content_if(float),
    "Json::as_string": _content_if(str),
    "Json::as_array": _content_if(list),
    "Json::as_object": lambda value: list(value.content.items()) if isinstance(value.content, dict) else None,
    "Json::item": _item,
    "Json::value": lambda value, key: value.content.get(key) if isinstance(value.content, dict) else None,
    "Replacer::keep": lambda keys: lambda key, value: value if key in keys else None,
    "Replacer::exclude": lambda keys: lambda key, value: None if key in keys else value,
}
