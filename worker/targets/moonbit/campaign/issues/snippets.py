"""Find the pieces of MoonBit in Markdown, among its manifests, logs and shell sessions."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt

from worker.targets.moonbit.syntax import Token, tokenize
from worker.targets.moonbit.syntax.statements import parse, source_of, statements, word

# With HTML on, a fence right under `<details>` would be taken for part of that tag.
_MARKDOWN = MarkdownIt("commonmark", {"html": False})
_MOONBIT = ("moonbit", "mbt", "mbtx")
_NEVER_MOONBIT = ("diff", "patch", "json", "toml", "yaml", "wat", "wast", "c", "cpp", "llvm", "python", "mbti")
_COMMAND = re.compile(r"^((?:\S*[$%❯] |PS \S+> |(?=cat |moon |cd |mkdir )).*)\n", re.MULTILINE)  # noqa: RUF001
_SHOWS_A_SOURCE_FILE = re.compile(r"\b(?:cat|bat|type|tee)\b.*\.mbtx?\b")
_HERE_DOCUMENT = re.compile(r"<<-? *['\"]?(\w+)")
_DECLARATION = re.compile(
    r"^ *(?:(?:pub(?:\(\w+\))?|priv|async|extern \"\w+\") )*"
    r"(?:fn[ \[]|test *[{\"]|(?:struct|enum|suberror|trait|type!?) [A-Z]|impl[ \[])",
    re.MULTILINE,
)
_STATEMENT = re.compile(r"^ *(?:let (?:mut )?\w+ *[:=]|(?:println|\w*inspect!?|assert_\w+!?)\()", re.MULTILINE)
_LOG_OR_OTHER_LANGUAGE = re.compile(
    r"^ *(?:[╭│╰]|\d+ *│|(?:Error|error|failed|Warning)(?:\[\w+\])?: |#\[|use \w+::|function )|println!\(|console\.log",
    re.MULTILINE,
)
_MANIFEST_WORDS = ("import", "options", "pkgtype", "supported_targets", "warnings", "name", "version")
_LITERALS = ("number", "string", "bytes", "char", "byte")


def code_blocks(markdown: str) -> list[str]:
    """Return the blocks that look like MoonBit, whatever language their fences name."""
    blocks = (token for token in _MARKDOWN.parse(markdown) if token.type in ("fence", "code_block"))
    pieces = (piece for block in blocks for piece in _code_in(block.content, block.info))
    return [code for code in map(_without_manifest, pieces) if statements(parse(code))]


def inline_calls(markdown: str) -> list[str]:
    """Return the inline code that is a whole call, such as `"ab".repeat(-1)`, and so can run by itself."""
    spans = (span for token in _MARKDOWN.parse(markdown) for span in token.children or ())
    return [span.content for span in spans if span.type == "code_inline" and _is_whole_call(span.content)]


def _code_in(block: str, info: str) -> Iterator[str]:
    language = re.split(r"[\s,:{]", info.strip().lower())[0]
    if language in _NEVER_MOONBIT:
        return
    before, *session = _COMMAND.split(block.replace("\N{NO-BREAK SPACE}", " "))
    looks_like_code = _DECLARATION.search(before) or _STATEMENT.search(before)
    if (language in _MOONBIT or looks_like_code) and not _LOG_OR_OTHER_LANGUAGE.search(before):
        yield before
    for command, shown in zip(session[::2], session[1::2], strict=True):
        if _SHOWS_A_SOURCE_FILE.search(command):
            end = _HERE_DOCUMENT.search(command)
            yield shown.partition(f"\n{end[1]}\n")[0] + "\n" if end else shown


def _without_manifest(code: str) -> str:
    """Drop what belongs in a manifest. The packages of the library are imported by their use."""
    for run in reversed(statements(parse(code))):
        if word(run[0]) in _MANIFEST_WORDS or re.match(r'\{\s*(?:"[\w-]+"\s*:|\}$)', source_of(code, run)):
            is_top_level = not code[: run[0].start].rpartition("\n")[2]
            code = code[: run[0].start] + code[run[-1].end :] if is_top_level else code
    return code


def _is_whole_call(code: str) -> bool:
    tokens, runs = list(tokenize(code)), statements(parse(code))
    if len(runs) != 1 or word(runs[0][-1]) != "()" or tokens[0].kind == "keyword":
        return False
    has_a_literal = any(token.kind in _LITERALS for token in tokens)
    calls_the_library = any(before.text in (".", "::") and token.kind == "name" for before, token in pairwise(tokens))
    is_abridged = any(token.text in ("...", "…", ".") for token in (tokens[0], tokens[-2])) or "..." in code
    return has_a_literal and calls_the_library and not is_abridged and not _has_a_free_variable(tokens)


def _has_a_free_variable(tokens: list[Token]) -> bool:
    texts = ["", *(token.text for token in tokens), ""]
    parameters = {text for text, following in pairwise(texts) if following == "=>"}
    return any(
        token.kind == "name" and token.text[0].islower() and token.text not in parameters
        for token, before, after in zip(tokens, texts, texts[2:], strict=False)
        if before not in (".", "::") and after not in ("(", "=")
    )
