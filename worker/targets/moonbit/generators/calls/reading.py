"""Read what a subject's packages offer: functions, types and traits. Each name has its package's full name in it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from broker.model.programs import Package, Program
from worker.targets.moonbit.generators.calls.omissions import Omission
from worker.targets.moonbit.generators.interfaces.effects import impure_entries
from worker.targets.moonbit.generators.interfaces.foreign import is_impure_foreign
from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction, LibraryParameter
from worker.targets.moonbit.generators.interfaces.headings import (
    CANNOT_READ,
    PRIVATE_MARKS,
    derived_traits,
    read_function,
    read_heading,
)
from worker.targets.moonbit.generators.interfaces.packages import LibraryDeclaration, Packages
from worker.targets.moonbit.generators.interfaces.type_names import TypeNames, Unreadable, bounds_in, qualified
from worker.targets.moonbit.generators.subjects import package_under_test
from worker.targets.moonbit.ir.types import SELF, Type
from worker.targets.moonbit.project.packages import LIBRARY, role_of
from worker.targets.moonbit.syntax import Bracketed
from worker.targets.moonbit.syntax.statements import Run, attributes_end, first_group, parts, statements, word, words

# These only compute. A package of the standard library that is not listed may touch the machine.
_PURE_IN_THE_LIBRARY = frozenset((
    "abort", "array", "bigint", "bool", "buffer", "builtin", "byte", "bytes", "char", "cmp", "debug", "deque", "diff",
    "double", "encoding", "error", "float", "hashmap", "hashset", "immut", "int", "int16", "int64", "json", "lazy",
    "lazy_list", "lexbuf", "list", "math", "option", "prelude", "priority_queue", "queue", "quickcheck", "range", "ref",
    "result", "set", "sorted_map", "sorted_set", "strconv", "string", "tuple", "uint", "uint16", "uint64", "unit",
    "v128",
))  # fmt: skip
_IN_THE_PRELUDE = {"@bigint.BigInt": "BigInt", "@set.Set": "Set", "@ref.Ref": "Ref", "@buffer.Buffer": "Buffer"}
_UNSAFE_NAME = re.compile("unsafe|unchecked")
_UNSAFE_WORDS = re.compile(r"(undefined|unspecified)\s+behavio|behaviou?r\s+(is\s+)?(undefined|unspecified)", re.I)


class Variant(NamedTuple):
    """A constructor of an enum, or the fields of a struct."""

    name: str
    fields: tuple[LibraryParameter, ...]


@dataclass(frozen=True)
class Shape:
    """What another package can see of a type."""

    type: Type
    kind: Literal["struct", "tuple struct", "enum"]
    variants: tuple[Variant, ...]
    is_constructible: bool


class Implementation(NamedTuple):
    trait: str
    """Its bare name."""
    type: Type
    bounds: dict[Type, tuple[str, ...]]
    name: str
    """As reports list it. It is empty if the implementation is derived."""


@dataclass(frozen=True)
class Trait:
    name: str
    supertraits: tuple[str, ...]
    methods: tuple[LibraryFunction, ...]
    """They are empty if other packages cannot call them."""
    is_open: bool


@dataclass
class Interface:
    subject: Program
    package: str
    aliases: dict[str, str]
    """For each package that a black-box test of this one can use, its alias there."""
    packages: Packages
    functions: list[LibraryFunction] = field(default_factory=list)
    constants: dict[str, Type] = field(default_factory=dict)
    shapes: dict[str, Shape] = field(default_factory=dict)
    implementations: list[Implementation] = field(default_factory=list)
    traits: dict[str, Trait] = field(default_factory=dict)
    """By their bare names."""
    sources: dict[str, list[LibraryDeclaration]] = field(default_factory=lambda: defaultdict(list))
    """The declarations of each function and each written implementation."""
    omitted: dict[str, Omission] = field(default_factory=dict)

    def is_own(self, name: str) -> bool:
        """Return whether the package under test declares that function or implementation."""
        return any(entry.package == self.package for entry in self.sources.get(name, ()))

    def is_declared(self, type_: Type) -> bool:
        """Return whether one of the subject's packages declares the type."""
        return type_.name[1:].rpartition(".")[0] in self.packages.entries

    def as_written(self, code: str) -> str:
        """Return the code with each package's alias in place of its full name."""
        for name, alias in self.aliases.items():
            code = code.replace(f"@{name}.", f"@{alias}.")
        return code


class _SubjectPackages(Packages):
    """A module's manifests list every import, so no alias is guessed."""

    def _meant_by(self, package: str, alias: str) -> list[str]:
        return [name for name, own in self._imports[package].items() if alias in (own, name) and name in self.entries]


def is_internal(package: str) -> bool:
    return "internal" in package.split("/")


