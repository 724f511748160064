"""Make a roughly edited program whole again."""

from collections.abc import Iterator

from msgspec.structs import astuple

from worker.moonbit import syntax as s
from worker.moonbit.check import IllTyped, check
from worker.moonbit.definitions import Definitions
from worker.moonbit.plain import plainest
from worker.moonbit.tree import sites, walk
from worker.moonbit.types import Type, parts

_MAX_REPAIRS = 12


def tidy(program: s.Program) -> s.Program | None:
    """Well typed and with nothing unused, or None."""
    for _ in range(_MAX_REPAIRS):
        program = without_unused(program)
        try:
            check(program)
        except IllTyped as error:
            culprit = error.culprit
            plain = culprit and plainest(culprit.type, Definitions(program.definitions))
            if plain is None or plain == culprit or isinstance(culprit, s.Statement):
                return None
            program = next(rebuild for node, rebuild in sites(program) if node is culprit)(plain)
        else:
            return program
    return None


def mentions(root: s.Node) -> Iterator[str]:
    """The names of the types, traits, functions and variables that it uses."""
    for node in walk(root):
        for value in astuple(node):
            if type(value) is Type:
                yield from (part.name.lstrip("&") for part in parts(value))
        match node:
            case s.Variable(name=name) | s.Call(function=name) | s.TraitCall(trait=name) | s.Function(bound=str(name)):
                yield name
            case _:
                pass


def without_unused(program: s.Program) -> s.Program:
    used, kept = set(mentions(program.main)), set[int]()
    while needed := [at for at, d in enumerate(program.definitions) if at not in kept and _is_needed(d, used)]:
        kept.update(needed)
        used.update(name for at in needed for name in mentions(program.definitions[at]))
    return s.Program(tuple(program.definitions[at] for at in sorted(kept)), program.main)


def _is_needed(definition: s.Definition, used: set[str]) -> bool:
    if isinstance(definition, s.Implementation):
        return {definition.trait, definition.function.parameters[0].binder.type.name} <= used
    return (definition.type.name if isinstance(definition, s.TypeDefinition) else definition.name) in used
