"""Read the public functions of a standard library from its source. What cannot be read costs one declaration."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from worker.targets.moonbit.generators.interfaces.effects import impure_entries
from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction
from worker.targets.moonbit.generators.interfaces.headings import (
    CANNOT_READ,
    PRIVATE_MARKS,
    derived_traits,
    read_function,
    read_heading,
)
from worker.targets.moonbit.generators.interfaces.packages import LibraryDeclaration, Packages, packages_in
from worker.targets.moonbit.generators.interfaces.type_names import (
    TypeNames,
    Unreadable,
    bounds_in,
    name_and_alias,
    qualified,
)
from worker.targets.moonbit.generators.library.gaps import Gap
from worker.targets.moonbit.ir.types import Type
from worker.targets.moonbit.syntax import Bracketed, Token
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS
from worker.targets.moonbit.syntax.statements import attributes_end, first_group, parts, statements, word, words

_OTHER_NAME = re.compile(r"#(alias|as_free_fn)(?:\((?!deprecated\b)(\w+)[,)]|(?!\(\"))")


@dataclass
class Signatures:
    packages: Packages
    types: TypeNames
    functions: dict[str, LibraryFunction] = field(default_factory=dict)
    experimental: dict[str, LibraryFunction] = field(default_factory=dict)
    """Those that the library marks so, and keeps out of its documentation."""
    implementations: set[tuple[str, Type]] = field(default_factory=set)
    """Each trait's bare name, and the type that has it."""
    constructors: dict[str, list[str]] = field(default_factory=dict)
    """For each enum that a program may build, its constructors that take nothing."""
    skipped: dict[str, Gap] = field(default_factory=dict)
    """The public functions that must not be called, or cannot be."""
    sources: dict[str, list[LibraryDeclaration]] = field(default_factory=dict)
    """Each function's declarations, of which there may be one for each target."""


@cache
def read_signatures(library: Path) -> Signatures:
    return _Reader(packages_in(library)).read()


