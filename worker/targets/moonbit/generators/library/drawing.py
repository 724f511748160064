"""Draw one batch's cases: which functions have their turn, and which calls each gets."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from worker.dice import Dice
from worker.targets.moonbit.generators.interfaces.constants import Thresholds
from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction, owner_of
from worker.targets.moonbit.generators.library.arguments import LARGEST_USUAL_SCALE, NUMBERS, Arguments
from worker.targets.moonbit.generators.library.aspects import VERY_LONG
from worker.targets.moonbit.generators.library.boundaries import Boundaries, purpose_of
from worker.targets.moonbit.generators.library.cases import RESULT, LibraryCase, all_shown
from worker.targets.moonbit.generators.library.catalogue import Catalogue, filled_in
from worker.targets.moonbit.generators.library.focusing import is_function_in_focus
from worker.targets.moonbit.generators.library.gaps import Gap
from worker.targets.moonbit.generators.library.grammars import GRAMMARS
from worker.targets.moonbit.generators.library.terms import CallTerm
from worker.targets.moonbit.generators.library.thresholds import area_of, thresholds_of
from worker.targets.moonbit.ir.types import BIGINT, BYTE, CHAR, FLOATS, INT, INT64, UINT16, is_function, of, parts
from worker.targets.moonbit.semantics.models.contract import BackendsMayDiffer, ModelFailed, MustRaise, Undecided
from worker.targets.moonbit.semantics.models.shapes import bare, family, is_mutable

TURNS_OF_A_ROUND = 36
_GROUPS = 4
_CALLS, _CALLS_ON_COLLECTIONS, _CALLS_ON_NUMBERS, _CALLS_BY_ANOTHER_NAME = 60, 32, 120, 6
_CALLS_OF_A_PARSER, _CALLS_ON_FLOATS, _CALLS_ON_SUBJECTS = 250, 400, 800
_CALLS_OF_A_SCENARIO = 48
# Most of these trap, and each trap starts the program again.
_CALLS_WITH_NO_ANSWER = 6
_OF_EVERY_INTEGER = ("Eq", "Compare", "Hash")
"""The traits that every integer type has, and with the same meaning."""
_SMALL_SCALE, _LARGE_SCALES = 8, (40, 70, 70, 300, LARGEST_USUAL_SCALE)
# The models need a tenth of a second for each call on a giant collection.
_GIANT_FUNCTIONS, _GIANT_CALLS, _LARGEST_GIANT = 2, 2, 140_000
# Where the source names no giant size, the usual one shows whether a function recurses for each element.
_SMALLEST_GIANT, _USUAL_GIANT = 2 * LARGEST_USUAL_SCALE, 30_000
_HASHED = ("Map", "Set", "HashMap", "HashSet", "VectorMap")


@dataclass
class Drawn:
    cases: list[LibraryCase] = field(default_factory=list)
    gaps: list[tuple[str, Gap]] = field(default_factory=list)
    giants: list[LibraryCase] = field(default_factory=list)
    """Those of the cases that take a giant collection or text."""


def functions_of(catalogue: Catalogue, turn: int, focus: tuple[str, ...] = ()) -> Iterator[LibraryFunction]:
    """Yield the functions whose turn it is. A round of turns has them all, or with a focus all that serve it.

    They are a few runs of neighbours, since those share the types of their arguments.
    """
    functions, turns = _round_of(catalogue, focus)
    runs = _GROUPS * turns
    for run in range(turn % turns, runs, turns):
        yield from functions[run * len(functions) // runs : (run + 1) * len(functions) // runs]


def _round_of(catalogue: Catalogue, focus: tuple[str, ...]) -> tuple[list[LibraryFunction], int]:
    """Return the functions of a round in their order, and how many turns it has."""
    functions = [each for each in catalogue.functions if is_function_in_focus(each, focus)] or catalogue.functions
    turns = -(-TURNS_OF_A_ROUND * len(functions) // max(len(catalogue.functions), 1)) or 1
    return sorted(functions, key=lambda each: (owner_of(each.names[0]), each.names[0], each.name)), turns


def draw(
    catalogue: Catalogue, dice: Dice, turn: int, suspects: Collection[str] = (), focus: tuple[str, ...] = ()
) -> Drawn:
    # Two rounds give each function both small collections and large ones.
    is_large = sum(divmod(turn, _round_of(catalogue, focus)[1])) % 2
    drawer = _Drawer(catalogue, dice, dice.pick(_LARGE_SCALES) if is_large else _SMALL_SCALE)
    suspected = (each for each in catalogue.functions if each.name in suspects)
    functions = list(dict.fromkeys((*functions_of(catalogue, turn, focus), *suspected)))
    giants = _giant_functions(functions, catalogue, dice) if is_large else []
    for function in functions:
        try:
            drawer.add_cases(function)
            if function in giants:
                drawer.add_giants(function)
        except Exception:  # Whatever a later library holds, it costs only this function.
            drawer.drawn.gaps.append((function.name, Gap.UNWRITABLE))
    return drawer.drawn


def unbuildable(catalogue: Catalogue) -> Iterator[tuple[str, Gap]]:
    """Yield the functions for which no arguments can be built."""
    arguments = Arguments(catalogue, Boundaries(Dice(0), Thresholds(), _SMALL_SCALE))
    for function in catalogue.functions:
        try:
            if not arguments.can_build(filled_in(function, {})):
                yield function.name, Gap.NO_ARGUMENT
        except Exception:  # As in `draw`.
            yield function.name, Gap.UNWRITABLE


class _Drawer:
    def __init__(self, catalogue: Catalogue, dice: Dice, scale: int) -> None:
        self._catalogue, self._dice, self._scale = catalogue, dice, scale
        self._element = dice.pick((INT, INT, INT, BYTE, UINT16, INT64)) if scale == _SMALL_SCALE else INT
        self._has_colliding_keys = scale == _SMALL_SCALE and dice.chance(0.5)
        self._arguments = cache(self._arguments_for)
        self.drawn = Drawn()

    def add_cases(self, generic: LibraryFunction) -> None:
        function, arguments = self._filled_in(generic), self._arguments(area_of(generic), self._scale)
        variants = dict.fromkeys(arguments.with_some_options(function) for _ in range(2))
        for variant in (*variants, *_with_its_receiver_twice(next(iter(variants)))):
            cases = self._cases_of(variant, arguments, _most_calls(variant), self._scale > 40)
            # If one cannot be written out, that must show here, and not in the whole batch.
            self.drawn.cases += cases if cases and cases[0].body else []
            self.drawn.giants += [case for case in cases if any(VERY_LONG in each for each in case.aspects)]

    def add_giants(self, generic: LibraryFunction) -> None:
        arguments = self._arguments(area_of(generic), self._giant_size_for(area_of(generic)))
        cases = self._cases_of(arguments.with_some_options(filled_in(generic, {})), arguments, _GIANT_CALLS, True)
        # What made a giant gets a case too, so that the giant is read back whatever the function does with it.
        made = (arg for case in cases[:1] for arg in case.call.args if isinstance(arg, CallTerm))
        cases += [LibraryCase(each, (RESULT,), True, self._catalogue) for each in made if not each.gives_receiver]
        self.drawn.giants += cases
        self.drawn.cases += cases

    def _arguments_for(self, area: str, scale: int) -> Arguments:
        return Arguments(self._catalogue, Boundaries(self._dice, thresholds_of(self._catalogue.library, area), scale))

    def _giant_size_for(self, area: str) -> int:
        thresholds = thresholds_of(self._catalogue.library, area)
        sizes = (thresholds.size_up_to(_LARGEST_GIANT, self._dice) for _ in range(_CALLS_ON_COLLECTIONS))
        return next((each for each in sizes if each >= _SMALLEST_GIANT), _USUAL_GIANT)

    def _filled_in(self, generic: LibraryFunction) -> LibraryFunction:
        types = (*(each.type for each in generic.parameters), generic.result)
        keys = [each.args[0] for each in types if bare(each) in _HASHED and each.args[0].kind == "variable"]
        if keys and self._has_colliding_keys and _has_common_bounds(generic):
            return filled_in(generic, {keys[0]: INT64})
        return filled_in(generic, {}, self._element if _takes_any_integers(generic) else INT)

    def _cases_of(
        self, function: LibraryFunction, arguments: Arguments, most: int, is_brief: bool
    ) -> list[LibraryCase]:
        answered: dict[LibraryCase, None] = {}
        open_ended: dict[LibraryCase, None] = {}
        for _ in range(2 * max(most, _CALLS_BY_ANOTHER_NAME)):
            try:
                with suppress(Undecided, BackendsMayDiffer, MustRaise):
                    call = CallTerm(function, arguments.for_call(function))
                    case = LibraryCase(call, all_shown(function), is_brief, self._catalogue)
                    if case not in answered and case not in open_ended:
                        (open_ended if case.expected is None else answered)[case] = None
            except ModelFailed as failure:
                self.drawn.gaps.append((failure.args[0], Gap.MODEL_FAILED))
                if failure.args[0] == function.name and function.model_name:
                    return self._cases_of(replace(function, model_name=None), arguments, most, is_brief)
            if len(answered) == most:
                break
        signs = [each for case in answered for each in case.with_its_sign()]
        room = min(_CALLS_WITH_NO_ANSWER, most // 3) if answered or most <= _GIANT_CALLS else min(most, _CALLS) // 2
        return [case for case in (*answered, *signs, *list(open_ended)[:room]) if not case.is_known_faulty]


def _with_its_receiver_twice(function: LibraryFunction) -> Iterator[LibraryFunction]:
    """Yield the method as one that is passed its own receiver, if it takes another such collection."""
    if function.template or function.is_forwarded or not (function.model_name and function.parameters):
        return
    own = function.parameters[0].type
    fitting = (own, of("ArrayView", *own.args)) if own.name == "Array" else (own,)
    for at, parameter in enumerate(function.parameters):
        if at and parameter.type in fitting and family(own) and is_mutable(own):
            parameters = tuple(each for each in function.parameters if each is not parameter)
            yield replace(function, parameters=parameters, aliased=(at, parameter))


def _giant_functions(functions: Sequence[LibraryFunction], catalogue: Catalogue, dice: Dice) -> list[LibraryFunction]:
    """Choose a few functions to call on giant collections, and a few more whose source names such a size."""
    able = list(filter(_can_be_giant, functions))
    sizes = {each: thresholds_of(catalogue.library, area_of(each)).sizes for each in able}
    named = [each for each in able if any(_SMALLEST_GIANT <= size <= _LARGEST_GIANT for size in sizes[each])]
    return dice.some(able, _GIANT_FUNCTIONS) + dice.some(named, _GIANT_FUNCTIONS)


def _can_be_giant(function: LibraryFunction) -> bool:
    """Return whether it is a collection's, and its answer cannot be much larger than its arguments."""
    is_nested = sum(bool(family(each)) for each in parts(function.result)) > 1
    is_own = bool(function.model_name) and not (function.is_forwarded or function.template)
    return is_own and bool(family(function.owner)) and function.owner[:5] != "Bytes" and not is_nested


