"""Make a faulty case small, and find which of its calls is at fault. Each round screens all its candidates at once."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from worker.targets.moonbit.generators.library.arguments import COMPARING_FUNCTIONS, NO_ANSWER
from worker.targets.moonbit.generators.library.budget import BudgetedCompiler
from worker.targets.moonbit.generators.library.cases import LibraryCase, all_shown
from worker.targets.moonbit.generators.library.catalogue import Catalogue
from worker.targets.moonbit.generators.library.language_forms import PATTERN_TEST
from worker.targets.moonbit.generators.library.literals import term_for
from worker.targets.moonbit.generators.library.screening import screen
from worker.targets.moonbit.generators.library.terms import CallState, CallTerm, Term, calls_in, evaluate
from worker.targets.moonbit.generators.splitting import halves
from worker.targets.moonbit.ir.types import BIGINT, BOUNDS, FLOATS, Type, is_function
from worker.targets.moonbit.semantics.models.command_lines import CommandSpec
from worker.targets.moonbit.semantics.models.json_values import JsonValue
from worker.targets.moonbit.semantics.models.regex_matching import PatternTest
from worker.targets.moonbit.semantics.models.shapes import Value, as_characters, as_type, as_units, family

_MOST_ROUNDS = 16
# Each of these waits for a timeout.
_MOST_ROUNDS_OF_A_HANG = 2
_MOST_CANDIDATES = 120
_MOST_NEIGHBOURS = 2
_LONGEST_LITERAL = 40
_LONGEST_FULL_OUTPUT = 120
_LONGEST_TEXT_TO_EDIT = 60
_INNERMOST_GROUP = re.compile(r"\((?:\?(?:i?:|<\w+>))?([^()]*)\)|\[\^?([^][]*)\]")


def shrunk(
    case: LibraryCase, compiler: BudgetedCompiler, configurations: Sequence[str], *, hangs: bool = False
) -> LibraryCase:
    for _ in range(_MOST_ROUNDS_OF_A_HANG if hangs else _MOST_ROUNDS):
        # One more round is kept for finding out whom to blame.
        if compiler.is_late() or not compiler.has_room_for(2 * len(configurations)):
            break
        # What went into a call is judged before the call is.
        inner = [each for each in _inner(case) if _can_run(each)]
        smaller = sorted((each for each in dict.fromkeys(_smaller(case)) if _is_like(each, case)), key=_cost)
        # A fault inside the contract must not turn into one outside it.
        allowed = (each for each in (*inner, *_spread(smaller)) if case.breach or not each.breach)
        candidates = [each for each in allowed if not each.is_known_faulty]
        screened = screen(candidates, compiler, configurations) if candidates else None
        if not (screened and (wrong := [each for each in candidates if screened.wrong_on(each)])):
            break
        case = min([each for each in wrong if each in inner] or wrong, key=_cost)
    return _call_or_its_reader(case, compiler, configurations)


def _spread(candidates: Sequence[LibraryCase]) -> Sequence[LibraryCase]:
    """Return an even sample of the candidates, so that bold ones and timid ones are both tried."""
    return candidates[:: len(candidates) // _MOST_CANDIDATES + 1]


def neighbours_needed(
    case: LibraryCase, others: Sequence[LibraryCase], compiler: BudgetedCompiler, configurations: Sequence[str]
) -> Sequence[LibraryCase]:
    """Return the few other calls beside which the case goes wrong, or none if halving does not find them."""
    while len(others) > _MOST_NEIGHBOURS:
        if compiler.is_late() or not compiler.has_room_for(2 * len(configurations)):
            return ()
        guilty = (half for half in halves(others) if screen([*half, case], compiler, configurations).wrong_on(case))
        others = next(guilty, ())
    return others


def _cost(case: LibraryCase) -> tuple[bool, int]:
    is_long = len(case.output or "") > _LONGEST_FULL_OUTPUT
    return case.is_brief or is_long, len("".join(case.body))


def _can_run(case: LibraryCase) -> bool:
    try:
        case.expected  # noqa: B018 (it raises for a call that must not be made)
    except NO_ANSWER:
        return False
    return True


def _is_like(candidate: LibraryCase, case: LibraryCase) -> bool:
    return (
        _can_run(candidate)
        and (candidate.expected is None) == (case.expected is None)
        and _cost(candidate) < _cost(case)
    )


def _inner(case: LibraryCase) -> Iterator[LibraryCase]:
    for call in (each for arg in case.call.args for each in calls_in(arg)):
        with suppress(*NO_ANSWER):
            last = _last_round(call, case.catalogue)
            yield replace(case, call=last, shown=all_shown(last.function))


def _last_round(call: CallTerm, catalogue: Catalogue) -> CallTerm:
    if call.times == 1:
        return replace(call, gives_receiver=False)
    earlier = replace(call, times=call.times - 1) if call.times > 2 else _round(call, 0, call.args[0], catalogue)
    return replace(_round(call, call.times - 1, earlier, catalogue), gives_receiver=False)


def _round(call: CallTerm, number: int, receiver: Term, catalogue: Catalogue) -> CallTerm:
    args = (term_for(evaluate(each, CallState(round=number)), each.type, catalogue) for each in call.args[1:])
    return CallTerm(call.function, (receiver, *args), call.gives_receiver)


def _smaller(case: LibraryCase) -> Iterator[LibraryCase]:
    call = case.call
    yield replace(case, is_brief=False)
    yield from (replace(case, shown=(each,)) for each in case.shown)
    with suppress(*NO_ANSWER):
        yield replace(case, call=replace(call, args=tuple(_in_one_step(each, case.catalogue) for each in call.args)))
    yield from (replace(case, call=each) for each in _with_a_simpler_argument(call, case.catalogue))
    yield from (replace(case, call=each) for each in _without_an_option(call))
    if call.function.bare_name in COMPARING_FUNCTIONS and len(call.args) == 2:
        # Two values that must be equal can only shrink together.
        for simpler in _simpler(call.args[0], case.catalogue):
            with suppress(*NO_ANSWER):
                twin = term_for(evaluate(simpler, CallState()), simpler.type, case.catalogue)
                yield replace(case, call=replace(call, args=(simpler, twin)))


def _without_an_option(call: CallTerm) -> Iterator[CallTerm]:
    function = call.function
    for at, parameter in enumerate(function.parameters):
        if parameter.is_optional and not function.aliased:
            fewer = replace(function, parameters=function.parameters[:at] + function.parameters[at + 1 :])
            yield replace(call, function=fewer, args=call.args[:at] + call.args[at + 1 :])


def _in_one_step(term: Term, catalogue: Catalogue) -> Term:
    """Return a term that builds the same value in one step."""
    if is_function(term.type):
        return term
    value = evaluate(term, CallState())
    return term if isinstance(value, list) and len(value) > _LONGEST_LITERAL else term_for(value, term.type, catalogue)


def _with_a_simpler_argument(call: CallTerm, catalogue: Catalogue) -> Iterator[CallTerm]:
    for at, arg in enumerate(call.args[:1] if call.times > 1 else call.args):
        for other in _simpler(arg, catalogue):
            yield replace(call, args=(*call.args[:at], other, *call.args[at + 1 :]))


def _simpler(term: Term, catalogue: Catalogue) -> Iterator[Term]:
    with suppress(*NO_ANSWER):
        is_callback = is_function(term.type) and term.type != PATTERN_TEST
        values = [] if is_callback else [value := evaluate(term, CallState()), *_simpler_values(value, term.type)]
        for each in values:
            if not (isinstance(each, list) and len(each) > _LONGEST_LITERAL):
                yield term_for(as_type(each, term.type), term.type, catalogue)
    if isinstance(term, CallTerm) and term.function != catalogue.builder_of(term.type):
        yield from (each for each in term.args if each.type == term.type)
        yield from (replace(term, times=times) for times in {term.times // 2, term.times - 1} if times > 1)
        yield from _with_a_simpler_argument(term, catalogue)


def _simpler_values(value: Value, type_: Type) -> list[Value]:
    if isinstance(value, str):
        return list(map(as_units, _shorter_texts(as_characters(value))))
    if isinstance(value, PatternTest):
        anchor = "" if value.form == "=~" else "^"
        bare_tests = [PatternTest("=~", (anchor + each,), binds=False) for each in value.patterns]
        return [*bare_tests, *(replace(value, patterns=each) for each in _simpler_patterns(value.patterns))]
    if isinstance(value, CommandSpec):
        return list(value.simpler())
    if isinstance(value, JsonValue):
        return _simpler_json(value)
    if isinstance(value, list):
        return _parts(value)
    if type_ in BOUNDS or type_ == BIGINT:
        top = 1 << max(abs(value).bit_length() - 1, 0)
        return [0, 1, -1, value // 2, value >> 64, value >> abs(value).bit_length() // 2, top if value > 0 else -top]
    return [0.0, 1.0, -1.0, *(float(f"{value:.{digits}g}") for digits in (1, 3))] if type_ in FLOATS else []


def _shorter_texts(text: str) -> list[str]:
    """Return the text without some part of it. A short one also loses each pair of brackets in turn."""
    half = len(text) // 2
    shorter = ["", text[:1], text[-1:], text[:half], text[half:], text[1:], text[:-1]]
    if len(text) <= _LONGEST_TEXT_TO_EDIT:
        shorter += [text[:at] + text[at + count :] for count in (1, 2, 3, 5, 9) for at in range(len(text))]
    for group in _INNERMOST_GROUP.finditer(text[:_LONGEST_FULL_OUTPUT]):
        shorter += [
            text[: group.start()] + inside + text[group.end() :] for inside in (group[1] or group[2] or "", "a")
        ]
    return list(dict.fromkeys([*shorter, *text.split("|")[:3]]))


def _simpler_patterns(patterns: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for at, pattern in enumerate(patterns):
        before, after = patterns[:at], patterns[at + 1 :]
        yield from [before + after] * bool(before + after)
        yield from ((*before, as_units(each), *after) for each in _shorter_texts(as_characters(pattern)) if each)


def _simpler_json(value: JsonValue) -> list[Value]:
    match value.content:
        case list(items):
            return [*items, *map(JsonValue, _parts(items))]
        case dict(members):
            return [*members.values(), *(JsonValue(dict(each)) for each in _parts(list(members.items())))]
        case str(units):
            return [JsonValue(as_units(each)) for each in _shorter_texts(as_characters(units))]
        case _:
            return []


def _parts(items: list[Value]) -> list[list[Value]]:
    half = len(items) // 2
    without_one = (
        [items[:at] + items[at + 1 :] for at in range(len(items))] if len(items) < 6 else [items[1:], items[:-1]]
    )
    return [[], items[:1], items[-1:], items[:half], items[half:], items[:_LONGEST_LITERAL], *without_one]


def _call_or_its_reader(case: LibraryCase, compiler: BudgetedCompiler, configurations: Sequence[str]) -> LibraryCase:
    """Return the case, or a call of `iter` if that is what is at fault.

    A collection is printed through `iter`. If `to_array` has it right, the fault is there and not in the call.
    """
    call = case.call
    state = call if family(call.type) else replace(call, gives_receiver=True) if 0 in case.shown else None
    readers = [state and case.catalogue.method(state.type, name) for name in ("iter", "to_array")]
    reads = [
        replace(case, call=CallTerm(each, (state,)), shown=all_shown(each)[:1]) for each in readers if each and state
    ]
    can_compare_readers = len(reads) == 2 and case.expected is not None and all(map(_can_run, reads))
    if not (can_compare_readers and compiler.has_room_for(len(configurations))):
        return case
    screened = screen(reads, compiler, configurations)
    return reads[0] if screened.wrong_on(reads[0]) and not screened.wrong_on(reads[1]) else case
