"""The manual's tables and links, against the code."""

import re
from pathlib import Path
from typing import get_args

import click
import pytest
from msgspec import Struct
from msgspec.structs import fields

from broker.model.campaign import Campaign
from broker.model.pairs import Suite
from broker.model.records import FindingKind, ResultStatus
from broker.model.reductions import StopReason
from farm.cli.group import farm
from farm.store.summary import Finding

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_every_command_is_in_the_table():
    commands = farm.list_commands(click.Context(farm))
    listed = re.findall(r"`farm ([a-z-]+)", page("configuration.md").partition("| Flag |")[0])
    assert set(listed) == set(commands)


def test_every_field_of_a_campaign_is_in_the_table_and_no_other():
    def names(shape, prefix=""):
        for field in fields(shape):
            is_table = isinstance(field.type, type) and issubclass(field.type, Struct)
            if field.name != "aotjit":
                yield from names(field.type, f"{prefix}{field.name}.") if is_table else [prefix + field.name]

    table = page("configuration.md").partition("| Field | Default | Rule |")[2].partition("\n\n")[0]
    listed = {name for row in table.splitlines()[2:] for name in re.findall(r"`(\S+)`", row.split("|")[1])}
    assert listed == set(names(Campaign))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("aotjit.md", [field.encode_name for field in fields(Suite)]),
        ("evidence.md", [field.encode_name for field in fields(Finding)]),
        ("evidence.md", get_args(FindingKind)),
        ("evidence.md", get_args(StopReason)),
        ("evidence.md", [status for status in get_args(ResultStatus) if status != "valid"]),
    ],
)
def test_a_reference_page_names_every_value(name, words):
    assert [word for word in words if f"`{word}`" not in page(name)] == []


def anchors(path):
    headings = re.findall(r"^#+ (.+)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_link_leads_somewhere(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = path.parent / file if file else path
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
