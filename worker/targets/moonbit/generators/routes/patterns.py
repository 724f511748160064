"""Probes that match a value against a few arms. Plain comparisons in Python say which arm it takes.

Each pattern is made from a value that it fits, which is the scrutinee itself or one much like it. So arms often
overlap, and often miss by little.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from worker.targets.moonbit.generators.routes.arithmetic import NUMBER_TYPES, literals_of, number_of
from worker.targets.moonbit.generators.routes.choices import Choices
from worker.targets.moonbit.generators.routes.probes import Draft
from worker.targets.moonbit.ir.types import FLOATS

_SCALARS: dict[str, dict[str, int]] = {
    "Bool": {"true": True, "false": False},
    "Char": {"'a'": 97, "'b'": 98, "'😀'": 0x1F600, r"'\u{0}'": 0, r"'\u{FFFF}'": 0xFFFF},
    "BigInt": {"1": 1, "0": 0, "-1": -1, "0x1": 1, "18446744073709551616": 2**64},
}
_NARROW_TYPES = ((), ("Int16", "Float", "Int16", "Float", "UInt16", "Byte"))
_SEQUENCES = ("Array", "FixedArray", "ArrayView", "ReadOnlyArray")
_VARIANTS = {
    "enum": "enum $N { $Na; $Nb($T); $Nc($T) }",
    "error": "suberror $N { $Na; $Nb($T) }\nsuberror $Nx { $Nc($T) }",
    "extensible": "extenum $N { $Na; $Nb($T) }\nextenum $N += { $Nc($T) }",
    "value enum": "#valtype\nenum $N { $Na; $Nb($T); $Nc($T) }",
}
_SHAPES = ("scalar", "pair", "option", "sequence", "text", "bytes", "map", *_VARIANTS, "scalar", "pair")
_ITEMS = ("inner", "second", "third")
"""A part has one name in the type, the value and the pattern, so that all three can shrink to it at once."""
_TEXTS = ("a", "", "😀", "ab", "a😀", "😀a", "b", "aba", "😀😀", "a😀b")
_BYTES = ("01", "", "ff", "0180", "80ff01", "ffffffff", "12345678f0", "80000000000000ff", "fedcba9876543210ff")


@dataclass(frozen=True)
class _Type:
    shape: str
    name: str
    parts: tuple["_Type", ...] = ()
    owner: str = ""
    """What the names of its constructors start with."""


@dataclass(frozen=True)
class _Pattern:
    text: str
    fits: Callable[[Any], bool]


@dataclass(frozen=True)
class _Datum:
    text: str
    value: Any


_ANYTHING = _Pattern("_", lambda _: True)


def matching(choices: Choices, draft: Draft) -> tuple[str, Sequence[str]]:
    type_ = _some_type(choices.part("type", "type"), draft, 2)
    scrutinee = _datum(choices.part("scrutinee", "datum"), type_)
    text = f"({scrutinee.text} : {type_.name})"
    text = draft.opaque(text) if choices.chance("opaque", 0.4) else text
    arms: list[tuple[str, bool]] = []
    for number in range(int(choices.pick("arms", ("1", "2", "3", "5", "3")))):
        own = choices.part(f"arm {number}", "arm")
        pattern = _pattern(own.part("pattern", "pattern"), type_, scrutinee.value)
        guard = own.pick("guard", ("", "false", "true"), plain=0.75)
        written = f"{pattern.text} if {draft.opaque(guard)}" if guard else pattern.text
        arms.append((written, pattern.fits(scrutinee.value) and guard != "false"))
    if len(arms) == 1 and " if " not in arms[0][0]:
        return f"println({text} is ({arms[0][0]}))", [str(arms[0][1]).lower()]
    code = "".join(f"{written} => {number}; " for number, (written, _) in enumerate(arms, 1))
    taken = next((number for number, (_, fits) in enumerate(arms, 1) if fits), 0)
    return f"println(match {text} {{ {code}_ => 0 }})", [str(taken)]


def _some_type(choices: Choices, draft: Draft, depth: int) -> _Type:
    shape = choices.pick("shape", _SHAPES, plain=0.25) if depth else "scalar"
    if shape == "scalar":
        return _Type(shape, choices.pick("scalar", (*NUMBER_TYPES, *_SCALARS), often=choices.mood(_NARROW_TYPES)))
    if shape == "text":
        return _Type(shape, choices.pick("holder", ("String", "StringView")))
    if shape == "bytes":
        return _Type(shape, choices.pick("holder", ("Bytes", "BytesView", "Array[Byte]", "FixedArray[Byte]")))
    inner = _some_type(choices.part("inner", "type"), draft, 0 if shape == "value enum" else depth - 1)
    if shape == "pair":
        second = _some_type(choices.part("second", "type"), draft, depth - 1)
        return _Type(shape, f"({inner.name}, {second.name})", (inner, second))
    if shape in _VARIANTS:
        owner = draft.new_names()["$N"]
        draft.declarations.append(_VARIANTS[shape].replace("$N", owner).replace("$T", inner.name))
        return _Type(shape, "Error" if shape == "error" else owner, (inner,), owner)
    holder = choices.pick("holder", _SEQUENCES) if shape == "sequence" else "Option" if shape == "option" else "Map"
    return _Type(shape, f"{holder}[{'Int, ' * (shape == 'map')}{inner.name}]", (inner,))


def _scalars_of(type_: _Type) -> dict[str, Any]:
    if number := NUMBER_TYPES.get(type_.name):
        return {literal: number_of(literal, number).value for literal in literals_of(number)}
    return dict(_SCALARS[type_.name])


def _awkward(scalars: dict[str, Any]) -> list[str]:
    """Return the literals whose value has another spelling or, if there are none, those below zero."""
    values = list(scalars.values())
    respelt = [literal for literal, value in scalars.items() if values.count(value) > 1]
    return respelt or [literal for literal, value in scalars.items() if value < 0]


def _datum(choices: Choices, type_: _Type) -> _Datum:
    """Return a value of the type. A sequence is a list, and a constructor a pair of its name and its payload."""

    def part(name: str = "inner", at: int = 0) -> _Datum:
        return _datum(choices.part(name, "datum"), type_.parts[at])

    match type_.shape:
        case "scalar":
            scalars = _scalars_of(type_)
            literal = choices.pick("literal", tuple(scalars), often=choices.mood(((), _awkward(scalars))))
            # Arithmetic may leave a narrow number with other high bits than its literal has.
            is_computed = type_.name in NUMBER_TYPES and choices.chance("computed", 0.4)
            return _Datum(f"({literal} : {type_.name}) * 1" if is_computed else literal, scalars[literal])
        case "text":
            text = choices.pick("text", _TEXTS)
            return _Datum(f'"{text}"', text)
        case "bytes":
            data = bytes.fromhex(choices.pick("bytes", _BYTES))
            return _Datum(str(list(data)), data)
        case "pair":
            first, second = part(), part("second", 1)
            return _Datum(f"({first.text}, {second.text})", [first.value, second.value])
        case "sequence" | "map":
            items = [part(name) for name in _ITEMS[: int(choices.pick("length", ("1", "0", "2", "3")))]]
            if type_.shape == "map":
                text = "{ " + ", ".join(f"{key}: {item.text}" for key, item in enumerate(items)) + " }"
            else:
                text = f"[{', '.join(item.text for item in items)}]"
            return _Datum(text, [item.value for item in items])
        case _:
            name = choices.pick("constructor", _constructors(type_))
            if name in ("None", "a"):
                return _Datum(type_.owner + name, (name, None))
            payload = part()
            return _Datum(f"{type_.owner}{name}({payload.text})", (name, payload.value))


def _constructors(type_: _Type) -> Sequence[str]:
    return ("Some", "None") if type_.shape == "option" else ("b", "a", "c")


def _pattern(choices: Choices, type_: _Type, like: Any, depth: int = 3) -> _Pattern:
    """Return a pattern that is made from `like`, or from another value of the type."""
    way = choices.pick("way", ("like", "_", "unlike", "either", "unlike") if depth > 0 else ("like", "_"), plain=0.35)
    if way == "_":
        return _ANYTHING
    if way == "either":
        left, right = (_pattern(choices.part(side, "pattern"), type_, like, depth - 2) for side in ("left", "right"))
        return _Pattern(f"({left.text} | {right.text})", lambda value: left.fits(value) or right.fits(value))
    if way == "unlike" or like is None:
        like = _datum(choices.part("other", "other datum"), type_).value

    def part(name: str, inner: Any, at: int = 0) -> _Pattern:
        return _pattern(choices.part(name, "pattern"), type_.parts[at], inner, depth - 1)

    match type_.shape:
        case "scalar":
            return _scalar_pattern(choices, type_, like)
        case "text":
            return _text_pattern(choices, like)
        case "bytes":
            return _bit_pattern(choices, like)
        case "pair":
            first, second = part("inner", like[0]), part("second", like[1], 1)
            return _Pattern(
                f"({first.text}, {second.text})", lambda value: first.fits(value[0]) and second.fits(value[1])
            )
        case "sequence":
            return _sequence_pattern(choices, list(map(part, _ITEMS, like)))
        case "map":
            key = int(choices.pick("key", ("0", "1", "2")))
            if choices.chance("absent", 0.3):
                return _Pattern(f"{{ {key}? : None, .. }}", lambda value: key >= len(value))
            entry = part("inner", like[key] if key < len(like) else None)
            return _Pattern(f"{{ {key}: {entry.text}, .. }}", lambda value: key < len(value) and entry.fits(value[key]))
        case _:
            return _constructor_pattern(choices, type_, like[0], lambda: part("inner", like[1]))


def _constructor_pattern(choices: Choices, type_: _Type, name: str, payload: Callable[[], _Pattern]) -> _Pattern:
    if type_.shape == "error" and choices.chance("any constructor", 0.3):
        return _Pattern(f"{type_.owner}{'x' * (name == 'c')}::_", lambda value: (value[0] == "c") == (name == "c"))
    if name in ("None", "a"):
        return _Pattern(type_.owner + name, lambda value: value[0] == name)
    inner = payload()
    return _Pattern(f"{type_.owner}{name}({inner.text})", lambda value: value[0] == name and inner.fits(value[1]))


def _scalar_pattern(choices: Choices, type_: _Type, like: Any) -> _Pattern:
    scalars = _scalars_of(type_)
    literal = choices.pick("spelling", [text for text, value in scalars.items() if value == like])
    has_ranges = type_.name not in ("Bool", "BigInt") and NUMBER_TYPES.get(type_.name) not in FLOATS
    if not (has_ranges and (form := choices.pick("range", ("", "from", "below", "up to", "between"), plain=0.4))):
        return _Pattern(literal, lambda value: value == like)
    low, high = (like, math.inf) if form == "from" else (-math.inf, like - (form == "below"))
    text = {"from": f"{literal}..<_", "below": f"_..<{literal}", "up to": f"_..={literal}"}.get(form, "")
    if form == "between":
        start = choices.pick("start", [text for text, value in scalars.items() if value <= like])
        low, text = scalars[start], f"{start}..={literal}"
    return _Pattern(text.replace("<-", "< -").replace("=-", "= -"), lambda value: low <= value <= high)


def _sequence_pattern(choices: Choices, items: Sequence[_Pattern]) -> _Pattern:
    """Return a pattern of all the items, or of some at each end with `..` between them."""
    gaps = [f"{before} {after}" for before in range(len(items) + 1) for after in range(len(items) + 1 - before)]
    if not (gap := choices.pick("gap", ("", *gaps), plain=0.3)):
        text = f"[{', '.join(item.text for item in items)}]"
        return _Pattern(text, lambda value: len(value) == len(items) and _all_fit(items, value))
    before, after = map(int, gap.split())
    head, tail = items[:before], items[len(items) - after :]

    def fits(value: Sequence[Any]) -> bool:
        return len(value) >= before + after and _all_fit(head, value) and _all_fit(tail, value[len(value) - after :])

    return _Pattern(f"[{', '.join([*(item.text for item in head), '..', *(item.text for item in tail)])}]", fits)


def _all_fit(patterns: Sequence[_Pattern], values: Sequence[Any]) -> bool:
    return all(pattern.fits(value) for pattern, value in zip(patterns, values, strict=False))


def _text_pattern(choices: Choices, like: str) -> _Pattern:
    if not choices.chance("by characters", 0.65):
        return _Pattern(f'"{like}"', lambda value: value == like)

    def character(at: int, own: str) -> _Pattern:
        spelling = choices.part(f"item {at}").pick("character", ("'$'", "_", '.. "$"', "'$'..<_", "_..='$'"))
        low = "" if spelling.startswith("_") else own
        high = "\U0010ffff" if spelling.endswith("_") else own
        return _Pattern(spelling.replace("$", own), lambda value: low <= value <= high)

    return _sequence_pattern(choices, [character(at, own) for at, own in enumerate(like)])


def _bit_pattern(choices: Choices, like: bytes) -> _Pattern:
    """Return a pattern that cuts the bytes into fields. The first few are of any width, and `..` may follow."""
    texts, tests, offset = list[str](), [], 0
    while (left := 8 * len(like) - offset) and not (
        offset and offset % 8 == 0 and choices.chance(f"rest {offset}", 0.3)
    ):
        own = choices.part(f"field {len(texts)}")
        widths = [each for each in (8, 1, 4, 7, 12, 16, 24, 31, 32, 33, 40, 63, 64) if each <= left]
        width = int(own.pick("width", list(map(str, widths)))) if len(texts) < 3 else left % 8 or min(left, 64)
        sign = own.pick("sign", ("u", "i"))
        order = own.pick("order", ("be", "le")) if width % 8 == 0 else "be"
        field = (offset, width, sign, order)
        wanted, test = _bits(like, *field), own.pick("test", ("$", "_", "$..<_", "_..=$"))
        texts.append(f"{sign}{width}{order}({test.replace('$', str(wanted)).replace('=-', '= -')})")
        tests.append((field, -math.inf if test.startswith("_") else wanted, math.inf if test.endswith("_") else wanted))
        offset += width

    def fits(value: bytes) -> bool:
        has_room = 8 * len(value) >= offset if left else 8 * len(value) == offset
        return has_room and all(low <= _bits(value, *field) <= high for field, low, high in tests)

    return _Pattern(f"[{', '.join([*texts, *['..'] * bool(left)])}]", fits)


def _bits(data: bytes, offset: int, width: int, sign: str, order: str) -> int:
    number = int.from_bytes(data) >> (8 * len(data) - offset - width) & ((1 << width) - 1)
    if order == "le":
        number = int.from_bytes(number.to_bytes(width // 8), "little")
    return number - (1 << width) if sign == "i" and number >> (width - 1) else number
