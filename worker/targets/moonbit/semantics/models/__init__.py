"""What each function of the standard library should give, worked out in Python.

A model is found by its function's name, in the tables of the type that owns the function. `shapes` says how a value of
each type looks to a model, and `contract` what a model may say in place of an answer.
"""

from collections.abc import Callable

from worker.targets.moonbit.ir.types import BIGINT, BOUNDS, FLOATS, Type
from worker.targets.moonbit.semantics.models import (
    binary,
    command_lines,
    floats,
    general,
    integers,
    json_values,
    mathematics,
    numerals,
    regex_matching,
    sequences,
    sets_and_maps,
    text,
    vectors,
)
from worker.targets.moonbit.semantics.models.contract import Models
from worker.targets.moonbit.semantics.models.shapes import TEXTS, V128, Value, family

OPERATOR_NAMES = {
    "+": "add", "-": "sub", "*": "mul", "/": "div", "%": "mod", "&": "land", "|": "lor", "^": "lxor",
    "<<": "shl", ">>": "shr",
}  # fmt: skip
"""The method, and so the model, that each arithmetic operator stands for."""

IN_PLACE_TABLES = (sequences.CHANGES, sets_and_maps.SET_CHANGES, sets_and_maps.MAP_CHANGES)
"""The tables whose models change their first argument."""

_TABLES_OF_FAMILY: dict[str | None, tuple[Models, ...]] = {
    "sequence": (binary.MODELS, sequences.QUERIES, sequences.CHANGES),
    "set": (sets_and_maps.SETS, sets_and_maps.SET_CHANGES, sequences.QUERIES, sequences.CHANGES),
    "heap": (sets_and_maps.HEAPS, sequences.QUERIES, sequences.CHANGES),
    "map": (sets_and_maps.MAPS, sets_and_maps.MAP_CHANGES),
}
_TABLES_BY_FULL_NAME = (
    binary.CODECS, text.OF_PACKAGES, numerals.PARSERS, json_values.MODELS, regex_matching.MODELS, general.OF_TYPES,
    command_lines.MODELS,
)  # fmt: skip
_PACKAGES_OF_NUMBERS = ("int", "int64", "double", "float")


def model_named(owner: str, name: str, result: Type) -> Callable[..., Value]:
    """Return the model of `owner::name`, for a type of the prelude. Raises LookupError if there is none."""
    for key in (f"{owner}::{name}", name):
        for table in tables_for("", owner, name, result):
            if key in table:
                return table[key]
    raise LookupError(f"{owner}::{name} has no model")


def tables_for(package: str, owner_name: str, name: str, result: Type) -> tuple[Models, ...]:
    """Return the tables that may hold a function's model, in the order in which to search them."""
    owner = Type(owner_name or (package.capitalize() if package in _PACKAGES_OF_NUMBERS else ""))
    if package == "math" or (name == "pow" and owner in FLOATS):
        return mathematics.models(result), mathematics.PRIMES, general.MODELS
    if package == "v128" or owner == V128:
        return (vectors.MODELS,)
    if owner in BOUNDS or owner == BIGINT:
        return integers.models(owner, result), general.MODELS
    if owner in FLOATS:
        return floats.models(owner, result), general.MODELS
    if owner.name == "StringBuilder":
        return (text.BUILDERS,)
    if owner.name in TEXTS:
        return (text.STRINGS,)
    if owner.name == "Char":
        return text.CHARACTERS, general.MODELS
    if family(owner):
        return _TABLES_OF_FAMILY[family(owner)]
    return *_TABLES_BY_FULL_NAME, {} if owner.name else general.MODELS