class _Reader:
    def __init__(self, packages: Packages) -> None:
        self._packages, self._types, self._impure = packages, TypeNames(packages), impure_entries(packages)
        self._opened = {each.borrowed.local for each in packages.entries.get("prelude", ()) if each.borrowed}
        self._found = Signatures(packages, self._types)

    def read(self) -> Signatures:
        for package, entries in self._packages.entries.items():
            for entry in entries if "internal" not in package.split("/") else ():
                try:
                    self._read(entry)
                except CANNOT_READ:
                    self._found.skipped[_label(entry)] = Gap.UNREADABLE
        # A function may be declared once for each target.
        for name in self._found.skipped:
            self._found.functions.pop(name, None)
            self._found.experimental.pop(name, None)
        return self._found

    def _read(self, entry: LibraryDeclaration) -> None:
        kind, marks = entry.declaration.kind, entry.declaration.attributes
        if kind in TYPE_KINDS:
            self._read_type(entry)
        elif not entry.is_public or kind in ("let", "const"):
            return
        elif kind == "impl":
            self._read_implementation(entry)
        elif not any(mark.startswith(PRIVATE_MARKS) for mark in marks):
            self._read_functions(entry, self._found.functions)
        elif kind == "fn" and any(mark.startswith("#internal(experimental") for mark in marks):
            self._read_functions(entry, self._found.experimental)

    def _read_functions(self, entry: LibraryDeclaration, into: dict[str, LibraryFunction]) -> None:
        for origin, names in self._declared_by(entry):
            if {entry, origin} & self._impure:
                self._found.skipped |= dict.fromkeys(names, Gap.IMPURE)
            elif "async" in origin.declaration.modifiers:
                self._found.skipped |= dict.fromkeys(names, Gap.ASYNC)
            else:
                function = read_function(self._types, origin, names)
                self._found.sources.setdefault(names[0], []).append(origin)
                into |= {name: replace(function, name=name, is_forwarded=name != names[0]) for name in names}
        if entry.declaration.kind == "extend":
            self._read_extension(entry, into)

    def _declared_by(self, entry: LibraryDeclaration) -> Iterator[tuple[LibraryDeclaration, tuple[str, ...]]]:
        """Yield the declaration of each function that it offers, with that function's names."""
        if entry.declaration.kind == "fn":
            yield entry, self._names(entry)
        elif entry.borrowed:
            # A public package may offer the functions of an internal one.
            alias, original, name = entry.borrowed
            for home in self._packages.meant_by(entry.package, alias)[:1]:
                for each in self._packages.entries[home] if "internal" in home.split("/") else ():
                    if (each.declaration.kind, each.declaration.name, each.declaration.owners) == ("fn", original, ()):
                        yield each, (qualified(entry.package, name),)
        elif entry.declaration.kind != "extend":
            raise Unreadable

    def _names(self, entry: LibraryDeclaration) -> tuple[str, ...]:
        declaration = entry.declaration
        if declaration.name is None:
            raise Unreadable
        is_behind_the_prelude = entry.package == "builtin" and self._opened and declaration.name not in self._opened
        free = "@builtin." if is_behind_the_prelude else qualified(entry.package, "")
        own = f"{self._types.owner(entry.package, declaration.owners[0]).name}::" if declaration.owners else free
        marks = filter(None, map(_OTHER_NAME.match, declaration.attributes))
        others = ((own if mark[1] == "alias" else free) + (mark[2] or declaration.name) for mark in marks)
        return tuple(dict.fromkeys((own + declaration.name, *others)))

    def _read_extension(self, entry: LibraryDeclaration, into: dict[str, LibraryFunction]) -> None:
        """Read an `extend`, which makes a trait's methods a type's own."""
        match entry.after_keyword:
            case [Token() as type_name, Token(text="with"), *trait_path, Token(text="::"), Bracketed() as listed]:
                trait = self._types.declaration_of(entry.package, *name_and_alias(trait_path))
            case _:
                raise Unreadable
        if not (trait and isinstance(body := trait.after_keyword[-1], Bracketed)):
            raise Unreadable
        owner = self._types.owner(entry.package, type_name.text)
        methods = [run[attributes_end(run) :] for run in statements(body.items)]
        for method in (word(part[0]) for part in parts(listed.items)):
            name, run = f"{owner.name}::{method}", [run for run in methods if method in words(run[:4])][0]  # noqa: RUF015
            before, after = run[: words(run).index(method)], run[words(run).index(method) + 1 :]
            if entry in self._impure or "async" in words(before):
                self._found.skipped[name] = Gap.IMPURE if entry in self._impure else Gap.ASYNC
                continue
            bounds = bounds_in(before[-1:])
            scope = {"Self": owner} | {each.name: each for each in bounds}
            function = read_heading(self._types, name, after, trait.package, scope)
            into.setdefault(name, replace(function, bounds=dict.fromkeys(owner.args, ()) | bounds, is_forwarded=True))

    def _read_implementation(self, entry: LibraryDeclaration) -> None:
        run = entry.after_keyword
        said = words(run)
        if "for" in said[: said.index("with") if "with" in said else None] and entry not in self._impure:
            owner = run[said.index("for") + 1 : said.index("with") if "with" in said else None]
            type_ = self._types.read(owner, entry.package, {each.name: each for each in bounds_in(run)})
            self._found.implementations.add((entry.declaration.owners[0], type_))

    def _read_type(self, entry: LibraryDeclaration) -> None:
        if "priv" in entry.declaration.modifiers or entry in self._impure:
            return
        traits, constructors = derived_traits(entry), _public_constants(entry)
        if traits or constructors:
            type_ = self._types.owner(entry.package, str(entry.declaration.name))
            self._found.implementations |= {(trait, type_) for trait in traits}
            if constructors:
                self._found.constructors[type_.name] = constructors


def _public_constants(entry: LibraryDeclaration) -> list[str]:
    """Return the constructors without a payload of an enum that any package may build."""
    body = first_group(entry.code, "{}")
    if not body or entry.code_tokens[:5] != ["pub", "(", "all", ")", "enum"]:
        return []
    variants = (run[attributes_end(run) :] for run in statements(body.items))
    return [word(run[0]) for run in variants if len(run) == 1]


def _label(entry: LibraryDeclaration) -> str:
    """Name a declaration that could not be read, as well as that can be done."""
    function = entry.as_function if entry.declaration.kind != "impl" else None
    if function and function.name:
        return qualified(entry.package, "::".join((*function.owners, function.name)))
    first_line = next(line for line in entry.declaration.text.splitlines() if not line.startswith("#"))
    return f"`{first_line.rstrip(' {(')}` in {entry.package}"
