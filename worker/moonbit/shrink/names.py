"""Give everything the shortest name that is free, in order of appearance."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

from msgspec.structs import asdict, replace

from worker.moonbit import syntax as s
from worker.moonbit.shrink.passes import Facts
from worker.moonbit.tree import map_types, rewrite, walk
from worker.moonbit.types import Type

_NAME_FIELDS = ("name", "function", "variant", "label", "trait", "method", "bound")
_LETTERS = {"function": "fghkmn", "type": "SEPQRVW", "variant": "ABCDFGHJKLMN", "value": "abcdeijpqrstuvwxyz"}


def rename(facts: Facts) -> Iterator[s.Program]:
    """All at once; then one at a time, for the bug that needs one awkward name."""
    roles = dict(_defined(facts.program))
    supplies = {role: _supply(letters) for role, letters in _LETTERS.items()}
    yield _renamed(facts.program, {name: next(supplies[role]) for name, role in roles.items()})
    for name, role in roles.items():
        if len(name) > 1:
            free = next(new for new in _supply(_LETTERS[role]) if new not in roles)
            yield _renamed(facts.program, {name: free})


def _supply(letters: str) -> Iterator[str]:
    return (f"{letter}{round_ or ''}" for round_ in count() for letter in letters)


def _defined(program: s.Program) -> Iterator[tuple[str, str]]:
    for node in walk(program):
        match node:
            case (
                s.Bind(name=name)
                | s.Field(label=str(name))
                | s.For(label=name)
                | s.ForIn(label=name)
                | s.Loop(label=name)
            ):
                yield name, "value"
            case s.Global():
                yield node.name, "variant" if node.is_constant else "value"
            case s.Function():
                yield node.name, "function"
            case s.Trait():
                yield from ((node.name, "type"), (node.method, "function"))
            case s.TypeDefinition():
                yield node.type.name, "type"
            case s.Variant() if node.name:
                yield node.name, "variant"
            case _:
                pass


def _renamed(program: s.Program, names: Mapping[str, str]) -> s.Program:
    def in_node(node: Any) -> Any:
        named = {key: value for key, value in asdict(node).items() if key in _NAME_FIELDS and isinstance(value, str)}
        return replace(node, **{key: names.get(value, value) for key, value in named.items()})

    def in_type(type_: Type) -> Type:
        name = type_.name.removeprefix("&")
        return Type(type_.name.removesuffix(name) + names.get(name, name), tuple(map(in_type, type_.args)))

    return map_types(rewrite(program, in_node), in_type)
