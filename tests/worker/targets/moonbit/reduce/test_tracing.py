"""Where a reproducer came from. The real passes make the steps, and a regular expression stands for the bug."""

import re

from broker.model.programs import Package, Program, one_file
from broker.model.records import Signature, Symptom
from worker.reduce.search import Search
from worker.targets.moonbit.reduce import TextCandidate, full_space
from worker.targets.moonbit.reduce.tracing import origins_of

LIBRARY = """\
// A comment that the reducer drops.

pub fn harmless(count : Int) -> Int {
  count + 41
}

pub fn scaled(amount : Int) -> Int {
  let doubled = amount * 2
  let shifted = amount << 77
  let tripled = amount * 3
  doubled + shifted + tripled
}
"""
TESTS = """\
test "fine" {
  assert_eq(@lib.harmless(1), 42)
}

test "scaling" {
  println(@lib.scaled(5))
}
"""


def lines_of(*texts):
    return [(each.lines, each.guessed) for each in origins_of(list(map(one_file, texts)))]


def test_a_line_is_found_after_joining_inlining_renaming_and_layout():
    files = {"lib/lib.mbt": LIBRARY, "lib/lib_test.mbt": TESTS}
    start = TextCandidate(Program(files=files, module="me/app", packages=(Package(folder="lib"),)))
    space = full_space(Symptom(signature=Signature("wrong-output", ()), result="js-debug", status="valid"))
    search = Search(
        start, space, lambda each: "kept" if re.search("<< 77", each.program.listing) else "lost", limit=500
    )
    search.run()
    assert search.best.program.is_one_file and not re.search("amount|scaled", search.best.program.listing)
    found = {(each.file, each.declaration): each for each in origins_of([step.program for step in search.steps])}
    own = found.pop(("lib/lib.mbt", "fn scaled"))
    assert 9 in own.lines and 9 not in own.guessed and {8, 10}.isdisjoint(own.lines)
    assert set(found) <= {("lib/lib_test.mbt", 'test "scaling"')}


def test_a_statement_is_not_taken_for_its_neighbour_that_starts_alike():
    before = "fn main {\n  guard a > 1\n  guard b > 2\n}\n"
    assert lines_of(before, "fn main {\n  guard b > 2\n}\n") == [((3,), ())]


def test_one_of_two_equal_lines_is_a_guess():
    before = "fn main {\n  one()\n  boom(7)\n  two()\n  boom(7)\n  three()\n}\n"
    [(lines, guessed)] = lines_of(before, "fn main {\n  let _ = boom(7) + 0\n}\n")
    assert lines == guessed == (3,)


def test_equal_lines_are_told_apart_by_what_stays_around_them():
    before = "fn main {\n  one()\n  boom(7)\n  two()\n  boom(7)\n  three()\n}\n"
    assert lines_of(before, "fn main {\n  two()\n  boom(7)\n  three()\n}\n") == [((4, 5, 6), ())]


def test_what_the_reducer_wrote_itself_has_no_origin():
    assert lines_of('fn main {\n  keep(name)\n  drop(x + "")\n}\n', 'fn main {\n  keep("")\n}\n') == [((2,), ())]


def test_a_search_that_goes_back_forgets_the_steps_that_it_undid():
    space = full_space(Symptom(signature=Signature("wrong-output", ()), result="js-debug", status="valid"))
    start = TextCandidate(one_file("fn main {\n  first(1)\n  second(2)\n  third(3)\n}\n"))
    search = Search(start, space, lambda each: "kept" if "first" in each.program.listing else "lost", limit=200)
    search.run()
    search.run(lambda each: "kept" if "first" in (text := each.program.listing) and "third" in text else "lost")
    assert search.steps[-1] is search.best and all("third" in step.program.listing for step in search.steps)
