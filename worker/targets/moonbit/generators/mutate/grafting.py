"""Make a parent from others: graft one program into another, or move its declarations to a package of their own."""

import re

from worker.dice import Dice
from worker.targets.moonbit.generators.mutate.places import expressions_in
from worker.targets.moonbit.generators.mutate.programs import has_packages
from worker.targets.moonbit.syntax import tokenize
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS, Declaration, declarations
from worker.targets.moonbit.syntax.rewriting import Replacement, replaced

_VISIBILITY = re.compile(r"(?:pub(?:\(\w+\))?|priv) ")
_NAME_OR_RECORD = re.compile(r"(?<![:.\w])\w+|(?<!:)\{(?= (?P<field>\w+)[:,])")
_PUBLIC = dict.fromkeys(("struct", "enum", "suberror", "extenum"), "pub(all) ") | {"trait": "pub(open) "}


def grafted(host: str, donor: str, dice: Dice) -> str:
    """Return the host with the donor's declarations, and with the donor's `main` run before one of its expressions."""
    places = expressions_in(host)
    if not places or has_packages(donor) or has_packages(host):
        return host
    own = declarations(host)
    taken = {name for each in own for name in each.names} - {"main", "init"}
    shared = {each.text for each in own if '"%' in each.text}
    clashing = {name for each in declarations(donor) if each.text not in shared for name in each.names & taken}
    renames = (token for token in tokenize(donor) if token.kind == "name" and token.text in clashing)
    given = declarations(replaced(donor, (Replacement(each.end, each.end, "2") for each in renames)))
    body = next((each.text[each.body_start :] for each in given if each.is_main), "()")
    place = dice.pick(places)
    text = replaced(host, [Replacement(place.start, place.end, f"({{ {body}; {host[place.start : place.end]} }})")])
    return "".join(f"{each.text}\n" for each in given if not each.is_main and each.text not in shared) + text


def split_into_packages(text: str) -> str:
    """Move all but `main` to the package `lib`, and import its names."""
    every = declarations(text)
    moved = [each for each in every if not each.is_main and each.kind != "test"]
    if has_packages(text) or not moved:
        return text
    named = (each for each in moved if each.name and not (each.owners or each.is_conditional or each.name == "init"))
    prefixes = dict.fromkeys(TYPE_KINDS, "type ") | {"trait": "trait "}
    imported = ", ".join(dict.fromkeys(f"{prefixes.get(each.kind, '')}{each.name}" for each in named))
    library = "".join(f"{_made_public(each)}\n" for each in moved)
    rest = _qualified("".join(f"{each.text}\n" for each in every if each not in moved or each.kind == "using"), moved)
    return f"// lib/main.mbt\n{library}// main.mbt\nusing @lib {{{imported}}}\n{rest}"


def _qualified(text: str, moved: list[Declaration]) -> str:
    """Say which package or type each constructor, alias and record is of, since `using` does not import those."""
    others = {name for each in moved if each.kind != "trait" for name in each.other_names}
    owner_of = {field: each.name for each in moved for field in each.fields}

    def qualified(found: re.Match[str]) -> str:
        if found["field"] in owner_of:
            return f"{owner_of[found['field']]}::{found[0]}"
        return f"@lib.{found[0]}" if found[0] in others else found[0]

    return _NAME_OR_RECORD.sub(qualified, text)


def _made_public(declaration: Declaration) -> str:
    is_default_method = declaration.kind == "impl" and len(declaration.owners) < 2
    if is_default_method or declaration.name == "init" or declaration.kind == "using" or "+=" in declaration.heading:
        return declaration.text
    attributes, newline, modifiers = declaration.text[: declaration.keyword_start].rpartition("\n")
    visibility = _PUBLIC.get(declaration.kind, "pub ")
    rest = _VISIBILITY.sub("", modifiers) + declaration.text[declaration.keyword_start :]
    return f"{attributes}{newline}{visibility}{rest}"
