"""Try several of a seed's programs, each on two configurations, and hand in one probe that fails in a new way.

Most bugs show on more than one configuration, so a build of another program finds more than a third build of this one.
"""

from collections.abc import Sequence
from itertools import combinations

from msgspec.structs import replace

from broker.model.records import Result, Signature
from broker.model.settings import Configuration, Generation
from worker.dice import Dice
from worker.targets.moonbit.generators.isolation import failing_parts
from worker.targets.moonbit.generators.protocol import CompilerUnderTest, Generated, Source, build_failure
from worker.targets.moonbit.identity import explains, identify, is_same_bug, with_constructs_of

DRAWS = 16


def preselected(
    source: Source, seed: int, settings: Generation, compiler: CompilerUnderTest, known: Sequence[Signature]
) -> Generated:
    """Return the first part of the seed's programs that fails in a new way.

    With no new failure it takes a known one, since steering and spot checks go by those that a campaign sees.
    """
    if len(compiler.configurations) <= 2:
        return source.make(seed, settings)
    dice, pairs, familiar = Dice(seed), unlike_pairs(compiler.configurations), None
    tried: list[Generated] = []
    for draw in range(DRAWS):
        tried.append(source.make(seed, replace(settings, draw=draw)))
        for part, result in failing_parts(source, tried[-1], dice.pick(pairs), compiler):
            is_wanted = not settings.focus or part.facts.in_focus or compiler.baseline
            if is_wanted and _fails_in_a_new_way(part, result, compiler, known):
                return _standing_for(tried, part)
            # The verdict on a build that never ends would wait for it again, on every configuration.
            familiar = part if is_wanted and result.build.status != "timed-out" else familiar
        if compiler.is_late():
            break
    if familiar:
        return _standing_for(tried, familiar)
    untried = source.make(seed, replace(settings, draw=len(tried)))
    return _standing_for([*tried, untried], untried)


def _fails_in_a_new_way(
    part: Generated, result: Result, compiler: CompilerUnderTest, known: Sequence[Signature]
) -> bool:
    """Judge it on every configuration, since where a bug shows tells much of which bug it is."""
    if not compiler.baseline and _is_known_build_failure(part, result, known):
        return False
    is_slow = result.status == "timed-out" or compiler.is_late()
    configurations = [result.configuration] if is_slow else compiler.configurations
    failures = compiler.failures(part, configurations)
    if compiler.baseline:
        # That a known bug explains a failure is a guess, and a gate may not pass on a guess.
        return bool(failures) and failures != compiler.baseline.failures(part, configurations)
    program, unrun = part.programs[0], set(compiler.configurations).difference(configurations)

    def is_known(seen: Signature) -> bool:
        others = {name for other in failures if other is not seen for name in other.configurations}
        text = (
            part.probe_text("probe_0") if part.probe_text and "== probe_1" not in program.listing else program.listing
        )
        # A probe is small enough to be named as a reduced program would be.
        named = replace(identify([seen], text, program.expected, [result])[0], configurations=seen.configurations)
        return any(explains(bug, seen, unrun | others) or is_same_bug(bug, named) for bug in known)

    return not all(map(is_known, failures))


def _is_known_build_failure(part: Generated, result: Result, known: Sequence[Signature]) -> bool:
    """Return whether a known bug explains a failed build. Its message tells that, so nothing is built again."""
    if (failure := build_failure(result)) is None:
        return False
    seen = with_constructs_of(failure, part.programs[0].linked_listing)
    return any(explains(bug, seen) for bug in known)


def unlike_pairs(configurations: Sequence[str]) -> list[tuple[str, str]]:
    """Return the pairs of configurations that differ most: in target and in mode, if any do."""

    def distance(pair: tuple[str, str]) -> int:
        one, other = map(Configuration.named, pair)
        return (one.target != other.target) + (one.mode != other.mode)

    pairs = list(combinations(configurations, 2))
    greatest = max(map(distance, pairs))
    return [pair for pair in pairs if distance(pair) == greatest]


def _standing_for(tried: Sequence[Generated], chosen: Generated) -> Generated:
    facts = replace(chosen.facts, tried=len(tried), in_focus=sum(each.facts.in_focus for each in tried))
    return Generated(chosen.programs, facts, chosen.probe_text)
