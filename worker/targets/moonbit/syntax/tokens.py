r"""Cut any text into MoonBit's tokens, in one pass. Only the spaces between them are left out.

A string is cut at each interpolation, so that the code inside is tokens too: `"a\{x}b"` is `"a`, `\{`, `x`, `}`, `b"`.
A string or an interpolation that is never closed ends with its line.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

TokenKind = Literal[
    "name", "keyword", "number", "string", "bytes", "char", "byte", "attribute", "comment", "newline", "symbol"
]

KEYWORDS = frozenset((
    "and", "as", "async", "break", "catch", "const", "continue", "defer", "derive", "else", "enum", "extern", "false",
    "fn", "for", "guard", "if", "impl", "import", "in", "is", "let", "letrec", "loop", "match", "mut", "nobreak",
    "noraise", "priv", "pub", "raise", "return", "struct", "suberror", "test", "trait", "true", "try", "type", "using",
    "while", "with",
))  # fmt: skip

_QUOTED = r'(?:[^"\\\n]|\\[^{\n])*+"?'
_TO_LINE_END = r"(?:[^\\\n]|\\[^{\n])*+"
_CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,9})'"
_TOKEN = re.compile(
    rf"""[^\S\n]*+(?:
      (?P<newline>\n)
    | (?P<comment>//.*)
    | (?P<bytes>b"{_QUOTED})
    | (?P<byte>b{_CHARACTER})
    | (?P<string>"{_QUOTED} | \$\|{_TO_LINE_END} | \#\|.*)
    | (?P<char>{_CHARACTER})
    | (?P<attribute>\#[^\W\d][\w.]*)
    | (?P<number>
          (?<=[^.]\.)\d+  # A tuple's field: `pair.0.1` holds no fraction.
        | 0[xX][\da-fA-F_]+ (?:\.(?!\.)[\da-fA-F_]*)? (?:[pP][-+]?\d+)? \w*
        | \d[\d_]* (?:\.(?![.a-zA-Z])[\d_]*)? (?:[eE][-+]?\d+)? \w*
      )
    | (?P<name>@[\w/]+ | [\w\x80-\U0010ffff]+)
    | (?P<symbol>\\\{{ | >=?\.\. | \.\.<= | \.\.[.<=]? | :: | [-=|>]> | <[|<+?] | && | \|\| | [-+*/%=!<>]= | \S)
    )""",
    re.VERBOSE,
)
_REST_OF_QUOTED, _REST_OF_LINE = re.compile(_QUOTED), re.compile(_TO_LINE_END)


class Token(NamedTuple):
    kind: TokenKind
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_layout(self) -> bool:
        return self.kind in ("comment", "newline")


def tokenize(text: str) -> Iterator[Token]:
    """Yield the tokens of any text, with its comments and line ends."""
    # For each brace that is open on this line, how the string that it interrupts goes on, if it interrupts one.
    braces: list[re.Pattern[str] | None] = []
    rest: re.Pattern[str] | None = None
    position = 0
    while found := _TOKEN.match(text, position):
        kind = cast(TokenKind, found.lastgroup)
        word, position = found[kind], found.end()
        yield Token("keyword" if word in KEYWORDS else kind, word, found.start(kind))
        if kind in ("string", "bytes"):
            rest = _REST_OF_LINE if word.startswith("$") else _REST_OF_QUOTED
        elif kind == "newline":
            braces.clear()
        elif word in ("{", "\\{"):
            braces.append(None if word == "{" else rest)
        elif word == "}" and braces:
            rest = braces.pop()
            after_interpolation = rest and rest.match(text, position)
            if after_interpolation and after_interpolation[0]:
                yield Token("string", after_interpolation[0], position)
                position = after_interpolation.end()


def may_mention(text: str, word: str) -> bool:
    """Return whether the word occurs at all, even in a string. This is far quicker than reading the tokens."""
    # A pattern that starts with its letters is searched for many times faster than one that starts with `\b`.
    return re.search(rf"{re.escape(word)}(?<=\b{re.escape(word)})\b", text) is not None
