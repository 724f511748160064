"""The kinds of probe, and how one is drawn or made simpler."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache

from worker.dice import Dice
from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.routes.arithmetic import computation, range_loop
from worker.targets.moonbit.generators.routes.choices import Choices
from worker.targets.moonbit.generators.routes.deriving import derived_trait
from worker.targets.moonbit.generators.routes.expressions import nested_forms
from worker.targets.moonbit.generators.routes.literals import literal_in_a_place
from worker.targets.moonbit.generators.routes.patterns import matching
from worker.targets.moonbit.generators.routes.probes import Draft, Kind, Probe
from worker.targets.moonbit.generators.routes.regexes import regex_match
from worker.targets.moonbit.generators.routes.sizes import wide_type
from worker.targets.moonbit.generators.routes.tables import cells, topic_of_each_row
from worker.targets.moonbit.generators.routes.values import simple_rows

KINDS: dict[str, Kind] = {
    "nested forms": nested_forms,
    "patterns": matching,
    "arithmetic": computation,
    "regexes": regex_match,
    "range loops": range_loop,
    "literals": literal_in_a_place,
    "derived traits": derived_trait,
    "wide types": wide_type,
}
_SHARES = {
    "nested forms": 48, "patterns": 16, "arithmetic": 10, "regexes": 6, "range loops": 2, "literals": 8,
    "derived traits": 5, "wide types": 1,
}  # fmt: skip
_LOTS = tuple(kind for kind, share in _SHARES.items() for _ in range(share))
_LONGEST = 1500
_THROWS_FOR_A_FOCUS = 20


@cache
def options_by_topic() -> dict[str, set[str]]:
    """Return the options that each topic stands for: a group of rows, or a simple type."""
    topics: dict[str, set[str]] = {}
    for table in ("forms", "effects", "contexts", "places"):
        for row, topic in topic_of_each_row(table).items():
            topics.setdefault(topic, set()).add(row)
    for row in simple_rows():
        if (type_ := cells(row)[0]).isalnum():
            topics.setdefault(type_, {type_}).add(row)
    return topics


def probe_of(choices: Choices) -> Probe:
    draft = Draft()
    statements, prints = KINDS[choices.pick("kind", _LOTS)](choices, draft)
    return Probe(statements, tuple(prints), tuple(dict.fromkeys(draft.declarations)), choices.recipe)


def drawn(dice: Dice, count: int, focus: tuple[str, ...] = (), favour: Iterable[str] = ()) -> list[Probe]:
    """Return up to that many probes. With a focus, all are in it, unless the dice give none that is."""
    favoured: Collection[str] = {option for topic in favour for option in options_by_topic().get(topic, ())}
    wanted, others = list[Probe](), list[Probe]()
    for _ in range(count * _THROWS_FOR_A_FOCUS):
        probe = probe_of(Choices(dice, favoured=favoured))
        if len(text := probe.alone.listing) <= _LONGEST:
            (wanted if not focus or is_in_focus(text, focus) else others).append(probe)
        if len(wanted) == count:
            break
    return wanted or others[:count]


def simpler(probe: Probe, changes: Iterable[Mapping[str, str]]) -> Iterator[Probe]:
    """Yield each different probe that these choices give, if it is simpler than this one."""
    seen = {probe.alone.listing}
    for given in changes:
        other = probe_of(Choices(given=given))
        if other.cost < probe.cost and other.alone.listing not in seen:
            seen.add(other.alone.listing)
            yield other
