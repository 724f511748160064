"""Strings, as UTF-16 units, and characters."""

import string
import unicodedata
from collections.abc import Callable
from functools import reduce

from worker.targets.moonbit.semantics.models.contract import (
    Breach,
    Models,
    bounded,
    clamped,
    index,
    known_if,
    natural,
    required,
    sign,
    size,
    span,
    valid_radix,
    with_aliases,
)
from worker.targets.moonbit.semantics.models.sequences import first, ordered
from worker.targets.moonbit.semantics.models.shapes import Value, as_characters, as_units, is_well_formed

_BLANK = "\t\n\r "
_LOWER, _UPPER = (
    str.maketrans(*pair) for pair in [(string.ascii_uppercase, string.ascii_lowercase)[::s] for s in (1, -1)]
)
_NAMED_ESCAPES = {"\n": "\\n", "\r": "\\r", "\b": "\\b", "\t": "\\t", "\\": "\\\\"}


def codes(units: str) -> list[int]:
    return [ord(each) for each in as_characters(units)]


def of_codes(items: list[int]) -> str:
    return as_units("".join(map(chr, items)))


def _suffixes(units: str, include_empty: bool = False) -> list[str]:
    characters = as_characters(units)
    return bounded(as_units(characters[at:]) for at in range(len(characters) + include_empty))


def _unbroken(units: str) -> str:
    """Return the text, if it has no half of a surrogate pair. A cut through a pair is outside the contract."""
    required(is_well_formed(units), Breach.TORN)
    return units


def _part(units: str, start: int = 0, end: int | None = None) -> str:
    where = span(units, start, end)
    _unbroken(units[:start])
    return _unbroken(units[where])


def _splits_a_pair(units: str, at: int) -> bool:
    return 0 < at < len(units) and len(as_characters(units[at - 1 : at + 1])) == 1


def _clamped_part(units: str, start: int = 0, end: int | None = None) -> str:
    where = clamped(units, start, end)
    return units[where.start + _splits_a_pair(units, where.start) : where.stop - _splits_a_pair(units, where.stop)]


def _split_at(units: str, at: int) -> tuple[str, str]:
    before = _clamped_part(units, 0, at)
    return before, units[len(before) :]


def _found(at: int) -> int | None:
    return None if at < 0 else at


def _around(cut: Callable[[str, str], tuple[str, str, str]], keep: Callable[[str, str], Value]) -> Value:
    def model(units: str, needle: str) -> Value:
        before, found, after = cut(units, known_if(needle, needle))
        return keep(before, after) if found else None

    return model


def _trimmed(strip: Callable[[str, str], str]) -> Callable[..., str]:
    return lambda units, chars=_BLANK: as_units(strip(as_characters(units), as_characters(chars)))


def padding(units: str, width: int, code: int) -> str:
    """Return one character for each UTF-16 unit that the text lacks."""
    return chr(code) * size(max(width - len(units), 0))


def _documented_padding(units: str, width: int, code: int) -> str:
    """Return the padding, where every release documents the same.

    Older releases document that a width counts characters, so only text where that makes no difference is judged.
    """
    known_if(code < 0x10000 and as_characters(units) == units)
    return padding(units, width, code)


def _offset_of_first(units: str, f: Callable[[int], bool]) -> int | None:
    at = first(at for at, code in enumerate(codes(units)) if f(code))
    return None if at is None else len(of_codes(codes(units)[:at]))


def _count(units: str, start_offset: int = 0, end_offset: int | None = None) -> int:
    return len(codes(_part(units, start_offset, end_offset)))


def _nth_offset(units: str, n: int, start_offset: int = 0, end_offset: int | None = None) -> int | None:
    inside = codes(_part(units, start_offset, end_offset))
    return start_offset + len(of_codes(inside[:n])) if -len(inside) <= n < len(inside) else None


def _escaped(units: str, quote: bool = True) -> str:
    named = _NAMED_ESCAPES | {'"': '\\"'}
    body = "".join(named.get(each) or (f"\\u{{{ord(each):02x}}}" if each < " " else each) for each in units)
    return f'"{body}"' if quote else body


