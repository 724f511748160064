"""What holds for the programs of every generator, and what `swarm` does with its features."""

import re
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from broker.model.records import sha256
from broker.model.settings import Generation
from tests.worker.targets.moonbit.ir.trees import kept_tree_of, made_by, tree_of
from worker.dice import Dice
from worker.targets.moonbit.generators import focus, source_named
from worker.targets.moonbit.generators.swarm import REVISION, swarm
from worker.targets.moonbit.generators.swarm.builder import Builder
from worker.targets.moonbit.generators.swarm.canaries.calls import call_canaries
from worker.targets.moonbit.generators.swarm.canaries.language import NEWER, feature_canary
from worker.targets.moonbit.generators.swarm.features import FEATURES
from worker.targets.moonbit.generators.swarm.leaves import leaf
from worker.targets.moonbit.generators.swarm.names import AWKWARD, AWKWARD_CAPITALS, NameSupply
from worker.targets.moonbit.generators.swarm.probes import _without_undefined_behaviour
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import NOTHING, binary, block, integer, println, text
from worker.targets.moonbit.ir.check import check
from worker.targets.moonbit.ir.check.scope import Scope
from worker.targets.moonbit.ir.equivalents import equivalents
from worker.targets.moonbit.ir.features import Feature
from worker.targets.moonbit.ir.library import OVERLOADS
from worker.targets.moonbit.ir.numbers import to_float32
from worker.targets.moonbit.ir.operations import ARG, method
from worker.targets.moonbit.ir.outputs import fits
from worker.targets.moonbit.ir.probes import outputs_by_probe
from worker.targets.moonbit.ir.render import render
from worker.targets.moonbit.ir.simplest import zero
from worker.targets.moonbit.ir.traversal import rewrite, walk
from worker.targets.moonbit.ir.types import CHAR, DOUBLE, ERROR, FLOAT, INT, INT64, STRING, UNIT, of, parts
from worker.targets.moonbit.semantics.evaluate import evaluate

SEEDS = st.integers(-(2**31), 2**31 - 1)
SWARM = Generation(generator="swarm")
# Saved seeds mean these programs. Add a revision, and never edit one.
GOLDEN = {
    6: {(): "ec1c1458e5d5e1d3", ("arrays", "closures", "match"): "7f9fec8508924389"},
    7: {(): "38b84a791d2dbddf", ("arrays", "closures", "match"): "27ea1f7b22f1e4e6"},
    8: {(): "f210631d779ad49f", ("arrays", "closures", "match"): "240239820b15ccfb"},
    9: {(): "68e72c9aad36b3ae", ("arrays", "closures", "match"): "53ecd4fa7c9dee15"},
    10: {(): "68e72c9aad36b3ae", ("arrays", "closures", "match"): "3e8ad0f9e850363f"},
}


def of_type(wanted):
    return lambda node: isinstance(node, ast.Typed) and wanted in parts(node.type)


SIGNS = {
    "defer": lambda node: isinstance(node, ast.Defer),
    "errors": lambda node: isinstance(node, ast.Raise | ast.Try),
    "guard": lambda node: isinstance(node, ast.Guard),
    "loop": lambda node: isinstance(node, ast.Loop),
    "globals": lambda node: isinstance(node, ast.Global),
    "async": lambda node: isinstance(node, ast.Async),
    "packages": lambda node: isinstance(node, ast.Named) and node.package,
    "mutable-payloads": lambda node: isinstance(node, ast.SetPayload),
    "super-traits": lambda node: isinstance(node, ast.Trait) and node.parent,
    "default-methods": lambda node: isinstance(node, ast.Trait) and node.defaults,
    "generic-impls": lambda node: isinstance(node, ast.Implementation) and node.owner.args,
    "double": of_type(DOUBLE),
    "int64": of_type(INT64),
}


@pytest.mark.parametrize("generator", ["template-rules-v1", "template-rules-v2", "swarm"])
@settings(max_examples=12)
@given(SEEDS)
def test_a_program_and_its_equivalents_are_well_typed_and_print_the_same(generator, seed):
    tree = tree_of(seed, Generation(generator=generator))
    check(tree)
    output = evaluate(tree)
    assert output
    assert fits(output, made_by(seed, Generation(generator=generator)).programs[0].protocol)
    for variant in equivalents(tree).values():
        check(variant)
        assert variant != tree
        assert evaluate(variant) == output


@pytest.mark.parametrize("avoid", [(), ("arrays", "closures", "match")])
def test_swarms_programs_change_only_with_its_revision(avoid):
    programs = [kept_tree_of(seed, Generation(generator="swarm", avoid=avoid)) for seed in range(20)]
    digest = sha256("".join(render(program) + evaluate(program) for program in programs))
    assert digest[:16] == GOLDEN.get(REVISION, {}).get(avoid), (
        "raise swarm's REVISION, and add the new digests under it"
    )


def test_no_name_that_a_program_may_define_would_hide_one_that_a_library_call_uses():
    for canary in call_canaries(frozenset(("core", *FEATURES)), ()):
        bare = re.findall(r"(?<![\w.:@])\w+\b(?!=|: )", re.sub(r'"(?:[^"\\]|\\.)*"', "", canary.text))
        assert not set(bare) & {*AWKWARD, *AWKWARD_CAPITALS}, canary.text


def test_a_lambda_that_may_raise_is_never_written_as_an_arrow():
    def without_raising_arrows(node):
        return replace(node, is_arrow=False) if isinstance(node, ast.Lambda) and node.type.raises else node

    programs = [tree_of(seed, Generation(generator="swarm", focus=("calls", "error-handling"))) for seed in range(6)]
    plain = [rewrite(program, without_raising_arrows) for program in programs]
    assert plain != programs
    assert list(map(render, plain)) == list(map(render, programs))