def _has_common_bounds(function: LibraryFunction) -> bool:
    is_extension = function.is_forwarded and not function.declared_as
    return not is_extension and all(trait in _OF_EVERY_INTEGER for each in function.bounds.values() for trait in each)


def _takes_any_integers(function: LibraryFunction) -> bool:
    """Return whether it is a collection's, and its elements may be of any integer type."""
    has_callbacks = any(is_function(each.type) for each in function.parameters)
    return bool(family(owner_of(function.names[0]))) and not has_callbacks and _has_common_bounds(function)


def _most_calls(function: LibraryFunction) -> int:
    types = [each.type for each in function.parameters]
    if function.is_forwarded:
        return _CALLS_BY_ANOTHER_NAME
    if function.aspect:
        return _CALLS_OF_A_SCENARIO
    purposes = {purpose_of(function, each) for each in function.parameters}
    if "subject" in purposes or types == [CHAR]:
        return _CALLS_ON_SUBJECTS
    if purposes & GRAMMARS.keys():
        return _CALLS_OF_A_PARSER
    if function.package == "math" and function.result in FLOATS:
        return _CALLS_ON_FLOATS
    if any(each.args for each in types):
        return _CALLS_ON_COLLECTIONS
    return _CALLS_ON_NUMBERS if all(each in (*NUMBERS, BIGINT) for each in types) else _CALLS
