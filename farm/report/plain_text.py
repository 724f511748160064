"""Turn the farm's own Markdown into text for a terminal."""

import textwrap
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from broker.text import printable
from farm.report.columns import aligned_lines, wrapped


def plain_text(markdown: str) -> str:
    document = SyntaxTreeNode(MarkdownIt("commonmark", {"html": False}).enable("table").parse(markdown))
    return printable("\n\n".join("\n".join(_lines(block)) for block in document.children))


def _lines(block: SyntaxTreeNode) -> Iterator[str]:
    match block.type:
        case "fence" | "code_block":
            yield textwrap.indent(block.content.removesuffix("\n"), "    ")
        case "hr":
            yield "-" * 40
        case "table":
            rows = (row for part in block.children for row in part.children)
            yield from aligned_lines([[_words(cell) for cell in row.children] for row in rows])
        case "bullet_list":
            yield from (wrapped(_words(item), "- ", "  ") for item in block.children)
        case _:
            yield from map(wrapped, _words(block).split("\n"))


def _words(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text":
            return node.content
        case "code_inline":
            return f"`{node.content}`"
        case "softbreak" | "hardbreak":
            return "\n"
        case "link" if node.markup == "autolink":
            return str(node.attrs["href"])
        case _:
            return "".join(map(_words, node.children))
