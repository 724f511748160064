"""Read a type as a library writes it, and follow the library's own aliases to the type's one name."""

from collections.abc import Mapping, Sequence

from worker.targets.moonbit.generators.interfaces.packages import ALWAYS_OPEN, LibraryDeclaration, Packages
from worker.targets.moonbit.ir.types import ERROR, SCALARS, UNIT, Type, function_of, of, substitute, variable
from worker.targets.moonbit.syntax import Bracketed, Item, Token
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS
from worker.targets.moonbit.syntax.statements import parts, word, words

TypeScope = Mapping[str, Type]
"""What `Self` and each type variable stand for."""

FAILURE = Type("Failure")
_ASYNC_FUNCTION = Type("async fn")
_NEED_NO_PACKAGE = frozenset(("Ref", *(each.name for each in SCALARS)))
_VARIABLES_OF_UNDECLARED = {"Option": "T", "FixedArray": "T", "ReadOnlyArray": "T", "Result": "TE"}


class Unreadable(Exception):
    """A declaration is written in a way that the farm does not know."""


class TypeNames:
    def __init__(self, packages: Packages) -> None:
        self._packages = packages
        self._entries: dict[tuple[str, str], LibraryDeclaration] = {}
        for entry in (each for entries in packages.entries.values() for each in entries):
            if entry.declaration.kind in TYPE_KINDS:
                self._entries |= {(entry.package, name): entry for name in entry.type_names}
            elif entry.borrowed and entry.borrowed.local[0].isupper():
                self._entries.setdefault((entry.package, entry.borrowed.local), entry)

    def declaration_of(self, package: str, name: str, alias: str | None = None) -> LibraryDeclaration | None:
        homes = self._packages.meant_by(package, alias) if alias else (package, *ALWAYS_OPEN)
        entry = next((self._entries[home, name] for home in homes if (home, name) in self._entries), None)
        if entry and entry.borrowed:
            return self.declaration_of(entry.package, entry.borrowed.original, entry.borrowed.alias)
        return entry

    def owner(self, package: str, name: str, variables: Sequence[Type] | None = None) -> Type:
        """Return the type of that name, applied to the first of `variables`, or else to its own."""
        entry = self.declaration_of(package, name)
        own = _variables_of(entry) if entry else list(map(variable, _VARIABLES_OF_UNDECLARED.get(name, "")))
        return self._named(package, name, None, own if variables is None else variables[: len(own)])

    def name_of(self, package: str, name: str, alias: str | None) -> str:
        """Return the one name of the type that a package writes so."""
        return self._named(package, name, alias, []).name

    def read(self, run: Sequence[Item], package: str, scope: TypeScope) -> Type:
        """Return the type that these items spell in that package. Raises Unreadable."""

        def listed(group: Bracketed) -> list[Type]:
            return [self.read(part, package, scope) for part in parts(group.items)]

        said = words(run)
        match run:
            case [Token(text="async"), *_]:
                return _ASYNC_FUNCTION
            case [Bracketed() as parameters, Token(text="->"), *result]:
                returned = without_effect(result)
                raises = self._raised(result[len(returned) :], package, scope)
                return function_of(listed(parameters), self.read(returned, package, scope), raises)
            case [*inner, Token(text="?")]:
                return of("Option", self.read(inner, package, scope))
            case [Bracketed() as group] if said == ["()"]:
                inner_types = listed(group)
                return inner_types[0] if len(inner_types) == 1 else of("Tuple", *inner_types) if inner_types else UNIT
            case [Token(text="&"), *_, Token(kind="name") as trait]:
                return Type(trait.text, kind="object")
            case [Token(kind="name") as name] if name.text in scope:
                return scope[name.text]
            case [Token(text="Self"), Bracketed() as group] if "Self" in scope:
                return of(scope["Self"].name, *listed(group))
            case [*path, Bracketed() as group] if said[-1] == "[]":
                return self._named(package, *name_and_alias(path), listed(group))
            case _:
                return self._named(package, *name_and_alias(run), [])

    def _raised(self, effect: Sequence[Item], package: str, scope: TypeScope) -> Type | None:
        """Return what a callback must be declared to raise. Where the caller may choose, that is `Failure`."""
        match words(effect):
            case [] | ["noraise"] | ["raise", "?"]:
                return None
            case ["raise"]:
                return ERROR
            case _:
                raised = self.read(effect[1:], package, scope)
                return FAILURE if raised.kind == "variable" else raised

    def _named(self, package: str, name: str, alias: str | None, args: Sequence[Type]) -> Type:
        entry = self.declaration_of(package, name, alias)
        if entry is None:
            return of(f"@{alias}.{name}" if alias and alias not in ALWAYS_OPEN else name, *args)
        run = entry.after_keyword
        if "=" in words(run):
            variables = _variables_of(entry)
            meant = self.read(run[words(run).index("=") + 1 :], entry.package, {each.name: each for each in variables})
            return substitute(meant, dict(zip(variables, args, strict=False)))
        familiar = [each for each in entry.type_names if each in _NEED_NO_PACKAGE]
        return of(familiar[0] if familiar else qualified(entry.package, str(entry.declaration.name)), *args)


def qualified(package: str, name: str) -> str:
    return name if package in ALWAYS_OPEN else f"@{package}.{name}"


def bounds_in(run: Sequence[Item]) -> dict[Type, tuple[str, ...]]:
    """Return the type variables that it starts with, each with its traits."""
    listed = parts(run[0].items) if run and isinstance(run[0], Bracketed) and word(run[0]) == "[]" else []
    return {variable(word(part[0])): tuple(each for each in words(part[1:]) if each[0].isupper()) for part in listed}


def without_effect(run: Sequence[Item]) -> Sequence[Item]:
    return run[: next((at for at, each in enumerate(words(run)) if each in ("raise", "noraise")), None)]


def _variables_of(entry: LibraryDeclaration) -> list[Type]:
    return list(bounds_in(entry.after_keyword[1:]))


def name_and_alias(path: Sequence[Item]) -> tuple[str, str | None]:
    match words(path):
        case [name] if name.isidentifier():
            return name, None
        case [alias, ".", name] if alias.startswith("@"):
            return name, alias[1:]
        case _:
            raise Unreadable
