"""A piece of code that is about to be rewritten, and what it has that some rewrites would disturb."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from worker.targets.moonbit.syntax import Bracketed, Item
from worker.targets.moonbit.syntax.expressions import SyntaxNode, expression_of
from worker.targets.moonbit.syntax.scopes import variables
from worker.targets.moonbit.syntax.statements import source_of, statements, word, words

_LOOPS = ("for", "while", "loop")
_ONE_ITEM = re.compile(r'\w+|"[^"\\]*"|\([^()"]*\)')
_RETURN = re.compile(r"\breturn\b")
_LOOP_JUMP = re.compile(r"\b(?:break|continue)\b")
_MAY_BIND = re.compile(r"\bis\b|=~|\blexmatch\?")
_STARTS_A_SCOPE = re.compile(r"(?:if|match|while|for|loop|try)\b")
_NO_VALUE = re.compile(r"(?:let|letrec|guard|defer|errdefer|proof_assert|_)\b|(?:async )?fn \w|\{\s*\}$|$")


@dataclass(frozen=True)
class Code:
    text: str
    is_result: bool = False
    """Whether its value is its function's result, so that to `return` a value is the same as to give it."""

    @cached_property
    def node(self) -> SyntaxNode | None:
        return expression_of(self.text)

    def source(self, run: Sequence[Item]) -> str:
        return source_of(self.text, run)

    @property
    def is_value(self) -> bool:
        """Return whether it means the same wherever it stands. A `let` does not, and nor does the `_` of `f(_)`."""
        return not _NO_VALUE.match(self.text)

    @property
    def as_operand(self) -> str:
        return self.text if _ONE_ITEM.fullmatch(self.text) else f"({self.text})"

    @property
    def returns(self) -> bool:
        return bool(_RETURN.search(self.text))

    @property
    def leaves_its_loop(self) -> bool:
        """Return whether it may have a `break` or a `continue` that a new loop around it would catch."""
        return bool(_LOOP_JUMP.search(self.text)) and (self.node is None or _has_loose_jump(self.node.run))

    @property
    def binds(self) -> bool:
        """Return whether the code around it may see its variables, as it sees the `y` of `x is Some(y)`."""
        may_bind = _MAY_BIND.search(self.text) and not _STARTS_A_SCOPE.match(self.text)
        return bool(may_bind) and (self.node is None or _binds(self.node))


def _has_loose_jump(items: Sequence[Item]) -> bool:
    pending = [items]
    while pending:
        for run in statements(pending.pop()):
            texts = words(run)
            if any(each in ("break", "continue") and texts[at + 2 : at + 3] != ["~"] for at, each in enumerate(texts)):
                return True
            is_loop = texts[0] in _LOOPS and texts.count("{}") == 1 + texts.count("nobreak")
            own_body = texts.index("{}") if is_loop else None
            pending += [item.items for at, item in enumerate(run) if isinstance(item, Bracketed) and at != own_body]
    return False


def _binds(node: SyntaxNode) -> bool:
    texts = node.words
    if node.kind == "control":
        return False
    if node.kind == "block":
        return bool(node.children) and _binds(node.children[-1])
    tests = [at for at, each in enumerate(texts) if each in ("is", "lexmatch") or texts[at : at + 2] == ["=", "~"]]
    if tests and variables(node.run[tests[0] :]):
        return True
    passes_bindings_on = node.kind in ("operation", "prefixed", "annotated") or word(node.run[0]) == "()"
    return passes_bindings_on and any(map(_binds, node.children))