def read_interface(subject: Program) -> Interface:
    return _Reader(subject).read()


def _imports_of(package: Package) -> dict[str, str]:
    """Return the alias of each package that its source imports, on any target."""
    conditional = {each.name: each.alias for each in package.conditional_imports if each.kind == "imports"}
    return {name: alias for alias, name in package.imports.items()} | conditional


class _Reader:
    def __init__(self, subject: Program) -> None:
        tested = package_under_test(subject)
        own, named = subject.name_of(tested), {subject.name_of(each): each for each in subject.packages}
        texts = {
            name: [text for file, text in subject.files_of(package).items() if role_of(file) == "source"]
            for name, package in named.items()
        }
        self._imports = {name: _imports_of(package) for name, package in named.items()}
        self._packages = _SubjectPackages(texts, self._imports)
        self._types = TypeNames(self._packages)
        self._impure = impure_entries(self._packages, self._is_impure)
        own_alias = own.rpartition("/")[2]
        usable = {
            name: alias
            for alias, name in tested.imports.items()
            if name in named and alias != own_alias and not is_internal(name)
        }
        self._found = Interface(subject, own, {own: own_alias} | usable, self._packages)

    def read(self) -> Interface:
        found = self._found
        for entry in (each for package in found.aliases for each in self._packages.entries[package]):
            try:
                self._read(entry)
            except CANNOT_READ:
                if entry.is_public and entry.declaration.kind in ("fn", "impl"):
                    self._omit(entry, self._label(entry), Omission.UNREADABLE)
        # A function may be declared once for each target.
        usable = {each.name: each for each in found.functions if each.name not in found.omitted}
        found.functions = list(usable.values())
        distinct = {(each.trait, each.type): each for each in found.implementations if each.name not in found.omitted}
        found.implementations = list(distinct.values())
        found.omitted = {name: cause for name, cause in found.omitted.items() if found.is_own(name)}
        return found

    def _is_impure(self, entry: LibraryDeclaration) -> bool:
        imported = {alias: name for name, alias in self._imports[entry.package].items()}
        used = (imported.get(name[1:], name[1:]) for name in entry.mentions if name.startswith("@"))
        outside = (name.removeprefix(f"{LIBRARY}/") for name in used if name not in self._packages.entries)
        uses_the_machine = any(name.partition("/")[0] not in _PURE_IN_THE_LIBRARY for name in outside)
        return entry.declaration.is_foreign or uses_the_machine or is_impure_foreign(entry)

    def _omit(self, entry: LibraryDeclaration, name: str, cause: Omission) -> None:
        self._found.sources[name].append(entry)
        self._found.omitted[name] = cause

    def _label(self, entry: LibraryDeclaration) -> str:
        declaration = entry.declaration
        return qualified(entry.package, "::".join(filter(None, (*declaration.owners, declaration.name))))

    def _read(self, entry: LibraryDeclaration) -> None:
        declaration = entry.declaration
        if "priv" in declaration.modifiers or any(mark.startswith(PRIVATE_MARKS) for mark in declaration.attributes):
            return
        if declaration.kind == "trait":
            self._read_trait(entry)
        elif declaration.kind in ("struct", "enum", "suberror"):
            self._read_type(entry)
        elif entry.is_public and declaration.kind == "fn":
            self._read_function(entry)
        elif entry.is_public and declaration.kind == "impl":
            self._read_implementation(entry)
        elif entry.is_public and declaration.kind in ("let", "const") and entry not in self._impure:
            run, said = entry.after_keyword, words(entry.after_keyword)
            if said[1] == ":":
                self._found.constants[self._label(entry)] = self._type(run[2 : said.index("=")], entry, {})

    def _read_function(self, entry: LibraryDeclaration) -> None:
        declaration, name = entry.declaration, self._label(entry)
        if entry in self._impure:
            self._omit(entry, name, Omission.IMPURE)
        elif "async" in declaration.modifiers:
            self._omit(entry, name, Omission.ASYNC)
        elif _UNSAFE_NAME.search(str(declaration.name)) or _UNSAFE_WORDS.search(entry.documentation):
            self._omit(entry, name, Omission.UNSAFE)
        else:
            self._found.functions.append(self._normal_function(read_function(self._types, entry, (name,)), entry))
            self._found.sources[name].append(entry)

    def _read_implementation(self, entry: LibraryDeclaration) -> None:
        run, said = entry.after_keyword, words(entry.after_keyword)
        end = said.index("with") if "with" in said else len(said)
        if "for" not in said[:end]:  # It is a trait's default.
            return
        bounds, trait = bounds_in(run), entry.declaration.owners[0]
        type_ = self._type(run[said.index("for") + 1 : end], entry, {each.name: each for each in bounds})
        name = f"impl {trait} for {type_.name}"
        if not self._found.is_declared(type_):
            name = f"impl {qualified(entry.package, trait)} for {type_.name}"
        if entry in self._impure:
            self._omit(entry, name, Omission.IMPURE)
        else:
            self._found.implementations.append(Implementation(trait, type_, bounds, name))
            self._found.sources[name].append(entry)

    def _read_type(self, entry: LibraryDeclaration) -> None:
        type_ = self._types.owner(entry.package, str(entry.declaration.name))
        for trait in derived_traits(entry):
            self._found.implementations.append(Implementation(trait, type_, dict.fromkeys(type_.args, (trait,)), ""))
        if not entry.is_public or entry.declaration.is_conditional or entry in self._impure:
            return
        scope, is_open = {each.name: each for each in type_.args}, entry.code_tokens[1:3] == ["(", "all"]
        run = entry.after_keyword[1 + bool(type_.args) :]
        if not (run and isinstance(body := run[0], Bracketed)):
            return
        members = list(_members(body))
        if entry.declaration.kind != "struct":
            variants = tuple(Variant(word(each[0]), self._payload(each, entry, scope)) for each in members)
            self._found.shapes[type_.name] = Shape(type_, "enum", variants, is_open)
            return
        public = [each for each in members if word(each[0]) not in ("priv", "fn")]
        is_constructible = is_open and not any(word(each[0]) == "priv" for each in members)
        fields = Variant("", tuple(self._field(each, entry, scope) for each in public))
        kind: Literal["struct", "tuple struct"] = "struct" if word(body) == "{}" else "tuple struct"
        if kind == "struct" or len(public) == len(members):
            self._found.shapes[type_.name] = Shape(type_, kind, (fields,), is_constructible)

    def _payload(self, variant: Run, entry: LibraryDeclaration, scope: dict[str, Type]) -> tuple[LibraryParameter, ...]:
        listed = first_group(variant[:2], "()")
        return tuple(self._field(each, entry, scope) for each in parts(listed.items)) if listed else ()

    def _field(self, run: Run, entry: LibraryDeclaration, scope: dict[str, Type]) -> LibraryParameter:
        run = run[word(run[0]) == "mut" :]
        after_colon = words(run).index(":") + 1 if ":" in words(run) else 0
        name = word(run[0]) if after_colon else ""
        return LibraryParameter(name, self._type(run[after_colon:], entry, scope), is_labelled=bool(name))

    def _read_trait(self, entry: LibraryDeclaration) -> None:
        name, run = str(entry.declaration.name), entry.after_keyword
        body = first_group(run, "{}")
        supertraits = tuple(each for each in words(run[1:]) if each[0].isupper())
        is_callable = entry.is_public and entry not in self._impure
        methods = tuple(self._method(each, entry) for each in _members(body)) if body and is_callable else ()
        is_open = is_callable and entry.code_tokens[1:3] == ["(", "open"]
        self._found.traits.setdefault(name, Trait(qualified(entry.package, name), supertraits, methods, is_open))

    def _method(self, run: Run, trait: LibraryDeclaration) -> LibraryFunction:
        run = run[word(run[0]) == "fn" :]
        if words(run[1:2]) != ["()"]:
            raise Unreadable
        return self._normal_function(
            read_heading(self._types, word(run[0]), run[1:], trait.package, {"Self": SELF}), trait
        )

    def _type(self, run: Run, entry: LibraryDeclaration, scope: dict[str, Type]) -> Type:
        return self._normal(self._types.read(run, entry.package, scope), entry.package)

    def _normal_function(self, function: LibraryFunction, entry: LibraryDeclaration) -> LibraryFunction:
        parameters = tuple(each._replace(type=self._normal(each.type, entry.package)) for each in function.parameters)
        return replace(function, parameters=parameters, result=self._normal(function.result, entry.package))

    def _normal(self, type_: Type, package: str) -> Type:
        """Give each type of the standard library its one name, whatever alias the package has for its home."""
        name = type_.name
        if name.startswith("@") and not self._found.is_declared(type_):
            alias, _, bare = name[1:].rpartition(".")
            home = next((full for full, own in self._imports[package].items() if own == alias), alias)
            name = f"@{home.removeprefix(f'{LIBRARY}/')}.{bare}"
        args = tuple(self._normal(each, package) for each in type_.args)
        return type_._replace(name=_IN_THE_PRELUDE.get(name, name), args=args)


def _members(body: Bracketed) -> Iterator[Run]:
    """Yield a type's fields or constructors, or a trait's methods, without their attributes."""
    runs: Sequence[Run] = parts(body.items) if word(body) == "()" else statements(body.items)
    return (run[attributes_end(run) :] for run in runs if run[attributes_end(run) :])
