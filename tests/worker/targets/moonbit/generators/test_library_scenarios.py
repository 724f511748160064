"""The laws in which the user's own code takes part fail where the library is at fault, and nowhere else."""

import pytest

from worker.dice import Dice
from worker.targets.moonbit.generators.library import drawing
from worker.targets.moonbit.generators.library.budget import BudgetedCompiler
from worker.targets.moonbit.generators.library.catalogue import catalogue_of
from worker.targets.moonbit.generators.library.screening import screen_sample

MEMO = "maps (a callback that adds keys)"


def scenario_cases(monkeypatch, library, faulty=frozenset()):
    catalogue = catalogue_of(library, faulty)
    monkeypatch.setattr(drawing, "functions_of", lambda *_: [each for each in catalogue.functions if each.aspect])
    return drawing.draw(catalogue, Dice(1), 0).cases


@pytest.mark.full
def test_only_the_faulty_types_break_the_laws(compiler, monkeypatch):
    cases = scenario_cases(monkeypatch, compiler.library)
    screened = screen_sample(cases, BudgetedCompiler(compiler), compiler.configurations)
    assert not screened.gaps
    wrong = {case.call.function.name for case in cases if screened.wrong_on(case)}
    assert wrong - {"Iter::concat_hint_law"} == {
        *(f"{owner}::{name}_memo_law" for owner in ("Map", "@hashmap.HashMap") for name in ("get_or_init", "update")),
        "@hashmap.HashMap::retain_once_law",
        "@hashset.HashSet::retain_once_law",
        "Double::until_itself_law",
        "Float::until_itself_law",
        "Iter::intersperse_hint_law",
        "@cmp.Reverse::extreme_order_law",
        "@quickcheck.frequency_law",
    }


def test_a_law_has_one_subject_for_all_its_types_and_is_left_out_once_that_is_known(compiler, monkeypatch):
    memos = [case for case in scenario_cases(monkeypatch, compiler.library) if "memo" in case.call.function.name]
    assert len({case.call.function.owner for case in memos}) == 3
    assert {case.as_program().subjects for case in memos} == {(MEMO,)}
    assert all(case.as_program().outside_contract for case in memos)
    later = scenario_cases(monkeypatch, compiler.library, frozenset([MEMO]))
    assert later and not any("memo" in case.call.function.name for case in later)
