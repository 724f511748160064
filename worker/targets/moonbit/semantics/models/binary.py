"""Numbers and text as bytes."""

import base64
import re
import string
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Literal

from worker.targets.moonbit.semantics.models.contract import Models, MustRaise, Undecided, known_if, natural, span
from worker.targets.moonbit.semantics.models.floats import bytes_of, from_bits
from worker.targets.moonbit.semantics.models.sequences import Items, blit
from worker.targets.moonbit.semantics.models.shapes import as_characters, as_units
from worker.targets.moonbit.semantics.models.text import of_codes

_WIDTHS = {"int16": 2, "uint16": 2, "int": 4, "uint": 4, "uint32": 4, "int64": 8, "uint64": 8}
_ORDERS: dict[str, Literal["big", "little"]] = {"be": "big", "le": "little"}
_ENCODINGS = {"utf8": "utf-8", "utf16le": "utf-16-le", "utf16be": "utf-16-be"}
_BYTE_ORDER_MARK = "\ufeff"
_BASE64 = re.compile(r"(?:D{4})*(?:D{2}(?:==)?|D{3}=?)?".replace("D", "[A-Za-z0-9+/]"))


def _put(items: Items, at: int, content: bytes) -> int:
    blit(list(content), 0, items, at, len(content))
    return len(content)


def _encoded(units: str, encoding: str) -> bytes:
    return as_characters(units).encode(encoding)


def _of_width(name: str, width: int, suffix: str, order: Literal["big", "little"]) -> Models:
    def written(number: int) -> bytes:
        return (number % (1 << 8 * width)).to_bytes(width, order)

    return {
        f"write_{name}_{suffix}": lambda a, number: a.extend(written(number)),
        f"unsafe_write_{name}_{suffix}": lambda a, at, number: _put(a, at, written(number)),
        f"to_{name}_{suffix}": lambda a: known_if(len(a) == width, int.from_bytes(a, order)),
    }


def _of_floats(name: str, bits: int, suffix: str) -> Models:
    step = 1 if suffix == "be" else -1
    return {
        f"write_{name}_{suffix}": lambda a, number: a.extend(bytes_of(number, bits)[::step]),
        f"to_{name}_{suffix}": lambda a: known_if(8 * len(a) == bits) or from_bits(int.from_bytes(a[::step]), bits),
    }


def _of_encoding(name: str, encoding: str) -> Models:
    return {
        f"write_char_{name}": lambda a, code: a.extend(_encoded(of_codes([code]), encoding)),
        f"write_string_{name}": lambda a, units: a.extend(_encoded(units, encoding)),
        f"set_{name}_char": lambda a, at, code: _put(a, at, _encoded(of_codes([code]), encoding)),
    }


def _write_signed_leb128(items: Items, number: int) -> None:
    groups = next(n for n in count(1) if -(1 << 7 * n - 1) <= number < 1 << 7 * n - 1)
    items.extend((number >> 7 * at) & 0x7F | (0x80 if at < groups - 1 else 0) for at in range(groups))


def _blit_from_string(items: Items, at: int, units: str, start: int, length: int) -> None:
    _put(items, at, units[span(units, start, start + natural(length))].encode("utf-16-le", "surrogatepass"))


def _as_utf16(items: Items) -> str:
    known_if(len(items) % 2 == 0 and all(each < 0xD8 for each in items[1::2]))
    return bytes(items).decode("utf-16-le")


_PARTS: list[Models] = [
    *(_of_width(*sized, *ordered) for sized in _WIDTHS.items() for ordered in _ORDERS.items()),
    *(_of_floats(name, bits, suffix) for name, bits in (("float", 32), ("double", 64)) for suffix in _ORDERS),
    *(_of_encoding(*named) for named in _ENCODINGS.items()),
]
MODELS: Models = {name: model for part in _PARTS for name, model in part.items()} | {
    "write_leb128": _write_signed_leb128,
    "blit_from_bytes": lambda a, at, source, source_at, n: blit(source, source_at, a, at, n),
    "blit_from_bytesview": lambda a, at, source: _put(a, at, bytes(source)),
    "blit_from_string": _blit_from_string,
    "from_fixedarray": lambda a, len=None: a[span(a, 0, len)],
    "of_string": lambda units: list(_encoded(units, "utf-16-le")),
    "to_fixedarray": lambda a: list(a),
    "to_unchecked_string": _as_utf16,
    "Buffer::to_string": _as_utf16,
    "Buffer::write_utf8": lambda a, number: a.extend(str(number).encode()),
    "Buffer::view": lambda a: list(a),
}


def _in_order(encoding: str, endianness: str) -> str:
    return encoding.replace("-le", "-be") if endianness == "Big" else encoding


def _decoded(encoding: str, errors: str, items: Items, ignore_bom: bool = False, endianness: str = "Little") -> str:
    try:
        text = bytes(items).decode(_in_order(encoding, endianness), errors)
    except UnicodeDecodeError:
        raise MustRaise from None
    # How many marks stand for a bad sequence is fixed only for UTF-8 and ASCII.
    known_if("utf-16" not in encoding or "\ufffd" not in text)
    return as_units(text.removeprefix(_BYTE_ORDER_MARK * ignore_bom))


def _encoder(encoding: str) -> Callable[..., Items]:
    def encode(units: str, bom: bool = False, endianness: str = "Little") -> Items:
        known_if(encoding != "ascii" or units.isascii())
        return list(_encoded(_BYTE_ORDER_MARK * bom + units, _in_order(encoding, endianness)))

    return encode


def _from_base64(units: str, ignore_whitespace: bool = False) -> Items:
    text = re.sub(r"[ \t\r\n]", "", units) if ignore_whitespace else units
    if not _BASE64.fullmatch(text):
        raise MustRaise
    content = base64.b64decode(text + "==")
    # The documentation does not say whether the unused bits of the last digit must be 0.
    return list(known_if(base64.b64encode(content).decode().startswith(text), content))


def _from_sound_base64(units: str, ignore_whitespace: bool = False) -> Items:
    try:
        return _from_base64(units, ignore_whitespace)
    except MustRaise:
        raise Undecided from None


def _from_hex(units: str) -> Items:
    if len(units) % 2 or not set(units) <= set(string.hexdigits):
        raise MustRaise
    return list(bytes.fromhex(units))


CODECS: Models = {
    **{
        f"@encoding/{package}.{name}": model
        for package, encoding in (("utf8", "utf-8"), ("utf16", "utf-16-le"), ("ascii", "ascii"))
        for name, model in (
            ("encode", _encoder(encoding)),
            ("decode", partial(_decoded, encoding, "strict")),
            ("decode_lossy", partial(_decoded, encoding, "replace")),
        )
    },
    "@encoding/base64.encode": lambda a, padding=True: (
        base64.b64encode(bytes(a)).decode().rstrip("" if padding else "=")
    ),
    "@encoding/base64.decode": _from_base64,
    "@encoding/base64.decode_lossy": _from_sound_base64,
    "@encoding/hex.encode": lambda a: bytes(a).hex(),
    "@encoding/hex.decode": _from_hex,
    "@buffer.new": lambda size_hint=0: known_if(size_hint >= 0, []),
    **{f"@buffer.from_{name}": lambda a: list(a) for name in ("array", "bytes", "iter")},
}
