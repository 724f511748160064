"""What a regular expression matches: in the library's `Regex`, and in the language's `=~` and `lexmatch`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from typing import Literal, NamedTuple

from worker.targets.moonbit.ir.types import Type
from worker.targets.moonbit.semantics.models.contract import (
    BackendsMayDiffer,
    Breach,
    Models,
    MustRaise,
    known_if,
    natural,
    required,
    span,
)
from worker.targets.moonbit.semantics.models.regex_syntax import Group, Translation, literally, translated
from worker.targets.moonbit.semantics.models.shapes import as_characters, as_units, is_well_formed

REGEX, MATCH = Type("@string.Regex"), Type("@string.MatchResult")
# Python's engine backtracks, so its time can double with each character.
_LONGEST_SUBJECT = 10


class Regex(NamedTuple):
    translation: Translation
    pattern: str | None = None
    """What it was compiled from, unless it was put together from other regular expressions."""


class Match(NamedTuple):
    before: str
    after: str
    captures: tuple[str | None, ...]
    groups: tuple[Group, ...]


def compiled(pattern: str) -> Regex:
    return Regex(translated(as_characters(pattern)), pattern)


def _unsafely_compiled(pattern: str) -> Regex:
    try:
        return compiled(pattern)
    except MustRaise:
        raise BackendsMayDiffer from None


def _engine(translation: Translation, subject: str) -> re.Pattern[str]:
    known_if(len(subject) <= _LONGEST_SUBJECT)
    return re.compile(translation.python, re.DOTALL | re.ASCII)


def _searches(regex: Regex, subject: str, start: int = 0) -> Iterator[re.Match[str]]:
    """Yield the matches that do not overlap. After an empty one, the search goes on at the next character."""
    engine = _engine(regex.translation, subject)
    while start <= len(subject) and (found := engine.search(subject, start)):
        yield found
        start = found.end() + (not found[0])


def _as_match(regex: Regex, found: re.Match[str]) -> Match:
    captures = tuple(each and as_units(each) for each in (found[0], *found.groups()))
    before, after = found.string[: found.start()], found.string[found.end() :]
    return Match(as_units(before), as_units(after), captures, (Group(None), *regex.translation.groups))


def execute(regex: Regex, units: str, last_index: int = 0) -> Match | None:
    skipped = units[span(units, 0, last_index)]
    required(is_well_formed(skipped), Breach.TORN)
    found = next(_searches(regex, as_characters(units), len(as_characters(skipped))), None)
    return _as_match(regex, found) if found else None


def _between(subject: str, matches: list[re.Match[str]]) -> list[str]:
    starts, ends = [0, *(each.end() for each in matches)], [*(each.start() for each in matches), len(subject)]
    return [as_units(subject[start:end]) for start, end in zip(starts, ends, strict=True)]


def _replace_by(regex: Regex, units: str, replacer: Callable[[Match], str], limit: int | None = None) -> str:
    subject = as_characters(units)
    matches = list(islice(_searches(regex, subject), None if limit is None else natural(limit)))
    replacements = [*(replacer(_as_match(regex, each)) for each in matches), ""]
    return "".join(kept + new for kept, new in zip(_between(subject, matches), replacements, strict=True))


def _group(match: Match, at: int) -> str | None:
    if not 0 <= at < len(match.groups):
        return None
    known_if(match.groups[at].is_certain)
    return match.captures[at]


def _named_group(match: Match, name: str) -> str | None:
    places = [at for at, each in enumerate(match.groups) if each.name == name]
    known_if(len(places) < 2)
    return _group(match, places[0]) if places else None


PatternForm = Literal["=~", "lexmatch", "lexmatch with longest"]


@dataclass(frozen=True)
class PatternTest:
    """A function that puts its text to one of the language's forms, and says what each pattern bound.

    `=~` looks for the patterns one after the other. In a `lexmatch`, each is an arm that matches at the start.
    """

    form: PatternForm
    patterns: tuple[str, ...]
    binds: bool = True
    """If not, it is a `=~` of one pattern, and only says whether that matches."""

    def __call__(self, units: str) -> str:
        subject, parts = as_characters(units), [translated(as_characters(each)) for each in self.patterns]
        if not self.binds:
            return "true" if execute(Regex(parts[0]), units) else "false"
        if self.form == "=~":
            whole = reduce(Translation.then, (each.captured(f"part {at}") for at, each in enumerate(parts)))
            found = execute(Regex(whole), units)
            bound = (str(_named_group(found, f"part {at}")) for at in range(len(parts)) if found)
            return "|".join((found.before, *bound)) if found else "none"
        ends = [(self._end(_engine(each, subject), subject), at) for at, each in enumerate(parts)]
        matched = [(end, at) for end, at in ends if end is not None]
        if not matched:
            return "none"
        end, arm = matched[0] if self.form == "lexmatch" else max(matched, key=lambda each: each[0])
        return f"{arm}|{as_units(subject[:end])}"

    def _end(self, engine: re.Pattern[str], subject: str) -> int | None:
        if self.form == "lexmatch":
            return found.end() if (found := engine.match(subject)) else None
        return next((end for end in range(len(subject), -1, -1) if engine.fullmatch(subject[:end])), None)


MODELS: Models = {
    "Regex::Regex": compiled,
    "Regex::new": compiled,
    "Regex::unsafe_from_string": _unsafely_compiled,
    "Regex::string": lambda units: Regex(literally(as_characters(units))),
    "Regex::add": lambda a, b: Regex(a.translation.then(b.translation)),
    "Regex::lor": lambda a, b: Regex(a.translation.otherwise(b.translation)),
    "Regex::capture": lambda a, name: Regex(a.translation.captured(name)),
    "Regex::repeat": lambda a, min=0, max=None, greedy=True: Regex(a.translation.repeated(min, max, greedy)),
    "Regex::execute": execute,
    "Regex::find": lambda a, units: [_as_match(a, each) for each in _searches(a, as_characters(units))],
    "Regex::split": lambda a, units: _between(as_characters(units), list(_searches(a, as_characters(units)))),
    "Regex::replace_by": _replace_by,
    "MatchResult::before": lambda match: match.before,
    "MatchResult::after": lambda match: match.after,
    "MatchResult::content": lambda match: match.captures[0],
    "MatchResult::group": _group,
    "MatchResult::named_group": _named_group,
    **dict.fromkeys(("=~", "lexmatch", "lexmatch with longest"), lambda test, units: test(units)),
}
