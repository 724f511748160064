"""Reach what lies too deep for the other passes, because each step on the way to it would be ill typed."""

import re
from collections.abc import Iterator
from itertools import islice

from worker.targets.moonbit.reduce.blocks import lines, text_of
from worker.targets.moonbit.reduce.editing import ParsedProgram, Splice, chunks
from worker.targets.moonbit.reduce.headings import parameters
from worker.targets.moonbit.syntax.declarations import TYPE_KINDS
from worker.targets.moonbit.syntax.expressions import SyntaxNode, body_of
from worker.targets.moonbit.syntax.rewriting import Replacement, replaced
from worker.targets.moonbit.syntax.scopes import bound, free, variables
from worker.targets.moonbit.syntax.statements import parse
from worker.targets.moonbit.syntax.tokens import Token, tokenize

_VALUES = ("list", "call", "control", "operation", "access", "prefixed")
_MOST_LIFTED, _MOST_INNER, _LONGEST_INLINED = 12, 4, 80
_NUMBER = re.compile(r"(?:0x[\da-fA-F_]+|[\d_]+)(U?L?|N)")


def lift_values(parsed: ParsedProgram) -> Iterator[list[Splice]]:
    """Make one expression the whole of `main`, if it needs no variable from around it."""
    mains = [at for at in parsed.entries if parsed.declarations[at].is_main]
    if not mains or (main := body_of(parsed.declarations[mains[0]].text)) is None:
        return
    closed = (
        code
        for at, text, node in parsed.nodes()
        if node.kind in _VALUES and parsed.declarations[at].kind not in TYPE_KINDS and len(node.children) > 1
        if free(code := text_of(text, node)).isdisjoint(bound(parse(text)) - parsed.declarations[at].names)
    )
    for code in islice(closed, _MOST_LIFTED):
        for statement in (f"println({code})", f"let _ = {code}"):
            yield [Splice(mains[0], main.start, main.end, f"{{\n{statement}\n}}")]


def deeper_values(parsed: ParsedProgram) -> Iterator[list[Splice]]:
    """Replace an expression by a value two levels inside it, as in `(0, x).1`, and a subject's block by its value."""
    for at, text, node in parsed.nodes():
        if parsed.declarations[at].kind in TYPE_KINDS or node.kind not in _VALUES:
            continue
        if node.words[:2] == ["match", "{}"] and (inside := node.children[0].children):
            yield [Splice(at, node.children[0].start, node.children[0].end, f"({text_of(text, inside[-1])})")]
        inner = (each for child in node.children for each in _values_in(child))
        for each in islice(inner, _MOST_INNER):
            yield [Splice(at, node.start, node.end, text_of(text, each))]


def _values_in(node: SyntaxNode) -> Iterator[SyntaxNode]:
    for child in node.children[-1:] if node.kind == "block" and not node.has_arms else node.children:
        yield from child.children[-1:] if child.kind in ("field", "binding", "arm", "annotated") else [child]


def match_as_let(parsed: ParsedProgram) -> Iterator[list[Splice]]:
    """Replace a `match` of one arm by a `let`."""
    for at, text, node in parsed.nodes():
        arms = node.children[-1].children if node.words[0] == "match" and len(node.children) == 2 else ()
        if len(arms) == 1 and arms[0].kind == "arm":
            subject, body = text_of(text, node.children[0]), text_of(text, arms[0].children[-1])
            pattern = text[arms[0].start : arms[0].run[arms[0].words.index("=>")].start]
            for new in (f"let _ = {subject}", f"let {pattern} = {subject}\n{body}"):
                yield [Splice(at, node.start, node.end, new if node.role == "statement" else f"{{\n{new}\n}}")]


def inline_everywhere(parsed: ParsedProgram) -> Iterator[list[Splice]]:
    """Put a short function's body in the place of all its calls at once."""
    for home, own in enumerate(parsed.declarations):
        body = body_of(own.text) if own.kind == "fn" and not (own.owners or own.is_main) else None
        if body is None or not body.children or len(code := lines(own.text, body.children)) > _LONGEST_INLINED:
            continue
        names, edits = [each.name for each in parameters(own.text)], []
        for at, text, call in parsed.nodes():
            if at != home and call.words == [own.name, "()"] and len(call.children) == len(names):
                given = dict(zip(names, (text_of(text, each) for each in call.children), strict=True))
                uses = (token for token in variables(parse(code)) if token.text in given)
                new = replaced(code, (Replacement(use.start, use.end, given[use.text]) for use in uses))
                edits.append(Splice(at, call.start, call.end, new if len(body.children) == 1 else f"{{\n{new}\n}}"))
        yield edits


def plainer_literals(parsed: ParsedProgram) -> Iterator[list[Splice]]:
    """Empty the literals of bytes, and make the numbers 0 or 1 of the same type."""
    for digit in "01":
        edits = [
            Splice(at, token.start, token.end, new)
            for at, each in enumerate(parsed.declarations)
            for token in tokenize(each.text)
            if len(new := _plainest(token, digit)) < len(token.text)
        ]
        yield from map(list, chunks(edits))


def _plainest(token: Token, digit: str) -> str:
    if token.kind == "bytes" and token.text.endswith('"'):
        return 'b""' if digit == "0" else 'b"a"'
    if token.kind != "number":
        return token.text
    return digit + whole[1] if (whole := _NUMBER.fullmatch(token.text)) else f"{digit}.0"
