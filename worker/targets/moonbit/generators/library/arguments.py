"""Draw a batch's arguments. A collection has a history: it is built, and then changed step by step."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache

from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction, LibraryParameter
from worker.targets.moonbit.generators.library.boundaries import Boundaries, purpose_of
from worker.targets.moonbit.generators.library.callbacks import (
    callback,
    constant_callback,
    purpose_of_callback,
    unknown,
)
from worker.targets.moonbit.generators.library.catalogue import Catalogue
from worker.targets.moonbit.generators.library.exclusions import needs_a_model
from worker.targets.moonbit.generators.library.grammars import GRAMMARS
from worker.targets.moonbit.generators.library.grammars.commands import words_for
from worker.targets.moonbit.generators.library.language_forms import PATTERN_FORMS, pattern_test
from worker.targets.moonbit.generators.library.literals import constant, from_array, term_for
from worker.targets.moonbit.generators.library.terms import (
    LONGEST_USUAL_VALUE,
    CallState,
    CallTerm,
    LiteralTerm,
    Term,
    evaluate,
)
from worker.targets.moonbit.ir.render.types import spelled
from worker.targets.moonbit.ir.types import BIGINT, BOUNDS, BYTES, CHAR, FLOATS, INT, STRING, Type, is_function, of
from worker.targets.moonbit.semantics.models.command_lines import COMMAND
from worker.targets.moonbit.semantics.models.contract import BackendsMayDiffer, ModelFailed, MustRaise, Undecided
from worker.targets.moonbit.semantics.models.json_values import JsonValue
from worker.targets.moonbit.semantics.models.regex_matching import MATCH, REGEX, compiled, execute
from worker.targets.moonbit.semantics.models.shapes import (
    BYTE_STRINGS,
    TEXTS,
    Value,
    as_characters,
    as_units,
    bare,
    element,
    family,
    is_unordered,
)

NO_ANSWER = (Undecided, BackendsMayDiffer, MustRaise, ModelFailed)
COMPARING_FUNCTIONS = ("hash", "equal", "compare")
NUMBERS = (*BOUNDS, *FLOATS)
LARGEST_USUAL_SCALE = 1100
_POOL, _COLLECTION_POOL, _GIANT_POOL = 30, 7, 2
# A number or a text costs little to compile, and its edges are many. A float or a character costs nothing.
_LARGE_POOLS = {**dict.fromkeys((*BOUNDS, BIGINT), 120), **dict.fromkeys(FLOATS, 500), CHAR: 600, REGEX: 200, MATCH: 60}
_TEXT_POOL = 60
_GRAMMAR_POOL, _PATTERN_POOL = 200, 90
_MOST_SUBJECTS = 6
_WHOLES = {"StringView": STRING, "BytesView": BYTES}
_LONGEST_LITERAL, _LONGEST_TWIN = 12, 300
_DEEPEST = 3
_READY_MADE = {
    "Logger": ("(StringBuilder::new() as &Logger)",),
    "Error": ('(Failure::Failure("a") : Error)',),
    "Reverse": ("@cmp.Reverse(1)", "@cmp.Reverse(2)"),
    "Hunk": tuple(f"@diff.Diff(old=[1, 2, 3], new={new}).group()[0]" for new in ("[1, 4, 3]", "[]", "[0, 1, 2, 3]")),
    "Failure": ('Failure::Failure("a")',),
    **{name: (f"(1 as &{name})", f'("a" as &{name})') for name in ("Show", "Debug", "ToJson")},
    "Repr": ("@debug.Debug::to_repr([1, 2])",),
}  # fmt: skip


class Arguments:
    def __init__(self, catalogue: Catalogue, boundaries: Boundaries) -> None:
        self._catalogue, self._boundaries = catalogue, boundaries
        self._dice, self._scale = boundaries.dice, boundaries.scale
        self._is_giant = self._scale > LARGEST_USUAL_SCALE
        self._pools: dict[tuple[Type, str], list[Term]] = {}
        self._has_any = cache(self._finds_any)

    def for_call(self, function: LibraryFunction) -> tuple[Term, ...]:
        """Draw a call's arguments. Raises Undecided if a type has no value.

        They come from pools that many calls share, since each term costs time to compile.
        """
        args = [self._dice.pick(self._pool(*self._wanted(function, each))) for each in function.parameters]
        with suppress(*NO_ANSWER):
            if len(args) > 1:
                args[1] = self._related(function, args[0], args[1])
        return tuple(args)

    def _related(self, function: LibraryFunction, first: Term, second: Term) -> Term:
        """Return a second argument that bears on the first: its twin, a part of it, or a text that fits it."""
        dice = self._dice
        if function.bare_name in COMPARING_FUNCTIONS and first.type == second.type and dice.chance(0.6):
            return term_for(_twin(evaluate(first, CallState()), first.type), first.type, self._catalogue)
        if first.type == COMMAND and function.template:
            return term_for(words_for(evaluate(first, CallState()), dice), second.type, self._catalogue)
        if second.type.name not in (*TEXTS, *BYTE_STRINGS):
            return second
        if self._wanted(function, function.parameters[1])[1] == "subject":
            tries = dice.pick((0, _MOST_SUBJECTS))
            subjects = [dice.pick(self._pool(second.type, "subject")) for _ in range(tries)]
            return next((each for each in subjects if _matches_something(first, each)), second)
        if first.type.name.removesuffix("View") == second.type.name.removesuffix("View") and dice.chance(0.3):
            whole = evaluate(first, CallState())
            pieces = as_characters(whole) if isinstance(whole, str) else whole
            start = dice.pick((0, dice.below(len(pieces)), max(len(pieces) - 2, 0)))
            part = pieces[start : start + dice.pick((1, 2, 3, len(pieces)))]
            return term_for(as_units(part) if isinstance(part, str) else part, second.type, self._catalogue)
        return second

    def with_some_options(self, function: LibraryFunction) -> LibraryFunction:
        passed = (each for each in function.parameters if not each.is_optional or self._dice.chance(0.5))
        return replace(function, parameters=tuple(each for each in passed if not each.is_optional or self._has(each)))

    def can_build(self, function: LibraryFunction) -> bool:
        """Return whether it finds a value for each parameter that must be passed."""
        return all(self._has_any(each.type) for each in function.parameters if not each.is_optional)

    def _finds_any(self, type_: Type) -> bool:
        for _ in range(_POOL):
            with suppress(*NO_ANSWER):
                return bool(self._term(type_, "element", 1))
        return False

    def _has(self, parameter: LibraryParameter) -> bool:
        try:
            return bool(self._pool(parameter.type, "element"))
        except Undecided:
            return False

    def _wanted(self, function: LibraryFunction, parameter: LibraryParameter) -> tuple[Type, str]:
        if is_function(parameter.type):
            if function.name in PATTERN_FORMS:
                return parameter.type, function.name
            is_order_open = any(is_unordered(each.type) for each in function.parameters)
            return parameter.type, purpose_of_callback(parameter.name, is_order_open)
        return parameter.type, purpose_of(function, parameter)

    def _pool(self, type_: Type, purpose: str) -> list[Term]:
        if (type_, purpose) not in self._pools:
            terms = []
            for _ in range(self._pool_size(type_, purpose)):
                with suppress(*NO_ANSWER):
                    terms.append(self._term(type_, purpose, 0))
            self._pools[type_, purpose] = terms
        if not self._pools[type_, purpose]:
            raise Undecided
        return self._pools[type_, purpose]

    def _pool_size(self, type_: Type, purpose: str) -> int:
        if purpose in GRAMMARS or purpose in PATTERN_FORMS:
            return _GRAMMAR_POOL if purpose in GRAMMARS else _PATTERN_POOL
        if purpose == "any" and type_ in _LARGE_POOLS:
            return _LARGE_POOLS[type_]
        if type_.args or type_.name.startswith("@"):
            return _GIANT_POOL if self._is_giant else _COLLECTION_POOL
        return _TEXT_POOL if type_.name in TEXTS else _POOL

    def _term(self, type_: Type, purpose: str, depth: int) -> Term:
        dice = self._dice
        if purpose in PATTERN_FORMS:
            test = pattern_test(PATTERN_FORMS[purpose], dice)
            test("")  # It raises for a pattern that has no one meaning.
            return term_for(test, type_, self._catalogue)
        if type_ == REGEX:
            regex = term_for(compiled(self._boundaries.draw(STRING, "regex")), type_, self._catalogue)
            return self._with_history(regex, 0 if depth else dice.pick((0, 0, 0, 0, 1, 2)))
        if type_.name == "StringBuilder":
            return term_for([self._boundaries.draw(STRING, "any")], type_, self._catalogue)
        if is_function(type_):
            with suppress(Undecided):
                return callback(type_, purpose, dice)
            return constant_callback(type_, self._term(type_.result, "element", depth + 1))
        if names := self._catalogue.constructors.get(type_.name):
            constructor = dice.pick(names)
            return constant(type_, f"({constructor} : {spelled(type_)})", constructor)
        if (name := bare(type_)) in _READY_MADE and all(each == INT for each in type_.args):
            return LiteralTerm(type_, dice.pick(_READY_MADE[name]), unknown)
        try:
            term = self._without_history(type_, purpose)
        except Undecided:
            return self._opaque(type_, depth)
        if type_.name in _WHOLES and dice.chance(0.4):
            return self._inside_a_whole(term)
        has_history = family(type_) or (type_.name in (*TEXTS, BIGINT.name) and purpose == "any")
        is_simple = not has_history or depth or any(each.args for each in type_.args if each.name != "Tuple")
        steps = 0 if is_simple else dice.pick((0, 1, 2, 4, 8, 12) if type_.args else (0, 0, 1))
        return self._with_history(term, min(steps, 2) if self._is_giant else steps)

    def _inside_a_whole(self, view: Term) -> Term:
        """Return an equal view that starts and ends inside its text or its bytes."""
        whole, value = _WHOLES[view.type.name], evaluate(view, CallState())
        if not (viewing := self._catalogue.method(whole, "view")) or len(viewing.parameters) != 3:
            return view
        margin = self._dice.pick(("a", "1", "ab", '"') if whole == STRING else ([97], [0x80], [0, 0xD8]))
        values = (margin + value + margin, len(margin), len(margin) + len(value))
        pairs = zip(values, viewing.parameters, strict=True)
        return CallTerm(viewing, tuple(term_for(each, own.type, self._catalogue) for each, own in pairs))

    def _without_history(self, type_: Type, purpose: str) -> Term:
        count = self._dice.pick((0, 1, 2, self._dice.below(self._scale), self._dice.below(self._scale), self._edge()))
        count = self._scale if self._is_giant and self._dice.chance(0.7) else count
        inner = element(type_) if family(type_) and type_.name not in BYTE_STRINGS else None
        if count > _LONGEST_LITERAL and inner in (INT, of("Tuple", INT, INT)):
            return from_array(
                self._long_array(count, inner, family(type_) in ("sequence", "heap")), type_, self._catalogue
            )
        return term_for(self._value(type_, purpose, min(count, _LONGEST_LITERAL)), type_, self._catalogue)

    def _edge(self) -> int:
        return self._boundaries.size(self._scale)

    def _long_array(self, count: int, inner: Type, may_repeat: bool) -> LiteralTerm:
        """Write a long array as a call of `makei`: rising, falling or scattered. A prime keeps a map's keys apart."""
        step, prime = self._dice.pick((7, 389)), next(p for p in (67, 263, 2111, 1_048_583) if p > count)
        modulus = self._dice.pick((prime, prime, 5)) if may_repeat else prime
        orders: dict[str, Callable[[int], int]] = {
            "i": lambda at: at,
            f"{count} - i": lambda at: count - at,
            f"i * {step} % {modulus}": lambda at: at * step % modulus,
        }
        key = self._dice.pick(("i", *orders))
        keys = list(map(orders[key], range(count)))
        items = keys if inner == INT else [(each, at) for at, each in enumerate(keys)]
        text = f"Array::makei({count}, i => {key if inner == INT else f'({key}, i)'})"
        return LiteralTerm(of("Array", inner), text, lambda _: list(items))

    def _value(self, type_: Type, purpose: str, count: int) -> Value:
        dice = self._dice
        if type_.name == "Tuple":
            return tuple(self._value(each, purpose, 2) for each in type_.args)
        if type_.name == "Option":
            return self._value(type_.args[0], purpose, 2) if dice.chance(0.7) else None
        if type_.name == "Result":
            side = dice.below(2)
            return ("Ok", "Err")[side], self._value(type_.args[side], purpose, 2)
        if not family(type_) or type_.name in BYTE_STRINGS:
            return self._boundaries.draw(type_, purpose)
        items = [self._value(element(type_), "element", dice.below(4)) for _ in range(count)]
        if family(type_) in ("map", "set") and family(type_.args[0]):
            return items[:1]
        if family(type_) == "map":
            return list(dict(items).items())
        return sorted(items) if dice.chance(0.3) and element(type_) in BOUNDS else items

    def _with_history(self, term: Term, steps: int) -> Term:
        """Apply up to that many library calls to the term.

        Each is one that a model can follow, and that changes something.
        """
        type_, value = term.type, evaluate(term, CallState())
        makers, changers = self._catalogue.makers_of(type_), self._catalogue.changers_of(type_)
        moves = [(each, False) for each in makers] + [(each, True) for each in changers]
        for _ in range(6 * steps if moves else 0):
            with suppress(*NO_ANSWER):
                function, in_place = self._dice.pick(moves)
                step = self._step(self.with_some_options(function), term, in_place)
                known = constant(type_, "", value)
                new = evaluate(
                    replace(step, args=tuple(known if each is term else each for each in step.args)), CallState()
                )
                is_kept = term in step.args or (steps == 1 or type_.name.endswith("View"))
                is_short = not isinstance(new, list) or len(new) <= max(LONGEST_USUAL_VALUE, 2 * self._scale)
                if is_kept and is_short and (new != value or not in_place) and (new or self._dice.chance(0.2)):
                    term, value, steps = step, new, steps - 1
            if not steps:
                break
        return term

    def _step(self, function: LibraryFunction, receiver: Term, in_place: bool) -> CallTerm:
        if function.raises:
            raise Undecided
        args = [self._term(*self._wanted(function, each), 1) for each in function.parameters]
        own = [at for at, each in enumerate(function.parameters) if each.type == receiver.type]
        if own:
            args[0 if in_place else self._dice.pick(own)] = receiver
        is_repeatable = own == [0] and family(receiver.type) and all(each.type == INT for each in args[1:])
        if self._is_giant or not (is_repeatable and self._dice.chance(0.4)):
            return CallTerm(function, tuple(args), in_place)
        step, modulus = self._dice.pick((1, 7)), 2 * self._scale
        counter = LiteralTerm(INT, f"i * {step} % {modulus}", lambda state: state.round * step % modulus)
        most = 1100 if family(receiver.type) == "sequence" and "push" in function.bare_name else 70
        times = self._dice.pick((3, self._dice.between(2, min(self._scale, 80)), min(self._edge(), most)))
        return CallTerm(function, (receiver, *[counter] * len(args[1:])), in_place, times)

    def _opaque(self, type_: Type, depth: int) -> Term:
        """Build a value of a type that has no model, by calling the library's own functions."""
        makers = [each for each in self._catalogue.makers_of(type_) if not needs_a_model(each)]
        makers = makers or [each for each in self._catalogue.makers_of(of("Option", type_)) if each.owner != "Option"]
        if depth >= _DEEPEST or not makers:
            raise Undecided
        function = self.with_some_options(self._dice.pick(makers))
        if type_ == MATCH:
            return self._present(CallTerm(function, self.for_call(function)))
        args = tuple(self._term(*self._wanted(function, each), depth + 1) for each in function.parameters)
        return CallTerm(function, args) if function.result == type_ else self._unwrapped(CallTerm(function, args))

    def _unwrapped(self, option: CallTerm) -> CallTerm:
        if (unwrap := self._catalogue.method(option.type, "unwrap")) is None:
            raise Undecided
        return CallTerm(unwrap, (option,))

    def _present(self, option: CallTerm) -> CallTerm:
        """Return the option's content. Raises Undecided unless the models know that it has one."""
        evaluate(content := self._unwrapped(option), CallState())
        return content


def _twin(value: Value, type_: Type) -> Value:
    """Return an equal value that is as unlike this one as it can be: the other zero, or built in the other order."""
    if isinstance(value, JsonValue) and isinstance(value.content, dict):
        return JsonValue(dict(reversed(value.content.items())))
    if isinstance(value, list) and len(value) > _LONGEST_TWIN:
        raise Undecided
    if family(type_) in ("set", "map") and bare(type_) != "VectorMap":
        return value[::-1]
    return -value if isinstance(value, float) and value == 0 else value


def _matches_something(matcher: Term, subject: Term) -> bool:
    value, units = evaluate(matcher, CallState()), evaluate(subject, CallState())
    if matcher.type != REGEX:
        return not value(units).endswith(("none", "|"))
    found = execute(value, units)
    return bool(found and found.captures[0])