def _split(units: str, separator: str) -> list[str]:
    return units.split(separator) if separator else [of_codes([each]) for each in codes(units)]


STRINGS: Models = with_aliases(
    {
        "length": lambda a: len(a),
        "char_length": _count,
        "char_length_eq": lambda a, n, **offsets: _count(a, **offsets) == natural(n),
        "char_length_ge": lambda a, n, **offsets: _count(a, **offsets) >= natural(n),
        "offset_of_nth_char": _nth_offset,
        "is_empty": lambda a: not a,
        "is_blank": lambda a: not a.strip(_BLANK),
        "at": lambda a, at: ord(a[index(a, at)]),
        "get_char": lambda a, at: codes(_part(a, at))[0] if 0 <= at < len(a) and not _splits_a_pair(a, at) else None,
        "unsafe_char_at": lambda a, at: codes(_part(a, index(a, at)))[0],
        "make": lambda n, code: of_codes([code]) * size(n),
        "from_array": of_codes,
        "to_array": codes,
        "iter2": lambda a: list(enumerate(codes(a))),
        "rev_iter": lambda a: codes(a)[::-1],
        "rev": lambda a: of_codes(codes(a)[::-1]),
        "to_owned": lambda a: a,
        "to_bytes": lambda a: list(a.encode("utf-16-le", "surrogatepass")),
        "view": lambda a, start_offset=0, end_offset=None: _part(a, start_offset, end_offset),
        "sub": _part,
        "clamped_view": _clamped_part,
        "split_at": _split_at,
        "get": lambda a, at: ord(a[at]) if 0 <= at < len(a) else None,
        "code_units": lambda a: list(map(ord, a)),
        "contains_code_unit": lambda a, unit: chr(unit) in a,
        "all": lambda a, f: all(map(f, codes(a))),
        "any": lambda a, f: any(map(f, codes(a))),
        "suffixes": _suffixes,
        "find": lambda a, b: _found(a.find(b)),
        "rev_find": lambda a, b: _found(a.rfind(b)),
        "find_by": _offset_of_first,
        "contains": lambda a, b: b in a,
        "contains_char": lambda a, code: code in codes(a),
        "contains_any": lambda a, chars: not set(codes(a)).isdisjoint(codes(chars)),
        "has_prefix": lambda a, b: a.startswith(b),
        "has_suffix": lambda a, b: a.endswith(b),
        "strip_prefix": lambda a, b: a.removeprefix(b) if a.startswith(b) else None,
        "strip_suffix": lambda a, b: a.removesuffix(b) if a.endswith(b) else None,
        "trim": _trimmed(str.strip),
        "trim_start": _trimmed(str.lstrip),
        "trim_end": _trimmed(str.rstrip),
        "pad_start": lambda a, width, code: _documented_padding(a, width, code) + a,
        "pad_end": lambda a, width, code: a + _documented_padding(a, width, code),
        "repeat": lambda a, n: a * size(n),
        "split": _split,
        "escape": _escaped,
        "split_once": _around(str.partition, lambda *both: both),
        "rev_split_once": _around(str.rpartition, lambda *both: both),
        "before": _around(str.partition, lambda before, _: before),
        "after": _around(str.partition, lambda _, after: after),
        "rev_before": _around(str.rpartition, lambda before, _: before),
        "rev_after": _around(str.rpartition, lambda _, after: after),
        "replace": lambda a, old, new: a.replace(old, new, 1),
        "replace_all": lambda a, old, new: as_units(as_characters(a).replace(as_characters(old), as_characters(new))),
        "to_lower": lambda a: a.translate(_LOWER),
        "to_upper": lambda a: a.translate(_UPPER),
        "fold": lambda a, f, init: reduce(f, codes(a), init),
        "rev_fold": lambda a, f, init: reduce(f, codes(a)[::-1], init),
        "add": lambda a, b: a + b,
        "equal": lambda a, b: a == b,
        "compare": lambda a, b: ordered((len(a), a), (len(b), b)),
        "lexical_compare": sign,
        "compare_ignore_ascii_case": lambda a, b: sign(a.translate(_LOWER), b.translate(_LOWER)),
        "equal_ignore_ascii_case": lambda a, b: a.translate(_LOWER) == b.translate(_LOWER),
    },
    to_owned="to_string to_string_view",
    at="unsafe_get unsafe_charcode_at",
    from_array="from_iter",
    to_array="iter",
    sub="substring unsafe_substring get_view exact_view",
    equal="equal_to_string",
    trim="trim_space",
)


