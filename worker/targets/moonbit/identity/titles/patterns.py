"""Say what kind of pattern a program has, and what stands in its conditions and guards."""

import re
from collections.abc import Iterator

from worker.targets.moonbit.identity.titles.outline import Outline, Site
from worker.targets.moonbit.syntax.statements import source_of

_PATTERNS = {
    r"\w::_": "the error pattern `Type::_`",
    r"\b[iu]\d+[bl]e\(": "a bit pattern",
    r"\bas [a-z]": "an `as` pattern",
    r" \| ": "an or-pattern",
    r"""\{\s*[-\d"']""": "a map pattern",
    r"^\[": "an array pattern",
    r"\{\s*[a-z]": "a record pattern",
    r"\.\.[<=]": "a range pattern",
    r"\[": "an array pattern",
    r"^-?\d+\.\d": "a floating-point pattern",
}
_CHOICES = {"if": "an `if` expression", "match": "a `match` expression"}
_IN_A_BRANCH = {
    r"\b[iu]\d+[bl]e\(": "a bit pattern",
    r"\bfn\(": "a closure",
    r"\b(for|while|loop)\b": "a loop",
    r"\bMap::": "a `Map`",
}


def pattern_in(site: Site) -> str:
    """Return the rarest kind of pattern that an `is`, an arm or a `match` has, or ""."""
    arms = [arm for block in site.children if block.node.has_arms for arm in block.children]
    spelled = [_pattern_of(each) for each in (site, *arms)]
    return next((name for form, name in _PATTERNS.items() if any(re.search(form, each) for each in spelled)), "")


def conditions(outline: Outline) -> Iterator[str]:
    """Yield words such as "`return` in the guard of a `match` arm"."""
    for site in outline.sites:
        owner = site.parent
        if site.node.role != "condition" or owner is None or not (inner := _telling_part(site)):
            continue
        if owner.node.kind == "arm":
            yield f"{inner} in the guard of {pattern_in(owner) or 'a `match` arm'}"
        elif owner.first_word == "if":
            yield f"{inner} in the condition of an `if`{_remark_on(owner)}"
            yield f"{inner} in the condition of an `if`"


def placed_patterns(outline: Outline) -> Iterator[str]:
    """Yield words such as "a record pattern in a `catch`"."""
    globals_ = {each.name for each in outline.of_kind("let")}
    for site in outline.sites:
        pattern, words = pattern_in(site), site.node.words
        is_test = site.node.kind == "operation" and "is" in words
        if (is_test or site.first_word == "match") and site.children and site.children[0].text in globals_:
            yield f"matching the value of a top-level `let` against {pattern or 'a pattern'}"
        elif pattern and site.node.kind == "control":
            has_guard = any(arm.node.kind == "arm" and len(arm.children) > 1 for arm in site.walk())
            place = "catch" if "catch" in words else site.first_word
            yield f"{pattern} in a `{place}`" + " that has a guard" * has_guard


def _pattern_of(site: Site) -> str:
    run, words = site.node.run, site.node.words
    if site.node.kind == "arm":
        return source_of(site.declaration.text, run[: words.index("if" if len(site.children) > 1 else "=>")])
    is_test = site.node.kind == "operation" and "is" in words
    return source_of(site.declaration.text, run[words.index("is") + 1 :]) if is_test else ""


def _telling_part(condition: Site) -> str:
    inside = list(condition.walk())
    jumps = (f"`{each.first_word}`" for each in inside if each.first_word in ("return", "break", "continue", "raise"))
    nested = (_CHOICES.get(each.first_word, "") for each in inside)
    return next(filter(None, (*jumps, *map(pattern_in, inside), *nested)), "")


def _remark_on(choice: Site) -> str:
    branches = " ".join(child.text for child in choice.children[1:])
    if found := next((name for form, name in _IN_A_BRANCH.items() if re.search(form, branches)), None):
        return f" (with {found} in its body)"
    return " whose value is unused" * choice.is_discarded
