"""A campaign's fields, from a file or from `--set` flags."""

import json
import re
import secrets
import tomllib
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import msgspec
import tomli_w
from msgspec.structs import replace

from broker.config.schema import check_name, check_value, describe, fields_of, leaves_of, takes_text
from broker.errors import FarmError
from broker.model.campaign import LAST_SEED, OWN_SECTIONS, Campaign
from broker.model.pairs import spelled_out
from broker.model.records import to_json
from broker.text_files import read_text

FIELDS = dict(fields_of(Campaign))
_MOST_KEY_PARTS = 8
_MOST_DOTS = 50_000
_STRING_OR_COMMENT = re.compile(
    r"""  "{3} (?: [^"\\] | \\. | "(?!"") )*+ "{0,5}
        | '{3} (?: [^'] | '(?!'') )*+ '{0,5}
        | " (?: [^"\\\n] | \\. )*+ "?
        | ' [^'\n]*+ '?
        | \# [^\n]*+
    """,
    re.VERBOSE | re.DOTALL,
)
_LONG_KEY = re.compile(rf"(?:\.[^.=,\n]*+){{{_MOST_KEY_PARTS}}}")


def flags_within(sections: Sequence[str], overrides: Sequence[str]) -> dict[str, object]:
    """Parse `--set` flags, and refuse any that is outside these sections."""
    values = flag_values(overrides)
    if stray := [name for name in values if name.partition(".")[0] not in sections]:
        allowed = " and ".join(f"`{section}`" for section in sections)
        raise FarmError(f"--set: `{stray[0]}` has no effect on this command", f"set only {allowed} fields")
    return values


def seed_range(campaign: Campaign) -> range:
    """Return the campaign's seeds, from a random one if it names no first."""
    start, count = campaign.seed_start, campaign.most_samples
    if start is None:
        least = 0 if count <= LAST_SEED else -(2**31)
        start = least + secrets.randbelow(LAST_SEED + 2 - count - least)
    return campaign.seeds_from(start)


def effective_toml(campaign: Campaign) -> str:
    """Return every setting as TOML, to be saved in the task folder, whose parent is the output directory."""
    portable = replace(campaign, output=replace(campaign.output, directory=".."))
    table = json.loads(to_json(portable), object_hook=lambda table: {k: v for k, v in table.items() if v is not None})
    return tomli_w.dumps(
        {name: value for name, value in table.items() if kind_that_owns(name) in (None, campaign.kind)}
    )


def kind_that_owns(section: str) -> str | None:
    """Return the kind of campaign that has this section, or None if all kinds have it."""
    return next((kind for kind, own in OWN_SECTIONS.items() if section in own), None)


class _TooManyParts(ValueError):
    pass


def _parse_toml(text: str) -> dict[str, Any]:
    """Parse TOML, but refuse long dotted keys, for which tomllib needs memory by the square of their parts."""
    bare = _STRING_OR_COMMENT.sub("", text)
    if _LONG_KEY.search(bare):
        raise _TooManyParts(f"a dotted key over the limit of {_MOST_KEY_PARTS} parts")
    if bare.count(".") > _MOST_DOTS:
        raise _TooManyParts(f"more dots outside its strings than the limit of {_MOST_DOTS:,}")
    return tomllib.loads(text)


def parsed_file(file: Path) -> dict[str, Any]:
    try:
        return _parse_toml(read_text(file))
    except _TooManyParts as error:
        raise FarmError(f"{file} has {error}", "docs/reference.md lists the fields") from None
    except ValueError as error:
        raise FarmError(f"{file} is not valid TOML: {error}", "correct that line; text needs quotes") from None
    except RecursionError:
        raise FarmError(f"{file} is nested too deeply", "a campaign needs no more than three levels") from None


def file_values(file: Path) -> Iterator[tuple[str, object]]:
    """Yield each field that the file sets, checked, by its dotted name."""
    table = parsed_file(file)
    if isinstance(table.get("aotjit"), dict):
        table["aotjit"] = spelled_out(table["aotjit"])
    for name, value in leaves_of(table, FIELDS):
        check_name(name, FIELDS, str(file))
        check_value(name, value, FIELDS[name], str(file))
        yield name, value


def flag_values(flags: Sequence[str]) -> dict[str, object]:
    return dict(map(_flag_value, flags))


def _flag_value(flag: str) -> tuple[str, object]:
    name, equals, text = (part.strip() for part in flag.partition("="))
    if not equals:
        raise FarmError(
            f"--set {flag[:80]}: there is no value", "write --set FIELD=VALUE, such as --set sample_count=10"
        )
    check_name(name, FIELDS, "--set")
    if text.encode(errors="replace").decode() != text:
        raise FarmError(f"--set: the value of `{name}` is not UTF-8 text", "set your terminal to UTF-8")
    try:
        (value,) = _parse_toml(f"value = {text}").values()
    except (ValueError, RecursionError):
        if not takes_text(FIELDS[name]) or text.startswith(("[", '"', "'")):
            raise FarmError(
                f"--set: `{text[:80]}` is not a TOML value",
                f"quote the flag against your shell, and any strings inside it: --set '{name}=...'\n"
                f"  it must be {describe(FIELDS[name])}",
            ) from None
        value = text
    if takes_text(FIELDS[name]) and not isinstance(value, str | list):
        value = text  # Such as name=2026.
    check_value(name, value, FIELDS[name], "--set")
    return name, value


def assemble(values: dict[str, object]) -> Campaign:
    """Build a campaign from the values of its fields, by their dotted names."""
    table: dict[str, Any] = {}
    for name, value in values.items():
        *sections, leaf = name.split(".")
        reduce(lambda outer, section: outer.setdefault(section, {}), sections, table)[leaf] = value
    campaign = msgspec.convert(table, Campaign)
    _check_seeds(campaign)
    return campaign


def _check_seeds(campaign: Campaign) -> None:
    start, count = campaign.seed_start, campaign.sample_count or 1
    if start is not None and start + count - 1 > LAST_SEED:
        raise FarmError(
            f"{count} seeds from {start} end at {start + count - 1}, past the signed 32-bit limit of {LAST_SEED}",
            f"lower `seed_start`, or set `sample_count` to {LAST_SEED - start + 1} or less",
        )
