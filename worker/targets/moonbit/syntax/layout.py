"""Lay a file out in the manner of `moon fmt`. Comments are dropped, and long lines are not broken."""

from collections.abc import Sequence
from functools import lru_cache

from worker.targets.moonbit.syntax.declarations import TYPE_KINDS, keyword_at
from worker.targets.moonbit.syntax.expressions import is_record
from worker.targets.moonbit.syntax.nesting import Bracketed, Item, depth_of
from worker.targets.moonbit.syntax.statements import (
    ASSIGNMENTS,
    OPERATORS,
    Run,
    attributes_end,
    is_line_string,
    parse,
    parts,
    statements,
    word,
    words,
)
from worker.targets.moonbit.syntax.tokens import Token, tokenize

_SPACED = (OPERATORS | ASSIGNMENTS | {"=>", "->", "|>", "<|", "<+", "<?"}) - {"-", "&"}
_MAX_DEPTH = 100


@lru_cache(maxsize=1024)
def laid_out(text: str) -> str:
    """Return the text laid out, or as it is if it is nested too deeply or a string of it would change."""
    items = parse(text)
    if depth_of(items) > _MAX_DEPTH:
        return text
    tidy = "\n".join(f"///|\n{_declaration(run)}\n" for run in statements(items))
    # What stands between two interpolations, such as the comma in "\{a},\{b}", can pass for code.
    has_changed_a_string = "\\{" in text and _strings(tidy) != _strings(text)
    return text if has_changed_a_string else tidy


def _strings(text: str) -> list[str]:
    return [token.text for token in tokenize(text) if token.kind in ("string", "bytes")]


def _declaration(run: Run) -> str:
    return _statement(run, 0, is_type=word(run[keyword_at(run)]) in TYPE_KINDS)


def _statement(run: Run, depth: int, is_type: bool = False) -> str:
    """Lay a statement out, with each of its attributes on a line above it."""
    code_at, margin = attributes_end(run), "\n" + "  " * depth
    attributes = (margin + item.text if isinstance(item, Token) else _group(item, depth) for item in run[:code_at])
    above = "".join(attributes).lstrip()
    return (above + margin if above else "") + _line(run[code_at:], depth, "", is_type)


def _line(run: Run, depth: int, brackets: str, is_type: bool = False) -> str:
    """Lay out the items of one statement or one part of a list. `brackets` are those of the list, if any."""
    pieces, texts = [], words(run)
    in_line_string = False
    for at, item in enumerate(run):
        if is_line_string(item):
            pieces.append("\n" + "  " * (depth + 1) if at or brackets else "")
            in_line_string = True
        elif at and in_line_string and item.start > run[at - 1].end:
            pieces.append("\n" + "  " * depth)
            in_line_string = False
        elif at and _has_space(run, texts, at, brackets):
            pieces.append(" ")
        if isinstance(item, Token):
            pieces.append(item.text)
        elif is_type and texts[at] == "{}":
            pieces.append(_block(item.items, depth))
        else:
            is_guard = texts[0] == "guard" and texts[at - 1] == "else"
            is_choice = texts[-2:-1] == ["else"] and texts[0] not in ("if", "guard")
            is_argument = bool(brackets) and texts[0] in ("if", "fn")
            pieces.append(_group(item, depth, is_guard or is_choice or is_argument))
    return "".join(pieces) + ("\n" + "  " * depth if in_line_string and brackets else "")


def _has_space(run: Run, texts: list[str], at: int, brackets: str) -> bool:
    """Return whether a space goes before the item at this index."""
    left, right = texts[at - 1], texts[at]
    is_label = brackets == "()" and texts[1:2] == ["="] and texts[2:3] != ["~"] and at <= 2
    is_sugar = texts[at - 2 : at] == ["?", "="] or texts[at - 1 : at + 1] == ["?", "="]
    if is_label or (is_sugar and run[at].start == run[at - 1].end):
        return False
    if (left, right) == ("=", "~") or right in (",", ";", ".", "::") or left in (".", "::"):
        return False
    # In square brackets it may be a slice or a bound, so there it stays as it was written.
    if ":" in (left, right) and brackets != "[]":
        return left == ":" or (brackets != "{}" and left != "~")
    if left in (",", ";") or left in _SPACED or right in _SPACED or (right == "{}" and left != "\\{}"):
        return True
    return run[at].start > run[at - 1].end


def _group(group: Bracketed, depth: int, may_be_one_line: bool = False) -> str:
    brackets = word(group)
    if brackets == "{}" and not is_record(group):
        return _block(group.items, depth, may_be_one_line)
    listed = parts(group.items)
    inside = ", ".join(_line(part, depth, brackets) for part in listed)
    if brackets != "{}":
        return f"{group.opener.text}{inside}{group.closer.text}"
    would_read_as_a_block = len(listed) == 1 and len(listed[0]) == 1 and inside != ".."
    return f"{{ {inside}, }}" if would_read_as_a_block else f"{{ {inside} }}"


def _block(items: Sequence[Item], depth: int, may_be_one_line: bool = False) -> str:
    inner = [_statement(run, depth + 1) for run in statements(items)]
    if may_be_one_line and len(inner) == 1 and "\n" not in inner[0]:
        return f"{{ {inner[0]} }}"
    margin = "  " * depth
    lines = "".join(f"{margin}  {each}\n" for each in inner)
    return f"{{\n{lines}{margin}}}" if lines else "{}"
