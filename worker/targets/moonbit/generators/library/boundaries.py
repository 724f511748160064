"""Values at the edges of each plain type, chosen for what a parameter is used for, such as an index or a radix."""

import re
from dataclasses import dataclass
from functools import lru_cache

from worker.dice import Dice
from worker.targets.moonbit.generators.interfaces.constants import Thresholds
from worker.targets.moonbit.generators.interfaces.functions import LibraryFunction, LibraryParameter
from worker.targets.moonbit.generators.interfaces.numbers import (
    colliding_key,
    edge_bigint,
    edge_float,
    edge_integer,
    edge_vector,
)
from worker.targets.moonbit.generators.library.grammars import GRAMMARS, commands, json_texts
from worker.targets.moonbit.generators.library.grammars.patterns import GROUP_NAMES
from worker.targets.moonbit.ir.numbers import is_character, wrap
from worker.targets.moonbit.ir.types import BIGINT, BOOL, BOUNDS, CHAR, FLOAT, FLOATS, INT64, UNIT, Type
from worker.targets.moonbit.semantics.models.command_lines import COMMAND
from worker.targets.moonbit.semantics.models.contract import Undecided
from worker.targets.moonbit.semantics.models.json_values import JSON
from worker.targets.moonbit.semantics.models.shapes import BYTE_STRINGS, TEXTS, V128, Value, as_units, family

