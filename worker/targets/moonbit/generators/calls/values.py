"""The literals of a sequence: draw one, edit one, list simpler ones, and write one as MoonBit."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from worker.dice import Dice
from worker.targets.moonbit.generators.calls.examples import Constant, Examples
from worker.targets.moonbit.generators.interfaces.constants import Thresholds
from worker.targets.moonbit.generators.interfaces.numbers import edge_float, edge_integer
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.numbers import is_character, to_float32, wrap
from worker.targets.moonbit.ir.render.literals import standalone
from worker.targets.moonbit.ir.types import BIGINT, BOOL, BOUNDS, BYTE, BYTES, CHAR, FLOAT, FLOATS, STRING, Type

Value = Any
"""An int, a bool, a float, a str or bytes, or a tuple of those for an Array. A Char is its code."""

_CHARACTERS = "aAzZ019 -+._,:/\\\"'\n\t\0\x7f\x80\xe9\xdf\u0130\u0800\u4e2d\ufeff\uffff\U0001f600\U0010ffff"
_WORDS = ("", "a", "abc", "0", "1", "-1", "1.5", "10", " ", "a b", "Hello, World", "\xe9", "\U0001f600", "aaaaaaaa")
_JSON_TEXTS = ("null", "true", "0", "-1.5", '"1"', "[]", "[1, 2]", "{}", '{"a": [1, {"b": "c"}]}')
_LENGTHS = (0, 1, 1, 2, 3, 4, 5, 7, 8, 8, 12, 16, 16, 24, 32, 32, 64)
_DIGITS = re.compile(r"\d+")
_MOST_PIECES = 8


@dataclass(frozen=True)
class ValueDrawer:
    dice: Dice
    examples: Examples
    thresholds: Thresholds
    is_wild: bool
    """Whether numbers may lie at the edges of their types. A call with such a size or count may take very long."""

    def draw(self, type_: Type) -> Value:
        dice, is_edge = self.dice, self.is_wild and self.dice.chance(0.5)
        if type_.name == "Array":
            length = dice.pick(_LENGTHS[: None if type_.args[0] in BOUNDS else 8])
            return tuple(self.draw(type_.args[0]) for _ in range(length))
        if type_ == BOOL:
            return dice.chance(0.5)
        if type_ == STRING and dice.chance(0.12):
            return "".join(chr(self.draw(CHAR)) for _ in range(dice.between(1, 6)))
        if type_ == STRING:
            text = dice.pick(self.examples.texts if self.examples.texts and dice.chance(0.7) else _WORDS)
            return self.edited(text, STRING) if dice.chance(0.35) else text
        if type_ == BYTES:
            return self._bytes()
        if type_ == CHAR:
            code = dice.pick(
                (ord(dice.pick(_CHARACTERS)), dice.below(0x80), dice.below(0x250), edge_integer(dice, self.thresholds))
            )
            return code if is_character(code) else ord("a")
        if type_ in FLOATS:
            plain = dice.between(-20, 100) / dice.pick((1, 1, 2, 10, 100))
            return as_value_of(
                edge_float(dice, self.thresholds, 32 if type_ == FLOAT else 64) if is_edge else plain, type_
            )
        if type_ == BYTE:
            return dice.pick((0, 1, 127, 128, 255, dice.below(256), dice.below(256)))
        return as_value_of(self._edge_of(type_) if is_edge else self._small(type_), type_)

    def json_text(self) -> str:
        own = [each for each in self.examples.texts if each.startswith(("{", "["))]
        return self.dice.pick(own if own and self.dice.chance(0.5) else _JSON_TEXTS)

    def edited(self, value: Value, type_: Type) -> Value:
        """Return a value near this one. It often means the same, as "1.50" does beside "1.5"."""
        dice = self.dice
        if type_ == STRING:
            return self._edited_text(value)
        if type_ == BYTES:
            at = dice.below(len(value) + 1)
            return value[:at] + bytes([self.draw(BYTE)] * dice.below(3)) + value[at + dice.below(2) :]
        if type_ in BOUNDS or type_ in (BIGINT, *FLOATS):
            return as_value_of(dice.pick((value + 1, value - 1, -value, value * 2, value * 10, 0)), type_)
        return value[::-1] if type_.name == "Array" else self.draw(type_)

    def _small(self, type_: Type) -> int:
        dice = self.dice
        named = dice.pick([each for each in self.thresholds.integers[:200] if each <= 2100] or [0]) + dice.between(
            -1, 1
        )
        negative = -dice.between(1, 12) if BOUNDS.get(type_, (-1,))[0] < 0 else 0
        return dice.pick(
            (
                dice.below(3),
                dice.below(5),
                dice.between(1, 12),
                dice.between(1, 12),
                dice.below(70),
                max(named, 0),
                negative,
            )
        )

    def _edge_of(self, type_: Type) -> int:
        if type_ in BOUNDS and self.dice.chance(0.5):
            low, high = BOUNDS[type_]
            return self.dice.pick((low, low, low + 1, high, high - 1, -1, -1))
        if type_ == BIGINT:
            return edge_integer(self.dice, self.thresholds, (31, 32, 53, 63, 64, 96, 128))
        return edge_integer(self.dice, self.thresholds)

    def _bytes(self) -> bytes:
        dice, kind = self.dice, self.dice.below(10)
        if kind < 2 and self.examples.byte_strings:
            content = dice.pick(self.examples.byte_strings)
            return self.edited(content, BYTES) if dice.chance(0.4) else content
        if kind < 4:
            return str(self.draw(STRING)).encode()
        length = max(self.thresholds.size_up_to(128, dice), 0) if kind == 4 else dice.pick(_LENGTHS)
        alphabet = [self.draw(BYTE) for _ in range(dice.pick((1, 2, 6)))]
        return bytes(dice.pick(alphabet) for _ in range(length))

    def _edited_text(self, text: str) -> str:
        dice = self.dice
        at, end = sorted((dice.below(len(text) + 1), dice.below(len(text) + 1)))
        other = dice.pick(self.examples.texts or _WORDS)
        if (numbers := list(_DIGITS.finditer(text))) and dice.chance(0.5):
            found = dice.pick(numbers)
            large = abs(edge_integer(dice, self.thresholds)) if self.is_wild else dice.below(100)
            new = dice.pick(
                ("0", f"0{found[0]}", f"{found[0]}0", f"-{found[0]}", f"{found[0]}.0", "9" * len(found[0]), str(large))
            )
            return text[: found.start()] + new + text[found.end() :]
        intruder = dice.pick(dice.pick((_CHARACTERS, other or "a")))
        edits = (
            text[:at] + intruder + text[at:],
            text[:at] + intruder + text[at + 1 :],
            text[:at] + text[at + 1 :],
            text[:end] + text[at:],
            text[:at] + other[dice.below(len(other) + 1) :],
            text[:end],
            text.swapcase(),
            dice.pick("-+ 0") + text,
            text + dice.pick("0 \n/"),
        )
        return dice.pick(edits)


def as_value_of(constant: Constant, type_: Type) -> Value:
    """Return the constant as a value of the type, or None if it is of another kind."""
    match constant:
        case str():
            return constant if type_ == STRING else None
        case bytes():
            return constant if type_ == BYTES else None
        case int() | float() if type_ in FLOATS and not (isinstance(constant, int) and constant.bit_length() > 64):
            return to_float32(constant) if type_ == FLOAT and math.isfinite(constant) else float(constant)
        case int() if type_ in BOUNDS:
            return wrap(constant, type_)
        case _:
            return constant if type_ == BIGINT and isinstance(constant, int) else None


def simpler(value: Value, type_: Type) -> Iterator[Value]:
    """Yield simpler values of the type, the boldest first."""
    if isinstance(value, str | bytes | tuple):
        yield from _shorter(value)
        if isinstance(value, tuple):
            for at, item in enumerate(value[:_MOST_PIECES]):
                yield from ((*value[:at], other, *value[at + 1 :]) for other in list(simpler(item, type_.args[0]))[:2])
        elif isinstance(value, bytes) and any(value):
            yield bytes(len(value))
    elif type_ in (BOOL, CHAR):
        yield from {False if type_ == BOOL else ord("a")} - {value}
    elif type_ in FLOATS:
        rounded = [float(f"{value:.0e}"), float(math.trunc(value))] if math.isfinite(value) else []
        others = (as_value_of(each, type_) for each in (0.0, 1.0, -1.0, *rounded))
        yield from (
            each for each in dict.fromkeys(others) if len(repr(each)) < len(repr(value)) or (each == 0 != value)
        )
    else:
        sign, size = -1 if value < 0 else 1, abs(value)
        sizes = (0, 1, 2, size >> size.bit_length() // 2, 1 << max(size.bit_length() - 1, 0), size // 2, size - 1)
        yield from (sign * each for each in dict.fromkeys(sizes) if 0 <= each < size)


def _shorter(whole: Any) -> Iterator[Value]:
    """Yield the sequence without one piece of it: a half, a line, a quarter, and so on."""
    if not whole:
        return
    yield whole[:0]
    if isinstance(whole, str) and len(lines := whole.split("\n")) > 1:
        yield from (line for line in lines[:_MOST_PIECES] if line)
    sizes = [max(len(whole) // count, 1) for count in (2, 4, _MOST_PIECES)] + [1] * (len(whole) <= 3 * _MOST_PIECES)
    for size in dict.fromkeys(sizes):
        yield from (whole[:at] + whole[at + size :] for at in range(0, len(whole), size) if size < len(whole))


def written(value: Value, type_: Type) -> str:
    """Write the literal so that it needs no context for its type, unless it is an Array."""
    if type_.name == "Array":
        return f"[{', '.join(written(each, type_.args[0]) for each in value)}]"
    return standalone(ast.Literal(type_, value))
