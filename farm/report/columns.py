"""Tables of plain text. In a terminal they fit its width, and in a pipe each row stays one whole line."""

import shutil
import sys
import textwrap
from collections.abc import Collection, Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from broker.text import one_line

_GAP = 2
_NARROWEST_LAST_COLUMN = 30


def screen_width() -> int | None:
    """Return the terminal's width, or None in a pipe."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def wrapped(text: str, first: str = "", rest: str | None = None) -> str:
    """Return one line of text after `first`. A terminal breaks it between words, and starts each break with `rest`."""
    if (screen := screen_width()) is None:
        return first + one_line(text)
    rest = " " * len(first) if rest is None else rest
    return textwrap.fill(
        one_line(text),
        screen,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def entry_lines(name: str, title: str, facts: str) -> Iterator[str]:
    """Yield a finding's id and title, and below the title what is known of it."""
    yield wrapped(title, f"{name}  ")
    yield wrapped(facts, " " * (len(name) + _GAP))


def aligned_lines(rows: Sequence[Sequence[object]], optional: Collection[int] = ()) -> Iterator[str]:
    """Yield the rows as aligned lines. A narrow terminal drops the `optional` columns, in their order."""
    columns = {index: [one_line(str(cell)) for cell in cells] for index, cells in enumerate(zip(*rows, strict=True))}
    widths = {index: max(map(cell_len, cells)) + _GAP for index, cells in columns.items()}
    screen = screen_width()
    for index in optional:
        *leading_widths, _ = widths.values()
        if screen and screen - sum(leading_widths) < _NARROWEST_LAST_COLUMN:
            del columns[index], widths[index]

    table = Table.grid(*(Column(overflow="fold") for _ in columns), padding=(0, _GAP, 0, 0))
    for row in zip(*columns.values(), strict=True):
        table.add_row(*map(Text, row))  # rich would read a plain string as markup.
    console = Console(width=screen or sum(widths.values()), force_terminal=False, legacy_windows=False)
    for line in console.render_lines(table, pad=False):
        yield "".join(segment.text for segment in line).rstrip()
