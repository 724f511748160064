"""`mutate`, on the real compiler."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import one_file
from broker.model.records import Signature
from broker.model.settings import Generation, Plan
from worker.dice import Dice
from worker.targets.moonbit.generators.focus import is_in_focus
from worker.targets.moonbit.generators.mutate import Mutate
from worker.targets.moonbit.generators.mutate.batch import Batch, Parent
from worker.targets.moonbit.generators.mutate.comparing import Comparer
from worker.targets.moonbit.generators.mutate.corpus import excerpt, forms, parents
from worker.targets.moonbit.generators.mutate.editor import FragmentPool
from worker.targets.moonbit.generators.mutate.edits import mutant, riddled
from worker.targets.moonbit.generators.mutate.failures import NewFailures
from worker.targets.moonbit.generators.mutate.fuel import OUT_OF_FUEL, may_instantiate_forever, with_fuel
from worker.targets.moonbit.generators.mutate.grafting import grafted, split_into_packages
from worker.targets.moonbit.generators.mutate.keeping import novel_among, waiting_among
from worker.targets.moonbit.generators.mutate.programs import as_program, is_fit_to_try
from worker.targets.moonbit.generators.mutate.revealing import more_revealing
from worker.targets.moonbit.generators.protocol import build_failure
from worker.targets.moonbit.identity import with_constructs_of

SOUND = "fn main {\n  println(1)\n}\n"
CRASHES_THE_LINKER = "fn main {\n  let _ = ([] : Array[FuncRef[Bool]])\n}\n"
CRASHES_THE_CHECKER = '#visibility(change_to="a", "b")\nstruct S {}\nfn main {\n}\n'

LOSES_AN_EFFECT = """trait S { f(Self) -> Int }
impl S for Int with f(_) { 0 }
fn main {
  for _ in 0..<2 { let b = ({ println(7); 0 }) as &S }
}
"""
MANY = [SOUND.replace("1", str(number)) for number in range(6)]


def comparing(compiler, texts, known=()):
    comparer = Comparer(compiler, NewFailures(compiler, known))
    comparer.compare(texts, compiler.configurations)
    return comparer


def batch_of(compiler, known=()):
    return Batch(compiler, "js-release", NewFailures(compiler, known), Dice(0))


def searched(compiler, **given):
    work = MoonBitWork(
        generation=Generation(generator="mutate", adapt=True), plan=Plan(toolchain="npm", configurations=())
    )
    return Mutate().search(Examine(work=work, index=0, seed=0, keep_consistent=False, **given), work, compiler)


def is_accepted(compiler, text):
    return compiler.check(as_program(text), "js-release").status == "valid"


@pytest.mark.slow
def test_the_compiler_accepts_each_of_our_forms_but_the_newer_ones(compiler):
    refused = {name for name, text in forms().items() if not is_accepted(compiler, text)}
    assert refused == {name for name in forms() if name.endswith("(newer)")}


@pytest.mark.parametrize(("focus", "found"), [((), 1), (("structs",), 1), (("match-guards",), 0)])
def test_a_crash_that_does_not_need_the_focus_is_passed_over(compiler, focus, found):
    text = CRASHES_THE_CHECKER.replace("fn main {\n", "fn main {\n  match 1 { _ if true => (); _ => () }\n")
    batch = Batch(compiler, "js-release", NewFailures(compiler, (), focus), Dice(0))
    assert batch.check(text).status == "compiler-crash"
    assert len(batch.failures.found) == found


@pytest.mark.slow
def test_a_fair_share_of_mutants_gets_past_the_checker_and_most_do_not(compiler):
    dice = Dice(0)
    texts = parents(dice, 20, compiler.library, (), Generation(generator="swarm"))
    pool = FragmentPool.of(texts)
    mutants = {mutant(text, pool, dice) for text in texts for _ in range(8)} - set(texts)
    seen = Counter(compiler.check(as_program(each), "js-release").status for each in mutants)
    assert len(mutants) > 130
    assert len(mutants) / 20 < seen["valid"] < seen["rejected"]


def test_most_revealing_edits_are_accepted(compiler):
    dice = Dice(0)
    edited = {more_revealing(text, dice) for text in dice.some(list(forms().values()), 40)} - set(forms().values())
    assert sum(is_accepted(compiler, text) for text in edited) > 15


def test_a_graft_runs_inside_its_host_though_their_names_clash(compiler):
    host, donor = (f"fn f() -> Int {{ {n} }}\nfn main {{ println(f()) }}\n" for n in (1, 2))
    assert compiler.run(one_file(grafted(host, donor, Dice(0))), "js-release").stdout == "2\n1\n"


def test_a_program_that_is_split_into_packages_shares_a_link(compiler):
    text = "enum E { A(Int) }\nstruct S { e : E }\nfn main { let s = { e: A(1) }; println(s.e is A(1)) }\n"
    split = split_into_packages(text)
    assert [package.folder for package in as_program(split).packages] == ["lib", ""]
    assert comparing(compiler, [split, SOUND]).compared == [split, SOUND]


def test_the_focus_and_the_favoured_forms_steer_the_parents(compiler):
    focused = parents(Dice(0), 12, compiler.library, (), Generation(focus=("errdefer",)))
    assert sum(is_in_focus(text, ("errdefer",)) for text in focused) == 12
    favouring = Generation(favour=("nocancel", "map patterns", "no such form"))
    crossed = parents(Dice(0), 30, compiler.library, (), favouring)
    assert any("nocancel" in text and "Env::get" in text for text in crossed)
    assert {"nocancel", "map patterns"} < set(Mutate().topics())


def test_only_a_mutant_with_a_new_pair_of_rare_constructs_is_kept():
    parent = "fn main { defer println(1); for i in 0..<2 { } }\n"
    plain, novel = parent.replace("2", "3"), parent.replace("println(1)", "ignore([|1|])")
    assert novel_among([plain, novel], [parent]) == [novel]


def test_the_one_intrinsic_that_is_allowed_must_keep_its_type():
    declaration = 'fn go(f : async () -> Unit noraise) = "%async.run"\n'
    assert is_fit_to_try(declaration + SOUND)
    assert not is_fit_to_try(declaration.replace("async ()", "()") + SOUND)


def test_a_generic_function_whose_recursion_was_edited_is_not_linked():
    parent = "fn[T] f(x : T) -> Unit { f(x) }\nfn main { f(1) }\n"
    assert may_instantiate_forever(parent.replace("f(x)", "f([x])"), parent)
    assert not may_instantiate_forever(parent.replace("f(1)", "f([1])"), parent)


@pytest.mark.parametrize(
    "body",
    [
        "while true { }",
        "for i = 0; ; { continue i }",
        "loop 0 { n => continue n }",
        "ignore([|for ;; => 1|].count())",
        "fn f() -> Unit { f() }\n  f()",
    ],
)
def test_fuel_stops_what_would_never_end(compiler, body):
    result = compiler.run(one_file(with_fuel(f"fn main {{\n  {body}\n}}\n")), "js-release")
    assert (result.status, result.stdout) == ("runtime-crash", f"{OUT_OF_FUEL}\n")


def test_a_difference_is_found_past_traps_and_endless_loops_and_is_handed_in_without_fuel(compiler):
    stopping = ["fn main { panic() }\n", "fn main { while true { } }\n"]
    comparer = comparing(compiler, [*stopping, LOSES_AN_EFFECT, SOUND])
    ((_, program),) = comparer.failures.found
    assert (program.listing, program.judged_after, comparer.compared) == (LOSES_AN_EFFECT, "run", [SOUND])


def test_a_parent_that_fails_as_it_is_takes_its_mutants_place(compiler):
    parent = "fn main { let a = ({ println(7); (1, 2) }).0; println(1) }\n"
    child = parent.replace("println(1)", "defer println(1); ()")
    comparer = Comparer(compiler, NewFailures(compiler, ()), {child: parent})
    comparer.compare([child], compiler.configurations)
    assert [each.program.listing for each in comparer.failures.found] == [parent]


def test_a_backend_that_is_known_to_lose_effects_is_not_blamed_for_that_again(compiler):
    known = Signature("wrong-output", ("wasm-gc-debug",), "lost-effect", ("field",), ("field",))
    assert not comparing(compiler, [LOSES_AN_EFFECT], [known]).failures.found
    assert comparing(compiler, [LOSES_AN_EFFECT], [replace(known, configurations=("js-debug",))]).failures.found


def test_an_operand_that_a_later_one_assigns_to_keeps_its_value(compiler):
    edited = {more_revealing("fn main { println(7 - 2) }\n", Dice(seed)) for seed in range(100)}
    plain = min((text for text in edited if "m = 2" in text), key=len)
    assert compiler.run(one_file(plain), "js-release").stdout == "5\n"


def test_a_difference_that_the_language_allows_is_dropped(compiler):
    text = "fn main { let r = Ref(0); println(1 / r.val) }\n"
    assert len({compiler.run(one_file(text), name).status for name in compiler.configurations}) == 2
    assert not comparing(compiler, [text]).failures.found


def test_a_known_bugs_mutants_are_not_linked_where_it_fails(compiler):
    comparer = Comparer(compiler, NewFailures(compiler, ()))
    invalid_on_js = "fn f() -> Int { -1 }\nfn main { println(-f()) }\n"
    assert (comparer.failing_backends(invalid_on_js), comparer.failing_backends(SOUND)) == ({"js"}, set())


def test_a_mutant_that_crashes_as_its_parent_did_is_no_new_failure(compiler):
    batch, pool = batch_of(compiler), FragmentPool.of([SOUND])
    crash = build_failure(compiler.check(one_file(CRASHES_THE_CHECKER), "js-release")).message
    batch.breed(Parent(CRASHES_THE_CHECKER, crash=crash), pool, is_accepted=False)
    inherited = [each for each in batch.tried if build_failure(compiler.check(as_program(each), "js-release"))]
    assert len(inherited) > 5
    assert crash not in {each.signature.message for each in batch.failures.found}


@pytest.mark.slow
def test_a_failure_that_is_not_handed_in_is_kept_for_the_next_sample(compiler):
    waiting = {CRASHES_THE_CHECKER, "fn main {\n  for i, [] in\n}\n"}
    made = searched(compiler, kept=tuple(f"// It failed on js-release.\n{text}" for text in sorted(waiting)))
    left_over, _ = waiting_among(made.facts.keep)
    assert {made.programs[0].listing, *(text for text, _ in left_over)} >= waiting
    assert made.facts.tried < 300, "it ends after one parent"


@settings(max_examples=60)
@given(st.text("fn main{}()[]=>,;:\"'\\\n#|aB1 "), st.integers(0, 1000))
def test_any_text_can_be_mutated_and_a_seed_gives_one_mutant(text, seed):
    def mutants(dice):
        pool = FragmentPool.of([text])
        return (
            mutant(text, pool, dice),
            riddled(text, pool, dice),
            more_revealing(text, dice),
            grafted(text, text, dice),
        )

    assert mutants(Dice(seed)) == mutants(Dice(seed))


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


@pytest.mark.parametrize(
    "code", ['fn f() = "(func)"', "impl S for T with f() =\n  #|(func)", 'fn f() = "a" // b\n  "c"']
)
def test_a_body_that_is_a_string_is_foreign_code_too(code):
    assert as_program(f"{code}\n{SOUND}").judged_after == "check"


@pytest.mark.parametrize("body", ["panic()", "while true { }", "while true { println(1) }"])
def test_what_a_mutant_does_when_it_runs_is_no_failure(compiler, body):
    assert compiler.run(as_program(f"fn main {{\n  {body}\n}}\n"), "wasm-gc-debug").status == "valid"


def test_one_link_serves_many_and_the_one_that_breaks_it_is_found(compiler):
    assert comparing(compiler, MANY).compared == MANY
    failures = comparing(compiler, [*MANY[:2], CRASHES_THE_LINKER, *MANY[2:]]).failures
    assert [each.program.listing for each in failures.rarest_first()] == [CRASHES_THE_LINKER]


def test_a_search_that_is_out_of_time_hands_in_the_first_program_that_is_accepted(compiler, monkeypatch):
    check, checked = compiler.check, []

    def noted(program, configuration):
        checked.append(program)
        return check(program, configuration)

    monkeypatch.setattr(compiler, "is_late", lambda share=1.0: True)
    monkeypatch.setattr(compiler, "check", noted)
    made = searched(compiler)
    assert made.programs[0] == checked[-1]
    assert made.facts.tried < 50, "a whole batch has hundreds"
    assert compiler.check(made.programs[0], "js-release").status != "rejected"


def test_a_known_crash_is_passed_over(compiler):
    bare = build_failure(compiler.check(one_file(CRASHES_THE_CHECKER), "js-release"))
    batches = batch_of(compiler), batch_of(compiler, [with_constructs_of(bare, CRASHES_THE_CHECKER)])
    for batch in batches:
        statuses = [batch.check(each).status for each in (SOUND, CRASHES_THE_CHECKER, "fn {")]
        assert statuses == ["valid", "compiler-crash", "rejected"]
    assert [len(batch.failures.found) for batch in batches] == [1, 0]


def test_a_link_that_never_ends_is_waited_for_briefly_and_hunted_once(compiler):
    endless, waits = SOUND.replace("1", "99"), []

    class Hanging:
        baseline, configurations = None, compiler.configurations
        check, is_late = staticmethod(compiler.check), staticmethod(compiler.is_late)

        def run(self, program, configuration, start=None):
            result = compiler.run(program, configuration, start)
            if "99" not in program.listing:
                return result
            waits.append(result.build.timeout_ms * len(program.packages))
            return replace(result, status="timed-out", run=None, build=replace(result.build, status="timed-out"))

    failures = comparing(Hanging(), [endless, *MANY[:3]]).failures
    assert ([each.program.listing for each in failures.rarest_first()], len(waits)) == ([endless], 5)
    assert max(waits) < 10_000


def test_a_mutants_tests_are_linked_as_functions(compiler):
    batch, text = batch_of(compiler), CRASHES_THE_LINKER.replace("fn main", 'test "crashes"')
    batch.will_link(text, Parent(text))
    ((signature, program),) = comparing(compiler, batch.to_link[frozenset()]).failures.found
    assert (signature.kind, 'test "' in program.listing) == ("compiler-crash", False)
