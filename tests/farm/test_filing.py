"""How a module's finding that is the vendor's fault becomes fit to file."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest

from broker.model.records import REFERENCE, Signature, Symptom
from broker.model.reductions import Ownership
from broker.model.triage import triage_by_kind
from farm.report.filing import command_to_shrink, why_untracked_is_unfit
from farm.report.markdown import triage_sentences, without_repeated_reason
from worker.planning.recording import Description
from worker.targets.moonbit.running.call_tests import expects_a_guess

FOUND = Description("test {}", "moonbit", None, (), (), (), "", versions={"toolchain": "npm@0.1.9"})


def test_the_command_names_the_hunts_compiler_and_a_folder_of_its_own():
    command = command_to_shrink(FOUND, "a1", Path("run"))
    assert command == "farm reduce run --set execution.toolchain=npm@0.1.9 --output small-a1"


def test_the_command_names_the_test_if_the_attempt_has_others():
    among_others = replace(FOUND, test_file="moonfarm_2_test.mbt")
    assert " --test moonfarm_2_test.mbt " in command_to_shrink(among_others, "a1", Path("run"))
    assert "--test" not in command_to_shrink(among_others, "a1", None)


@pytest.mark.parametrize(
    ("test", "is_guess"),
    [
        ('found_test.mbt: "moonfarm: @m.nearest"', True),
        ('found_test.mbt: "moonfarm: @m.Price (what to_string gives is read back)"', False),
        ('own_test.mbt: "rounding"', False),
    ],
)
def test_only_a_hunts_comparison_expects_a_guess(test, is_guess):
    signature = Signature("wrong-output", ("js-debug",))
    symptom = Symptom(signature=signature, result="js-debug", status="failing-tests", against=REFERENCE, test=test)
    assert expects_a_guess(symptom) == is_guess


def test_a_modules_own_fault_gets_no_advice_about_the_compilers_tracker():
    own = replace(FOUND, ownership=Ownership("module", "It divides by zero."))
    assert why_untracked_is_unfit(Path("run"), SimpleNamespace(confirmed=True), own) is None
    assert "Paste its test" in why_untracked_is_unfit(Path("run"), SimpleNamespace(confirmed=False), own)


def test_the_reason_for_the_blame_is_given_once():
    triage = msgspec.structs.replace(triage_by_kind("runtime-crash"), why="It divides by zero.")
    own = replace(FOUND, ownership=Ownership("module", triage.why))
    assert "zero" in triage_sentences(without_repeated_reason(triage, FOUND))[1]
    assert "zero" not in triage_sentences(without_repeated_reason(triage, own))[1]
