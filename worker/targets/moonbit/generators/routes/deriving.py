"""Probes of the code that `derive` writes, judged by what the language's documentation says of it."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from worker.targets.moonbit.generators.routes.choices import Choices
from worker.targets.moonbit.generators.routes.probes import Draft

_VALUES: dict[str, dict[str, Any]] = {
    "Int": {"0": 0, "1": 1},
    "Int?": {"None": None, "Some(1)": [1]},
    "String": {'""': "", '"é"': "é"},
    "Bool": {"false": False, "true": True},
    "Double": {"0.0": 0, "0.5": 0.5},
    "Int??": {"None": None, "Some(None)": [None], "Some(Some(1))": [[1]]},
    "Array[Int?]": {"[]": [], "[None]": [None], "[Some(1)]": [[1]]},
    "UInt": {"0": 0, "4294967295": 4294967295},
}
"""Each type's values, with their JSON. They ascend, and the first is the default."""
_FIELD_NAMES = (("a_b", "self", "to_json"), ("c", "other", "length"), ("d_e_f", "hasher", "constructor"))
_CASINGS: dict[str, Callable[[Sequence[str]], str]] = {
    "camelCase": lambda words: words[0] + "".join(map(str.capitalize, words[1:])),
    "PascalCase": lambda words: "".join(map(str.capitalize, words)),
    "snake_case": "_".join,
    "kebab-case": "-".join,
    "SCREAMING_SNAKE_CASE": lambda words: "_".join(words).upper(),
    "SCREAMING-KEBAB-CASE": lambda words: "-".join(words).upper(),
}
_NEW_NAMES = ("z", "é", 'z"\\', "z\n", "__proto__")
_CASE = "MyCase"


@dataclass(frozen=True)
class _Field:
    name: str
    """It is empty if the field has only a position."""
    type: str
    written_type: str
    value: str

    @property
    def rank(self) -> int:
        return list(_VALUES[self.type]).index(self.value)


@dataclass(frozen=True)
class _Record:
    """A value of a struct, or of an enum's constructor, with all that its type's declaration needs."""

    name: str
    shape: str
    fields: tuple[_Field, ...]

    @property
    def is_a_struct(self) -> bool:
        return self.shape.endswith("struct")

    @property
    def text(self) -> str:
        if self.is_a_struct:
            return f"{self.name}::{{ {', '.join(f'{each.name}: {each.value}' for each in self.fields)} }}"
        arguments = (f"{each.name}={each.value}" if each.name else each.value for each in self.fields)
        return f"{self.name}::{_CASE}({', '.join(arguments)})"

    def declaration(self, traits: str) -> str:
        if self.is_a_struct:
            body = "; ".join(f"{each.name} : {each.written_type}" for each in self.fields)
        else:
            payloads = (f"{each.name}~ : " * bool(each.name) + each.written_type for each in self.fields)
            body = f"{_CASE}({', '.join(payloads)})"
        return f"{self.shape} {self.name} {{ {body} }} derive({traits})"


@dataclass(frozen=True)
class _Layout:
    """The arguments of `ToJson` and `FromJson`, and the names that they ask for."""

    arguments: str
    is_flat: bool
    tag: str
    keys: dict[str, str]


def derived_trait(choices: Choices, draft: Draft) -> tuple[str, Sequence[str]]:
    shape = choices.pick("shape", ("struct", "enum", "enum", "#valtype\nstruct", "struct", "suberror"))
    count = int(choices.pick("fields", ("1", "2", "3"), plain=0.3))
    fields = tuple(_field(choices.part(f"field {at}", "field"), draft, at, shape) for at in range(count))
    record = _Record(draft.new_names()["$N"], shape, fields)
    check = _CHECKS[choices.pick("check", (*_CHECKS, "JSON", "JSON"))]
    traits, test, holds = check(choices, record)
    draft.declarations.append(record.declaration(traits))
    return f"println({test})", [str(holds).lower()]


