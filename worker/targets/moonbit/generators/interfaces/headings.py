"""Read a function's parameters and result, and the traits that a type derives."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction, LibraryParameter
from worker.targets.moonbit.generators.interfaces.packages import LibraryDeclaration
from worker.targets.moonbit.generators.interfaces.type_names import (
    TypeNames,
    Unreadable,
    bounds_in,
    without_effect,
)
from worker.targets.moonbit.ir.types import UNIT, Type
from worker.targets.moonbit.syntax import Bracketed, Item
from worker.targets.moonbit.syntax.statements import parse, parts, word, words

PRIVATE_MARKS = ("#internal", "#doc(hidden)")
_FILLED_IN = ("SourceLoc", "ArgsLoc")
_LONGEST_WRAPPER = 70
# Besides its own signal, the reader lets these out for a form that it half knows, or for aliases in a circle.
CANNOT_READ = (Unreadable, LookupError, ValueError, RecursionError)


def read_function(types: TypeNames, entry: LibraryDeclaration, names: tuple[str, ...]) -> LibraryFunction:
    declaration, run = entry.declaration, entry.after_keyword
    bounds = bounds_in(run)
    scope = {each.name: each for each in bounds}
    if declaration.owners:
        scope["Self"] = types.owner(entry.package, declaration.owners[0], list(bounds))
    after_name = run[words(run).index(str(declaration.name), bool(bounds) + 2 * bool(declaration.owners)) + 1 :]
    return replace(
        read_heading(types, names[0], after_name, entry.package, scope),
        bounds=bounds,
        wraps=declaration.mentions if declaration.weight <= _LONGEST_WRAPPER else frozenset([str(declaration.name)]),
        declared_as=names,
    )


def read_heading(
    types: TypeNames, name: str, run: Sequence[Item], package: str, scope: Mapping[str, Type]
) -> LibraryFunction:
    """Read the parameters and the result, with which `run` starts."""
    listed, *rest = run[: next((at for at, each in enumerate(words(run)) if each in ("{}", "=", "where")), None)]
    if not (isinstance(listed, Bracketed) and word(listed) == "()") or words(rest[:1]) not in ([], ["->"]):
        raise Unreadable
    result = without_effect(rest[1:])
    effect = words(rest[1 + len(result) :])
    parameters = (_parameter(types, part, package, scope) for part in parts(listed.items))
    return LibraryFunction(
        name=name,
        parameters=tuple(each for each in parameters if not (each.is_labelled and each.type.name in _FILLED_IN)),
        result=types.read(result, package, scope) if rest else UNIT,
        raises=effect[:1] == ["raise"] and effect[1:2] != ["?"],
    )


def _parameter(types: TypeNames, run: Sequence[Item], package: str, scope: Mapping[str, Type]) -> LibraryParameter:
    said = words(run)
    end, colon = said.index("=") if "=" in said else len(run), said.index(":") if ":" in said else -1
    if said[1 : max(colon, 1)] not in ([], ["~"], ["?"]):
        raise Unreadable
    type_ = scope["Self"] if said == ["self"] else types.read(run[colon + 1 : end], package, scope)
    mark = said[1] if colon == 2 else ""
    return LibraryParameter(said[0] if colon > 0 else "other", type_, bool(mark), mark == "?", type_.kind == "variable")


def derived_traits(entry: LibraryDeclaration) -> list[str]:
    items = parse(entry.declaration.text)
    lists = (after for item, after in pairwise(items) if word(item) in ("derive", "#derive"))
    return [name for each in lists if isinstance(each, Bracketed) for name in words(each.items) if name[0].isupper()]
