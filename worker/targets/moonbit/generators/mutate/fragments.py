"""Cut any text into fragments by the role that each plays. Fragments of one role can stand in each other's place."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from worker.targets.moonbit.syntax import Bracketed, Item, Token
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS
from worker.targets.moonbit.syntax.statements import (
    ASSIGNMENTS,
    OPERATORS,
    Run,
    parse,
    parts,
    statements,
    tokens_in,
    word,
    words,
)

_INTERCHANGEABLE = (
    ("break", "continue", "return"),
    ("struct", "enum", "suberror", "extenum"),
    ("if", "while"),
    ("match", "loop", "lexmatch", "lexscan"),
    ("defer", "errdefer", "proof_assert"),
    ("raise", "noraise", "raise?", "raise _", "noraise + nocancel", "nocancel"),
    ("true", "false"),
    ("..<", "..<=", "..=", ">..", ">=.."),
    tuple(sorted(ASSIGNMENTS - {"="})),
)
WORDS_OF_ROLE = {f"one of {' '.join(each)}": each for each in _INTERCHANGEABLE}
"""The roles whose words can stand for each other, and for nothing else."""
_NO_NAMES = ("main", "extenum", "lexmatch", "lexscan", "errdefer", "proof_assert", "nocancel")
_ROLE_AFTER = {":": "type", "->": "type", "is": "pattern", "let": "pattern"} | dict.fromkeys(
    ("=", "=>", "return", "in", "match", "if", "guard", "while", "break", "|>", "defer"), "value"
)
_ENDS_A_CLAUSE = ("=", "=>", ":", "else", "raise", "noraise", "&&", "||", "if", "derive", ";", "{}", "with", "where")


class Fragment(NamedTuple):
    role: str
    start: int
    end: int


@lru_cache(maxsize=64)
def fragments_of(text: str) -> dict[str, list[Fragment]]:
    """Return the text's fragments by their roles. They overlap: a statement is one, and so is each value in it."""
    found: dict[str, list[Fragment]] = defaultdict(list)

    def add(role: str | None, run: Sequence[Item]) -> None:
        if role and run and not (role in ("value", "pattern") and word(run[0]) == ".."):
            found[role].append(Fragment(role, run[0].start, run[-1].end))

    items = parse(text)
    for token in tokens_in(items):
        if text.startswith('re"', token.start - 2) and token.kind == "string":
            found["regex"].append(Fragment("regex", token.start + 1, token.end - 1))
        elif not text.startswith('re"', token.start):
            add(_role_of_token(token), [token])
    pending = [("declaration", run) for run in statements(items)]
    while pending:
        role, run = pending.pop()
        role = _narrower_role(role, words(run))
        add(role, run)
        clauses = _clauses(run, role)
        for inner_role, where in clauses:
            add(inner_role, run[where])
        for at, item in enumerate(run):
            if isinstance(item, Bracketed):
                around = next((name for name, where in clauses if where.start <= at < where.stop), role)
                inner_role = _role_inside(around, role, run, at)
                add("block" if inner_role == "statement" else None, [item])
                is_lines = inner_role in ("statement", "member")
                pending += [(inner_role, each) for each in (statements if is_lines else parts)(item.items)]
    return found


def _role_of_token(token: Token) -> str | None:
    if token.kind == "name" and token.text not in _NO_NAMES and token.text[0] != "@":
        return "Name" if token.text[0].isupper() else "name"
    if token.kind in ("number", "char", "byte", "bytes") or re.fullmatch(r'".*"', token.text):
        return "literal"
    if token.text in OPERATORS:
        return "operator"
    return next((role for role, choices in WORDS_OF_ROLE.items() if token.text in choices), None)


def _narrower_role(role: str, texts: list[str]) -> str:
    """Tell a type's definition, an arm and a labelled item from others of their wider role."""
    if role in ("declaration", "statement") and set(texts[:6]) & set(TYPE_KINDS):
        return "definition"
    if role == "statement" and "=>" in texts and texts[0] not in ("let", "letrec"):
        return "arm"
    return "item" if role == "value" and {"=", "~", "?", ".."} & set(texts[:3]) else role


def _clauses(run: Run, role: str) -> list[tuple[str, slice]]:
    """Return the role and the span of each type, pattern and value in a fragment."""
    texts = words(run)
    found = [("pattern", slice(0, texts.index("=>")))] if role == "arm" else []
    for at in range(len(run)) if role not in ("attribute", "generic") else ():
        if inner_role := _role_after(texts, at, role):
            end = next((place for place in range(at + 2, len(run)) if _ends_a_clause(texts, place)), len(run))
            found.append((inner_role, slice(at + 1, end)))
    return found


def _ends_a_clause(texts: list[str], at: int) -> bool:
    return texts[at] in _ENDS_A_CLAUSE and texts[at - 1] != "::"


def _role_after(texts: list[str], at: int, outer_role: str) -> str | None:
    """Return the role of the clause that the word at this index opens, if it opens one."""
    if texts[at] not in _ROLE_AFTER or texts[at + 1 : at + 2] == ["mut"]:
        return None
    if texts[at] == ":":
        follows_a_label = outer_role == "statement" and "~" in texts[:at]
        if outer_role == "arm" or follows_a_label:
            return None
        return {"field": "value", "pattern": "pattern"}.get(outer_role, "type")
    return "type" if outer_role == "definition" else _ROLE_AFTER[texts[at]]


def _role_inside(around: str, role: str, run: Run, at: int) -> str:
    """Return the role of what stands in the brackets at this index. `around` is the role of their clause."""
    texts = words(run)
    brackets, before = texts[at], texts[at - 1] if at else ""
    if before.startswith("#") or before == "derive" or role == "attribute":
        return "attribute"
    if brackets == "[]" and before in ("fn", "impl"):
        return "generic"
    if role == "definition":
        return "member" if brackets == "{}" else "generic" if brackets == "[]" else "type"
    if around in ("type", "pattern"):
        return around
    if role == "member" or (brackets == "[]" and before[:1].isupper()):
        return "type"
    if brackets == "()" and {"fn", "with"} & set(texts[:at]) and not {"()", "{}"} & set(texts[max(at - 2, 0) : at]):
        return "parameter"
    group = run[at]
    if brackets == "{}" and isinstance(group, Bracketed):
        first = [word(each) for each in group.items if word(each) != "\n"][:2]
        return "field" if first[1:] in ([":"], [","]) or first[:1] == [".."] else "statement"
    return "value"
