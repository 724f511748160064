"""A file's top-level declarations: what each defines, and which names it mentions.

Only the first few words of a declaration are read, so a form that the language gains later is still one declaration.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from worker.targets.moonbit.syntax.nesting import Bracketed
from worker.targets.moonbit.syntax.statements import (
    Run,
    attributes_end,
    first_group,
    parse,
    parts,
    source_of,
    statements,
    tokens_in,
    word,
    words,
)
from worker.targets.moonbit.syntax.tokens import Token

TYPE_KINDS = ("struct", "enum", "suberror", "type", "trait", "extenum")
_MODIFIERS = ("pub", "priv", "async", "extern", "declare", "()")
_OTHER_NAMES = ("#alias", "#as_free_fn")
_MAIN_AT_LINE_START = re.compile(r"^fn main\b", re.MULTILINE)


@dataclass(frozen=True)
class Declaration:
    text: str
    kind: str
    """Its keyword, such as `fn`, `struct`, `impl` or `test`."""
    name: str | None
    """For a test, this is its title, with the quotes."""
    owners: tuple[str, ...]
    """A method's type, or an implementation's trait and type, each without its package."""
    attributes: tuple[str, ...]
    other_names: frozenset[str]
    """Its aliases, an enum's constructors and a trait's methods."""
    fields: frozenset[str]
    mentions: frozenset[str]
    """Every name in it, its own too."""
    weight: int
    """How many tokens it has."""
    is_foreign: bool
    """Whether its body is another language's code, or an import from the host."""
    modifiers: tuple[str, ...]
    """The words between its attributes and its keyword, such as `pub` and `async`."""
    keyword_start: int
    """Where its keyword is in `text`."""
    body_start: int
    """Where its last item is in `text`. For a function or a test, that is its block."""
    has_parameters: bool
    """Whether a list in round brackets comes just before its block."""

    @property
    def is_main(self) -> bool:
        return (self.kind, self.name, self.owners) == ("fn", "main", ())

    @property
    def heading(self) -> str:
        """Return its text from its keyword to its block, such as `fn main raise`."""
        return self.text[self.keyword_start : self.body_start].rstrip()

    @property
    def is_conditional(self) -> bool:
        return any(each.startswith("#cfg") for each in self.attributes)

    @property
    def names(self) -> frozenset[str]:
        return self.other_names | {self.name} if self.name and self.kind != "test" else self.other_names


@lru_cache(maxsize=512)  # A long hunt fills this, at about 20 KB an entry.
def located(text: str) -> tuple[tuple[int, Declaration], ...]:
    """Return each declaration, with the place in the text where it starts."""
    return tuple((run[0].start, _read(source_of(text, run).rstrip("\n"), run)) for run in statements(parse(text)))


def declarations(text: str) -> tuple[Declaration, ...]:
    return tuple(declaration for _, declaration in located(text))


def declares_main(text: str) -> bool:
    # Most programs are generated and spell it plainly, so they need not be parsed.
    return bool(_MAIN_AT_LINE_START.search(text)) or any(each.is_main for each in declarations(text))


def keyword_at(run: Run) -> int:
    """Return the index of a declaration's keyword, past its attributes and modifiers."""
    at = attributes_end(run)
    while at < len(run) - 1 and (word(run[at]) in _MODIFIERS or word(run[at]).startswith('"')):
        at += 1
    return min(at, len(run) - 1)


def _read(text: str, run: Run) -> Declaration:
    code_at, kind_at = attributes_end(run), keyword_at(run)
    attributes, modifiers = run[:code_at], tuple(words(run[code_at:kind_at]))
    kind, rest = word(run[kind_at]), run[kind_at + 1 :]
    name, owners = _name_and_owners(kind, rest)
    body = first_group(rest, "{}")
    members = _members(body) if body and kind in TYPE_KINDS else frozenset()
    tokens = [token for token in tokens_in(run) if not token.is_layout]
    return Declaration(
        text=text,
        kind=kind,
        name=name,
        owners=owners,
        attributes=_spelled_attributes(attributes),
        other_names=_aliases(attributes) | (frozenset() if kind == "struct" else members),
        fields=members if kind == "struct" else frozenset(),
        mentions=frozenset(token.text for token in tokens if token.kind == "name"),
        weight=len(tokens),
        is_foreign=kind == "fn" and ("extern" in modifiers or _is_host_import(run)),
        modifiers=modifiers,
        keyword_start=run[kind_at].start - run[0].start,
        body_start=run[-1].start - run[0].start,
        has_parameters=words(run[-2:]) == ["()", "{}"],
    )


def _is_host_import(run: Run) -> bool:
    """Return whether it ends as `= "module" "name"` does."""
    return words(run[-3:-2]) == ["="] and all(each.startswith('"') for each in words(run[-2:]))


def _spelled_attributes(attributes: Run) -> tuple[str, ...]:
    """Return each attribute with its arguments and no spaces, such as `#cfg(target="js")`."""
    spelled: list[str] = []
    for item in attributes:
        if isinstance(item, Token):
            spelled.append(item.text)
        else:
            spelled[-1] += "".join(token.text for token in tokens_in([item]))
    return tuple(spelled)


def _name_and_owners(kind: str, rest: Run) -> tuple[str | None, tuple[str, ...]]:
    texts = [each for each in words(rest) if each not in ("[]", "mut", "&", ".") and not each.startswith("@")]
    if kind == "impl":
        owners = texts[: texts.index("with")] if "with" in texts else texts
        return None, tuple(each for each in owners if each[0].isupper())
    if kind == "test":
        return (texts[0] if texts and texts[0].startswith('"') else None), ()
    if kind == "fn" and texts[1:2] == ["::"] and len(texts) > 2:
        return texts[2], (texts[0],)
    if kind in ("fn", "let", "const", *TYPE_KINDS) and texts and texts[0].isidentifier():
        return texts[0], ()
    return None, ()


def _members(body: Bracketed) -> frozenset[str]:
    """Return the names of a type's fields, constructors or methods."""
    starts = (part[attributes_end(part) :] for run in statements(body.items) for part in parts(run))
    names = (
        next((each for each in start if isinstance(each, Token) and each.kind == "name"), None) for start in starts
    )
    return frozenset(name.text for name in names if name)


def _aliases(attributes: Run) -> frozenset[str]:
    pairs = pairwise(attributes)
    given = (after.items for item, after in pairs if word(item) in _OTHER_NAMES and isinstance(after, Bracketed))
    return frozenset(word(items[0]) for items in given if items)