_ALLOCATES = re.compile(
    r".*(make|new|with_size|repeat|resize|reserve|pad_|shl|lsl|shift|samples|gen|bigint|octets|fixedarray|shuffle|render)"
)
_FIRST_TEXTS = {
    "json number": r"@json.parse \(numbers",
    "json": r"@json\.(parse|valid)",
    "decimal": r".*parse_(double|bool)",
    "integer": r".*(parse_|BigInt::from_|strconv)",
    "base64": r".*base64",
    "hex": r"@encoding/hex",
    "regex": r".*Regex",
}
_LATER_TEXTS = {"group name": r".*(::capture|named_group)", "subject": r".*Regex|=~|lexmatch"}
_CHARACTERS = (
    *map(ord, "abzAZ09 _\t\n\r\"\\/'~@[`{é٣中😀"),
    *(0x7F, 0x80, 0x85, 0xA0, 0xFF, 0x7FF, 0x800, 0x2028, 0x1, 0x1F, 0xD7FF, 0xE000, 0xFEFF, 0xFFFF, 0x10000, 0x10FFFF),
)
_ALPHABETS = (
    *("ab", "ab", "abc ", "aA \t\n", "a😀é", "a😀😁", "aB😀", "a,b", "aB中\u0161", '\\"/\x7f\x1f\u2028'),
    # Beside the letters, with a case outside ASCII, and with one half of their surrogate pairs in common.
    *("@AZ[`az{", "aÉéß\u0130\u212a\u0141", "😀\U0001f200\U0001fa00", "a\ufeff\uffff\u00a0"),
)
_SEQUENCES = (
    *(b"a", b"a", b"b", b"\0", b"\x7f", b"\x80", b"\xff", b"\xc3\xa9", b"\xe4\xb8\xad", b"\xf0\x9f\x98\x80"),
    *(b"\xef\xbb\xbf", b"\xc0\x80", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xe4\xb8", b"\x3d\xd8", b"\0\xde"),
    *(
        b"\xff\xfe",
        b"\xfe\xff",
        b"\xd8\x3d\xde\0",
        b"\x3d\xd8\0\xde",
        b"\xe0\x9f\xbf",
        b"\xf0\x8f",
        b"\xf4\x8f\xbf\xbf",
    ),
)
_LONGEST_TEXT = 300


@lru_cache(maxsize=1024)
def purpose_of(function: LibraryFunction, parameter: LibraryParameter) -> str:
    if parameter.type.name in TEXTS:
        purposes = _FIRST_TEXTS if parameter == function.parameters[0] else _LATER_TEXTS
        return next((name for name, names in purposes.items() if re.match(names, function.name)), "any")
    if parameter.type == COMMAND and function.template:
        return "command"
    if function.package == "v128" and parameter.type.name == "Int":
        return "any" if parameter.name == "shift" else "lane"
    if function.package == "quickcheck" and re.fullmatch(r"count|size|max_\w+|\w+_ratio", parameter.name):
        return "few"
    if parameter.name == "indent":
        return "few"
    if function.package == "range":
        return "any"
    if parameter.is_generic or parameter.type.args:
        return "element"
    if parameter.name in ("radix", "base") and parameter.type in BOUNDS:
        return "radix"
    if function.name.endswith("Regex::repeat") and parameter.type in BOUNDS:
        return "repeats"
    is_scalar = not any(family(each.type) or each.type.name in TEXTS for each in function.parameters)
    is_shift = function.bare_name in ("shl", "shr", "lsl", "lsr", "asr") and parameter != function.parameters[0]
    allocates = any(map(_ALLOCATES.match, function.names)) or parameter.name in ("capacity", "size_hint")
    if parameter.type.name == "Int" and (allocates or is_shift) and parameter.name != "self":
        return "size"
    is_position = not is_scalar or parameter.name.endswith("index")
    if parameter.type.name == "Int" and is_position and parameter.name not in ("value", "other"):
        return "position"
    return "size" if parameter.name == "exp" and parameter.type == BIGINT else "any"


@dataclass(frozen=True)
class Boundaries:
    dice: Dice
    thresholds: Thresholds
    scale: int
    """About how long this batch's collections are."""

    def draw(self, type_: Type, purpose: str) -> Value:
        """Draw a value at an edge of its type. Raises Undecided for a type that is not plain."""
        dice = self.dice
        if type_ in BOUNDS or type_ == BIGINT:
            number = self._integer(type_, purpose)
            return number if type_ == BIGINT else wrap(number, type_)
        if type_ in FLOATS:
            return edge_float(dice, self.thresholds, 32 if type_ == FLOAT else 64)
        if type_.name in TEXTS:
            return as_units(self._text(purpose))
        if type_.name in BYTE_STRINGS:
            pieces = dice.pick((_SEQUENCES, _SEQUENCES[:3]))
            return list(b"".join(self._strung(pieces)))
        if type_ == JSON:
            return json_texts.value(dice, self.thresholds, dice.below(4))
        if purpose == "command":
            return commands.command(dice, self.thresholds)
        if type_ == V128:
            return edge_vector(dice)
        if type_ == CHAR:
            return self._character()
        if type_ in (BOOL, UNIT):
            return dice.chance(0.5) if type_ == BOOL else None
        raise Undecided

    def size(self, most: int) -> int:
        return self.thresholds.size_up_to(most, self.dice)

    def _integer(self, type_: Type, purpose: str) -> int:
        dice = self.dice
        match purpose:
            case "element":
                index = dice.below(2 * self.scale) - 1
                return colliding_key(index) if type_ == INT64 else index
            case "few":
                return dice.below(20)
            case "repeats":
                return dice.below(4)
            case "lane":
                return dice.below(dice.pick((1, 2, 4, 16, 32)))
            case "radix":
                return dice.pick((2, 3, 8, 10, 16, 16, 32, 36, 0, dice.between(-1, 37)))
            case "position" | "size":
                far = (-(2**31), 2**31 - 1, 2**31 - 2, 2**30) if purpose == "position" else (-1,)
                near = (*[dice.below(4)] * 4, *[dice.below(self.scale + 2)] * 4, *[self.size(max(self.scale, 64))] * 2)
                return dice.pick((*near, -1, dice.pick(far), dice.pick(far)))
            case _:
                return (edge_bigint if type_ == BIGINT else edge_integer)(dice, self.thresholds)

    def _character(self) -> int:
        dice = self.dice
        named = dice.pick([each for each in self.thresholds.integers if each <= 0x10FFFF] or [0x61])
        common = (dice.pick(_CHARACTERS), dice.between(1, 0x7F), ord(dice.pick("ab😀")))
        code = dice.pick((*common, named, named + dice.pick((1, -1)), dice.below(0x3400)))
        return code if code and is_character(code) else 0xFFFD

    def _text(self, purpose: str) -> str:
        if purpose in GRAMMARS:
            return str(GRAMMARS[purpose](self.dice, self.thresholds))
        if purpose == "group name":
            return self.dice.pick(GROUP_NAMES)
        return "".join(self._strung(self.dice.pick(_ALPHABETS)))

    def _strung(self, pieces: Value) -> list[Value]:
        """Draw a few pieces. Some follow or lead a run that ends where a fast path hands over to a slow one."""
        dice = self.dice
        few = [dice.pick(pieces) for _ in range(dice.pick((0, 1, 1, 2, 2, 3, 5, 9, min(self.scale, 70))))]
        if dice.chance(0.75):
            return few
        run = [pieces[0]] * self.size(min(max(self.scale, 32), _LONGEST_TEXT))
        return dice.pick((run + few[:3], few[:3] + run, run + few[:2] + run))
