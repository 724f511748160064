"""Which part of a seed's programs `swarm` hands in: on the real compiler, with faults planted in some probes."""

import re

import pytest
from msgspec.structs import replace

from broker.model.messages import MoonBitWork
from broker.model.settings import Generation, Plan
from tests.worker.targets.moonbit.running.altered import CRASHING, Altered, context_of
from worker.targets.moonbit.generators import preselection, source_named
from worker.targets.moonbit.generators.isolation import failing_parts
from worker.targets.moonbit.generators.preselection import preselected, unlike_pairs
from worker.targets.moonbit.running.runner import runners_for
from worker.targets.moonbit.running.searching import SearchingCompiler
from worker.targets.moonbit.toolchains import NPM_CONFIGURATIONS

SWARM, SEED = source_named("swarm"), 5
# The compiler has no known bug in these features.
CALM = Generation(generator="swarm", avoid=tuple(sorted(SWARM.features.keys() - {"while", "guard"})))
THREE = ("wasm-gc-debug", "js-debug", "js-release")


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr(preselection, "DRAWS", 2)


def compiler_with(npm, *faults, configurations=THREE, seconds=None):
    def edit(text, _configuration):
        for fault in faults:
            text = fault(text)
        return text

    work = MoonBitWork(generation=CALM, plan=Plan(toolchain="npm@9", configurations=configurations))
    return SearchingCompiler(runners_for(work, context_of(Altered(npm, "npm@9", edit=edit)))[0], seconds)


def long_probes(draw=0):
    """Return the bodies of the probes that have several lines, by their numbers."""
    text = SWARM.make(SEED, replace(CALM, draw=draw)).programs[0].listing
    found = re.findall(r"^fn probe_(\d+)\(\) -> Unit (\{\n.*?^\}\n)", text, re.M | re.S)
    return [(int(number), body) for number, body in found]


def crashing_at(*bodies):
    return lambda text: text + CRASHING * all(body in text for body in bodies)


def starting_with(statement, body):
    return lambda text: text.replace(body, f"{{\n  {statement}{body[1:]}")


def numbers_in(part):
    count = part.programs[0].expected.count("== probe_")
    skipped = part.facts.settings.skip_probes
    return [number for number in range(count + len(skipped)) if number not in skipped]


def test_no_crash_or_trap_hides_another_probe(npm):
    (first, crash), (second, trap), *_, (last, wrong) = long_probes()
    faults = crashing_at(crash), starting_with('if true { abort("") }', trap), starting_with("println(0)", wrong)
    found = failing_parts(SWARM, SWARM.make(SEED, CALM), THREE[1:], compiler_with(npm, *faults))
    assert [(numbers_in(part), result.status) for part, result in found] == [
        ([first], "compiler-crash"),
        ([second], "runtime-crash"),
        ([last], "valid"),
    ]


def test_probes_that_fail_only_together_stay_together(npm):
    (first, one), *_, (last, other) = long_probes()
    compiler = compiler_with(npm, crashing_at(one, other))
    ((part, _),) = failing_parts(SWARM, SWARM.make(SEED, CALM), THREE[2:], compiler)
    assert {first, last} <= set(numbers_in(part))


def test_a_known_bug_is_passed_over_and_the_new_probe_can_be_made_again(npm):
    (old_number, crash), (new_number, wrong) = long_probes()[0], long_probes(draw=1)[0]
    only_old = compiler_with(npm, crashing_at(crash))
    old = preselected(SWARM, SEED, CALM, only_old, [])
    assert (numbers_in(old), old.facts.tried) == ([old_number], 1)
    known = only_old.failures(old, THREE)

    new = preselected(
        SWARM, SEED, CALM, compiler_with(npm, crashing_at(crash), starting_with("println(0)", wrong)), known
    )
    assert (numbers_in(new), new.facts.settings.draw, new.facts.tried) == ([new_number], 1, 2)
    assert SWARM.make(SEED, new.facts.settings).programs == new.programs
    assert SWARM.form(new.programs, SEED, new.facts.settings, None), "it is shrunk as a tree"

    again = preselected(SWARM, SEED, CALM, only_old, known)
    assert (again.programs, again.facts.tried) == (old.programs, 2), "with nothing new, it takes a known failure"


def test_a_known_bug_of_other_configurations_explains_no_wrong_output(npm):
    compiler = compiler_with(npm, starting_with("println(0)", long_probes()[0][1]))
    (seen,) = compiler.failures(preselected(SWARM, SEED, CALM, compiler, []), THREE)
    assert preselected(SWARM, SEED, CALM, compiler, [seen]).facts.tried == 2
    assert preselected(SWARM, SEED, CALM, compiler, [replace(seen, configurations=THREE[:1])]).facts.tried == 1


def test_with_no_failure_or_no_time_it_hands_in_an_untried_program(npm):
    focused = replace(CALM, focus=("while",))
    facts = preselected(SWARM, SEED, focused, compiler_with(npm), []).facts
    assert (facts.settings.draw, facts.tried, facts.in_focus) == (2, 3, 3)
    assert preselected(SWARM, SEED, CALM, compiler_with(npm, seconds=0), []).facts.settings.draw == 1


def test_with_two_configurations_there_is_nothing_to_save(npm):
    compiler = compiler_with(npm, crashing_at(""), configurations=THREE[:2])
    assert preselected(SWARM, SEED, CALM, compiler, []).programs == SWARM.make(SEED, CALM).programs


def test_a_pair_differs_in_target_and_mode_and_each_configuration_is_in_as_many():
    pairs = unlike_pairs(NPM_CONFIGURATIONS)
    assert sorted(name for pair in pairs for name in pair) == sorted(NPM_CONFIGURATIONS * 2)
    assert all(len({part for name in pair for part in name.rsplit("-", 1)}) == 4 for pair in pairs)


def test_a_known_crash_is_not_built_on_the_other_configurations(npm, monkeypatch):
    compiler = compiler_with(npm, crashing_at(long_probes()[0][1]))
    monkeypatch.setattr(preselection, "DRAWS", 1)
    first = preselected(SWARM, SEED, CALM, compiler, [])
    known = compiler.failures(first, THREE[:1])
    monkeypatch.setattr(compiler, "failures", lambda *_: pytest.fail("it was built again"))
    assert preselected(SWARM, SEED, CALM, compiler, known).programs == first.programs
