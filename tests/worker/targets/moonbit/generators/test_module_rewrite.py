"""The source `module-rewrite`, on a real compiler with faults planted in it."""

import re

import pytest
from msgspec.structs import replace

from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import Package, Program, one_file
from broker.model.settings import Generation, Plan
from tests.worker.targets.moonbit.running.altered import CRASHING
from worker.dice import Dice
from worker.pipeline.shrinker import SearchRules
from worker.targets.moonbit.generators.rewrite import batch
from worker.targets.moonbit.generators.rewrite.module_excerpts import excerpts_of
from worker.targets.moonbit.generators.rewrite.of_module import ModuleRewrite
from worker.targets.moonbit.running.shrinker import ProgramShrinker
from worker.targets.moonbit.running.symptoms import symptoms_of
from worker.targets.moonbit.toolchains.npm.toolchain import NpmToolchain

TALLY = {
    "limits/limits.mbt": "pub fn least() -> Int { 1 }\n",
    "tally/tally.mbt": """
pub struct Tally { mut seen : Int; mut resets : Int } derive(Eq, Hash)
pub fn Tally::reset(self : Tally) -> Unit { self.resets += 1 }
fn check(x : Int) -> Bool { x > @limits.least() }
pub fn count(all : Array[Int]) -> Int {
  let tally = Tally::{ seen: 0, resets: 0 }
  for x in all { if check(x) { tally.seen += 1 } }
  tally.seen
}
""",
    "tally/tally_test.mbt": """
fn check(all : Array[Int]) -> Unit raise { inspect(@tally.count(all), content="2") }
test "counting" { check([1, 2, 3]) }
""",
}
OUTSIDE = """
extern "js" fn spawn() -> Int = "() => 1"
fn from_host() -> Int = "host" "open"
fn indirectly() -> Int { spawn() }
test { println(indirectly()) }
test { println(from_host()) }
test { println(@json.now()) }
test { println(@env.args().length()) }
"""


def subject(**more):
    imports = {"limits": "me/app/limits", "json": "moonbitlang/core/env"}
    packages = (Package(folder="limits", is_entered=False), Package(folder="tally", imports=imports))
    files = TALLY | {f"tally/{name}.mbt": text for name, text in more.items()}
    return Program(files=files, module="me/app", packages=packages)


def searched(compiler, program=None):
    work = MoonBitWork(generation=Generation(), plan=Plan(toolchain="npm", configurations=compiler.configurations))
    job = Examine(work=work, index=0, seed=1, keep_consistent=False, subject=program or subject())
    return ModuleRewrite().search(job, work, compiler)


@pytest.fixture
def plant(monkeypatch):
    """Make the compiler misread whatever fits a regular expression, on the configurations that start so."""
    execute = NpmToolchain.execute
    monkeypatch.setattr(batch, "chosen_rewrites", lambda *_: ["if_negated"])
    monkeypatch.setattr(batch, "_MOST_DRAWS", 1)

    def planted(pattern, new, where=""):
        def misreading(self, program, configuration, *rest):
            files = {path: re.sub(pattern, new, text) for path, text in program.files.items()}
            misread = replace(program, files=files) if configuration.startswith(where) else program
            return execute(self, misread, configuration, *rest)

        monkeypatch.setattr(NpmToolchain, "execute", misreading)

    return planted


def test_a_test_and_the_packages_that_it_reaches_become_one_program(compiler):
    text = next(excerpts_of(subject(), Dice(0)))
    assert "@" not in text
    assert compiler.run(one_file(text), "js-release").stdout == "2\n"


def test_a_banned_word_that_is_the_modules_own_keeps_nothing_out(compiler):
    own = """
#cfg(target="js")
extern "js" fn hash3(x : Int) -> Int = "(x) => x"
#cfg(not(target="js"))
fn hash3(x : Int) -> Int { x + "nan".length() - BigInt::pow(3N, 5N).to_int() }
#callsite(autofill(loc))
fn expect(x : Int, loc~ : SourceLoc) -> Unit raise { if x > 0 { fail("no", loc~) } else { println(x) } }
test { expect(hash3(1)) }
test { println("x".hash()) }
"""
    program = Program(files={"own.mbt": own}, packages=(Package(),))
    text = next(excerpts_of(program, Dice(0)))
    assert compiler.run(one_file(text), "js-release").stdout == "-238\n"


def test_no_excerpt_reaches_outside_the_program():
    drawn = excerpts_of(subject(outside=OUTSIDE), Dice(0))
    for text in (next(drawn) for _ in range(10)):
        assert "count(" in text
        assert not re.search("extern|spawn|indirectly|host|@|now", text)


def test_a_package_with_nothing_to_rewrite_is_said_to_be_skipped(compiler):
    made = searched(compiler, Program(files={"a.mbt": OUTSIDE}, module="me/app", packages=(Package(),)))
    assert (made.facts.tried, [notice.left_out for notice in made.facts.notices]) == (0, [("the tests of me/app",)])


@pytest.mark.full
def test_a_planted_fault_is_found_and_reduced_to_a_program_without_the_module(compiler, plant):
    plant(r"if !\(", "if (", "js")
    [found] = searched(compiler).programs
    [symptom] = symptoms_of([compiler.run(found, name) for name in compiler.configurations], found)
    assert (symptom.signature.kind, symptom.signature.configurations) == ("wrong-output", ("js-release",))

    form = ModuleRewrite().form_on(compiler, (found,), symptom)
    shrinker = ProgramShrinker([compiler._runner], form, symptom, SearchRules(limit=150))
    shrinker.run()
    assert shrinker.is_confirmed_by(shrinker.seen)
    code = shrinker.failing.listing.partition("// The right output")[0]
    assert shrinker.failing.is_one_file and len(code) < 250 and "if !(" in code


def test_a_planted_crash_is_found(compiler, plant):
    plant(r"(?s)\A(?=.*if !\()", CRASHING)
    [found] = searched(compiler).programs
    assert compiler.run(found, "js-release").status == "compiler-crash"


def test_a_module_that_differs_between_backends_is_not_laid_to_the_compiler(compiler, plant):
    plant(r"least\(\) -> Int \{ 1 \}", "least() -> Int { 0 }", "js")
    made = searched(compiler)
    assert made.facts.tried > 0
    assert (
        symptoms_of([compiler.run(made.programs[0], name) for name in compiler.configurations], made.programs[0]) == ()
    )
