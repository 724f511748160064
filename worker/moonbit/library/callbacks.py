"""Library calls that take a function, which may raise, and pipelines of iterators."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from itertools import dropwhile, islice, takewhile

from worker.moonbit.library.table import define
from worker.moonbit.types import ARRAYS, BOOL, CHAR, INT, INT64, STRING, STRING_VIEW, UNIT, T, Type, U, of
from worker.moonbit.values import NONE, Data, Items, Value, count, elements, optional, require

Function = Callable[..., Value]
_ARRAY, _MAYBE = of("Array", T), of("Option", T)
_MOST_STEPS = 4


def _watched(array: Items, *, backwards: bool = False) -> Iterator[Value]:
    """The items, for a callback that must leave them alone: the library may read them early or late."""
    before = list(array.values)
    for value in reversed(before) if backwards else before:
        yield value
        is_same = len(before) == len(array.values) and all(a is b for a, b in zip(before, array.values, strict=True))
        require(is_same, "a callback that changes its array")


def _each(array: Items, visit: Function, *, backwards: bool = False) -> None:
    for value in _watched(array, backwards=backwards):
        visit(value)


def _each_numbered(array: Items, visit: Function) -> None:
    for position, value in enumerate(_watched(array)):
        visit(position, value)


def _first(array: Items, test: Function) -> int | None:
    return next((position for position, value in enumerate(_watched(array)) if test(value)), None)


def _update(ref: Data, change: Function) -> None:
    ref.fields[0] = change(ref.fields[0])


def _define_for_arrays(feature: str, function: Callable[..., Type]) -> None:
    row = partial(define, feature)
    for array in (of(name, T) for name in ARRAYS):
        mapped = of("Array" if array.name == "ArrayView" else array.name, U)
        row("{0}.map({1})", [array, function(T, U)], mapped, lambda a, f: Items(list(map(f, _watched(a)))))
        row("{0}.each({1})", [array, function(T, UNIT)], UNIT, _each)
        row("{0}.eachi({1})", [array, function(INT, T, UNIT)], UNIT, _each_numbered)
        row("{0}.fold(init={1}, {2})", [array, U, function(U, T, U)], U, lambda a, u, f: reduce(f, _watched(a), u))
        row(
            "{0}.rev_fold(init={1}, {2})",
            [array, U, function(U, T, U)],
            U,
            lambda a, u, f: reduce(f, _watched(a, backwards=True), u),
        )
    for name in ("Array", "FixedArray"):
        row(
            f"{name}::makei({{0}}, {{1}})",
            [INT, function(INT, T)],
            of(name, T),
            lambda length, make: Items(list(map(make, range(count(length))))),
            takes_positions=True,
        )
    row("{0}.filter({1})", [_ARRAY, function(T, BOOL)], _ARRAY, lambda a, f: Items(list(filter(f, _watched(a)))))
    row(
        "{0}.filter_map({1})",
        [_ARRAY, function(T, of("Option", U))],
        of("Array", U),
        lambda a, f: Items([value for found in map(f, _watched(a)) for value in found.fields]),
    )


def _define_for_options(feature: str, function: Callable[..., Type]) -> None:
    row, other = partial(define, feature), of("Option", U)
    row("{0}.map({1})", [_MAYBE, function(T, U)], other, lambda o, f: Data(o.tag, list(map(f, o.fields))))
    row("{0}.bind({1})", [_MAYBE, function(T, other)], other, lambda o, f: f(*o.fields) if o.tag else o)
    row("{0}.unwrap_or_else({1})", [_MAYBE, function(T)], T, lambda o, f: o.fields[0] if o.tag else f())
    row("{0}.map_or({1}, {2})", [_MAYBE, U, function(T, U)], U, lambda o, u, f: f(*o.fields) if o.tag else u)


def _stepping(start: int, end: int, step: int, *, inclusive: bool) -> Items:
    return Items(list(range(start, end + inclusive * (1 if step > 0 else -1), step)[:_MOST_STEPS]) if step else [])


def _define_iterators() -> None:
    row, test = partial(define, "iterators"), of("Fn", T, BOOL)
    for array in (of(name, T) for name in ARRAYS):
        row("{0}.iter().any({1})", [array, test], BOOL, lambda a, f: _first(a, f) is not None)
    for name, select in (("take_while", takewhile), ("drop_while", dropwhile), ("filter", filter)):
        selected = partial(lambda select, a, f: Items(list(select(f, _watched(a)))), select)
        row(f"{{0}}.iter().{name}({{1}}).to_array()", [_ARRAY, test], _ARRAY, selected)
    row(
        "{0}.iter().map({1}).take({2}).to_array()",
        [_ARRAY, of("Fn", T, U), INT],
        of("Array", U),
        lambda a, f, n: Items(list(islice(map(f, _watched(a)), count(n)))),
        takes_positions=True,
    )
    row(
        "{0}.iter().drop({1}).to_array()",
        [_ARRAY, INT],
        _ARRAY,
        lambda a, n: Items(a.values[count(n) :]),
        takes_positions=True,
    )
    row(
        "{0}.iter().intersperse({1}).to_array()",
        [_ARRAY, T],
        _ARRAY,
        lambda a, x: Items([y for v in a.values for y in (x, v)][1:]),
    )
    row("{0}.rev_iter().to_array()", [_ARRAY], _ARRAY, lambda array: Items(array.values[::-1]))
    row("{0}.search_by({1})", [_ARRAY, test], of("Option", INT), lambda a, f: optional(_first(a, f)))
    for text in (STRING, STRING_VIEW):
        row("{0}.rev_iter().to_array()", [text], of("Array", CHAR), lambda text: Items(elements(text)[::-1]))
    for number in (INT, INT64):
        for inclusive in (False, True):
            operation = f"{{0}}.until({{1}}, step={{2}}{', inclusive=true' * inclusive}).take({_MOST_STEPS}).to_array()"
            row(operation, [number] * 3, of("Array", number), partial(_stepping, inclusive=inclusive))


def define_all() -> None:
    for feature, name in (("higher-order", "Fn"), ("raising-callbacks", "RaisingFn")):
        _define_for_arrays(feature, partial(of, name))
        _define_for_options(feature, partial(of, name))
    row = partial(define, "higher-order")
    row("{0}.filter({1})", [_MAYBE, of("Fn", T, BOOL)], _MAYBE, lambda o, f: o if o.tag and f(*o.fields) else NONE)
    row("{0}.update({1})", [of("Ref", T), of("Fn", T, T)], UNIT, _update, mutates=True)
    _define_iterators()
