"""Find every declaration from which impure foreign code can be reached.

It goes by names and not by types, so it may find too much, but a call cannot hide behind a method or a trait.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from worker.targets.moonbit.generators.interfaces.foreign import is_impure_foreign
from worker.targets.moonbit.generators.interfaces.packages import ALWAYS_OPEN, LibraryDeclaration, Packages
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS
from worker.targets.moonbit.syntax.statements import first_group, words

# A loop or an operator calls these without naming them.
_CALLED_BY_SYNTAX = re.compile(r'iter2?|iterator2?|op_\w+|".*"')


class _Name(NamedTuple):
    text: str
    is_method: bool
    owner: str | None = None
    """A method's type, if only that type has it."""


def impure_entries(
    packages: Packages, is_impure: Callable[[LibraryDeclaration], bool] = is_impure_foreign
) -> set[LibraryDeclaration]:
    """Return the declarations that are impure themselves, and all that reach one."""
    return _ImpuritySearch(packages).run(is_impure)


class _ImpuritySearch:
    def __init__(self, packages: Packages) -> None:
        self._packages = packages
        self._declarations = [each for entries in packages.entries.values() for each in entries]
        self._users: dict[str, list[LibraryDeclaration]] = defaultdict(list)
        for entry in self._declarations:
            for name in entry.mentions:
                self._users[name].append(entry)
        types = (each for each in self._declarations if each.declaration.kind in TYPE_KINDS)
        self._declared = {(each.package, each.declaration.name) for each in types}
        self._unambiguous_types = _unambiguous_types(self._declarations)

    def run(self, is_impure: Callable[[LibraryDeclaration], bool]) -> set[LibraryDeclaration]:
        pending = list(filter(is_impure, self._declarations))
        impure = set(pending)
        while pending:
            for user in self._reaching(pending.pop()):
                if user not in impure and not _is_hash_seed(user):
                    impure.add(user)
                    pending.append(user)
        return impure

    def _reaching(self, target: LibraryDeclaration) -> Iterator[LibraryDeclaration]:
        if _runs_at_start(target):
            yield from (each for each in self._declarations if target.package in self._packages.seen_from(each.package))
        for name in self._names(target):
            yield from (user for user in self._users.get(name.text, ()) if self._refers(user, target, name))

    def _names(self, entry: LibraryDeclaration) -> Iterator[_Name]:
        """Yield the names whose mention may run it."""
        declaration = entry.declaration
        if entry.borrowed:
            yield _Name(entry.borrowed.local, is_method=False)
        elif declaration.kind == "impl":
            yield from (_Name(each, is_method=True) for each in implemented_method(entry))
            # Generic code may call it on any value of its type. For another package's type, the trait is named.
            local = [each for each in declaration.owners if (entry.package, each) in self._declared]
            yield from (_Name(each, is_method=False) for each in (local or declaration.owners)[-1:])
        elif declaration.kind in (*TYPE_KINDS, "let", "const"):
            yield from (_Name(each, is_method) for each in declaration.names for is_method in (False, True))
        elif function := entry.as_function:
            owner = function.owners[0] if function.owners else None
            is_free = not owner or any(each.startswith("#as_free_fn") for each in declaration.attributes)
            for each in (str(function.name), *declaration.other_names):
                if is_free:
                    yield _Name(each, is_method=False)
                if owner or _takes_self(entry):
                    yield _Name(each, is_method=True, owner=owner)
                if owner and (each == owner or _CALLED_BY_SYNTAX.fullmatch(each)):
                    yield _Name(owner, is_method=False)

    def _refers(self, user: LibraryDeclaration, target: LibraryDeclaration, name: _Name) -> bool:
        is_near = user.package == target.package
        if not (is_near or target.is_public or target.declaration.kind in ("impl", *TYPE_KINDS)):
            return False
        if user.borrowed:
            alias, original, _ = user.borrowed
            return original == name.text and not name.is_method and self._may_mean(user, alias, target)
        is_seen = target.package in self._packages.seen_from(user.package)
        for alias, type_, dots in _qualifiers(name.text, user.code_tokens):
            if name.is_method:
                meant, own = self._unambiguous_types.get(type_), self._unambiguous_types.get(name.owner or "")
                is_of_another_type = meant and own and meant != own
                is_meant = is_seen and (dots or type_) and not is_of_another_type
            elif alias:
                is_meant = self._may_mean(user, alias, target)
            else:
                is_meant = not type_ and dots != "." and (is_near or target.package in ALWAYS_OPEN)
            if is_meant:
                return True
        return False

    def _may_mean(self, user: LibraryDeclaration, alias: str, target: LibraryDeclaration) -> bool:
        meant = self._packages.meant_by(user.package, alias)
        return target.package in meant or not meant


def implemented_method(entry: LibraryDeclaration) -> list[str]:
    """Return the name of the method that an `impl` gives a body, if it gives one."""
    said = words(entry.code)
    after_with = said[said.index("with") :] if "with" in said else []
    return [name for name, following in pairwise(after_with) if following == "()"][:1]


def _takes_self(function: LibraryDeclaration) -> bool:
    parameters = first_group(function.after_keyword, "()")
    return parameters is not None and [each for each in words(parameters.items) if each != "\n"][:1] == ["self"]


def _qualifiers(name: str, tokens: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """For each use of the name, yield the package alias, the type and the dots before it. At most one is there."""
    for owner, separator, token in zip(["", "", *tokens], ["", *tokens], tokens, strict=False):
        if token != name:
            continue
        if separator == "." and owner.startswith("@"):
            yield owner[1:], "", ""
        elif separator == "::":
            yield "", owner, ""
        else:
            yield "", "", separator if separator in (".", "..") else ""


def _unambiguous_types(entries: Sequence[LibraryDeclaration]) -> dict[str, str]:
    """Map each name that is sure to mean one type before `::` to that type's own name."""
    plain = {name: name for each in entries if each.declaration.kind == "fn" for name in each.declaration.owners}
    types = [each for each in entries if each.declaration.kind in TYPE_KINDS]
    plain |= {name: each.type_names[0] for each in types for name in each.type_names}
    unsure = {
        each.borrowed.local for each in entries if each.borrowed and each.borrowed.original != each.borrowed.local
    }
    for each in types:
        if each.declaration.kind == "trait" or "=" in words(each.code):
            unsure.update(each.type_names)
    return {name: own for name, own in plain.items() if name not in unsure}


def _runs_at_start(entry: LibraryDeclaration) -> bool:
    """Return whether merely linking its package may run it."""
    declaration = entry.declaration
    return declaration.kind == "let" or (declaration.kind, declaration.name, declaration.owners) == ("fn", "init", ())


def _is_hash_seed(entry: LibraryDeclaration) -> bool:
    """Return whether it is the random seed of hash tables, which counts as pure.

    Every hash table draws on this one random number. No hash, and no order that follows from one, is compared.
    """
    return (entry.package, entry.declaration.kind) == ("builtin", "let") and "seed" in str(entry.declaration.name)
