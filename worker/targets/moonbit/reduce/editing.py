"""See a program as one list of declarations, and make the program that some edits of them leave."""

import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from broker.model.programs import Package, Program
from broker.model.records import sha256
from worker.reduce.search import Pass
from worker.targets.moonbit.project.packages import imported_by
from worker.targets.moonbit.syntax.declarations import Declaration, declarations
from worker.targets.moonbit.syntax.expressions import SyntaxNode, body_of
from worker.targets.moonbit.syntax.reach import reached
from worker.targets.moonbit.syntax.rewriting import Replacement, replaced
from worker.targets.moonbit.syntax.scopes import free

T = TypeVar("T")


class Splice(NamedTuple):
    """New text for a span of one declaration."""

    at: int
    """The declaration's index in the program."""
    start: int
    end: int
    new: str = ""


@dataclass(frozen=True)
class TextCandidate:
    program: Program
    move: str | None = None
    """Names the edit that made it, so that the search can tell the same edit in another candidate."""


def is_entry(declaration: Declaration) -> bool:
    """Return whether a run starts at it: it is `main` or a test."""
    return declaration.is_main or declaration.kind == "test"


class ParsedProgram:
    """The declarations of all of a program's files. A pass names each by its index."""

    def __init__(self, program: Program) -> None:
        self.program = program
        placed = [(path, each) for path, text in program.files.items() if _is_code(path) for each in declarations(text)]
        self.paths = [path for path, _ in placed]
        self.declarations = [each for _, each in placed]
        self.entries = [at for at, each in enumerate(self.declarations) if is_entry(each)]

    def bodies(self) -> Iterator[tuple[int, str, SyntaxNode]]:
        """Yield each declaration's index, text and body. Entries are first, since cutting them frees the most."""
        for at in sorted(range(len(self.declarations)), key=lambda at: not is_entry(self.declarations[at])):
            if body := body_of(text := self.declarations[at].text):
                yield at, text, body

    def nodes(self) -> Iterator[tuple[int, str, SyntaxNode]]:
        """Yield every node of every body, with its declaration's index and text."""
        return ((at, text, node) for at, text, body in self.bodies() for node in body.walk())

    def whole(self, at: int, new: str = "") -> Splice:
        """Return the edit that deletes or replaces a whole declaration."""
        return Splice(at, 0, len(self.declarations[at].text), new)

    def keeping(self, roots: Iterable[int]) -> TextCandidate:
        """Return a candidate with only those declarations and what they use."""
        kept = reached(self.declarations, roots)
        return TextCandidate(self._written({at: self.declarations[at].text for at in sorted(kept)}))

    def edited(self, edits: Sequence[Splice], may_orphan: bool = False) -> TextCandidate | None:
        """Return the edited program, without what the edits leave unused.

        Return None if they take away a variable that is still used, unless `may_orphan` allows that.
        """
        texts = {at: each.text for at, each in enumerate(self.declarations)}
        for at in {edit.at for edit in edits}:
            own = (Replacement(edit.start, edit.end, edit.new) for edit in edits if edit.at == at)
            texts[at] = replaced(texts[at], own)
            if not may_orphan and self._newly_unbound(at, texts[at]):
                return None
        owned = [(at, each) for at, text in texts.items() for each in self._read(at, text)]
        roots = (new for new, (at, each) in enumerate(owned) if at in self.roots or is_entry(each))
        used = reached([each for _, each in owned], roots)
        kept = {owned[new][0] for new in used}
        move = sha256(repr([(self.declarations[at].text[start:end], new) for at, start, end, new in edits]))
        return TextCandidate(self._written({at: text for at, text in texts.items() if at in kept}), move)

    def _read(self, at: int, text: str) -> Sequence[Declaration]:
        return (self.declarations[at],) if text is self.declarations[at].text else declarations(text)

    def _newly_unbound(self, at: int, new_text: str) -> frozenset[str]:
        """Return the variables that the declaration still uses, though its new text no longer binds them."""
        old = self.declarations[at]
        return (free(new_text) - free(old.text)) & (old.mentions - old.names)

    @cached_property
    def mentioned(self) -> Counter[str]:
        """Count the declarations that mention each name, apart from those that define it."""
        return Counter(name for each in self.declarations for name in each.mentions - each.names)

    @cached_property
    def roots(self) -> set[int]:
        """Return the indices of the entries, and of whatever is there though nothing uses it."""
        unreached = set(range(len(self.declarations))) - reached(self.declarations, self.entries)
        tops = [at for at in unreached if not any(self.mentioned[name] for name in self.declarations[at].names)]
        return {*self.entries, *tops} | (unreached - reached(self.declarations, [*self.entries, *tops]))

    def _written(self, texts: dict[int, str]) -> Program:
        """Return the program whose declarations are these, each in its own file as before."""
        by_file: dict[str, list[str]] = {}
        for at, text in texts.items():
            by_file.setdefault(self.paths[at], []).append(text)
        files = {path: "".join(f"{text}\n" for text in each) for path, each in by_file.items()}
        others = {path: text for path, text in self.program.files.items() if not _is_code(path)}
        return without_empty_packages(replace(self.program, files=files | others))


