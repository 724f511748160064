"""Bring the tables of commands, flags and campaign fields in reference.md up to date.

Commands and flags come from `--help`. A field's name, default and range come from the schema, and its meaning is
written in the page and kept.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import click
from msgspec import Struct, inspect, structs

from broker.model.campaign import Campaign
from farm.cli.group import farm

PAGE = Path(__file__).with_name("reference.md")
MISSING_MEANING = "WRITE ITS MEANING HERE"
_GENERATED_TABLE = re.compile(r"(<!-- write_reference.py: (.+?) -->\n\n\|.*\n\|.*\n)((?:\|.*\n)*)")

Row = tuple[str, ...]


def commands(group: click.Group = farm, prefix: str = "") -> Iterator[tuple[str, click.Command]]:
    """Yield each command that does a job by itself, with its words after `farm`."""
    for name, command in group.commands.items():
        if not isinstance(command, click.Group) or command.invoke_without_command:
            yield prefix + name, command
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")


def command_rows() -> Iterator[Row]:
    for name, command in commands():
        context = click.Context(command)
        arguments = [piece for parameter in command.params for piece in parameter.get_usage_pieces(context)]
        yield f"`{' '.join(['farm', name, *arguments])}`", command.get_short_help_str(limit=1000)


def flag_rows() -> Iterator[Row]:
    """Yield a row for each flag. Commands that describe it in the same words share the row."""
    users = defaultdict(list)
    every_command = dict(commands())
    for name, command in every_command.items():
        for option in command.params:
            if isinstance(option, click.Option) and (record := option.get_help_record(click.Context(command))):
                users[record].append(name)
    for (flag, meaning), names in sorted(users.items(), key=lambda item: item[0][0].lstrip("-")):
        is_common = len(names) == len(every_command)
        yield f"`{flag}`", "all" if is_common else ", ".join(names), " ".join(meaning.split())


def field_rows(table: type[Struct], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield each field's dotted name, and its default with its range."""
    for field in structs.fields(table):
        name = prefix + field.encode_name
        default = field.default_factory() if callable(field.default_factory) else field.default
        if isinstance(default, Struct):
            yield from field_rows(type(default), f"{name}.")
        else:
            shown = "" if default in (None, "", (), {}) else f"`{json.dumps(default)}`"
            yield name, " ".join([shown, *_ranges(inspect.type_info(field.type))]).strip()


def _ranges(allowed: inspect.Type) -> list[str]:
    match allowed:
        case inspect.UnionType(types=options):
            return [text for option in options for text in _ranges(option)]
        case inspect.IntType(ge=int(least), le=int(most)):
            return [f"({least}–{most})"]  # noqa: RUF001
        case _:
            return []


def _campaign_rows(old_rows: str, *, of_pairs: bool) -> Iterator[Row]:
    meanings = dict(re.findall(r"^\| `(\S+)` \|[^|]*\| (.*) \|$", old_rows, re.MULTILINE))
    for dotted_name, default in field_rows(Campaign):
        if dotted_name.startswith("aotjit.") == of_pairs:
            name = dotted_name.removeprefix("aotjit.")
            yield f"`{name}`", default, meanings.get(name, MISSING_MEANING)


def _renewed_table(found: re.Match[str]) -> str:
    head, subject, old_rows = found.groups()
    rows = {
        "commands": command_rows(),
        "flags": flag_rows(),
        "fields": _campaign_rows(old_rows, of_pairs=False),
        "fields of pairs": _campaign_rows(old_rows, of_pairs=True),
    }[subject]
    escaped = ([re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in row] for row in rows)
    return head + "".join(f"| {' | '.join(cells)} |\n" for cells in escaped)


def renewed(page: str) -> str:
    return _GENERATED_TABLE.sub(_renewed_table, page)


if __name__ == "__main__":
    PAGE.write_text(renewed(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
