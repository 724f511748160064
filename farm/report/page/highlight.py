"""A program as highlighted HTML."""

from functools import cache
from typing import ClassVar

import pygments
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer, RegexLexer, words
from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.token import Comment, Keyword, Number, String, Text
from pygments.util import ClassNotFound

_KEYWORDS = (
    "and as break catch const continue defer derive else enum false fn for guard if impl in is let letrec loop match "
    "mut nobreak noraise priv pub raise return struct suberror trait true try type while with"
)


class _MoonBitLexer(RegexLexer):
    tokens: ClassVar = {
        "root": [
            (r"//.*|#\w+", Comment),
            (r"""b?"(\\.|[^"\\\n])*"|b?'(\\.|[^'\\\n])*'""", String),
            (words(_KEYWORDS.split(), suffix=r"\b"), Keyword),
            (r"[A-Z]\w*", Keyword.Type),
            (r"\d\w*(\.\d\w*)?", Number),
            (r"\w+|(?s:.)", Text),
        ]
    }


_FORMATTER = HtmlFormatter(nowrap=True)


def highlighted(source: str, language: str) -> Markup:
    return Markup(pygments.highlight(source, _lexer(language), _FORMATTER))


@cache
def _lexer(language: str) -> Lexer:
    try:
        lexer: Lexer = _MoonBitLexer() if language == "moonbit" else get_lexer_for_filename(f"case.{language}")
    except ClassNotFound:
        lexer = TextLexer()
    return lexer
