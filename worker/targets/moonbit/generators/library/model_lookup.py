"""Find the model of a function that a library declares, and fit the model to its signature."""

import inspect
from collections.abc import Callable, Sequence
from functools import lru_cache

from worker.targets.moonbit.generators.interfaces.functions import (
    LibraryFunction,
    LibraryParameter,
    bare_name_of,
    owner_of,
    package_of,
)
from worker.targets.moonbit.generators.library.laws import LAW_SUFFIXES
from worker.targets.moonbit.ir.types import is_function
from worker.targets.moonbit.semantics.models import IN_PLACE_TABLES, tables_for
from worker.targets.moonbit.semantics.models.contract import BackendsMayDiffer, Models, Undecided
from worker.targets.moonbit.semantics.models.json_values import JSON, converter
from worker.targets.moonbit.semantics.models.shapes import Value, bare, family, is_mutable

Model = Callable[[list[Value]], Value]

_CALLBACKS_WITHOUT_A_KEY = {("map", 1), ("filter", 1), ("fold", 2)}


def has_model(function: LibraryFunction, name: str) -> bool:
    """Return whether there is a model of that name, which takes the function's required arguments."""
    _, model = _found(function, name)
    return model is not _undecided and _takes(model, [each for each in function.parameters if not each.is_optional])


@lru_cache(maxsize=4096)
def model_of(function: LibraryFunction) -> Model:
    if function.aliased:
        at, whole = function.aliased[0], model_of(function.unaliased())
        return lambda args: whole([*args[:at], args[0], *args[at:]])
    if function.model_name is None or any(each.is_new for each in function.parameters):
        return _undecided
    table, model = _found(function, function.model_name)
    if not _takes(model, function.parameters):
        return _undecided
    labels = [each.name if each.is_labelled else None for each in function.parameters]
    # A persistent collection returns what a mutable one becomes.
    is_on_a_copy = any(table is each for each in IN_PLACE_TABLES) and not is_mutable(function.parameters[0].type)
    # The model answers for the operators `<`, `<=` and `>`, and the method gives a sign.
    wants_a_sign = bare_name_of(function.model_name) == "compare" and not function.template

    def run(args: list[Value]) -> Value:
        args = [list(args[0]), *args[1:]] if is_on_a_copy else args
        pairs = list(zip(labels, args, strict=True))
        result = model(*(arg for label, arg in pairs if not label), **{label: arg for label, arg in pairs if label})
        return args[0] if is_on_a_copy else result[2] - result[0] if wants_a_sign else result

    return run


def _found(function: LibraryFunction, name: str) -> tuple[Models, Callable[..., Value]]:
    if function.template and name.endswith(LAW_SUFFIXES):
        return {}, lambda *_: True
    owner, own = owner_of(name), bare_name_of(name)
    if own == "to_json" and function.result == JSON and len(function.parameters) == 1:
        return {}, converter(function.parameters[0].type) or _undecided
    keys = [name, f"{bare(owner)}::{own}", own]
    if own == bare(owner) and family(owner):
        keys.append("new" if all(each.is_optional for each in function.parameters) else "from_array")
    callbacks = {(own, len(each.type.parameters)) for each in function.parameters if is_function(each.type)}
    if family(owner) == "map" and callbacks & _CALLBACKS_WITHOUT_A_KEY:
        keys = [f"{own}_values"]
    found = ((table, table[key]) for key in keys for table in _tables(function, name) if key in table)
    return next(found, ({}, _undecided))


def _tables(function: LibraryFunction, name: str) -> tuple[Models, ...]:
    if function.template and function.bare_name == "hash":
        return ({"hash": _hash_alike(function)},)
    return tables_for(package_of(name), owner_of(name), bare_name_of(name), function.result)


def _hash_alike(function: LibraryFunction) -> Callable[[Value, Value], bool]:
    is_keyed = family(function.owner) in ("set", "map") and bare(function.owner) != "VectorMap"

    def model(left: Value, right: Value) -> bool:
        if (sorted(left) != sorted(right)) if is_keyed else (left != right):
            raise BackendsMayDiffer
        return True

    return model


def _takes(model: Callable[..., Value], parameters: Sequence[LibraryParameter]) -> bool:
    labels = [each.name for each in parameters if each.is_labelled]
    try:
        inspect.signature(model).bind(*[0] * (len(parameters) - len(labels)), **dict.fromkeys(labels))
    except TypeError:
        return False
    return True


def _undecided(*_: Value, **__: Value) -> Value:
    raise Undecided
