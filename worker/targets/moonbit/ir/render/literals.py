"""How each kind of literal is spelled."""

import math

from worker.targets.moonbit.ir.ast import Literal
from worker.targets.moonbit.ir.numbers import to_float32
from worker.targets.moonbit.ir.types import BIGINT, BYTE, CHAR, FLOAT, INT16, INT64, UINT, UINT16, UINT64

NEEDS_CONTEXT = (INT16, UINT16, FLOAT)
"""These have no suffix, so their type must come from elsewhere."""

_SUFFIXES = {UINT: "U", INT64: "L", UINT64: "UL", BIGINT: "N"}
_NEGATIVE_ZERO = {"Double": "(1UL << 63).reinterpret_as_double()", "Float": "Float::reinterpret_from_uint(1U << 31)"}
_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\b": "\\b", "\\": "\\\\"}


def literal(node: Literal) -> str:
    value, is_escaped = node.value, node.spelling == "escaped"
    match value:
        case None:
            return "()"
        case bool():
            return str(value).lower()
        case int() if node.type == CHAR:
            return "'" + characters(chr(value), "'", is_escaped) + "'"
        case int() if node.type == BYTE:
            return "b'" + _bytes(bytes([value]), is_escaped) + "'"
        case int():
            return (hex(value) if is_escaped else str(value)) + _SUFFIXES.get(node.type, "")
        case float():
            digits, _, exponent = repr(_shortest(value) if is_escaped and node.type == FLOAT else value).partition("e")
            return (digits if "." in digits else f"{digits}.0") + (f"e{int(exponent)}" if exponent else "")
        case str():
            return '"' + characters(value, '"', is_escaped) + '"'
        case bytes():
            return f'b"{_bytes(value, is_escaped)}"'


def standalone(node: Literal) -> str:
    """Write any scalar so that it needs no context for its type. That includes the floats that have no literal."""
    value = node.value
    if isinstance(value, float) and not math.isfinite(value):
        name = "not_a_number" if math.isnan(value) else "infinity" if value > 0 else "neg_infinity"
        return f"@{node.type.name.lower()}.{name}"
    if isinstance(value, float) and value == 0 and math.copysign(1, value) < 0:
        return _NEGATIVE_ZERO[node.type.name]
    return f"({literal(node)} : {node.type.name})" if node.type in NEEDS_CONTEXT else literal(node)


def _shortest(single: float) -> float:
    """Return the decimal of the fewest digits that rounds to this Float."""
    return next(short for digits in range(1, 18) if to_float32(short := float(f"{single:.{digits}g}")) == single)


def characters(text: str, quote: str, is_escaped: bool = False) -> str:
    return "".join(_character(character, quote, is_escaped) for character in text)


def _character(character: str, quote: str, is_escaped: bool) -> str:
    code = ord(character)
    # By range, not by `isprintable`, which changes with Python's Unicode tables.
    is_plain = 0x20 <= code < 0x7F or 0xA1 <= code < 0x2000 or 0x3000 < code < 0xD800 or 0x10000 <= code < 0x30000
    if is_escaped or not (is_plain or character in _ESCAPES):
        return f"\\u{{{code:x}}}"
    return f"\\{quote}" if character == quote else _ESCAPES.get(character, character)


def _bytes(content: bytes, is_escaped: bool) -> str:
    return "".join(chr(b) if b < 128 and chr(b).isalnum() and not is_escaped else f"\\x{b:02x}" for b in content)
