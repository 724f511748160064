"""Say where, with what, and what is wrong, as the first line of a bug report would. No id depends on these words."""

from worker.targets.moonbit.identity.catalogue import Rank
from worker.targets.moonbit.identity.causes import (
    cause_of,
    quoted_check,
    quoted_program,
    quoted_value,
    rarest_form,
    words_for_call,
)
from worker.targets.moonbit.identity.effects import effect_of, is_short_value, wrong_and_right
from worker.targets.moonbit.identity.facts import FailureFacts
from worker.targets.moonbit.identity.library_calls import LibraryCall, suspect_call
from worker.targets.moonbit.identity.messages import INJECTED
from worker.targets.moonbit.identity.ownership import title_of
from worker.targets.moonbit.identity.places import contrasted, places

_LONGEST_WITH_AN_EXAMPLE = 130


def title(facts: FailureFacts) -> str:
    """Return a title such as "js: the name `undefined` throws a TypeError at run time"."""
    if facts.call_test:
        return title_of(facts.call_test, facts.results)
    found = suspect_call(facts)
    cause = words_for_call(found) if found else cause_of(facts)
    if facts.own.kind == "outside-contract":
        breach = facts.program.outside_contract
        effect = "backends disagree" if facts.is_disagreement else "misbehaves"
        how = f" ({breach})" if breach and not (found and (found.aspect or found.extreme_argument)) else ""
        return f"{cause} is called outside its contract{how}, and {effect}"
    if facts.is_disagreement:
        return _disagreement(facts, cause)
    where = _where({result.configuration for result in facts.showing}, facts.tried)
    return where + _statement(facts, cause, found)


def _statement(facts: FailureFacts, cause: str, found: LibraryCall | None) -> str:
    """Say what goes wrong with what. A tiny program is quoted, since nothing is clearer."""
    effect = effect_of(facts, is_of_the_library=found is not None)
    is_wrong_value = effect.startswith("gives a wrong result") and facts.own.message != INJECTED
    example = quoted_value(facts) if is_wrong_value else quoted_program(facts)
    if found and is_wrong_value and not (example or found.aspect or found.extreme_argument):
        example = quoted_check(facts, found)
    if example and is_wrong_value and (values := wrong_and_right(facts)):
        claim = f"{example} is {values[0]}, but should be {values[1]}"
        is_named = found.function in example and not found.aspect if found else rarest_form(facts) < Rank.RARE
        longer = f"{cause} is wrong: {claim}"
        return claim if is_named or len(longer) > _LONGEST_WITH_AN_EXAMPLE else longer
    if example and not found and not facts.program.subjects and rarest_form(facts) < Rank.RARE:
        return f"{example} {effect}"
    longer = f"{cause} {effect}: {example}"
    return longer if example and len(longer) <= _LONGEST_WITH_AN_EXAMPLE else f"{cause} {effect}"


def _disagreement(facts: FailureFacts, cause: str) -> str:
    """Name both sides and blame neither, since the backends share code and so a majority may be wrong."""
    if facts.is_only_a_trap:
        return f"{_where(facts.failing, facts.tried)}{cause} traps, where other backends give a result"
    if len(facts.sides) != 2:
        return f"backends disagree on {cause}"
    most, few = ({result.configuration for result in side} for side in facts.sides)
    values = [(side[0].stdout or "").removesuffix("\n") for side in reversed(facts.sides)]
    if sorted(values[0].splitlines()) == sorted(values[1].splitlines()):
        return f"{contrasted(few, most)} on the order of side effects in {cause}"
    shown = f" ({values[0]} against {values[1]})" if all(map(is_short_value, values)) else ""
    return f"{contrasted(few, most)} on {quoted_value(facts) or cause}{shown}"


def _where(failing: set[str], tried: set[str]) -> str:
    """Return how a title starts. It names no backend if all that were tried fail."""
    if not failing or failing == tried:
        return ""
    for mode in ("debug", "release"):
        if len(failing) > 1 and failing == {name for name in tried if name.endswith(mode)}:
            return f"{mode} builds: "
    return f"{places(failing, tried)}: "
