"""Probes that spell a literal in an unusual way, and put it in one of the places of `places.mbt`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from worker.targets.moonbit.generators.routes.arithmetic import NUMBER_TYPES
from worker.targets.moonbit.generators.routes.choices import Choices
from worker.targets.moonbit.generators.routes.probes import Draft
from worker.targets.moonbit.generators.routes.tables import cells, declarations_in, filled, rows
from worker.targets.moonbit.ir.types import BOUNDS, FLOATS

_MAGNITUDES = (1, 0, 7, 10, 255, 32767, 32768, 65535, *(2**bits - less for bits in (31, 32, 63, 64) for less in (0, 1)))
_PREFIXES = {"": "d", "0x": "x", "0b": "b", "0o": "o", "0X": "X", "0B": "b", "0O": "o"}
_HEX_FRACTIONS = ("1.0", "1.8", "0.1", "1.", "A.a", "1.fffffffffffff", "1.00000000000008", "1.000000000000081", "10.01")
_HEX_EXPONENTS = ("0", "1", "-1074", "-1022", "-1023", "-1050", "-1073", "-1075", "+52", "-149", "1019")
_FRACTIONS = ("1.0", "1.", "00.5", "1_0.0_1", "2.4703282292062328", "1.7976931348623158", "9007199254740993.0000000001")
_EXPONENTS = ("", "e1", "E+1", "e-0", "e1_0", "e22", "e23", "e-308", "e-324", "e308")
_CHARACTERS = "a\0\n\r\t\b\\\"'1`$\x7f\x80é\xff\u2028\ud7ff\ue000\ufeff\uffff😀\U0010ffff"
_BYTE_ESCAPES = ("", r"\o{:03o}", r"\x{:02x}")
_SIMPLE_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t", "\b": r"\b", "\\": r"\\", '"': r"\"", "'": r"\'"}


class _Literal(NamedTuple):
    type: str
    text: str
    plain: str
    """The same value in its plainest spelling."""


def literal_in_a_place(choices: Choices, draft: Draft) -> tuple[str, Sequence[str]]:
    spellers = {"whole": _whole_number, "fraction": _fraction, "text": _text}
    literal = spellers[choices.pick("literal", (*spellers, "whole"))](choices)
    placeholders = {"$T": literal.type, "$v": literal.text, "$w": literal.plain} | draft.new_names()
    statements, *needs = cells(choices.pick("place", rows("places"), plain=0.15))
    draft.declarations += [filled(each, placeholders) for cell in needs for each in declarations_in(cell)]
    return filled(statements, placeholders), ["true"]


def _whole_number(choices: Choices) -> _Literal:
    name = choices.pick("type", (*NUMBER_TYPES, "BigInt"))
    type_ = NUMBER_TYPES.get(name)
    # A floating-point type gets only numbers that it holds exactly.
    low, high = (-(2**24), 2**24) if type_ in FLOATS else BOUNDS[type_] if type_ else (-(2**64), 2**64)
    sign = "-" * (low < 0 and choices.chance("negative", 0.4))
    fitting = [str(each) for each in _MAGNITUDES if (0 < each <= -low if sign else each <= high)]
    magnitude = int(choices.pick("magnitude", fitting))
    prefix = choices.pick("base", tuple(_PREFIXES))
    digits = "0" * choices.chance("leading zero", 0.2) + format(magnitude, _PREFIXES[prefix])
    if choices.chance("underscore", 0.2):
        digits = f"{digits[0]}_{digits[1:]}"
    return _Literal(name, sign + prefix + digits, f"{sign}{magnitude}")


def _fraction(choices: Choices) -> _Literal:
    if choices.chance("hexadecimal", 0.6):
        text = f"0x{choices.pick('digits', _HEX_FRACTIONS)}p{choices.pick('power', _HEX_EXPONENTS)}"
        value = float.fromhex(text)
    else:
        digits = choices.pick("digits", _FRACTIONS)
        text = digits + choices.pick("power", _EXPONENTS)
        text = text if math.isfinite(float(text)) else digits
        value = float(text)
    sign = "-" * (value != 0 and choices.chance("negative", 0.2))
    mantissa, e, exponent = repr(value).partition("e")
    return _Literal("Double", sign + text, f"{sign}{mantissa}{'.0' * ('.' not in mantissa)}{e}{exponent}")


def _text(choices: Choices) -> _Literal:
    type_ = choices.pick("type", ("String", "Char", "Bytes", "Byte", "String"))
    is_binary, is_single = type_.startswith("Byte"), type_ in ("Char", "Byte")
    codes = [f"{ord(each):x}" for each in _CHARACTERS if not is_binary or ord(each) < 256]
    text, plain = "", ""
    for at in range(1 if is_single else int(choices.pick("length", ("1", "2", "3")))):
        own = choices.part(f"character {at}", "character")
        code = int(own.pick("code", codes, often=own.mood(((), ("80", "e9", "ff")))), 16)
        spellings = _spellings(chr(code), is_binary=is_binary)
        if not is_binary and code < 256 and (escape := own.pick("byte escape", _BYTE_ESCAPES, plain=0.2)):
            # No document says what this means in text, so it need only equal itself.
            spellings = [escape.format(code)]
        text, plain = text + own.pick("spelling", spellings), plain + spellings[0]
    opening, closing = "b" * is_binary + "\"'"[is_single], "\"'"[is_single]
    return _Literal(type_, opening + text + closing, opening + plain + closing)


def _spellings(character: str, *, is_binary: bool) -> list[str]:
    code = ord(character)
    if is_binary:
        escapes = [rf"\x{code:02x}", rf"\x{code:02X}", rf"\o{code:03o}"]
    else:
        escapes = [rf"\u{{{code:x}}}", rf"\u{{{code:06X}}}", *[rf"\u{code:04x}"] * (code <= 0xFFFF)]
    if character in _SIMPLE_ESCAPES:
        return [*escapes, _SIMPLE_ESCAPES[character]]
    return [*escapes, *[character] * (character.isprintable() and (character.isascii() or not is_binary))]
