"""`swarm`: many independent probes over a random subset of the language."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from msgspec.structs import replace

from broker.model.settings import Generation
from worker.dice import Dice
from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.swarm.builder import Builder
from worker.targets.moonbit.generators.swarm.features import FEATURES
from worker.targets.moonbit.generators.swarm.focus import features_in_focus, forms_of
from worker.targets.moonbit.generators.swarm.huge_probes import huge_probe
from worker.targets.moonbit.generators.swarm.leaves import leaf
from worker.targets.moonbit.generators.swarm.names import NameSupply
from worker.targets.moonbit.generators.swarm.probes import probe
from worker.targets.moonbit.identity import constructs
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.call_names import calls_in
from worker.targets.moonbit.ir.features import Feature
from worker.targets.moonbit.ir.probes import joined
from worker.targets.moonbit.ir.render import render
from worker.targets.moonbit.ir.traversal import size

REVISION = 10
"""Raise it with any change that gives some seed another program."""

_NODES = 1000
_MAX_PROBE_NODES = 250
_MAX_PROBE_OUTPUT = 2000
_MAX_OUTPUT = 10_000
_MOST_REFUSALS = 12
_MOST_PROBES_OFF_FOCUS = 150
_DENSITY_BESIDE_A_FOCUS = 0.4
_FAVOURED_AT_ONCE = 4


def swarm(seed: int, settings: Generation) -> tuple[ast.ProgramTree, tuple[str, ...], int]:
    """Return the seed's program, the features that were on, and how many expressions it took."""
    probes, features, expansions = _all_probes(seed, replace(settings, skip_probes=()))
    kept = [each for number, each in enumerate(probes) if number not in settings.skip_probes]
    return joined(kept), features, expansions


@lru_cache(maxsize=1)
def _all_probes(seed: int, settings: Generation) -> tuple[Sequence[ast.ProgramTree], tuple[Feature, ...], int]:
    """The last answer is kept, since a search asks for many parts of one program."""
    for _ in range(settings.draw):
        seed = Dice(seed).bits(32)
    dice = Dice(seed)
    favoured = [name for name in FEATURES if name in settings.favour and name not in settings.avoid]
    favoured = dice.some(favoured, _FAVOURED_AT_ONCE) if dice.chance(0.2 if settings.focus else 0.6) else []
    if (forms := [name for name in forms_of(settings.focus) if name not in settings.avoid]) and dice.chance(0.5):
        favoured = dice.some(forms, _FAVOURED_AT_ONCE)
    features = _features(dice, settings, favoured)
    names, allowed = NameSupply(dice, "awkward-names" in features), frozenset[Feature](("core", *features))
    probes: list[ast.ProgramTree] = []
    nodes = printed = expansions = refusals = off_focus = 0
    while nodes < _NODES and printed < _MAX_OUTPUT:
        pair = dice.some(favoured or ([] if settings.focus else features), 2)
        builder = Builder(dice, allowed, names, leaf, features_in_focus([*settings.focus, *pair]) & allowed)
        if "int64" in settings.avoid or "uint64" in settings.avoid:
            builder.widest_field = 32
        made = probe(builder)
        expansions += builder.expansions
        if made is None:
            continue
        tree, output = made
        if settings.avoid_calls and not calls_in(tree).isdisjoint(settings.avoid_calls):
            continue
        if settings.focus and off_focus < _MOST_PROBES_OFF_FOCUS and not is_in_focus(render(tree), settings.focus):
            off_focus += 1
        elif settings.avoid_together and refusals < _MOST_REFUSALS and _has_any(tree, settings.avoid_together):
            refusals += 1
        elif len(output) <= _MAX_PROBE_OUTPUT and (own_nodes := size(tree)) <= _MAX_PROBE_NODES:
            probes.append(tree)
            nodes, printed = nodes + own_nodes, printed + len(output)
    if "giants" in features:
        huge = huge_probe(Builder(dice, allowed, names, leaf))
        if calls_in(huge).isdisjoint(settings.avoid_calls):
            probes.append(huge)
    return probes, features, expansions


def _features(dice: Dice, settings: Generation, favoured: Sequence[Feature]) -> tuple[Feature, ...]:
    """Draw a program's features. Those of the focus and the favoured ones are always on."""
    wanted = features_in_focus([*settings.focus, *favoured])
    density = dice.pick((0.35, 0.5, 0.65, 0.8)) * (_DENSITY_BESIDE_A_FOCUS if settings.focus else 1)
    drawn = [name for name, feature in FEATURES.items() if dice.chance(density * feature.odds) or name in wanted]
    return tuple(name for name in drawn if name not in settings.avoid)


def _has_any(program: ast.ProgramTree, combinations: Collection[Collection[str]]) -> bool:
    found = set(constructs(render(program)))
    return any(codes and found.issuperset(codes) for codes in combinations)
