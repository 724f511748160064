"""The literals in a package's own tests, documentation and source. They show what its functions accept."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from worker.targets.moonbit.generators.interfaces.constants import number_of
from worker.targets.moonbit.syntax import Bracketed, Item, Token
from worker.targets.moonbit.syntax.statements import levels, parse, parts, word, words

Constant = int | float | str | bytes
Example = dict[int | str, Constant]
"""The literal arguments of one call: by their labels, or by their places counted from the last positional one."""

_LONGEST_TEXT = 400
_MOST_OF_A_FILE = 100_000
_EXAMPLE_LINE = re.compile(r"^[ \t]*///(?!\|)", re.MULTILINE)
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]+)\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "0": "\0"}


@dataclass
class Examples:
    calls: dict[str, list[Example]] = field(default_factory=lambda: defaultdict(list))
    """By the function's bare name, and also by `Type::name` where the call spells that."""
    texts: list[str] = field(default_factory=list)
    byte_strings: list[bytes] = field(default_factory=list)


def examples_in(files: Iterable[str]) -> Examples:
    found, constants = Examples(), dict[Constant, None]()
    for text in files:
        for items in levels(parse(_EXAMPLE_LINE.sub("", text[:_MOST_OF_A_FILE]))):
            _read_level(items, found, constants)
    found.texts = [each for each in constants if isinstance(each, str)]
    found.byte_strings = [each for each in constants if isinstance(each, bytes)]
    return found


def _read_level(items: Sequence[Item], found: Examples, constants: dict[Constant, None]) -> None:
    lines: list[str] = []
    for at, item in enumerate(items):
        before = words(items[max(at - 3, 0) : at])
        if isinstance(item, Bracketed):
            if word(item) == "()" and before and before[-1].isidentifier() and (example := _example(item)):
                found.calls[before[-1]].append(example)
                if before[1:2] == ["::"]:
                    found.calls["".join(before)].append(example)
        elif item.text.startswith("#|"):
            lines.append(item.text[2:])
            if at + 2 >= len(items) or not word(items[at + 2]).startswith("#|"):
                constants["\n".join(lines)[:_LONGEST_TEXT]], lines = None, []
        elif item.kind in ("string", "bytes") and before[-1:] != ["test"] and (value := _constant([item])) is not None:
            constants[value] = None


def _example(arguments: Bracketed) -> Example:
    runs = parts(arguments.items)
    labelled: dict[int | str, Sequence[Item]] = {word(run[0]): run[2:] for run in runs if words(run[1:2]) == ["="]}
    positional = [run for run in runs if words(run[1:2]) != ["="]]
    every = labelled | dict[int | str, Sequence[Item]](enumerate(reversed(positional)))
    return {place: value for place, run in every.items() if (value := _constant(run)) is not None}


def _constant(run: Sequence[Item]) -> Constant | None:
    match run:
        case [Token(text="-"), Token(kind="number") as number]:
            value = number_of(number.text)
            return None if value is None else -value
        case [Token(kind="number", text=text)]:
            return number_of(text)
        case [Token(kind="string", text=text)] if re.fullmatch(r'".*"', text) and len(text) <= _LONGEST_TEXT:
            return _unescaped(text[1:-1])
        case [Token(kind="bytes", text=text)] if len(text) <= 4 * _LONGEST_TEXT:
            return _unescaped(text[2:-1]).encode("latin-1", "replace")
        case _:
            return None


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if escape[4]:
            return _ESCAPED.get(escape[4], escape[4])
        code = int(escape[1] or escape[2] or escape[3], 16)
        return chr(code) if code < 0xD800 or 0xE000 <= code < 0x110000 else ""

    return _ESCAPE.sub(character, text)
