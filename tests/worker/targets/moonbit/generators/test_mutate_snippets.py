"""The snippets of `mutate`, on the real compiler."""

import re

from worker.dice import Dice
from worker.targets.moonbit.generators.mutate.batch import Batch
from worker.targets.moonbit.generators.mutate.comparing import Comparer
from worker.targets.moonbit.generators.mutate.failures import NewFailures
from worker.targets.moonbit.generators.mutate.sifting import Sieve
from worker.targets.moonbit.generators.mutate.snippets import Snippet, program_of, snippet


def sieve_of(compiler):
    failures = NewFailures(compiler, ())
    return Sieve(Batch(compiler, "js-release", failures, Dice(0)), Comparer(compiler, failures))


def written(*bodies):
    return [Snippet(at, f"fn case{at}() -> Unit raise {{\n  {body}\n}}\n", True) for at, body in enumerate(bodies)]


def failing(sieve):
    return [each.program.listing for each in sieve.batch.failures.found]


def test_every_hole_of_the_grammar_is_filled():
    dice = Dice(0)
    assert not [text for at in range(2000) if re.search(r"[§«»¶∅¦‖]|\$\w", text := snippet(at, dice).text)]


def test_a_fair_share_of_snippets_is_accepted(compiler):
    dice = Dice(0)
    assert 8 < len(sieve_of(compiler).accepted([snippet(at, dice) for at in range(60)])) < 50


def test_only_the_snippets_that_are_refused_or_crash_are_dropped(compiler):
    sieve, snippets = sieve_of(compiler), written("keep(1)", "missing", "keep((-0b1 : Json))", "keep(2)", "1 + true")
    assert sieve.accepted(snippets) == [snippets[0], snippets[3]]
    assert failing(sieve) == [program_of([snippets[2]])]


def test_a_crash_is_found_among_snippets_that_are_refused(compiler):
    sieve, snippets = sieve_of(compiler), written("missing", "keep((-0b1 : Json))", "1 + true")
    sieve.screen(snippets)
    assert failing(sieve) == [program_of([snippets[1]])]


def test_the_snippet_that_breaks_a_link_is_found(compiler):
    sieve, snippets = sieve_of(compiler), written("keep(1)", "keep(([] : Array[FuncRef[Bool]]))", "println(2)")
    sieve.compare(snippets, ["wasm-gc-debug"])
    assert failing(sieve) == [program_of([snippets[1]])]
