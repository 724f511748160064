"""What each function should give, worked out in Python. A function is known by its name and its type's family."""

import inspect
from collections.abc import Callable
from functools import lru_cache

from worker.moonbit.types import BIGINT, BOUNDS, FLOATS, Type
from worker.sources.library.laws import ROUND_TRIP
from worker.sources.library.models import binary, floats, integers, keyed, mathematics, plain, sequences, text
from worker.sources.library.models.contract import Models, Unalike, Undecided
from worker.sources.library.shapes import TEXTS, Value, bare, family, is_mutable
from worker.sources.library.signatures import Function

Model = Callable[[list[Value]], Value]

_OF_FAMILY: dict[str | None, tuple[Models, ...]] = {
    "sequence": (binary.MODELS, sequences.QUERIES, sequences.CHANGES),
    "set": (keyed.SETS, keyed.SET_CHANGES, sequences.QUERIES, sequences.CHANGES),
    "heap": (keyed.HEAPS, sequences.QUERIES, sequences.CHANGES),
    "map": (keyed.MAPS, keyed.MAP_CHANGES),
}
_OF_NUMBERS = ("int", "int64", "double", "float")
_IN_PLACE = (sequences.CHANGES, keyed.SET_CHANGES, keyed.MAP_CHANGES)


@lru_cache(maxsize=4096)
def model_of(function: Function) -> Model:
    owner, name = bare(function.owner), function.bare_name
    keys = (function.name, f"{owner}::{name}", name)
    found = ((table, table[key]) for key in keys for table in _tables(function) if key in table)
    table, model = next(found, ({}, _undecided))
    labels = [each.name if each.is_labelled else None for each in function.parameters]
    if name.endswith(ROUND_TRIP):
        return lambda _: True
    if not _takes(model, labels):
        return _undecided
    # A persistent collection returns what a mutable one becomes.
    is_on_a_copy = any(table is each for each in _IN_PLACE) and not is_mutable(function.parameters[0].type)

    def run(args: list[Value]) -> Value:
        args = [list(args[0]), *args[1:]] if is_on_a_copy else args
        pairs = list(zip(labels, args, strict=True))
        result = model(*(arg for label, arg in pairs if not label), **{label: arg for label, arg in pairs if label})
        return args[0] if is_on_a_copy else result

    return run


def _tables(function: Function) -> tuple[Models, ...]:
    owner = Type(function.owner or (function.package.capitalize() if function.package in _OF_NUMBERS else ""))
    if function.template and function.bare_name == "hash":
        return ({"hash": _hash_alike(function)},)
    if function.package == "math" or (function.bare_name == "pow" and owner in FLOATS):
        return (mathematics.models(function.result), plain.MODELS)
    if owner in BOUNDS or owner == BIGINT:
        return integers.models(owner, function.result), plain.MODELS
    if owner in FLOATS:
        return floats.models(owner, function.result), plain.MODELS
    if owner.name in (*TEXTS, "StringBuilder"):
        return (text.STRINGS,)
    if owner.name == "Char":
        return text.CHARACTERS, plain.MODELS
    if family(owner) and function.owner:
        return _OF_FAMILY[family(owner)]
    return binary.CODECS, text.PARSERS, plain.OF_TYPES, plain.MODELS if not function.owner else {}


def _hash_alike(function: Function) -> Callable[[Value, Value], bool]:
    is_keyed = family(function.owner) in ("set", "map")

    def model(left: Value, right: Value) -> bool:
        if (sorted(left) != sorted(right)) if is_keyed else (left != right):
            raise Unalike
        return True

    return model


def _takes(model: Callable[..., Value], labels: list[str | None]) -> bool:
    """If not, the function has changed since the model was written."""
    try:
        inspect.signature(model).bind(*[0] * labels.count(None), **dict.fromkeys(filter(None, labels)))
    except TypeError:
        return False
    return True


def _undecided(*_: Value, **__: Value) -> Value:
    raise Undecided
