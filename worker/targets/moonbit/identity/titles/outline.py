"""A program's syntax tree, in which each expression knows what it stands in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from worker.targets.moonbit.syntax.declarations import Declaration, declarations
from worker.targets.moonbit.syntax.expressions import SyntaxNode, body_of
from worker.targets.moonbit.syntax.statements import source_of


@dataclass(frozen=True, eq=False)
class Site:
    """An expression or a statement, at its place in the program."""

    node: SyntaxNode
    declaration: Declaration
    parent: "Site | None" = None

    @property
    def text(self) -> str:
        return source_of(self.declaration.text, self.node.run)

    @property
    def first_word(self) -> str:
        return self.node.words[0]

    @property
    def callee(self) -> str:
        """Return the name of the function, method or constructor that it calls, or ""."""
        words = self.node.words
        return words[-2] if self.node.kind == "call" and words[-1] == "()" and words[-2].isidentifier() else ""

    @cached_property
    def children(self) -> list["Site"]:
        return [Site(child, self.declaration, self) for child in self.node.children]

    @property
    def ancestors(self) -> Iterator["Site"]:
        """Yield what it stands in, the nearest first."""
        site = self.parent
        while site:
            yield site
            site = site.parent

    @property
    def with_brackets(self) -> "Site":
        """Return the largest expression that is only this one in brackets, with a type, or at the end of a block."""
        site = self
        for outer in self.ancestors:
            is_bracket = outer.node.words == ["()"] and len(outer.children) == 1
            is_last = outer.node.kind == "block" and outer.children[-1] is site
            if not (is_bracket or is_last or outer.node.kind == "annotated"):
                break
            site = outer
        return site

    @property
    def is_discarded(self) -> bool:
        user = self.with_brackets.parent
        if user is None:
            return False
        if user.first_word == "let" and user.node.kind == "binding":
            name = user.node.words[1]
            is_never_read = name.isidentifier() and len(re.findall(rf"\b{name}\b", self.declaration.text)) == 1
            return name == "_" or is_never_read
        return user.callee == "ignore"

    def walk(self) -> Iterator["Site"]:
        """Yield it and all that is inside it, the outer ones first."""
        level = [self]
        while level:
            yield from level
            level = [child for site in level for child in site.children]


@dataclass(frozen=True)
class Outline:
    text: str

    @cached_property
    def declarations(self) -> tuple[Declaration, ...]:
        return declarations(self.text)

    @cached_property
    def sites(self) -> list[Site]:
        bodies = ((body_of(each.text), each) for each in self.of_kind("fn", "impl", "let", "const", "test"))
        return [site for body, each in bodies if body for site in Site(body, each).walk()]

    def of_kind(self, *kinds: str) -> list[Declaration]:
        return [each for each in self.declarations if each.kind in kinds]

    def type_named(self, name: str) -> Declaration | None:
        return next((each for each in self.of_kind("struct", "enum", "suberror", "type") if each.name == name), None)

    def has(self, spelling: str) -> bool:
        return re.search(spelling, self.text, re.MULTILINE) is not None
