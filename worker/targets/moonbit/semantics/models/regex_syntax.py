"""Translate a regular expression of MoonBit into one of Python.

A malformed pattern raises MustRaise. One on which well-known engines differ, such as `(|a)*`, raises Undecided.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from worker.targets.moonbit.semantics.models.contract import MustRaise, Undecided, known_if

MOST_REPEATS = 256
_WORD = "0-9A-Za-z_"
POSIX_CLASSES = {
    "ascii": "\\x00-\\x7f", "upper": "A-Z", "lower": "a-z", "alpha": "A-Za-z", "alnum": "0-9A-Za-z", "digit": "0-9",
    "xdigit": "0-9A-Fa-f", "blank": " \\t", "space": " \\t-\\r", "word": _WORD,
}  # fmt: skip
_BOUNDARY = f"(?:(?<=[{_WORD}])(?![{_WORD}])|(?<![{_WORD}])(?=[{_WORD}]))"
_ASSERTIONS = {"^": r"\A", "$": r"\Z", r"\b": _BOUNDARY, r"\B": f"(?!{_BOUNDARY})"}
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "f": "\f", "v": "\v"}
_SPECIAL = "^$\\.*+?()[]{}|"
_SHORT_QUANTIFIERS = {"*": (0, None), "+": (1, None), "?": (0, 1)}


@dataclass(frozen=True)
class Group:
    name: str | None
    is_certain: bool = True
    """A group that a later round of a loop may pass by is not: some engines then forget what it held."""


@dataclass(frozen=True)
class Translation:
    python: str
    groups: tuple[Group, ...] = ()
    can_be_empty: bool = False
    is_one_group: bool = False

    def then(self, other: "Translation") -> "Translation":
        return Translation(
            self.python + other.python, self.groups + other.groups, self.can_be_empty and other.can_be_empty
        )

    def otherwise(self, other: "Translation") -> "Translation":
        either = f"(?:{self.python}|{other.python})"
        return Translation(either, self.groups + other.groups, self.can_be_empty or other.can_be_empty)

    def captured(self, name: str | None) -> "Translation":
        return Translation(f"({self.python})", (Group(name), *self.groups), self.can_be_empty, is_one_group=True)

    def repeated(self, least: int, most: int | None, is_greedy: bool) -> "Translation":
        known_if(0 <= least <= (least if most is None else most) <= MOST_REPEATS)
        known_if(not self.can_be_empty or least == most)
        certain = len(self.groups) if most is not None and most <= 1 else int(self.is_one_group)
        groups = (*self.groups[:certain], *(replace(each, is_certain=False) for each in self.groups[certain:]))
        count = f"{{{least},{'' if most is None else most}}}" + "?" * (not is_greedy)
        return Translation(f"(?:{self.python}){count}", groups, self.can_be_empty or least == 0)


def literally(text: str) -> Translation:
    return Translation(re.escape(text), can_be_empty=not text)


@lru_cache(maxsize=1024)
def translated(pattern: str) -> Translation:
    reader = _Reader(pattern)
    whole = reader.alternatives()
    if reader.rest:
        raise MustRaise
    return whole


class _Reader:
    def __init__(self, pattern: str) -> None:
        self.rest = pattern

    def _take(self, expression: str) -> re.Match[str] | None:
        if found := re.match(expression, self.rest, re.DOTALL | re.ASCII):
            self.rest = self.rest[found.end() :]
        return found

    def alternatives(self) -> Translation:
        terms = []
        while self.rest[:1] not in ("", "|", ")"):
            terms.append(self._term())
        first, *others = terms or [literally("")]
        for each in others:
            first = first.then(each)
        return first.otherwise(self.alternatives()) if self._take(r"\|") else first

    def _term(self) -> Translation:
        if assertion := self._take(r"[$^]|\\[bB]"):
            known_if(self.rest[:1] not in ("*", "+", "?", "{"))
            return Translation(_ASSERTIONS[assertion[0]], can_be_empty=True)
        atom = self._atom()
        if short := self._take(r"[*+?]"):
            least, most = _SHORT_QUANTIFIERS[short[0]]
        elif counted := self._take(r"\{(\d{1,4})(,?)(\d{0,4})\}"):
            least = int(counted[1])
            most = int(counted[3]) if counted[3] else None if counted[2] else least
            known_if(counted[2] or not counted[3])
        else:
            return atom
        if most is not None and most < least:
            raise MustRaise
        return atom.repeated(least, most, is_greedy=not self._take(r"\?"))

    def _atom(self) -> Translation:
        if opening := self._take(r"\((\?:|\?i:|\?<([A-Za-z_]\w*)>|(?!\?))"):
            inside = self.alternatives()
            if not self._take(r"\)"):
                raise MustRaise
            if opening[1] in ("?:", "?i:"):
                return replace(inside, python=f"({opening[1]}{inside.python})")
            return inside.captured(opening[2])
        if self._take(r"\."):
            return Translation(".")
        if opening := self._take(r"\[(\^?)"):
            return Translation(f"[{opening[1]}{self._members()}]")
        if self.rest[0] in "*+?":
            raise MustRaise
        return literally(self._character(_SPECIAL))

    def _members(self) -> str:
        """Read a class up to its closing bracket."""
        known_if(self.rest[:1] not in ("]", ":"))
        members = ""
        while not self._take(r"\]"):
            if not self.rest:
                raise MustRaise
            if named := self._take(r"\[:(\w+):\](?!-)"):
                members += known_if(named[1] in POSIX_CLASSES, POSIX_CLASSES.get(named[1]))
                continue
            low = self._character("[]\\-&")
            high = self._character("[]\\-&") if self._take("-") else low
            if high < low:
                raise MustRaise
            members += f"\\U{ord(low):08x}-\\U{ord(high):08x}"
        return members

    def _character(self, special: str) -> str:
        if self.rest in ("", "\\") or self._take(r"\\[dDsSwW]"):
            raise MustRaise
        if coded := self._take(r"\\u([0-9A-Fa-f]{4})|\\u\{([0-9A-Fa-f]{1,6})\}"):
            code = int(coded[1] or coded[2], 16)
            known_if(code < 0xD800 or 0xDFFF < code <= 0x10FFFF)
            return chr(code)
        if escape := self._take(r"\\(.)"):
            return str(_CONTROLS.get(escape[1]) or known_if(escape[1] in _SPECIAL + special.rstrip("&"), escape[1]))
        if self.rest[0] not in special:
            character, self.rest = self.rest[0], self.rest[1:]
            return character
        raise Undecided
