"""The source `rewrite`, on a real compiler with faults planted that every backend shares."""

import re

import pytest
from msgspec.structs import replace

from broker.model.messages import Examine, MoonBitWork
from broker.model.programs import one_file
from broker.model.records import Signature
from broker.model.settings import Generation, Plan
from worker.dice import Dice
from worker.pipeline.shrinker import SearchRules
from worker.targets.moonbit.generators.rewrite import Rewrite, batch, material
from worker.targets.moonbit.generators.rewrite.blaming import wrong_one
from worker.targets.moonbit.generators.rewrite.novelty import is_known_slip, is_new, soundest
from worker.targets.moonbit.generators.rewrite.pairs import rewritten
from worker.targets.moonbit.generators.rewrite.together import outputs
from worker.targets.moonbit.running.shrinker import ProgramShrinker
from worker.targets.moonbit.running.symptoms import symptoms_of
from worker.targets.moonbit.toolchains.npm.toolchain import NpmToolchain

COUNTING = """
fn count(all : Array[Int]) -> Int {
  let mut n = 0
  for x in all { if x > 1 { n += 1 } }
  n
}
fn main {
  println("start")
  println(count([1, 2, 3]))
}
"""


def job_of(seed, known=(), **settings):
    work = MoonBitWork(
        generation=Generation(generator="rewrite", **settings),
        plan=Plan(toolchain="npm", configurations=("js-release",)),
    )
    return Examine(work=work, index=0, seed=seed, keep_consistent=False, known=known)


def searched(job, compiler):
    return Rewrite().search(job, job.work, compiler)


@pytest.fixture
def plant(monkeypatch):
    """Make the compiler misread whatever fits a regular expression."""
    execute = NpmToolchain.execute

    def planted(pattern, new):
        def misreading(self, program, *rest):
            files = {path: re.sub(pattern, new, text) for path, text in program.files.items()}
            return execute(self, replace(program, files=files), *rest)

        monkeypatch.setattr(NpmToolchain, "execute", misreading)

    return planted


@pytest.fixture
def only_counting(monkeypatch):
    monkeypatch.setattr(material, "programs", lambda *_: iter([COUNTING]))
    monkeypatch.setattr(batch, "chosen_rewrites", lambda *_: ["if_negated", "let"])


def test_a_fault_of_every_backend_is_found_and_reduced_with_its_right_output(compiler, plant, only_counting):
    plant(r"if !\(", "if (")
    [found] = searched(job_of(1), compiler).programs
    [symptom] = symptoms_of([compiler.run(found, name) for name in compiler.configurations], found)
    assert (symptom.signature.kind, symptom.signature.configurations) == ("wrong-output", compiler.configurations)

    form = Rewrite().form_on(compiler, (found,), symptom)
    shrinker = ProgramShrinker([compiler._runner], form, symptom, SearchRules(limit=150))
    shrinker.run()
    assert shrinker.is_confirmed_by(shrinker.seen)
    code, _, quoted = shrinker.failing.listing.partition("// The right output")
    assert len(code) < 120
    assert "if !(" in code and "if !(" not in quoted
    plant("^$", "")
    assert compiler.run(shrinker.failing, "js-release").stdout == shrinker.failing.expected


def test_without_a_fault_the_sample_is_a_rewritten_program_that_works(compiler, only_counting):
    made = searched(job_of(1, focus=("loops",)), compiler)
    assert made.facts.in_focus == made.facts.tried > 1
    assert compiler.run(made.programs[0], "js-release").status == "valid"


def test_the_original_is_blamed_if_a_rewrite_only_got_round_the_fault(compiler, plant):
    plant(r"7 - 2", "7 + 2")
    wrong = wrong_one("fn main { println(rw_generic(7) - 2) }", compiler)
    assert (wrong.listing, wrong.expected) == ("fn main { println(7 - 2) }", "5\n")


def test_a_known_bug_is_passed_over(compiler, plant):
    plant(r"if !\(", "if (")
    program = replace(rewritten("fn main { println(rw_if_negated(if 1 > 0 { 1 } else { 2 })) }"), expected="1\n")
    known, other = (Signature("wrong-output", compiler.configurations, "", (each,)) for each in ("negate", "defer"))
    assert is_new(program, "js-release", [other], compiler)
    assert not is_new(program, "js-release", [known], compiler)


def test_a_lost_effect_is_known_only_on_the_backend_that_loses_them():
    known = [Signature("wrong-output", ("wasm-debug", "wasm-release"), "lost-effect")]
    assert is_known_slip("1\n2\n", "2\n", "wasm-debug", known)
    assert not is_known_slip("1\n2\n", "2\n", "js-debug", known)
    assert not is_known_slip("1\n2\n", "2\n1\n", "wasm-debug", known)
    assert not is_known_slip("1\n2\n", "3\n", "wasm-debug", known)
    assert soundest(["wasm-debug", "js-debug"], known) == "js-debug"


def test_one_program_that_fails_does_not_hide_the_others(compiler):
    bodies = ["println(1)", "panic()", "println(3)", "missing()", "println(5)"]
    programs = [one_file(f"fn main {{ {body} }}") for body in bodies]
    assert list(outputs(programs, "js-release", compiler)) == ["1\n", None, "3\n", None, "5\n"]


def test_functions_of_the_library_are_copied_with_their_tests(compiler, monkeypatch):
    monkeypatch.setattr(material, "_files_of", lambda library: [library / "queue" / "queue_test.mbt"])
    text = material.pruned(material._of_library(compiler.library, Dice(0)), compiler)
    assert "struct Queue[" in text and "Queue::" in text and "@queue" not in text
    assert compiler.run(one_file(text), "js-release").status == "valid"


@pytest.mark.full
@pytest.mark.parametrize("release", ["compiler", "may", "february"])
def test_each_release_accepts_rewrites_of_its_own_library(release, request, monkeypatch):
    monkeypatch.setattr(material, "_ORIGINS", ("library",))
    lab = request.getfixturevalue(release)
    made = searched(job_of(3), lab)
    assert made.facts.tried >= 5
    assert lab.check(made.programs[0], "js-release").status == "valid"
