"""`mutate`, on the real compiler."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import one_file
from broker.model.settings import Generation, Plan
from worker.dice import Dice
from worker.targets.moonbit.generators.mutate import Mutate, _Batch, as_program
from worker.targets.moonbit.generators.mutate.corpus import excerpt, forms, parents
from worker.targets.moonbit.generators.mutate.edits import FragmentPool, mutant
from worker.targets.moonbit.generators.mutate.joining import joined
from worker.targets.moonbit.generators.protocol import build_failure
from worker.targets.moonbit.generators.routes import round_trip
from worker.targets.moonbit.identity import with_constructs_of

SOUND = "fn main {\n  println(1)\n}\n"
CRASHES_THE_LINKER = "fn main {\n  let _ = ([] : Array[FuncRef[Bool]])\n}\n"
CRASHES_THE_CHECKER = '#visibility(change_to="a", "b")\nstruct S {}\nfn main {\n}\n'


def test_the_compiler_accepts_each_of_our_forms_but_the_newer_ones(compiler):
    refused = {name for name, text in forms().items() if compiler.check(one_file(text), "js-release").status != "valid"}
    assert refused == {name for name in forms() if name.endswith("(newer)")}


def test_a_fair_share_of_mutants_gets_past_the_checker_and_most_do_not(compiler):
    dice = Dice(0)
    texts = parents(dice, 20, compiler.library, (), Generation(generator="swarm"))
    pool = FragmentPool.of(texts)
    mutants = {mutant(text, pool, dice) for text in texts for _ in range(8)} - set(texts)
    seen = Counter(compiler.check(one_file(each), "js-release").status for each in mutants)
    assert len(mutants) > 130
    assert len(mutants) / 20 < seen["valid"] < seen["rejected"]


def test_most_journeys_are_accepted_and_bring_their_values_back(compiler):
    programs = [one_file(round_trip(Dice(seed), routes=2)) for seed in range(40)]
    accepted = [each for each in programs if compiler.check(each, "js-release").status == "valid"]
    assert len(accepted) >= 30
    assert {compiler.run(each, "js-release").run.stdout for each in accepted[:5]} == {"true\ntrue\n"}


@settings(max_examples=60)
@given(st.text("fn main{}()[]=>,;:\"'\\\n#|aB1 "), st.integers(0, 1000))
def test_any_text_can_be_mutated_and_a_seed_gives_one_mutant(text, seed):
    first, again = (mutant(text, FragmentPool.of([text]), Dice(seed)) for _ in range(2))
    assert first == again


@pytest.mark.parametrize(
    "file",
    [
        'fn used() -> Int { 1 }\nfn other() -> Int { 2 }\ntest "a" {\n  ignore(used())\n}\n',
        "/// ```mbt\n/// test {\n///   ignore(1)\n/// }\n/// ```\npub fn documented() -> Unit { }\n",
        "# A page\n\n```mbt check\ntest {\n  ignore(1)\n}\n```\n",
    ],
)
def test_tests_functions_and_examples_become_programs_of_their_own(compiler, file):
    found = {excerpt(file, Dice(seed)) for seed in range(20)}
    assert any("example()" in each for each in found)
    assert not any("example" in each and "other" in each for each in found)
    assert {compiler.check(one_file(each), "js-release").status for each in found} == {"valid"}


def test_a_persons_own_files_are_among_the_parents(compiler):
    own = ["fn found_nowhere_else() -> Int { 1 }\n"]
    assert any("found_nowhere_else" in each for each in parents(Dice(0), 12, compiler.library, own, Generation()))


def test_foreign_code_is_only_checked(compiler, tmp_path):
    mark = tmp_path / "ran"
    code = f"() => require('fs').writeFileSync('{mark}', '')"
    text = f'extern "js" fn touch() -> Unit = "{code}"\nfn main {{ touch() }}\n'
    assert (as_program(text).judged_after, as_program(SOUND).judged_after) == ("check", "link")
    assert compiler.run(as_program(text), "js-release").status == "valid"
    assert not mark.exists()


@pytest.mark.parametrize("body", ["panic()", "while true { }", "while true { println(1) }"])
def test_what_a_mutant_does_when_it_runs_is_no_failure(compiler, body):
    assert compiler.run(as_program(f"fn main {{\n  {body}\n}}\n"), "wasm-gc-debug").status == "valid"


def test_one_link_serves_many_and_the_one_that_breaks_it_is_found(compiler):
    sound = [SOUND.replace("1", str(number)) for number in range(6)]
    assert compiler.run(joined([as_program(each) for each in sound]), "js-release").status == "valid"
    batch = _Batch(compiler, "js-release")
    assert {batch.check(each, each) for each in (*sound[:2], CRASHES_THE_LINKER, *sound[2:])} == {"accepted"}
    batch.link("js-debug")
    assert batch.likeliest(()).listing == CRASHES_THE_LINKER


def test_a_search_that_is_out_of_time_hands_in_the_first_program_that_is_accepted(compiler, monkeypatch):
    check, checked = compiler.check, []

    def noted(program, configuration):
        checked.append(program)
        return check(program, configuration)

    monkeypatch.setattr(compiler, "is_late", lambda share=1.0: True)
    monkeypatch.setattr(compiler, "check", noted)
    work = MoonBitWork(generation=Generation(generator="mutate"), plan=Plan(toolchain="npm", configurations=()))
    made = Mutate().search(Examine(work=work, index=0, seed=0, keep_consistent=False), work, compiler)
    assert made.programs[0] == checked[-1]
    assert made.facts.tried < 50, "a whole batch has some 300"
    assert compiler.check(made.programs[0], "js-release").status != "rejected"


def test_a_known_crash_is_passed_over(compiler):
    batch = _Batch(compiler, "js-release")
    assert [batch.check(each, each) for each in (SOUND, CRASHES_THE_CHECKER, "fn {")] == [
        "accepted",
        "failed",
        "refused",
    ]
    known = with_constructs_of(
        build_failure(compiler.check(one_file(CRASHES_THE_CHECKER), "js-release")), CRASHES_THE_CHECKER
    )
    assert (batch.likeliest(()).listing, batch.likeliest([known]).listing) == (CRASHES_THE_CHECKER, SOUND)


def test_a_link_that_never_ends_is_waited_for_briefly_and_hunted_once(compiler):
    endless, waits = SOUND.replace("1", "99"), []

    class Hanging:
        baseline = None
        check, is_late = staticmethod(compiler.check), staticmethod(compiler.is_late)

        def run(self, program, configuration):
            result = compiler.run(program, configuration)
            if "99" not in program.listing:
                return result
            waits.append(result.build.timeout_ms * len(program.packages))
            return replace(result, status="timed-out", run=None, build=replace(result.build, status="timed-out"))

    batch = _Batch(Hanging(), "js-release")
    for text in (endless, *(SOUND.replace("1", str(number)) for number in range(15))):
        batch.check(text, text)
    for configuration in ("js-release", "js-debug"):
        batch.link(configuration)
    assert (batch.likeliest(()).listing, len(waits)) == (endless, 5)
    assert max(waits) < 10_000


def test_a_mutants_tests_are_linked_as_functions(compiler):
    batch, text = _Batch(compiler, "js-debug"), CRASHES_THE_LINKER.replace("fn main", 'test "crashes"')
    assert batch.check(text, text) == "accepted"
    batch.link("js-debug")
    ((signature, program),) = batch.failures
    assert (signature.kind, 'test "' in program.listing) == ("compiler-crash", False)