def _field(choices: Choices, draft: Draft, at: int, shape: str) -> _Field:
    type_ = written = choices.pick("type", tuple(_VALUES), plain=0.3, often=choices.mood(((), ("Int?",))))
    if choices.chance("alias", 0.25):
        written = draft.new_names()["$N"]
        draft.declarations.append(f"type {written} = {type_}")
    is_named = shape.endswith("struct") or not choices.chance("positional", 0.25)
    name = choices.pick("name", _FIELD_NAMES[at], plain=0.6) if is_named else ""
    return _Field(name, type_, written, choices.pick("value", tuple(_VALUES[type_])))


def _layout(choices: Choices, record: _Record) -> _Layout:
    """Choose the arguments. `library` renames the fields of a flat enum and of one case, so this does not."""
    keys = {each.name: each.name for each in record.fields if each.name}
    style = "" if record.is_a_struct else choices.pick("style", ("legacy", "flat"))
    arguments, tag = [f'style="{style}"'] * bool(style), _CASE
    if style != "flat" and (casing := choices.pick("field casing", ("", *_CASINGS), plain=0.55)):
        arguments.append(f'rename_fields="{casing}"')
        keys = {name: _CASINGS[casing](name.split("_")) for name in keys}
    if style and (casing := choices.pick("case casing", ("", *_CASINGS), plain=0.7)):
        arguments.append(f'rename_cases="{casing}"')
        tag = _CASINGS[casing](("my", "case"))
    if style and (new := choices.pick("case renamed", ("", *_NEW_NAMES), plain=0.8)):
        arguments.append(f"cases({_CASE}(rename={_as_json(new)}))")
        tag = new
    if not style and (new := choices.pick("field renamed", ("", *_NEW_NAMES), plain=0.7)):
        first = next(iter(keys))
        arguments.append(f"fields({first}(rename={_as_json(new)}))")
        keys[first] = new
    return _Layout(f"({', '.join(arguments)})" * bool(arguments), style == "flat", tag, keys)


def _to_json(choices: Choices, record: _Record) -> tuple[str, str, bool]:
    layout = _layout(choices, record)
    traits, made = f"ToJson{layout.arguments}", f"ToJson::to_json({record.text})"
    has_an_option = any(each.type.endswith("?") for each in record.fields)
    if not record.is_a_struct and (layout.is_flat or has_an_option):
        # Releases lay these out in different ways, so only the tag is judged.
        return traits, f'{made}.stringify().contains("{_CASE}")', layout.tag == _CASE
    wanted: dict[str, Any] = {} if record.is_a_struct else {"$tag": layout.tag}
    positions = map(str, range(len(record.fields)))
    for field in record.fields:
        key, value = layout.keys.get(field.name) or next(positions), _VALUES[field.type][field.value]
        if not field.type.endswith("?"):
            wanted[key] = value
        elif value is not None:
            wanted[key] = value[0]
    return traits, f"{made} == {_as_json(wanted)}", True


def _read_back(choices: Choices, record: _Record) -> tuple[str, str, bool]:
    arguments = _layout(choices, record).arguments
    test = f"(try! @json.from_json(ToJson::to_json({record.text}))) == {record.text}"
    return f"Eq, ToJson{arguments}, FromJson{arguments}", test, True


def _order(choices: Choices, record: _Record) -> tuple[str, str, bool]:
    values = [choices.pick(f"other {at}", (own.value, *_VALUES[own.type])) for at, own in enumerate(record.fields)]
    fields = tuple(replace(own, value=value) for own, value in zip(record.fields, values, strict=True))
    left, right = ([each.rank for each in side] for side in (record.fields, fields))
    outcomes = {"==": left == right, "<": left < right, ">=": left >= right, "!=": left != right, ">": left > right}
    sign = choices.pick("comparison", tuple(outcomes))
    return "Eq, Compare", f"{record.text} {sign} {replace(record, fields=fields).text}", outcomes[sign]


def _hash(_: Choices, record: _Record) -> tuple[str, str, bool]:
    return "Eq, Hash", f"Set::from_array([{record.text}]).contains({record.text})", True


def _default(choices: Choices, record: _Record) -> tuple[str, str, bool]:
    if not record.is_a_struct:
        return _order(choices, record)
    return "Eq, Default", f"{record.text} == Default::default()", not any(each.rank for each in record.fields)


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


_CHECKS = {"JSON": _to_json, "read back": _read_back, "order": _order, "hash": _hash, "default": _default}
"""Each returns the traits to derive, a test, and whether that test holds."""
