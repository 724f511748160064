"""Read the public functions of a standard library from its source."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from worker.moonbit.types import UNIT, Type, function_of, of, variable
from worker.projects.packages import role_of
from worker.syntax import Group, Item
from worker.syntax.declarations import TYPE_KINDS, Declaration, declarations, keyword_at
from worker.syntax.statements import parse, parts, statements, word, words

_NO_NAME = ("builtin", "prelude")
_IN_THE_PRELUDE = ("BigInt", "Ref")
_PRIVATE_MARKS = ("#internal", "#doc(hidden)")
_FILLED_IN = ("SourceLoc", "ArgsLoc")
_LONGEST_WRAPPER = 70
_COMMENT = re.compile(r"^ *//.*\n", re.MULTILINE)
_BODY = re.compile(r"(?<=\{\n)(?:(?: .*)?\n){12,}(?=\})")

Resolve = Callable[[str, str | None], Type]
"""From a type's name, and its package's alias if it is written."""


class Parameter(NamedTuple):
    name: str
    type: Type
    is_labelled: bool = False
    is_optional: bool = False
    is_generic: bool = False
    """Its type was a type variable."""


@dataclass(frozen=True)
class Function:
    name: str
    """As a program calls it: `Int::abs`, `@deque.Deque::new` or `@math.sin`."""
    parameters: tuple[Parameter, ...]
    result: Type
    raises: bool = False
    bounds: Mapping[Type, tuple[str, ...]] = field(default_factory=dict, compare=False)
    package: str = ""
    wraps: frozenset[str] = frozenset()
    """The names in its body, if that is short."""
    template: str | None = None
    """How a call is written, for an operator or a law."""

    @property
    def owner(self) -> str:
        return self.name.rpartition("::")[0]

    @property
    def bare_name(self) -> str:
        return re.split(r"::|\.", self.name)[-1]


@dataclass(frozen=True)
class Signatures:
    functions: tuple[Function, ...]
    implementations: frozenset[tuple[str, Type]]
    """Each trait's bare name, and the type that has it."""


@cache
def read_signatures(library: Path) -> Signatures:
    packages: dict[str, list[Declaration]] = {}
    for path in sorted(library.rglob("*.mbt")):
        folder = path.parent.relative_to(library)
        if role_of(path.name) == "source" and not {"_build", "target"} & set(folder.parts):
            # Long bodies take most of the time, and say nothing that is needed.
            text = _BODY.sub("  ...\n", _COMMENT.sub("", path.read_text(encoding="utf-8", errors="replace")))
            packages.setdefault(folder.as_posix(), []).extend(declarations(text))
    reader = _Reader(packages)
    public = [name for name in packages if "internal" not in name.split("/")]
    functions = {each.name: each for name in public for each in reader.functions(name)}
    implementations = frozenset(each for name in public for each in reader.implementations(name))
    return Signatures(tuple(functions.values()), implementations)


