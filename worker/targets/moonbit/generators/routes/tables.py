"""Read the tables of MoonBit that lie beside this file. A row is a line, and `¦` divides its cells."""

import re
from collections.abc import Mapping
from functools import cache
from importlib import resources

_PLACEHOLDER = re.compile(r"\$(?:ok|[TvwNnS])")


@cache
def topic_of_each_row(table: str) -> dict[str, str]:
    """Return a table's rows in order, each with the topic that the last `//=` line named, or else the table's name."""
    topic, rows = table, {}
    for line in resources.files(__package__).joinpath(f"{table}.mbt").read_text(encoding="utf-8").splitlines():
        if line.startswith("//= "):
            topic = line.removeprefix("//= ")
        elif line and not line.startswith("//"):
            rows[line] = topic
    return rows


@cache
def rows(table: str) -> tuple[str, ...]:
    return tuple(topic_of_each_row(table))


def cells(row: str) -> list[str]:
    return row.split(" ¦ ")


def filled(cell: str, placeholders: Mapping[str, str]) -> str:
    """Put text in the place of `$T` and its kin. One that is not given stays as it is."""
    return _PLACEHOLDER.sub(lambda found: placeholders.get(found[0], found[0]), cell)


def declarations_in(cell: str) -> list[str]:
    """Split a cell at each `¶`, but keep an attribute with the declaration that it belongs to."""
    found, attributes = [], ""
    for line in cell.split("¶"):
        if line.startswith("#"):
            attributes += f"{line}\n"
        else:
            found.append(attributes + line)
            attributes = ""
    return found
