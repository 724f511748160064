"""Say what in a program sets its failure off: by naming its rarest forms, or by quoting it if it is tiny."""

import re
from itertools import pairwise
from typing import NamedTuple

from worker.targets.moonbit.identity.catalogue import Rank
from worker.targets.moonbit.identity.constructs import Category, Construct
from worker.targets.moonbit.identity.facts import FailureFacts
from worker.targets.moonbit.identity.failures import makeup_of
from worker.targets.moonbit.identity.library_calls import LibraryCall, calls_in, derives_the_call, tested_call
from worker.targets.moonbit.identity.messages import REORDERED_EFFECTS, is_before_linking
from worker.targets.moonbit.identity.places import listed
from worker.targets.moonbit.identity.vocabulary import FINER_WORDS, IMPLIED, OTHER_FORMS, WORDS, Wording
from worker.targets.moonbit.syntax import Bracketed
from worker.targets.moonbit.syntax.declarations import declarations
from worker.targets.moonbit.syntax.statements import levels, parse, parts, source_of, word, words

_MOST_FORMS = 3
_LONGEST_QUOTATION, _LONGEST_CHECK = 64, 100
_SHOWING_A_VALUE = ("println", "assert_eq", "assert_true", "assert_false", "inspect", "debug_inspect")
_NEVER_NAMED = ("reserved-name", "function", "panic", "text", "bytes")


class NamedForm(NamedTuple):
    words: str
    rank: Rank
    code: str = ""
    covers: tuple[str, ...] = ()
    is_call: bool = False


def cause_of(facts: FailureFacts) -> str:
    """Return words such as "a `FuncRef` with a trait object"."""
    if facts.program.subjects:
        return words_for_call(tested_call(facts))
    found = _forms(facts)
    if not found:
        return "a test" if facts.is_of_a_test else "a program"
    # Beside something rare, what every program has says nothing.
    least = Rank.CONTROL if found[0].rank >= Rank.RARE else Rank.SCAFFOLDING
    chosen = [each for each in found if each.rank >= least][:_MOST_FORMS]
    if len(chosen) == _MOST_FORMS and chosen[-1].rank < min(chosen[1].rank, Rank.RARE):
        chosen.pop()
    first, *others = (each.words for each in chosen)
    return f"{first} with {listed(others)}" if others else first


