"""Say what a program does with a value that is compiled in a way of its own, such as a `#valtype` or a trait object."""

import re
from collections.abc import Iterator

from worker.targets.moonbit.identity.titles.outline import Outline, Site
from worker.targets.moonbit.identity.titles.patterns import pattern_in
from worker.targets.moonbit.identity.titles.types import words_for_type

_WRAPPERS = ("Some", "Ok", "Err")


def uses_of_rare_values(outline: Outline) -> Iterator[str]:
    """Yield words such as "putting a `#valtype` enum of `Int` in an array"."""
    for value, makers in _rare_values(outline):
        uses = (_use(site, value) for maker in makers for site in (maker, *_readers(maker, outline)))
        yield from filter(None, uses)


def rare_values(outline: Outline) -> Iterator[str]:
    return (value for value, _ in _rare_values(outline))


def _rare_values(outline: Outline) -> Iterator[tuple[str, list[Site]]]:
    """Yield the words for each such type, with the expressions that give a value of it."""
    for declared in reversed(outline.of_kind("struct", "enum", "type")):
        is_alias = declared.kind == "type" and "=" in declared.text
        if not declared.name or not (is_alias or {"#valtype", "#external"} & set(declared.attributes)):
            continue
        # These are the functions that return it, and the variables and parameters that are declared with it.
        givers = re.findall(rf"(\w+)(?:\(.*\) ->| :) {declared.name}\b", outline.text)
        names = {*declared.names, *givers}
        makers = [
            site
            for site in outline.sites
            if site.callee in names
            or (site.node.kind in ("atom", "access") and site.first_word in names)
            or (site.node.kind == "list" and any(part.first_word in declared.fields for part in site.children))
        ]
        yield "a value whose type is " * is_alias + words_for_type(declared.name, outline), makers
    if casts := [site for site in outline.sites if site.node.words[-3:-1] in (["as", "&"], [":", "&"])]:
        yield _trait_object(outline), casts


def _trait_object(outline: Outline) -> str:
    if any(len(each.owners) == 1 for each in outline.of_kind("impl")):
        return "a trait object (its trait has a default method)"
    implemented = set(re.findall(r"^impl.*? for (.+?)(?: with .*)?$", outline.text, re.MULTILINE))
    if len(implemented) != 1:
        return "a trait object"
    return f"a trait object made from {words_for_type(implemented.pop(), outline, depth=0)}"


def _readers(maker: Site, outline: Outline) -> list[Site]:
    """Return the uses of the variable that holds the value, if one does."""
    holder = maker.with_brackets.parent
    name = holder.node.words[1] if holder and holder.first_word == "let" else None
    return [site for site in outline.sites if site.node.words == [name]]


def _use(site: Site, value: str) -> str:
    whole = site.with_brackets
    if (user := whole.parent) is None:
        return ""
    if site.is_discarded:
        return f"discarding {value}"
    if user.node.kind == "list" and user.first_word == "[]":
        is_looped_over = any(each.first_word == "for" and each.node.role == "statement" for each in user.ancestors)
        return f"looping over an array that holds {value}" if is_looped_over else f"putting {value} in an array"
    if user.first_word == "break":
        return f"returning {value} from a loop with `break`"
    if user.callee in _WRAPPERS:
        then = user.parent.callee if user.parent and user.node.role == "receiver" else ""
        return f"calling `{then}` on " * bool(then) + f"{value} inside `{user.callee}`"
    if whole.node.role == "receiver" and user.callee:
        return f"calling a method of {value}"
    if user.first_word == "match" or (user.node.kind == "operation" and "is" in user.node.words):
        pattern = pattern_in(user)
        return f"matching {value}" + f" against {pattern}" * bool(pattern)
    if user.first_word in ("if", "try") and user.node.kind == "control" and whole.node.role != "condition":
        return f"{'an `if`' if user.first_word == 'if' else 'a `try`'} that gives {value}"
    return ""
