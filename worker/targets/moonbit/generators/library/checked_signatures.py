"""The signatures that the models were checked against, which `checked_signatures.txt` lists.

A model is applied to no other signature. `write_signatures.py` writes the list anew.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction
from worker.targets.moonbit.generators.library.laws import operators_and_laws
from worker.targets.moonbit.generators.library.model_lookup import has_model
from worker.targets.moonbit.generators.library.signatures import read_signatures
from worker.targets.moonbit.ir.render.types import spelled
from worker.targets.moonbit.ir.types import parts, substitute, variable

LISTED = Path(__file__).with_name("checked_signatures.txt")
_WRITTEN_OUT = " (written out)"


def with_its_model(function: LibraryFunction) -> LibraryFunction:
    """Return it with the name of its model, if one was written for this signature under any of its names."""
    required, options = _signature(function)
    for name in function.names:
        if (known := _listed().get(_key(name, function), {}).get(required)) is not None:
            is_new = {label for label, written in options.items() if written not in known}
            parameters = tuple(each._replace(is_new=each.name in is_new) for each in function.parameters)
            return replace(function, model_name=name, parameters=parameters)
    return function


def has_lost_its_model(function: LibraryFunction) -> bool:
    return not function.model_name and any(_key(name, function) in _listed() for name in function.names)


def listing(libraries: Iterable[Path]) -> str:
    rows: dict[tuple[str, str], set[str]] = defaultdict(set)
    for signatures in map(read_signatures, libraries):
        declared = signatures.functions | signatures.experimental
        for function in (*declared.values(), *operators_and_laws(signatures)):
            if name := next((name for name in function.names if has_model(function, name)), None):
                required, options = _signature(function)
                rows[_key(name, function), required].update(options.values())
    return "".join("\t".join((*row, *sorted(options))) + "\n" for row, options in sorted(rows.items()))


def listed_signatures() -> Iterator[tuple[str, str]]:
    """Yield each name with what every call passes and gets."""
    return ((key.removesuffix(_WRITTEN_OUT), each) for key, signatures in _listed().items() for each in signatures)


def required_signature(function: LibraryFunction) -> str:
    return _signature(function)[0]


@cache
def _listed() -> dict[str, dict[str, list[str]]]:
    """Return the listed signatures of each name, each with its options."""
    found: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for name, required, *options in (line.split("\t") for line in LISTED.read_text(encoding="utf-8").splitlines()):
        found[name][required] = options
    return dict(found)


def _key(name: str, function: LibraryFunction) -> str:
    return name + _WRITTEN_OUT if function.template else name


def _signature(function: LibraryFunction) -> tuple[str, dict[str, str]]:
    """Spell what every call passes and gets, and each option. The names of type variables make no difference."""
    required = [each for each in function.parameters if not each.is_optional]
    required.sort(key=lambda each: each.name if each.is_labelled else "")
    options = [each for each in function.parameters if each.is_optional]
    types = [*(each.type for each in required), function.result, *(each.type for each in options)]
    variables = dict.fromkeys(part for each in types for part in parts(each) if part.kind == "variable")
    renamed = {each: variable(chr(ord("A") + at)) for at, each in enumerate(variables)}
    passed = (f"{each.name}~ " * each.is_labelled + spelled(substitute(each.type, renamed)) for each in required)
    return (
        f"({', '.join(passed)}) -> {spelled(substitute(function.result, renamed))}" + " raise" * function.raises,
        {each.name: f"{each.name}? {spelled(substitute(each.type, renamed))}" for each in options},
    )