def words_for_call(found: LibraryCall) -> str:
    is_placed = found.function != found.name or found.package == "builtin"
    name = f"`{found.function}`" if is_placed else f"`{found.function}` of `@{found.package}`"
    if found.aspect:
        return f"{name} ({found.aspect})"
    if found.extreme_argument:
        return f"{name} with `{found.extreme_argument}`"
    text = found.arguments[0] if len(found.arguments) == 1 and found.arguments[0].startswith('"') else ""
    return f"{name} on {quoted}" if (quoted := _quoted(text, _LONGEST_QUOTATION // 2)) else name


def rarest_form(facts: FailureFacts) -> Rank:
    """Return the rank of the most unusual form in the program. A call of the library is nothing unusual."""
    return max((each.rank for each in _forms(facts) if not each.is_call), default=Rank.SCAFFOLDING)


def quoted_program(facts: FailureFacts) -> str | None:
    """Return all that matters of a tiny program on one line: all of it, or only the body of its `main`."""
    body = _only_body(facts)
    return quoted_value(facts) or _quoted(body if body is not None else facts.text * facts.program.is_one_file)


def quoted_value(facts: FailureFacts) -> str | None:
    """Return the expression, if all that the program does is to print or to check one short one."""
    body = (_only_body(facts) or "").strip()
    items = parse(body)
    arguments = items[1] if len(items) == 2 and words(items)[0] in _SHOWING_A_VALUE else None
    if not (isinstance(arguments, Bracketed) and (listed_arguments := parts(arguments.items))):
        return None
    return _quoted(source_of(body, listed_arguments[0])) if listed_arguments[0] else None


def quoted_check(facts: FailureFacts, found: LibraryCall) -> str | None:
    """Return the one expression that the program prints, if that calls the function. It may use variables."""
    printed = [
        source_of(facts.text, group.items)
        for level in levels(parse(facts.text))
        for name, group in pairwise(level)
        if word(name) == "println" and isinstance(group, Bracketed) and group.items
    ]
    if len(printed) != 1 or found.name not in printed[0]:
        return None
    # A law is tested as `precondition fails || law holds`.
    law = printed[0].rpartition(" || ")[2]
    return _quoted(law if found.name in law else printed[0], _LONGEST_CHECK)


def _only_body(facts: FailureFacts) -> str | None:
    declared = declarations(facts.text)
    if len(declared) != 1 or facts.program.link_comments or not (declared[0].is_main or declared[0].kind == "test"):
        return None
    return declared[0].text[declared[0].body_start :].strip().removeprefix("{").removesuffix("}")


def _quoted(code: str, longest: int = _LONGEST_QUOTATION) -> str | None:
    line = "; ".join(filter(None, map(str.strip, code.splitlines())))
    line = re.sub(r"([{(\[,]);", r"\1", line).replace("; }", " }")
    fits = 0 < len(line) <= longest and line.isprintable() and "`" not in line and "//" not in line
    return f"`{line}`" if fits else None


def _forms(facts: FailureFacts) -> list[NamedForm]:
    """List what a title may name, the most telling first."""
    own, text = facts.own, facts.text
    key = makeup_of(own).essence if facts.is_reduced else frozenset()
    constructs = facts.constructs if text else key
    found = [_named(each, text) for each in sorted(constructs, key=lambda each: each.code) if _is_nameable(each, text)]
    found += filter(None, (_fitting(wording, text, Rank.SCAFFOLDING) for wording in OTHER_FORMS))
    covered = {name for each in found for name in (*each.covers, *IMPLIED.get(each.code, ()))}
    if any(each.code.endswith("-pattern") or each.code == "pattern-guard" for each in found):
        covered.add("pattern")
    if own.message == REORDERED_EFFECTS:
        covered.add("unused-value")
    if is_before_linking(own):
        # The program may be ill typed, and then a name that is left in it is seldom the cause.
        covered.add("non-ascii-name")
    elif not derives_the_call(facts):
        is_rare = any(each.rank >= Rank.RARE for each in found)
        calls = [each for each in calls_in(facts) if not (is_rare and each.is_helper)]
        # Of the calls, only the most suspect is named. Most others make its arguments.
        for each in sorted(calls, key=lambda each: each.is_helper)[:1]:
            rank = Rank.CONTROL if each.is_helper or is_rare else Rank.RARE
            found.append(NamedForm(f"`{each.function}`", rank, is_call=True))
    found = [each for each in found if each.code not in covered and each.words not in covered]
    # Identity has found that these are the cause, whatever their rank.
    discarding = {each.code for each in key if each.rank <= Rank.COMMON and len(key) == 1}
    return sorted(found, key=lambda each: (each.code not in discarding, -each.rank))


def _is_nameable(construct: Construct, text: str) -> bool:
    if construct.category is Category.CALL:
        return not text  # Where there is a text, it says more of a call.
    return construct.category in (Category.FORM, Category.RESERVED_NAME) and construct.code not in _NEVER_NAMED


def _named(construct: Construct, text: str) -> NamedForm:
    if construct.category is Category.RESERVED_NAME:
        return NamedForm(f"the name `{construct.name}`", construct.rank, construct.code)
    finer = (_fitting(wording, text, construct.rank) for wording in FINER_WORDS.get(construct.code, ()) if text)
    usual = NamedForm(WORDS.get(construct.code, f"`{construct.name}`"), construct.rank)
    return next(filter(None, finer), usual)._replace(code=construct.code)


def _fitting(wording: Wording, text: str, usual_rank: Rank) -> NamedForm | None:
    if found := re.search(wording.spelling, text, re.MULTILINE):
        return NamedForm(found.expand(wording.words), wording.rank or usual_rank, covers=wording.covers)
    return None
