"""A loose tree of statements and expressions. A form that it does not know is a node too, with its brackets inside."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from worker.targets.moonbit.syntax.declarations import TYPE_KINDS, keyword_at
from worker.targets.moonbit.syntax.nesting import Bracketed
from worker.targets.moonbit.syntax.statements import ASSIGNMENTS, Run, parse, parts, statements, word, words
from worker.targets.moonbit.syntax.tokens import Token

NodeKind = Literal[
    "atom", "text", "block", "list", "binding", "field", "arm", "annotated", "control", "prefixed", "operation", "call",
    "access", "unknown",
]  # fmt: skip

COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
_LOOSEST_FIRST = (
    ("|>", "<|", "<+", "<?"), ("||",), ("&&",), ("is", "as"), ("..<", "..=", "..<=", ">..", ">=.."),
    ("|", "^", "&"), COMPARISONS, ("<<", ">>"), ("+", "-"), ("*", "/", "%"),
)  # fmt: skip
_BINARY = {operator for level in _LOOSEST_FIRST for operator in level}
_CONTROL = ("if", "match", "while", "for", "loop", "try", "guard", "fn", "async")
_CLAUSES = (*_CONTROL, "else", "catch", "noraise", "nobreak", "in", ";", ",")
_PREFIXES = ("return", "raise", "break", "continue", "defer", "..")
_MAX_DEPTH = 80


@dataclass(frozen=True, eq=False)
class SyntaxNode:
    kind: NodeKind
    run: Run
    children: tuple["SyntaxNode", ...] = ()
    role: Literal["statement", "condition", "receiver", "value"] = "value"

    @property
    def start(self) -> int:
        return self.run[0].start

    @property
    def end(self) -> int:
        return self.run[-1].end

    @property
    def words(self) -> list[str]:
        return words(self.run)

    @property
    def is_tight(self) -> bool:
        """Return whether it can be an operand with no brackets round it."""
        return self.kind in ("atom", "text", "list", "call", "access", "block")

    @property
    def has_arms(self) -> bool:
        """Return whether it is a block of arms, as after `match` or `catch`."""
        return self.kind == "block" and bool(self.children) and self.children[0].kind == "arm"

    def walk(self) -> Iterator["SyntaxNode"]:
        """Yield it and all the nodes inside it, the outer ones first."""
        level = [self]
        while level:
            yield from level
            level = [child for node in level for child in node.children]


@lru_cache(maxsize=1024)  # A long hunt fills this, at about 30 KB an entry.
def body_of(declaration: str) -> SyntaxNode | None:
    """Return a function's or a test's block, a global's value, or a type's members."""
    if not (found := statements(parse(declaration))):
        return None
    run = found[0]
    kind, texts = word(run[keyword_at(run)]), words(run)
    if kind in ("let", "const") and "=" in texts[:-1]:
        return _read(run[texts.index("=") + 1 :], 0)
    braces = [item for item in run if isinstance(item, Bracketed) and word(item) == "{}"]
    if not braces:
        return None
    if kind in TYPE_KINDS:
        members = (SyntaxNode("atom", each, role="statement") for each in statements(braces[-1].items))
        return SyntaxNode("block", [braces[-1]], tuple(members))
    return _block(braces[-1], 0)


def expression_of(text: str) -> SyntaxNode | None:
    """Read a text as one expression or statement. Return None if it has none, or several."""
    found = statements(parse(text))
    return _read(found[0], 0) if len(found) == 1 else None


def is_record(group: Bracketed) -> bool:
    """Return whether the braces hold a record, a map or a pattern for either, and so are no block."""
    first = next(iter(statements(group.items)), [])
    texts = words(first)
    if not texts or "=>" in texts[: texts.index(":") if ":" in texts else None]:
        return False
    return texts[0] == ".." or texts[1:2] in ([":"], [","]) or texts[1:3] == ["?", ":"]


def _block(group: Bracketed, depth: int) -> SyntaxNode:
    return SyntaxNode(
        "block", [group], tuple(replace(_read(run, depth), role="statement") for run in statements(group.items))
    )


def _group(group: Bracketed, depth: int) -> SyntaxNode:
    if word(group) == "{}" and not is_record(group):
        return _block(group, depth)
    return SyntaxNode("list", [group], tuple(_part(run, word(group), depth) for run in parts(group.items)))


def _part(run: Run, brackets: str, depth: int) -> SyntaxNode:
    """Read one part of a list, which may be a field or have a type."""
    texts = words(run)
    if ":" not in texts[1:-1]:
        return _read(run, depth)
    at = texts.index(":", 1)
    if brackets == "{}":
        return SyntaxNode("field", run, (_read(run[at + 1 :], depth),))
    return SyntaxNode("annotated", run, (_read(run[:at], depth),))


def _read(run: Run, depth: int) -> SyntaxNode:
    """Read a statement or an expression. One that is nested too deeply is an atom."""
    depth += 1
    if depth > _MAX_DEPTH:
        return SyntaxNode("atom", run)
    if len(run) == 1:
        return _group(run[0], depth) if isinstance(run[0], Bracketed) else SyntaxNode("atom", run)
    texts = words(run)
    if texts[0] == "try" and texts[1] in ("!", "?") and len(run) > 2:
        return SyntaxNode("prefixed", run, (_read(run[2:], depth),))
    if texts[0] in _CONTROL:
        return SyntaxNode("control", run, tuple(_clauses(run, depth)))
    if texts[0] in _PREFIXES:
        return SyntaxNode("prefixed", run, tuple(_read(part, depth) for part in parts(run[1:])))
    at = next((at for at, each in enumerate(texts[:-1]) if each == "=>" or each in ASSIGNMENTS), 0)
    if at and texts[at] != "=>":
        return SyntaxNode("binding", run, (_read(run[at + 1 :], depth),))
    if at:
        guard = run[texts.index("if") + 1 : at] if "if" in texts[:at] else []
        condition = [replace(_read(guard, depth), role="condition")] if guard else []
        return SyntaxNode("arm", run, (*condition, _read(run[at + 1 :], depth)))
    if "catch" in texts[1:]:
        return SyntaxNode("control", run, tuple(_clauses(run, depth)))
    return _operation(run, texts, depth) or _chain(run, texts, depth)


def _clauses(run: Run, depth: int) -> Iterator[SyntaxNode]:
    """Yield the conditions, values and blocks of an `if`, a loop or their like."""
    if word(run[0]) in ("fn", "async"):
        yield from (_block(item, depth) for item in run[-1:] if isinstance(item, Bracketed))
        return
    keyword, header = "", Run()
    for item in [*run, None]:
        is_body = isinstance(item, Bracketed) and word(item) == "{}" and words(header[-1:]) not in (["::"], ["is"])
        if item and not is_body and word(item) not in _CLAUSES:
            header.append(item)
            continue
        if header and not (item and word(item) == "in"):
            yield replace(_read(header, depth), role="condition" if keyword in ("if", "while", "guard") else "value")
        if isinstance(item, Bracketed):
            yield _group(item, depth)
        keyword, header = word(item) if item else "", []


def _operation(run: Run, texts: list[str], depth: int) -> SyntaxNode | None:
    """Split at the operators that bind most loosely. Return None if there is no operator."""
    binary = [at for at in range(1, len(run) - 1) if texts[at] in _BINARY and texts[at - 1] not in _BINARY]
    for level in _LOOSEST_FIRST:
        if places := [at for at in binary if texts[at] in level]:
            spans = zip([-1, *places], [*places, len(run)], strict=True)
            operands = [_read(run[start + 1 : end], depth) for start, end in spans]
            if level[0] in ("||", "&&"):
                operands = [replace(each, role="condition") for each in operands]
            return SyntaxNode("operation", run, tuple(operands[:1] if "is" in level else operands))
    return SyntaxNode("prefixed", run, (_read(run[1:], depth),)) if texts[0] in ("!", "-") else None


def _chain(run: Run, texts: list[str], depth: int) -> SyntaxNode:
    """Read a value that is followed by calls, indices and fields. Its last link decides what it is."""

    def receiver(items: Run) -> list[SyntaxNode]:
        is_path = all(isinstance(each, Token) for each in items) and ("::" in words(items) or texts[0][0] == "@")
        return [] if not items or (is_path and len(items) < 4) else [replace(_read(items, depth), role="receiver")]

    def bracketed(items: Run) -> tuple[SyntaxNode, ...]:
        return tuple(_group(item, depth) for item in items if isinstance(item, Bracketed))

    first, last = run[0], run[-1]
    if isinstance(first, Token) and first.kind in ("string", "bytes") and "." not in texts:
        return SyntaxNode("text", run, bracketed(run))
    if texts[-2] == "::":
        return SyntaxNode("access", run, bracketed([last]) if texts[-1] == "{}" else ())
    if isinstance(last, Bracketed) and texts[-1] in ("()", "[]"):
        is_method = texts[-3:-2] in (["."], [".."])
        is_named_function = texts[-1] == "()" and isinstance(run[-2], Token)
        callee = run[:-3] if is_method else [] if is_named_function else run[:-1]
        return SyntaxNode("call", run, (*receiver(callee), *_group(last, depth).children))
    if texts[-2] == ".":
        return SyntaxNode("access", run, tuple(receiver(run[:-2])))
    return SyntaxNode("unknown", run, bracketed(run))