def _is_code(path: str) -> bool:
    return path.endswith(".mbt")


def without_empty_packages(program: Program) -> Program:
    """Drop the packages that have no files, and the imports that nothing names."""
    if len(program.packages) == 1 and not imported_by(program.packages[0]):
        return program
    empty = {program.name_of(package) for package in program.packages if not program.files_of(package)}

    def pruned(package: Package) -> Package:
        own = program.files_of(package)
        mentioned = {name for text in own.values() for each in declarations(text) for name in each.mentions}

        def used(imports: dict[str, str]) -> dict[str, str]:
            # The library's packages use its builtins and its prelude without naming them.
            return {
                alias: name
                for alias, name in imports.items()
                if name not in empty and (f"@{alias}" in mentioned or alias in ("builtin", "prelude", *package.opened))
            }

        return replace(
            package,
            imports=used(package.imports),
            test_imports=used(package.test_imports),
            wbtest_imports=used(package.wbtest_imports),
            conditional_imports=tuple(each for each in package.conditional_imports if used({each.alias: each.name})),
            only_in={name: only for name, only in package.only_in.items() if name in own},
        )

    packages = tuple(pruned(package) for package in program.packages if program.name_of(package) not in empty)
    folders = {package.folder for package in packages}
    files = {path: text for path, text in program.files.items() if posixpath.dirname(path) in folders}
    return replace(program, files=files, packages=packages)


def imports_of(package: Package) -> dict[str, str]:
    """Return the full name for each alias that the package's source or tests may use."""
    return package.imports | package.wbtest_imports | package.test_imports


def chunks(items: Sequence[T], most: int | None = None) -> Iterator[Sequence[T]]:
    """Yield all the items, then halves, then quarters, down to each alone. The later ones come first.

    `most` limits how many sizes are tried.
    """
    size = len(items)
    while size and most != 0:
        yield from (items[max(end - size, 0) : end] for end in range(len(items), 0, -size))
        size, most = (size + 1) // 2 if size > 1 else 0, most and most - 1


def editing(
    propose: Callable[[ParsedProgram], Iterable[Collection[Splice]]], may_orphan: bool = False
) -> Pass[TextCandidate]:
    """Make a pass from a function that proposes edits. After a success, it goes on from the same position."""

    def candidates(candidate: TextCandidate, position: int) -> Iterator[tuple[int, TextCandidate]]:
        parsed = ParsedProgram(candidate.program)
        for at, edits in enumerate(propose(parsed)):
            if at >= position and edits and (new := parsed.edited(list(edits), may_orphan)):
                yield at, new

    return candidates


def afresh(propose: Callable[[ParsedProgram], Iterable[TextCandidate]]) -> Pass[TextCandidate]:
    """Make a pass from a function that proposes whole programs. After a success, it starts again."""
    return lambda candidate, _: ((0, new) for new in propose(ParsedProgram(candidate.program)))
