"""Say in words what a generator's law asks of the library, since the law's test code is hard to read."""

import re
from typing import NamedTuple


class LawInWords(NamedTuple):
    trigger: str
    breach: str
    """What a wrong result means."""


LAWS = {
    r"(.+)::shrink_law": (r"shrinking a `\1` for QuickCheck", "offers the same value as a simpler one"),
    r"(.+)::(\w+)_round_trip": (r"writing a `\1` as \2 and reading it back", "changes it"),
    r"StringView::rev_iter_law": ("`StringView::rev_iter`", "does not give the characters of `iter` in reverse"),
    r"@json\.parse_error_law": ("`@json.parse`", "reports an invalid character that is not in its input"),
    r"@diff\.Diff::group_law": ("`@diff.Diff::group`", "gives a hunk that holds no change"),
    r"@diff\.Diff::(myers|patience|cutoff|levenshtein)_law": (
        r"`@diff` (\1)", "gives edits that do not turn the old sequence into the new",
    ),
    r"(@random\.Rand::\w+|@quickcheck\.\w+_range)_law": (r"`\1`", "gives a value outside the range asked for"),
    r"@quickcheck\.frequency \(weights\)": ("`@quickcheck.frequency`", "never picks the choice of the greatest weight"),
    r"maps \(a callback that adds keys\)": ("adding keys to a map from its own callback", "corrupts the map"),
    r"(\w+) \(one call for each element\)": (r"`\1` of a collection", "calls its callback twice for some element"),
    r"until \(a range of one number\)": ("`x.until(x, inclusive=true)`", "gives more than one number"),
    r"Iter \(size hints\)": ("using an `Iter` that was made with a `size_hint`", "gives other items than without it"),
    r"(.+)::compare \(extreme results\)": (
        r"comparing `\1`s of a type whose `compare` returns the smallest or largest `Int`", "gives the wrong order",
    ),
    r"derive\(ToJson\) \((.+)\)": (r"`derive(ToJson)` (\1)", "does not write the new name"),
    r"@argparse\.parse \(a global count\)": (
        "a global `Count` flag in an `@argparse` command with subcommands", "is counted wrongly",
    ),
    r"@argparse\.parse \(a negated flag beside hyphen values\)": (
        "a `--no-` flag in an `@argparse` command whose positional argument allows hyphens", "is parsed wrongly",
    ),
}  # fmt: skip
"""The keys match the names that the library's generator gives to what it tests."""

_INPUT = re.compile(r"^  let \w+ = ([^\n{`]+)$", re.MULTILINE)
_REGEX = re.compile(r'(?:\bre|Regex(?:::\w+)?\()("(?:[^"\\`\n]|\\.)*")')
_STRING = re.compile(r'("(?:[^"\\`\n]|\\.)*")(\.view\()?')


def law_in_words(subject: str) -> LawInWords | None:
    for name, words in LAWS.items():
        if found := re.fullmatch(name, subject):
            return LawInWords(*map(found.expand, words))
    return None


def inputs_of(text: str) -> list[str]:
    """Return the values that a law's program starts from."""
    return list(dict.fromkeys(f"`{each}`" for each in _INPUT.findall(text) if each.isprintable()))


def mismatched_regex(text: str) -> str:
    """Return words that name the program's one regular expression and the text that it is tried on, or ""."""
    patterns, searched = _REGEX.findall(text), _STRING.search(_REGEX.sub("", text))
    if len(patterns) != 1 or not searched or not (patterns[0] + searched[1]).isprintable():
        return ""
    return f"the regex `{patterns[0]}` is matched wrongly against {'a view of ' * bool(searched[2])}`{searched[1]}`"
