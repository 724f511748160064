"""The arguments of `derive(ToJson)` that rename a field or a case. Each must show in the JSON that is written."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction, LibraryParameter
from worker.targets.moonbit.ir.types import BOOL

_FORMATS: dict[str, Callable[[str, str], str]] = {
    "camelCase": lambda a, b: a + b.title(),
    "PascalCase": lambda a, b: a.title() + b.title(),
    "snake_case": lambda a, b: f"{a}_{b}",
    "SCREAMING_SNAKE_CASE": lambda a, b: f"{a}_{b}".upper(),
    "kebab-case": lambda a, b: f"{a}-{b}",
    "SCREAMING-KEBAB-CASE": lambda a, b: f"{a}-{b}".upper(),
}
_FIELD, _CASE = "my_field", "MyCase"
_STYLES = ("flat", "legacy")
_OF_PAYLOADS = "renaming a constructor's fields"


class Renaming(NamedTuple):
    aspect: str
    """Renamings of one aspect share the code that would be at fault."""
    style: str | None
    """That of an enum. A struct has none."""
    argument: str
    old: str
    new: str


def _renamings() -> Iterator[Renaming]:
    for style, (format_, rename) in product((None, *_STYLES), _FORMATS.items()):
        fields, cases = f'rename_fields="{format_}"', f'rename_cases="{format_}"'
        yield Renaming(
            _OF_PAYLOADS if style else "rename_fields of a struct", style, fields, _FIELD, rename("my", "field")
        )
        if style:
            yield Renaming(f"rename_cases of a {style} enum", style, cases, _CASE, rename("my", "case"))
    one_field = f'fields({_FIELD}(rename="z"))'
    yield Renaming("a renamed field of a struct", None, one_field, _FIELD, "z")
    for style in _STYLES:
        yield Renaming("a renamed case", style, f'cases({_CASE}(rename="z"))', _CASE, "z")
        yield Renaming(_OF_PAYLOADS, style, f"cases({_CASE}({one_field}))", _FIELD, "z")


RENAMINGS = {f"Renamed{at}": each for at, each in enumerate(each for each in _renamings() if each.old != each.new)}
"""By the name of the type that has it."""


def declaration_of(name: str) -> str:
    style, argument = RENAMINGS[name].style, RENAMINGS[name].argument
    if style is None:
        return f"struct {name} {{ {_FIELD} : Bool }} derive(ToJson({argument}))"
    return f'enum {name} {{ {_CASE}({_FIELD}~ : Bool) }} derive(ToJson(style="{style}", {argument}))'


def law_name(name: str) -> str:
    return f"derive::{name.lower()}_law"


def renaming_laws() -> Iterator[LibraryFunction]:
    for name, renaming in RENAMINGS.items():
        value = f"{name}::{_CASE}({_FIELD}={{0}})" if renaming.style else f"{name}::{{{{ {_FIELD}: {{0}} }}}}"
        contains = f"ToJson::to_json({value}).stringify().contains"
        # A flat case need not write the names of its fields, but must not write the old ones.
        may_be_unnamed = renaming.style == "flat" and renaming.old == _FIELD
        law = f'!{contains}("{renaming.old}")' if may_be_unnamed else f'{contains}("\\"{renaming.new}\\"")'
        yield LibraryFunction(law_name(name), (LibraryParameter("content", BOOL),), BOOL, template=law)
