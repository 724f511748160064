"""Say where, with what, and what is wrong, as the first line of a bug report would. No id depends on these words.

The ways to say it are tried from the most telling to the vaguest, and the first that is short enough is the title.
"""

from collections.abc import Iterable, Iterator

from broker.text import listed
from worker.targets.moonbit.identity.facts import FailureFacts
from worker.targets.moonbit.identity.messages import INJECTED, REORDERED_EFFECTS
from worker.targets.moonbit.identity.ownership import title_of
from worker.targets.moonbit.identity.places import contrasted, places
from worker.targets.moonbit.identity.titles.claims import claim_about
from worker.targets.moonbit.identity.titles.effects import effect_of, is_short_value, wrong_and_right
from worker.targets.moonbit.identity.titles.laws import inputs_of, mismatched_regex
from worker.targets.moonbit.identity.titles.library import name_of
from worker.targets.moonbit.identity.titles.operands import reordered_operands
from worker.targets.moonbit.identity.titles.quoting import quoted
from worker.targets.moonbit.identity.titles.subjects import Subjects
from worker.targets.moonbit.identity.triaging import triage

LONGEST_TITLE = 140


def title(facts: FailureFacts) -> str:
    """Return a title such as "js-debug: the operands of `/` are evaluated in the wrong order"."""
    if facts.call_test:
        return title_of(facts.call_test, facts.results)
    subjects = Subjects(facts)
    if facts.own.kind == "outside-contract":
        return _first_that_fits(_breaches(facts, subjects))
    if facts.is_disagreement:
        return _first_that_fits(_disagreements(facts, subjects))
    where = _where({result.configuration for result in facts.showing}, facts.tried)
    return _first_that_fits(where + each for each in _statements(facts, subjects))


def _first_that_fits(titles: Iterable[str]) -> str:
    too_long = []
    for each in titles:
        if len(each) <= LONGEST_TITLE:
            return each
        too_long.append(each)
    return min(too_long, key=len)


def _statements(facts: FailureFacts, subjects: Subjects) -> Iterator[str]:
    effect = effect_of(facts, is_of_the_library=subjects.call is not None)
    # What sets it off matters more than the tool's message, which is left out where both do not fit.
    bare_effect = effect.partition(" (")[0]
    if triage(facts).severity == "trivial":
        effect += " (the call is probably outside its contract)"
    if facts.own.message == REORDERED_EFFECTS:
        yield from (f"{each} are evaluated in the wrong order" for each in reordered_operands(subjects.outline))
    is_wrong_output = facts.own.kind == "wrong-output" and facts.own.message != INJECTED
    values = wrong_and_right(facts) if is_wrong_output else None
    is_printed = is_wrong_output and not facts.is_of_a_test
    example = subjects.program if is_printed or subjects.flaw else quoted(subjects.value) or subjects.program
    form = subjects.rare_form()
    if law := subjects.law:
        said = f"{law.trigger} {law.breach if is_wrong_output and not facts.prints_without_end else bare_effect}"
        if inputs := inputs_of(facts.text):
            yield f"{said}, given {listed(inputs)}"
        yield said
    for words in subjects.exact_words():
        if example and subjects.needs_an_example:
            yield f"{words} {effect}: {example}"
        yield from (f"{words} {effect}", f"{words} {bare_effect}")
    if values and (claim := claim_about(subjects.value, *values)):
        if form and form.strip("`") not in claim:
            yield f"{form} is wrong: {claim}"
        yield claim
    if is_wrong_output and subjects.tests_a_pattern and (mismatch := mismatched_regex(facts.text)):
        yield mismatch
    if facts.program.subjects and subjects.call:
        if call := subjects.quoted_call():
            yield f"{form} {effect}: {call}"
        elif subjects.call.extreme_argument and not subjects.value:
            yield f"{form} with `{subjects.call.extreme_argument}` {effect}"
    if is_wrong_output and not values and (loop := subjects.loop_at_a_limit()):
        yield f"{loop} {effect}"
    if example and values and is_printed:
        yield f"{example} prints {values[0]} instead of {values[1]}"
    elif example:
        if form and form.strip("`") not in example:
            yield f"{form} {effect}: {example}"
        elif subjects.is_probably_ill_formed:
            yield f"code that is probably ill formed {effect}: {example}"
        yield f"{example} {effect}"
    if not facts.program.subjects and (call := subjects.quoted_call()):
        yield f"{call} {effect}"
    # The reason for a refusal says more than a long quotation does.
    if example and not (subjects.call or values or facts.own.kind == "rejected-valid-program"):
        yield f"{example} {bare_effect}"
    for words in subjects.looser_words():
        yield from (f"{words} {effect}", f"{words} {bare_effect}")


def _breaches(facts: FailureFacts, subjects: Subjects) -> Iterator[str]:
    effect = "backends disagree" if facts.is_disagreement else "misbehaves"
    breach = facts.program.outside_contract
    how = f" ({breach})" if breach and not (subjects.call and subjects.call.aspect) else ""
    if (law := subjects.law) and all(result.stdout == "false\n" for result in facts.showing):
        yield f"{law.trigger} {law.breach} (the call is outside its contract)"
    if subjects.call and (call := subjects.quoted_call()):
        yield f"{name_of(subjects.call)} is called outside its contract, and {effect}: {call}"
    yield from (f"{words} is called outside its contract{how}, and {effect}" for words in subjects.looser_words())


def _disagreements(facts: FailureFacts, subjects: Subjects) -> Iterator[str]:
    """Name both sides and blame neither, since the backends share code and so a majority may be wrong."""
    example = quoted(subjects.value) or subjects.program
    ways = [*subjects.exact_words(), example, subjects.quoted_call(), *subjects.looser_words()]
    causes = list(filter(None, ways))
    if facts.is_only_a_trap:
        where = _where(facts.failing, facts.tried)
        return (f"{where}{cause} traps, where other backends give a result" for cause in causes)
    if len(facts.sides) != 2:
        return (f"backends disagree on {cause.removesuffix(',')}" for cause in causes)
    most, few = ({result.configuration for result in side} for side in facts.sides)
    values = [(side[0].stdout or "").removesuffix("\n") for side in reversed(facts.sides)]
    if sorted(values[0].splitlines()) == sorted(values[1].splitlines()):
        causes = [*reordered_operands(subjects.outline), *causes]
        return (f"{contrasted(few, most)} on the order of side effects in {each.removesuffix(',')}" for each in causes)
    values = [value or "no output" for value in values]
    shown = f" ({values[0]} against {values[1]})" if all(map(is_short_value, values)) else ""
    return (f"{contrasted(few, most)} on {cause.removesuffix(',')}{shown}" for cause in causes)


def _where(failing: set[str], tried: set[str]) -> str:
    """Return how a title starts. It names no backend if all that were tried fail."""
    if not failing or failing == tried:
        return ""
    for mode in ("debug", "release"):
        if len(failing) > 1 and failing == {name for name in tried if name.endswith(mode)}:
            return f"{mode} builds: "
    return f"{places(failing, tried)}: "
