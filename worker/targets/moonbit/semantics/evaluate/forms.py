"""The meanings of those rows of `ir.library` that no model can give.

A model is of one function on plain values. These are syntax, chains of calls, or calls whose results share their
operands' state. A key is a row's `meaning`, or `Type::name`.
"""

import json
import operator
import re
from collections.abc import Callable, Iterator
from itertools import islice

from worker.targets.moonbit.ir.library.syntax_sugar import POSITION_WEIGHT
from worker.targets.moonbit.ir.types import Type
from worker.targets.moonbit.semantics.models.integers import steps
from worker.targets.moonbit.semantics.models.shapes import as_units
from worker.targets.moonbit.semantics.models.showing import show
from worker.targets.moonbit.semantics.models.text import padding
from worker.targets.moonbit.semantics.values import (
    NONE,
    ArrayValue,
    Value,
    VariantValue,
    compare,
    require,
    some,
    tuple_of,
)

_COMPARISONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


def _value_or_panic(value: Value = None, condition: bool = False) -> Value:
    require(condition, "a branch that panics")
    return value


def _swap_refs(first: VariantValue, second: VariantValue) -> None:
    first.fields[0], second.fields[0] = second.fields[0], first.fields[0]


def _update_ref(ref: VariantValue, change: Callable[[Value], Value]) -> None:
    ref.fields[0] = change(ref.fields[0])


def _first_steps(count: int, inclusive: bool, start: int, end: int, step: int) -> ArrayValue:
    return ArrayValue(list(steps(start, end, step, inclusive)[:count]) if step else [])


def _map_from(pairs: ArrayValue) -> dict[Value, Value]:
    """A repeated key keeps its first place and its last value, in a `dict` as in a Map."""
    return dict(pair.fields for pair in pairs.values)


def _lookup(pairs: ArrayValue, key: Value) -> VariantValue:
    table = _map_from(pairs)
    return some(table[key]) if key in table else NONE


def _next(iterator: Iterator[Value]) -> VariantValue:
    return next(map(some, iterator), NONE)


def _units_in(text: str) -> int:
    return len(as_units(text))


def _longest_match(regexes: tuple[str, ...], text: str) -> int:
    for end in range(len(text), 0, -1):
        for arm, regex in enumerate(regexes):
            if re.fullmatch(regex, text[:end]):
                return POSITION_WEIGHT * arm + _units_in(text[end:])
    return -1


def _first_match(regexes: tuple[str, ...], text: str) -> int:
    for arm, regex in enumerate(regexes):
        if found := re.match(regex, text):
            return POSITION_WEIGHT * arm + _units_in(text[found.end() :])
    return -1


def _regex_search(regex: str, text: str) -> int:
    found = re.search(regex, text)
    return POSITION_WEIGHT * _units_in(text[: found.start()]) + _units_in(text[found.end() :]) if found else -1


def _filled_template(type_: Type, text: str, value: Value) -> str:
    return f"<{text}|{show(value, type_)}>"


FORMS: dict[str, Callable[..., Value]] = {
    # The language's own operators.
    "show": lambda type_, value: show(value, type_),
    "ignore": lambda _: None,
    "!": operator.not_,
    "float comparison": lambda symbol, left, right: _COMPARISONS[symbol](left, right),
    "comparison": lambda symbol, left, right: _COMPARISONS[symbol](compare(left, right), 0),
    "Compare::compare": compare,
    "value or panic": _value_or_panic,
    # Calls that share state with their operands.
    "shared view": ArrayValue.view,
    "Ref::swap": _swap_refs,
    "Ref::update": _update_ref,
    "Array::iter": ArrayValue.iterator,
    "Iter::next": _next,
    "Iter::to_array": lambda iterator: ArrayValue(list(iterator)),
    "Iter::map": lambda iterator, change: map(change, iterator),
    "Iter::filter": lambda iterator, test: filter(test, iterator),
    # The models leave these open for some operands, but every release gives the same answer.
    "pad_start": lambda text, width, code: padding(as_units(text), width, code) + text,
    "pad_end": lambda text, width, code: text + padding(as_units(text), width, code),
    "Map::from_array": _map_from,
    # Chains of calls.
    "round trip": lambda value: value,
    "first steps": _first_steps,
    "map and take": lambda array, change, count: ArrayValue(list(islice(map(change, array.unchanging()), count))),
    "pairs of a map": lambda pairs: ArrayValue([tuple_of(*pair) for pair in _map_from(pairs).items()]),
    "lookup in pairs": _lookup,
    "built string": lambda type_, text, code, value: text + chr(code) + show(value, type_),
    # Syntax that the compiler expands.
    "map pattern": lambda key, pairs: _lookup(pairs, key),
    "array of operands": lambda *operands: ArrayValue(list(operands)),
    "item at both ends": lambda item, array: ArrayValue([item, *array.values, item]),
    "every other item": lambda array: ArrayValue(array.values[::2]),
    "last or default": lambda array, default: [default, *array.values][-1],
    "second, first or default": lambda array, default: [default, *array.values[:2]][-1],
    "swapped pairs": lambda pairs: ArrayValue([tuple_of(*reversed(pair.fields)) for pair in pairs.values]),
    "last left or default": lambda pairs, default: pairs.values[-1].fields[0] if pairs.values else default,
    "same key": lambda one, other: compare(one, other) == 0,
    "law": lambda _: True,
    "filled template": _filled_template,
    "filled bytes": lambda type_, text, value: _filled_template(type_, text, value).encode(),
    "longest match": _longest_match,
    "first match": _first_match,
    "regex search": _regex_search,
    "json literal": lambda number, flag: json.dumps({"a": number, "b": [flag, None]}, separators=(",", ":")),
    "json object pattern": lambda text, flag: text if flag else "",
    "json array pattern": lambda numbers: numbers.values[1] if len(numbers.values) > 1 else -len(numbers.values),
}