def test_each_feature_is_described():
    assert {"core", *FEATURES} == set(get_args(Feature))


def test_a_seed_gives_one_program_whatever_came_before():
    first, other, again = (render(tree_of(seed, SWARM)) for seed in (1, 2, 1))
    assert first == again != other


@settings(max_examples=12)
@given(SEEDS, st.sets(st.sampled_from(list(FEATURES))))
def test_avoided_features_are_left_out(seed, others):
    avoid = (*SIGNS, *sorted(others))
    tree, features, _ = swarm(seed, Generation(avoid=avoid))
    assert not set(features) & set(avoid)
    assert {name for node in walk(tree) for name, shows in SIGNS.items() if shows(node)} == set()
    assert evaluate(tree)


def test_those_features_show_when_they_are_not_avoided():
    unseen = set(SIGNS)
    for seed in range(50):
        unseen -= {name for node in walk(kept_tree_of(seed, SWARM)) for name in unseen if SIGNS[name](node)}
        if not unseen:
            break
    assert unseen == set()


@pytest.mark.parametrize(
    ("name", "sign"),
    [("patterns", r"\bmatch | is "), ("valtype", "#valtype"), ("defer", r"\bdefer "), ("bigint", r"\dN\b")],
)
def test_every_program_leans_on_the_focus(name, sign):
    def counts(generation):
        return [len(re.findall(sign, render(kept_tree_of(seed, generation)))) for seed in range(12)]

    focused = counts(Generation(generator="swarm", focus=(name,)))
    assert min(focused) > 0
    assert sum(focused) > 1.5 * sum(counts(SWARM))


def test_padding_counts_utf16_units():
    padded = ast.Primitive(
        STRING, method("pad_start", ARG, ARG), (text("\U0001f600"), integer(3), ast.Literal(CHAR, 46))
    )
    assert evaluate(ast.ProgramTree((), println(padded))) == ".\U0001f600\n"


def test_a_probe_that_returns_early_is_kept_after_its_repair():
    undefined = binary(integer(1), "/", integer(0))
    _, output = _without_undefined_behaviour(
        ast.ProgramTree((), block([println(undefined), ast.Return(UNIT, NOTHING)]))
    )
    assert output == "0\n"


def test_a_probe_is_dropped_if_its_repair_takes_away_an_error_that_it_catches():
    errors = [ast.TypeDefinition("suberror", of(name), (ast.Variant(name, ()),)) for name in ("Caught", "Other")]
    caught, other = (ast.Construction(error.type, error.variants[0].name, ()) for error in errors)
    zero = ast.If(INT, binary(integer(0), "==", integer(1)), ast.Raise(INT, caught), integer(0))
    body = block([println(binary(integer(1), "/", zero)), ast.Raise(UNIT, other)])
    arms = (
        ast.Arm(ast.Destructure(caught.type, "Caught", ()), None, NOTHING),
        ast.Arm(ast.Wildcard(ERROR), None, NOTHING),
    )
    probe = ast.ProgramTree(tuple(errors), ast.Try(UNIT, body, arms))
    check(probe)
    assert _without_undefined_behaviour(probe) is None


def test_each_feature_has_a_sign_that_its_canary_shows():
    assert set(focus.SIGNS) == set(FEATURES)
    canaries = filter(None, (feature_canary(name, NEWER[1:]) for name in FEATURES))
    assert [each.name for each in canaries if not focus.is_in_focus(each.text, (each.name,))] == []


def probes_of(seed, generation):
    made = made_by(seed, generation)
    return [made.probe_text(label) for label in outputs_by_probe(made.programs[0].expected) if label]


def test_nearly_every_probe_has_the_focus():
    generation = Generation(generator="swarm", focus=("match-guards",))
    probes = [text for seed in range(3) for text in probes_of(seed, generation)]
    assert sum(focus.is_in_focus(text, generation.focus) for text in probes) > 0.9 * len(probes)
    assert (made_by(0, generation).facts.in_focus, made_by(0, SWARM).facts.in_focus) == (1, 0)


def test_favoured_topics_meet_in_one_probe_far_more_often():
    def meetings(generation):
        probes = (text for seed in range(12) for text in probes_of(seed, generation))
        return sum("defer " in text and "extenum" in text for text in probes)

    favour = ("defer", "extensible-enums", "a topic of another source")
    assert set(favour[:2]) < set(source_named("swarm").topics())
    assert meetings(replace(SWARM, favour=favour)) > 3 * meetings(SWARM) + 3


def test_a_rounded_float_says_its_type_where_the_compiler_expects_none():
    tenth = ast.Literal(FLOAT, to_float32(0.1), "escaped")
    rows = [row for rows in OVERLOADS.values() for row in rows if row.meaning in ("show", "built string")]
    rows = [row for row in rows if row.parameters[-1] == FLOAT]
    assert len(rows) == 2
    for row in rows:
        call = ast.Primitive(row.result, row.operation, (*map(zero, row.parameters[:-1]), tenth))
        assert "(0.1 : Float)" in render(ast.ProgramTree((), block([call])))


def test_a_probe_ends_though_its_favoured_rules_never_make_their_parts_smaller():
    features = frozenset(("core", "assignment", "traits", "match", "match-guards"))
    for seed in range(5):
        b = Builder(Dice(seed), features, NameSupply(Dice(seed), is_awkward=False), leaf, features - {"core"})
        b.expression(INT, Scope(), 2000)
        assert b.expansions < 1000
