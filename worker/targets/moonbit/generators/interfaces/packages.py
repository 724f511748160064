"""The declarations of each package of a library, and which packages it can see."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from broker.errors import FarmError
from worker.targets.moonbit.project.notation import read_notation
from worker.targets.moonbit.project.packages import LIBRARY, folders_spelled_as, role_of
from worker.targets.moonbit.syntax.declarations import Declaration, declarations, keyword_at, located
from worker.targets.moonbit.syntax.references import items_of_using
from worker.targets.moonbit.syntax.statements import Run, attributes_end, parse, statements, tokens_in, word, words

ALWAYS_OPEN = ("builtin", "prelude")
"""The packages whose names need no `@package.` before them."""


class Borrowed(NamedTuple):
    """One name that a `using` takes from another package."""

    alias: str
    original: str
    local: str


@dataclass(frozen=True, eq=False)
class LibraryDeclaration:
    package: str
    declaration: Declaration
    documentation: str = ""
    borrowed: Borrowed | None = None
    """A `using` counts as one declaration for each name, so that what is true of one says nothing of the others."""

    @property
    def _items(self) -> Run:
        return _items_of(self.declaration.text)

    @property
    def code(self) -> Run:
        """Return its items, without its attributes."""
        return self._items[attributes_end(self._items) :]

    @property
    def after_keyword(self) -> Run:
        return self._items[keyword_at(self._items) + 1 :]

    @cached_property
    def code_tokens(self) -> list[str]:
        """The text of each token of its code."""
        return [token.text for token in tokens_in(self.code) if token.kind != "newline"]

    @property
    def mentions(self) -> frozenset[str]:
        if self.borrowed:
            return frozenset((f"@{self.borrowed.alias}", self.borrowed.original))
        return self.declaration.mentions

    @property
    def type_names(self) -> list[str]:
        """Return a type's own name, and then those that `#alias` gives it."""
        aliases = (each for each in self.declaration.attributes if each.startswith("#alias("))
        return [str(self.declaration.name), *(list(tokens_in(parse(each)))[2].text for each in aliases)]

    @property
    def is_public(self) -> bool:
        return "pub" in self.declaration.modifiers

    @property
    def as_function(self) -> Declaration | None:
        """Return the function that it declares, even behind a modifier that the farm does not know."""
        if self.declaration.kind == "fn":
            return self.declaration
        keyword = next((item for item in self.code if word(item) == "fn"), None)
        return declarations(self.declaration.text[keyword.start :])[0] if keyword else None


@lru_cache(maxsize=256)  # The tokens of a whole library would take a slot about 80 MB.
def _items_of(declaration: str) -> Run:
    return statements(parse(declaration))[0]


class Packages:
    def __init__(self, texts: Mapping[str, Sequence[str]], imports: Mapping[str, Mapping[str, str]]) -> None:
        """Take the text of each package's files, and the alias of each package that it imports."""
        self.entries = {name: [each for text in own for each in _entries(name, text)] for name, own in texts.items()}
        self._imports = imports
        self.meant_by = cache(self._meant_by)
        self.seen_from = cache(self._seen_from)
        self._used_by = cache(self._used)

    def _meant_by(self, package: str, alias: str) -> list[str]:
        """Return the packages that `@alias` may mean there, the likeliest first."""
        if imported := [name for name, own in self._imports[package].items() if own == alias and name in self.entries]:
            return imported
        return sorted(folders_spelled_as(alias, self.entries), key=len)

    def _named_in(self, package: str) -> set[str]:
        aliases = {alias for each in self.entries[package] for alias in _aliases_in(each)}
        return {name for alias in aliases for name in self.meant_by(package, alias)}

    def _used(self, package: str) -> set[str]:
        return self._named_in(package) | (self._imports[package].keys() & self.entries.keys())

    def internals_of(self, package: str) -> set[str]:
        """Return the internal packages that its code names, directly or through other internal ones."""
        found: set[str] = set()
        pending = [package]
        while pending:
            new = {name for name in self._named_in(pending.pop()) if "internal" in name.split("/")} - found
            found |= new
            pending += new
        return found

    def _seen_from(self, package: str) -> set[str]:
        """Return the package and all that it imports, directly or not."""
        seen, pending = {"builtin"}, [package]
        while pending:
            seen.add(name := pending.pop())
            pending += self._used_by(name) - seen
        return seen


def packages_in(library: Path) -> Packages:
    """Read a standard library's folder."""
    texts: dict[str, list[str]] = {}
    for path in sorted(library.rglob("*.mbt")):
        folder = path.parent.relative_to(library)
        if role_of(path.name) == "source" and not {"_build", "target"} & set(folder.parts):
            texts.setdefault(folder.as_posix(), []).append(path.read_text(encoding="utf-8", errors="replace"))
    return Packages(texts, {name: _imports(library / name) for name in texts})


def _aliases_in(entry: LibraryDeclaration) -> Iterator[str]:
    return (name[1:] for name in entry.mentions if name.startswith("@"))


def _entries(package: str, text: str) -> Iterator[LibraryDeclaration]:
    previous_end = 0
    for start, each in located(text):
        if each.kind == "using":
            alias = next((name[1:] for name in words(parse(each.text)) if name.startswith("@")), "")
            for item in items_of_using(each):
                names = [name for name in item if name not in ("type", "trait")]
                yield LibraryDeclaration(package, each, borrowed=Borrowed(alias, names[0], names[-1]))
        elif each.kind != "test":
            yield LibraryDeclaration(package, each, _last_comment(text[previous_end:start]))
        previous_end = start + len(each.text)


def _last_comment(comments: str) -> str:
    """Return the text of the `///` lines that these comments end with."""
    lines = takewhile(lambda line: line.startswith("///") and line != "///|", reversed(comments.splitlines()))
    return "".join(f"{line.removeprefix('///')}\n" for line in reversed(list(lines)))


def _imports(folder: Path) -> dict[str, str]:
    """Map each imported package to its alias.

    If the manifest cannot be read, return nothing. The imports are then guessed from each `@alias` in the source.
    """
    try:
        if (folder / "moon.pkg").is_file():
            manifest = read_notation((folder / "moon.pkg").read_text(encoding="utf-8"))
        else:
            manifest = json.loads((folder / "moon.pkg.json").read_bytes())
        listed = [{"path": each} if isinstance(each, str) else each for each in manifest.get("import", ())]
        aliases = {each["path"]: each.get("alias") or each["path"].rpartition("/")[2] for each in listed}
    except (OSError, ValueError, KeyError, FarmError):
        return {}
    return {path.removeprefix(f"{LIBRARY}/"): alias for path, alias in aliases.items()}
