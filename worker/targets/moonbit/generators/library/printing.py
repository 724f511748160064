"""Print a value of any type, a line for each plain part, and say what that must print.

The library's own ways to show a collection change between releases, so none is used.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction
from worker.targets.moonbit.generators.library.catalogue import Catalogue
from worker.targets.moonbit.ir.numbers import wrap
from worker.targets.moonbit.ir.types import BYTE, CHAR, INT, SCALARS, STRING, UNIT, Type, is_function, of
from worker.targets.moonbit.semantics.models.contract import BackendsMayDiffer, Undecided
from worker.targets.moonbit.semantics.models.json_values import JSON, stringify
from worker.targets.moonbit.semantics.models.regex_matching import MATCH
from worker.targets.moonbit.semantics.models.shapes import (
    ARRAYS,
    BYTE_STRINGS,
    TEXTS,
    V128,
    Value,
    as_characters,
    element,
    family,
    in_order,
    is_unordered,
    is_well_formed,
)
from worker.targets.moonbit.semantics.models.showing import show

_PAIR = of("Tuple", INT, INT)
_LOOPED_AS_THEY_ARE = (*ARRAYS, *BYTE_STRINGS, "Iter")
_READERS = {"Json": "{}.stringify()", "StringBuilder": "{}.to_string()", "Ref": "{}.val"}
_AS_TEXT: dict[Type, Callable[[Value], str]] = {
    JSON: stringify,
    MATCH: lambda match: f"{match.before}|{match.captures[0]}",
    Type("StringBuilder"): "".join,
}


@dataclass(frozen=True)
class ValuePrinter:
    catalogue: Catalogue
    is_brief: bool
    """A collection of integers prints one number for all its elements."""
    must_sort: bool
    """The order of a collection's elements is left open."""

    def code(self, value: str, type_: Type, depth: int = 0) -> str:
        """Return the statements that print the value. They evaluate it once."""
        x, y = f"v{depth or ''}", f"w{depth or ''}"
        if type_ in (BYTE, CHAR):
            return f"println({value}.to_int())"
        if type_ == UNIT:
            return f"ignore({value})" if depth else value
        if family(type_):
            return self._collection_code(value, type_, depth)
        if type_ in SCALARS or type_.name in TEXTS:
            return f"println({value})"
        if type_ == V128:
            return f"let {y} = {value}; " + "; ".join(f"println(@v128.i64x2_extract_lane({y}, {at}))" for at in (0, 1))
        if type_ == MATCH:
            binding, name = ("", value) if value.isidentifier() else (f"let {y} = {value}; ", y)
            return f'{binding}println("\\{{{name}.before()}}|\\{{{name}.content()}}")'
        if type_.name == "Option":
            inner = self.code(x, type_.args[0], depth + 1)
            return f'match {value} {{ Some({x}) => {{ {inner} }}; None => println("None") }}'
        if type_.name == "Result":
            arms = (
                f'{name}({x}) => {{ println("{name}"); {self.code(x, inner, depth + 1)} }}'
                for name, inner in zip(("Ok", "Err"), type_.args, strict=True)
            )
            return f"match {value} {{ {'; '.join(arms)} }}"
        if type_.name == "Tuple":
            parts = (self.code(f"{y}.{at}", each, depth + 1) for at, each in enumerate(type_.args))
            return f"let {y} = {value}; {'; '.join(parts)}"
        if type_.name in _READERS and all(each == INT for each in type_.args):
            return f"println({_READERS[type_.name].format(value)})"
        is_shown = self.catalogue.can_show(type_) and not is_function(type_) and type_.name != "Failure"
        return f"println({value})" if is_shown else f"ignore({value})"

    def _collection_code(self, value: str, type_: Type, depth: int) -> str:
        x, y, inner, steps = f"v{depth or ''}", f"w{depth or ''}", element(type_), []
        if self._prints_length(type_):
            steps += [] if value.isidentifier() else [f"let {y} = {value}"]
            value = value if value.isidentifier() else y
            steps.append(f"println({value}.length())")
        if type_.name not in _LOOPED_AS_THEY_ARE:
            value = f"{value}.{self._reader(type_)}()"
        if self.must_sort or is_unordered(type_):
            steps += [f"let {y}s = {value}.iter().to_array()", f"{y}s.sort()"]
            value = f"{y}s"
        if self.is_brief and inner in (INT, _PAIR):
            item = x if inner == INT else f"{x}.0 * 7 + {x}.1"
            return "; ".join([*steps, f"println({value}.iter().fold(init=1, (sum, {x}) => sum * 31 + {item}))"])
        loop = f"for {x} in {value} {{ {self.code(x, inner, depth + 1)} }}"
        return "; ".join([*steps, loop, *['println("end")'] * bool(depth)])

    def readers(self, type_: Type) -> list[LibraryFunction]:
        """Return the library's functions that it calls to print such a collection."""
        names = () if type_.name in _LOOPED_AS_THEY_ARE else ("length", self._reader(type_))
        return [function for name in names if (function := self.catalogue.method(type_, name))]

    def _reader(self, type_: Type) -> str:
        return next((name for name in ("iter", "to_array") if self.catalogue.method(type_, name)), "to_bytes")

    def _prints_length(self, type_: Type) -> bool:
        """Return whether the length is printed too. Most collections keep it apart from their elements."""
        return type_.name not in _LOOPED_AS_THEY_ARE and self.catalogue.method(type_, "length") is not None

    def lines(self, value: Value, type_: Type, depth: int = 0) -> Iterator[str]:
        if type_ in (BYTE, CHAR):
            yield str(value)
        elif type_.name in TEXTS:
            if not is_well_formed(value):
                raise BackendsMayDiffer
            yield as_characters(value)
        elif type_ in _AS_TEXT:
            yield from self.lines(_AS_TEXT[type_](value), STRING)
        elif family(type_):
            yield from self._collection_lines(value, type_, depth)
        elif type_ in SCALARS:
            yield from [show(value, type_)] * (type_ != UNIT)
        elif type_ == V128:
            yield from map(str, divmod(value, 2**64)[::-1])
        elif type_.name == "Option":
            yield from ["None"] if value is None else self.lines(value, type_.args[0], depth + 1)
        elif type_.name == "Result":
            yield from (value[0], *self.lines(value[1], type_.args[value[0] == "Err"], depth + 1))
        elif type_.name == "Tuple":
            yield from (line for pair in zip(value, type_.args, strict=True) for line in self.lines(*pair, depth + 1))
        else:
            raise Undecided

    def _collection_lines(self, value: Value, type_: Type, depth: int) -> Iterator[str]:
        inner, items = (
            element(type_),
            in_order(value, element(type_)) if self.must_sort or is_unordered(type_) else value,
        )
        if self._prints_length(type_):
            yield str(len(items))
        if self.is_brief and inner in (INT, _PAIR):
            total = 1
            for each in items:
                total = (total * 31 + (each if inner == INT else each[0] * 7 + each[1])) % 2**32
            yield str(wrap(total, INT))
        else:
            yield from (line for each in items for line in self.lines(each, inner, depth + 1))
            yield from ["end"] * bool(depth)
