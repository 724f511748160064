"""The code in Markdown and in doc comments that the compiler takes as tests.

Each function returns that code alone, with every token on the line and in the column where it stood.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from worker.targets.moonbit.syntax.declarations import TYPE_KINDS, Declaration, located
from worker.targets.moonbit.syntax.rewriting import blanked
from worker.targets.moonbit.syntax.tokens import Token, tokenize

_LANGUAGES = ("mbt", "moonbit")
_OPENINGS = {"check": "", "test": "test {", "test(async)": "async test {"}
"""A fence's second word says whether it holds declarations, or only the body of a test."""
_FENCE = re.compile(r"(?:```|~~~) *(?:mbt|moonbit) +(check|test(?:\(async\))?)")
_FRONT_MATTER = re.compile(r"\A-{3,}.*\n(?P<settings>(?:.*\n)*?)-{3,}.*")
_DOC_MARK = "///"
_NEXT_CODE = re.compile(r"\n(?:[^\S\n]*//(?!/).*\n)*+[^\S\n]*(?=\S)(?!//)")


@dataclass(frozen=True)
class _Fence:
    line: int
    """The index of the line that opens it."""
    opening: str
    code: list[str]
    """Its lines, with spaces in place of what a list or a quotation puts before them."""

    def as_declarations(self) -> list[str]:
        """Return the lines that stand for it, from the one that opens it."""
        return [self.opening, *self.code, "}" if self.opening else ""]


def front_matter(markdown: str) -> str:
    """Return the settings between the two `---` lines at the top, if there are any."""
    return found["settings"] if (found := _FRONT_MATTER.match(markdown)) else ""


def code_in_markdown(markdown: str) -> str:
    """Return the code of a `.mbt.md` file."""
    lines = _FRONT_MATTER.sub(lambda found: blanked(found[0]), markdown).split("\n")
    code: list[str] = []
    for fence in _fences(lines) if _FENCE.search(markdown) else ():
        _place(code, fence.line, fence.as_declarations())
    return _joined(code)


def split_doc_tests(source: str) -> tuple[str, str]:
    """Return the source with its doc tests marked `nocheck`, and those tests as code."""
    if not _FENCE.search(source):
        return source, ""
    lines, code = source.split("\n"), list[str]()
    for first, comments, documented in _doc_comments(source):
        conditions = [each for each in documented.attributes if each.startswith("#cfg")]
        margins = [
            len(lines[at]) - len(lines[at].lstrip()) + len(_DOC_MARK) for at in range(first, first + len(comments))
        ]
        for fence in _fences([each.text.removeprefix(_DOC_MARK).removeprefix("|") for each in comments]):
            at = first + fence.line
            inner = [" " * margin + line for margin, line in zip(margins[fence.line + 1 :], fence.code, strict=False)]
            # Older doc comments spell out `test {` in a fence that would add it.
            is_spelled_out = any(line.lstrip().startswith(("test ", _DOC_MARK)) for line in inner)
            _place(code, at, _Fence(at, "" if is_spelled_out else fence.opening, inner).as_declarations())
            _restrict(code, at, conditions)
            lines[at] = _FENCE.sub(lambda found: found[0].removesuffix(found[1]) + "nocheck", lines[at])
    return "\n".join(lines), _joined(code)


def _fences(lines: Sequence[str]) -> Iterator[_Fence]:
    # It is slow to import, and most programs have no documentation.
    from markdown_it import MarkdownIt

    plain = [line.replace("\r", " ").rstrip(" ") if line.endswith("\r") else line.replace("\r", " ") for line in lines]
    for block in MarkdownIt("commonmark").disable("inline").parse("\n".join(plain) + "\n"):
        language, kind, *_ = (*block.info.split(), "", "")
        if block.type == "fence" and block.map and language in _LANGUAGES and kind in _OPENINGS:
            start = block.map[0]
            pairs = zip(block.content.split("\n")[:-1], plain[start + 1 :], strict=False)
            yield _Fence(start, _OPENINGS[kind], [own.rjust(len(whole)) if own else "" for own, whole in pairs])


def _doc_comments(source: str) -> Iterator[tuple[int, list[Token], Declaration]]:
    """Yield each doc comment's first line, its tokens and its declaration.

    It must come directly before a declaration and its attributes, or before a member of a type. `///|` starts anew.
    """
    declared = located(source)
    ends = [start + len(each.text) for start, each in declared]
    line_starts = [0, *(found.end() for found in re.finditer("\n", source))]
    comments = (each for each in tokenize(source) if each.kind == "comment" and each.text.startswith(_DOC_MARK))
    numbered = [(bisect_right(line_starts, each.start) - 1, each) for each in comments]
    for _, run in groupby(enumerate(numbered), key=lambda each: each[1][0] - each[0]):
        block = [line for _, line in run]
        last_bar = max((at for at, (_, token) in enumerate(block) if token.text.startswith("///|")), default=0)
        lines, tokens = zip(*block[last_bar:], strict=True)
        following, index = _NEXT_CODE.match(source, tokens[-1].end), bisect_right(ends, tokens[0].start)
        if following and index < len(declared):
            start, declaration = declared[index]
            if following.end() == start or (start < tokens[0].start and declaration.kind in TYPE_KINDS):
                yield lines[0], list(tokens), declaration


def _place(code: list[str], at: int, lines: Sequence[str]) -> None:
    """Add the lines so that they start at that index, or as soon after it as there is room."""
    code += [""] * (at - len(code))
    code += lines


def _restrict(code: list[str], at: int, conditions: Sequence[str]) -> None:
    """Put the conditions before each test from that index on, on the empty line above it if there is one."""
    for line in reversed(range(at, len(code))) if conditions else ():
        if code[line].lstrip().startswith(("test ", "test{", "async test")):
            is_free = line > 0 and not code[line - 1].strip()
            code[line - is_free : line] = conditions


def _joined(code: Sequence[str]) -> str:
    return "\n".join(code).rstrip() + "\n" if any(map(str.strip, code)) else ""