def _among(characters: str) -> Callable[[int], bool]:
    return lambda code: chr(code) in characters


def _category(code: int) -> str:
    """Return the character's general category. One that Python does not know may be in a later Unicode."""
    category = unicodedata.category(chr(code))
    known_if(category != "Cn")
    return category


def _is_printable(code: int) -> bool:
    known_if(_category(code) != "Zs")
    return _category(code)[0] not in "CZ"


def _escaped_character(code: int, quote: bool = True) -> str:
    named = _NAMED_ESCAPES | {"'": "\\'"}
    body = named.get(chr(code)) or known_if(_is_printable(code), of_codes([code]))
    return f"'{body}'" if quote else body


CHARACTERS: Models = {
    "is_numeric": lambda code: _category(code).startswith("N"),
    "is_printable": _is_printable,
    "escape": _escaped_character,
    "to_string": lambda code: of_codes([code]),
    "is_ascii": lambda code: code < 0x80,
    "is_ascii_alphabetic": _among(string.ascii_letters),
    "is_ascii_control": lambda code: code < 0x20 or code == 0x7F,
    "is_ascii_digit": _among(string.digits),
    "is_ascii_graphic": lambda code: 0x20 < code < 0x7F,
    "is_ascii_hexdigit": _among(string.hexdigits),
    "is_ascii_lowercase": _among(string.ascii_lowercase),
    "is_ascii_uppercase": _among(string.ascii_uppercase),
    "is_ascii_octdigit": _among(string.octdigits),
    "is_ascii_punctuation": _among(string.punctuation),
    "is_ascii_whitespace": lambda code: known_if(code != 0x0B, chr(code) in string.whitespace),
    "is_control": lambda code: unicodedata.category(chr(code)) == "Cc",
    "is_whitespace": lambda code: chr(code).isspace() and not 0x1C <= code <= 0x1F,
    "is_digit": lambda code, radix: (
        chr(code).translate(_LOWER) in (string.digits + string.ascii_lowercase)[: valid_radix(radix)]
    ),
    "to_ascii_lowercase": lambda code: _LOWER.get(code, code),
    "to_ascii_uppercase": lambda code: _UPPER.get(code, code),
    "utf16_len": lambda code: 1 + (code > 0xFFFF),
    "is_bmp": lambda code: code <= 0xFFFF,
    "to_int": lambda code: code,
    "to_uint": lambda code: code,
    "from_int": lambda code: known_if(0 <= code < 0xD800, code),
}

# A StringBuilder is the list of the texts that it was given.
BUILDERS: Models = with_aliases(
    {
        "StringBuilder": lambda size_hint=0: known_if(size_hint >= 0, []),
        "write_string": lambda a, units: a.append(units),
        "write_char": lambda a, code: a.append(of_codes([code])),
        "write_iter": lambda a, items: a.append(of_codes(items)),
        "write_substring": lambda a, units, start, count: a.append(_part(units, start, start + natural(count))),
        "write_object": lambda a, number: a.append(str(known_if(type(number) is int, number))),
        "to_string": lambda a: "".join(a),
        "is_empty": lambda a: not any(a),
        "reset": lambda a: a.clear(),
    },
    StringBuilder="new",
    write_string="write_view write_stringview",
)
OF_PACKAGES: Models = {"@string.from_array": of_codes}
