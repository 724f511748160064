"""Find the constructs of a program's text."""

import re
from collections.abc import Iterator
from functools import lru_cache

from worker.targets.moonbit.identity.catalogue import IN_CODE, IN_PATTERNS, IN_TEXT, Rank
from worker.targets.moonbit.identity.constructs import Category, Construct, call, codes_of, form
from worker.targets.moonbit.identity.flattening import flattened
from worker.targets.moonbit.identity.linkage import linkage_codes
from worker.targets.moonbit.identity.memory import HARNESS_CALLS, HARNESS_MARK
from worker.targets.moonbit.syntax import KEYWORDS

_FINDERS_IN_CODE, _FINDERS_IN_PATTERNS, _FINDERS_IN_TEXT = (
    {form(code): re.compile(spelling, re.MULTILINE) for code, (_, spelling) in table.items()}
    for table in (IN_CODE, IN_PATTERNS, IN_TEXT)
)
_RESERVED = re.compile(
    "arguments|eval|this|new|delete|class|function|null|undefined|console|prototype|constructor|toString|valueOf|"
    "hasOwnProperty|switch|case|instanceof|typeof|void|var|debugger|public|interface|globalThis|process|then|"
    r"Object|Math|Symbol|NaN|Infinity|Number|Function|Date|JSON|Promise|Proxy|Boolean|\w+\dArray|DataView|"
    r"_\d+|_tmp|_bind|(?=\w*__)\w+"
)
_TRAIT = re.compile(r"\btrait \w[^{}\n]{0,200}\{[^{}]*\}")
_CALLED = re.compile(r" ([a-z_]\w*) \(")
_DEFINED = re.compile(
    r" (?:fn(?: \[\])?|letrec|and|for|const|struct|enum|trait|suberror) (\w+)| (\w+) (?:[~?] )?(?::|in|=>) "
)
_METHOD = re.compile(r" fn (?:\[\] )?\w+ :: (\w+)")
_ARGUMENTS = re.compile(r"^[a-z_]\w* \(.*", re.MULTILINE)
_PARAMETER = re.compile(r" ([a-z_]\w*) (?:[~?] )?: ")
_PACKAGE = re.compile(r" @([\w/]+)")
_BINDER = re.compile(r" ([a-z_]\w*+)(?! [=:(])")
_READ = re.compile(r"(?<![\w)\]] \.) ([a-z_]\w*+)(?! [=:~?] )")
_DROPPED = re.compile(r" ignore\b| let _ | is _(?: |$)|[(,] _ (?::|=>)|^let \( (?:.* )?_\b", re.MULTILINE)
_NOT_CALLS = KEYWORDS | {"println", "ignore", "panic", "abort", "is_nan", "is_inf", "view", "mut_view"}


@lru_cache(maxsize=256)  # The summary, the page and the database each ask about every finding.
def constructs_in(text: str) -> frozenset[Construct]:
    if HARNESS_MARK in text:
        return constructs_in(text.partition(HARNESS_MARK)[0]) - set(map(call, HARNESS_CALLS))
    code, patterns = flattened(_in_one_spelling(text))
    found = {
        *map(form, linkage_codes(text)),
        *(construct for construct, finder in _FINDERS_IN_CODE.items() if finder.search(code)),
        *(construct for construct, finder in _FINDERS_IN_PATTERNS.items() if finder.search(patterns)),
        *(construct for construct, finder in _FINDERS_IN_TEXT.items() if finder.search(text)),
        *(Construct(Category.PACKAGE, alias) for alias in _PACKAGE.findall(code)),
        *_from_names(code, patterns),
    }
    return frozenset(found)


def constructs(text: str) -> tuple[str, ...]:
    """Return the codes of the program's constructs, as a signature stores them."""
    return codes_of(constructs_in(text))


def trigger(program: str) -> tuple[str, ...]:
    """Return the codes of the constructs that a generator could do without. Nearly every program has the rest."""
    avoidable = [each for each in constructs_in(program) if each.rank > Rank.SCAFFOLDING]
    return codes_of(avoidable) if any(each.rank >= Rank.CONTROL for each in avoidable) else ()


def _in_one_spelling(text: str) -> str:
    """Put the newer spellings back to the older ones, so that a bug keeps its id from release to release."""
    text = _TRAIT.sub(lambda trait: re.sub(r"\bfn ", "", trait[0]), text)
    text = re.sub(r"\bwith fn ", "with ", text).replace("guard! ", "guard ").replace(".to_owned(", ".to_string(")
    return re.sub(r"^#(derive\(.*\))\n(.*)", r"\2 \1", text, flags=re.MULTILINE)


def _from_names(code: str, patterns: str) -> Iterator[Construct]:
    """Yield calls of what the program does not define, awkward names for what it does, and unread values."""
    parameters = _PARAMETER.findall("\n".join(_ARGUMENTS.findall(code)))
    variables = {*_BINDER.findall(patterns), *parameters} - KEYWORDS
    defined = {*variables, *_CALLED.findall(patterns), *(name for names in _DEFINED.findall(code) for name in names)}
    yield from map(call, set(_CALLED.findall(code)) - defined - set(_METHOD.findall(code)) - _NOT_CALLS)
    for name in filter(_RESERVED.fullmatch, defined):
        # Each name clashes with something else, so each is a bug of its own.
        yield from (form("reserved-name"), Construct(Category.RESERVED_NAME, name))
    if not (code + patterns).isascii():
        yield form("non-ascii-name")
    unread = variables - {"_"} - set(_READ.findall(code))
    if unread or _DROPPED.search(f"{code}\n{patterns}"):
        yield form("unused-value")
