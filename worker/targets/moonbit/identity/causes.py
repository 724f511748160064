"""Name the rarest forms in a program, which are the likeliest to set its failure off."""

import re
from typing import NamedTuple

from broker.text import listed
from worker.targets.moonbit.identity.catalogue import Rank
from worker.targets.moonbit.identity.constructs import Category, Construct
from worker.targets.moonbit.identity.facts import FailureFacts
from worker.targets.moonbit.identity.failures import makeup_of
from worker.targets.moonbit.identity.library_calls import calls_in, derives_the_call
from worker.targets.moonbit.identity.messages import REORDERED_EFFECTS, is_before_linking
from worker.targets.moonbit.identity.vocabulary import FINER_WORDS, IMPLIED, OTHER_FORMS, WORDS, Wording

_NEVER_NAMED = ("reserved-name", "function", "panic", "text", "bytes")


class NamedForm(NamedTuple):
    words: str
    rank: Rank
    code: str = ""
    covers: tuple[str, ...] = ()
    is_call: bool = False


def cause_of(facts: FailureFacts, most: int = 3) -> str:
    """Return words such as "code that combines a `FuncRef` and a trait object". They claim no relation."""
    found = _forms(facts)
    if not found:
        return "a test" if facts.is_of_a_test else "a program"
    # Beside something rare, what many programs have says nothing.
    rare = [each for each in found if each.rank >= Rank.RARE]
    chosen = [each.words for each in rare or found][:most]
    return f"code that combines {listed(chosen)}" if len(chosen) > 1 else chosen[0]


def rarest_form(facts: FailureFacts) -> Rank:
    """Return the rank of the most unusual form in the program. A call of the library is nothing unusual."""
    return max((each.rank for each in _forms(facts) if not each.is_call), default=Rank.SCAFFOLDING)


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
