"""Probes of the regular expressions that the compiler turns into code, judged by Python's own.

Nothing that can match the empty text is repeated, since engines differ there.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from worker.targets.moonbit.generators.routes.choices import Choices
from worker.targets.moonbit.generators.routes.probes import Draft

_ATOMS = {
    "a": "a", ".": ".", "b": "b", "[^a]": "[^a]", "^": r"\A", "$": r"\Z", "[ab]": "[ab]", "A": "A", "😀": "😀",
    "[a-z]": "[a-z]", "[^😀]": "[^😀]", "[[:upper:]]": "[A-Z]", "[^[:digit:]]": "[^0-9]", r"\n": r"\n", "é": "é",
    r"\u0061": "a", r"\u{1F600}": "😀", r"[\u{61}-c]": "[a-c]", r"[a\-z]": r"[a\-z]", "[😀-😂]": "[😀-😂]",
    r"[^\u{0}-a]": r"[^\x00-a]", "[[:word:]]": r"\w", "[[:space:]é]": r"[\sé]",
    r"(?:\uD83Dz)": "z", r"(?:z\uDE00)": "z",
}  # fmt: skip
"""Each atom, with Python's spelling. No subject has a `z`, so it is left open what half of a surrogate pair matches."""
_GREEDY = ("", "?", "*", "+", "{2}", "{0,2}", "{2,}", "{0}")
_LAZY = ("??", "*?", "+?", "{1,2}?")
_SUBJECTS = (
    "", "a", "😀", "b", "A", "ab", "aa", "ba", "aab", "abab", "aaab", "bba", "a😀", "😀b", "aB", "a\n", "é", "a1b",
)  # fmt: skip
_THEMES = (
    (("a", "b", "[ab]"), ("aab", "abab", "aaab", "bba")),
    (("^", "$", "a"), ("", "a")),
    ((".", "[^a]", "😀", "[^😀]"), ("😀", "a😀", "😀b")),
    (("a", "A", "[^a]", "[[:upper:]]"), ("a", "A", "aB")),
)
"""Atoms, with the subjects that put them to the test."""
_FLAGS = re.DOTALL | re.ASCII


@dataclass(frozen=True)
class _Regex:
    moonbit: str
    python: str
    may_be_empty: bool


def regex_match(choices: Choices, draft: Draft) -> tuple[str, Sequence[str]]:
    atoms, subjects = choices.mood(_THEMES)
    subject = choices.pick("subject", _SUBJECTS, often=subjects)
    written = '"' + subject.replace("\n", "\\n") + '"'
    if choices.chance("view", 0.2):
        written = f'"b{written[1:-1]}a"[1:{1 + _length(subject)}]'
    way = choices.pick("way", ("test", "around", "capture", "first arm", "longest arm"), plain=0.4)
    quantifiers = _GREEDY if way == "longest arm" else (*_GREEDY, *_LAZY)
    first = _regex(choices.part("first", "regex"), atoms, quantifiers)
    found = re.search(first.python, subject, _FLAGS)
    if way == "test":
        return f'println({written} =~ re"{first.moonbit}")', [str(bool(found)).lower()]
    if way == "around":
        test = f'{written} =~ (re"{first.moonbit}", before~, after~)'
        return _measured(test, ("before", "after"), found and (subject[: found.start()], subject[found.end() :]))
    second = _regex(choices.part("first", "regex").part("next", "regex"), atoms, quantifiers)
    if way == "capture":
        both = re.search(f"({first.python})({second.python})", subject, _FLAGS)
        test = f'{written} =~ ((re"{first.moonbit}" as a) + (re"{second.moonbit}" as b))'
        # A capture may be a `Char` or a view.
        return _measured(test, ('"\\{a}"', '"\\{b}"'), both and both.groups())
    return _lexmatch(written, subject, (first, second), is_longest=way == "longest arm")


def _measured(test: str, parts: tuple[str, str], texts: Sequence[str] | None) -> tuple[str, Sequence[str]]:
    """Print the lengths of two parts of a match as one number. Two lines could pass for effects out of order."""
    number = 10 * _length(texts[0]) + _length(texts[1]) if texts else -1
    return f"println(if {test} {{ 10 * {parts[0]}.length() + {parts[1]}.length() }} else {{ -1 }})", [str(number)]


def _lexmatch(written: str, subject: str, arms: Sequence[_Regex], *, is_longest: bool) -> tuple[str, Sequence[str]]:
    """Print the number of the arm that is taken, and how much of the text it leaves."""
    taken = []
    for number, arm in enumerate(arms, 1):
        # A lookahead fixes where the match ends, and leaves `\Z` its meaning.
        endings = [rf"(?=.{{{left}}}\Z)" for left in range(len(subject) + 1)] if is_longest else [""]
        matches = (re.match(f"(?:{arm.python}){ending}", subject, _FLAGS) for ending in endings)
        if found := next(filter(None, matches), None):
            taken.append((_length(subject[found.end() :]), number))
    if is_longest and len(taken) > 1 and taken[0][0] == taken[1][0] and any("$" in arm.moonbit for arm in arms):
        # No document says whether `$` makes one of two equally long matches the longer.
        return _lexmatch(written, subject, arms[:1], is_longest=True)
    left, number = (min(taken) if is_longest else taken[0]) if taken else (0, 0)
    code = "".join(f'(re"^(?:{arm.moonbit})", after~) => {at}0 + after.length(); ' for at, arm in enumerate(arms, 1))
    return f"println(lexmatch {written}{' with longest' * is_longest} {{ {code}_ => 0 }})", [str(10 * number + left)]


def _regex(choices: Choices, atoms: Sequence[str], quantifiers: Sequence[str], depth: int = 2) -> _Regex:
    shape = choices.pick("shape", ("atom", "sequence", "either", "any case", "sequence")) if depth else "atom"
    if shape == "atom":
        atom = choices.pick("atom", tuple(_ATOMS), often=atoms)
        regex = _Regex(atom, _ATOMS[atom], atom in "^$")
    elif shape == "any case":
        inner = _regex(choices.part("left", "regex"), atoms, quantifiers, depth - 1)
        regex = _Regex(f"(?i:{inner.moonbit})", f"(?i:{inner.python})", inner.may_be_empty)
    else:
        left, right = (_regex(choices.part(side, "regex"), atoms, quantifiers, depth - 1) for side in ("left", "right"))
        if shape == "either":
            either = f"(?:{left.moonbit}|{right.moonbit})", f"(?:{left.python}|{right.python})"
            regex = _Regex(*either, left.may_be_empty or right.may_be_empty)
        else:
            regex = _Regex(
                left.moonbit + right.moonbit, left.python + right.python, left.may_be_empty and right.may_be_empty
            )
    if regex.may_be_empty or not (times := choices.pick("times", quantifiers, plain=0.6)):
        return regex
    repeated = f"(?:{regex.moonbit})" if shape == "sequence" else regex.moonbit
    return _Regex(repeated + times, f"(?:{regex.python}){times}", times.startswith(("?", "*", "{0")))


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
