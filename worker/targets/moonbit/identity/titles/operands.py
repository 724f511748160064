"""Find the expression whose operands are evaluated in the wrong order."""

import re
from collections.abc import Iterator

from worker.targets.moonbit.identity.titles.outline import Outline, Site
from worker.targets.moonbit.syntax.statements import OPERATORS, source_of

_IN_ORDER = ("block", "control", "arm")


def reordered_operands(outline: Outline) -> Iterator[str]:
    """Yield words such as "the operands of `/`", for each expression with several operands that print."""
    noisy = {each.name for each in outline.of_kind("fn") if "println" in each.mentions or "async" in each.modifiers}
    prints = re.compile(rf"\b({'|'.join(filter(None, {'println', *noisy}))})\(")
    for site in reversed(outline.sites):
        if sum(bool(prints.search(operand)) for operand in _operands(site)) > 1:
            yield _words_for_operands(site, outline)


def overwritten_operands(outline: Outline) -> Iterator[str]:
    """Yield words for each expression in which a later operand assigns to what an earlier one reads."""
    for site in reversed(outline.sites):
        first, *later = _operands(site) or [""]
        name = re.match(r"[a-z_]\w*(?=$|\.\w+$)", first)
        if name and any(re.search(rf"\b{name[0]}(\[\w+\])? [-+*]?= ", operand) for operand in later):
            yield _words_for_overwriting(site, outline)


def _words_for_overwriting(site: Site, outline: Outline) -> str:
    if site.node.kind == "binding":
        is_async = outline.has(r"\basync\b")
        return "in `async` code, " * is_async + "assigning to a part of `x` while the right side reassigns `x`"
    if site.callee and site.node.children[0].role == "receiver":
        return f"`x.{site.callee}(...)` with an argument that modifies `x`"
    return f"reading and then assigning one variable in {_words_for_operands(site, outline)}"


def _operands(site: Site) -> list[str]:
    node = site.node
    if node.kind in _IN_ORDER or site.first_word in ("let", "letrec") or {"&&", "||"} & set(node.words):
        return []
    operands = [child.text for child in site.children]
    if node.kind == "binding" and "=" in node.words:
        return [source_of(site.declaration.text, node.run[: node.words.index("=")]), *operands]
    return operands


def _words_for_operands(site: Site, outline: Outline) -> str:
    return _role(site, outline) + " in `async` code" * outline.has(r"\basync\b")


def _role(site: Site, outline: Outline) -> str:
    node, callee = site.node, site.callee
    if node.kind == "binding":
        return f"the two sides of an assignment to {'an element' if '[]' in node.words[1:2] else 'a field'}"
    if node.kind == "operation":
        return f"the operands of `{next((each for each in node.words[1:] if each in OPERATORS), 'an operator')}`"
    if node.kind != "call":
        return "the parts of " + {"()": "a tuple", "[]": "an array"}.get(site.first_word, "a literal")
    if node.words[-1] == "[]":
        return "an array and its index"
    if not callee:
        return "the arguments of a lambda that is called at once"
    is_own = any(callee in each.names for each in outline.declarations)
    if node.children[0].role == "receiver":
        method = "a trait object's method" if is_own and outline.has(r"&[A-Z]") else f"`{callee}`"
        return f"the receiver and the arguments of {method}"
    if not is_own:
        return f"the arguments of `{''.join(node.words[:-1])}`"
    if any(callee in each.other_names for each in outline.of_kind("suberror")):
        return "the arguments of an error's constructor"
    return "the arguments of " + ("a tuple struct" if outline.type_named(callee) else _kind(callee))


def _kind(callee: str) -> str:
    return "an enum's constructor" if callee[0].isupper() else "a function"
