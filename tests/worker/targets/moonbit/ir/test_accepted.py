"""The real compiler accepts what `swarm` writes. It may still crash on it: that is what the farm is for."""

import re
from itertools import islice

import pytest

from broker.model.messages import MoonBitWork
from broker.model.programs import one_file
from broker.model.settings import Generation, Plan
from tests.releases import FEBRUARY, MAY
from tests.worker.targets.moonbit.ir.trees import kept_tree_of
from tests.worker.targets.moonbit.running.altered import context_of
from worker.targets.moonbit.generators.focus import SIGNS
from worker.targets.moonbit.generators.swarm.builder import use
from worker.targets.moonbit.generators.swarm.canaries.language import FALLBACKS, NEWER
from worker.targets.moonbit.generators.swarm.features import FEATURES
from worker.targets.moonbit.generators.swarm.focus import features_in_focus
from worker.targets.moonbit.generators.tree_reduction import STAGES
from worker.targets.moonbit.identity import constructs
from worker.targets.moonbit.ir import ast
from worker.targets.moonbit.ir.build import NOTHING, plain_function
from worker.targets.moonbit.ir.definitions import Definitions
from worker.targets.moonbit.ir.library import OVERLOADS
from worker.targets.moonbit.ir.library.table import T, U
from worker.targets.moonbit.ir.probes import calling_only
from worker.targets.moonbit.ir.render import as_program, render
from worker.targets.moonbit.ir.shrink.tidy import without_unused
from worker.targets.moonbit.ir.types import INT, NUMBERS, substitute
from worker.targets.moonbit.running.survey import survey
from worker.targets.moonbit.semantics.evaluate import evaluate
from worker.targets.moonbit.toolchains import DEFAULT_NPM
from worker.targets.moonbit.toolchains.protocol import Limits, Strictness

LIMITS = Limits(build_timeout_ms=120_000, run_timeout_ms=20_000)


def rejection(toolchain, program):
    execution = toolchain.execute(program, "js-debug", LIMITS, Strictness.SEARCH)
    assert execution.build.status == "exited", execution.build.stderr
    diagnosis = execution.diagnosis
    return diagnosis.message if diagnosis and diagnosis.kind == "rejected" else None


@pytest.mark.slow
@pytest.mark.parametrize("release", [DEFAULT_NPM, MAY, FEBRUARY])
def test_a_release_accepts_what_its_survey_has_left_in(toolchain_of, release):
    # The compiler refuses a label that is not ASCII, which is one of docs/bugs.md.
    asked = Generation(generator="swarm", avoid=("awkward-names",))
    toolchain, plan = toolchain_of(release), Plan(toolchain=release, configurations=("js-debug", "js-release"))
    generation = survey(MoonBitWork(generation=asked, plan=plan), context_of(toolchain)).work.generation
    assert len(generation.avoid) < len(FEATURES) / 4
    assert rejection(toolchain, one_file('fn main { println(1 + "a") }')) is not None
    for seed in range(3):
        assert rejection(toolchain, as_program(kept_tree_of(seed, generation), generation.dialect)) is None


@pytest.mark.full
def test_the_evaluator_and_the_compiler_agree_on_the_macros(npm):
    kept = {"maps", "cascades", "panics", "iterators", "library-tables", "string", "char", "arrays", "option", "jumps"}
    generation = Generation(generator="swarm", avoid=tuple(FEATURES.keys() - kept))
    programs = [kept_tree_of(seed, generation) for seed in range(40)]
    for macro in ("cascade", "panic", "map"):
        having = [program for program in programs if macro in constructs(render(program))]
        assert having, macro
        for program in having[:2]:
            execution = npm.execute(one_file(render(program)), "js-release", LIMITS, Strictness.SEARCH)
            assert execution.run.stdout == evaluate(program), macro


def test_the_compiler_accepts_what_each_pass_of_the_reducer_offers(npm):
    generation = Generation(generator="swarm", avoid=("awkward-names",))
    program = kept_tree_of(0, generation)
    probes = [without_unused(calling_only(program, f"probe_{number}")) for number in range(2)]
    offers = [offer for stage in STAGES for shrink in stage for p in probes for _, offer in islice(shrink(p, 0), 1)]
    assert len(offers) > 15
    assert [rejection(npm, as_program(offer)) for offer in offers] == [None] * len(offers)


def calls_with_a_default(row):
    """Yield a call of the row, with its variables, for each operand that can be `Default::default()`."""
    result, *types = (substitute(type_, {T: INT, U: INT}) for type_ in (row.result, *row.parameters))
    binders = [ast.Bind(type_, f"operand_{at}") for at, type_ in enumerate(types)]
    for chosen in binders:
        if chosen.type not in NUMBERS and Definitions().implements(chosen.type, "Default"):
            args = tuple(ast.Default(each.type) if each is chosen else use(each) for each in binders)
            yield binders, ast.Primitive(result, row.operation, args)


