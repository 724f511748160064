"""Quote code on one line. A quotation is whole, and uses no name that the program defines elsewhere."""

import re
from itertools import pairwise

from worker.targets.moonbit.identity.titles.outline import Outline
from worker.targets.moonbit.syntax import Bracketed, tokenize
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS, Declaration, declarations
from worker.targets.moonbit.syntax.expressions import expression_of
from worker.targets.moonbit.syntax.rewriting import Replacement, replaced
from worker.targets.moonbit.syntax.scopes import bound, variables
from worker.targets.moonbit.syntax.statements import (
    groups,
    is_line_string,
    parse,
    parts,
    source_of,
    statements,
    word,
    words,
)

_SHOWING_A_VALUE = ("println", "assert_eq", "assert_true", "assert_false", "inspect", "debug_inspect")
_PRINTS_A_MARK = re.compile(r'println\("\w+"\)')
_LONGEST_TO_REPEAT = 12


def quoted(code: str) -> str:
    """Return the code on one line between backticks, or "" if it cannot be written so."""
    items = parse(code)
    blocks = [items, *(group.items for group in groups(items) if word(group) == "{}")]
    statement_starts = {run[0].start for block in blocks for run in statements(block)[1:]}
    tokens = [token for token in tokenize(code) if not token.is_layout]
    if not tokens or any(map(is_line_string, tokens)):
        return ""
    line = tokens[0].text
    for before, token in pairwise(tokens):
        if token.start in statement_starts:
            line += " " if before.text == ";" else "; "
        elif token.start > before.end and before.text not in ("(", "[") and token.text not in (")", "]"):
            line += " "
        line += token.text
    return f"`{line}`" if line.isprintable() and "`" not in line else ""


def main_body(outline: Outline) -> str:
    """Return the statements of its `main` or of its only test, or ""."""
    entries = [each for each in outline.declarations if _is_entry(each)]
    block = entries[0].text[entries[0].body_start :] if len(entries) == 1 else ""
    return block[1:-1].strip() if block.startswith("{") else ""


def as_script(outline: Outline, body: str) -> str:
    """Return the declarations and then the body. `fn main` stays only where it tells a local from a global."""
    has_local_type = any(each.kind in TYPE_KINDS for each in declarations(body))
    if not body or has_local_type or outline.of_kind("let"):
        return outline.text
    return "\n".join([*(each.text for each in outline.declarations if not _is_entry(each)), body])


def shown_value(body: str) -> str:
    """Return the body without the `println` or the assertion at its end, or "" if it shows no single value."""
    *before, last = statements(parse(body)) or [[]]
    if len(last) != 2 or word(last[0]) not in _SHOWING_A_VALUE or not isinstance(last[1], Bracketed):
        return ""
    arguments = parts(last[1].items)
    if not arguments or any(word(run[0]) != "let" or "println" in source_of(body, run) for run in before):
        return ""
    return body[: last[0].start] + source_of(body, arguments[0])


def without_preconditions(value: str) -> str:
    """Return the law alone, of a value that ends as `precondition fails || law holds`."""
    last = (statements(parse(value)) or [[]])[-1]
    alternatives = parts(last, "||")
    return value[: last[0].start] + source_of(value, alternatives[-1]) if alternatives else value


def simplified(body: str) -> str:
    """Put the values of `let`s in place of their names, and leave out a last line that only prints a mark.

    This is for calls of the library. A bug of the compiler may need the very `let`.
    """
    runs = statements(parse(body))
    if len(runs) > 1 and _PRINTS_A_MARK.fullmatch(source_of(body, runs[-1])):
        body = source_of(body, [runs[0][0], runs[-2][-1]])
    for at in reversed(range(len(statements(parse(body))) - 1)):
        body = _substituted(body, at)
    return body


def outside_names(code: str, outline: Outline) -> set[str]:
    """Return the names in the code that only the rest of the program defines."""
    items = parse(code)
    constructors = {token.text for token in tokenize(code) if token.kind == "name" and token.text[0].isupper()}
    declared = {name for each in outline.declarations for name in each.names} | bound(parse(outline.text))
    return (({token.text for token in variables(items)} - bound(items)) | constructors) & declared


def _substituted(body: str, at: int) -> str:
    """Remove the `let` that is statement number `at`, if its value is short or is used once."""
    run, *later = statements(parse(body))[at:]
    spelled = words(run)
    if spelled[0] != "let" or spelled[2:3] not in (["="], [":"]) or "=" not in spelled[:-1] or not later:
        return body
    name, equals = spelled[1], spelled.index("=")
    value = source_of(body, run[equals + 1 :])
    node = expression_of(value)
    if spelled[2] == ":":
        value = f"({value} : {source_of(body, run[3:equals])})"
    elif not (node and node.is_tight):
        value = f"({value})"
    rest = body[later[0][0].start :]
    uses = [token for token in variables(parse(rest)) if token.text == name]
    is_a_label = any(rest[token.end : token.end + 1] in ("~", "=", ":") for token in uses)
    is_short_literal = node is not None and node.kind == "atom" and len(value) <= _LONGEST_TO_REPEAT
    if is_a_label or name in bound(parse(rest)) or not (len(uses) == 1 or is_short_literal):
        return body
    return body[: run[0].start] + replaced(rest, (Replacement(token.start, token.end, value) for token in uses))


def _is_entry(declaration: Declaration) -> bool:
    return declaration.is_main or declaration.kind == "test"
