"""The functions that one batch may call, with their type variables filled in."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction
from worker.targets.moonbit.generators.interfaces.type_names import FAILURE
from worker.targets.moonbit.generators.library.checked_signatures import has_lost_its_model, with_its_model
from worker.targets.moonbit.generators.library.exclusions import is_called, needs_a_model
from worker.targets.moonbit.generators.library.gaps import Gap
from worker.targets.moonbit.generators.library.laws import operators_and_laws
from worker.targets.moonbit.generators.library.readers import READING_LAWS
from worker.targets.moonbit.generators.library.scenarios import scenarios
from worker.targets.moonbit.generators.library.signatures import read_signatures
from worker.targets.moonbit.ir.types import (
    BOUNDS,
    FLOATS,
    INT,
    INT64,
    STRING,
    Type,
    is_function,
    parts,
    substitute,
    type_variables_in,
    unify,
)
from worker.targets.moonbit.semantics.models.shapes import VIEWS, bare, family, is_mutable, is_unordered

# What many short functions call is a building block, and they are not its wrappers.
_MOST_WRAPPERS = 4
_FOR_A_BOUND = {"ToStringView": STRING, "Error": FAILURE}


class Catalogue:
    def __init__(self, library: Path, faulty: Collection[str]) -> None:
        """Read the library in that folder, and leave out the functions that are known to be faulty."""
        self.library, signatures = library, read_signatures(library)
        declared = [with_its_model(each) for each in signatures.functions.values()]
        # What the library hides is tested only where a model says what is right.
        hidden = map(with_its_model, signatures.experimental.values())
        declared += [each for each in hidden if each.model_name or has_lost_its_model(each)]
        every = [*declared, *map(with_its_model, operators_and_laws(signatures)), *scenarios(signatures)]
        self.faulty = frozenset(faulty) | _with_related(faulty, every)
        self.gaps = [*signatures.skipped.items(), *((each.name, gap) for each in every if (gap := _gap_of(each)))]
        self.public = frozenset(each.name for each in declared if is_called(each))
        """The public functions that may be called, whether or not the farm can build their arguments."""
        # A mathematical function that gives a wrong value is still tested for its domain and for its zeros.
        unknown = (each for each in every if each.name not in self.faulty or each.package == "math")
        self.functions = list(filter(is_called, unknown))
        self.constructors = signatures.constructors
        self._by_name = {each.name: each for each in self.functions}
        self._own = [each for each in self.functions if not each.is_forwarded]
        self._shown = {type_.name for trait, type_ in signatures.implementations if trait == "Show"}
        self.makers_of = cache(lambda type_: list(self._makers_of(type_)))
        self.changers_of = cache(lambda type_: list(self._changers_of(type_)))
        self.builder_of = cache(self._builder_of)

    def named(self, name: str) -> LibraryFunction | None:
        return self._by_name.get(name)

    def reading_laws_of(self, type_: Type) -> list[LibraryFunction]:
        """Return the laws that read such a collection back."""
        is_plain = family(type_) and all(each in (INT, INT64) for each in type_.args)
        return [law for name in READING_LAWS if is_plain and (law := self.method(type_, name))]

    def method(self, type_: Type, name: str) -> LibraryFunction | None:
        function = self._by_name.get(f"{type_.name}::{name}")
        return (function and function.parameters and _fitted(function, function.parameters[0].type, type_)) or None

    def _builder_of(self, type_: Type) -> LibraryFunction | None:
        """Return the plainest way to make a collection from its elements."""
        methods = (f"{type_.name}::{name}" for name in (bare(type_), "from_array", "from_iter"))
        for name in (f"{type_.name.rpartition('.')[0]}.from_array", *methods):
            if (function := self._by_name.get(name)) and function.model_name and not function.is_forwarded:
                required = tuple(each for each in function.parameters if not each.is_optional)
                if len(required) == 1 and required[0].type.args:
                    return _fitted(replace(function, parameters=required), function.result, type_)
        return None

    def can_show(self, type_: Type) -> bool:
        return all(part.name in self._shown for part in parts(type_))

    def _makers_of(self, type_: Type) -> Iterator[LibraryFunction]:
        """Yield the functions that return a value of that type."""
        for each in self._own:
            is_near = each.owner == type_.name or type_.name in VIEWS or f"@{each.package}." in str(type_)
            is_made = each.result.name == type_.name and is_near
            if is_made and (fitted := _fitted(each, each.result, type_)) and _is_step(fitted, type_):
                yield fitted

    def _changers_of(self, type_: Type) -> Iterator[LibraryFunction]:
        """Yield the methods that may change a value of that type in place."""
        for each in self._own if is_mutable(type_) else ():
            if each.owner == type_.name and (fitted := self.method(type_, each.bare_name)) and _is_step(fitted, type_):
                yield fitted


@lru_cache(maxsize=2)
def catalogue_of(library: Path, faulty: frozenset[str]) -> Catalogue:
    return Catalogue(library, faulty)


def _gap_of(function: LibraryFunction) -> Gap | None:
    if not is_called(function):
        return Gap.NO_RESULT
    if needs_a_model(function) and not function.model_name:
        return Gap.NEEDS_A_MODEL
    if has_lost_its_model(function):
        return Gap.CHANGED
    return Gap.NEW_OPTION if any(each.is_new for each in function.parameters) else None


def filled_in(function: LibraryFunction, fixed: Mapping[Type, Type], usual: Type = INT) -> LibraryFunction:
    free = type_variables_in(function.result, *(each.type for each in function.parameters))
    chosen = {each: _for_bounds(function.bounds.get(each, ()), usual) for each in free} | dict(fixed)
    parameters = tuple(each._replace(type=substitute(each.type, chosen)) for each in function.parameters)
    return replace(function, parameters=parameters, result=substitute(function.result, chosen))


def _for_bounds(traits: tuple[str, ...], usual: Type) -> Type:
    return next((_FOR_A_BOUND[each] for each in traits if each in _FOR_A_BOUND), usual)


def _fitted(function: LibraryFunction, scheme: Type, type_: Type) -> LibraryFunction | None:
    found: dict[Type, Type] = {}
    if not unify(scheme, type_, found):
        return None
    needs_more = any(each in _FOR_A_BOUND for traits in function.bounds.values() for each in traits)
    is_nested = any(each.args for each in found.values()) and any(function.bounds.values())
    # The models order items as Python does, which is right only for integers.
    is_ordered = any("Compare" in function.bounds.get(name, ()) and own not in BOUNDS for name, own in found.items())
    # Which traits the library's other types have is not known here.
    is_opaque = any(function.bounds.get(name) and own.name.startswith("@") for name, own in found.items())
    return None if needs_more or is_nested or is_ordered or is_opaque else filled_in(function, found)


def _is_step(function: LibraryFunction, type_: Type) -> bool:
    """Return whether it can be a step in building an argument, which must not depend on an order that is left open."""
    types = [each.type for each in function.parameters]
    has_effects = any(is_function(each) and each.result.name == "Unit" for each in types)
    return not has_effects and (is_unordered(type_) or not any(map(is_unordered, types)))


def _with_related(faulty: Collection[str], every: Sequence[LibraryFunction]) -> set[str]:
    """Return the faulty functions' names, with those of the functions that would show the same bug again.

    Those are the same function at another width, its wrappers, and what it wraps.
    """
    own = [each for each in every if each.name == each.names[0]]
    wrappers = Counter((_kind_of(each), name) for each in own for name in each.wraps)
    found = [each for each in own if any(name in faulty for name in each.names)]

    def wraps(outer: LibraryFunction, inner: LibraryFunction) -> bool:
        return inner.bare_name in outer.wraps and wrappers[_kind_of(outer), inner.bare_name] <= _MOST_WRAPPERS

    for one in found:
        others = (each for each in own if _kind_of(each) == _kind_of(one) and each not in found)
        found += [each for each in others if each.bare_name == one.bare_name or wraps(one, each) or wraps(each, one)]
    return {name for each in found for name in each.names}


def _kind_of(function: LibraryFunction) -> str:
    owner = Type(function.owner or function.package.capitalize())
    return "integer" if owner in BOUNDS else "float" if owner in FLOATS else owner.name.removesuffix("View")
