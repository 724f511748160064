"""The passes that reach deeper than one step."""

import pytest

from broker.model.programs import one_file
from worker.targets.moonbit.reduce import TextCandidate, digging
from worker.targets.moonbit.reduce.editing import editing


@pytest.mark.parametrize(
    ("propose", "before", "after"),
    [
        (digging.lift_values, "fn f(a : Int) { a + g(1, 2) }\nfn main { f(1) }", "fn main { println(g(1, 2)) }"),
        (digging.deeper_values, "fn main { println((0, f(1)).1) }", "fn main { println(f(1)) }"),
        (digging.match_as_let, "fn main { match f() { A(b) => g(b) } }", "fn main { let A(b) = f() g(b) }"),
        (digging.inline_everywhere, "fn f(n : Int) { g(n) }\nfn main { f(1); f(2) }", "fn main { g(1); g(2) }"),
        (digging.plainer_literals, 'fn main { f(b"abc", 255UL, 2.25) }', 'fn main { f(b"", 0UL, 0.0) }'),
    ],
)
def test_a_pass_offers_its_edit(propose, before, after):
    candidates = editing(propose, may_orphan=True)(TextCandidate(one_file(before)), 0)
    assert after.split() in [each.program.listing.split() for _, each in candidates]