class _Reader:
    def __init__(self, packages: Mapping[str, Sequence[Declaration]]) -> None:
        self._packages = packages
        self._types = {
            (package, each.name): each
            for package, every in packages.items()
            for each in every
            if each.kind in TYPE_KINDS
        }

    def functions(self, package: str) -> Iterator[Function]:
        for each in self._packages[package]:
            if (
                each.kind == "fn"
                and _is_public(each)
                and not any(m.startswith(_PRIVATE_MARKS) for m in each.attributes)
            ):
                yield self._function(package, each)
            elif each.kind == "using" and _is_public(each):
                yield from self._passed_on(package, each)

    def implementations(self, package: str) -> Iterator[tuple[str, Type]]:
        for each in self._packages[package]:
            if each.kind == "impl" and _is_public(each) and len(each.owners) == 2:
                run = _heading(each)
                bounds = _bounds(run[0])
                said = words(run)
                owner = run[said.index("for") + 1 : said.index("with") if "with" in said else None]
                yield each.owners[0], _type(owner, self._resolver(package, bounds))
            elif (
                each.kind in TYPE_KINDS
                and not _is_private(each)
                and (derived := re.search(r"derive\((.*)\)", each.text, re.DOTALL))
            ):
                yield from (
                    (trait, self._own_type(package, each.name or "")) for trait in re.findall(r"\w+", derived[1])
                )

    def _passed_on(self, package: str, using: Declaration) -> Iterator[Function]:
        """A public package may offer the functions of an internal one."""
        origin = next((name[1:] for name in using.mentions if name.startswith("@internal/")), "")
        for each in self._packages.get(origin, ()):
            if each.kind == "fn" and not each.owners and each.name in using.mentions:
                yield replace(self._function(origin, each), name=_qualified(package, each.name), package=package)

    def _function(self, package: str, declaration: Declaration) -> Function:
        run = _heading(declaration)
        bounds, said = _bounds(run[0]), words(run)
        owner = self._own_type(package, declaration.owners[0], list(bounds)) if declaration.owners else None
        resolve = self._resolver(package, bounds, owner)
        listed = next(item for item in run if isinstance(item, Group) and word(item) == "()")
        end = next((at for at, each in enumerate(said) if each in ("{}", "=", "where", "raise", "noraise")), len(run))
        parameters = (_parameter(part, resolve) for part in parts(listed.items))
        return Function(
            name=f"{owner.name}::{declaration.name}" if owner else _qualified(package, str(declaration.name)),
            parameters=tuple(each for each in parameters if not (each.is_labelled and each.type.name in _FILLED_IN)),
            result=_type(run[said.index("->") + 1 : end], resolve) if "->" in said[:end] else UNIT,
            raises=said[end : end + 1] == ["raise"] and said[end + 1 : end + 2] != ["?"],
            bounds=bounds,
            package=package,
            wraps=declaration.mentions if declaration.weight <= _LONGEST_WRAPPER else frozenset(),
        )

    def _own_type(self, package: str, name: str, variables: Sequence[Type] | None = None) -> Type:
        declared = self._types.get((package, name)) or self._types.get(("builtin", name))
        after = _heading(declared)[1:] if declared else []
        own = list(_bounds(after[0])) if after else [variable("T")] * (name in ("Option", "FixedArray"))
        return of(self._name(package, name), *(own if variables is None else variables[: len(own)]))

    def _name(self, package: str, name: str) -> str:
        declared = self._types.get((package, name))
        if declared and "=" in words(_heading(declared)):
            return word(_heading(declared)[words(_heading(declared)).index("=") + 1])
        return _qualified(package, name) if declared and name not in _IN_THE_PRELUDE else name

    def _resolver(self, package: str, bounds: Mapping[Type, object], owner: Type | None = None) -> Resolve:
        def resolve(name: str, alias: str | None) -> Type:
            if name == "Self" and owner:
                return owner
            if alias is None and variable(name) in bounds:
                return variable(name)
            named = (each for each in self._packages if each.endswith(f"/{alias}"))
            home = package if alias is None else alias if alias in self._packages else next(named, alias)
            return Type(self._name(home, name))

        return resolve


def _is_public(declaration: Declaration) -> bool:
    return bool(re.search(r"^pub ", declaration.text, re.MULTILINE))


def _is_private(declaration: Declaration) -> bool:
    return bool(re.search(r"^priv ", declaration.text, re.MULTILINE))


def _qualified(package: str, name: str) -> str:
    return name if package in _NO_NAME else f"@{package}.{name}"


def _heading(declaration: Declaration) -> list[Item]:
    """What follows its keyword."""
    run = statements(parse(declaration.text))[0]
    return run[keyword_at(run) + 1 :]


def _bounds(item: Item) -> dict[Type, tuple[str, ...]]:
    listed = parts(item.items) if isinstance(item, Group) and word(item) == "[]" else []
    return {variable(word(part[0])): tuple(each for each in words(part[1:]) if each[0].isupper()) for part in listed}


def _parameter(run: Sequence[Item], resolve: Resolve) -> Parameter:
    said = words(run)
    end = said.index("=") if "=" in said else len(run)
    type_ = _type(run[said.index(":") + 1 : end], resolve) if ":" in said else resolve("Self", None)
    return Parameter(said[0], type_, said[1:2] in (["~"], ["?"]), said[1:2] == ["?"], type_.kind == "variable")


def _type(run: Sequence[Item], resolve: Resolve) -> Type:
    said = words(run)
    if not run:
        return UNIT
    first, last = run[0], run[-1]
    if said[1:2] == ["->"] and isinstance(first, Group):
        result = _type(run[2 : said.index("raise") if "raise" in said else None], resolve)
        return function_of((_type(part, resolve) for part in parts(first.items)), result)
    if said[-1] == "?":
        return of("Option", _type(run[:-1], resolve))
    if isinstance(last, Group):
        inner = [_type(part, resolve) for part in parts(last.items)]
        if said[-1] == "[]":
            return of(_type(run[:-1], resolve).name, *inner)
        return inner[0] if len(inner) == 1 else of("Tuple", *inner) if inner else UNIT
    if said[0] == "&":
        return Type(said[-1], kind="object")
    return resolve(said[-1], said[0][1:] if said[0].startswith("@") else None)
