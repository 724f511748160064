"""Gather the ways to say what sets a failure off: in words, and by quoting code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from worker.targets.moonbit.identity.catalogue import Rank
from worker.targets.moonbit.identity.causes import cause_of, rarest_form
from worker.targets.moonbit.identity.constructs import Category, of_category
from worker.targets.moonbit.identity.facts import FailureFacts, targets_of
from worker.targets.moonbit.identity.library_calls import LibraryCall, suspect_call, tested_call
from worker.targets.moonbit.identity.titles import library, quoting
from worker.targets.moonbit.identity.titles.effects import has_a_zero_of_the_wrong_sign
from worker.targets.moonbit.identity.titles.flaws import flaws
from worker.targets.moonbit.identity.titles.functions import inline_constants, unusual_functions
from worker.targets.moonbit.identity.titles.laws import LawInWords, law_in_words
from worker.targets.moonbit.identity.titles.operands import overwritten_operands
from worker.targets.moonbit.identity.titles.outline import Outline
from worker.targets.moonbit.identity.titles.patterns import conditions, placed_patterns
from worker.targets.moonbit.identity.titles.quoting import quoted
from worker.targets.moonbit.identity.titles.types import words_for_type
from worker.targets.moonbit.identity.titles.values import rare_values, uses_of_rare_values
from worker.targets.moonbit.identity.triaging import triage


@dataclass(frozen=True)
class Subjects:
    """Each way is "" where the program does not allow it."""

    facts: FailureFacts

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.facts.text)

    @cached_property
    def call(self) -> LibraryCall | None:
        if not self.facts.program.subjects:
            return suspect_call(self.facts)
        # A regex literal is a form of the language, and the calls round it only show its result.
        return None if self.facts.program.subjects[0].startswith('re"') else tested_call(self.facts)

    @cached_property
    def law(self) -> LawInWords | None:
        return next(map(law_in_words, self.facts.program.subjects), None)

    @property
    def tests_a_pattern(self) -> bool:
        """Return whether a generator blames a regular expression, and not the function that is given it."""
        return any(each.startswith(('re"', "@string.Regex (")) for each in self.facts.program.subjects)

    @cached_property
    def body(self) -> str:
        """Return the statements that it runs, if they mean the same without the program's settings."""
        body = "" if self.facts.program.link_comments else quoting.main_body(self.outline)
        return quoting.simplified(body) if self.call else body

    @cached_property
    def value(self) -> str:
        """Return the one expression that it prints or checks, after the declarations that this needs."""
        value = quoting.shown_value(self.body)
        if self.facts.program.subjects and self.facts.expected == "true\n":
            value = quoting.simplified(quoting.without_preconditions(value))
        return quoting.as_script(self.outline, value) if value and not self.outline.of_kind("let") else ""

    @cached_property
    def program(self) -> str:
        """Return the whole program as a quotation."""
        if self.facts.program.link_comments or self.facts.text.count("\n// ") > 1:
            return ""
        # Without its `fn main`, unfinished code would look as if the title had cut it off.
        is_unfinished = self.flaw.startswith(("an unfinished", "an operator"))
        return quoted(self.facts.text if is_unfinished else quoting.as_script(self.outline, self.body))

    @cached_property
    def flaw(self) -> str:
        known, own = self.facts.program.known, self.facts.own
        is_valid = known.is_valid or known.passes_its_tests or self.facts.expected is not None
        return next(flaws(self.outline), "") if own.kind == "compiler-crash" and not is_valid else ""

    @property
    def needs_an_example(self) -> bool:
        """Return whether a quotation helps beside the words for a flaw. The remains of a broken `for` do not."""
        return bool(self.flaw) and not self.flaw.startswith("a `for`")

    @cached_property
    def is_probably_ill_formed(self) -> bool:
        return triage(self.facts).severity == "low"

    def exact_words(self) -> Iterator[str]:
        """Yield the descriptions that say more than a long quotation would."""
        if self.flaw:
            yield self.flaw
        yield from self._reserved_variables()
        if self.facts.own.kind == "wrong-output":
            yield from overwritten_operands(self.outline)
        if not self.call and not self.is_probably_ill_formed:
            yield from unusual_functions(self.outline)
            yield from uses_of_rare_values(self.outline)

    def rare_form(self) -> str:
        """Return what to call the program beside a quotation of it, if that helps."""
        if self.call:
            return library.name_of(self.call) if self.facts.program.subjects else ""
        return cause_of(self.facts, most=1) if rarest_form(self.facts) >= Rank.RARE else ""

    def loop_at_a_limit(self) -> str:
        """Return words for a `for` over a range that has a huge bound."""
        found = re.search(r"\bfor \w+ in (?=[^{\n]*\d{9})[^{\n]*\.\.[^{\n]*(?= \{)", self.facts.text)
        return f"the loop {quoted(found[0])}" if found and quoted(found[0]) and not self.call else ""

    def quoted_call(self) -> str:
        return library.quoted_call(self.call, self.body, self.outline) if self.call else ""

    def looser_words(self) -> Iterator[str]:
        """Yield the descriptions for a program that is too long to quote. The last of them fits any program."""
        if self.call:
            yield from library.described_calls(self.call, self.outline)
            return
        if has_a_zero_of_the_wrong_sign(self.facts) and (added := re.search(r" ([-+*] -?0\.0)\b", self.facts.text)):
            yield f"`x {added[1]}`"
        if self.is_probably_ill_formed:
            yield from unusual_functions(self.outline)
        yield from self._refused_declarations()
        yield from inline_constants(self.outline)
        yield from conditions(self.outline)
        yield from placed_patterns(self.outline)
        yield from rare_values(self.outline)
        yield from self._body_with_its_types()
        if not self.facts.is_reduced and not self.facts.text:
            yield "a long program that is not yet reduced"
        yield from (cause_of(self.facts, most) for most in (3, 2, 1))

    def _reserved_variables(self) -> Iterator[str]:
        """Yield words for a variable whose name means something in JavaScript, if reduction had to keep that name."""
        if self.facts.is_reduced and targets_of(self.facts.failing) == {"js"}:
            names = sorted(each.name for each in of_category(Category.RESERVED_NAME, self.facts.constructs))
            yield from (f"a variable named `{name}`" for name in names if self.outline.has(rf"\blet (mut )?{name}\b"))

    def _refused_declarations(self) -> Iterator[str]:
        """Yield a quotation of the one declaration of the kind that a refusal names."""
        named = self.outline.of_kind(*re.findall(r"`(\w+)` declaration", self.facts.own.message))
        if len(named) == 1 and quoted(named[0].text):
            yield quoted(named[0].text)

    def _body_with_its_types(self) -> Iterator[str]:
        """Yield a quotation of the body alone, if words can explain the one type that it takes from outside."""
        globals_ = "".join(f"{each.text}\n" for each in self.outline.of_kind("let"))
        body = quoting.simplified(globals_ + self.body) if globals_ and self.body else self.body
        names = quoting.outside_names(body, self.outline)
        if len(names) == 1 and self.outline.type_named(name := names.pop()) and quoted(body):
            yield f"{quoted(body)}, where `{name}` is {words_for_type(name, self.outline, depth=0)},"
