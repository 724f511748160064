"""Tell apart the bugs of a function that does many things, such as a parser.

A fault that still needs an aspect once its call has been made small is blamed on that aspect, and not on the whole
function. So the rest of the function is still tested.
"""

import re
from typing import NamedTuple

from worker.targets.moonbit.generators.library.renaming import RENAMINGS, law_name
from worker.targets.moonbit.generators.library.terms import CallTerm, LiteralTerm, calls_in


class Aspect(NamedTuple):
    name: str
    functions: str
    argument: str
    """A regular expression that is found in the text of the arguments that have it."""


_REGEXES = {"@string.Regex": r"@string\.Regex::", 're"…"': r"=~|lexmatch"}
_OF_A_PATTERN = {
    "surrogate pairs": r"[\U00010000-\U0010ffff]|\\u\{\w{5}",
    "ignoring case": r"\(\?i:",
    "an escaped control character in a class": r"\[(?:\[:\w+:\]|[^\]])*\\[fnrtv]",
    "word boundaries": r"\\[bB]",
}
_OF_A_COMMAND = {
    "a global count": r"Count.*global.*subcommands",
    "a negated flag beside hyphen values": r"negatable.*PositionArg.*hyphen.*--no-",
}
VERY_LONG = "very long numerals"
_LONG_RUN = r"\.repeat\(\d{5}"
ASPECTS = (
    Aspect("@string.Regex (an unclosed class)", _REGEXES["@string.Regex"], r'\[(?:\[:\w+:\]|[^\]])*"'),
    *(Aspect(f"@argparse.parse ({name})", r"@argparse\.parse", each) for name, each in _OF_A_COMMAND.items()),
    Aspect("@argparse.parse", r"@argparse\.parse", ""),
    *(Aspect(f"derive(ToJson) ({each.aspect})", law_name(name), "") for name, each in RENAMINGS.items()),
    *(
        Aspect(f"{owner} ({name})", functions, argument)
        for owner, functions in _REGEXES.items()
        for name, argument in _OF_A_PATTERN.items()
    ),
    # The forms share the compiler's one automaton.
    Aspect('re"…"', _REGEXES['re"…"'], ""),
    Aspect(f"@json.parse ({VERY_LONG})", r"@json\.(parse|valid)", _LONG_RUN),
    Aspect(f"@string.parse_double ({VERY_LONG})", r".*parse_double", _LONG_RUN),
)
_WITH_AN_ASPECT = re.compile("|".join(each.functions for each in ASPECTS))


def aspects_of(term: CallTerm) -> list[str]:
    """Return the names of the aspects that its arguments have, the most telling first."""
    calls = (call for call in calls_in(term) if _WITH_AN_ASPECT.match(call.function.name))
    texts = [(call.function.name, _arguments_of(call)) for call in calls]
    return [
        aspect.name
        for aspect in ASPECTS
        if any(re.match(aspect.functions, name) and re.search(aspect.argument, text) for name, text in texts)
    ]


def _arguments_of(call: CallTerm) -> str:
    return " ".join(arg.text for each in calls_in(call) for arg in each.args if isinstance(arg, LiteralTerm))
