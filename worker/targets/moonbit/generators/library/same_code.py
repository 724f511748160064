"""Find the functions that are one piece of code under several names, so that a fault in it is one finding.

A function may only hand its arguments on to another, or name the same intrinsic, or be a copy of its view's method.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from worker.targets.moonbit.generators.interfaces.foreign import foreign_body
from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction
from worker.targets.moonbit.generators.interfaces.packages import LibraryDeclaration
from worker.targets.moonbit.generators.interfaces.type_names import qualified
from worker.targets.moonbit.generators.library.signatures import Signatures, read_signatures
from worker.targets.moonbit.ir.types import Type, view_of
from worker.targets.moonbit.semantics.models.shapes import ARRAYS, BYTE_STRINGS, TEXTS, bare
from worker.targets.moonbit.syntax import Bracketed, Token
from worker.targets.moonbit.syntax.statements import Run, parts, tokens_in, word, words

_WORDS_OF_LOGIC = frozenset(("if", "for", "while", "match", "guard", "let"))


class SameCode:
    def __init__(self, signatures: Signatures) -> None:
        self._signatures = signatures
        self.wrappers: set[str] = set()
        """The functions that only hand on."""
        self._groups: dict[str, set[str]] = defaultdict(set)
        for name, entries in signatures.sources.items():
            if function := signatures.functions.get(name):
                targets = {self._handed_to(function, entry) for entry in entries}
                if len(targets) == 1 and (target := signatures.functions.get(targets.pop() or "")):
                    self.wrappers.add(name)
                    self._join(name, target.names[0])
                for mark in _fingerprints(function, entries):
                    self._join(name, mark)

    def group_of(self, name: str) -> list[str]:
        """Return the functions that have the same code as that one, itself among them."""
        return sorted({name} | (self._groups.get(name, set()) & self._signatures.functions.keys()))

    def _join(self, one: str, other: str) -> None:
        group = self._groups[one] | self._groups[other] | {one, other}
        self._groups.update(dict.fromkeys(group, group))

    def _handed_to(self, function: LibraryFunction, entry: LibraryDeclaration) -> str | None:
        """Return the function that its whole body calls, if that gets each of its parameters unchanged and in order."""
        match _body(entry):
            case [Token(text="self"), *conversion, Token(text="."), Token() as method, Bracketed() as arguments] if (
                function.parameters
            ):
                owner = self._receiver(function.parameters[0].type, conversion)
                target, parameters = f"{owner}::{method.text}", function.parameters[1:]
            case [*path, Bracketed() as arguments]:
                target, parameters = self._function_named(words(path), entry.package), function.parameters
            case _:
                return None
        passed = [_name_passed_on(words(each)) for each in parts(arguments.items)]
        return target if word(arguments) == "()" and passed == [each.name for each in parameters] else None

    def _function_named(self, path: list[str], package: str) -> str:
        """Return the full name of the function that a package writes so, or "" if that is not a function's name."""
        alias, path = (path[0][1:], path[2:]) if path[1:2] == ["."] and path[0].startswith("@") else (None, path)
        match path:
            case [type_name, "::", name]:
                return f"{self._signatures.types.name_of(package, type_name, alias)}::{name}"
            case [name] if name[0].isupper():
                return f"{self._signatures.types.name_of(package, name, alias)}::{name}"
            case [name]:
                return qualified(alias or package, name)
            case _:
                return ""

    def _receiver(self, type_: Type, conversion: Run) -> str | None:
        """Return the type that `self` becomes, if it is still the same elements."""
        match [token.text for token in tokens_in(conversion)]:
            case []:
                return type_.name
            case ["[", ":", "]"]:
                return _view_of(type_.name)
            case [".", method, "(", ")"]:
                return self._result_of_cast(type_.name, method)
            case _:
                return None

    def _result_of_cast(self, owner: str, method: str) -> str | None:
        """Return the result of a built-in method that only gives its receiver another type."""
        for entry in self._signatures.packages.entries.get("builtin", ()):
            if (entry.declaration.name, entry.declaration.owners) == (method, (owner,)):
                result = dict(pairwise(words(entry.code))).get("->", "")
                is_cast = foreign_body(entry) == ['"%identity"'] or (result.endswith("View") and "view" in method)
                return result if is_cast else None
        return None


@lru_cache(maxsize=2)
def same_code_of(library: Path) -> SameCode:
    return SameCode(read_signatures(library))


def _fingerprints(function: LibraryFunction, entries: list[LibraryDeclaration]) -> Iterator[str]:
    """Yield texts that only functions with the same code have in common."""
    for body in map(foreign_body, entries):
        if len(body) == 1 and body[0].startswith('"%') and "identity" not in body[0]:
            yield body[0]
    # On unrelated types, or with no logic of its own, the same text would only call different code.
    view = _view_of(bare(function.owner))
    if view and all(_WORDS_OF_LOGIC.intersection(entry.code_tokens) for entry in entries):
        bodies = ("".join(token.text for token in tokens_in(_body(entry))).replace("\n", "") for entry in entries)
        yield " ".join([view, function.bare_name, *sorted(bodies)])


def _name_passed_on(argument: list[str]) -> str | None:
    """Return the variable's name, if the argument is just a variable, under its own name as a label if under any."""
    name = argument[0]
    return name if argument[1:] in ([], ["~"], ["?"], ["=", name]) else None


def _view_of(name: str) -> str | None:
    return "ArrayView" if name in ARRAYS else view_of(Type(name)).name if name in (*TEXTS, *BYTE_STRINGS) else None


def _body(entry: LibraryDeclaration) -> Run:
    """Return the items in its block, without the line ends."""
    block = entry.code[-1]
    return [item for item in block.items if word(item) != "\n"] if isinstance(block, Bracketed) else []
