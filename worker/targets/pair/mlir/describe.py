"""Say in words what a reduced program computes, from its text."""

import re
from typing import NamedTuple

_DEFINITION = re.compile(r"^\s*(%\w+(?:, %\w+)?) = ([\w.]+)(.*)", re.MULTILINE)
_GLOBAL = re.compile(r"memref\.global (@\w+) .* = dense<(.*)>")
_PRINTED = re.compile(r"vector\.print (%\w+) : (.+)")
_VALUE = re.compile(r"%\w+")
_INDEX_WIDTH = 64
_COMPUTED = "the result of"


class _Definition(NamedTuple):
    operation: str
    rest: str


def printed_operation(text: str) -> str | None:
    """Return words such as "`arith.divsi` of 7 and 2 as `i8`", or None unless it prints one operation's result."""
    defined = {
        name: _Definition(operation, rest)
        for names, operation, rest in _DEFINITION.findall(text)
        for name in names.split(", ")
    }
    printed = _PRINTED.findall(text)
    if len(printed) != 1 or printed[0][0] not in defined or _constant(printed[0][0], defined, text):
        return None
    operation, rest = defined[printed[0][0]]
    if operation.startswith(("func.", "memref.", "scf.if")):
        return None  # What they give is computed elsewhere.
    type_ = rest.rpartition(" : ")[2] if " : " in rest else printed[0][1]
    operands = [_operand(name, type_, defined, text) for name in _VALUE.findall(rest)]
    if operation == "scf.for" and len(operands) > 3:
        start, end, step = operands[1:4]
        is_empty = all(re.fullmatch(r"-?\d+", each) for each in (start, end)) and int(start) >= int(end)
        return f"an `scf.for` from {start} to {end} in steps of {step}" + ", which never runs," * is_empty
    predicate = re.match(r" <?[a-z]+>?(?=[,(])", rest)
    # Beside an operand that is computed, the constants say little.
    operands = [each for each in operands if each.startswith(_COMPUTED)] or operands
    return f"`{operation}{predicate[0] if predicate else ''}` of {' and '.join(operands)} (`{type_}`)"


def _operand(name: str, type_: str, defined: dict[str, _Definition], text: str) -> str:
    if not (constant := _constant(name, defined, text)):
        return f"{_COMPUTED} `{defined[name].operation}`" if name in defined else "a variable"
    width = re.fullmatch(r"i(\d\d?)|index", type_)
    is_smallest = width and constant == str(-(2 ** (int(width[1] or _INDEX_WIDTH) - 1)))
    return "the minimum" if is_smallest else constant


def _constant(name: str, defined: dict[str, _Definition], text: str) -> str:
    """Return the literal that the name stands for, directly or through a global, or ""."""
    operation, rest = defined.get(name, _Definition("", ""))
    if operation == "arith.constant":
        return rest.partition(" : ")[0].strip().removeprefix("dense<").removesuffix(">")
    cell = _VALUE.search(rest) if operation == "memref.load" else None
    source = defined[cell[0]].rest.partition(" : ")[0].strip() if cell and cell[0] in defined else ""
    return str(dict(_GLOBAL.findall(text)).get(source, ""))
