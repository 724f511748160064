"""Lambdas to pass to the library, each with its model."""

from collections.abc import Callable

from worker.dice import Dice
from worker.targets.moonbit.generators.library.terms import (
    CallState,
    LiteralTerm,
    Term,
    as_block,
    evaluate,
    is_comparable,
)
from worker.targets.moonbit.ir.numbers import wrap
from worker.targets.moonbit.ir.types import BOOL, BYTE, CHAR, INT, INT64, UNIT, Type
from worker.targets.moonbit.semantics.models.contract import Undecided, sign
from worker.targets.moonbit.semantics.models.shapes import Value, bare

SEEN = "let seen : Array[Int] = []"
"""A callback that returns nothing notes its arguments there."""

_AS_INT = {INT: "{}", **dict.fromkeys((CHAR, BYTE, INT64), "{}.to_int()"), Type("Option", (INT,)): "{}.unwrap_or(5)"}
_LISTS = {
    "Iter": "[{0}, 1].iter()",
    "List": "@list.from_iter([{0}, 1].iter())",
    "LazyList": "@lazy_list.from_iter([{0}, 1].iter())",
}
_MAKERS = ("rand", "cmp")


def purpose_of_callback(name: str, is_order_open: bool) -> str:
    """Return the kind of callback that a parameter wants. Some have a contract, which their name gives away."""
    return name if name in _MAKERS else "commutative" if is_order_open else "any"


def callback(type_: Type, purpose: str, dice: Dice) -> LiteralTerm:
    """Draw a lambda of that type, with its model. Raises Undecided for a type that it cannot write."""
    names = list("xyz"[: len(type_.parameters)])
    if len(names) < len(type_.parameters) or not all(each in _AS_INT for each in type_.parameters):
        raise Undecided
    numbers = [_AS_INT[each].format(name) for each, name in zip(type_.parameters, names, strict=True)]
    if type_.result == UNIT:
        notes = "; ".join(f"seen.push({each})" for each in numbers) or "seen.push(0)"
        return LiteralTerm(type_, _lambda(names, f"{{ {notes} }}"), _noting)
    body, model = _with_contract(purpose, numbers, dice) if purpose in _MAKERS else _mixed(purpose, numbers, dice)
    text, finish = _as_result(type_.result, body, dice)
    return LiteralTerm(type_, _lambda(names, text), lambda _: lambda *args: finish(model(*map(_as_int, args))))


def _as_int(argument: int | None) -> int:
    return 5 if argument is None else wrap(argument, INT)


def _lambda(names: list[str], body: str) -> str:
    return f"{names[0] if len(names) == 1 else '(' + ', '.join(names) + ')'} => {body}"


def _noting(state: CallState) -> Callable[..., None]:
    return lambda *args: state.seen.extend(map(_as_int, args or [0]))


def _with_contract(purpose: str, numbers: list[str], dice: Dice) -> tuple[str, Callable[..., int]]:
    if purpose == "rand":
        return f"{numbers[0]} / 2", lambda limit: limit // 2
    if len(numbers) == 1:
        sought = dice.below(8)
        return f"{numbers[0]}.compare({sought})", lambda x: sign(x, sought)
    step = dice.pick((1, -1))
    return "{}.compare({})".format(*numbers[::step]), lambda x, y: sign(x, y) * step


def _mixed(purpose: str, numbers: list[str], dice: Dice) -> tuple[str, Callable[..., int]]:
    weights = [1 if purpose == "commutative" and at == 0 else dice.pick((1, 3, -2)) for at in range(len(numbers))]
    terms = [each if weight == 1 else f"{each} * {weight}" for each, weight in zip(numbers, weights, strict=True)]
    extra = dice.pick((0, 1)) if terms else 7
    text = " + ".join(terms + [str(extra)] * bool(extra))
    return text, lambda *args: wrap(sum(x * weight for x, weight in zip(args, weights, strict=True)) + extra, INT)


def _as_result(result: Type, number: str, dice: Dice) -> tuple[str, Callable[[int], Value]]:
    limit, modulus = dice.pick((0, 3, 98, 999)), dice.pick((2, 3))
    tests: list[tuple[str, Callable[[int], bool]]] = [
        (f"({number}) % {modulus} == 0", lambda n: n % modulus == 0),
        (f"{number} < {limit}", lambda n: n < limit),
    ]
    test, passes = dice.pick(tests)
    if result == INT:
        return number, lambda n: n
    if result == BOOL:
        return test, passes
    if result == BYTE:
        return f"({number}).to_byte()", lambda n: n % 256
    if result == Type("Option", (INT,)):
        return f"if {test} {{ Some({number}) }} else {{ None }}", lambda n: n if passes(n) else None
    if result == Type("Result", (INT, INT)):
        return f"if {test} {{ Ok({number}) }} else {{ Err(1) }}", lambda n: ("Ok", n) if passes(n) else ("Err", 1)
    if bare(result) in _LISTS and result.args == (INT,):
        return _LISTS[bare(result)].format(number), lambda n: [n, 1]
    raise Undecided


def constant_callback(type_: Type, result: Term) -> LiteralTerm:
    """Write one that ignores its arguments, for the types that `callback` cannot."""
    if not is_comparable(result):
        raise Undecided
    text = _lambda(["_"] * len(type_.parameters), "()" if type_.result == UNIT else as_block(result))
    if type_.result == UNIT:
        return LiteralTerm(type_, text, unknown)
    return LiteralTerm(type_, text, lambda _: lambda *_: evaluate(result, CallState()))


def unknown(_: CallState) -> Value:
    raise Undecided
