"""`library` judges command lines, renamed JSON, random primes, and texts and views that are cut short."""

import pytest

from tests.worker.targets.moonbit.generators.test_library import case_of
from tests.worker.targets.moonbit.generators.test_library_reach import ON_JS, blamed
from worker.dice import Dice
from worker.targets.moonbit.generators.interfaces.constants import Thresholds
from worker.targets.moonbit.generators.library import drawing
from worker.targets.moonbit.generators.library.budget import BudgetedCompiler
from worker.targets.moonbit.generators.library.catalogue import catalogue_of
from worker.targets.moonbit.generators.library.choosing import program_to_hand_in
from worker.targets.moonbit.generators.library.grammars.commands import command, words_for
from worker.targets.moonbit.generators.library.renaming import RENAMINGS, law_name
from worker.targets.moonbit.generators.library.screening import screen
from worker.targets.moonbit.semantics.models.command_lines import CommandSpec, Flag, Positional, ValuedOption, parsed
from worker.targets.moonbit.semantics.models.contract import MustRaise
from worker.targets.moonbit.semantics.models.regex_syntax import translated

_COUNTING = Flag("Count", has_short_form=True, is_global=True, is_negatable=True)


@pytest.mark.parametrize(
    ("spec", "line", "matches"),
    [
        (CommandSpec(_COUNTING, depth=2), "-vv b c --v", (True, 3, {})),
        (CommandSpec(_COUNTING, depth=1), "--v b --no-v", (False, 0, {})),
        (CommandSpec(Flag("SetFalse", is_negatable=True)), "--no-v", (True, 0, {})),
        (CommandSpec(_COUNTING, ValuedOption(True, True)), "-vo x --o=a=b", (True, 1, {"o": ["x", "a=b"]})),
        (CommandSpec(option=ValuedOption(has_default=True)), "", (None, 0, {"o": ["d"]})),
        (
            CommandSpec(positionals=(Positional(0, None), Positional(1, 1))),
            "x -- --v y",
            (None, 0, {"p": ["x", "--v"], "q": ["y"]}),
        ),
    ],
)
def test_the_model_reads_a_command_line(spec, line, matches):
    assert parsed(spec, line.split()) == matches


@pytest.mark.parametrize(
    ("spec", "line"),
    [
        (CommandSpec(Flag(), depth=1), "b --v"),
        (CommandSpec(option=ValuedOption()), "--o x --o y"),
        (CommandSpec(option=ValuedOption()), "--o -n"),
        (CommandSpec(option=ValuedOption(is_required=True)), ""),
        (CommandSpec(positionals=(Positional(),)), "x y"),
    ],
)
def test_the_model_refuses_a_command_line(spec, line):
    with pytest.raises(MustRaise):
        parsed(spec, line.split())


def test_no_command_line_asks_for_help():
    dice = Dice(0)
    words = {word for _ in range(500) for word in words_for(command(dice, Thresholds()), dice)}
    assert "--no-v" in words and not any("h" in each or "V" in each for each in words)


@pytest.mark.parametrize("pattern", ["[a-", "[a\\", "a\\"])
def test_a_pattern_that_is_cut_short_is_malformed(pattern):
    with pytest.raises(MustRaise):
        translated(pattern)


def test_only_the_renamings_that_the_compiler_ignores_are_blamed(compiler):
    catalogue = catalogue_of(compiler.library, frozenset())
    cases = [case_of(catalogue, law_name(name), True) for name in RENAMINGS]
    screened = screen(cases, compiler, ON_JS)
    assert len(screened.outputs) == len(cases)
    assert {case.aspects[0] for case in cases if screened.wrong_on(case)} == {
        "derive(ToJson) (renaming a constructor's fields)"
    }


@pytest.mark.full
@pytest.mark.parametrize(
    ("function", "subject"),
    [
        ("@argparse.parse (counts)", "@argparse.parse (a global count)"),
        ("@argparse.parse (flags)", "@argparse.parse (a negated flag beside hyphen values)"),
        ("@string.Regex::Regex", "@string.Regex (an unclosed class)"),
        ("@math.probable_prime_law", "@math.probable_prime_law"),
        ("StringView::rev_iter_law", "StringView::rev_iter_law"),
    ],
)
def test_a_few_samples_find_the_fault(compiler, monkeypatch, function, subject):
    monkeypatch.setattr(drawing, "functions_of", lambda catalogue, *_: [catalogue.named(function)])
    assert any(subject in blamed(compiler, seed) for seed in range(12))


@pytest.mark.full
def test_a_function_is_not_blamed_for_an_argument_that_one_backend_misreads(compiler):
    catalogue, long = catalogue_of(compiler.library, frozenset()), sum(1 << at for at in range(0, 12001, 32))

    def subjects(name, argument):
        cases = [case_of(catalogue, name, argument), case_of(catalogue, "Int::abs", 1)]
        screened = screen(cases, compiler, ["wasm-gc-debug", "js-debug"])
        assert screened.wrong_on(cases[0]) == ["wasm-gc-debug"]
        return program_to_hand_in(screened, BudgetedCompiler(compiler), Dice(0), ()).subjects

    assert subjects("BigInt::neg", long) == ()
    assert subjects("BigInt::from_string", str(long))
