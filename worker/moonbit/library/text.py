"""String and Bytes. A String's positions count UTF-16 units, and none here splits a surrogate pair."""

import operator
from collections.abc import Callable
from functools import partial

from worker.moonbit.build import INDEX
from worker.moonbit.library.table import define
from worker.moonbit.types import BOOL, BYTE, BYTES, BYTES_VIEW, CHAR, INT, STRING, STRING_VIEW, UINT16, of
from worker.moonbit.values import Data, Items, Undefined, Value, at, count, elements, optional, require, utf16

_string = partial(define, "string-library")
_bytes = partial(define, "bytes")
_BLANKS = "\t\n\r "
_POSITION = of("Option", INT)


def _substring(text: str, start: int, end: int) -> str:
    require(0 <= start <= end <= len(utf16(text)), "a slice out of bounds")
    encoded = text.encode("utf-16-be")
    try:
        return [part.decode("utf-16-be") for part in (encoded[: 2 * start], encoded[2 * start : 2 * end])][1]
    except UnicodeDecodeError:
        raise Undefined("a slice through a surrogate pair") from None


def _subbytes(content: bytes, start: int, end: int) -> bytes:
    require(0 <= start <= end <= len(content), "a slice out of bounds")
    return content[start:end]


def _character_at(text: str, position: int) -> Data:
    starts = {len(utf16(text[:index])): ord(character) for index, character in enumerate(text)}
    return optional(starts.get(position))


def _found(search: Callable[[Value, Value], int], whole: str | bytes, part: str | bytes) -> Data:
    if (index := search(whole, part)) < 0:
        return optional(None)
    return optional(len(utf16(whole[:index])) if isinstance(whole, str) else index)


def _pieces(text: str, separator: str) -> Items:
    require(text and separator, "splitting nothing, or by nothing")
    return Items(list(text.split(separator)))


def _ascii_case(convert: Callable[[bytes], bytes], text: str) -> str:
    require(text.isascii(), "the case of a letter that is not ASCII")
    return convert(text.encode()).decode()


def _define_strings() -> None:
    define("string", "{0} + {1}", [STRING, STRING], STRING, operator.add)
    define("string", INDEX, [STRING, INT], UINT16, lambda text, i: at(utf16(text), i), takes_positions=True)
    for type_ in (STRING, STRING_VIEW):
        define("string", "{0}.length()", [type_], INT, lambda text: len(utf16(text)))
        define("views", "{0}[:]", [type_], STRING_VIEW, str)
        define(
            "views",
            "{0}.view(start_offset={1}, end_offset={2})",
            [type_, INT, INT],
            STRING_VIEW,
            _substring,
            takes_positions=True,
        )
        _string("{0}.char_length()", [type_], INT, len)
        _string("{0}.get_char({1})", [type_, INT], of("Option", CHAR), _character_at, takes_positions=True)
        _string("{0}.to_array()", [type_], of("Array", CHAR), lambda text: Items(elements(text)))
        _string("{0}.rev()", [type_], STRING, lambda text: text[::-1])
        _string("{0}.contains({1})", [type_, STRING], BOOL, operator.contains)
        _string("{0}.contains_char({1})", [type_, CHAR], BOOL, lambda text, code: chr(code) in text)
        _string("{0}.has_prefix({1})", [type_, STRING], BOOL, str.startswith)
        _string("{0}.has_suffix({1})", [type_, STRING], BOOL, str.endswith)
        _string("{0}.find({1})", [type_, STRING], _POSITION, partial(_found, str.find))
        _string("{0}.rev_find({1})", [type_, STRING], _POSITION, partial(_found, str.rfind))
        _string("{0}.trim()", [type_], STRING_VIEW, lambda text: text.strip(_BLANKS))
        _string("{0}.trim_start(chars={1})", [type_, STRING], STRING_VIEW, str.lstrip)
        _string("{0}.trim_end(chars={1})", [type_, STRING], STRING_VIEW, str.rstrip)
        _string(
            "{0}.replace(old={1}, new={2})", [type_, STRING, STRING], type_, lambda t, old, new: t.replace(old, new, 1)
        )
        _string("{0}.replace_all(old={1}, new={2})", [type_, STRING, STRING], type_, str.replace)
        _string("{0}.to_upper()", [type_], type_, partial(_ascii_case, bytes.upper))
        _string("{0}.to_lower()", [type_], type_, partial(_ascii_case, bytes.lower))
        _string("{0}.repeat({1})", [type_, INT], type_, lambda text, times: text * count(times), takes_positions=True)
        _string("{0}.split({1}).to_array()", [type_, STRING], of("Array", STRING_VIEW), _pieces)
        for name, pad in (("pad_start", str.rjust), ("pad_end", str.ljust)):
            _string(
                f"{{0}}.{name}({{1}}, {{2}})", [type_, INT, CHAR], STRING, partial(_padded, pad), takes_positions=True
            )
    define("views", "{0}.to_string()", [STRING_VIEW], STRING, str)
    _string("String::make({0}, {1})", [INT, CHAR], STRING, lambda n, code: chr(code) * count(n), takes_positions=True)
    _string("String::from_array({0})", [of("Array", CHAR)], STRING, lambda codes: "".join(map(chr, codes.values)))


def _padded(pad: Callable[[str, int, str], str], text: str, width: int, code: int) -> str:
    return pad(text, count(width), chr(code))


def _define_bytes() -> None:
    _bytes("{0} + {1}", [BYTES, BYTES], BYTES, operator.add)
    _bytes("{0}.repeat({1})", [BYTES, INT], BYTES, lambda content, times: content * count(times), takes_positions=True)
    _bytes("Bytes::make({0}, {1})", [INT, BYTE], BYTES, lambda n, byte: bytes([byte]) * count(n), takes_positions=True)
    _bytes("Bytes::from_array({0})", [of("Array", BYTE)], BYTES, lambda array: bytes(array.values))
    for type_ in (BYTES, BYTES_VIEW):
        define("views", "{0}[:]", [type_], BYTES_VIEW, bytes)
        define("views", "{0}[{1}:{2}]", [type_, INT, INT], BYTES_VIEW, _subbytes, takes_positions=True)
        _bytes("{0}.length()", [type_], INT, len)
        _bytes(INDEX, [type_, INT], BYTE, at, takes_positions=True)
        _bytes("{0}.get({1})", [type_, INT], of("Option", BYTE), _byte_at, takes_positions=True)
        _bytes("{0}.has_prefix({1})", [type_, BYTES], BOOL, bytes.startswith)
        _bytes("{0}.has_suffix({1})", [type_, BYTES], BOOL, bytes.endswith)
        _bytes("{0}.find({1})", [type_, BYTES], _POSITION, partial(_found, bytes.find))
        _bytes("{0}.rev_find({1})", [type_, BYTES], _POSITION, partial(_found, bytes.rfind))
        for array in ("Array", "FixedArray"):
            _bytes(f"{{0}}.to_{array.lower()}()", [type_], of(array, BYTE), lambda content: Items(list(content)))


def _byte_at(content: bytes, index: int) -> Data:
    return optional(content[index] if 0 <= index < len(content) else None)


def define_all() -> None:
    _define_strings()
    _define_bytes()