@pytest.mark.slow
def test_a_default_keeps_its_type_where_the_library_takes_a_view(npm):
    plan = Plan(toolchain=DEFAULT_NPM, configurations=("js-debug", "js-release"))
    asked = MoonBitWork(generation=Generation(generator="swarm"), plan=plan)
    generation = survey(asked, context_of(npm)).work.generation
    rows = [row for rows in OVERLOADS.values() for row in rows if row.feature not in generation.avoid]
    calls = [call for row in rows if not row.raises for call in calls_with_a_default(row)]
    functions = tuple(plain_function(f"call_{at}", *call) for at, call in enumerate(calls))
    program = as_program(ast.ProgramTree(functions, NOTHING), generation.dialect)
    assert len(calls) > 100
    assert rejection(npm, program) is None


def test_every_dialect_prints_the_same(npm):
    kept = {"errors", "traits", "trait-objects", "functions", "effects", "structs"}
    generation = Generation(generator="swarm", avoid=tuple(FEATURES.keys() - kept))
    for spelling in FALLBACKS:
        programs = (kept_tree_of(seed, generation) for seed in range(40))
        program = next(program for program in programs if render(program, [spelling]) != render(program))
        ran = npm.execute(one_file(render(program, [spelling])), "wasm-debug", LIMITS, Strictness.SEARCH).run
        assert ran.stdout == evaluate(program)


@pytest.mark.parametrize("spelling", [each for each in NEWER if each != "errdefer"])
def test_a_newer_spelling_changes_the_text_but_no_bugs_identity(spelling):
    generation = Generation(
        generator="swarm", focus=("derive", "traits", "guard", "panics", "string-library", "option")
    )
    probes = (
        without_unused(calling_only(kept_tree_of(seed, generation), f"probe_{at}"))
        for seed in range(40)
        for at in (0, 1, 2)
    )
    changed = list(islice((probe for probe in probes if render(probe, [spelling]) != render(probe)), 10))
    assert changed
    for probe in changed:
        assert constructs(render(probe, [spelling])) == constructs(render(probe))


@pytest.mark.parametrize(
    ("feature", "sign"),
    [
        ("packages", "using @lib"), ("async", "async fn f"), ("default-methods", " = _"), ("json", "to_json"),
        ("generic-impls", r"impl\["), ("error-types", r"(?s)suberror.*suberror"), ("errdefer", "error : Error"),
        ("aliases", "_real"), ("mutable-payloads", " as it "), ("lexmatch", "lexmatch"), ("regex", "=~"),
        ("super-traits", r"trait \w+ :"), ("maps", r"Map\["), ("iterators", r"Iter\["), ("giants", r"(?s)\A.{2500}"),
        ("labelled-blocks", r"~: \{"), ("lexscan", "lexscan"), ("iterator-literals", r"\[\|"),
        ("pattern-defaults", "with kept"), ("loop-patterns", r"\(left, "), ("template-writing", r"<\+"),
        ("bytes-interpolation", r'b"<'), ("suspension", r"[^]] pause\("), ("re-exports", "pub using"),
        ("extensible-enums", r"\+= \{"), ("optional-arguments", r"\?="), ("error-polymorphism", r"raise\?"),
        ("loop-accumulators", r" in .*; v"), ("generic-methods", r"with fn\["), ("derive-default", r"default\(\)"),
        *(
            pytest.param(feature, SIGNS[feature], marks=pytest.mark.full)
            for feature in (
                "constructors", "partial-application", "autofill", "extend", "nocancel", "error-type-patterns",
                "async-closures", "derive-hash", "derive-json", "constant-expressions", "rich-comprehensions",
            )
        ),
    ],
)  # fmt: skip
def test_the_evaluator_and_the_compiler_agree_on_each_larger_feature(npm, feature, sign):
    calm = {
        "string",
        "arrays",
        "tuples",
        "option",
        "structs",
        "enums",
        "functions",
        "effects",
        *features_in_focus([feature]),
    }
    generation = Generation(generator="swarm", focus=(feature,), avoid=tuple(sorted(FEATURES.keys() - calm)))
    trees = (kept_tree_of(seed, generation) for seed in range(20))
    probes = (
        without_unused(calling_only(tree, each.name))
        for tree in trees
        for each in reversed(tree.definitions)
        if isinstance(each, ast.Function) and each.name.startswith("probe_")
    )
    having = list(islice((probe for probe in probes if re.search(sign, render(probe))), 2))
    assert len(having) == 2
    for probe in having:
        assert npm.execute(as_program(probe), "wasm-debug", LIMITS, Strictness.SEARCH).run.stdout == evaluate(probe)
