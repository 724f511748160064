"""The laws that titles put into words are those that the library's generator tests."""

import re

from worker.targets.moonbit.generators.library.aspects import ASPECTS
from worker.targets.moonbit.generators.library.catalogue import catalogue_of
from worker.targets.moonbit.identity.titles.laws import LAWS


def alternatives(pattern):
    """Turn `a(b|c)` into `ab` and `ac`, so that one name cannot stand in for another."""
    group = re.search(r"\(([^()]*\|[^()]*)\)", pattern)
    return [pattern.replace(group[0], each) for each in group[1].split("|")] if group else [pattern]


def test_every_law_that_has_words_is_still_generated(compiler):
    functions = catalogue_of(compiler.library, frozenset()).functions
    subjects = {each.aspect or each.names[0] for each in functions} | {each.name for each in ASPECTS}
    patterns = [each for pattern in LAWS for each in alternatives(pattern)]
    assert [each for each in patterns if not any(re.fullmatch(each, subject) for subject in subjects)] == []
