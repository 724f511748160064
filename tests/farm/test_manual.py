"""The manual's tables, links and mentions, against the code."""

import re
from pathlib import Path
from typing import get_args

import click
import pytest
from msgspec.structs import fields

from broker.config.schema import fields_of
from broker.model.campaign import Campaign
from broker.model.pairs import Diff, Row
from broker.model.records import FindingKind, ResultStatus
from broker.model.reductions import StopReason
from docs.write_reference import MISSING_MEANING, PAGE, renewed
from farm.cli.group import farm
from farm.store.summary import Finding, Summary

ROOT = Path(__file__).parents[2]
SOURCE_FOLDERS = [ROOT / name for name in ("benchmarks", "broker", "deploy", "examples", "farm", "worker")]
NOTES = [path for folder in [*SOURCE_FOLDERS, ROOT / "tests/windows"] for path in sorted(folder.rglob("README.md"))]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, ROOT / "CHANGELOG.md", *NOTES]
REFERENCE = PAGE.read_text(encoding="utf-8")


def test_the_reference_is_up_to_date():
    assert renewed(REFERENCE) == REFERENCE, "run .venv/bin/python docs/write_reference.py"
    assert MISSING_MEANING not in REFERENCE


@pytest.mark.parametrize("row", ["| `farm hunt [PATH]` |", "| `--duration D` |", "| `output.keep` |", "| `graceMs` |"])
def test_a_table_that_lacks_a_row_is_out_of_date(row):
    stale = "".join(line for line in REFERENCE.splitlines(keepends=True) if not line.startswith(row))
    assert row not in stale
    assert row in renewed(stale)


def names_in(shape):
    return [field.encode_name for field in fields(shape)]


@pytest.mark.parametrize(
    "words",
    [
        *map(names_in, (Summary, Finding, Row, Diff)),
        get_args(FindingKind),
        get_args(StopReason),
        [status for status in get_args(ResultStatus) if status != "valid"],
    ],
)
def test_the_reference_names_every_value(words):
    assert [word for word in words if f"`{word}`" not in REFERENCE] == []


@pytest.mark.parametrize("path", MANUAL, ids=lambda path: path.name)
def test_what_a_sentence_says_to_type_exists(path):
    text = path.read_text(encoding="utf-8")
    for mention in re.findall(r"`farm ([a-z][^`]*)`", text):
        command, words = farm, mention.split()
        while isinstance(command, click.Group) and words and words[0][0].islower():
            command = command.commands[words.pop(0)]
        flags = {word for word in words if word.startswith("--")}
        assert flags <= {name for option in command.params for name in option.opts}, mention
    known_fields = dict(fields_of(Campaign))
    for name in re.findall(r"--set '?([a-z][\w.]*)=", text):
        assert name in known_fields
    for name in re.findall(r"python -m benchmarks\.(\w+)", text):
        assert (ROOT / f"benchmarks/{name}.py").exists()


def test_every_page_that_the_source_names_exists():
    files = (path for folder in SOURCE_FOLDERS for path in folder.rglob("*") if path.suffix in (".py", ".toml", ".md"))
    named = {name for path in files for name in re.findall(r"\bdocs/\w+\.md", path.read_text(encoding="utf-8"))}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def anchors(path):
    headings = re.findall(r"^#+ (.+)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_every_link_leads_somewhere(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = path.parent / file if file else path
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
