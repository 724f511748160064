"""Defaults, then the file, then each `--set` in turn. Everything is checked before anything is made."""

import secrets
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import tomli_w
from msgspec.structs import replace

from broker.errors import FarmError
from broker.settings import CONFIGURATIONS, Generation
from farm.config.campaign import Campaign, Execution
from farm.config.schema import check_name, check_value, fields_of, leaves_of, suggestion, takes_text
from farm.text_files import read_text

LAST_SEED = 2**31 - 1
_ROOM_FOR_A_DURATION = 2**30
_FIELDS = dict(fields_of(Campaign))


@dataclass(frozen=True)
class Submission:
    campaign: Campaign
    file: Path | None
    output_directory: Path


def load(file: Path | None, overrides: Sequence[str]) -> Submission:
    from_file = dict(_file_values(file)) if file else {}
    from_flags = dict(map(_flag_value, overrides))
    campaign = _assemble(from_file | from_flags)
    is_beside_file = file is not None and "output.directory" in from_file.keys() - from_flags.keys()
    base = file.parent if file and is_beside_file else Path()
    try:
        return Submission(campaign, file, base / Path(campaign.output.directory).expanduser())
    except RuntimeError:
        raise FarmError("`output.directory` starts with an unknown user's home", "write the whole path") from None


def override_execution(
    saved: Execution, overrides: Sequence[str], sections: Sequence[str] = ("execution",)
) -> Execution:
    """For commands that run a given program, where only those sections mean anything."""
    values = dict(map(_flag_value, overrides))
    if stray := [name for name in values if name.partition(".")[0] not in sections]:
        allowed = " and ".join(f"`{section}`" for section in sections)
        raise FarmError(f"--set: `{stray[0]}` has no effect on this command", f"set only {allowed} fields")
    if values.get("execution.equivalent_variants", saved.equivalent_variants) != saved.equivalent_variants:
        raise FarmError(
            "--set: `execution.equivalent_variants` cannot change for a given program",
            "variants are made when a program is generated: set it in a campaign",
        )
    kept = {f"execution.{name}": value for name, value in msgspec.structs.asdict(saved).items()}
    return _assemble(kept | values).execution


def seed_range(campaign: Campaign) -> range:
    """The seeds that may run. A duration can end the campaign before they have."""
    count = _ROOM_FOR_A_DURATION if campaign.is_open_ended else campaign.sample_count or 1
    start = campaign.seed_start
    if start is None:
        least = 0 if count <= LAST_SEED else -(2**31)
        start = least + secrets.randbelow(LAST_SEED + 2 - count - least)
    return range(start, min(start + count, LAST_SEED + 1))


def effective_toml(campaign: Campaign) -> str:
    """To be saved in the task folder, whose parent is the output directory."""
    portable = replace(campaign, output=replace(campaign.output, directory=".."))
    return tomli_w.dumps(_without_nulls(msgspec.to_builtins(portable)))


def _without_nulls(table: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in table.items() if value is not None}
    return {key: _without_nulls(value) if isinstance(value, dict) else value for key, value in kept.items()}


def _file_values(file: Path) -> Iterator[tuple[str, object]]:
    try:
        table = tomllib.loads(read_text(file))
    except ValueError as error:
        raise FarmError(f"{file} is not valid TOML: {error}", "correct that line; text needs quotes") from None
    except RecursionError:
        raise FarmError(f"{file} is nested too deeply", "a campaign needs no more than three levels") from None
    for name, value in leaves_of(table, _FIELDS):
        check_name(name, _FIELDS, str(file))
        check_value(name, value, _FIELDS[name], str(file))
        yield name, value


def _flag_value(flag: str) -> tuple[str, object]:
    name, equals, text = (part.strip() for part in flag.partition("="))
    if not equals:
        raise FarmError(f"--set {flag}: there is no value", "write --set FIELD=VALUE, such as --set sample_count=10")
    check_name(name, _FIELDS, "--set")
    if text.encode(errors="replace").decode() != text:
        raise FarmError(f"--set: the value of `{name}` is not UTF-8 text", "set your terminal to UTF-8")
    try:
        (value,) = tomllib.loads(f"value = {text}").values()
    except (ValueError, RecursionError):
        if not takes_text(_FIELDS[name]) or text.startswith(("[", '"', "'")):
            raise FarmError(
                f"--set: `{text[:80]}` is not a TOML value",
                f"quote the flag against your shell, and any strings inside it: --set '{name}=...'",
            ) from None
        value = text
    if takes_text(_FIELDS[name]) and not isinstance(value, str | list):
        value = text  # Such as name=2026.
    check_value(name, value, _FIELDS[name], "--set")
    return name, value


def _assemble(values: dict[str, object]) -> Campaign:
    table: dict[str, Any] = {}
    for name, value in values.items():
        section, _, leaf = name.rpartition(".")
        (table.setdefault(section, {}) if section else table)[leaf] = value
    campaign = msgspec.convert(table, Campaign)
    _check_seeds(campaign)
    _check_avoid(campaign.generation)
    _check_configurations(campaign.execution)
    return campaign


def _check_seeds(campaign: Campaign) -> None:
    start, count = campaign.seed_start, campaign.sample_count or 1
    if start is not None and start + count - 1 > LAST_SEED:
        raise FarmError(
            f"{count} seeds from {start} end at {start + count - 1}, past the signed 32-bit limit of {LAST_SEED}",
            f"lower `seed_start`, or set `sample_count` to {LAST_SEED - start + 1} or less",
        )


def _check_avoid(generation: Generation) -> None:
    if not generation.avoid:
        return
    if generation.generator != "swarm":
        raise FarmError(
            f"`generation.avoid` names features of swarm, but the generator is {generation.generator}",
            "add --set generation.generator=swarm, or avoid nothing",
        )
    # Only now, since it loads the whole generator.
    from worker.moonbit.generate.swarm.features import FEATURES

    for name in generation.avoid:
        if name not in FEATURES:
            raise FarmError(f"`generation.avoid`: unknown feature `{name}`", suggestion(name, FEATURES, "they are"))


def _check_configurations(execution: Execution) -> None:
    listed = execution.configurations if isinstance(execution.configurations, tuple) else None
    for name in (*(listed or ()), execution.inject_fault):
        if name is not None and name not in CONFIGURATIONS:
            raise FarmError(f"unknown configuration `{name}`", suggestion(name, CONFIGURATIONS, "they are"))
        if listed and listed.count(name) > 1:
            raise FarmError(f"`execution.configurations` repeats `{name}`", "list each one once")
    if listed is not None and len(listed) < 2:
        raise FarmError("`execution.configurations` has nothing to compare", 'list two or more, or set it to "all"')
