"""The text passes, with predicates that need no compiler."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worker.reduce.search import Search
from worker.reduce.text import STAGES, cost, space_around, tidy_space
from worker.reduce.tokens import items_of, stray_brackets

STRING = '"a  ) \\" {"'
ANY_TEXT = st.text(alphabet="ab \t\n()[]{}\"'\\,é", max_size=40)
BALANCED = st.recursive(
    st.sampled_from(["x", "yy", " ", "\n", ",", "+", STRING, "'('"]),
    lambda inner: st.builds(
        str.format, st.sampled_from(["{}", "({})", "[{}]", "{{\n{}\n}}"]), st.lists(inner, max_size=4).map(" ".join)
    ),
    max_leaves=12,
)


def candidates(text):
    return [candidate for stage in STAGES for shrink in stage for _, candidate in shrink(text, 0)]


def reduced(text, fails):
    search = Search(text, space_around(text), lambda candidate: "kept" if fails(candidate) else "lost", limit=5000)
    assert search.run() == "minimal"
    return search


@given(ANY_TEXT)
def test_the_items_of_any_text_cover_it_exactly(text):
    assert "".join(text[item.start : item.end] for item in items_of(text)) == text


@given(ANY_TEXT)
def test_no_pass_adds_anything_but_space(text):
    assert all(cost(candidate)[0] <= cost(text)[0] for candidate in candidates(text))


@given(BALANCED)
def test_brackets_stay_paired_and_strings_stay_whole(text):
    for candidate in candidates(text):
        assert stray_brackets(candidate) == 0
        assert '"' not in candidate.replace(STRING, "")


@given(BALANCED)
def test_tidying_changes_only_space(text):
    assert all("".join(tidied.split()) == "".join(text.split()) for _, tidied in tidy_space(text, 0))


@given(BALANCED, st.integers(0, 30))
def test_a_pass_goes_on_from_a_position(text, position):
    for shrink in (shrink for stage in STAGES for shrink in stage if shrink is not tidy_space):
        assert list(shrink(text, position)) == [pair for pair in shrink(text, 0) if pair[0] >= position]


@given(BALANCED, BALANCED, BALANCED)
def test_a_needle_comes_out_of_any_haystack(before, beside, after):
    text = f"{before}\nf({{ {beside} [ needle ] }})\n{after}\n"
    assert reduced(text, lambda candidate: "needle" in candidate).best.strip() == "needle"


def test_one_line_in_a_thousand_is_found_in_a_few_trials():
    search = reduced("".join(f"line{number}\n" for number in range(1000)), lambda text: "line617" in text)
    assert search.best == "line617\n"
    assert len(search.trials) < 40


def test_the_result_is_laid_out_for_reading():
    text = "\nf  {\n\n        a   b  \n      g( c )\n    }\n"
    assert reduced(text, lambda candidate: candidate.split() == text.split()).best == "f {\n  a b\n  g( c )\n}\n"


@pytest.mark.parametrize(("text", "strays"), [("(]", 2), ("a) (b)", 1), ("it's (a)", 0), ("'(' \"[\"", 0)])
def test_unpaired_brackets_are_counted_outside_quotes(text, strays):
    assert stray_brackets(text) == strays


def test_very_deep_brackets_do_not_overflow_the_stack():
    text = "(" * 5000 + ")" * 5000
    assert next(tidy_space(text, 0)) == (0, text)
